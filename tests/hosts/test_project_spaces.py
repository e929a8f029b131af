"""An operator project wherever a space is taken."""

import subprocess

import numpy as np
import pytest
import tomli_w

import workbench as wb
from tests.hosts.projects import TILING, copy_of_example

INPUTS = {"x1": "float16[64,256]", "x2": "float16[64,256]", "gamma": "float16[256]"}
GOLDEN = "scaled_add_rms_norm/golden.py:scaled_add_rms_norm"
KNOBS = {
    "ub_budget": {"values": [0.5, 0.01], "platform": "ub"},
    "buffers": {"values": [2], "constant": ["scaled_add_rms_norm_tiling.cpp:BUFFER_NUM", "kernel:BUFFER_NUM"]},
}


def write_space(folder, workload=None, **keys):
    workloads = [{"name": "small", "inputs": INPUTS} | (workload or {})]
    (folder / "norm.toml").write_text(tomli_w.dumps({"operator": "scaled_add_rms_norm", "workloads": workloads} | keys))
    return folder / "norm.toml"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return copy_of_example(tmp_path_factory.mktemp("project")).parent


def test_a_space_of_format_1_runs_against_its_reference(home, cli):
    space = write_space(home, {"attrs": {"alpha": 0.5}}, reference=GOLDEN, knobs=KNOBS)
    done = cli("run", space, "--json").json
    assert done["knobs"] == {"ub_budget": 1, "buffers": 1}
    assert done["runs"][0].items() >= {"status": "ok", "tiling_key": 1, "blocks": 1}.items()
    refused = wb.Space.load(space).run("small", ub_budget=0.01)
    assert (refused.status, "One row of 256 needs" in refused.findings[0].message) == ("infeasible", True)


def test_a_reference_can_fail_the_untouched_project(home):
    (home / "wrong.py").write_text("def norm(x1, epsilon):\n    x1 += 1\n    return x1\n")
    space = wb.Space.load(write_space(home, reference="wrong.py:norm"))
    before = space.inputs("small")["x1"].copy()
    assert space.run("small").status == "wrong_result"
    assert np.array_equal(space.inputs("small")["x1"], before)


def test_inputs_from_a_file_and_a_function(home):
    np.save(home / "gamma.npy", np.arange(256, dtype=np.float16))
    (home / "make.py").write_text("def opposite(x1, alpha, factor):\n    return -x1 * factor * alpha\n")
    inputs = {"x2": "make.py:opposite", "x1": "half[64,256] in [1, 2)", "gamma": "gamma.npy"}
    space = wb.Space.load(write_space(home, {"inputs": inputs, "factor": 2}, reference=GOLDEN))
    run = space.run("small")
    assert (run.status, (run.outputs[0][:, 1:] < 0).all(), run.outputs[0][:, 0].any()) == ("ok", True, False)
    assert {home / "gamma.npy", home / "make.py", home / "scaled_add_rms_norm" / TILING} <= set(space.data_files)


@pytest.mark.parametrize(
    ("workload", "keys", "message"),
    [
        ({"inputs": {"gama": "half[2]"}}, {}, "Did you mean 'gamma'"),
        ({"attrs": {"epsilom": 1}}, {}, "Did you mean 'epsilon'"),
        ({"attr": {"epsilon": 1}}, {}, "Did you mean 'attrs'"),
        ({"inputs": INPUTS | {"x1": "int8[64,256]"}}, {}, "does not allow int8"),
        ({"inputs": INPUTS | {"x1": "half[99999,999999]"}}, {}, "Too many tensor bytes"),
        ({"reference": GOLDEN}, {}, "Move it above"),
        ({}, {"chip": "310P"}, "310P"),
        ({}, {"operator": "scaled"}, "there is nothing at"),
        ({}, {"reference": GOLDEN + "s"}, "Did you mean 'scaled_add_rms_norm'"),
        ({}, {"knobs": {"tile": [1, 2]}}, "would change nothing"),
        ({}, {"knobs": {"tile": {"values": [1], "constant": "MAX_TILE_ROW"}}}, "Did you mean 'MAX_TILE_ROWS'"),
    ],
)
def test_a_mistake_gets_one_message(home, cli, workload, keys, message):
    done = cli("run", write_space(home, workload, **keys))
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert message in done.err


def test_a_profile_gives_weighted_workloads(home, cli, monkeypatch):
    monkeypatch.setattr("workbench.scaffold.proving.MOST_TRIED", 0)
    rows = [("64,256;64,256;256", 10), ("8,64;8,64;64", 5), ("64,256;64,256;256", 5)]
    lines = [f'n,ScaledAddRmsNorm,{time},"""{shapes}""",FLOAT16;FLOAT16;FLOAT16' for shapes, time in rows]
    (home / "p.csv").write_text(
        "\n".join(["Name,Type,Duration(us),Input Shapes,Input Data Types", *lines, "m,Add,9,1,FLOAT"])
    )
    options = [
        "--profile",
        home / "p.csv",
        "--input",
        "gamma=half[] = 1",
        "--attr",
        "alpha=2",
        "--out",
        home / "profiled",
    ]
    space = wb.Space.load(cli("new", home / "scaled_add_rms_norm", *options, "--json").json["space"])
    assert [(one["shape"], one.weight) for one in space.workloads] == [([64, 256], 0.75), ([8, 64], 0.25)]
    assert (space.inputs("float16_8x64")["gamma"].tolist(), space.inputs("float16_8x64")["alpha"]) == ([1] * 64, 2)
    assert "already there" in cli("new", home / "scaled_add_rms_norm", *options).err
    assert "--input 'x1=" in cli("new", home / "scaled_add_rms_norm", "--out", home / "none").err


@pytest.mark.slow
def test_with_no_reference_a_candidate_is_held_to_the_untouched_project(tmp_path):
    copy_of_example(tmp_path, tiling=("1.0f / columns", "1.0f / columns * MAX_TILE_ROWS / 4"))
    space = wb.Space.load(write_space(tmp_path, knobs={"rows": {"values": [8], "constant": "MAX_TILE_ROWS"}}))
    assert (space.run("small").status, space.run("small", rows=8).status) == ("ok", "wrong_result")


@pytest.mark.slow
def test_a_project_that_takes_all_of_ub_is_tuned_as_it_stands(tmp_path):
    rest = "196608 - (3 * BUFFER_NUM * sizeof(T) + 8) * tileElements - 4 * tiling.columns + (BUFFER_NUM - 1) * 32"
    copy_of_example(
        tmp_path, kernel=("scaleBuf_, tiling.tileRows * BLOCK_FLOATS * sizeof(float)", f"scaleBuf_, {rest}")
    )
    space = wb.Space.load(write_space(tmp_path, reference=GOLDEN, knobs=KNOBS))
    assert space.run("small").status == "ub_overflow"
    space = space.for_study()
    run = space.run("small")
    assert (run.status, run.ub_bytes) == ("ok", 196_608)
    assert [(one.kind, one.waived) for one in run.findings if one.severity != "advice"] == [("reserved_ub", True)]
    assert space.run("small", buffers=2).status == "ub_overflow"


@pytest.mark.slow
def test_a_macro_that_the_kernel_lacks_is_given_as_the_message_says(tmp_path, cli, monkeypatch):
    [kernel] = (copy_of_example(tmp_path) / "op_kernel").glob("*.cpp")
    kernel.write_text(kernel.read_text().replace("BLOCK_FLOATS = 8", "BLOCK_FLOATS = LANES"))
    assert "-D" in wb.Space.load(write_space(tmp_path)).run("small").findings[0].fix
    monkeypatch.setattr("workbench.scaffold.proving.MOST_TRIED", 0)
    inputs = [f"--input={name}={tensor}" for name, tensor in INPUTS.items()]
    made = cli("new", kernel.parents[1], *inputs, "-D", "LANES=8", "--out", tmp_path, "--json").json
    assert wb.Space.load(made["space"]).run("typical").status == "ok"


@pytest.mark.slow
def test_compare_reaches_a_type_that_no_workload_has(tmp_path, cli):
    project = copy_of_example(tmp_path)
    for arguments in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=t@example.org", "commit", "-ma"],
    ):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True, capture_output=True)
    text = (project / TILING).read_text()
    (project / TILING).write_text(text.replace("1.0f / columns", "(type == ge::DT_FLOAT ? 2.0f : 1.0f) / columns"))
    done = cli("compare", write_space(tmp_path, knobs=KNOBS), "--json")
    changed = {one["now"]["tiling_key"]: bool(one["changed_result"]) for one in done.json["workloads"]}
    assert (done.code, changed) == (1, {1: False, 2: True})
