"""What the machine cuts short is tried again, and supports no claim meanwhile."""

import pytest

import workbench as wb
from workbench.errors import MachineFault
from workbench.launch.findings import finding
from workbench.tuning.trial import Result

BEST = {"tile": 1024, "blocks": 8, "buffers": 1}


@pytest.fixture(autouse=True)
def small(toy):
    knobs = {"tile": {"values": [256, 1024], "constant": "TILE"}, "blocks": [2, 8], "buffers": [1]}
    toy.space(knobs=knobs, objective={"stop_early": False})


def is_best(call):
    return (call.tile, call.blocks) == (1024, 8)


MOMENTS = {
    "search": is_best,
    "default": lambda call: (call.tile, call.blocks) == (256, 2),
    "confirmation": lambda call: is_best(call) and call.size == 1032,
    "repeat": lambda call: is_best(call) and call.schedule_seed == 2,
    "assumed costs": lambda call: call.blocks == 8 and call.tile == 256 and call.chip != wb.chip("910B3"),
}


def assert_sound(study):
    assert [trial.status for trial in study.trials] == ["ok"] * 4
    assert (study.best.knobs, study.best.confirmed, study.best.flaky) == (BEST, True, False)
    assert study.exhausted
    assert study.sensitivity.holds
    assert [len(rematch.latency_us) for rematch in study.sensitivity.rematches] == [4, 4]


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_passing_fault_leaves_no_trace(toy, script, moment):
    faults = ["aborted"]
    script.status = lambda call: faults.pop() if faults and MOMENTS[moment](call) else "ok"
    assert_sound(toy.tune(10))
    assert not faults


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_lasting_fault_stops_nothing_supports_no_claim_and_is_tried_on_resuming(toy, script, moment):
    script.status = lambda call: "aborted" if MOMENTS[moment](call) else "ok"
    toy.tune(10)
    study = wb.Study.open(toy.out)
    assert (len(study.trials), study.best.confirmed, study.sensitivity) == (4, True, None)
    assert not any(trial.flaky for trial in study.trials)
    assert study.exhausted == (moment == "assumed costs")
    script.status = lambda call: "ok"
    toy.tune(4)
    assert_sound(wb.Study.open(toy.out))


def test_a_study_that_starts_from_another_tries_what_was_aborted_there(toy, script):
    toy.space(knobs={"blocks": {"low": 1, "high": 40, "default": 2}, "buffers": [1]})
    script.status = lambda call: "ok" if call.blocks == 2 else "aborted"
    earlier = toy.tune(4)
    script.status = lambda call: "ok"
    later = toy.tune(4, seed=9, start_from=earlier, out=toy.folder / "later")
    assert [trial.knobs for trial in later.trials] == [trial.knobs for trial in earlier.trials]


def test_the_summary_says_what_was_cut_short(toy, script, cli):
    script.status = lambda call: "aborted" if is_best(call) else "ok"
    out = cli("tune", toy.file, "--out", toy.out).out
    assert "The machine aborted 1 of the trials" in out
    assert "exhausted" not in out
    assert "holds" not in out


def test_nothing_is_confirmed_against_a_default_that_has_not_run(toy, script):
    toy.space(objective={"max_regression": 0, "stop_early": False})
    script.latency_us = lambda call: {4096: 11, 65536: 1, 1032: 1}[call.size] if is_best(call) else 10
    script.status = lambda call: "aborted" if MOMENTS["default"](call) else "ok"
    assert not toy.tune(4).best.confirmed
    script.status = lambda call: "ok"
    study = toy.tune(4)
    assert study.best.number == 0
    assert "slower than the default" in next(trial.reason for trial in study.trials if trial.knobs == BEST)


@pytest.mark.parametrize("error", ["MemoryError()", "OSError(12, 'Cannot allocate memory')"])
def test_an_operator_that_runs_out_of_memory_is_aborted(toy, script, error):
    toy.edit("host.py", "        fault = ", f"        if config['blocks'] == 2: raise {error}\n        fault = ")
    assert [trial.aborted for trial in toy.tune(4).trials].count(True) == 2


def test_an_export_does_not_take_a_fault_for_a_verdict(toy, script):
    study = toy.tune(4)
    script.status = lambda call: "aborted" if is_best(call) else "ok"
    with pytest.raises(MachineFault):
        study.export(toy.folder / "tuned.json")
    assert not (toy.folder / "tuned.json").exists()


@pytest.mark.parametrize(
    ("kind", "message", "line", "is_aborted"),
    [
        ("compile_error", "g++: fatal error: Killed signal terminated program cc1plus", 0, True),
        ("compile_error", "error: the compiler was killed by signal 9", 0, True),
        ("crash", "the simulator ended with no report (status -9)", 0, True),
        ("crash", "/cache/kernels/ab/kernel.so: file too short", 0, True),
        ("crash", "The worker died with exit code -9.", 0, True),
        ("crash", "The worker died with exit code -11.", 0, False),
        ("compile_error", "static assertion failed: out of memory", 7, False),
    ],
)
def test_faults_are_recognised_in_older_studies(kind, message, line, is_aborted):
    assert Result(kind, findings=(finding(kind, message, line=line),)).aborted == is_aborted


def test_an_older_study_is_tried_again(toy, script, monkeypatch):
    script.status = lambda call: "crash" if is_best(call) else "ok"
    with monkeypatch.context() as patch:
        patch.setattr(Result, "aborted", False)
        patch.setattr(f"{type(script).__module__}.finding", lambda kind, _: finding(kind, "kernel.so: file too short"))
        assert toy.tune(4).sensitivity.holds
    older = wb.Study.open(toy.out)
    assert (older.exhausted, older.sensitivity) == (False, None)
    script.status = lambda call: "ok"
    assert_sound(toy.tune(4))
