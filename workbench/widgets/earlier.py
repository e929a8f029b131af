"""The studies that were set aside, and the way back to one."""

from collections.abc import Callable
from pathlib import Path

import ipywidgets

from workbench.errors import WorkbenchError
from workbench.sweep.study import Study
from workbench.tuning.store.folder import StudyFolder
from workbench.views.style import timing
from workbench.widgets.background import message_of
from workbench.widgets.choices import differences
from workbench.widgets.parts import Note, button, heading, row, set_visible
from workbench.widgets.state import State


class EarlierStudies(ipywidgets.VBox):
    def __init__(self, state: State, on_reopened: Callable[[], object]) -> None:
        self._state, self._on_reopened = state, on_reopened
        self.menu, self.note = ipywidgets.Dropdown(), Note()
        self.reopen = button("Reopen", self._reopen)
        title = heading("Earlier studies", "If you reopen one, the present study is kept in this list.")
        super().__init__([title, row(self.menu, self.reopen), self.note])
        self.menu.observe(self._describe, "value")
        set_visible(self, False)

    def draw(self) -> None:
        kept = StudyFolder(self._state.folder).earlier()
        self.menu.options = [(_label(folder), folder) for folder in kept]
        self.menu.value = next(iter(kept), None)
        self.reopen.disabled = self._state.searching
        set_visible(self, bool(kept))
        self._describe()

    def _describe(self, _change: object = None) -> None:
        study = self._state.study
        try:
            earlier = self.menu.value and Study.open(self.menu.value)
        except (WorkbenchError, OSError) as error:
            self.note.fail(message_of(error))
        else:
            self.note.say("\n".join(differences(earlier.space, study.space)) if earlier and study else "")

    def _reopen(self) -> None:
        try:
            StudyFolder(self._state.folder).bring_back(self.menu.value)
        except (WorkbenchError, OSError) as error:
            self.note.fail(message_of(error))
        else:
            self._state.reread()
            self._on_reopened()


def _label(folder: Path) -> str:
    try:
        study = Study.open(folder)
    except (WorkbenchError, OSError):
        return f"{folder.name}: cannot be read"
    best = f", best {study.best.latency_us:,.2f} µs ({timing(study.measured)})" if study.best else ""
    started = "".join(f", from {one.started[:16].replace('T', ' ')} UTC" for one in study.manifest.sweeps[:1])
    return f"{folder.name}: {len(study.trials):,} trials{best}{started}"
