import shutil
from pathlib import Path

import pytest

import workbench as wb
from workbench.space.accepted import Accepted, Place, accepted_text, read_accepted

MULS = "        Muls(out, in, fault"
# It reads one block past its buffer, into lanes that the next line writes over.
OLD_FAULT = "        Adds(out, in[TILE], 0.0f, 8);\n"


@pytest.fixture
def faulty(toy):
    toy.edit("double.cpp", MULS, OLD_FAULT + MULS)
    toy.space(workloads=[{"name": "small", "size": 2048}])
    return toy


def errors(toy, **knobs):
    run = wb.Space.load(toy.file).run("small", **knobs)
    return [(one.kind, one.line) for one in run.findings if one.severity == "error"]


def test_an_accepted_finding_survives_lines_moving_and_a_new_one_does_not(faulty, cli):
    assert errors(faulty) == [("ub_read_out_of_bounds", 35)]
    assert len(cli("accept", faulty.file, "double.cpp:35", "--reason", 'a "dead" lane', "--json").json["accepted"]) == 1
    assert "no new error" in cli("accept", faulty.file).out
    faulty.edit("double.cpp", "using namespace", "\n\n\nusing namespace")
    faulty.edit("double.cpp", OLD_FAULT, OLD_FAULT.replace(", ", ",").replace(";\n", " /* lane */; // harmless\n"))
    assert errors(faulty) == []
    faulty.edit(
        "double.cpp",
        "        loaded.EnQue(in);\n",
        "        LocalTensor<float> out = in;\n" + OLD_FAULT + "        loaded.EnQue(in);\n",
    )
    faulty.edit("double.cpp", "LocalTensor<float> out = doubled", "out = doubled")
    assert [line for kind, line in errors(faulty) if kind == "ub_read_out_of_bounds"] == [36]


def test_an_equal_line_does_not_take_the_place_of_one_that_was_fixed(tmp_path):
    source, code = tmp_path / "k.cpp", "a;\nb;\nc;\nCopy(9);\nd;\ne;\nf;\ng;\nh;\ni;\nCopy(9);\nj;\n"
    source.write_text(code)
    first, second = (Place.of(str(source), line, tmp_path) for line in (4, 11))
    source.write_text("/* Was:\nCopy(9);\n*/\n" + code.replace("9", "8", 1))
    assert (first.now(tmp_path), second.now(tmp_path)) == (None, (str(source), 14))


@pytest.mark.parametrize("inline", [False, True])
def test_accepting_more_keeps_what_the_user_wrote(tmp_path, inline):
    space, file = tmp_path / "s.toml", tmp_path / "s.accepted.toml"
    file.write_text('accept = [{kind = "overlap"}]' if inline else '[[accept]]\nkind = "overlap"  # 无害', "utf-8-sig")
    added = Accepted(kind="pipe_race", at=Place(file="k.cpp", line=1, text="a;", below=["b;"]))
    file.write_text(accepted_text(space, [added]), "utf-8")
    assert read_accepted(space) == [Accepted(kind="overlap"), added]
    assert inline or "# 无害" in file.read_text("utf-8")


def test_accept_names_an_entry_whose_line_was_edited(faulty, cli):
    shutil.copy(Path(__file__).parent / "samples" / "format1.accepted.toml", faulty.folder / "double.accepted.toml")
    faulty.edit("double.cpp", OLD_FAULT, "")
    assert "ub_read_out_of_bounds at double.cpp:35 matches no line" in cli("accept", faulty.file).err


def test_a_file_of_format_1_opens(faulty):
    shutil.copy(Path(__file__).parent / "samples" / "format1.accepted.toml", faulty.folder / "double.accepted.toml")
    run = wb.Space.load(faulty.file).run("small")
    assert (run.status, [one.kind for one in run.findings if one.waived]) == ("ok", ["ub_read_out_of_bounds"])


def test_a_name_that_matches_no_error_is_refused(faulty, cli):
    assert "double.cpp:35 (ub_read_out_of_bounds)" in cli("accept", faulty.file, "double.cpp:3").err
    assert "cannot be waived" in cli("accept", faulty.file, "crash").err
    assert not (faulty.folder / "double.accepted.toml").exists()


def test_a_space_that_inherits_faults_still_fails_a_config_with_a_new_one(faulty):
    faulty.edit("double.cpp", MULS, "        if (TILE > 256) Adds(out, in[TILE], 1.0f, 8);\n" + MULS)
    faulty.space(inherit_faults=True)
    assert errors(faulty) == []
    assert errors(faulty, tile=1024) == [("ub_read_out_of_bounds", 36)]


@pytest.mark.slow
def test_a_study_names_the_faults_that_it_tunes_against(faulty, cli, caplog):
    faulty.space(inherit_faults=True)
    tune = ("tune", faulty.file, "--trials", 1, "--jobs", 1, "--out", faulty.out)
    said = cli(*tune).out
    assert "the untouched source has these too: ub_read_out_of_bounds" in said
    assert "waives" not in said
    assert caplog.text.count("double.cpp:35") == 1
    assert [(one["kind"], one["line"]) for one in cli(*tune, "--json").json["own_faults"]] == [
        ("ub_read_out_of_bounds", 35)
    ]
