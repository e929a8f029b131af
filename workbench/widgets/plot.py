"""A plotly figure as a widget.

plotly's own FigureWidget sends its 5 MB of script with each figure, queues every update behind the last, and shows its
first data again after a page reload. Here the script goes once, the browser draws only the newest figure, and the
figure is the widget's state, which a reloaded page asks for.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import traitlets
from anywidget import AnyWidget
from plotly.offline import get_plotlyjs

_ANNOUNCE = """
globalThis.workbenchPlotly = globalThis.Plotly;
dispatchEvent(new Event("workbench-plotly"));
export default {};
"""


@cache
def _send_library() -> AnyWidget:
    class PlotlyLibrary(AnyWidget):
        _esm = get_plotlyjs() + _ANNOUNCE

    return PlotlyLibrary()


class Plot(AnyWidget):
    _esm = Path(__file__).with_name("plot.js").read_text(encoding="utf-8")
    figure_json = traitlets.Unicode("").tag(sync=True)

    def __init__(self, on_click: Callable[[Any], None] | None = None) -> None:
        """`on_click` is given the `customdata` of the clicked point."""
        _send_library()
        super().__init__()
        if on_click:
            self.on_msg(lambda _widget, message, _buffers: on_click(message["clicked"]))

    def show(self, figure: go.Figure) -> None:
        self.figure_json = figure.to_json()

    def __repr__(self) -> str:
        return "Plot()"
