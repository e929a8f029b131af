"""What a worker does: run one config on some workloads."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from workbench.errors import BackendError, MachineFault, WorkbenchError
from workbench.hosts.config import Value
from workbench.hosts.operator import python_files
from workbench.launch.run import Run, Status
from workbench.space.expressions import SpaceError
from workbench.space.space import OperatorError, Space
from workbench.toolchain.faults import is_shortage
from workbench.tuning.judging.scoring import Standings
from workbench.tuning.store.sources import Sources
from workbench.tuning.trial import Result

HOST_ALLOWANCE_S = 120.0
"""Time for building the simulator and the kernel, beyond what a task's workloads are allowed."""


@dataclass(frozen=True, eq=False)
class Task:
    space: Space
    knobs: Mapping[str, Value]
    workloads: tuple[str, ...]
    standings: Standings | None = None
    """Given when the task may stop early."""
    schedule_seed: int = 0
    strict: bool = False
    """Raise the operator's errors. They are the space's fault when the default config meets them."""
    needs_values: bool = False
    """Verify the outputs, even in a space that runs without values."""

    @property
    def deadline_s(self) -> float:
        """For a worker that hangs in the operator's Python. The backend times out the kernels themselves."""
        return 2 * len(self.workloads) * self.space.file.timeout_s + HOST_ALLOWANCE_S

    def lost(self, status: Status, message: str) -> "Outcome":
        """The outcome when the worker never answered."""
        return Outcome({self.workloads[0]: Result.of(self.space.failed_run(status, message))})


@dataclass(frozen=True)
class Outcome:
    results: Mapping[str, Result]
    sources: Sources = field(default_factory=Sources)
    stopped_because: str = ""
    duration_s: float = 0.0

    @property
    def aborted(self) -> bool:
        return any(result.aborted for result in self.results.values())


def evaluate(task: Task) -> Outcome:
    """A full disk or a missing file says nothing about the config, so it is raised and not recorded."""
    started = time.monotonic()
    space, sources = task.space, Sources()
    results: dict[str, Result] = {}
    hopeless = ""
    for name in task.workloads:
        if results and task.standings and (hopeless := task.standings.hopeless(space, results)):
            break
        results[name] = Result.of(_run(task, name, sources))
        if results[name].status != "ok":
            break
    sources.add_files(space.path.parent, [*python_files(space.operator), *space.data_files])
    return Outcome(results, sources, hopeless, time.monotonic() - started)


def _run(task: Task, workload: str, sources: Sources) -> Run:
    space = task.space
    try:
        run = space.evaluate(
            workload,
            space.grid.config(task.knobs),
            on_plan=lambda launches: sources.add_kernels(space.path.parent, [one.kernel for one in launches]),
            advice=False,
            schedule_seed=task.schedule_seed,
            values=task.needs_values or space.file.values,
        )
    except (WorkbenchError, MemoryError, OSError) as error:
        if isinstance(error, MachineFault) or is_shortage(error) or is_shortage(error.__cause__):
            return space.failed_run("aborted", str(error) or "The worker ran out of memory.")
        if isinstance(error, OSError):
            raise
        if task.strict or isinstance(error, SpaceError | BackendError) or isinstance(error.__context__, OSError):
            raise
        run = space.failed_run("crash" if isinstance(error, OperatorError) else "infeasible", str(error))
    if run.status == "ok" and not 0 < (run.latency_us or 0) < math.inf:
        return space.failed_run("crash", f"The backend reported an impossible latency of {run.latency_us} us.")
    return run
