"""Whether a simulated gain is larger than the simulator's error could explain."""

import math
from dataclasses import dataclass

from workbench.chips.accuracy import BOUND_NAMES, Bound, PastError, cores_using, past_error
from workbench.space.space import Space
from workbench.tuning.judging import scoring
from workbench.tuning.trial import Result, Trial


@dataclass(frozen=True)
class Doubt:
    speedup: float
    bounds: tuple[Bound, ...]
    """What bounds the default and the winner, on the search workloads."""
    margin: float | None
    """The speed-up that errors in the two times could give alone. None where no such run was compared with a card."""

    @property
    def is_beyond(self) -> bool:
        return self.margin is not None and self.speedup > self.margin

    def __str__(self) -> str:
        runs = f"runs bound by {' or '.join(BOUND_NAMES[bound] for bound in self.bounds)}"
        if self.margin is None:
            return f"The gain is in doubt: the simulator's error on this chip, for {runs}, is not known."
        verdict = "beyond doubt" if self.is_beyond else "in doubt"
        return f"The gain is {verdict}: the simulator's past errors on {runs} could explain up to {self.margin:.2f}x."


def doubt(space: Space, default: Trial, winner: Trial, speedup: float) -> Doubt | None:
    """Each time may be off by the 90th percentile for its kind of run. The two are taken as independent.

    Workloads of one kernel are likely to err alike, so their margins are averaged, and do not cancel. None for trials
    that were stored without their bounds.
    """
    weights = scoring.weights(space)
    pairs = {name: (default.results[name], winner.results[name]) for name in weights}
    found = {result.bound for pair in pairs.values() for result in pair}
    if None in found:
        return None
    bounds = tuple(bound for bound in BOUND_NAMES if bound in found)
    p90s = {name: [error.p90 for one in pair if (error := _past_error(space, one))] for name, pair in pairs.items()}
    if any(len(pair) < 2 for pair in p90s.values()):
        return Doubt(speedup, bounds, None)
    margins = {name: 1 + math.hypot(*pair) for name, pair in p90s.items()}
    return Doubt(speedup, bounds, scoring.geometric_mean(margins, weights))


def _past_error(space: Space, result: Result) -> PastError | None:
    cores = cores_using([name for name in ("UB", *result.cube_bytes) if result.used_bytes(name)])
    return past_error(space.chip.family, result.bound, cores) if result.bound else None
