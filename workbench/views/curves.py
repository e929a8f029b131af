"""Latency against the values of one knob."""

import itertools
from collections.abc import Mapping

import plotly.graph_objects as go

from workbench.errors import WorkbenchError
from workbench.hosts.config import Value, spell
from workbench.launch.run import Run
from workbench.views import style

_COLOURS = (style.BLUE, style.ORANGE, style.GREEN, style.PINK, style.SKY, style.RED)
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross")


def latency_by_knob(knob: str, lines: Mapping[str, Mapping[Value, Run]]) -> go.Figure:
    """A line for each name in `lines`, through its runs at each value of the knob. A run that failed leaves a gap."""
    title = f"Latency by {style.text(knob)}"
    runs = [run for line in lines.values() for run in line.values()]
    passed_us = [run.latency_us for run in runs if run.status == "ok" and run.latency_us]
    if not passed_us:
        return style.blank(title, "No run has passed.")
    if len({run.measured for run in runs}) > 1:
        raise WorkbenchError("These runs mix simulated and measured times. Draw a figure for each.")
    values = list(dict.fromkeys(value for line in lines.values() for value in line))
    traces = [
        go.Scatter(
            name=style.text(name),
            x=[values.index(value) for value in line],
            y=[run.latency_us if run.status == "ok" else None for run in line.values()],
            mode="lines+markers",
            marker={"color": colour, "symbol": symbol, "size": 8},
            hovertemplate=f"%{{y:,.1f}} µs, {style.timing(runs[0].measured)}",
        )
        for (name, line), colour, symbol in zip(lines.items(), itertools.cycle(_COLOURS), itertools.cycle(_SYMBOLS))
    ]
    ticks = {"tickvals": list(range(len(values))), "ticktext": [style.text(spell(value)) for value in values]}
    latency = style.latency_axis(runs[0].measured, passed_us) | {"rangemode": "tozero"}
    return style.figure(title, traces, showlegend=True, xaxis={"title": style.text(knob), **ticks}, yaxis=latency)
