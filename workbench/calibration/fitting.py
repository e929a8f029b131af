"""Fitting parameters to measurements: a few Gauss-Newton steps on logarithms, held by priors."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from workbench.calibration.cases import TimedCase
from workbench.calibration.families import FAMILIES
from workbench.chips import Chip
from workbench.chips.profile import Origin
from workbench.errors import WorkbenchError

Vector = NDArray[np.float64]

_PROBING_STEP = 0.1  # wide, since the order in which cores meet makes the time slightly rough
_LONGEST_STEP = 0.7
_SLOPE_SCALE = 4  # slopes come from a case that is scaled down this much further
_INFORMED = 0.8  # a parameter counts as fitted once the measurements narrow its spread to this share


@dataclass(frozen=True)
class Unknown:
    parameter: str
    prior: float
    spread: float
    """The standard deviation of its logarithm, before any measurement."""
    chips: frozenset[str]
    """The names of the chips that share it."""


@dataclass(frozen=True)
class Fit:
    """Where a fit stands. `shifts` and `errors` are logarithms: of value over prior, and simulated over measured."""

    unknowns: Sequence[Unknown]
    measurements: Sequence[TimedCase]
    shifts: Vector
    errors: Vector
    slopes: Vector

    def values(self) -> dict[Unknown, float]:
        """To three figures, for each unknown that the measurements say something about."""
        pairs = zip(self.unknowns, self.shifts, strict=True)
        return {unknown: float(f"{unknown.prior * math.exp(shift):.3g}") for unknown, shift in pairs if shift}

    def stepped(self, kept: NDArray[np.bool_] | None = None) -> Vector:
        """The best shifts if time were linear in them, from the `kept` measurements. Outliers count for less."""
        spreads = np.array([unknown.spread for unknown in self.unknowns])
        noise = np.array([measurement.uncertainty for measurement in self.measurements])
        trust = (1 if kept is None else kept) / noise**2

        def precision(weights: Vector) -> Vector:
            return np.asarray(self.slopes.T * weights @ self.slopes + np.diag(spreads**-2.0))

        # What one parameter does alone decides this: two that only act together are both still fitted.
        free = np.diag(precision(trust)) ** -0.5 < _INFORMED * spreads
        at_prior = self.errors - self.slopes @ self.shifts
        shifts, weights = np.zeros_like(self.shifts), trust
        for _ in range(20):
            pull = -(self.slopes.T * weights @ at_prior)
            shifts[free] = np.linalg.solve(precision(weights)[np.ix_(free, free)], pull[free])
            weights = trust / (1 + ((at_prior + self.slopes @ shifts) / (2 * noise)) ** 2)
        return np.where(free, np.clip(shifts, self.shifts - _LONGEST_STEP, self.shifts + _LONGEST_STEP), 0)

    def chip_at(self, chip: Chip, shifts: Vector) -> Chip:
        pairs = zip(self.unknowns, shifts, strict=True)
        return chip.model_copy(
            update={item.parameter: item.prior * math.exp(shift) for item, shift in pairs if chip.name in item.chips}
        )


def fit(measurements: Sequence[TimedCase], unknowns: Sequence[Unknown], steps: int = 4) -> Fit:
    rows, columns = len(measurements), len(unknowns)
    state = Fit(unknowns, measurements, np.zeros(columns), np.zeros(rows), np.zeros((rows, columns)))
    for step in range(steps + 1):
        state = replace(state, errors=np.array([_error(state, measurement) for measurement in measurements]))
        if step == steps:
            break
        # Slopes are most of the cost, and change little.
        if step % 2 == 0:
            state = replace(state, slopes=np.array([_slopes(state, measurement) for measurement in measurements]))
        state = replace(state, shifts=state.stepped())
    return state


def calibrated(measurements: Iterable[TimedCase], name: str | None = None, steps: int = 4) -> Chip:
    """The profile of the one chip that was measured. What the measurements do not show stays as it was."""
    rows = list(measurements)
    if len({row.chip for row in rows}) != 1:
        raise WorkbenchError("Calibrating needs at least one measurement, and all from one chip.")
    for row in rows:
        if not 0 < row.measured_us < math.inf:
            raise WorkbenchError(f"The probe {row.case.name} took {row.measured_us} us, which cannot be right.")
    chip = rows[0].chip
    shown = sorted({parameter for row in rows for parameter in FAMILIES[row.case.family].shows})
    unknowns = [
        Unknown(parameter, prior, 1.0 if chip.is_assumed(parameter) else 0.3, frozenset({chip.name}))
        for parameter in shown
        if (prior := getattr(chip, parameter))
    ]
    values = {unknown.parameter: value for unknown, value in fit(rows, unknowns, steps).values().items()}
    origins: Mapping[str, Origin] = dict.fromkeys(values, Origin(basis="fitted", source=f"{len(rows)} measured probes"))
    return chip.model_copy(update={**values, "name": name or chip.name, "origins": {**chip.origins, **origins}})


def _error(state: Fit, measurement: TimedCase) -> float:
    [time_us] = measurement.case.simulate_us([state.chip_at(measurement.chip, state.shifts)])
    return math.log(time_us / measurement.measured_us)


def _slopes(state: Fit, measurement: TimedCase) -> Vector:
    case, chip = measurement.case, measurement.chip
    shown = np.array(
        [item.parameter in FAMILIES[case.family].shows and chip.name in item.chips for item in state.unknowns]
    )
    moves = [0, *_PROBING_STEP * np.eye(len(shown))[shown]]
    scale = case.scale * _SLOPE_SCALE if case.scale > 1 else 1
    times = np.log(case.simulate_us([state.chip_at(chip, state.shifts + move) for move in moves], scale))
    slopes = np.zeros(len(shown))
    slopes[shown] = (times[1:] - times[0]) / _PROBING_STEP
    return slopes
