"""The Compare tab: two trials of this study, or this study and another."""

import ipywidgets

from workbench import views
from workbench.errors import WorkbenchError
from workbench.sweep.study import Study
from workbench.tuning.store.folder import MANIFEST
from workbench.views import cards
from workbench.views.style import best_name
from workbench.widgets.drawn import Plot
from workbench.widgets.parts import NO_TRIALS, Note, Panel, State, heading, row


class ComparePanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.first, self.second = ipywidgets.IntText(description="Trial"), ipywidgets.IntText(description="With trial")
        self.other = ipywidgets.Combobox(description="Study B", placeholder="A study's folder", continuous_update=False)
        self.trials_card, self.speedups = ipywidgets.HTML(), Plot()
        self.studies_card, self.fronts = ipywidgets.HTML(), Plot()
        self._studies, self._studies_note = ipywidgets.VBox([self.studies_card, self.fronts]), Note()
        self._followed: int | None = None
        for control in (self.first, self.second, self.other):
            control.observe(self.refresh, "value")
        self.body.children = [
            heading("Two trials", "Trial 0 is the default."),
            row(self.first, self.second),
            self.trials_card,
            self.speedups,
            heading("Two studies", "A is this one. Choose one beside it, or type a path."),
            row(self.other.add_class("wb-path")),
            self._studies_note,
            self._studies,
        ]

    def inputs(self) -> object:
        return self.state.study, self.state.trial_number, self.first.value, self.second.value, self.other.value

    def draw(self) -> None:
        study, number = self.state.study, self.state.trial_number
        self.show_instead(NO_TRIALS if number is None else "")
        if number is None:
            return
        if number != self._followed:
            self._followed = self.second.value = number
        first, second = study.trial(self.first.value), study.trial(self.second.value)
        self.trials_card.value = cards.comparison_card({f"Trial {one.number}": one for one in (first, second)})
        self.speedups.show(views.speedups(study, second, first))
        self._draw_studies(study)

    def _draw_studies(self, study: Study) -> None:
        home = study.path.parent
        manifests = sorted([*home.glob(f"*/{MANIFEST}"), *study.path.glob(f"*/*/{MANIFEST}")])  # Those set aside too.
        beside = {str(file.parent.relative_to(home)): file.parent for file in manifests}
        self.other.options = [name for name, folder in beside.items() if folder != study.path]
        self._studies.layout.display = "none"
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
        self._studies.layout.display = None


def _searched(study: Study) -> dict[str, object]:
    return {one.name: (one.weight, dict(one)) for one in study.space.workloads if one.role == "search"}
