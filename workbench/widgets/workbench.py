"""The whole workbench as one view."""

import logging
import os
import threading
from collections.abc import Callable

import ipywidgets
from anywidget import AnyWidget
from optuna.samplers import BaseSampler

from workbench.errors import WorkbenchError
from workbench.space.space import Space
from workbench.sweep.search import DEFAULT_TRIALS, Search, StudyLike
from workbench.sweep.study import Study
from workbench.tuning.results import StaleStudy
from workbench.tuning.trial import Trial
from workbench.views import cards
from workbench.widgets.background import Latest
from workbench.widgets.compare import ComparePanel
from workbench.widgets.drawn import script
from workbench.widgets.exporting import ExportPanel
from workbench.widgets.live import REDRAW_S
from workbench.widgets.overview import SearchPanel, UnderstandPanel
from workbench.widgets.parts import Note, Panel, State, button, row
from workbench.widgets.progress import ProgressBar
from workbench.widgets.setup import SetupPanel
from workbench.widgets.trial import TrialPanel
from workbench.widgets.tryout import TryPanel


class _Stylesheet(AnyWidget):
    _esm = "export default { render() {} };"
    _css = cards.asset("cards.css") + script("workbench.css")


class _Announcer(logging.Handler):
    """Shows what the search logs, such as where it has put an earlier study."""

    def __init__(self, note: Note) -> None:
        super().__init__(logging.WARNING)
        self._note = note

    def emit(self, record: logging.LogRecord) -> None:
        self._note.say(record.getMessage(), "warning")


class Workbench(ipywidgets.VBox):
    """Set up, search, understand, try and export, in one view.

    `space` is a space, its name or its file, or a study to look into and resume. The other arguments are `tune`'s.
    """

    def __init__(
        self,
        space: Space | Study | str | os.PathLike[str] = "graph_softmax",
        trials: int | None = None,
        *,
        seed: int = 0,
        jobs: int | None = None,
        out: str | os.PathLike[str] | None = None,
        on_trial: Callable[[Trial], object] | None = None,
        time_s: float | None = None,
        sampler: BaseSampler | None = None,
        start_from: StudyLike | None = None,
        scheduler: str | None = None,
        fresh: bool = False,
        confirm: StudyLike | None = None,
        guide: StudyLike | None = None,
    ) -> None:
        study = space if isinstance(space, Study) else None
        if isinstance(space, Study):
            out = space.path if out is None else out
            trials = max(len(space.trials), DEFAULT_TRIALS) if trials is None else trials
            space = space.space
        state = self._state = State(space=space if isinstance(space, Space) else Space.load(space), study=study)
        asked = Search(
            state.space,
            trials,
            seed,
            jobs,
            out,
            on_trial,
            time_s,
            sampler,
            start_from,
            scheduler,
            fresh,
            confirm,
            guide,
        )
        self._search: Search | None = None
        self._stop_asked = threading.Event()
        self._title, self._note, self._bar = ipywidgets.HTML(), Note(), ProgressBar()
        self._runner = Latest(self._note.fail)
        self._start = button("Start", self.start, button_style="primary", icon="play")
        self._stop = button("Stop", self.stop, icon="stop")
        self._setup = SetupPanel(state, asked)
        self._panels: dict[str, Panel] = {
            "Set up": self._setup,
            "Search": SearchPanel(state, self._open_trial),
            "Understand": UnderstandPanel(state, self._open_trial),
            "Trial": TrialPanel(state),
            "Compare": ComparePanel(state),
            "Try": TryPanel(state),
            "Export": ExportPanel(state),
        }
        self._tabs = ipywidgets.Tab(list(self._panels.values()), titles=list(self._panels))
        header = row(self._title, self._start, self._stop, self._bar).add_class("wb-header")
        super().__init__([_Stylesheet(), header, self._note, self._tabs])
        self.add_class("wb-workbench")
        state.observe(self._update)
        self._tabs.observe(self._update, "selected_index")
        self._show("Search" if study else "Set up")
        self._update()

    @property
    def study(self) -> Study | None:
        """The results so far."""
        study: Study | None = self._state.study
        return study

    def start(self) -> None:
        """Start or resume the search that is set up, in the background."""
        if self._state.searching:
            return
        try:
            search = self._setup.search()
        except WorkbenchError as error:
            self._note.fail(str(error))
            return
        self._note.say("")
        self._stop_asked.clear()
        self._search, self._state.searching = search, True
        self._bar.say("Starting")
        if self._front is self._setup:
            self._show("Search")
        self._runner.submit(lambda: self._watch(search))

    def stop(self) -> None:
        """Stop the search. Finished trials are kept."""
        if self._search is not None and self._state.searching:
            self._stop_asked.set()
            self._search.stop()
            self._stop.disabled = True
            self._bar.say("Stopping")

    def wait(self) -> Study | None:
        """Block until the search has ended, and return its study."""
        self._runner.wait()
        return self.study

    def close(self) -> None:
        if hasattr(self, "_stop"):  # ipywidgets also calls this on a view that was never completed.
            self.stop()
        super().close()

    def __repr__(self) -> str:
        return f"Workbench({self._state.space.name!r})"

    @property
    def _front(self) -> Panel:
        panel: Panel = self._tabs.children[self._tabs.selected_index or 0]
        return panel

    def _watch(self, search: Search) -> None:
        logger, announcer = logging.getLogger("workbench"), _Announcer(self._note)
        logger.addHandler(announcer)
        try:
            search.start()
            while search.running:
                if self._stop_asked.is_set():
                    search.stop()  # Again, since starting forgets a stop that came before it.
                else:
                    self._publish(search)
                search.wait(REDRAW_S)
            search.wait()
        except StaleStudy as error:
            raise WorkbenchError(f"{error}\nHere, that is Start afresh, under Set up.") from None
        finally:
            logger.removeHandler(announcer)
            if search.progress.phase == "ready":
                self._bar.say("")
            else:
                self._publish(search)
            self._state.searching = False

    def _publish(self, search: Search) -> None:
        self._bar.show(search.progress, search.study)
        self._state.study = search.study

    def _open_trial(self, number: int) -> None:
        self._state.picked = number
        self._show("Trial")

    def _show(self, title: str) -> None:
        self._tabs.selected_index = list(self._panels).index(title)

    def _update(self, _change: object = None) -> None:
        state = self._state
        self._title.value = cards.render("heading", state.space, state.space.measured)
        self._start.description = "Resume" if state.study and state.study.trials else "Start"
        self._start.disabled, self._stop.disabled = state.searching, not state.searching or self._stop_asked.is_set()
        if state.study is None and not state.searching:
            self._bar.say("")
        self._front.refresh()
