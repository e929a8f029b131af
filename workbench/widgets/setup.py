"""The Set up tab: what to search, and for how long."""

import math
import os
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets

from workbench import bundled, chips
from workbench.chips import Chip
from workbench.chips.hardware import HARDWARE
from workbench.errors import WorkbenchError
from workbench.launch import backends
from workbench.space import limits
from workbench.space.space import Space, space_files
from workbench.sweep.search import DEFAULT_TRIALS, Search, default_folder
from workbench.sweep.study import Study
from workbench.views.style import KIB
from workbench.widgets.background import message_of
from workbench.widgets.choices import Choices, searched_in
from workbench.widgets.earlier import EarlierStudies
from workbench.widgets.folder import SPACES, FolderForm
from workbench.widgets.knob_range import KnobRange
from workbench.widgets.parts import Panel, columns, heading, replace_children, row, set_visible
from workbench.widgets.state import Origin, State, last_searched


class SetupPanel(Panel):
    """The controls show the study on disk until the user changes them, and again once a search has started."""

    def __init__(self, state: State, asked: Search, *, has_budget: bool) -> None:
        """`asked` gives every search the settings that have no control. What it narrows comes before the study."""
        super().__init__(state)
        self._asked, self._given, self._given_folder = asked, state.origin, state.folder
        self._given_name, self._sim_chip = default_folder(state.space), state.origin.chip
        self._lock, self._filling = threading.RLock(), False
        self._space, self._study_shown = state.space, object()
        self._choices = self._as_shown = Choices.of(asked.space, state.space)
        self._is_edited = self._choices != Choices()
        self.space_menu, self.chip = ipywidgets.Dropdown(description="Space"), ipywidgets.Dropdown(description="Chip")
        self.backend = ipywidgets.Dropdown(description="Backend", options=backends.names())
        self.trials = ipywidgets.IntText(asked.trials or DEFAULT_TRIALS, description="Trials")
        self.minutes = ipywidgets.FloatText((asked.time_s or 0) / 60, description="Minutes")
        self._usual_budget = None if has_budget else (DEFAULT_TRIALS, 0.0)
        """A budget that the user has not set follows the study."""
        self.caps_kib = {name: ipywidgets.FloatText(description=f"{name} cap (KiB)") for name in HARDWARE.memories}
        self.all_caps = ipywidgets.Checkbox(description="Other memories", indent=False)
        self.all_caps.observe(self.refresh, "value")
        self.pareto = ipywidgets.Checkbox(
            description="Pareto search", indent=False, tooltip="Latency against memory use"
        )
        self.fresh = ipywidgets.Checkbox(asked.fresh, description="Start a new study", indent=False)
        self.workloads = ipywidgets.SelectMultiple()
        self.confirm = ipywidgets.Checkbox(True, description="Confirm the winner on the rest", indent=False)
        self.knobs: dict[str, KnobRange] = {}
        self._knob_rows = ipywidgets.VBox()
        self.folder_form, self.earlier = FolderForm(state, self.open_space), EarlierStudies(state, self.take_study)
        knobs = [heading("Knobs", "Pin one, or narrow its values."), self._knob_rows]
        workloads = [heading("Search workloads", "Ctrl-click for several."), self.workloads, self.confirm]
        self.body.children = [
            row(self.space_menu, self.chip, self.backend),
            self.folder_form,
            heading("Budget", "0 minutes or 0 KiB sets no limit."),
            row(self.trials, self.minutes, self.pareto, self.fresh),
            row(*self.caps_kib.values(), self.all_caps),
            columns([ipywidgets.VBox(knobs), ipywidgets.VBox(workloads)]),
            self.earlier,
        ]
        self._fill(self._choices)
        self.follow_state()
        for menu in (self.space_menu, self.chip, self.backend):
            menu.observe(self._chosen, "value")

    def inputs(self) -> object:
        return self.state.edition, self.state.searching, _set_up_of(self.state.study), self.all_caps.value

    def draw(self) -> None:
        state = self.state
        self.follow_state()
        for menu in (self.space_menu, self.chip, self.backend):
            menu.disabled = state.searching
        if state.problem:
            self.note.fail(state.problem)
        else:
            self.note.say("Changes here apply when you next start." if state.searching else "")
        used = state.study.memories if state.study and state.study.trials else ["UB"]
        offered = state.space.chip.memory_bytes if self.all_caps.value else used
        for name, box in self.caps_kib.items():
            set_visible(box, name in offered or bool(box.value))
        self.earlier.draw()

    def follow_state(self) -> None:
        with self._lock:
            space, study = self.state.space, self.state.study
            is_other_study = _set_up_of(study) != self._study_shown
            if space is self._space and not is_other_study:
                return
            choices = self._current()
            self._space, self._study_shown = space, _set_up_of(study)
            self._fill(Choices.of_study(study, space) if study and not self._is_edited else choices)
            if study and is_other_study and (self.trials.value, self.minutes.value) == self._usual_budget:
                self.trials.value, self.minutes.value = self._usual_budget = self._budget_of(study)

    def take_study(self) -> None:
        """Drop what the user has changed since the study on disk was started."""
        with self._lock:
            self._as_shown, self._is_edited, self._study_shown = self._read(), False, object()
            self.follow_state()

    def search(self) -> Search:
        """The search that the controls describe, of the files as they are now."""
        self.state.look()
        self.follow_state()
        if self.state.problem:
            raise WorkbenchError(self.state.problem)
        if not 1 <= self.trials.value <= limits.MAX_TRIALS:
            raise WorkbenchError(f"Trials must be at least 1, and at most {limits.MAX_TRIALS:,}.")
        for box in (self.minutes, *self.caps_kib.values()):
            if not 0 <= box.value < math.inf:
                raise WorkbenchError(f"{box.description} must be above 0, or 0 for no limit.")
        with self._lock:
            space = self._read().narrow(self._space)
        budget: dict[str, Any] = {"trials": self.trials.value, "time_s": 60 * self.minutes.value or None}
        return replace(self._asked, space=space, out=self.state.folder, fresh=self.fresh.value, **budget)

    def open_space(self, path: Path) -> None:
        self.switch_to(*last_searched(Space.load(path)))

    def switch_to(self, origin: Origin, space: Space) -> None:
        """Nothing of the present set-up is carried over."""
        with self._lock:
            self._as_shown, self._choices, self._is_edited = self._read(), Choices(), False
            self._sim_chip = origin.chip
        self._open(origin, space)

    def _open(self, origin: Origin, space: Space) -> None:
        is_given = (space.path, default_folder(space)) == (self._given.path, self._given_name)
        self.state.open(origin, space, self._given_folder if is_given else default_folder(space))
        self.follow_state()

    def _chosen(self, change: dict[str, Any]) -> None:
        if self._filling:
            return
        try:
            if change["owner"] is not self.space_menu:
                chip = self._chip_named(self.chip.value) if change["owner"] is self.chip else self._sim_chip
                is_card = change["owner"] is self.backend and backends.get(self.backend.value).measured
                origin = Origin(self._space.path, None if is_card else chip, self.backend.value)
                self._open(origin, origin.load())
                self._sim_chip = chip
            elif self.space_menu.value == self._given.path:
                self.switch_to(self._given, self._given.load())
            else:
                self.open_space(self.space_menu.value)
        except (WorkbenchError, OSError) as error:
            self._fill(self._current())
            self.note.fail(message_of(error))

    def _chip_named(self, name: str) -> str | Path | Chip | None:
        return self._given.chip if name == self._asked.space.chip.name else name

    def _budget_of(self, study: Study) -> tuple[int, float]:
        """That of the last search with room for a new trial. One that only confirms the leader has none."""
        budgets = [(one.first_trial, one.trials, one.time_s) for one in study.manifest.sweeps]
        if search := self.state.search:
            budgets.append((search.progress.reused, search.trials, search.time_s))
        with_room = ((trials, time_s) for had, trials, time_s in reversed(budgets) if trials is None or trials > had)
        trials, time_s = next(with_room, (None, None))
        return trials or max(len(study.trials), DEFAULT_TRIALS), (time_s or 0) / 60

    def _current(self) -> Choices:
        """Unless the user has changed a control, it includes what the present chip has no control for."""
        if (shown := self._read()) != self._as_shown:
            self._choices, self._as_shown, self._is_edited = shown, shown, True
        return self._choices

    def _read(self) -> Choices:
        space = self._space
        caps = {name: math.ceil(box.value * KIB) for name, box in self.caps_kib.items() if 0 < box.value < math.inf}
        goal = {**self._choices.objective, "ub_cap_bytes": caps.pop("UB", None), "caps_bytes": caps}
        goal["pareto"] = self.pareto.value
        return Choices(
            {name: one.kept for name, one in self.knobs.items() if len(one.kept) < len(one.knob.values)},
            None if set(self.workloads.value) == set(searched_in(space)) else self.workloads.value,
            self.confirm.value,
            {name: value for name, value in goal.items() if value != getattr(space.objective, name)},
            self._choices.values,
        )

    def _fill(self, choices: Choices) -> None:
        with self._lock:
            space, shown = self._space, choices.within(self._space)
            self._fill_menus(space)
            goal = space.objective.model_copy(update=choices.objective)
            self.pareto.value = goal.pareto
            for name, box in self.caps_kib.items():
                box.value = goal.caps.get(name, 0) / KIB
            searched = shown.searched or searched_in(space)
            # The search workloads come first, to be in sight in a long list.
            self.workloads.options = sorted((one.name for one in space.workloads), key=lambda one: one not in searched)
            self.workloads.value, self.confirm.value = searched, choices.confirms
            self.workloads.rows = min(len(space.workloads), max(6, 3 * len(space.knobs) // 2))
            if [one.knob for one in self.knobs.values()] != list(space.knobs.values()):
                self.knobs = {name: KnobRange(knob) for name, knob in space.knobs.items()}
                replace_children(self._knob_rows, self.knobs.values())
            for name, control in self.knobs.items():
                control.keep(shown.knobs.get(name, control.knob.values))
            self._choices = choices
            self._as_shown = self._read()

    def _fill_menus(self, space: Space) -> None:
        self._filling = True
        listed = (*space_files(bundled.folder("search_spaces")), *space_files(SPACES))
        self.space_menu.options = _labelled([*map(Path.resolve, listed), self._given.path, space.path])
        self.space_menu.value = space.path
        self.chip.options = list(dict.fromkeys([*chips.names(), self._asked.space.chip.name, space.chip.name]))
        self.chip.value, self.backend.value = space.chip.name, space.backend
        self._filling = False


def _labelled(spaces: list[Path]) -> list[tuple[str, Path]]:
    """By name. A user's space that shares its name with another goes by its path."""
    paths = dict.fromkeys(spaces)
    uses = Counter(path.stem for path in paths)
    return [
        (path.stem if uses[path.stem] == 1 or bundled.holds(path) else os.path.relpath(path), path) for path in paths
    ]


def _set_up_of(study: Study | None) -> object:
    return study and (study.path, study.manifest.space)
