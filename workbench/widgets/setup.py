"""The Set up tab: what to search, and for how long."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets

from workbench import chips
from workbench.errors import WorkbenchError
from workbench.hosts.config import Value, spell
from workbench.launch import backends
from workbench.space.knobs import Knob
from workbench.space.space import Space, bundled_names, space_files
from workbench.sweep.search import DEFAULT_TRIALS, Search
from workbench.views.levels import in_order, is_numeric
from workbench.widgets.background import message_of
from workbench.widgets.parts import Panel, State, columns, heading, row


class KnobRange(ipywidgets.HBox):
    """Which of a knob's values to search: a range of numbers, or a choice of names."""

    def __init__(self, knob: Knob) -> None:
        self._values = in_order(knob)
        self.slider, self.boxes = None, []
        if is_numeric(knob) and len(self._values) > 1:
            options = [spell(value) for value in self._values]
            self.slider = ipywidgets.SelectionRangeSlider(options=options, index=(0, len(options) - 1))
        else:
            self.boxes = [ipywidgets.Checkbox(True, description=spell(one), indent=False) for one in self._values]
        super().__init__([ipywidgets.Label(knob.name), self.slider or row(*self.boxes)])
        self.add_class("wb-knob")

    @property
    def kept(self) -> list[Value]:
        if self.slider:
            return self._values[self.slider.index[0] : self.slider.index[1] + 1]
        return [value for value, box in zip(self._values, self.boxes, strict=True) if box.value]


class SetupPanel(Panel):
    def __init__(self, state: State, asked: Search) -> None:
        """`asked` fills the controls, and gives every search the settings that have no control."""
        super().__init__(state)
        self._asked, self._loading = asked, False
        self._given: Space = state.space
        own = space_files(Path("search_spaces").resolve())
        spaces = {name: name for name in bundled_names()} | {path.stem: str(path) for path in own}
        spaces[self._given.name] = str(self._given.path)
        self.space_menu = ipywidgets.Dropdown(description="Space", options=spaces, label=self._given.name)
        self.chip = ipywidgets.Dropdown(
            description="Chip", options=dict.fromkeys([*chips.names(), self._given.chip.name]).keys()
        )
        self.backend = ipywidgets.Dropdown(description="Backend", options=backends.names(), value=self._given.backend)
        self.trials = ipywidgets.IntText(asked.trials or DEFAULT_TRIALS, description="Trials")
        minutes = (asked.time_s or 0) / 60
        self.minutes = ipywidgets.FloatText(minutes, description="Minutes")
        self.ub_cap_kib = ipywidgets.FloatText(description="UB cap (KiB)")
        self.fresh = ipywidgets.Checkbox(asked.fresh, description="Start afresh", indent=False)
        self.workloads = ipywidgets.SelectMultiple()
        self.confirm = ipywidgets.Checkbox(True, description="Confirm the winner on the other workloads", indent=False)
        self.knobs: dict[str, KnobRange] = {}
        self._knob_rows = ipywidgets.VBox()
        knobs = [heading("Knobs", "Bring a slider's ends together to pin it."), self._knob_rows]
        workloads = [heading("Search workloads", "Ctrl-click for several."), self.workloads, self.confirm]
        self.body.children = [
            row(self.space_menu, self.chip, self.backend),
            heading("Budget", "0 minutes or 0 KiB sets no limit."),
            row(self.trials, self.minutes, self.ub_cap_kib, self.fresh),
            columns([ipywidgets.VBox(knobs), ipywidgets.VBox(workloads)]),
        ]
        self._fill(self._given)
        for menu in (self.space_menu, self.chip, self.backend):
            menu.observe(self._load, "value")
        state.observe(self._lock, "searching")

    def draw(self) -> None:
        """Its controls are their own state."""

    def search(self) -> Search:
        """The search that the controls describe."""
        space, chosen = self.state.space, self.workloads.value
        if not chosen:
            raise WorkbenchError("Choose at least one search workload.")
        workloads = tuple(
            replace(one, role="search" if one.name in chosen else "confirm" if one.role == "search" else one.role)
            for one in space.workloads
            if one.name in chosen or self.confirm.value
        )
        kept = {name: control.kept for name, control in self.knobs.items()}
        narrowed = replace(space, workloads=workloads).narrow(
            kept, ub_cap_bytes=round(self.ub_cap_kib.value * 1024) or None
        )
        fresh, self.fresh.value = self.fresh.value, False
        out = self._asked.out if space is self._given else None
        time_s = 60 * self.minutes.value or None
        return replace(self._asked, space=narrowed, trials=self.trials.value, time_s=time_s, out=out, fresh=fresh)

    def _load(self, change: dict[str, Any]) -> None:
        if self._loading:
            return
        self._loading = True
        try:
            chip = None if change["owner"] is self.space_menu else self.chip.value
            given = self._given
            same_file = self.space_menu.value == str(given.path)
            if same_file and chip in (None, given.chip.name) and self.backend.value == given.backend:
                space = given
            else:
                space = Space.load(
                    self.space_menu.value, given.chip if chip == given.chip.name else chip, self.backend.value
                )
        except (WorkbenchError, OSError) as error:
            change["owner"].value = change["old"]
            self.note.fail(message_of(error))
        else:
            self.note.say("")
            self._fill(space)
            self.state.study, self.state.picked, self.state.space = None, None, space
        finally:
            self._loading = False

    def _fill(self, space: Space) -> None:
        if space.chip.name not in self.chip.options:
            self.chip.options = [*self.chip.options, space.chip.name]
        self.chip.value = space.chip.name
        self.ub_cap_kib.value = (space.objective.ub_cap_bytes or 0) / 1024
        # The search workloads come first, to be in sight in a long list.
        self.workloads.options = [one.name for one in sorted(space.workloads, key=lambda one: one.role != "search")]
        self.workloads.value = [one.name for one in space.workloads if one.role == "search"]
        self.workloads.rows = min(len(space.workloads), max(6, 3 * len(space.knobs) // 2))
        self.knobs = {name: KnobRange(knob) for name, knob in space.knobs.items()}
        self._knob_rows.children = list(self.knobs.values())

    def _lock(self, change: dict[str, Any]) -> None:
        for menu in (self.space_menu, self.chip, self.backend):
            menu.disabled = change["new"]
        self.note.say("Changes here apply when you next start." if change["new"] else "")
