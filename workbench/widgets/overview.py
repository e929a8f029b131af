"""The Search and Understand tabs: the study as a whole."""

from collections.abc import Callable

import ipywidgets

from workbench import views
from workbench.views import cards
from workbench.views.heatmap import by_importance
from workbench.views.table import trial_rows
from workbench.widgets.drawn import Plot, TrialTable
from workbench.widgets.parts import NO_TRIALS, Panel, columns, heading, offer, row, set_visible
from workbench.widgets.state import State


class SearchPanel(Panel):
    def __init__(self, state: State, open_trial: Callable[[int], None]) -> None:
        super().__init__(state)
        self.summary = ipywidgets.HTML()
        self.tradeoff, self.best, self.failures = Plot(open_trial), Plot(open_trial), Plot(open_trial)
        self.agreement = Plot(open_trial)
        self.body.children = [self.summary, self.tradeoff, columns([self.best, self.failures]), self.agreement]

    def draw(self) -> None:
        study = self.state.study
        self.show_instead("" if study else NO_TRIALS)
        if study:
            self.summary.value = cards.study_stats(study)
            self.tradeoff.show(views.latency_vs_memory(study))
            self.best.show(views.best_so_far(study))
            self.failures.show(views.failures(study))
            set_visible(self.agreement, study.measured)
            if study.measured:
                self.agreement.show(views.simulated_vs_measured(study))


class UnderstandPanel(Panel):
    def __init__(self, state: State, open_trial: Callable[[int], None]) -> None:
        super().__init__(state)
        self.importance, self.heatmap, self.parallel, self.speedups = Plot(), Plot(open_trial), Plot(), Plot()
        self.table = TrialTable(open_trial)
        self.across, self.up = ipywidgets.Dropdown(description="Across"), ipywidgets.Dropdown(description="Up")
        for menu in (self.across, self.up):
            menu.observe(self.refresh, "value")
        self.body.children = [
            columns([self.importance, ipywidgets.VBox([self.heatmap, row(self.across, self.up)])]),
            self.parallel,
            self.speedups,
            heading("Trials", "Click a heading to sort, and a row to open it."),
            self.table,
        ]

    def inputs(self) -> object:
        return self.state.study, self.across.value, self.up.value

    def draw(self) -> None:
        study = self.state.study
        self.show_instead("" if study else NO_TRIALS)
        if not study:
            return
        ranked = by_importance(study)
        names = [name for name in study.space.knobs if name in ranked]
        offer(self.across, names, next(iter(ranked), None))
        offer(self.up, [name for name in names if name != self.across.value], _other(ranked, self.across.value))
        self.heatmap.show(views.knob_heatmap(study, self.across.value, self.up.value))
        self.importance.show(views.knob_importance(study))
        self.parallel.show(views.parallel_coordinates(study))
        self.speedups.show(views.speedups(study))
        self.table.show(trial_rows(study))


def _other(names: list[str], taken: str | None) -> str | None:
    return next((name for name in names if name != taken), None)
