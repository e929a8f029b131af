"""Starting, watching and stopping a search."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

from optuna.samplers import BaseSampler

from workbench.errors import WorkbenchError
from workbench.hosts.config import Value
from workbench.space import limits
from workbench.space.space import Space
from workbench.sweep.study import Study
from workbench.tuning.coordinator import Coordinator, Stopped
from workbench.tuning.guidance import Spared, spared_configs
from workbench.tuning.ledger import Ledger, Restart
from workbench.tuning.sampler.proposer import Proposer
from workbench.tuning.store.manifest import Sweep
from workbench.tuning.trial import Trial
from workbench.tuning.warm_start import CONFIGS, aborted_configs, best_configs
from workbench.tuning.weighing import weigh_changes
from workbench.tuning.workers.cluster import ClusterWorkers
from workbench.tuning.workers.local import LocalWorkers, Workers
from workbench.tuning.workers.threads import ThreadWorkers

_log = logging.getLogger("workbench")

DEFAULT_TRIALS = 60
DEFAULT_MAX_JOBS = 8
StudyLike = Study | str | os.PathLike[str]
Phase = Literal["ready", "searching", "confirming", "done", "stopped", "failed"]


@dataclass(frozen=True)
class Progress:
    phase: Phase
    finished: int
    """Trials in the study, reused ones included."""
    reused: int
    total: int | None
    """None where only time limits the search."""
    elapsed_s: float
    remaining_s: float | None
    checks: tuple[int, int] = (0, 0)
    """While confirming: how many checks are done, of those that are known to be needed so far."""


@dataclass(eq=False)
class Search:
    """One sweep. `run` blocks; `start` returns at once. Either resumes whatever is already in `out`."""

    space: Space
    trials: int | None = None
    """The study's total of distinct legal configs. It is 60 if there is no `time_s` either."""
    seed: int = 0
    jobs: int | None = None
    out: str | os.PathLike[str] | None = None
    """The study's folder. The default is under `studies/`, and there a stale study is replaced, and a copy is kept."""
    on_trial: Callable[[Trial], object] | None = None
    """Called with each new trial once it is on disk, in the thread that searches."""
    time_s: float | None = None
    """No trial starts after this long. The default's run comes first, with its one-off builds, and is not counted."""
    sampler: BaseSampler | None = None
    start_from: StudyLike | None = None
    """An earlier study, whose best configs are tried right after the default."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then run the trials."""
    fresh: bool = False
    """Move the study that is in `out` to `earlier/N`, and begin a new one."""
    confirm: StudyLike | None = None
    """A simulated study. Only the default and its best configs run: five of them, unless `trials` says otherwise."""
    guide: StudyLike | None = None
    """A simulated study. Its best configs run first, and those that failed or were very slow do not run."""

    error: BaseException | None = field(default=None, init=False)
    """What ended a search in the phase `failed`."""

    def __post_init__(self) -> None:
        if sum(earlier is not None for earlier in (self.start_from, self.confirm, self.guide)) > 1:
            raise WorkbenchError("Give only one of start_from, confirm and guide.")
        if (self.confirm is not None or self.guide is not None) and not self.space.measured:
            raise WorkbenchError('Only a search on a card confirms or is guided. Add --backend npu (backend="npu").')
        if self.trials is None and self.confirm is not None:
            self.trials = 1 + CONFIGS
        if self.trials is None and self.time_s is None:
            self.trials = DEFAULT_TRIALS
        for name, value, least in (("trials", self.trials, 1), ("jobs", self.jobs, 1), ("seed", self.seed, 0)):
            if value is not None and (value % 1 or value < least):
                raise WorkbenchError(f"`{name}` must be a whole number of at least {least}, not {value}.")
        if self.time_s is not None and not 0 < self.time_s < math.inf:
            raise WorkbenchError(f"The time budget must be a positive number of seconds, not {self.time_s}.")
        limits.check_limit("trials", self.trials or 0, limits.MAX_TRIALS)
        limits.check_limit("jobs", self.jobs or 0, limits.MAX_JOBS)
        self._phase: Phase = "ready"
        self._stop = threading.Event()
        self._idle = threading.Event()
        self._idle.set()
        self._ledger: Ledger | None = None
        self._as_study = lru_cache(maxsize=1)(Study.of)  # The same object until a trial is added.
        self._coordinator: Coordinator | None = None
        self._reused = 0
        self._first: list[Mapping[str, Value]] = []
        self._spared: list[Spared] = []
        self._started = self._ended = 0.0
        self._counted_from: float | None = None

    def run(self) -> Study:
        """Search in this thread, and return the study."""
        self._work(*self._open())
        return self.study

    def start(self) -> "Search":
        """Search in a background thread. A study that is stale or in use is refused here, in the caller's."""
        opened = self._open()

        def work() -> None:
            with suppress(Exception):  # It is kept in `error`, and `wait` raises it.
                self._work(*opened)

        threading.Thread(target=work, name="workbench-search", daemon=True).start()
        return self

    def stop(self) -> None:
        """Abandon the running trials, without waiting. `start` resumes."""
        self._stop.set()

    def wait(self, timeout_s: float | None = None) -> Study:
        """The study once a started search has ended, or as it is after `timeout_s`. Raises what made it fail."""
        self._idle.wait(timeout_s)
        if self.error is not None:
            raise self.error
        return self.study

    @property
    def running(self) -> bool:
        return self._phase in ("searching", "confirming")

    @property
    def study(self) -> Study:
        """The results so far."""
        if self._ledger is None:
            raise WorkbenchError("The search has not started, so there is no study yet.")
        return self._as_study(self._ledger.study)

    @property
    def progress(self) -> Progress:
        """Its `phase`, the trials `finished` and `reused` of the `total`, `elapsed_s` and `remaining_s`."""
        finished = len(self._ledger.study.trials) if self._ledger else 0
        elapsed_s = (time.monotonic() if self.running else self._ended) - self._started
        estimates = [] if self.time_s is None else [self._time_left_s]
        if self.trials is not None and finished > self._reused:
            estimates.append(elapsed_s / (finished - self._reused) * (self.trials - finished))
        remaining_s = max(min(estimates), 0.0) if estimates and self._phase == "searching" else None
        checks = self._coordinator.checks if self._coordinator else (0, 0)
        return Progress(self._phase, finished, self._reused, self.trials, elapsed_s, remaining_s, checks)

    def _open(self) -> tuple[ExitStack, Ledger, Workers]:
        if self.running:
            raise WorkbenchError("This search is already running.")
        space = self.space.for_study()
        restart: Restart = "never" if self.out is not None else "if_stale"
        out = self.out if self.out is not None else default_folder(space)
        if given := self.start_from or self.confirm or self.guide:
            earlier = given if isinstance(given, Study) else Study.open(given)
            self._first = best_configs(earlier, space, int(self.trials or 0) if self.confirm else CONFIGS)
            self._first += aborted_configs(earlier, space) if self.start_from else []
            self._spared = spared_configs(earlier, space) if self.guide else []
        with ExitStack() as resources:
            workers = self._workers(space)
            resources.callback(workers.close)
            path = Path(out).expanduser().resolve()
            ledger = Ledger(path, space, workers.versions(), "always" if self.fresh else restart)
            resources.callback(ledger.close)
            self._stop.clear()
            self._idle.clear()
            self._ledger, self._reused = ledger, len(ledger.study.trials)
            self.fresh, self.error, self._started, self._phase = False, None, time.monotonic(), "searching"
            self._counted_from = self._started if self._reused else None
            _latest[path] = self
            return resources.pop_all(), ledger, workers

    def _workers(self, space: Space) -> Workers:
        if self.scheduler is not None:
            return ClusterWorkers(self.scheduler, space, self.jobs)
        kind = ThreadWorkers if space.measured else LocalWorkers
        return kind(space.backend, self.jobs or min(_usable_cores(), DEFAULT_MAX_JOBS))

    def _work(self, resources: ExitStack, ledger: Ledger, workers: Workers) -> None:
        end: Phase = "stopped"
        try:
            with resources:
                space = ledger.study.space
                proposer = Proposer(space.grid, 2 if space.objective.pareto else 1, self.seed, self.sampler)
                now = datetime.now(UTC).isoformat(timespec="seconds")
                ledger.begin(
                    Sweep(
                        started=now,
                        first_trial=self._reused,
                        seed=self.seed,
                        jobs=workers.count,
                        sampler=proposer.sampler_name,
                        trials=self.trials,
                        time_s=self.time_s,
                    )
                )
                coordinator = self._coordinator = Coordinator(ledger, workers, proposer, self._stop)
                for trial in coordinator.search(self._may_start, self._first, self._spared, bool(self.confirm)):
                    self._counted_from = self._counted_from or time.monotonic()
                    if trial.number == 0 and (faults := ledger.study.own_faults):
                        heading = "The untouched source has these errors. The study tunes against them:"
                        _log.warning("%s", "\n".join([heading, *map(str, faults)]))
                    if self.on_trial is not None:
                        self.on_trial(trial)
                self._phase = "confirming"
                coordinator.confirm()
                coordinator.hold_finals()
                coordinator.vary_assumed_costs()
                weigh_changes(ledger, coordinator.run_all)
            end = "done"
        except Stopped:
            pass
        except Exception as error:
            self.error, end = error, "failed"
            raise
        finally:
            self._ended, self._phase = time.monotonic(), end
            self._idle.set()

    @property
    def _time_left_s(self) -> float:
        return (self.time_s or math.inf) - (time.monotonic() - self._counted_from if self._counted_from else 0)

    def _may_start(self, count: int) -> bool:
        return self._time_left_s > 0 and count <= (self.trials or limits.MAX_TRIALS)


_latest: WeakValueDictionary[Path, Search] = WeakValueDictionary()
"""By folder. A search that is running is kept alive by its thread."""


def running_searches() -> dict[Path, Search]:
    """Those of this process, by folder."""
    return {path: search for path, search in _latest.copy().items() if search.running}


def default_folder(space: Space) -> Path:
    return Path("studies", f"{space.name}-{space.chip.name}-{space.backend}")


def tune(
    space: Space | str | os.PathLike[str],
    trials: int | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    on_trial: Callable[[Trial], object] | None = None,
    time_s: float | None = None,
    sampler: BaseSampler | None = None,
    start_from: StudyLike | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    confirm: StudyLike | None = None,
    guide: StudyLike | None = None,
    values: bool | None = None,
) -> Study:
    """Search a space and return the study. `Search` describes the arguments; `values` replaces the space's key."""
    loaded = space if isinstance(space, Space) else Space.load(space)
    loaded = loaded if values is None else loaded.narrow(values=values)
    return Search(
        loaded, trials, seed, jobs, out, on_trial, time_s, sampler, start_from, scheduler, fresh, confirm, guide
    ).run()


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
