"""Turns any Optuna sampler into a stream of distinct legal configs."""

import contextlib
import random
from collections.abc import Mapping, Sequence

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.samplers import BaseSampler
from optuna.trial import TrialState

from workbench.hosts.config import Config, Value
from workbench.space.grid import Grid, Point
from workbench.tuning.sampler.bayesian import Exhausted, LegalSampler

MAX_USELESS_PROPOSALS = 20
"""After this many illegal or repeated proposals in a row, a random untried config stands in."""


class Proposer:
    """The sampler works on a study in memory, where illegal and repeated proposals can be answered for free."""

    def __init__(self, grid: Grid, objectives: int, seed: int, sampler: BaseSampler | None = None) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._grid, self._seed = grid, seed
        self._study = optuna.create_study(
            directions=["minimize"] * objectives, sampler=sampler or LegalSampler(grid, seed)
        )
        self._distributions: dict[str, BaseDistribution] = {
            name: CategoricalDistribution(knob.values) for name, knob in grid.knobs.items()
        }
        self._known: dict[Point, Sequence[float] | None] = {}
        self._pending: dict[Point, optuna.Trial] = {}

    @property
    def sampler_name(self) -> str:
        return type(self._study.sampler).__name__

    @property
    def exhausted(self) -> bool:
        """Known for certain only where the space can be listed."""
        return self._grid.points is not None and len(self._known) >= len(self._grid.points)

    def ask(self) -> Config | None:
        """The next config to try, or None if there is none left."""
        if self.exhausted:
            return None
        for _ in range(MAX_USELESS_PROPOSALS):
            trial = self._study.ask()
            try:
                config = self._suggest(trial)
            except Exhausted:
                self._finish(trial, None)
                return None
            point = self._grid.point(config.active)
            if point not in self._known and self._grid.is_legal(config):
                return self._begin(point, trial, config)
            self._finish(trial, self._known.get(point))
        stand_in = self._grid.draw(random.Random(f"{self._seed} {len(self._known)}"), lambda p: p not in self._known)
        return None if stand_in is None else self.insist(self._grid.active(stand_in))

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
