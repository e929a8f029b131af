"""A knob's values as the steps of an axis."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from workbench.hosts.config import Value, spell
from workbench.space.knobs import Knob
from workbench.space.space import Space
from workbench.tuning.trial import Trial


@dataclass(frozen=True)
class Levels:
    """Where a knob has too many values, neighbours share a level."""

    name: str
    labels: list[str]
    of_value: Mapping[Value, int]
    not_applicable: int
    """The level after the values', which has a label only if a trial is on it."""

    @classmethod
    def of(cls, knob: Knob, most: int, trials: Iterable[Trial] = ()) -> "Levels":
        values = in_order(knob)
        size = math.ceil(len(values) / most)
        groups = [values[start : start + size] for start in range(0, len(values), size)]
        labels = [spell(group[0]) + (f" to {spell(group[-1])}" if group[1:] else "") for group in groups]
        of_value = {value: level for level, group in enumerate(groups) for value in group}
        skipped = any(knob.name not in trial.knobs for trial in trials)
        return cls(knob.name, [*labels, "n/a"] if skipped else labels, of_value, len(labels))

    def level(self, active: Mapping[str, Value]) -> int:
        return self.of_value[active[self.name]] if self.name in active else self.not_applicable


def is_numeric(knob: Knob) -> bool:
    return all(type(value) in (int, float) for value in knob.values)


def in_order(knob: Knob) -> list[Value]:
    return sorted(knob.values) if is_numeric(knob) else list(knob.values)


def varied(space: Space) -> list[Knob]:
    """The knobs that are not pinned."""
    return [knob for knob in space.knobs.values() if len(knob.values) > 1]
