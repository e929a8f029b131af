"""Every trial that can win, as a line through its knobs."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.sweep.study import Study
from workbench.views import style
from workbench.views.levels import Levels, varied

MAX_LEVELS = 12
AXIS_WIDTH_PX = 72


def parallel_coordinates(study: Study) -> go.Figure:
    """Drag along an axis to keep only the trials in that range."""
    title, passed = "Parallel coordinates", [trial for trial in study.trials if trial.can_win]
    if not passed:
        return style.blank(title, style.why_empty(study))
    memory = study.memory
    latencies_us = [trial.latency_us or 0 for trial in passed]
    knobs = [knob for knob in varied(study.space) if any(knob.name in trial.knobs for trial in passed)]
    dimensions = [
        {
            "label": style.text(axis.name),
            "values": np.array([axis.level(trial.knobs) for trial in passed]),
            "range": [0, len(axis.labels) - 1],
            "tickvals": list(range(len(axis.labels))),
            "ticktext": axis.labels,  # Unlike every other label, plotly draws these as plain text.
        }
        for axis in (Levels.of(knob, MAX_LEVELS, passed) for knob in knobs)
    ]
    dimensions += [
        {
            "label": f"{memory} (KiB)",
            "values": np.array([trial.used_bytes(memory) / style.KIB for trial in passed]),
            "tickformat": ".4~g",
        },
        {"label": f"µs, {style.timing(study.measured)}", **_latency_scale(latencies_us)},
    ]
    lines = go.Parcoords(
        dimensions=dimensions,
        line={"color": np.log(latencies_us), "colorscale": style.FAST_TO_SLOW},
        labelangle=-20 if len(dimensions) > 7 else 0,
        labelfont_size=12,
        tickfont_size=11,
        rangefont={"color": style.CLEAR, "shadow": "none"},
    )
    margin = {"l": 104, "r": 64, "t": 116, "b": 24}
    # On a narrower page, the notebook and the report scroll it sideways.
    least_width_px = margin["l"] + margin["r"] + AXIS_WIDTH_PX * (len(dimensions) - 1)
    return style.figure(title, [lines], height_px=420, margin=margin, meta={"least_width_px": least_width_px})


def _latency_scale(latencies_us: list[float]) -> dict[str, Any]:
    if style.is_wide(latencies_us):
        return {"values": np.log10(latencies_us), **style.log_ticks(latencies_us)}
    return {"values": np.array(latencies_us), "tickformat": ".4~g"}
