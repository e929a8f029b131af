"""Timing the probes on the card."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

from workbench.calibration.cases import ProbeCase, TimedCase
from workbench.chips import Chip
from workbench.errors import WorkbenchError
from workbench.launch import backends
from workbench.launch.batch import Batcher
from workbench.launch.kernel import run_plan

_THREADS = 4  # that pre-check and build


def measure_cases(cases: Sequence[ProbeCase], chip: Chip) -> Iterator[TimedCase | str]:
    """For each case in order, its measurement or why there is none. They share a profiler session."""
    if backends.get("npu").versions()["timer"] != "profiler":
        raise WorkbenchError(
            "Calibrating needs the profiler, since events also count the host's launch cost. See that msprof is on "
            "the path, and that WORKBENCH_NPU_TIMER is not set."
        )

    def run(index: int, case: ProbeCase) -> tuple[int, TimedCase | str]:
        done = run_plan(case.launch(chip), backend="npu", chip=chip, l2=case.l2, waive=case.waive)
        if done.status == "ok" and done.latency_us is not None:
            return index, TimedCase(case, chip, done.latency_us)
        return index, f"{case.name}: " + next(item.message for item in done.findings if item.severity == "error")

    finished: dict[int, TimedCase | str] = {}
    with closing(Batcher[tuple[int, TimedCase | str]](_THREADS)) as batcher:
        for index, case in enumerate(cases):
            batcher.submit(partial(run, index, case))
        for index in range(len(cases)):
            while index not in finished:
                finished.update(batcher.collect(timeout_s=1))
            yield finished[index]
