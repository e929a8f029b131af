"""Many runs in one profiler session. They share a kernel's name, and a launch's block count picks its fault."""

from contextlib import closing
from functools import partial

import numpy as np
import pytest

from tests.backends.launching import expected, launch, ramp
from workbench.errors import BackendError
from workbench.launch import backends
from workbench.launch.batch import Batcher
from workbench.launch.kernel import run_plan

pytestmark = pytest.mark.slow

SCALES = {2: 1, 3: 3, 4: 9, 5: 27}


def run_together(card, **script):
    """By block count. Whatever became of the others, each that has a time has its own, and its own outputs."""
    backends.get("npu").versions()
    card.behave(scales=SCALES, **script)
    card.forget()
    runs = {}
    with closing(Batcher(1)) as batcher:
        for blocks in SCALES:
            batcher.submit(partial(lambda n: (n, run_plan(launch(n), backend="npu", timeout_s=3)), blocks))
        for _ in SCALES:
            runs.update(batcher.collect(100))
    for blocks, done in runs.items():
        if done.status == "ok":
            assert done.latency_us / done.measurement.simulated_us == pytest.approx(SCALES[blocks], rel=0.25)
            assert len(done.measurement.samples_us) == 7
            np.testing.assert_array_equal(done.outputs[0], expected(ramp(blocks)))
    return [runs[blocks].status for blocks in SCALES]


def test_runs_share_a_session_and_each_gets_its_own_rows(card):
    assert (run_together(card), card.sessions) == (["ok"] * 4, 1)


def test_refused_launches_shift_no_rows_to_another_run(card):
    assert (run_together(card, faults={3: "refuse"}), card.sessions) == (["ok", "crash", "ok", "ok"], 2)


@pytest.mark.parametrize(("name", "sessions"), [("contract", 2), ("wb_marker", 6)])
def test_a_row_that_the_profiler_drops_is_no_runs_fault(card, name, sessions):
    assert (run_together(card, drops=name), card.sessions) == (["ok"] * 4, sessions)


def test_a_profiler_that_stops_working_blames_no_run(card):
    with pytest.raises(BackendError, match="cannot be parsed here"):
        run_together(card, profiler=False)


@pytest.mark.parametrize(
    ("faults", "statuses"),
    [
        ({3: "late_hang"}, ["ok", "timeout", "ok", "ok"]),
        pytest.param({2: "exception", 5: "hang"}, ["crash", "ok", "ok", "timeout"], marks=pytest.mark.slow),
        pytest.param({3: "segfault", 4: "killed"}, ["ok", "crash", "aborted", "ok"], marks=pytest.mark.slow),
    ],
)
def test_a_run_that_takes_the_worker_down_is_the_only_one_to_fail(card, faults, statuses):
    assert run_together(card, faults=faults) == statuses


def test_each_device_takes_a_share(card, monkeypatch):
    monkeypatch.setenv("WORKBENCH_NPU_DEVICES", "0,1")
    card.replace(devices=2)
    assert run_together(card, devices=2) == ["ok"] * 4
    assert sorted(entry["device"] for entry in card.launches("profiler session")) == [0, 1]
