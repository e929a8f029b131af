"""The default sampler: Bayesian optimisation that proposes only legal, untried configs."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.exceptions import OptunaError
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial, TrialState
from threadpoolctl import ThreadpoolController

from workbench.space.grid import Check, Grid, Point, never_stop
from workbench.tuning.sampler.candidates import Candidates
from workbench.tuning.sampler.surrogate import Floats, Points, Surrogate, aspects_of, fit_weights, prior_weights

OPENING_TRIALS = 10
LEAST_PASSED = 3
RANDOM_CANDIDATES = 1000
LEADERS = 4
CLIMBS = 3
SHORTLIST = 200
MOST_MODELLED = 256
MOST_FITTED = 128


class Tactic(NamedTuple):
    learnt: bool
    """Weigh the knobs as the trials suggest. Otherwise all count alike, in case one only matters somewhere untried."""
    floor: float
    """This share of the trials, the worst, count as equally bad, so that they do not blur the good ones."""
    margin: float
    """Only a gain above this many deviations of merit counts, which keeps the search from polishing one peak."""


LEARNT_FLOOR = 0.3
PLAIN = Tactic(learnt=False, floor=0, margin=0)
TACTICS = (PLAIN, Tactic(True, LEARNT_FLOOR, 0), PLAIN, Tactic(True, LEARNT_FLOOR, 0.3))
"""No one model suits every space, so proposals take these in turn."""
TRIALS_PER_KNOB = 4
"""With fewer, there is too little to learn the knobs' weights from."""
BATCHES = ((1000, 20), (500, 10), (200, 5), (0, 1))
"""From this many trials on, one model gives this many proposals. It costs more by then, and one trial tells it less."""


class NoneFound(OptunaError):
    """No untried legal config was found."""


class LegalSampler(BaseSampler):
    """A proposal depends only on the seed and the trials so far, so a resumed study goes on as it would have."""

    def __init__(self, grid: Grid, seed: int = 0, check: Check = never_stop) -> None:
        self._grid, self._seed, self._check = grid, seed, check
        self._aspects = aspects_of(list(grid.knobs.values()))
        self._distributions: dict[str, BaseDistribution] = {
            name: CategoricalDistribution(knob.values) for name, knob in grid.knobs.items()
        }
        self._fit: tuple[bytes, Floats] | None = None
        self._points: dict[int, Point] = {}
        self._batch: tuple[int, Iterator[Point]] = (-1, iter(()))
        self._threads = ThreadpoolController()

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return self._distributions

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        others = [other for other in study.get_trials(deepcopy=False) if other.number != trial.number]
        # The matrices are small, and the other cores are running kernels.
        with self._threads.limit(limits=1):
            return self._grid.active(self._propose(others))

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        return self._grid.knobs[param_name].default

    def _propose(self, trials: Sequence[FrozenTrial]) -> Point:
        known = [self._points.get(trial.number) or self._point(trial) for trial in trials]
        tried = set(known)
        # If its batch runs out, a proposal gets a model of its own.
        for start in dict.fromkeys([len(trials) - len(trials) % _batch_size(len(trials)), len(trials)]):
            if self._batch[0] != start:
                self._batch = (start, self._proposals(trials[:start], known[:start]))
            if (point := next((point for point in self._batch[1] if point not in tried), None)) is not None:
                return point
        raise NoneFound

    def _point(self, trial: FrozenTrial) -> Point:
        point = self._grid.point(trial.params)
        if trial.state.is_finished():
            self._points[trial.number] = point
        return point

    def _proposals(self, trials: Sequence[FrozenTrial], known: Sequence[Point]) -> Iterator[Point]:
        """The best to follow these trials, then the best if that one were running, and so on."""
        rng = np.random.default_rng([self._seed, len(trials)])
        candidates = Candidates(self._grid, known, rng, self._check)
        if not (pool := candidates.anywhere(RANDOM_CANDIDATES)):
            return
        points: Points = np.array(known, np.intp).reshape(len(known), len(self._grid.knobs))
        finished = np.array([trial.state.is_finished() for trial in trials], bool)
        costs = _costs([trial for trial in trials if trial.state.is_finished()])
        if len(trials) < OPENING_TRIALS or np.isfinite(costs[:, 0]).sum() < LEAST_PASSED:
            yield _least_like(pool, points[-MOST_MODELLED:])
            return

        can_learn = len(costs) >= TRIALS_PER_KNOB * len(self._grid.knobs)
        learnt, floor, margin = TACTICS[len(trials) // _batch_size(len(trials)) % len(TACTICS)] if can_learn else PLAIN
        tried, merits = points[finished], _merits(costs, rng.dirichlet(np.ones(costs.shape[1])), floor)
        weights = self._weights(tried, costs) if learnt else prior_weights(self._aspects)
        kept = _most_telling(merits, MOST_MODELLED)
        model = Surrogate(self._aspects, weights, tried[kept], merits[kept], points[~finished])
        leaders = [tuple(point) for point in tried[kept[:LEADERS]].tolist()]
        pool += candidates.one_step_from(leaders) + candidates.two_steps_from(leaders[0], RANDOM_CANDIDATES // 2)
        pool += candidates.tied_steps_from(leaders, RANDOM_CANDIDATES // 2)
        promise = model.expected_improvement(np.array(pool), margin)
        for _ in range(CLIMBS):
            if not (steps := candidates.one_step_from(pool[at] for at in np.argsort(-promise)[:LEADERS])):
                break
            pool, promise = pool + steps, np.append(promise, model.expected_improvement(np.array(steps), margin))
        shortlist = [pool[at] for at in np.argsort(-promise, kind="stable")[:SHORTLIST]]
        yield shortlist[0]
        yield from (shortlist[at] for at in model.runners_up(np.array(shortlist), margin))

    def _weights(self, tried: Points, costs: Floats) -> Floats:
        """Fitted again each time the study has grown by about a tenth."""
        count = len(tried) - len(tried) % max(len(tried) // 10, 2)
        evidence = tried[:count].tobytes() + costs[:count].tobytes()
        if self._fit is None or self._fit[0] != evidence:
            merits = _merits(costs[:count], np.full(costs.shape[1], 1 / costs.shape[1]), LEARNT_FLOOR)
            kept = _most_telling(merits, MOST_FITTED)
            self._fit = (evidence, fit_weights(self._aspects, tried[kept], merits[kept]))
        return self._fit[1]


def _batch_size(trials: int) -> int:
    return next(size for least, size in BATCHES if trials >= least)


def _least_like(pool: Sequence[Point], tried: Points) -> Point:
    """The candidate that shares the fewest values with what was tried, so that the opening covers every knob."""
    some = np.array(pool[:200])
    shared = (some[:, None, :] == tried).sum(axis=2)
    return pool[int((shared**2).sum(axis=1).argmin())]


def _costs(trials: Sequence[FrozenTrial]) -> Floats:
    """One row for each trial and one column for each objective, with NaN for a failure."""
    values = {at: trial.values for at, trial in enumerate(trials) if trial.state == TrialState.COMPLETE}
    costs = np.full((len(trials), len(next(iter(values.values()), [0]))), np.nan)
    if values:
        costs[list(values)] = list(values.values())
    return costs


def _merits(costs: Floats, mix: Floats, floor: float) -> Floats:
    """Speed as a share of the best. Two objectives are mixed anew for each proposal, to work along their front."""
    passed = np.isfinite(costs[:, 0])
    costs = costs[passed]
    # Ratios need positive costs. Others are moved up until the least is as far from 0 as from the mean.
    above = costs - costs.min(axis=0)
    costs = np.where(costs.min(axis=0) > 0, costs, above + above.mean(axis=0) + 1e-12)
    excess = np.log(costs / costs.min(axis=0))
    if len(mix) > 1:
        # The largest weighted excess, unlike their sum, also reaches the hollows of a front.
        weighted = excess / np.maximum(excess.mean(axis=0), 1e-12) * mix
        excess = (weighted.max(axis=1) + 0.05 * weighted.sum(axis=1))[:, None]
    speeds = np.exp(-excess[:, 0])
    merits = np.zeros(len(passed))
    merits[passed] = speeds
    return np.maximum(merits, np.quantile(speeds, floor) if np.ptp(speeds) else 0)


def _most_telling(merits: Floats, count: int) -> Points:
    """The best half of `count` trials, best first, and then the latest."""
    best = np.argsort(-merits, kind="stable")[: count // 2]
    latest = np.setdiff1d(np.arange(len(merits)), best)[-(count // 2) :]
    return np.concatenate([best, latest])
