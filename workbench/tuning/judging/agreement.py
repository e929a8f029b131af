"""How well the simulator foretold a measured study."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.space.space import Space
from workbench.tuning.judging import scoring
from workbench.tuning.trial import Trial

LEAST_PAIRS = 3


@dataclass(frozen=True)
class Pair:
    trial: Trial
    simulated_us: float
    measured_us: float


def pairs_of(space: Space, trials: Sequence[Trial]) -> list[Pair]:
    """The score of each trial that passed, beside the one that its pre-check gave it."""
    weights, pairs = scoring.weights(space), []
    for trial in trials:
        simulated = {name: result.simulated_us for name, result in trial.results.items() if result.simulated_us}
        if trial.latency_us and weights.keys() <= simulated.keys():
            pairs.append(Pair(trial, scoring.geometric_mean(simulated, weights), trial.latency_us))
    return pairs


def rank_correlation(pairs: Sequence[Pair]) -> float | None:
    """Spearman's. None for too few pairs, or where one side gives all the same time."""
    simulated, measured = [pair.simulated_us for pair in pairs], [pair.measured_us for pair in pairs]
    if len(pairs) < LEAST_PAIRS or 1 in (len(set(simulated)), len(set(measured))):
        return None
    from scipy.stats import spearmanr

    return float(spearmanr(simulated, measured).statistic)
