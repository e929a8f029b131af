"""A knob, and a config: one value for every knob."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from workbench.errors import WorkbenchError
from workbench.space.expressions import Expression

Value = bool | int | float | str


@dataclass(frozen=True)
class Knob:
    name: str
    values: tuple[Value, ...]
    default: Value
    constant: str | None = None
    """The `constexpr` or `#define` that a compile-time knob sets. A host-time knob has none."""
    when: Expression | None = None
    """Where this is false the knob does not apply, and holds its default."""
    codes: Mapping[Value, Value] = field(default_factory=dict)
    """What the constant is set to, for values that are only names."""

    def value_of(self, given: object) -> Value:
        """The knob's value that `given` means, which may be text from a command line."""
        for matches in (_is_same, _is_spelling):
            for value in self.values:
                if matches(given, value):
                    return value
        shown = [spell(value) for value in self.values]
        choices = ", ".join(shown if len(shown) <= 24 else [*shown[:3], "...", shown[-1]])
        raise WorkbenchError(f"The knob {self.name!r} has no value {given!r}. Choose from: {choices}.")


def spell(value: Value) -> str:
    """A value as TOML and the command line write it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _is_same(given: object, value: Value) -> bool:
    return bool(given == value)


def _is_spelling(given: object, value: Value) -> bool:
    text = str(given).strip().strip("'\"").lower()
    if text == spell(value).lower():
        return True
    try:
        return float(text) == value
    except ValueError:
        return False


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
