"""Cutting a box of shapes into a few ranges, where the study shows that one config is not enough."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from workbench.export.shapes import Box
from workbench.tuning.judging import scoring
from workbench.tuning.results import Results
from workbench.tuning.trial import Trial

MOST_RANGES = 4
WORTHWHILE = math.log(1.03)
"""Another config, or another cut, has to be 3% faster on the search workloads that it covers."""


class Partitioner:
    def __init__(self, study: Results, winner: Trial) -> None:
        self._trials = [winner, *(trial for trial in scoring.ranked(study.trials) if trial.number != winner.number)]
        self._weights = scoring.weights(study.space)
        times = [scoring.latencies(trial.results) for trial in self._trials]
        self._log_us = {name: np.log([by_name[name] for by_name in times]) for name in self._weights}

    def partition(self, box: Box) -> list[tuple[Box, Trial]]:
        parts = [box]
        while len(parts) < MOST_RANGES:
            cuts = [
                (self._gain(part, halves), at, halves) for at, part in enumerate(parts) for halves in self._cuts(part)
            ]
            gain, at, halves = max(cuts, key=lambda cut: cut[0], default=(0.0, 0, (box, box)))
            if gain < WORTHWHILE:
                break
            parts[at : at + 1] = halves
        return [(part, self._choice(part)[0]) for part in parts]

    def _cuts(self, box: Box) -> Iterator[tuple[Box, Box]]:
        shapes = [box.shape_of(workload) for workload in box.workloads if workload.name in self._weights]
        for axis in range(len(box.axes)):
            for left, right in pairwise(sorted({shape[axis] for shape in shapes})):
                yield box.split(axis, math.isqrt(left * right))

    def _gain(self, box: Box, halves: tuple[Box, Box]) -> float:
        return (self._choice(box)[1] - sum(self._choice(half)[1] for half in halves)) / self._weight(box)

    def _choice(self, box: Box) -> tuple[Trial, float]:
        """The trial for a box, and its weighted sum of log latency there. The study's winner is the first."""
        costs = np.zeros(len(self._trials))
        for workload in box.workloads:
            if workload.name in self._weights:
                costs += workload.weight * self._log_us[workload.name]
        best = int(costs.argmin()) if costs[0] - costs.min() > WORTHWHILE * self._weight(box) else 0
        return self._trials[best], float(costs[best])

    def _weight(self, box: Box) -> float:
        return sum(self._weights.get(workload.name, 0.0) for workload in box.workloads)
