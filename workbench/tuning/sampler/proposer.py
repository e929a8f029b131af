"""Turns any Optuna sampler into a stream of distinct legal configs."""

import contextlib
from collections.abc import Mapping, Sequence

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.samplers import BaseSampler
from optuna.trial import TrialState

from workbench.hosts.config import Config, Value
from workbench.space.grid import Check, Grid, Point, never_stop
from workbench.tuning.sampler.bayesian import LegalSampler, NoneFound
from workbench.tuning.sampler.candidates import Candidates

MAX_USELESS_PROPOSALS = 20
"""After this many illegal or repeated proposals in a row, a random untried config stands in."""


class Proposer:
    """The sampler works on a study in memory, where illegal and repeated proposals can be answered for free."""

    def __init__(self, grid: Grid, objectives: int, seed: int, sampler: BaseSampler | None = None) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._grid, self._seed = grid, seed
        self._check: Check = never_stop
        sampler = sampler or LegalSampler(grid, seed, lambda: self._check())
        self._study = optuna.create_study(directions=["minimize"] * objectives, sampler=sampler)
        self._distributions: dict[str, BaseDistribution] = {
            name: CategoricalDistribution(knob.values) for name, knob in grid.knobs.items()
        }
        self._known: dict[Point, Sequence[float] | None] = {}
        self._pending: dict[Point, optuna.Trial] = {}

    @property
    def sampler_name(self) -> str:
        return type(self._study.sampler).__name__

    def is_exhausted(self, check: Check = never_stop) -> bool:
        """True only with proof: the space has been listed, and all of it is known."""
        listed = self._grid.listing(check)
        return listed is not None and len(self._known) >= len(listed) and all(point in self._known for point in listed)

    def ask(self, check: Check = never_stop) -> Config | None:
        """The next config to try, or None if none is found. That alone does not prove that none is left."""
        self._check = check
        if self.is_exhausted(check):
            return None
        for _ in range(MAX_USELESS_PROPOSALS):
            check()
            trial = self._study.ask()
            try:
                config = self._suggest(trial)
            except NoneFound:
                self._finish(trial, None)
                return None
            point = self._grid.point(config.active)
            if point not in self._known and self._grid.is_legal(config):
                return self._begin(point, trial, config)
            self._finish(trial, self._known.get(point))
        rng = np.random.default_rng([self._seed, len(self._known)])
        stand_ins = Candidates(self._grid, list(self._known), rng, check).anywhere(1)
        return self.insist(self._grid.active(stand_ins[0])) if stand_ins else None

    def insist(self, knobs: Mapping[str, Value]) -> Config | None:
        """Like `ask`, for a config of the caller's choice. None if it is illegal or has been tried."""
        config = self._grid.config(knobs)
        point = self._grid.point(config.active)
        if point in self._known or not self._grid.is_legal(config):
            return None
        self._study.enqueue_trial(dict(config.active))
        trial = self._study.ask()
        return self._begin(point, trial, self._suggest(trial))

    def tell(self, knobs: Mapping[str, Value], values: Sequence[float] | None) -> None:
        """The result of a config, which need not have been asked for. `values` is None if it failed."""
        point = self._grid.point(knobs)
        self._known[point] = values
        if point in self._pending:
            self._finish(self._pending.pop(point), values)
        else:
            distributions = {name: self._distributions[name] for name in knobs}
            self._study.add_trial(
                optuna.trial.create_trial(
                    state=_state(values), values=values, params=dict(knobs), distributions=distributions
                )
            )

    def _suggest(self, trial: optuna.Trial) -> Config:
        values: dict[str, object] = {}
        for knob in self._grid.order:
            applies = knob.when is None or knob.when.holds(values)
            values[knob.name] = trial.suggest_categorical(knob.name, knob.values) if applies else knob.default
        return self._grid.config(values)

    def _begin(self, point: Point, trial: optuna.Trial, config: Config) -> Config:
        self._known[point], self._pending[point] = None, trial
        return config

    def _finish(self, trial: optuna.Trial, values: Sequence[float] | None) -> None:
        # The grid and brute-force samplers end with `Study.stop`, which raises outside `Study.optimize`.
        with contextlib.suppress(RuntimeError):
            self._study.tell(trial, values, _state(values))


def _state(values: Sequence[float] | None) -> TrialState:
    """Samplers ignore failed trials, but steer away from pruned ones."""
    return TrialState.PRUNED if values is None else TrialState.COMPLETE
