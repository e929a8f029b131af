"""Rules for whether a kernel's output is close enough to the reference."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

__all__ = ["ErrorThreshold", "Exact", "Rule", "Tolerance", "mismatch"]

Array = NDArray[Any]
_CHUNK_ELEMENTS = 1 << 16
# Four steps of a 16-bit type. A float32 sum that is added up in another order moves by many more of its own.
_RELATIVE_ERROR = {"float16": 2**-8, "bfloat16": 2**-5, "float32": 2**-13, "complex64": 2**-13, "float64": 2**-13}
_HALF_STEP = 2**-24
_HUGE = 60_000


class Rule(ABC):
    """Subclass this for a rule of your own."""

    @abstractmethod
    def check(self, actual: Array, expected: Array) -> str | None:
        """None if `actual` passes, and otherwise what is wrong. Both have the same shape."""


def mismatch(rule: Rule, actual: Array, expected: Array) -> str | None:
    """Why `actual` fails, or None. Whatever the rule, an inf or NaN fails where the reference is finite."""
    with np.errstate(all="ignore"):
        if not np.isfinite(actual).all():
            stray = np.flatnonzero(~np.isfinite(actual) & np.isfinite(expected))
            if stray.size:
                problem = "are inf or NaN, or were never written, where the reference is finite"
                return _report(stray.size, problem, int(stray[0]), actual, expected)
        return rule.check(actual, expected)


@dataclass(frozen=True)
class Exact(Rule):
    """Every element equals the reference, once that is rounded to the output's floating-point type."""

    def check(self, actual: Array, expected: Array) -> str | None:
        rounded = expected if actual.dtype.kind in "iub" else expected.astype(actual.dtype, copy=False)
        if np.array_equal(actual, rounded):
            return None
        wrong = np.flatnonzero(~_identical(actual, rounded))
        return _report(wrong.size, "differ", int(wrong[0]), actual, expected) if wrong.size else None


@dataclass(frozen=True)
class Tolerance(Rule):
    """At least `pass_rate` of the elements are within `atol + rtol * |reference|`."""

    atol: float = 0.0
    rtol: float = 0.0
    pass_rate: float = 1.0

    def check(self, actual: Array, expected: Array) -> str | None:
        tally = _Tally()
        for start, got, want in _chunks(actual, expected):
            close = (np.abs(got - want) <= self.atol + self.rtol * np.abs(want)) & np.isfinite(want)
            if not close.all():
                tally.add(start, ~close & ~_identical(got, want))
        if tally.passes(self.pass_rate, actual.size):
            return None
        problem = f"are outside atol {self.atol:g} + rtol {self.rtol:g}"
        return _report(tally.count, problem, tally.first, actual, expected)


@dataclass(frozen=True)
class ByType(Rule):
    """Integers are exact. Floats may differ by a few roundings, of the element and of the output's typical size."""

    def check(self, actual: Array, expected: Array) -> str | None:
        if actual.dtype.name not in _RELATIVE_ERROR:
            return Exact().check(actual, expected)
        rtol, sizes = _RELATIVE_ERROR[actual.dtype.name], (np.abs(want) for _, _, want in _chunks(actual, expected))
        # The median of each piece, so that a few huge values, such as a mask's, do not excuse the rest.
        medians = [np.median(some) for size in sizes if (some := size[(size > 0) & (size < _HUGE)]).size]
        floor = _HALF_STEP if actual.dtype == np.float16 else 0
        return Tolerance(max(rtol * float(np.median(medians or [0])), floor), rtol).check(actual, expected)


@dataclass(frozen=True)
class ErrorThreshold(Rule):
    """The rule of DrivingSDK's `precision_compare`.

    At least `pass_rate` of the elements have an absolute or a relative error within `threshold`, and none has a
    relative error of `max_error` or more.
    """

    threshold: float = 1e-4
    pass_rate: float = 0.9999
    max_error: float = 0.1

    def check(self, actual: Array, expected: Array) -> str | None:
        over, gross = _Tally(), _Tally()
        for start, got, want in _chunks(actual, expected):
            distance = np.abs(got - want)
            if (distance < min(self.threshold, self.max_error)).all():
                continue
            scale = np.maximum(np.maximum(np.abs(got), np.abs(want)), max(self.threshold, 1e-10))
            error = np.where(distance < self.threshold, distance, distance / scale)
            differs = ~_identical(got, want)
            over.add(start, differs & ~((distance <= self.threshold) | (error <= self.threshold)))
            gross.add(start, differs & ~(error < self.max_error))
        if gross.count:
            problem = f"have a relative error of {self.max_error:g} or more"
            return _report(gross.count, problem, gross.first, actual, expected)
        if over.passes(self.pass_rate, actual.size):
            return None
        return _report(over.count, f"have an error above {self.threshold:g}", over.first, actual, expected)


@dataclass
class _Tally:
    count: int = 0
    first: int = 0

    def add(self, start: int, failed: Array) -> None:
        if not self.count:
            self.first = start + int(failed.argmax())
        self.count += int(failed.sum())

    def passes(self, pass_rate: float, size: int) -> bool:
        return not self.count or (size - self.count) / size >= pass_rate


def _chunks(actual: Array, expected: Array) -> Iterator[tuple[int, Array, Array]]:
    """Both arrays in double precision, a piece at a time, so that checking needs little memory."""
    wide = np.complex128 if np.iscomplexobj(actual) or np.iscomplexobj(expected) else np.float64
    got, want = actual.reshape(-1), expected.reshape(-1)
    for start in range(0, got.size, _CHUNK_ELEMENTS):
        piece = slice(start, start + _CHUNK_ELEMENTS)
        yield start, got[piece].astype(wide), want[piece].astype(wide)


def _identical(got: Array, want: Array) -> Array:
    return np.asarray((got == want) | (np.isnan(got) & np.isnan(want)))


def _report(count: int, problem: str, first: int, actual: Array, expected: Array) -> str:
    index = tuple(int(axis) for axis in np.unravel_index(first, actual.shape))
    return (
        f"{count:,} of {actual.size:,} elements {problem}. "
        f"The first, at {list(index)}, is {actual[index]!s}; the reference is {expected[index]!s}."
    )
