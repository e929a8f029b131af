"""One run from the inside, as the Trial and Try tabs show it."""

import threading
from collections.abc import Callable, Sequence

import ipywidgets

from workbench import views
from workbench.hosts.config import Config
from workbench.hosts.operator import python_files
from workbench.launch.plan import Launch
from workbench.launch.run import Run
from workbench.space.space import Space
from workbench.views import cards, style
from workbench.widgets.accepting import AcceptFinding
from workbench.widgets.background import Latest
from workbench.widgets.drawn import Plot
from workbench.widgets.parts import set_visible
from workbench.widgets.state import State

SETTLE_S = 0.3


class Inside(ipywidgets.VBox):
    """The timeline and advice cost many times what the run does. They follow it, and never hold up the next one."""

    def __init__(self, state: State, on_error: Callable[[str], object]) -> None:
        self._state = state
        self.run: Run | None = None
        self.explainer, self._replaced = Latest(on_error), threading.Event()
        self._drawing = threading.Lock()
        self.stats, self.errors, self.advice, self.source = (ipywidgets.HTML() for _ in range(4))
        self.memory_map, self.timeline, self.lines, self.accept = Plot(), Plot(), Plot(), AcceptFinding(state)
        super().__init__(
            [self.stats, self.errors, self.accept, self.memory_map, self.timeline, self.lines, self.advice, self.source]
        )

    def clear(self) -> None:
        with self._drawing:
            self._replaced.set()
            self.run = None
            set_visible(self, False)

    def evaluate(self, space: Space, workload: str, config: Config, default_us: Callable[[], float | None]) -> None:
        """Until the new run is drawn, the last one is faded. If there is none, nothing is left."""
        with self._drawing:
            self._replaced.set()
            replaced = self._replaced = threading.Event()
            self.add_class("wb-outdated")
        try:
            run = space.evaluate(workload, config, advice=False, on_plan=self.watch)
            self._state.watch(python_files(space.operator))
            self._show(run, default_us() if run.status == "ok" else None)
        except Exception:
            self.clear()
            raise

        def explain() -> None:
            if not replaced.wait(SETTLE_S):
                self._show_explained(space.evaluate(workload, config, explain=True), replaced)

        if run.breakdown is not None:
            self.explainer.submit(explain)

    def watch(self, launches: Sequence[Launch]) -> None:
        self._state.watch(path for launch in launches for path in launch.kernel.sources.files)

    def _show(self, run: Run, default_us: float | None) -> None:
        self.stats.value = cards.render("run_stats", run, default_us)
        self.errors.value = cards.render("findings", [one for one in run.findings if one.severity != "advice"], True)
        self.advice.value, self.source.value = cards.render("log", run.log), cards.source_card(run)
        self.accept.offer(run.findings)
        self.memory_map.show(views.memory_map(run))
        self.lines.show(views.time_by_line(run))
        self.timeline.show(
            views.pipe_timeline(run)
            if run.breakdown is None
            else style.blank("Pipe timeline", "Working it out…", height_px=240)
        )
        set_visible(self.memory_map, any(use.total_bytes for use in run.memories.values()))
        for plot in (self.timeline, self.lines):
            set_visible(plot, run.breakdown is not None)
        self.run = run
        self.remove_class("wb-outdated")
        set_visible(self, True)

    def _show_explained(self, run: Run, replaced: threading.Event) -> None:
        timeline, advice = views.pipe_timeline(run), [one for one in run.findings if one.severity == "advice"]
        source = cards.source_card(run)
        with self._drawing:
            if not replaced.is_set():
                self.timeline.show(timeline)
                self.advice.value = cards.render("findings", advice, True) + cards.render("log", run.log)
                self.source.value = source
