"""Timing the probes on the card."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from workbench.calibration.cases import ProbeCase, TimedCase
from workbench.chips import Chip
from workbench.errors import WorkbenchError
from workbench.launch import backends
from workbench.launch.kernel import run_plan
from workbench.launch.run import Run

_THREADS = 2  # one builds while the other measures


def measure_cases(cases: Sequence[ProbeCase], chip: Chip) -> Iterator[TimedCase | str]:
    """For each case in order, its measurement or why there is none."""
    if backends.get("npu").versions()["timer"] != "profiler":
        raise WorkbenchError(
            "Calibrating needs the profiler, since events also count the host's launch cost. See that msprof is on "
            "the path, and that WORKBENCH_NPU_TIMER is not set."
        )

    def run(case: ProbeCase) -> Run:
        return run_plan(case.launch(chip), backend="npu", chip=chip, l2=case.l2, waive=case.waive)

    threads = ThreadPoolExecutor(_THREADS)
    try:
        for case, done in zip(cases, threads.map(run, cases), strict=True):
            if done.status == "ok" and done.latency_us is not None:
                yield TimedCase(case, chip, done.latency_us)
            else:
                yield f"{case.name}: " + next(item.message for item in done.findings if item.severity == "error")
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
