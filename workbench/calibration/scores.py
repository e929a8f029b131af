"""How well simulated times match published ones."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from workbench.calibration.published import Published

TIE = 0.05  # reruns on a card differ by about this much


@dataclass(frozen=True)
class Scores:
    errors: Mapping[str, float]
    """By case: simulated over measured, less 1."""
    ordered: Mapping[str, float]
    """By sweep: the share of its pairs, ties apart, that the model puts in the right order."""
    pairs: Mapping[str, int]
    """By sweep: how many pairs are not ties. A sweep of nothing but ties has no loser, and is not scored."""
    regrets: Mapping[str, float]
    """By sweep: how much slower than the best the model's pick was measured to be."""

    def error_at(self, percentile: float) -> float:
        return float(np.percentile(np.abs(list(self.errors.values())), percentile))

    @property
    def share_ordered(self) -> float:
        """Of the pairs of all sweeps together."""
        return float(np.average(list(self.ordered.values()), weights=list(self.pairs.values())))


def score(rows: Sequence[Published], simulated_us: Mapping[str, float]) -> Scores:
    sweeps = defaultdict(list)
    for row in rows:
        if row.sweep:
            sweeps[row.sweep].append((simulated_us[row.case.name], row.measured_us))
    ordered, pairs, regrets = {}, {}, {}
    for name, times in sweeps.items():
        verdicts = [fast[0] < slow[0] for fast, slow in permutations(times, 2) if slow[1] > fast[1] * (1 + TIE)]
        if not verdicts:
            continue
        ordered[name], pairs[name] = sum(verdicts) / len(verdicts), len(verdicts)
        # Where the model ties, it gets the worse of them.
        pick_us = max(measured for simulated, measured in times if simulated == min(times)[0])
        regrets[name] = pick_us / min(measured for _, measured in times) - 1
    errors = {row.case.name: simulated_us[row.case.name] / row.measured_us - 1 for row in rows}
    return Scores(errors, ordered, pairs, regrets)
