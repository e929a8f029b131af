"""The best latency at each pair of values of two knobs."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import plotly.graph_objects as go

from workbench.errors import WorkbenchError, unknown_name
from workbench.space.grid import Grid
from workbench.space.space import Space
from workbench.sweep.study import Study
from workbench.tuning.judging import scoring
from workbench.tuning.trial import Trial
from workbench.views import style
from workbench.views.importance import effects
from workbench.views.levels import Levels, varied

MAX_LEVELS = 14
MAX_LABELLED_COLUMNS = 9
Cell = tuple[int, int]


@dataclass(frozen=True)
class Heat:
    x: Levels
    y: Levels
    best: dict[Cell, Trial]
    lost: dict[Cell, Trial]
    """Where trials ran and none can win: one that ran correctly if there is one."""
    illegal: frozenset[Cell] | None
    """Where the constraints allow no config. None if there are too many configs to tell."""

    @classmethod
    def of(cls, study: Study, x_name: str, y_name: str) -> "Heat":
        x, y = (_axis(study.space, name, study.trials) for name in (x_name, y_name))

        def cell(trial: Trial) -> Cell:
            return x.level(trial.knobs), y.level(trial.knobs)

        best = {cell(trial): trial for trial in reversed(scoring.ranked(study.trials))}
        correct_last = sorted(study.trials, key=lambda trial: trial.status in ("ok", "pruned"))
        lost = {cell(trial): trial for trial in correct_last if cell(trial) not in best}
        legal = _legal(study.space, x_name, y_name)
        cells = frozenset(itertools.product(range(len(x.labels)), range(len(y.labels))))
        return cls(x, y, best, lost, None if legal is None else cells - legal)


def by_importance(study: Study) -> list[str]:
    """The knobs that are not pinned, the most important first."""
    return list(dict.fromkeys([*(one.knob for one in effects(study)), *(knob.name for knob in varied(study.space))]))


def knob_heatmap(study: Study, x: str | None = None, y: str | None = None) -> go.Figure:
    """The best trial at each pair of values, and the pairs that are illegal. By default, the two that matter most."""
    if x is None or y is None:
        others = (name for name in by_importance(study) if name not in (x, y))
        x, y = x or next(others, None), y or next(others, None)
    if x is None or y is None:
        return style.blank("Best latency by two knobs", "It takes two knobs with several values.")
    if x == y:
        raise WorkbenchError(f"A heat map takes two different knobs, and both are {x!r}.")
    heat = Heat.of(study, x, y)
    failed = {cell: trial for cell, trial in heat.lost.items() if trial.status not in ("ok", "pruned")}
    beaten = {cell: trial for cell, trial in heat.lost.items() if cell not in failed}
    traces = [
        _shading(heat) if heat.illegal else None,
        _colours(heat, study.measured) if heat.best else None,
        _best_mark(heat, study),
        _marks("Pruned or ruled out", beaten, {"color": style.GREY, "symbol": "triangle-up"}) if beaten else None,
        _marks("All failed", failed, {"color": style.RED, "symbol": "x"}) if failed else None,
    ]
    unknown = "<br><sup>There are too many configs to find the illegal ones.</sup>" if heat.illegal is None else ""
    columns, rows = _cell_axis(heat.x), _cell_axis(heat.y)
    shown = [trace for trace in traces if trace is not None]
    return style.figure(f"Best latency by two knobs{unknown}", shown, showlegend=True, xaxis=columns, yaxis=rows)


def _axis(space: Space, name: str, trials: Iterable[Trial] = ()) -> Levels:
    if name not in space.knobs:
        raise unknown_name("knob", name, space.knobs)
    return Levels.of(space.knobs[name], MAX_LEVELS, trials)


@lru_cache(maxsize=64)
def _legal(space: Space, x_name: str, y_name: str) -> frozenset[Cell] | None:
    """Only the knobs that bear on legality are listed, which leaves far fewer configs than the space has."""
    grid, x, y = space.grid, _axis(space, x_name), _axis(space, y_name)
    bearing = {x_name, y_name}.union(*(constraint.knobs for constraint in grid.constraints))
    for knob in reversed(grid.order):
        if knob.name in bearing and knob.when:
            bearing.update(knob.when.knobs)
    part = Grid({name: knob for name, knob in grid.knobs.items() if name in bearing}, grid.constraints)
    if part.points is None:
        return None
    return frozenset((x.level(active), y.level(active)) for active in map(part.active, part.points))


def _cell_axis(levels: Levels) -> dict[str, Any]:
    count = len(levels.labels)
    borders = {"tickvals": [edge - 0.5 for edge in range(count + 1)], "showgrid": True, "gridcolor": style.FAINT}
    own = {"range": [-0.5, count - 0.5], "title": style.text(levels.name), "ticks": "", "minor": borders}
    return style.named_rows(levels.labels) | own


def _colours(heat: Heat, measured: bool) -> go.Heatmap:
    rows = [[heat.best.get((x, y)) for x in range(len(heat.x.labels))] for y in range(len(heat.y.labels))]
    unit = f"µs, {style.timing(measured)}"
    latencies = [trial.latency_us or 0 for trial in heat.best.values()]
    scale, ticks = (math.log10, style.log_ticks(latencies)) if style.is_wide(latencies) else (float, {})
    return go.Heatmap(
        z=[[trial and scale(trial.latency_us or 0) for trial in row] for row in rows],
        customdata=[[trial and trial.number for trial in row] for row in rows],
        text=[[f"{trial.latency_us:,.1f}" if trial else "" for trial in row] for row in rows],
        texttemplate="%{text}" if len(heat.x.labels) <= MAX_LABELLED_COLUMNS else None,
        colorscale=style.FAST_TO_SLOW,
        colorbar={
            "title": {"text": unit, "side": "right", "font_size": 12},
            "thickness": 10,
            "outlinewidth": 0,
            **ticks,
        },
        xgap=2,
        ygap=2,
        hoverongaps=False,
        hovertemplate=f"<b>Trial %{{customdata}}</b>: %{{text}} {unit}<extra></extra>",
    )


def _best_mark(heat: Heat, study: Study) -> go.Scatter | None:
    """A frame, which leaves the cell's figure in sight."""
    best = study.best
    for (x, y), trial in heat.best.items():
        if trial is best:
            return go.Scatter(
                name=f"{style.best_name(study)}: trial {trial.number}",
                x=[x + step for step in (-0.47, 0.47, 0.47, -0.47, -0.47)],
                y=[y + step for step in (-0.47, -0.47, 0.47, 0.47, -0.47)],
                mode="lines",
                line={"color": style.RED, "width": 3},
                hoverinfo="skip",
            )
    return None


def _shading(heat: Heat) -> go.Bar:
    x, y = zip(*sorted(heat.illegal or ()), strict=True)
    hatching = {"shape": "/", "fgcolor": style.GREY, "bgcolor": style.CLEAR, "size": 7, "solidity": 0.2}
    return go.Bar(
        name="Illegal",
        x=x,
        base=[row - 0.5 for row in y],
        y=[1] * len(y),
        width=1,
        marker={"color": style.CLEAR, "pattern": hatching, "line_width": 0},
        hovertemplate="No legal config has these values<extra></extra>",
    )


def _marks(name: str, trials: dict[Cell, Trial], marker: dict[str, Any]) -> go.Scatter:
    x, y = zip(*trials, strict=True)
    return go.Scatter(
        name=name,
        x=x,
        y=y,
        mode="markers",
        marker={"size": 10, **marker},
        customdata=[trial.number for trial in trials.values()],
        text=[trial.outcome for trial in trials.values()],
        hovertemplate="<b>Trial %{customdata}</b>: %{text}<extra></extra>",
    )
