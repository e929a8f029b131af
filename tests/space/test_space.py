import numpy as np
import pytest

import workbench as wb


def test_run_plans_runs_and_verifies(toy):
    space = toy.space()
    small, large = space.run("tail"), space.run("tail", tile=1024, buffers=2)
    assert (small.status, small.ub_bytes, large.status, large.ub_bytes) == ("ok", 2048, "ok", 16384)
    np.testing.assert_array_equal(small.outputs[0], large.outputs[0])


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        ("wrong_factor", "wrong_result", "4,096 of 4,096 elements differ"),
        ("write_nothing", "wrong_result", "never written"),
        ("refuse", "infeasible", "does not like it"),
    ],
)
def test_a_failure_is_a_value(toy, fault, status, message):
    space = toy.space(knobs={"fault": ["none", fault]}, constraints=[])
    assert space.run("small").status == "ok"
    run = space.run("small", fault=fault)
    assert run.status == status
    assert any(message in finding.message for finding in run.findings)


def test_a_config_that_breaks_a_constraint_is_not_run(toy, script):
    run = toy.space().run("small", blocks=32, buffers=2)
    assert (run.status, run.latency_us, script.calls) == ("infeasible", None, [])
    assert "blocks * buffers <= chip.vector_cores" in run.findings[0].message


def test_given_inputs_run_without_a_reference(toy):
    toy.edit("host.py", 'return 2 * inputs["x"]', "raise NotImplementedError")
    space, x = toy.space(), np.arange(64, dtype=np.float32)
    run = space.launch(space.plan({"x": x}, space.config(blocks=1)))
    np.testing.assert_array_equal(run.outputs[0], 2 * x)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (", constants=config.constants", "", "compile-time knob 'tile' reaches no launch"),
        ('(workload["size"],', '(workload["szie"],', "workload 'small'.*Did you mean 'size'"),
        ('2 * inputs["x"]', 'inputs["x"][1:]', r"references have \[\(4095,\)\]"),
        ('2 * inputs["x"]', "undefined", r"host.py:\d+: NameError"),
        ("return wb.Launch", "wb.Launch", "must return a wb.Launch"),
        ("return 8 *", "return 8_000_000_000 *", "Too many tensor bytes"),
        ("import os", "import os os", "Cannot load the operator Double: SyntaxError"),
        ("def precision", "def precise", "abstract method.*precision"),
        ('("A2", "A3")', '("950",)', "runs on 950 chips, and 910B3 is of the A2 family"),
    ],
)
def test_an_operators_faults_are_named(toy, script, old, new, message):
    toy.edit("host.py", old, new)
    with pytest.raises(wb.WorkbenchError, match=message):
        toy.space().run("small")


def test_a_number_typed_as_text_shows_in_the_operators_failure(toy):
    toy.edit("double.toml", "4096", '"4096"')
    with pytest.raises(wb.WorkbenchError, match=r"workload 'small' from \{'size': '4096'\}"):
        toy.space().run("small")


def test_inputs_and_references_are_made_once_and_an_edit_is_seen(toy, script, capsys):
    (toy.folder / "factor.py").write_text("FACTOR = 2\n")
    toy.edit("host.py", "KERNEL_FAULTS = ", "from .factor import FACTOR\nKERNEL_FAULTS = ")
    toy.edit("host.py", "return 2 * ", "print('reference'); return FACTOR * ")
    assert [toy.space().run("small", blocks=blocks).status for blocks in (1, 2, 4)] == ["ok"] * 3
    assert capsys.readouterr().out == "reference\n"
    toy.edit("factor.py", "2", "3")
    assert toy.space().run("small").status == "wrong_result"


def test_narrowing_chooses_knobs_workloads_and_the_objective(toy):
    space = toy.space().narrow({"tile": 1024, "blocks": [4, 8]}, ["tail"], ub_cap_bytes=9000)
    assert space.config() == {"tile": 1024, "blocks": 4, "buffers": 1}
    assert [(one.name, one.role) for one in space.workloads] == [("tail", "search")]
    assert space.objective.ub_cap_bytes == 9000


def test_one_knob_sets_several_constants(toy):
    space = toy.space(knobs={"tile": {"values": [256, 512], "constant": ["TILE", "kOther"]}}, constraints=[])
    assert space.config(tile=512).constants == {"TILE": 512, "kOther": 512}


def test_platform_knobs_tell_the_host_of_a_smaller_chip(toy):
    knobs = {"ub": {"values": [0.25, 0.5], "platform": "UB"}, "cores": {"values": [8, 48], "platform": "cores"}}
    toy.edit("host.py", 'config.get("blocks", 4)', "chip.vector_cores + chip.ub_bytes // 256")
    space = toy.space(knobs=knobs, constraints=[])
    assert (dict(space.config()), space.knobs["cores"].values) == ({"ub": 1, "cores": 40}, (8, 40))
    assert space.plan(space.inputs("small"), space.config(ub=0.25, cores=8))[0].blocks == 8 + 191
    with pytest.raises(wb.WorkbenchError, match="50 is not a share of UB"):
        toy.space(knobs={"ub": {"values": [50], "platform": "ub"}})
