"""One run from the inside, as the Trial and Try tabs show it."""

import threading
from collections.abc import Callable

import ipywidgets

from workbench import views
from workbench.hosts.config import Config
from workbench.launch.run import Run
from workbench.space.space import Space
from workbench.views import cards
from workbench.widgets.background import Latest
from workbench.widgets.drawn import Plot

SETTLE_S = 0.3


class Inside(ipywidgets.VBox):
    """The timeline and advice cost many times what the run does. They follow it, and never hold up the next one."""

    def __init__(self, on_error: Callable[[str], object]) -> None:
        self.run: Run | None = None
        self.explainer, self._replaced = Latest(on_error), threading.Event()
        self.stats, self.errors, self.advice = ipywidgets.HTML(), ipywidgets.HTML(), ipywidgets.HTML()
        self.ub_map, self.timeline, self.lines = Plot(), Plot(), Plot()
        super().__init__([self.stats, self.errors, self.ub_map, self.timeline, self.lines, self.advice])

    def evaluate(self, space: Space, workload: str, config: Config, default_us: float | None) -> None:
        self._replaced.set()
        replaced = self._replaced = threading.Event()
        self.layout.display = None
        for child in self.children:
            child.add_class("wb-outdated")
        run = self.run = space.evaluate(workload, config, advice=False)
        self.stats.value = cards.render("run_stats", run, default_us)
        self.errors.value = cards.render("findings", [one for one in run.findings if one.severity != "advice"], True)
        self.ub_map.show(views.ub_map(run))
        self.lines.show(views.time_by_line(run))
        for child in (self.stats, self.errors, self.ub_map, self.lines):
            child.remove_class("wb-outdated")

        def explain() -> None:
            if run.breakdown is None:
                self._show_explained(run, replaced)
            elif not replaced.wait(SETTLE_S):
                self._show_explained(space.evaluate(workload, config, explain=True), replaced)

        self.explainer.submit(explain)

    def _show_explained(self, run: Run, replaced: threading.Event) -> None:
        timeline, advice = views.pipe_timeline(run), [one for one in run.findings if one.severity == "advice"]
        if not replaced.is_set():
            self.timeline.show(timeline)
            self.advice.value = cards.render("findings", advice, True) + cards.render("log", run.log)
            for child in (self.timeline, self.advice):
                child.remove_class("wb-outdated")
