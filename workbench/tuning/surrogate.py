"""A Gaussian process over configs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, special

from workbench.space.knobs import Knob

Floats = NDArray[np.float64]
Points = NDArray[np.intp]
"""One row for each config, holding the index of each knob's value."""

NOISE = 1e-3


class Surrogate:
    """Predicts the merit of untried configs from that of tried ones."""

    def __init__(self, knobs: Sequence[Knob], tried: Points, merits: Floats, pending: Points) -> None:
        self._knobs = knobs
        self._points = np.concatenate([tried, pending])
        targets = (merits - merits.mean()) / (merits.std() or 1.0)
        self._best = targets.max()
        covariance = self._covariance(self._points) + NOISE * np.eye(len(self._points))
        self._whiten = linalg.solve_triangular(np.linalg.cholesky(covariance), np.eye(len(covariance)), lower=True)
        # Pending configs shrink the variance near them, and leave the mean alone.
        self._weights = np.concatenate([self._whiten[: len(tried), : len(tried)] @ targets, np.zeros(len(pending))])

    def expected_improvement(self, points: Points) -> Floats:
        whitened = self._covariance(points) @ self._whiten.T
        spread = np.sqrt(np.maximum(1 - (whitened**2).sum(axis=1), 1e-12))
        z = (whitened @ self._weights - self._best) / spread
        return np.asarray(spread * (z * special.ndtr(z) + np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi)))

    def _covariance(self, points: Points) -> Floats:
        distance = np.zeros((len(points), len(self._points)))
        for column, knob in enumerate(self._knobs):
            indices = np.r_[np.arange(len(knob.values)), -1][:, None]
            others = self._points[:, column]
            table = 0.1 * (indices != others) + 0.3 * np.abs(indices - others) / len(knob.values)
            distance += table[points[:, column]]
        return np.exp(-distance)
