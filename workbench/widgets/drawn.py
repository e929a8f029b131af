"""The widgets that scripts of our own draw: a plotly figure, and the table of trials.

plotly's FigureWidget sends its 5 MB of script with each figure, queues every update behind the last, and shows its
first data again after a page reload. Here the script goes once, the browser draws only the newest figure, and the
figure is widget state, which a reloaded page asks for.
"""

import gzip
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import ipywidgets
import plotly.graph_objects as go
import traitlets
from anywidget import AnyWidget
from plotly.offline import get_plotlyjs

from workbench.views import cards

OnClick = Callable[[int], None]


def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


class _Feed(ipywidgets.Widget):
    """Text for a script. It is no trait of the anywidget: one that takes 2 s to load ignores every later update."""

    text: Any = traitlets.Unicode().tag(sync=True)


class _Library(ipywidgets.Widget):
    """Compressed, because a reloaded page waits only 4 s for the state of all widgets."""

    gzipped: Any = traitlets.Bytes().tag(sync=True)


class _Rescue(AnyWidget):
    """It is never shown. A reloaded page runs its script all the same."""

    _esm = script("rescue.js")


@cache
def _plotly_js() -> _Library:
    """Every view has a plot, so this is also where a page gets its one `_Rescue`."""
    _Rescue()
    return _Library(gzipped=gzip.compress(get_plotlyjs().encode(), compresslevel=1))


class _Drawn(AnyWidget):
    feed_id: Any = traitlets.Unicode().tag(sync=True)

    def __init__(self, on_click: OnClick | None = None, **traits: str) -> None:
        """`on_click` is given the number of the trial that was clicked."""
        self.feed = _Feed()
        super().__init__(feed_id=self.feed.model_id, **traits)
        if on_click:
            self.on_msg(lambda _widget, message, _buffers: on_click(message["clicked"]))


class Plot(_Drawn):
    _esm = script("plot.js")
    _css = cards.asset("plots.css")
    library_id: Any = traitlets.Unicode().tag(sync=True)
    is_live: Any = traitlets.Bool(False).tag(sync=True)
    """It stays in sight until the reader scrolls, clicks or types. Run All would leave the page at the last cell."""

    def __init__(self, on_click: OnClick | None = None) -> None:
        if _plotly_js().comm is None:  # The user has closed every widget.
            _plotly_js.cache_clear()
        super().__init__(on_click, library_id=_plotly_js().model_id)

    def show(self, figure: go.Figure) -> None:
        self.feed.text = figure.to_json()


class TrialTable(_Drawn):
    _esm = cards.asset("table.js") + script("table_widget.js")

    def show(self, rows: dict[str, Any]) -> None:
        self.feed.text = json.dumps(rows)
