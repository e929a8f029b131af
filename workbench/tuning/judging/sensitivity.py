"""Whether a simulated winner depends on the costs that the chip profile only assumes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workbench.space.space import Space
from workbench.tuning.judging import scoring
from workbench.tuning.trial import Trial

FACTORS = (0.5, 2.0)
RIVALS = 2
TIE = 1.02
"""The winner holds while it is within this of the fastest contender."""


@dataclass(frozen=True)
class Rematch:
    """The contenders, run again with every assumed cost multiplied by `factor`."""

    factor: float
    latency_us: Mapping[int, float]
    """By trial number."""

    @property
    def fastest(self) -> int | None:
        return min(self.latency_us, key=self.latency_us.__getitem__, default=None)

    def keeps(self, winner: int) -> bool:
        return winner in self.latency_us and self.latency_us[winner] <= TIE * min(self.latency_us.values())


@dataclass(frozen=True)
class Sensitivity:
    winner: int
    trials: int
    """How many the study had when this was worked out."""
    rematches: tuple[Rematch, ...]

    @property
    def holds(self) -> bool:
        return all(rematch.keeps(self.winner) for rematch in self.rematches)

    def __str__(self) -> str:
        for rematch in self.rematches:
            if not rematch.keeps(self.winner):
                scaled = "halved" if rematch.factor < 1 else "doubled"
                return f"The winner does not hold: with assumed costs {scaled}, trial {rematch.fastest} is faster."
        return "The winner holds when the chip profile's assumed costs are halved and doubled."


def contenders(space: Space, trials: Sequence[Trial], factor: float) -> list[Trial]:
    """The winner, the default, and the rivals that their share of assumed time says would be fastest."""
    weights = scoring.weights(space)

    def estimate_us(trial: Trial) -> float:
        times = scoring.latencies(trial.results)
        scaled = {name: times[name] * (1 + trial.results[name].assumed_share * (factor - 1)) for name in weights}
        return scoring.geometric_mean(scaled, weights)

    winner, *others = scoring.ranked(trials)
    rivals = sorted((trial for trial in others if trial.number), key=estimate_us)[:RIVALS]
    return [winner, *(trial for trial in others if not trial.number), *rivals]
