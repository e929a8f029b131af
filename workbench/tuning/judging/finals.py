"""Timing a measured study's leaders again, in turns, so that drift and luck fall on all of them alike."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.tuning.judging import scoring
from workbench.tuning.trial import Result, Trial

FINALISTS = 4
ROUNDS = 5
"""Of two equal configs, a given one loses all five rounds once in 32 times."""
MOST_HEATS = 3
TIE = 1.01


@dataclass(frozen=True)
class Finals:
    trials: int
    """How many the study had when they were held."""
    rounds_us: Mapping[int, tuple[float, ...]]
    """Each finalist's score in each round, by trial number."""

    def ties(self, winner: int) -> list[int]:
        """Those that matched the winner in some round, or whose median is within `TIE` of its."""
        own = self.rounds_us[winner]
        return [
            number
            for number, scores in self.rounds_us.items()
            if number != winner
            and (
                any(theirs <= ours for theirs, ours in zip(scores, own, strict=True))
                or statistics.median(scores) <= TIE * statistics.median(own)
            )
        ]


def finalists(trials: Sequence[Trial], default: Trial) -> list[Trial]:
    """The leaders, and the default that their speed-up is over."""
    chosen = {trial.number: trial for trial in (*scoring.ranked(trials)[:FINALISTS], default) if trial.status == "ok"}
    return [chosen[number] for number in sorted(chosen)]


def turns(trials: Sequence[Trial]) -> list[Trial]:
    """Every round starts one place further on."""
    return [trials[(start + step) % len(trials)] for start in range(ROUNDS) for step in range(len(trials))]


def pooled(rounds: Sequence[Mapping[str, Result]]) -> dict[str, Result]:
    """For each workload, the round with the median time. The search's own time chose the finalist, and is left out."""
    results = {}
    for name in rounds[0]:
        ordered = sorted((one[name] for one in rounds), key=lambda result: result.latency_us or 0)
        p90_us = statistics.median(result.p90_us or 0 for result in ordered)
        results[name] = replace(ordered[len(ordered) // 2], p90_us=p90_us or None)
    return results
