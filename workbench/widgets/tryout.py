"""The Try tab: a control for each knob, and the run that they give."""

from collections.abc import Mapping
from typing import Any

import ipywidgets

from workbench.errors import WorkbenchError
from workbench.hosts.config import Value, spell
from workbench.space.knobs import Knob
from workbench.space.space import Space
from workbench.views.levels import in_order, is_numeric
from workbench.widgets.choices import searched_in
from workbench.widgets.inside import Inside
from workbench.widgets.parts import CARD_IN_USE, Panel, button, columns, offer, replace_children, row
from workbench.widgets.state import State


class TryPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.workload = ipywidgets.Dropdown(description="Workload")
        self.knobs: dict[str, Any] = {}
        self._knob_rows, self.inside = columns([], "narrow"), Inside(state, self.note.fail)
        self._space, self._filled_for = state.space, -1
        self._default_us: dict[str, float | None] = {}
        """By workload, for the files as they are now."""
        self.workload.observe(self.refresh, "value")
        buttons = [
            button("Default knobs", lambda: self._set({})),
            button("Selected trial's knobs", self._take_trial),
            button("Run again", self._run_again),
        ]
        self.body.children = [row(self.workload, *buttons), self._knob_rows, self.inside]

    def fill_controls(self) -> None:
        edition = self.state.edition
        if edition == self._filled_for:
            return
        before, space = self._space, self.state.space.for_study()
        self._space, self._filled_for, self._default_us = space, edition, {}
        offer(self.workload, [workload.name for workload in space.workloads], searched_in(space)[0])
        if self.knobs and before.knobs == space.knobs:
            return
        chosen = self._chosen() if before.path == space.path else {}
        moved = {name: value for name, value in chosen.items() if value != before.knobs[name].default}
        self.knobs = {name: _control(knob) for name, knob in space.knobs.items()}
        for control in self.knobs.values():
            control.observe(self.refresh, "value")
        rows = (ipywidgets.HBox([ipywidgets.Label(name), control]) for name, control in self.knobs.items())
        replace_children(self._knob_rows, (one.add_class("wb-knob") for one in rows))
        self._set(moved)

    def inputs(self) -> object:
        return self._space, self.workload.value, self._chosen(), self.state.card_in_use

    def draw(self) -> None:
        space = self._space
        self.show_instead(CARD_IN_USE if self.state.card_in_use else "")
        if self.state.card_in_use:
            return
        if self.state.problem:
            self.inside.clear()
            raise WorkbenchError(self.state.problem)
        workload, config = self.workload.value, space.grid.config(self._chosen())
        for name, control in self.knobs.items():
            control.disabled = name not in config.active
        self.inside.evaluate(
            space, workload, config, lambda: None if config == space.config() else self._default_on(space, workload)
        )

    def _default_on(self, space: Space, workload: str) -> float | None:
        if workload not in self._default_us:
            run = space.evaluate(workload, space.config(), advice=False, on_plan=self.inside.watch)
            self._default_us[workload] = run.latency_us if run.status == "ok" else None
        return self._default_us[workload]

    def _chosen(self) -> dict[str, Value]:
        return {name: control.value for name, control in self.knobs.items()}

    def _set(self, knobs: Mapping[str, Value]) -> None:
        """A value that the knob no longer has falls back to its default."""
        for name, control in self.knobs.items():
            knob = self._space.knobs[name]
            control.unobserve(self.refresh, "value")
            control.value = knobs[name] if knobs.get(name) in knob.values else knob.default
            control.observe(self.refresh, "value")
        self.refresh()

    def _take_trial(self) -> None:
        selected = self.state.selected
        self._set(selected[1].knobs if selected else {})

    def _run_again(self) -> None:
        self.state.reload()
        self.refresh()


def _control(knob: Knob) -> ipywidgets.ValueWidget:
    options = [(spell(value), value) for value in in_order(knob)]
    if is_numeric(knob) and len(options) > 1:
        return ipywidgets.SelectionSlider(options=options, value=knob.default, continuous_update=False)
    return ipywidgets.Dropdown(options=options, value=knob.default)
