"""The Try tab: a control for each knob, and the run that they give."""

from collections.abc import Mapping
from typing import Any

import ipywidgets

from workbench.hosts.config import Value, spell
from workbench.space.knobs import Knob
from workbench.space.space import Space
from workbench.views.levels import in_order, is_numeric
from workbench.widgets.inside import Inside
from workbench.widgets.parts import CARD_IN_USE, Panel, State, button, columns, row


class TryPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.workload = ipywidgets.Dropdown(description="Workload")
        self.knobs: dict[str, Any] = {}
        self._knob_rows, self.inside = columns([], "narrow"), Inside(self.note.fail)
        self._default_us: dict[str, float | None] = {}
        self.workload.observe(self.refresh, "value")
        buttons = [
            button("Default knobs", lambda: self._set({})),
            button("Selected trial's knobs", self._take_trial),
            button("Run again", self._run_again, tooltip="After editing the kernel"),
        ]
        self.body.children = [row(self.workload, *buttons), self._knob_rows, self.inside]
        self._fill()
        state.observe(self._fill, "space")

    def inputs(self) -> object:
        return self.state.space, self.workload.value, self._chosen(), self.state.card_in_use

    def draw(self) -> None:
        space: Space = self.state.space
        self.show_instead(CARD_IN_USE if self.state.card_in_use else "")
        if self.state.card_in_use:
            return
        workload, config = self.workload.value, space.grid.config(self._chosen())
        for name, control in self.knobs.items():
            control.disabled = name not in config.active
        is_default = config == space.config()
        if not is_default and workload not in self._default_us:
            run = space.evaluate(workload, space.config(), advice=False)
            self._default_us[workload] = run.latency_us if run.status == "ok" else None
        self.inside.evaluate(space, workload, config, None if is_default else self._default_us[workload])

    def _chosen(self) -> dict[str, Value]:
        return {name: control.value for name, control in self.knobs.items()}

    def _fill(self, _change: object = None) -> None:
        space: Space = self.state.space
        self._default_us = {}
        self.knobs = {name: _control(knob) for name, knob in space.knobs.items()}
        for control in self.knobs.values():
            control.observe(self.refresh, "value")
        self._knob_rows.children = [
            ipywidgets.HBox([ipywidgets.Label(name), control]).add_class("wb-knob")
            for name, control in self.knobs.items()
        ]
        # Choosing another space must not run anything yet.
        self.workload.unobserve(self.refresh, "value")
        self.workload.options = [workload.name for workload in space.workloads]
        self.workload.value = next(workload.name for workload in space.workloads if workload.role == "search")
        self.workload.observe(self.refresh, "value")

    def _set(self, knobs: Mapping[str, Value]) -> None:
        for name, value in self.state.space.grid.config(knobs).items():
            self.knobs[name].unobserve(self.refresh, "value")
            self.knobs[name].value = value
            self.knobs[name].observe(self.refresh, "value")
        self.refresh()

    def _take_trial(self) -> None:
        number = self.state.trial_number
        self._set({} if number is None else self.state.study.trial(number).knobs)

    def _run_again(self) -> None:
        self._default_us = {}
        self.redraw()


def _control(knob: Knob) -> ipywidgets.ValueWidget:
    options = [(spell(value), value) for value in in_order(knob)]
    if is_numeric(knob) and len(options) > 1:
        return ipywidgets.SelectionSlider(options=options, value=knob.default, continuous_update=False)
    return ipywidgets.Dropdown(options=options, value=knob.default)
