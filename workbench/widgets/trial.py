"""The Trial tab: one trial against the default, run again to show its inside."""

from dataclasses import replace
from typing import Any

import ipywidgets

from workbench.errors import WorkbenchError
from workbench.launch import backends
from workbench.space.space import Space
from workbench.sweep.study import Study
from workbench.tuning.judging import scoring
from workbench.views import cards
from workbench.widgets.inside import Inside
from workbench.widgets.parts import CARD_IN_USE, NO_TRIALS, Panel, button, offer, row
from workbench.widgets.state import State


class TrialPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.number = ipywidgets.BoundedIntText(description="Trial")
        self.workload = ipywidgets.Dropdown(description="Workload")
        self.card, self.stored, self.inside = ipywidgets.HTML(), ipywidgets.HTML(), Inside(state, self.note.fail)
        self._shown: object = None
        self._setting_number = False
        self.number.observe(self._typed, "value")
        self.workload.observe(self.refresh, "value")
        best = button("Go to the best", lambda: state.pick(None))
        workload = row(self.workload).add_class("wb-divided")
        self.body.children = [row(self.number, best), self.card, workload, self.stored, self.inside]

    def fill_controls(self) -> None:
        if (selected := self.state.selected) is None:
            return
        study, trial = selected
        self._setting_number = True
        self.number.min, self.number.max = study.default_and_trials[0].number, len(study.trials) - 1
        if self._shown != (study.space, trial.number):
            self._shown, self.number.value = (study.space, trial.number), trial.number
            names = [workload.name for workload in study.space.workloads]
            telling = cards.telling_workload(trial) or names[0]
            offer(self.workload, names, telling)
            if trial.status != "pruned" and not trial.can_win:
                self.workload.value = telling
        self._setting_number = False

    def inputs(self) -> object:
        state, selected = self.state, self.state.selected
        # Not the study itself, which is a new one after every trial of a running search.
        return selected and (selected[0].space, selected[1], state.edition, self.workload.value, state.card_in_use)

    def draw(self) -> None:
        selected = self.state.selected
        self.show_instead(NO_TRIALS if selected is None else "")
        if selected is None:
            return
        (study, trial), workload = selected, self.workload.value
        self.card.value, self.stored.value = cards.trial_card(trial, study), ""
        try:
            space, default = self._space_of(study), study.default_and_trials[0]
            same_timing = backends.get(space.backend).versions() == study.manifest.versions
            is_compared = same_timing and trial.number != default.number
            default_us = scoring.latencies(default.results).get(workload) if is_compared else None
            self.inside.evaluate(space, workload, space.grid.config(trial.knobs), lambda: default_us)
        except WorkbenchError as error:
            self.inside.clear()
            kept = trial.results[workload].findings if workload in trial.results else ()
            self.stored.value = cards.render("note", f"It cannot be run again. {error}") + cards.findings_card(kept)

    def _space_of(self, study: Study) -> Space:
        """Accepting a finding changes no time and no line, so the trial can still be shown."""
        if self.state.card_in_use:
            raise WorkbenchError(CARD_IN_USE)
        if edits := study.edits(ignored=["accept"]):
            raise WorkbenchError(f"Since it ran, {edits[0]}. Undo that, or open Try, which runs the files as they are.")
        accepted = self.state.space.file.accept
        return replace(study.space, file=study.space.file.model_copy(update={"accept": accepted}))

    def _typed(self, change: dict[str, Any]) -> None:
        if not self._setting_number:
            self.state.pick(change["new"])
