"""The whole workbench as one view."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import ipywidgets
from anywidget import AnyWidget
from optuna.samplers import BaseSampler

from workbench.space.space import Space
from workbench.sweep.search import Search, StudyLike, default_folder, running_searches
from workbench.sweep.study import Study
from workbench.tuning.results import StaleStudy
from workbench.tuning.trial import Trial
from workbench.views import cards
from workbench.widgets.background import Latest, message_of
from workbench.widgets.choices import differences
from workbench.widgets.compare import ComparePanel
from workbench.widgets.drawn import script
from workbench.widgets.exporting import ExportPanel
from workbench.widgets.interrupt import stop_searches_on_interrupt
from workbench.widgets.overview import SearchPanel, UnderstandPanel
from workbench.widgets.parts import Note, Panel, Question, button, close_all_in, row, set_visible
from workbench.widgets.progress import ProgressBar, progress_text
from workbench.widgets.setup import SetupPanel
from workbench.widgets.state import REDRAW_S, Origin, State, last_searched
from workbench.widgets.trial import TrialPanel
from workbench.widgets.tryout import TryPanel


class _Frame(AnyWidget):
    """The view's styles. It also says whether the view is on a page: one whose cell ran again stops drawing."""

    _esm = """export default () => {
        let outputs = 0;
        return { render({ model }) {
            model.send({ shown: ++outputs > 0 });
            return () => model.send({ shown: --outputs > 0 });
        } };
    };"""
    _css = cards.asset("cards.css") + script("workbench.css")

    def __init__(self, on_shown: Callable[[bool], object]) -> None:
        super().__init__()
        self.on_msg(lambda _widget, message, _buffers: on_shown(message["shown"]))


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
        if isinstance(space, Study):
            out, space = space.path if out is None else out, space.space
        given = space if isinstance(space, Space) else Space.load(space)
        origin = Origin.of(given) if given is space else Origin(given.path)
        self._cell = (origin, out)
        """Equal for the views that one cell makes."""
        if given is not space and out is None:
            origin, given = last_searched(given)
        asked = Search(
            given, trials, seed, jobs, out, on_trial, time_s, sampler, start_from, scheduler, fresh, confirm, guide
        )
        state = self._state = State(origin, given, default_folder(given) if out is None else Path(out))
        if given is space:
            state.reload()  # It may be narrowed, or older than its files.
        self._is_starting, self._stop_asked = False, threading.Event()
        self._is_shown: bool | None = None
        """In a browser. None until one has said."""
        self._updating, self._reported = threading.RLock(), object()
        self._title, self._bar = ipywidgets.HTML(), ProgressBar()
        self._note, self._edits, self._question = Note(), Note(), Question()
        self._asked_at = state.edition
        """A question is about the study and the files as they were then."""
        self._runner, self._watcher = Latest(self._note.fail), Latest(self._note.fail)
        self._start = button("Start", self.start, button_style="primary", icon="play")
        self._stop = button("Stop", self.stop, icon="stop")
        self._confirm = button("Confirm the leader", lambda: self._submit(self._confirmation))
        self._setup = SetupPanel(state, asked, has_budget=trials is not None or time_s is not None)
        self._take_over()
        self._setup.fresh.observe(lambda _change: self._update(), "value")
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
        header = row(self._title, self._start, self._stop, self._confirm, self._bar).add_class("wb-header")
        super().__init__([_Frame(self._on_shown), header, self._note, self._edits, self._question, self._tabs])
        self.add_class("wb-workbench")
        self._show("Search" if state.study else "Set up")
        self._tabs.observe(lambda _change: self._front.come_to_front(), "selected_index")
        state.on_change = self._update
        self._update()
        stop_searches_on_interrupt()
        _views.append(self)

    @property
    def study(self) -> Study | None:
        """The results so far."""
        self._state.look()
        search = running_searches().get(self._state.folder)
        return search.study if search else self._state.study

    def start(self, *, fresh: bool = False) -> None:
        """Start or resume the search that is set up, in the background.

        If the study on disk had another set-up or other sources, the view asks first. `fresh` skips the question.
        """
        self._submit(lambda: replace(self._setup.search(), fresh=True) if fresh else self._setup.search())

    def stop(self) -> None:
        """Stop the search. Finished trials are kept."""
        self._stop_asked.set()
        if search := running_searches().get(self._state.folder):
            search.stop()
        self._update()

    def wait(self) -> Study | None:
        """Block until the search has ended, and return its study. An interrupt stops the search."""
        try:
            self._runner.wait()
            if search := running_searches().get(self._state.folder):
                _wait_for(search)
        except KeyboardInterrupt:
            self.stop()
            raise
        self._state.look()
        self._update()
        return self.study

    def close(self) -> None:
        if self in _views:  # ipywidgets also calls this on a view that was replaced, or never completed.
            self.stop()
            self._release()
        super().close()

    def __repr__(self) -> str:
        return f"Workbench({self._state.space.name!r})"

    @property
    def _front(self) -> Panel:
        panel: Panel = self._tabs.children[self._tabs.selected_index or 0]
        return panel

    def _take_over(self) -> None:
        """In this cell's last view, the user may have chosen another space or chip, and be searching that."""
        running = running_searches()
        states = [view._state for view in _views if view._cell == self._cell and view._state.folder in running]
        if states and self._state.folder not in running:
            self._setup.switch_to(states[-1].origin, states[-1].space)

    def _submit(self, make_search: Callable[[], Search]) -> None:
        if self._is_starting or self._state.folder in running_searches():
            return
        self._is_starting = True
        self._stop_asked.clear()
        self._note.say("")
        self._question.withdraw()
        self._update()
        self._runner.submit(lambda: self._run(make_search))

    def _confirmation(self) -> Search:
        """The study's own set-up, with no budget for another trial."""
        self._setup.take_study()
        return replace(self._setup.search(), trials=len(self.study.trials) if self.study else 1, fresh=False)

    def _run(self, make_search: Callable[[], Search]) -> None:
        with self._note.showing_warnings():
            try:
                search = self._started(make_search())
            finally:
                self._is_starting = False
                self._update()
            while search and search.running:
                _wait_for(search, REDRAW_S)
                if self._is_shown is None:
                    self._state.look()
        self._state.look()

    def _started(self, search: Search) -> Search | None:
        try:
            search.start()
        except StaleStudy as stale:
            self._ask_about(stale, search.space)
            return None
        if self._stop_asked.is_set():
            search.stop()
        self._state.follow(search)
        self._setup.fresh.value = False
        self._setup.take_study()
        if self._front is self._setup:
            self._show("Search")
        return search

    def _ask_about(self, stale: StaleStudy, wanted: Space) -> None:
        study = self.study
        if study is None:
            raise stale
        edits, settings = study.edits(), list(differences(study.space, wanted))
        if study.space.path != wanted.path:
            edits, settings = [f"Space: was {study.space.path}; is now {wanted.path}"], []
        answers: dict[str, Callable[[], object]] = {"Keep it and start a new study": lambda: self.start(fresh=True)}
        if settings and not edits:
            answers["Resume with its own set-up"] = self._resume_as_it_was
        lines = [
            f"The study on disk has {len(study.trials):,} trials. It cannot go on after these changes:",
            *(f"- {change}" for change in ([*edits, *settings] or stale.changes)[:8]),
            "The earlier study is kept, and you can reopen it under Set up.",
        ]
        self._asked_at = self._state.edition
        self._question.ask("\n".join(lines), answers)

    def _resume_as_it_was(self) -> None:
        self._setup.take_study()
        self.start()

    def _on_shown(self, is_shown: bool) -> None:
        self._is_shown = is_shown
        self._watcher.submit(self._watch)
        # A reloaded page asks for every widget that is alive. With a few old views, a busy machine never answers.
        latest = {view._state.folder: view for view in _views}
        for view in [one for one in _views if one._is_shown is False and one not in latest.values()]:
            view._release()

    def _release(self) -> None:
        """Its search goes on, and its methods still work."""
        self._is_shown = False
        _views.remove(self)
        close_all_in(self)

    def _watch(self) -> None:
        while self._is_shown:
            self._state.look()
            time.sleep(REDRAW_S)

    def _open_trial(self, number: int) -> None:
        self._state.pick(number)
        self._show("Trial")

    def _show(self, title: str) -> None:
        self._tabs.selected_index = list(self._panels).index(title)

    def _update(self) -> None:
        with self._updating:
            state = self._state
            study, search, is_busy = state.study, state.search, state.searching or self._is_starting
            if not is_busy:
                self._stop_asked.clear()
            if state.edition != self._asked_at:
                self._question.withdraw()
            self._title.value = cards.render("heading", state.space, state.space.measured)
            self._start.description = "Resume" if study and study.trials and not self._setup.fresh.value else "Start"
            self._start.disabled, self._stop.disabled = is_busy, not is_busy or self._stop_asked.is_set()
            set_visible(self._confirm, bool(study and study.caveat and not is_busy and not state.study_problem))
            self._edits.say(state.study_problem, "warning")
            if self._stop_asked.is_set() or self._is_starting:
                self._bar.say("Stopping" if self._stop_asked.is_set() else "Starting")
            elif study and (progress := state.progress):
                self._bar.show(progress, study)
            else:
                self._bar.say(progress_text(None, study) if study else "")
            if search and search.error and search.error is not self._reported:
                self._reported = search.error
                self._note.fail(message_of(search.error))
        self._front.refresh()


_views: list[Workbench] = []
"""Those whose widgets are alive, the oldest first."""


def _wait_for(search: Search, timeout_s: float | None = None) -> None:
    with suppress(Exception):  # The view shows `search.error`.
        search.wait(timeout_s)
