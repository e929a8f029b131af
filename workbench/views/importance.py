"""Which knobs matter, and how surely."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray
from scipy.special import stdtrit

from workbench.sweep.study import Study
from workbench.tuning.judging import scoring
from workbench.views import style
from workbench.views.levels import Levels, varied

MAX_LEVELS = 8
LEAST_TRIALS_A_VALUE = 2
"""One trial cannot show whether it was slow for this value, or for the values that it came with."""
LEAST_FREEDOM = 4
"""A fit needs this many more trials than it has terms, or its scatter says nothing."""
CONFIDENCE = 0.9
RIDGE = 0.05
"""Splits an effect evenly between knobs that the trials do not tell apart, and barely shrinks the others."""
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Effect:
    knob: str
    slowdown: float
    """Latency at its worst tried value over latency at its best, less one."""
    best: str
    worst: str
    low: float
    high: float
    """What `slowdown` may really be, at `CONFIDENCE`."""

    @property
    def is_clear(self) -> bool:
        return self.low > 0


@dataclass(frozen=True)
class _Fit:
    """Of one workload's log latency."""

    terms: Floats
    covariance: Floats
    freedom: float

    @classmethod
    def of(cls, design: Floats, log_us: Floats) -> "_Fit":
        x, y = design - design.mean(axis=0), log_us - log_us.mean()
        inverse = np.linalg.inv(x.T @ x + RIDGE * np.eye(x.shape[1]))
        terms, leverage = inverse @ x.T @ y, np.sum(x @ inverse * x, axis=1) + 1 / len(y)
        squares, freedom = (y - x @ terms) ** 2, float(len(y) - leverage.sum())
        pooled = squares.sum() / max(freedom, 1)
        # Where knobs matter together, some trials scatter far more than the rest. Those count for their own scatter.
        excess = np.maximum(squares / np.maximum(1 - leverage, RIDGE) - pooled, 0)
        return cls(terms, pooled * inverse + inverse @ (x.T * excess) @ x @ inverse, freedom)

    def spreads(self, columns: NDArray[np.intp]) -> Floats:
        """The standard error of the difference between each two of these terms."""
        own = self.covariance[np.ix_(columns, columns)]
        spreads: Floats = np.sqrt(np.maximum(np.diag(own)[:, None] + np.diag(own) - 2 * own, 0))
        return spreads


def effects(study: Study) -> list[Effect]:
    """The clear ones first, and the largest of them, from a fit of log latency as a sum of one term for each knob.

    Each workload is fitted alone, so that pruned trials count on the workloads that they ran. Leaving them out would
    hide exactly the values that are slow. A workload with too few trials is left out.
    """
    knobs = varied(study.space)
    times = [scoring.latencies(trial.results) if trial.status in ("ok", "pruned") else {} for trial in study.trials]
    timed = [(trial, found) for trial, found in zip(study.trials, times, strict=True) if found]
    if not knobs or not timed:
        return []
    axes = [Levels.of(knob, MAX_LEVELS) for knob in knobs]
    # A knob that does not apply holds its default, so what switched it off gets the credit.
    defaults = {knob.name: knob.default for knob in knobs}
    settings = [{**defaults, **trial.knobs} for trial, _ in timed]
    design = np.hstack([np.eye(len(axis.labels))[[axis.level(active) for active in settings]] for axis in axes])
    fits: list[_Fit] = []
    weights, counts = [], np.zeros(design.shape[1])
    for name, weight in scoring.weights(study.space).items():
        if ran := [row for row, (_, found) in enumerate(timed) if name in found]:
            fit = _Fit.of(design[ran], np.log([timed[row][1][name] for row in ran]))
            if fit.freedom >= LEAST_FREEDOM:
                fits.append(fit)
                weights.append(weight)
                counts = np.maximum(counts, design[ran].sum(axis=0))
    if not fits:
        return []
    found_effects, first = [], 0
    for axis in axes:
        tried = np.flatnonzero(counts[first : first + len(axis.labels)] >= LEAST_TRIALS_A_VALUE)
        if len(tried) > 1:
            found_effects.append(_effect(axis, tried, first, fits, weights))
        first += len(axis.labels)
    return sorted(found_effects, key=lambda effect: (not effect.is_clear, -effect.slowdown))


def _effect(
    axis: Levels, tried: NDArray[np.intp], first: int, fits: Sequence[_Fit], weights: Sequence[float]
) -> Effect:
    """The bounds hold for all pairs of values at once, since the worst and the best were picked from all of them."""
    tail = (1 - CONFIDENCE) / (len(tried) * (len(tried) - 1))
    terms = np.average([fit.terms[first + tried] for fit in fits], axis=0, weights=weights)
    # Workloads of one kernel are likely to err alike, so their margins are averaged, and do not cancel.
    each = [stdtrit(fit.freedom, 1 - tail) * fit.spreads(first + tried) for fit in fits]
    margins, gaps = np.average(each, axis=0, weights=weights), terms[:, None] - terms
    slowdown, low, high = (float(np.expm1(one.max())) for one in (gaps, gaps - margins, gaps + margins))
    best, worst = (axis.labels[tried[place]] for place in (terms.argmin(), terms.argmax()))
    return Effect(axis.name, slowdown, best, worst, low, high)


def knob_importance(study: Study) -> go.Figure:
    """How much slower each knob's worst value is than its best, other knobs being equal, with a 90% interval."""
    title, found = "Knob importance", effects(study)
    if not found:
        return style.blank(title, "There are too few trials<br>to tell the knobs apart.")
    clear = [effect for effect in found if effect.is_clear]
    bars = go.Bar(
        x=[100 * effect.slowdown for effect in clear],
        y=list(range(len(clear))),
        orientation="h",
        width=min(0.7, 0.12 * len(found)),
        marker_color=style.SKY,
        error_x={
            "array": [100 * (effect.high - effect.slowdown) for effect in clear],
            "arrayminus": [100 * (effect.slowdown - effect.low) for effect in clear],
            "color": style.GREY,
            "thickness": 1.2,
        },
        hovertext=[
            style.text(f"{one.knob}: {one.low:,.0%} to {one.high:,.0%}; best at {one.best}, worst at {one.worst}")
            for one in clear
        ],
        hoverinfo="text",
    )
    unclear = [
        {"x": 0, "y": row, "xanchor": "left", "showarrow": False, "text": f"not clear: 0% to {effect.high:,.0%}"}
        for row, effect in enumerate(found)
        if not effect.is_clear
    ]
    labels = [f"{effect.knob}  {effect.slowdown:,.0%}" if effect.is_clear else effect.knob for effect in found]
    return style.figure(
        f"{title}, with {CONFIDENCE:.0%} intervals",
        [bars],
        height_px=style.rows_height_px(len(found), 380),
        annotations=unclear,
        xaxis_title=f"Worst value against best<br>(% slower, {style.timing(study.measured)})",
        xaxis_range=[0, 105 * max((min(effect.high, 2 * effect.slowdown) for effect in clear), default=1)],
        yaxis=style.named_rows(labels),
    )
