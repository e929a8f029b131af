"""Running the configs of an export again, from the source as it is now."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.errors import BackendError, MachineFault, WorkbenchError
from workbench.export.shapes import Box
from workbench.hosts.workload import Workload
from workbench.launch import backends
from workbench.launch.plan import Launch
from workbench.launch.program import Program
from workbench.space.expressions import SpaceError
from workbench.tuning.results import Results, StaleStudy
from workbench.tuning.trial import Result, Trial


class NotVerified(WorkbenchError):
    """The trial is not fit to be exported."""


@dataclass(frozen=True)
class Check:
    result: Result
    blocks: tuple[int, ...]
    kernels: tuple[Program, ...]


class Verifier:
    """Each trial runs each workload at most once."""

    def __init__(self, study: Results) -> None:
        study.require_current()
        before, now = study.manifest.versions, backends.get(study.space.backend).versions()
        if before.get("engine") != now.get("engine"):
            change = f"the version of engine was {before.get('engine')} and is now {now.get('engine')}"
            raise StaleStudy(study.path, [change], "Tune again.")
        self.study = study
        self._checks: dict[tuple[int, str], Check | None] = {}

    def check(self, trial: Trial, workload: Workload) -> Check | None:
        """None for an untuned shape that is outside the operator's own limits, whatever the config."""
        key = (trial.number, workload.name)
        if key not in self._checks:
            self._checks[key] = self._run(trial, workload)
        return self._checks[key]

    def passed(self, trial: Trial, workloads: Iterable[Workload]) -> dict[str, Check]:
        """The checks by workload. Raises `NotVerified` at the first that fails."""
        checks = {}
        for workload in workloads:
            if (check := self.check(trial, workload)) is None:
                continue
            if (result := check.result).status != "ok":
                raise NotVerified(f"Trial {trial.number} is {result.status} on {workload.name}. {result.reason}")
            checks[workload.name] = check
        return checks

    def probes(self, box: Box) -> list[Workload]:
        """Of each of the box's untuned shapes, the first form that the operator takes."""
        best = self.study.best or self.study.trials[0]
        taken = (next((one for one in forms if self.check(best, one)), None) for forms in box.probes())
        return [workload for workload in taken if workload is not None]

    def _run(self, trial: Trial, workload: Workload) -> Check | None:
        space = self.study.space
        launches: list[Launch] = []

        def keep(plan: Sequence[Launch]) -> None:
            launches.extend(plan)

        try:
            run = space.evaluate(workload, space.grid.config(trial.knobs), on_plan=keep, advice=False)
        except WorkbenchError as error:
            is_tuned = any(workload is one for one in space.workloads)
            if is_tuned or isinstance(error, SpaceError | BackendError):
                raise
            if trial.number == 0 or self.check(self.study.trials[0], workload) is None:
                return None
            run = space.failed_run("infeasible", str(error))
        if run.status == "aborted":
            raise MachineFault(f"Cannot verify trial {trial.number}: {Result.of(run).reason}. Export again.")
        return Check(Result.of(run), tuple(one.blocks for one in launches), tuple(one.kernel for one in launches))
