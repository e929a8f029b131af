"""What the panels are made of."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import ipywidgets

from workbench.views import cards
from workbench.widgets.background import Latest
from workbench.widgets.state import State

CARD_IN_USE = "The search is using the card. Stop it first, so that this does not disturb its measurements."
NO_TRIALS = "There are no trials yet. Start a search."


class Note(ipywidgets.HTML):
    def __init__(self) -> None:
        super().__init__(layout={"display": "none"})

    def say(self, text: str, kind: str = "note") -> None:
        self.value = cards.render("note", text, kind) if text else ""
        set_visible(self, bool(text))

    def fail(self, text: str) -> None:
        self.say(text, "error")

    @contextmanager
    def showing_warnings(self) -> Iterator[None]:
        """Those that a search logs, such as where it has put an earlier study."""
        logger, handler = logging.getLogger("workbench"), _Announcer(self)
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)


class _Announcer(logging.Handler):
    def __init__(self, note: Note) -> None:
        super().__init__(logging.WARNING)
        self._note = note

    def emit(self, record: logging.LogRecord) -> None:
        self._note.say(record.getMessage(), "warning")


class Question(ipywidgets.VBox):
    """It goes away once it is answered."""

    def __init__(self) -> None:
        self.note, self._buttons = Note(), row()
        super().__init__([self.note, self._buttons], layout={"display": "none"})

    @property
    def answers(self) -> dict[str, ipywidgets.Button]:
        return {one.description: one for one in self._buttons.children}

    def ask(self, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
        self.note.say(text, "warning")
        choices = {**answers, "Cancel": lambda: None}
        self._buttons.children = [button(label, partial(self._answer, act)) for label, act in choices.items()]
        set_visible(self, True)

    def withdraw(self) -> None:
        self._buttons.children = []
        set_visible(self, False)

    def _answer(self, act: Callable[[], object]) -> None:
        self.withdraw()
        act()


class Panel(ipywidgets.VBox):
    """One tab. It draws in a thread of its own, only while it is in front, and only if its inputs have changed."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.add_class("wb-panel")
        self.state, self.note = state, Note()
        self.worker = Latest(self.note.fail)
        self.body = ipywidgets.VBox()
        self.children = [self.note, self.body]
        self._drawn: object = object()
        self._has_failed = False

    def fill_controls(self) -> None:
        """Make the controls' options follow the state. It comes before `inputs`, which reads the controls."""

    def inputs(self) -> object:
        """Whatever the drawing depends on."""
        return self.state.study

    def draw(self) -> None:
        raise NotImplementedError

    def refresh(self, _change: object = None) -> None:
        self.worker.submit(self._draw_if_changed)

    def come_to_front(self) -> None:
        if self._has_failed:
            self._drawn = object()
        self.refresh()

    def show_instead(self, text: str) -> None:
        self.note.say(text)
        set_visible(self.body, not text)

    def _draw_if_changed(self) -> None:
        self.state.look()
        self.fill_controls()
        if (inputs := self.inputs()) != self._drawn:
            self._drawn, self._has_failed = inputs, True
            self.draw()
            self._has_failed = False


def set_visible(widget: ipywidgets.DOMWidget, is_visible: bool) -> None:
    widget.layout.display = None if is_visible else "none"


def close_all_in(widget: ipywidgets.Widget) -> None:
    """ipywidgets keeps every part alive, with its layout and style, until it is closed."""
    if widget.comm is None:
        return
    ipywidgets.Widget.close(widget)
    for held in (*vars(widget).values(), *widget.trait_values(sync=True).values()):
        for part in held if isinstance(held, tuple) else [held]:
            if isinstance(part, ipywidgets.Widget):
                close_all_in(part)


def replace_children(box: ipywidgets.Box, children: Iterable[ipywidgets.Widget]) -> None:
    """The old ones are closed, or every reload of the page would fetch them."""
    old, box.children = box.children, list(children)
    for child in old:
        close_all_in(child)


def row(*children: ipywidgets.Widget) -> ipywidgets.Box:
    """Controls, which wrap."""
    return ipywidgets.Box(children).add_class("wb-row")


def columns(children: Iterable[ipywidgets.Widget], size: str = "wide") -> ipywidgets.Box:
    """Equal columns, as many as fit: "wide" for figures and "narrow" for knobs."""
    return ipywidgets.Box(list(children)).add_class("wb-columns").add_class(size)


def heading(text: str, hint: str = "") -> ipywidgets.HTML:
    return ipywidgets.HTML(cards.render("section", text, hint))


def button(text: str, on_click: Callable[[], object], **traits: Any) -> ipywidgets.Button:
    made = ipywidgets.Button(description=text, layout={"width": "auto"}, **traits)
    made.on_click(lambda _button: on_click())
    return made


def offer(menu: ipywidgets.Dropdown, options: list[Any], fallback: Any) -> None:
    """Change a menu's options, keeping its value if that is still one of them."""
    if list(menu.options) != options:
        value = menu.value if menu.value in options else fallback
        menu.options = options
        menu.value = value
