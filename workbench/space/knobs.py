"""A knob: one choice of a space, and the values that it may take."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from workbench.errors import WorkbenchError
from workbench.hosts.config import Platform, Value, spell
from workbench.space.expressions import Expression


@dataclass(frozen=True)
class Knob:
    name: str
    values: tuple[Value, ...]
    default: Value
    constants: tuple[str, ...] = ()
    """Each `constexpr` or `#define` that a compile-time knob sets. A host-time knob has none."""
    when: Expression | None = None
    """Where this is false the knob does not apply, and holds its default."""
    codes: Mapping[Value, Value] = field(default_factory=dict)
    """What the constant is set to, for values that are only names."""
    platform: Platform | None = None
    """What it makes the host think that the chip has less of."""
    left_out: Value | None = None
    """The real default, where narrowing has left it out. `default` is then only where a search starts."""

    @property
    def real_default(self) -> Value:
        return self.default if self.left_out is None else self.left_out

    @property
    def constant(self) -> str | None:
        """The first of `constants`."""
        return self.constants[0] if self.constants else None

    def defaulting_to(self, setting: Value) -> "Knob":
        """With the value that stands for this setting as its default. It is added if the knob lacks it."""
        value = next((value for value in self.values if self.codes.get(value, value) == setting), None)
        if value is not None:
            return replace(self, default=value)
        if self.codes:
            raise WorkbenchError(f"None of its values stands for {spell(setting)}, which the source has. Add one.")
        return replace(self, values=(*self.values, setting), default=setting)

    def value_of(self, given: object) -> Value:
        """The knob's value that `given` means, which may be text from a command line."""
        for matches in (_is_same, _is_spelling):
            for value in self.values:
                if matches(given, value):
                    return value
        shown = [spell(value) for value in self.values]
        choices = ", ".join(shown if len(shown) <= 24 else [*shown[:3], "...", shown[-1]])
        raise WorkbenchError(f"The knob {self.name!r} has no value {given!r}. Choose from: {choices}.")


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
