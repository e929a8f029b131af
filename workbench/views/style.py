"""One look for every figure. It has no background of its own, so it suits a light page and a dark one."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from workbench.hosts.config import Value, spell
from workbench.sweep.study import Study
from workbench.tuning.trial import OUTSIDE, Trial

# From Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, SKY, GREEN, ORANGE, RED, PINK = "#0072B2", "#56B4E9", "#009E73", "#E69F00", "#D55E00", "#CC79A7"
GREY = "#7d848c"
"""As far from white as from JupyterLab's dark background."""
FAINT = "rgba(125, 132, 140, 0.22)"
CLEAR = "rgba(0, 0, 0, 0)"
FAST_TO_SLOW = ["#e6bc1a", "#7ac74f", "#22a884", "#3584b0", "#7566d0"]
"""After viridis, without the ends that vanish on white or on black."""
KIB = 1024

_AXIS = {
    "gridcolor": FAINT,
    "linecolor": GREY,
    "zeroline": False,
    "automargin": True,
    "ticklabelstandoff": 5,
    "title": {"standoff": 8, "font": {"size": 12}},
}
_TEMPLATE = {
    "layout": {
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": GREY},
        "title": {"x": 0, "xref": "container", "pad": {"l": 8}, "font": {"size": 14, "weight": 600}},
        "margin": {"l": 56, "r": 16, "t": 48, "b": 44},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
            "traceorder": "normal",
        },
        "hoverlabel": {"align": "left"},
        "hovermode": "closest",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
# The first would upload the figure, and with it private results, to Plotly's servers.
_UNWANTED_BUTTONS = ["sendChartToCloud", "select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"]


def figure(title: str, traces: Iterable[Any] = (), *, height_px: int = 380, **layout: Any) -> go.Figure:
    modebar = {"remove": _UNWANTED_BUTTONS, "bgcolor": CLEAR, "color": GREY, "activecolor": SKY}
    # With a constant `uirevision`, the reader's zoom outlasts a redraw.
    fixed = {"template": _TEMPLATE, "modebar": modebar, "height": height_px, "uirevision": title}
    return go.Figure(list(traces), go.Layout(title_text=title, **fixed, **layout))


def blank(title: str, why: str, *, height_px: int = 380) -> go.Figure:
    """A figure that says why there is nothing to draw."""
    note = {"text": why, "xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5, "showarrow": False}
    return figure(title, height_px=height_px, annotations=[note], xaxis_visible=False, yaxis_visible=False)


def named_rows(labels: Sequence[str]) -> dict[str, Any]:
    """A vertical axis for rows numbered from the top. Names are never coordinates: two may be alike, or be numbers."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [text(label) for label in labels]}
    return {**ticks, "range": [len(labels) - 0.5, -0.5], "showgrid": False, "fixedrange": True}


def rows_height_px(rows: int, least_px: int = 200) -> int:
    return max(least_px, 130 + 22 * rows)


def why_empty(study: Study) -> str:
    return "No trial has passed." if study.trials else "No trials yet."


def is_wide(latencies_us: Sequence[float]) -> bool:
    """True where a few slow configs would flatten the rest on a linear scale."""
    return bool(latencies_us) and max(latencies_us) > 8 * min(latencies_us)


def log_ticks(latencies_us: Sequence[float]) -> dict[str, Any]:
    """Round latencies as the ticks of a scale whose values are their logarithms to base 10."""
    low, high = min(latencies_us), max(latencies_us)
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = [tick for decade in decades for step in (1, 2, 5) if low <= (tick := step * 10.0**decade) <= high]
    return {"tickvals": [math.log10(tick) for tick in ticks], "ticktext": [f"{tick:,g}" for tick in ticks]}


def latency_axis(measured: bool, latencies_us: Sequence[float]) -> dict[str, Any]:
    scale = (
        {"type": "log", "minorloglabels": "complete", "dtick": "D2"} if is_wide(latencies_us) else {"type": "linear"}
    )
    return {"title": f"Latency (µs, {timing(measured)})", **scale}


def mark_limit(figure: go.Figure, name: str, x: float) -> None:
    line = {"color": GREY, "dash": "dash", "width": 1}
    figure.add_shape(type="line", x0=x, x1=x, y0=0, y1=1, yref="paper", line=line)
    figure.add_annotation(x=x, y=1, yref="paper", text=name, showarrow=False, xanchor="right", yanchor="bottom")


def text(value: object) -> str:
    """Plotly reads its labels as a subset of HTML, links included."""
    return html.escape(str(value), quote=False)


def knob_lines(knobs: Mapping[str, Value]) -> str:
    return "<br>".join(text(f"{name} = {spell(value)}") for name, value in knobs.items())


def timing(measured: bool) -> str:
    return "measured" if measured else "simulated"


def best_name(study: Study) -> str:
    return "Unconfirmed leader" if study.caveat else "Best"


def marked(title: str, *studies: Study) -> str:
    """The title of a figure that shows the best trial."""
    return f"{title} (the leader is unconfirmed)" if any(study.caveat for study in studies) else title


def trial_name(trial: Trial) -> str:
    return "The default" if trial.number == OUTSIDE else f"Trial {trial.number}"
