"""The Compare tab: two trials of this study, or this study and another."""

import ipywidgets

from workbench import views
from workbench.errors import WorkbenchError
from workbench.sweep.study import Study
from workbench.tuning.store.folder import MANIFEST
from workbench.views import cards
from workbench.views.style import best_name, trial_name
from workbench.widgets.drawn import Plot
from workbench.widgets.parts import NO_TRIALS, Note, Panel, heading, row, set_visible
from workbench.widgets.state import State


class ComparePanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.first, self.second = ipywidgets.IntText(description="Trial"), ipywidgets.IntText(description="With trial")
        self.other = ipywidgets.Combobox(description="Study B", placeholder="A study's folder", continuous_update=False)
        self.trials_card, self.speedups = ipywidgets.HTML(), Plot()
        self.studies_card, self.fronts = ipywidgets.HTML(), Plot()
        self._studies, self._studies_note = ipywidgets.VBox([self.studies_card, self.fronts]), Note()
        self._trials = ipywidgets.VBox([self.trials_card, self.speedups])
        self._followed: object = None
        for control in (self.first, self.second, self.other):
            control.observe(self.refresh, "value")
        self.body.children = [
            heading("Two trials", "At first, the default and the selected trial."),
            row(self.first, self.second),
            self._trials,
            heading("Two studies", "A is this one. Choose one beside it, or type a path."),
            row(self.other.add_class("wb-path")),
            self._studies_note,
            self._studies,
        ]

    def fill_controls(self) -> None:
        if selected := self.state.selected:
            pair = (selected[0].default_and_trials[0].number, selected[1].number)
            if pair != self._followed:
                self.first.value, self.second.value = self._followed = pair

    def inputs(self) -> object:
        return self.state.study, self.first.value, self.second.value, self.other.value

    def draw(self) -> None:
        study = self.state.study
        self.show_instead("" if study and study.trials else NO_TRIALS)
        if not study or not study.trials:
            return
        self._draw_studies(study)
        set_visible(self._trials, False)
        first, second = study.trial(self.first.value), study.trial(self.second.value)
        self.trials_card.value = cards.comparison_card({trial_name(one): one for one in (first, second)})
        set_visible(self._trials, True)
        self.speedups.show(views.speedups(study, second, first))

    def _draw_studies(self, study: Study) -> None:
        home = study.path.parent
        manifests = sorted([*home.glob(f"*/{MANIFEST}"), *study.path.glob(f"*/*/{MANIFEST}")])  # Those set aside too.
        beside = {str(file.parent.relative_to(home)): file.parent for file in manifests}
        self.other.options = [name for name, folder in beside.items() if folder != study.path]
        set_visible(self._studies, False)
        self._studies_note.say("")
        if not (typed := self.other.value.strip()):
            return
        try:
            other = Study.open(beside.get(typed, typed))
        except (WorkbenchError, OSError) as error:
            self._studies_note.fail(str(error))
            return
        if _searched(study) != _searched(other):
            self._studies_note.say(
                "They searched on different workloads, so their latencies are not comparable.", "warning"
            )
        self.studies_card.value = cards.comparison_card(
            {f"{best_name(study)} of A": study.best, f"{best_name(other)} of B": other.best}
        )
        self.fronts.show(views.compare_studies(study, other))
        set_visible(self._studies, True)


def _searched(study: Study) -> dict[str, object]:
    return {one.name: (one.weight, dict(one)) for one in study.space.workloads if one.role == "search"}
