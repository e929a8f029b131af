"""Accepting one finding, as `workbench accept` does."""

import os
from collections.abc import Sequence
from pathlib import Path

import ipywidgets

from workbench.errors import WorkbenchError
from workbench.launch.findings import WAIVABLE_ERRORS, Spot
from workbench.launch.run import Finding
from workbench.space.accepted import accepted_file
from workbench.space.accepting import accept
from workbench.widgets.background import message_of
from workbench.widgets.parts import Note, button, row, set_visible
from workbench.widgets.state import State


class AcceptFinding(ipywidgets.VBox):
    def __init__(self, state: State) -> None:
        self._state, self._edition = state, 0
        self._findings: list[Finding] = []
        self.menu, self.note = ipywidgets.Dropdown(description="Finding"), Note()
        self.reason = ipywidgets.Text(placeholder="Why it is harmless").add_class("wb-path")
        self.button = button("Accept", self._accept)
        self._controls = row(self.menu, self.reason, self.button)
        super().__init__([self._controls, self.note])

    def offer(self, findings: Sequence[Finding]) -> None:
        """Those that a space can accept, and that this one does not yet."""
        known, self._edition = set(self._state.space.waivers), self._state.edition
        self._findings = [
            one
            for one in findings
            if one.kind in WAIVABLE_ERRORS and one.kind not in known and Spot.of(one) not in known
        ]
        labels = (f"{one.kind} at {Path(one.file).name}:{one.line}" if one.line else one.kind for one in self._findings)
        self.menu.options = [(label, place) for place, label in enumerate(labels)]
        self.menu.index = 0 if self._findings else None
        set_visible(self._controls, bool(self._findings))

    def _accept(self) -> None:
        state = self._state
        try:
            state.look()
            if state.searching:
                raise WorkbenchError("Stop the search first: its trials must all accept the same findings.")
            if state.edition != self._edition:
                raise WorkbenchError("A file was edited, so the finding may have moved. Wait for the new run.")
            accept(state.space, [self._findings[self.menu.value]], self.reason.value.strip())
        except (WorkbenchError, OSError) as error:
            self.note.fail(message_of(error))
            return
        file = os.path.relpath(accepted_file(state.space.path))
        self.note.say(f"Accepted {self.menu.label} in {file}. Commit that file. It counts from the next study.", "good")
        self.reason.value = ""
        state.look()
