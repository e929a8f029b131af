"""Letting a simulated study spare the card the configs that it has shown to be hopeless."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from workbench.errors import WorkbenchError
from workbench.hosts.config import Value
from workbench.space.space import Space
from workbench.tuning.judging import scoring
from workbench.tuning.results import Results
from workbench.tuning.trial import Trial

HOPELESS_RATIO = 2.0
"""Wide, since the simulator can be wrong about close calls, and those are what the card is for."""
_BROKEN = ("ub_overflow", "illegal", "race", "deadlock", "wrong_result")


@dataclass(frozen=True)
class Spared:
    knobs: Mapping[str, Value]
    slowdown: float | None
    """Its simulated score over the best one's. None if it broke a rule."""
    weighed_bytes: int


def spared_configs(guide: Results, space: Space) -> list[Spared]:
    """Those of this space that broke a rule, or were far slower than the guide's best."""
    searched = [
        [(one.name, one.weight, dict(one)) for one in s.workloads if one.role == "search"] for s in (guide.space, space)
    ]
    if (guide.space.name, guide.space.chip.family, searched[0]) != (space.name, space.chip.family, searched[1]):
        raise WorkbenchError(
            f"{guide.path} cannot guide this search, since its space, search workloads or family of chip differ. "
            "To try its best configs first, use --start-from (start_from=)."
        )
    guide.require_current()
    # An unconfirmed leader may yet fall, so no config is ruled out for being slower than it.
    best = next((trial for trial in scoring.ranked(guide.trials) if trial.confirmed), guide.trial(0))
    best = best if best.latency_us else guide.trial()
    best_us, weights = scoring.latencies(best.results), scoring.weights(space)

    def slowdown(trial: Trial) -> float:
        """A trial that was stopped early counts as level on the workloads that it did not run."""
        times = {**best_us, **scoring.latencies(trial.results)}
        return scoring.geometric_mean(times, weights) / scoring.geometric_mean(best_us, weights)

    return [
        Spared(trial.knobs, None if trial.status in _BROKEN else slowdown(trial), scoring.weighed_bytes(space, trial))
        for trial in _within(guide, space)
        if trial.status in _BROKEN or (trial.status in ("ok", "pruned") and slowdown(trial) > HOPELESS_RATIO)
    ]


def _within(guide: Results, space: Space) -> Iterator[Trial]:
    for trial in guide.trials:
        try:
            config = space.grid.config(trial.knobs)
        except WorkbenchError:
            continue
        if dict(config.active) == dict(trial.knobs) and space.grid.holds(trial.knobs) and space.grid.is_legal(config):
            yield trial
