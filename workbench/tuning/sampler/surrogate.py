"""A Gaussian process over configs, which learns from the trials which knobs matter and in what way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, special

from workbench.space.knobs import Knob

Floats = NDArray[np.float64]
Points = NDArray[np.intp]
"""One row for each config, holding the index of each knob's value."""

TYPICAL_DISTANCE = 0.3
"""Between two random configs, before any evidence. A small one says that the effects of knobs mostly add up."""
SPREAD = 0.5
"""The prior's deviation in log weight: of all weights together, of one knob's, and of each alone."""
NOISE = 0.01
FINE_STEPS = 16
"""A knob with more values than this is taken to change smoothly from one to the next."""
FIT_STEPS = 8


@dataclass(frozen=True)
class Aspect:
    """One way in which two values of a knob can differ."""

    column: int
    positions: Floats
    """Of each value, and last of "does not apply". Two values are `min(|difference|, 1)` apart."""
    smooth: bool = False
    """The distance is squared, so that close values are nearly alike and a trend carries on."""
    share: float = 1.0
    """Of its knob's weight, before any evidence."""

    def between(self, left: NDArray[np.intp], right: NDArray[np.intp]) -> Floats:
        apart = np.minimum(np.abs(self.positions[left, None] - self.positions[right]), 1.0)
        return apart * apart if self.smooth else apart


def aspects_of(knobs: Sequence[Knob]) -> list[Aspect]:
    """Values may be the same or not. Numbers are also near or far in rank, and a power of two or not."""
    aspects = []
    for column, knob in enumerate(knobs):
        count, default = len(knob.values), knob.values.index(knob.default)
        numbers = np.array([value for value in knob.values if not isinstance(value, str)], float)
        if len(numbers) < count or count <= 2:
            aspects.append(Aspect(column, np.arange(count + 1.0)))
            continue
        ranks = numbers.argsort().argsort() / (count - 1)
        is_power = np.isin(np.frexp(numbers)[0], (0, 0.5)).astype(float)
        is_fine = count > FINE_STEPS
        ways = [(np.arange(count + 1.0), False, (FINE_STEPS / count) ** 2 if is_fine else 1.0)]
        ways += [
            (np.append(ranks, ranks[default]), smooth, 3.0 if smooth else 1.0) for smooth in sorted({False, is_fine})
        ]
        ways += [(np.append(is_power, is_power[default]), False, 1.0)] if np.ptp(is_power) else []
        aspects += [Aspect(column, positions, smooth, share / len(ways)) for positions, smooth, share in ways]
    return aspects


def prior_weights(aspects: Sequence[Aspect]) -> Floats:
    """The weight of each aspect before any evidence, and last the noise. All knobs count alike."""
    knobs = len({aspect.column for aspect in aspects})
    return np.array([*(2 * TYPICAL_DISTANCE / knobs * aspect.share for aspect in aspects), NOISE])


def fit_weights(aspects: Sequence[Aspect], points: Points, merits: Floats) -> Floats:
    """The most probable weights, given the trials."""
    columns = np.array([aspect.column for aspect in aspects])
    same_knob = columns[:, None] == columns
    apart = np.stack([aspect.between(points[:, aspect.column], points[:, aspect.column]).ravel() for aspect in aspects])
    centre = np.log(prior_weights(aspects))
    prior = linalg.block_diag(SPREAD**2 * (1 + same_knob + np.eye(len(aspects))), np.eye(1))
    root = np.linalg.cholesky(prior)
    targets, count = _standardised(merits), len(points)

    def cost(deviation: Floats) -> tuple[float, Floats]:
        weights = np.exp(centre + root @ deviation)
        correlation = np.exp(-(weights[:-1] @ apart)).reshape(count, count)
        factor = np.linalg.cholesky(correlation + (weights[-1] + 1e-6) * np.eye(count) + 1)
        whiten = _inverse(factor)
        inverse = whiten.T @ whiten
        alpha = inverse @ targets
        variance = targets @ alpha / count + 1e-12
        slope = 0.5 * (inverse - np.outer(alpha, alpha) / variance)
        gradient = weights * np.append(-(apart @ (slope * correlation).ravel()), np.trace(slope))
        misfit = 0.5 * count * np.log(variance) + np.log(np.diag(factor)).sum()
        return misfit + 0.5 * deviation @ deviation, root.T @ gradient + deviation

    bounds = [(-4.0, 4.0)] * len(centre)
    best = optimize.minimize(
        cost, np.zeros(len(centre)), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxfun": FIT_STEPS}
    )
    return np.asarray(np.exp(centre + root @ best.x))


class Surrogate:
    """Predicts the merit of untried configs from that of tried ones."""

    def __init__(self, aspects: Sequence[Aspect], weights: Floats, tried: Points, merits: Floats, pending: Points):
        points = np.concatenate([tried, pending])
        self._aspects, self._weights, self._points = aspects, weights, points
        targets = _standardised(merits)
        covariance = self._covariance(points, points) + (weights[-1] + 1e-6) * np.eye(len(points))
        self._whiten = _inverse(np.linalg.cholesky(covariance))
        whitened = self._whiten[: len(tried), : len(tried)] @ targets
        # Pending configs shrink the variance near them, and leave the mean alone.
        self._whitened = np.append(whitened, np.zeros(len(pending)))
        self._variance = whitened @ whitened / len(tried) + 1e-12
        self._best = targets.max()

    def expected_improvement(self, points: Points, margin: float) -> Floats:
        whitened = self._covariance(points, self._points) @ self._whiten.T
        return self._improvement(whitened @ self._whitened, 2 - np.einsum("ij,ij->i", whitened, whitened), margin)

    def runners_up(self, points: Points, margin: float) -> Iterator[int]:
        """The rows after the first, each the most promising once those before it are pending."""
        whitened = self._covariance(points, self._points) @ self._whiten.T
        means, covariance = whitened @ self._whitened, self._covariance(points, points) - whitened @ whitened.T
        taken = [0]
        while len(taken) < len(points):
            last = covariance[taken[-1]]
            covariance = covariance - np.outer(last, last) / (last[taken[-1]] + self._weights[-1] + 1e-6)
            promise = self._improvement(means, np.diag(covariance), margin)
            promise[taken] = -np.inf
            taken.append(int(promise.argmax()))
            yield taken[-1]

    def _improvement(self, means: Floats, variances: Floats, margin: float) -> Floats:
        spread = np.sqrt(self._variance * np.maximum(variances, 1e-12))
        z = (means - self._best - margin) / spread
        return np.asarray(spread * (z * special.ndtr(z) + np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi)))

    def _covariance(self, left: Points, right: Points) -> Floats:
        """The added 1 stands for an unknown mean. A knob may have thousands of values, so only those met are used."""
        product = np.ones((len(left), len(right)))
        for column, weighted in groupby(zip(self._aspects, self._weights, strict=False), lambda pair: pair[0].column):
            met, rows = np.unique(left[:, column], return_inverse=True)
            product *= np.exp(-sum(weight * aspect.between(met, right[:, column]) for aspect, weight in weighted))[rows]
        return product + 1


def _standardised(merits: Floats) -> Floats:
    return np.asarray((merits - merits.mean()) / (merits.std() or 1.0))


def _inverse(lower: Floats) -> Floats:
    return np.asarray(linalg.lapack.dtrtri(lower, lower=1)[0])
