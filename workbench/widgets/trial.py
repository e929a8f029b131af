"""The Trial tab: one trial against the default, run again to show its inside."""

from typing import Any

import ipywidgets

from workbench.errors import WorkbenchError
from workbench.launch import backends
from workbench.tuning.judging import scoring
from workbench.views import cards
from workbench.widgets.inside import Inside
from workbench.widgets.parts import CARD_IN_USE, NO_TRIALS, Panel, State, button, offer, row


class TrialPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.number = ipywidgets.BoundedIntText(description="Trial")
        self.workload = ipywidgets.Dropdown(description="Workload")
        self.card, self.stored, self.inside = ipywidgets.HTML(), ipywidgets.HTML(), Inside(self.note.fail)
        self._shown: object = None
        self._setting_number = False
        self.number.observe(self._typed, "value")
        self.workload.observe(self.refresh, "value")
        best = button("Go to the best", lambda: setattr(state, "picked", None))
        workload = row(self.workload).add_class("wb-divided")
        self.body.children = [row(self.number, best), self.card, workload, self.stored, self.inside]

    def inputs(self) -> object:
        study, number = self.state.study, self.state.trial_number
        if number is None:
            return None
        # Not the study itself, which is a new one after every trial of a running search.
        return study.space, study.trial(number), self.workload.value, self.state.card_in_use

    def refresh(self, _change: object = None) -> None:
        self.worker.submit(self._follow_state)

    def draw(self) -> None:
        study, number = self.state.study, self.state.trial_number
        self.show_instead(NO_TRIALS if number is None else "")
        if number is None:
            return
        trial, workload = study.trial(number), self.workload.value
        self.card.value, self.stored.value = cards.trial_card(trial, study), ""
        try:
            if self.state.card_in_use:
                raise WorkbenchError(CARD_IN_USE)
            study.require_current()
            same_timing = backends.get(study.space.backend).versions() == study.manifest.versions
            default_us = scoring.latencies(study.default.results).get(workload) if number and same_timing else None
            self.inside.evaluate(study.space, workload, study.space.grid.config(trial.knobs), default_us)
        except WorkbenchError as error:
            self.inside.layout.display = "none"
            kept = trial.results[workload].findings if workload in trial.results else ()
            self.stored.value = cards.render("note", f"It cannot be run again. {error}") + cards.findings_card(kept)

    def _follow_state(self) -> None:
        study, number = self.state.study, self.state.trial_number
        if number is not None:
            self._setting_number = True
            self.number.max = len(study.trials) - 1
            if self._shown != (study.space, number):
                self._shown, self.number.value, trial = (study.space, number), number, study.trial(number)
                names = [workload.name for workload in study.space.workloads]
                telling = cards.telling_workload(trial) or names[0]
                offer(self.workload, names, telling)
                if trial.status not in ("ok", "pruned"):
                    self.workload.value = telling
            self._setting_number = False
        self._draw_if_changed()

    def _typed(self, change: dict[str, Any]) -> None:
        if not self._setting_number:
            self.state.picked = change["new"]
