"""Which of a knob's values to search."""

from collections.abc import Collection
from typing import Any

import ipywidgets

from workbench.hosts.config import Value, spell
from workbench.space.knobs import Knob
from workbench.views.levels import in_order, is_numeric
from workbench.widgets.parts import row


class KnobRange(ipywidgets.HBox):
    """A range of numbers, or a choice of names. The menu pins it to one value."""

    def __init__(self, knob: Knob) -> None:
        self.knob, self._values = knob, in_order(knob)
        self._skipped: list[Value] = []
        """Inside the range. Only a search from code or the command line can leave such gaps."""
        self._setting = False
        names = [spell(value) for value in self._values]
        self.slider, self.boxes = None, []
        if is_numeric(knob) and len(names) > 1:
            self.slider = ipywidgets.SelectionRangeSlider(options=names, index=(0, len(names) - 1))
            self.slider.observe(self._edited, "index")
        else:
            self.boxes = [ipywidgets.Checkbox(True, description=name, indent=False) for name in names]
            for box in self.boxes:
                box.observe(self._edited, "value")
        pins = [
            (f"{name} (default)" * (value == knob.default) or name, place)
            for place, (name, value) in enumerate(zip(names, self._values, strict=True))
        ]
        self.pin = ipywidgets.Dropdown(options=[("Not pinned", -1), *pins], tooltip=f"Pin {knob.name}")
        self.pin.observe(self._pinned, "value")
        self._label = ipywidgets.Label(knob.name, tooltip=knob.name)
        super().__init__([self._label, self.pin, self.slider or row(*self.boxes)])
        self.add_class("wb-knob")

    @property
    def kept(self) -> tuple[Value, ...]:
        if self.slider:
            ranged = self._values[self.slider.index[0] : self.slider.index[1] + 1]
            return tuple(value for value in ranged if value not in self._skipped)
        return tuple(value for value, box in zip(self._values, self.boxes, strict=True) if box.value)

    def keep(self, values: Collection[Value]) -> None:
        places = [place for place, value in enumerate(self._values) if value in values]
        self._setting, self._skipped = True, []
        if self.slider:
            self.slider.index = (places[0], places[-1])
            self._skipped = [value for value in self._values[places[0] : places[-1]] if value not in values]
        for place, box in enumerate(self.boxes):
            box.value = place in places
        self.pin.value = places[0] if len(places) == 1 < len(self._values) else -1
        gaps = f" (without {', '.join(map(spell, self._skipped))})" if self._skipped else ""
        self._label.value = self._label.tooltip = self.knob.name + gaps
        self._setting = False

    def _edited(self, _change: object) -> None:
        if not self._setting:
            self._skipped = []
            self.keep(self.kept)

    def _pinned(self, change: dict[str, Any]) -> None:
        if not self._setting:
            self.keep(self._values if change["new"] < 0 else [self._values[change["new"]]])
