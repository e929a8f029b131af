"""One run from the inside, as the Trial and Try tabs show it."""

from collections.abc import Callable

import ipywidgets

from workbench import views
from workbench.kernel.run import Run
from workbench.space.knobs import Config
from workbench.space.space import Space
from workbench.views import cards
from workbench.widgets.drawn import Plot


class Inside(ipywidgets.VBox):
    def __init__(self) -> None:
        self.run: Run | None = None
        self.stats, self.errors, self.advice = ipywidgets.HTML(), ipywidgets.HTML(), ipywidgets.HTML()
        self.ub_map, self.timeline, self.lines = Plot(), Plot(), Plot()
        super().__init__([self.stats, self.errors, self.ub_map, self.timeline, self.lines, self.advice])

    def evaluate(
        self, space: Space, workload: str, config: Config, default_us: float | None, outdated: Callable[[], bool]
    ) -> None:
        """Run and draw. The timeline and advice take several times as long as the run, so they come second."""
        self.layout.display = None
        for child in self.children:
            child.add_class("wb-outdated")
        run = space.evaluate(workload, config, advice=False)
        self.run = run
        self.stats.value = cards.render("run_stats", run, default_us)
        self.errors.value = cards.render("findings", [one for one in run.findings if one.severity != "advice"], True)
        self.ub_map.show(views.ub_map(run))
        self.lines.show(views.time_by_line(run))
        for child in (self.stats, self.errors, self.ub_map, self.lines):
            child.remove_class("wb-outdated")
        if run.breakdown is not None:
            if outdated():
                return
            run = space.evaluate(workload, config, explain=True)
        self.timeline.show(views.pipe_timeline(run))
        advice = [one for one in run.findings if one.severity == "advice"]
        self.advice.value = cards.render("findings", advice, True) + cards.render("log", run.log)
        for child in (self.timeline, self.advice):
            child.remove_class("wb-outdated")
