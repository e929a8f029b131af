"""A config: one value for every knob."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Value = bool | int | float | str


@dataclass(frozen=True, eq=False, repr=False)
class Config(Mapping[str, Any]):
    """A value for every knob of a space. A knob that does not apply holds its default."""

    _values: Mapping[str, Value]
    active: Mapping[str, Value]
    """The knobs that apply."""
    constants: Mapping[str, Value]
    """The compile-time knobs that apply, by source constant, to pass to `wb.Kernel(constants=...)`."""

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
