"""Which knobs matter."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from workbench.sweep.study import Study
from workbench.tuning.judging import scoring
from workbench.views import style
from workbench.views.levels import Levels, varied

MAX_LEVELS = 8
MIN_TRIALS = 4
RIDGE = 0.05
"""Splits an effect evenly between knobs that the trials do not tell apart, and barely shrinks the others."""


@dataclass(frozen=True)
class Effect:
    knob: str
    slowdown: float
    """Latency at its worst tried value over latency at its best, less one."""
    best: str
    worst: str


def effects(study: Study) -> list[Effect]:
    """The largest first, from a fit of log latency as a sum of one term for each knob.

    Each workload is fitted alone, so that pruned trials count on the workloads that they ran. Leaving them out would
    hide exactly the values that are slow.
    """
    knobs, weights = varied(study.space), scoring.weights(study.space)
    times = [scoring.latencies(trial.results) if trial.status in ("ok", "pruned") else {} for trial in study.trials]
    timed = [(trial, found) for trial, found in zip(study.trials, times, strict=True) if found]
    if not knobs or len(timed) < MIN_TRIALS:
        return []
    axes = [Levels.of(knob, MAX_LEVELS) for knob in knobs]
    # A knob that does not apply holds its default, so what switched it off gets the credit.
    defaults = {knob.name: knob.default for knob in knobs}
    settings = [{**defaults, **trial.knobs} for trial, _ in timed]
    columns = [np.unique([axis.level(active) for active in settings], return_inverse=True) for axis in axes]
    design = np.hstack([np.eye(len(tried))[rows] for tried, rows in columns])

    terms = np.zeros(design.shape[1])
    for name, weight in weights.items():
        if ran := [row for row, (_, found) in enumerate(timed) if name in found]:
            x, y = design[ran] - design[ran].mean(axis=0), np.log([timed[row][1][name] for row in ran])
            terms += weight / sum(weights.values()) * np.linalg.solve(x.T @ x + RIDGE * np.eye(len(terms)), x.T @ y)

    by_knob = np.split(terms, np.cumsum([len(tried) for tried, _ in columns])[:-1])
    found_effects = [
        Effect(
            axis.name, float(np.expm1(np.ptp(own))), axis.labels[tried[own.argmin()]], axis.labels[tried[own.argmax()]]
        )
        for axis, (tried, _), own in zip(axes, columns, by_knob, strict=True)
        if len(tried) > 1
    ]
    return sorted(found_effects, key=lambda effect: -effect.slowdown)


def knob_importance(study: Study) -> go.Figure:
    """How much slower each knob's worst value is than its best, other knobs being equal."""
    title, found = "Knob importance", effects(study)
    if not found:
        return style.blank(title, f"It takes {MIN_TRIALS} trials with a latency.")
    percents = [100 * effect.slowdown for effect in found]
    bars = go.Bar(
        x=percents,
        y=list(range(len(found))),
        orientation="h",
        width=min(0.7, 0.12 * len(found)),
        marker_color=style.SKY,
        texttemplate="%{x:,.0f}%",
        textposition="outside",
        cliponaxis=False,
        hovertext=[style.text(f"{effect.knob}: best at {effect.best}, worst at {effect.worst}") for effect in found],
        hoverinfo="text",
    )
    return style.figure(
        title,
        [bars],
        height_px=style.rows_height_px(len(found), 380),
        xaxis_title=f"Worst value against best (% slower, {style.timing(study.measured)})",
        xaxis_range=[0, 1.2 * max(percents[0], 1)],
        yaxis=style.named_rows([effect.knob for effect in found]),
    )
