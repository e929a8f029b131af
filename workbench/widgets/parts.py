"""What the panels are made of."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets
import traitlets

from workbench.views import cards
from workbench.widgets.background import Latest


class State(traitlets.HasTraits):
    """What the panels share."""

    space: Any = traitlets.Any()
    """As it was loaded, before any narrowing."""
    study: Any = traitlets.Any()
    picked: Any = traitlets.Any()
    """The number of the trial that the user opened. With None, it is the best."""
    searching = traitlets.Bool(False)

    @property
    def trial_number(self) -> int | None:
        if self.study is None or not self.study.trials:
            return None
        if self.picked is not None and self.picked < len(self.study.trials):
            return int(self.picked)
        return int((self.study.best or self.study.default).number)

    @property
    def card_in_use(self) -> bool:
        """Another run now would disturb what the search measures."""
        return bool(self.searching and self.space.measured)


CARD_IN_USE = "The search is using the card. Stop it first, so that this does not disturb its measurements."
NO_TRIALS = "There are no trials yet. Start a search."


class Note(ipywidgets.HTML):
    def __init__(self) -> None:
        super().__init__(layout={"display": "none"})

    def say(self, text: str, kind: str = "note") -> None:
        self.value = cards.render("note", text, kind) if text else ""
        self.layout.display = None if text else "none"

    def fail(self, text: str) -> None:
        self.say(text, "error")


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

    def inputs(self) -> object:
        """Whatever the drawing depends on."""
        return self.state.study

    def draw(self) -> None:
        raise NotImplementedError

    def refresh(self, _change: object = None) -> None:
        self.worker.submit(self._draw_if_changed)

    def redraw(self, _button: object = None) -> None:
        self._drawn = object()
        self.refresh()

    def show_instead(self, text: str) -> None:
        self.note.say(text)
        self.body.layout.display = "none" if text else None

    def _draw_if_changed(self) -> None:
        if (inputs := self.inputs()) != self._drawn:
            self._drawn = inputs
            self.draw()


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
