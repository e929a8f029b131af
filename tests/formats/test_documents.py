import pytest

import workbench as wb
from workbench.formats.documents import read_json, read_toml

ABSURD = {
    "dots": ("a" + ".a" * 2000 + " = 1", "more than 100 deep"),
    "quoted_dots": ("[" + ' "a" .' * 100_000 + "a]", "more than 100 deep"),
    "dots_in_a_table": ("[a" + ".a" * 60 + "]\nb" + ".b" * 60 + " = 1", "more than 100 deep"),
    "lists": ("a = " + "[" * 150 + "]" * 150, "more than 100 deep"),
    "more_lists": ("a = " + "[" * 5000 + "]" * 5000, "more than 100 deep"),
    "digits": ("a = " + "9" * 5000, "not valid TOML"),
    "hexadecimal": ("a = 0x" + "f" * 5000, "above 2"),
    "bytes": ("#" * (2 << 20), "Too many bytes"),
}


@pytest.mark.parametrize("name", ABSURD)
@pytest.mark.parametrize("load", [wb.Space.load, wb.chip])
def test_absurd_toml_is_refused(tmp_path, load, name):
    text, message = ABSURD[name]
    (tmp_path / "file.toml").write_text(text)
    with pytest.raises(wb.WorkbenchError, match=message):
        load(tmp_path / "file.toml")


@pytest.mark.parametrize("depth", [150, 100_000])
def test_deep_json_is_refused(tmp_path, depth):
    (tmp_path / "file.json").write_text("[" * depth + "]" * depth)
    with pytest.raises(wb.WorkbenchError, match="more than 100 deep"):
        read_json(tmp_path / "file.json")


def test_many_dots_that_are_not_one_key_are_read(tmp_path):
    (tmp_path / "file.toml").write_text(f"# {'.' * 500}\na.b = {[0.5] * 500}")
    assert read_toml(tmp_path / "file.toml") == {"a": {"b": [0.5] * 500}}
