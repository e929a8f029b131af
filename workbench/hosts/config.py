"""A config: one value for every knob."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from workbench.chips import Chip

UB_STEP_BYTES = 256
"""Tiling functions take for granted that UB is a whole number of vector repeats."""
Value = bool | int | float | str
Platform = Literal["ub", "cores"]


@dataclass(frozen=True, eq=False, repr=False)
class Config(Mapping[str, Any]):
    """A value for every knob of a space. A knob that does not apply holds its default."""

    _values: Mapping[str, Value]
    active: Mapping[str, Value]
    """The knobs that apply."""
    constants: Mapping[str, Value]
    """The compile-time knobs that apply, by source constant, to pass to `wb.Kernel(constants=...)`."""
    platform: Mapping[Platform, float] = field(default_factory=dict)
    """The share of UB, and the number of vector cores, that the host is told of."""

    def told_of(self, chip: Chip) -> Chip:
        """The chip as the host is to see it."""
        if not self.platform:
            return chip
        share, cores = self.platform.get("ub", 1), self.platform.get("cores", chip.vector_cores)
        ub_bytes = (
            chip.ub_bytes if share == 1 else chip.ub_bytes * Fraction(str(share)) // UB_STEP_BYTES * UB_STEP_BYTES
        )
        return chip.model_copy(update={"ub_bytes": ub_bytes, "vector_cores": int(cores)})

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __repr__(self) -> str:
        return f"Config({describe(self.active)})"


def describe(knobs: Mapping[str, Value]) -> str:
    return ", ".join(f"{name}={spell(value)}" for name, value in knobs.items())


def spell(value: Value) -> str:
    """A value as TOML and the command line write it."""
    return str(value).lower() if isinstance(value, bool) else str(value)
