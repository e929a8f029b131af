"""Running the configs of an export again, from the source as it is now and with today's backend."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from workbench import bundled
from workbench.chips import Chip
from workbench.errors import BackendError, MachineFault, WorkbenchError
from workbench.export.builds import builds_of
from workbench.export.config import KernelBuild
from workbench.export.probes import probe_shapes, stand_ins
from workbench.export.shapes import Box, Shape
from workbench.hosts.operator import Infeasible
from workbench.hosts.workload import Workload
from workbench.launch import backends
from workbench.launch.batch import sharing_steps
from workbench.launch.plan import Launch
from workbench.launch.program import Program
from workbench.launch.run import Run
from workbench.space.expressions import SpaceError
from workbench.space.file import read_space_file
from workbench.space.space import Space
from workbench.tuning.coordinator import REPEATS
from workbench.tuning.judging import scoring
from workbench.tuning.results import Results
from workbench.tuning.trial import Result, Trial


class NotVerified(WorkbenchError):
    """The trial is not fit to be exported."""


@dataclass(frozen=True)
class Plan:
    """What is kept of a workload's launches."""

    blocks: tuple[int, ...] = ()
    kernels: tuple[Program, ...] = ()
    builds: tuple[KernelBuild, ...] = ()

    @classmethod
    def of(cls, launches: Sequence[Launch], chip: Chip) -> "Plan":
        kernels = tuple(one.kernel for one in launches)
        return cls(tuple(one.blocks for one in launches), kernels, tuple(builds_of(kernels, chip)))


@dataclass(frozen=True)
class Verification:
    result: Result
    plan: Plan


class Verifier:
    """Each config is planned, and run, at most once on each workload."""

    def __init__(self, study: Results) -> None:
        self.study, self.default = study, study.default or study.trial(0)
        self.versions = dict(backends.get(study.space.backend).versions())
        has_moved = study.space.path != Path(study.manifest.space_path)
        # Only in a checkout are the bundled files the user's to edit. Anywhere else, a release has changed them.
        self._is_upgraded = has_moved or self.versions != study.manifest.versions or not bundled.in_checkout()
        self._plans: dict[tuple[str, str], Plan | None] = {}
        self._checks: dict[tuple[str, str, int], Verification | None] = {}
        self.refresh()

    def refresh(self) -> None:
        """Raise if the study is stale, and load its operator anew."""
        self.study.require_current(bundled_may_differ=self._is_upgraded)
        space = self.study.space
        if self._is_upgraded and bundled.holds(space.path):
            today = read_space_file(space.path)
            places = {"operator": today.operator, "files": today.files, "knobs": today.knobs | space.file.knobs}
            space = Space.of(space.path, space.file.model_copy(update=places), space.chip, space.backend)
            space = self.study.manifest.with_real_defaults(space)
        self.space = replace(space)

    def plan(self, trial: Trial, workload: Workload) -> Plan | None:
        """Without running it. None where the operator refuses the shape, and empty where it refuses the config."""
        key = (repr(trial.knobs), workload.name)
        if key not in self._plans:
            try:
                inputs = self.space.inputs(workload)
                self._plans[key] = Plan.of(
                    self.space.plan(inputs, self.space.grid.config(trial.knobs)), self.space.chip
                )
            except (SpaceError, BackendError):
                raise
            except WorkbenchError as error:
                self._plans[key] = Plan() if isinstance(error, Infeasible) else None
        return self._plans[key]

    def check(self, trial: Trial, workload: Workload, schedule_seed: int = 0) -> Verification | None:
        """None for an untuned shape that is outside the operator's own limits, whatever the config."""
        key = (repr(trial.knobs), workload.name, schedule_seed)
        if key not in self._checks:
            self._checks[key] = self._run(trial, workload, schedule_seed)
        return self._checks[key]

    def ahead(
        self, trial: Trial, workloads: Iterable[Workload], schedule_seeds: Sequence[int] = (0,)
    ) -> list[Workload]:
        """The workloads. On a card they are first checked together, so that they share profiler sessions."""
        listed = list(workloads)
        if self.space.measured:
            sharing_steps([partial(self.check, trial, one, seed) for one in listed for seed in schedule_seeds])
        return listed

    def passed(self, trial: Trial, workloads: Iterable[Workload], schedule_seed: int = 0) -> dict[str, Verification]:
        """The checks by workload. Raises `NotVerified` at the first that fails."""
        checks = {}
        for workload in self.ahead(trial, workloads, [schedule_seed]):
            if (check := self.check(trial, workload, schedule_seed)) is None:
                continue
            if (result := check.result).status != "ok":
                repeat = " when it is run again" if schedule_seed else ""
                raise NotVerified(
                    f"Trial {trial.number} is {result.status} on {workload.name}{repeat}. {result.reason}"
                )
            checks[workload.name] = check
        return checks

    def results(self, trial: Trial, workloads: Iterable[Workload]) -> dict[str, Result]:
        """Failures included."""
        return {one.name: check.result for one in self.ahead(trial, workloads) if (check := self.check(trial, one))}

    def confirm(self, trial: Trial, workloads: Sequence[Workload]) -> str:
        """Do what a search does with its leader, unless it has. Returns how the trial breaks the objective, or ""."""
        self.passed(trial, workloads)
        if trial.confirmed:
            return trial.reason
        seeds = range(1, REPEATS + 1)
        searched = self.ahead(trial, (one for one in workloads if one.role == "search"), seeds)
        for seed in seeds:
            self.passed(trial, searched, seed)
        is_compared = self.space.objective.max_regression is not None
        default_us = scoring.latencies(self.results(self.default, workloads)) if is_compared else {}
        return scoring.Standings(default_us).objection(self.space, self.results(trial, workloads))

    def probes(self, trial: Trial, box: Box) -> list[Workload]:
        """The box's untuned shapes for this config."""
        return self.taken(trial, box, probe_shapes(box, self._tiles(trial, box)))

    def taken(self, trial: Trial, box: Box, shapes: Iterable[Shape]) -> list[Workload]:
        """Of each shape, the first form that the operator takes."""

        def is_taken(workload: Workload) -> bool:
            return any(self.plan(one, workload) for one in (trial, self.default))

        firsts = (next(filter(is_taken, map(box.workload_at, stand_ins(box, shape))), None) for shape in shapes)
        return list({one.name: one for one in firsts if one is not None}.values())

    def _tiles(self, trial: Trial, box: Box) -> set[int]:
        """Any whole number of the config may be a tile. So may the largest times the blocks: a tile for each."""
        plans = [plan for one in box.workloads or box.neighbours if (plan := self.plan(trial, one))]
        derived = (value for plan in plans for build in plan.builds for value in build.constants.values())
        tiles = {value for value in (*trial.knobs.values(), *derived) if type(value) is int and value > 1}
        blocks = max((count for plan in plans for count in plan.blocks), default=1)
        return tiles | ({max(tiles) * blocks} if tiles else set())

    def _run(self, trial: Trial, workload: Workload, schedule_seed: int) -> Verification | None:
        space = self.space
        launches: list[Launch] = []
        try:
            config = space.grid.config(trial.knobs)
            run = space.evaluate(
                workload, config, on_plan=launches.extend, advice=False, schedule_seed=schedule_seed, values=True
            )
        except WorkbenchError as error:
            is_default = trial.knobs == self.default.knobs
            is_tuned = any(workload is one for one in space.workloads)
            if isinstance(error, SpaceError | BackendError) or (is_tuned and is_default):
                raise
            if is_default or self.check(self.default, workload) is None:
                return None
            run = space.failed_run("infeasible", str(error))
        return Verification(result_of(run, trial), Plan.of(launches, space.chip) if run.status == "ok" else Plan())


def result_of(run: Run, trial: Trial) -> Result:
    if run.status == "aborted":
        raise MachineFault(f"Cannot verify trial {trial.number}: {Result.of(run).reason}. Export again.")
    return Result.of(run)
