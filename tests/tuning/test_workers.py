"""Real worker processes, running the real simulator."""

import subprocess
import sys

import pytest

import workbench as wb
from workbench.tuning.workers import local
from workbench.tuning.workers.evaluation import Task

FAULTS = {
    "none": ("ok", ""),
    "wrong_factor": ("wrong_result", "elements differ"),
    "write_nothing": ("wrong_result", "never written"),
    "crash": ("crash", "small"),
    "hang": ("timeout", "small"),
    "refuse": ("infeasible", "does not like it"),
    "host_bug": ("crash", "ZeroDivisionError"),
    "host_dies": ("aborted", "exit code -9"),
    "host_hangs": ("timeout", "still running"),
}
TILES = {96: ("compile_error", "96 is unlucky"), 32768: ("ub_overflow", "262144")}


@pytest.mark.slow
def test_every_kind_of_failure_is_recorded_and_the_search_goes_on(toy, monkeypatch):
    deadline = property(lambda task: 1.5 if task.knobs["fault"] == "host_hangs" else 300)
    monkeypatch.setattr(Task, "deadline_s", deadline)
    knobs = {"fault": list(FAULTS), "tile": {"values": [256, *TILES], "constant": "TILE"}}
    workloads = [{"name": "small", "size": 4096}]
    toy.space(knobs=knobs, constraints=["fault == 'none' or tile == 256"], timeout_s=2, workloads=workloads)
    study = toy.tune(100, jobs=2)
    assert len(study.trials) == len(FAULTS) + len(TILES)
    for trial in study.trials:
        status, reason = TILES.get(trial.knobs["tile"]) or FAULTS[trial.knobs["fault"]]
        assert trial.status == status
        assert reason in trial.reason
    assert study.best == study.default
    assert study.rerun().breakdown.timeline
    assert wb.Study.open(toy.out).trials == study.trials


@pytest.mark.slow
@pytest.mark.parametrize("kills", [4, 5])
def test_workers_that_are_killed_as_they_start_are_replaced_but_not_for_ever(toy, monkeypatch, kills):
    start, started = local._Process.start, []

    def doomed(process):
        start(process)
        started.append(process)
        if len(started) <= kills:
            process.kill()

    monkeypatch.setattr(local._Process, "start", doomed)
    toy.space(knobs={"fault": ["refuse"]}, constraints=[], workloads=[{"name": "small", "size": 4096}])
    if kills < local.MOST_FALSE_STARTS:
        assert toy.tune(1).default.status == "infeasible"
    else:
        with pytest.raises(wb.WorkbenchError, match="would not start"):
            toy.tune(1)


@pytest.mark.slow
def test_a_script_with_no_main_guard_runs_once_whether_piped_or_not(toy):
    script = toy.folder / "sweep.py"
    script.write_text(
        "import workbench as wb\nprint('started', flush=True)\n"
        f"print(len(wb.tune({str(toy.file)!r}, 1, jobs=1, out={str(toy.out)!r}, fresh=True).trials))\n"
    )
    for argument in (script, "-"):
        done = subprocess.run([sys.executable, argument], input=script.read_text(), capture_output=True, text=True)
        assert done.stdout == "started\n1\n", done.stderr
        assert "started" not in done.stderr
