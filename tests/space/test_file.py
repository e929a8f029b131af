import pytest

import workbench as wb


@pytest.mark.parametrize(
    ("knob", "values", "default"),
    [
        ([4, 2, 4], (4, 2), 4),
        ({"low": 8, "high": "chip.vector_cores", "step": 16, "default": "chip.vector_cores"}, (8, 24, 40), 40),
        ({"low": 3, "high": 40, "powers_of_two": True}, (4, 8, 16, 32), 4),
        ({"low": 1000, "high": 3000, "step": 1000, "default": 2360}, (1000, 2000, 2360, 3000), 2360),
        ({"values": [1, "chip.vector_cores // 2"], "default": "chip.vector_cores"}, (1, 20, 40), 40),
        ({"low": 64, "high": "chip.vector_cores", "default": "chip.vector_cores"}, (40,), 40),
        ({"values": [False, True], "default": "TRUE"}, (False, True), True),
    ],
)
def test_kinds_of_knob(toy, knob, values, default):
    made = toy.space(knobs={"k": knob}, constraints=[]).knobs["k"]
    assert (made.values, made.default) == (values, default)


def test_named_values_set_a_constant_to_their_code(toy):
    space = toy.space(knobs={"size": {"values": {"small": 256, "big": 1024}, "constant": "TILE"}}, constraints=[])
    config = space.config(size="big")
    assert (config["size"], config.constants) == ("big", {"TILE": 1024})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[knobs]", "[knobs", r"not valid TOML.*line 6.*That line has '\[knobs'"),
        ("format = 1", "format = 2", "format 2"),
        ("constraints", "constraint", "Did you mean 'constraints'"),
        ("powers_of_two", "power_of_two", "knobs.blocks.*Did you mean 'powers_of_two'"),
        ("[knobs]", "[objective]\nub_cap = 3\n[knobs]", "Did you mean 'ub_cap_bytes'"),
        ('"910B3"', '"910B33"', "Did you mean '910B3'"),
        ("blocks * buffers", "block * buffers", "Did you mean 'blocks'"),
        ("default = 2", "default = 64", "knob 'blocks': Its default 64 is outside 1 to 32"),
        ("default = 2", "default = 2, values = [2]", "either `values`, or a range"),
        ("[1, 2]", "{ values = [1, 2], default = 3 }", "no value 3"),
        ("[1, 2]", "[]", "no values"),
        ("[1, 2]", "[21]", "default .* breaks the constraint"),
        ("[1, 2]", '{ values = [1], constant = "TILE" }', "2 knobs set the constant 'TILE'"),
        ("[1, 2]", "{ low = 1, high = 1000000000000 }", "Too many values.*4,096"),
        ("buffers = [1, 2]", "\n".join(f"k{n} = [1]" for n in range(63)), "Too many knobs: 65"),
        ('"large"', '"small"', "2 workloads are called 'small'"),
        ('name = "large"', "", r"workloads.#2.name`: it is missing"),
        ('"confirm"', '"confrim"', "'search', 'confirm' or 'holdout'"),
        ("size = 4096", "size = 4096\nweight = 0", "greater than 0"),
        ("size = 1032", 'size = 1032\nconstraints = ["blocks > 1"]', "Move it above"),
        ("size = 1032", "".join(f'[[workloads]]\nname = "w{n}"\n' for n in range(998)), "Too many workloads: 1,001"),
        ("host.py:Double", "host.py", "file.py:ClassName"),
        ("host.py:Double", "hots.py:Double", "no operator file"),
        ("host.py:Double", "host.py:Dubble", "Did you mean 'Double'"),
        ("format = 1", 'waive = ["no_such_rule"]', "Unknown kind of finding"),
    ],
    ids=lambda text: text[:24],
)
def test_a_faulty_file_is_named_with_its_fault(toy, old, new, message):
    toy.edit("double.toml", old, new)
    with pytest.raises(wb.WorkbenchError, match=f"double.toml: .*{message}"):
        wb.Space.load(toy.file)


def test_a_file_saved_on_windows_reads_the_same(toy):
    clean = wb.Space.load(toy.file)
    toy.file.write_bytes(toy.file.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert wb.Space.load(toy.file).file == clean.file
    toy.file.write_bytes(toy.file.read_text("utf-8-sig").encode("utf-16"))
    with pytest.raises(wb.WorkbenchError, match="Save it as UTF-8"):
        wb.Space.load(toy.file)
