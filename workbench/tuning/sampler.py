"""The default sampler: Bayesian optimisation that proposes only legal, untried configs."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.exceptions import OptunaError
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial, TrialState
from threadpoolctl import ThreadpoolController

from workbench.space.grid import Grid, Point
from workbench.tuning.surrogate import Floats, Points, Surrogate

RANDOM_STARTS = 10
POOL = 3000
MAX_MODELLED = 300


class Exhausted(OptunaError):
    """Every legal config has been tried."""


class LegalSampler(BaseSampler):
    """A proposal depends only on the seed and the trials so far, so a resumed study goes on as it would have."""

    def __init__(self, grid: Grid, seed: int = 0) -> None:
        self._grid, self._seed = grid, seed
        self._threads = ThreadpoolController()

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return {name: CategoricalDistribution(knob.values) for name, knob in self._grid.knobs.items()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        others = [other for other in study.get_trials(deepcopy=False) if other.number != trial.number]
        with self._threads.limit(limits=1):
            return self._grid.active(self._propose(others))

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        return self._grid.knobs[param_name].default

    def _propose(self, trials: Sequence[FrozenTrial]) -> Point:
        rng = np.random.default_rng([self._seed, len(trials)])
        points = [self._grid.point(trial.params) for trial in trials]
        pool = self._untried(set(points), rng)
        if not pool:
            raise Exhausted
        if sum(trial.state == TrialState.COMPLETE for trial in trials) < RANDOM_STARTS:
            return pool[0]
        finished = np.array([trial.state.is_finished() for trial in trials])
        merits = _merits([trial for trial in trials if trial.state.is_finished()], rng)
        kept = np.argsort(-merits, kind="stable")[:MAX_MODELLED]
        tried: Points = np.array(points)
        model = Surrogate(list(self._grid.knobs.values()), tried[finished][kept], merits[kept], tried[~finished])
        return pool[int(model.expected_improvement(np.array(pool)).argmax())]

    def _untried(self, tried: set[Point], rng: np.random.Generator) -> list[Point]:
        if self._grid.points is None:
            source = random.Random(int(rng.integers(1 << 62)))
            drawn = (self._grid.draw(source, lambda point: point not in tried) for _ in range(POOL // 10))
            return list(iter(drawn.__next__, None))
        untried = [point for point in self._grid.points if point not in tried]
        return [untried[index] for index in rng.permutation(len(untried))[:POOL]]


def _merits(trials: Sequence[FrozenTrial], rng: np.random.Generator) -> Floats:
    """Best over cost, and the worst of those for a failure. Two objectives are mixed anew for each proposal."""
    passed = np.array([trial.state == TrialState.COMPLETE for trial in trials])
    costs = np.log(np.maximum([trial.values for trial in trials if trial.state == TrialState.COMPLETE], 1e-12))
    excess = (costs - costs.min(axis=0)) @ rng.dirichlet(np.ones(costs.shape[1]))
    merits = np.full(len(trials), np.exp(-excess.max()))
    merits[passed] = np.exp(-excess)
    return merits
