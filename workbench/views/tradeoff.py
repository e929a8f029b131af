"""Latency against the use of a memory."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.chips.hardware import HARDWARE
from workbench.sweep.study import Study
from workbench.tuning.judging.scoring import pareto_front
from workbench.tuning.trial import Trial
from workbench.views import style

MAX_DETAILED_POINTS = 1000
"""With more, points are drawn by WebGL, and hovering does not list their knobs."""
STRIP_COLUMNS, STRIP_ROWS = 60, 8
_STEPS = {"mode": "lines+markers", "line": {"shape": "vh", "width": 1.5}}


@dataclass(frozen=True)
class Tradeoff:
    """A study's trials, by how they are drawn."""

    passed: list[Trial]
    ruled_out: list[Trial]
    """Correct, but over a cap or slower than allowed on some workload."""
    pruned: list[Trial]
    failed: list[Trial]
    """Those that got as far as declaring their buffers."""
    front: list[Trial]
    default: list[Trial]
    best: list[Trial]
    limits_bytes: dict[str, int]
    """The limits on the memory's use that are near enough to the points to be worth their room."""

    @classmethod
    def of(cls, study: Study, memory: str = "UB") -> "Tradeoff":
        trials, space = study.trials, study.space
        limits = {
            f"{memory} capacity": space.chip.memory_bytes.get(memory),
            f"{memory} cap": space.objective.caps.get(memory),
        }
        most_bytes = max((_drawn_bytes(trial, memory) for trial in trials), default=0)
        return cls(
            passed=[trial for trial in trials if trial.can_win],
            ruled_out=[trial for trial in trials if trial.status == "ok" and not trial.can_win],
            pruned=[trial for trial in trials if trial.status == "pruned"],
            failed=[trial for trial in trials if trial.status not in ("ok", "pruned") and trial.used_bytes(memory)],
            front=pareto_front(trials, memory),
            default=[trial for trial in study.default_and_trials[:1] if trial.status == "ok"],
            best=[best] if (best := study.best) else [],
            limits_bytes={name: limit for name, limit in limits.items() if limit and limit <= 2 * most_bytes},
        )


def latency_vs_ub(study: Study) -> go.Figure:
    """`latency_vs_memory` for UB."""
    return latency_vs_memory(study, "UB")


def latency_vs_memory(study: Study, memory: str | None = None) -> go.Figure:
    """Every trial, with the Pareto front, the default and the best marked. Those with no latency are in a strip.

    `memory` is a name such as "L1", and by default `study.memory`.
    """
    memory = HARDWARE.memory_name(memory or study.memory)
    title, data = f"Latency against {memory} use", Tradeoff.of(study, memory)
    if not (data.passed or data.ruled_out or data.pruned or data.failed):
        return style.blank(title, style.why_empty(study), height_px=420)
    many = len(study.trials) > MAX_DETAILED_POINTS
    star = {"symbol": "star-open", "line": {"width": 2}} if study.caveat else {"symbol": "star"}
    groups: list[tuple[str, list[Trial], dict[str, Any]]] = [
        ("Passed", data.passed, {"color": style.SKY, "size": 5 if many else 8, "opacity": 0.8}),
        ("Ruled out", data.ruled_out, {"color": style.GREY, "size": 8, "symbol": "circle-open"}),
        ("Pruned", data.pruned, {"color": style.GREY, "size": 8, "symbol": "triangle-up", "opacity": 0.7}),
        ("Failed", data.failed, {"color": style.RED, "size": 8, "symbol": "x"}),
        ("Pareto front", data.front, {"color": style.GREEN, "size": 9}),
        ("Default", data.default, {"color": style.PINK, "size": 17, "symbol": "diamond-open", "line": {"width": 2.5}}),
        ("Best", data.best, {"color": style.ORANGE, "size": 16, **star}),
    ]
    lanes = _lanes([*data.failed, *data.pruned], memory, study.trials)
    strip, rows = bool(lanes), max(lanes.values(), default=0) + 1
    strip_share = 0.05 + 0.033 * rows
    latencies = [trial.latency_us for trial in study.default_and_trials if trial.latency_us]
    figure = style.figure(
        style.marked(title, study) if latencies else f"{title}: no trial has passed",
        [_points(name, trials, memory, marker, many, lanes) for name, trials, marker in groups if trials],
        height_px=420 if latencies else 220,
        showlegend=True,
        xaxis={"title": f"{memory} use (KiB)", "anchor": "y" if latencies else "y2"},
        yaxis={**style.latency_axis(study.measured, latencies), "domain": [0, 0.96 - strip_share if strip else 1]},
        yaxis2={
            "domain": [1 - strip_share if latencies else 0, 1],
            "range": [-0.8, rows - 0.2],
            "tickvals": [(rows - 1) / 2],
            "showgrid": False,
            "ticktext": ["no latency"],
            "fixedrange": True,
            "visible": strip,
        },
    )
    figure.update_traces(_STEPS, {"name": "Pareto front"})
    for name, limit_bytes in data.limits_bytes.items():
        style.mark_limit(figure, name, limit_bytes / style.KIB)
    return figure


def compare_studies(first: Study, second: Study, memory: str | None = None) -> go.Figure:
    """The trials and the Pareto front of two studies, on the same axes. `memory` is by default the first's."""
    memory = HARDWARE.memory_name(memory or first.memory)
    title, traces = style.marked(f"Two studies: latency against {memory} use", first, second), []
    many = len(first.trials) + len(second.trials) > MAX_DETAILED_POINTS
    for letter, study, colour, symbol in (("A", first, style.SKY, "circle"), ("B", second, style.ORANGE, "square")):
        data, marker = Tradeoff.of(study, memory), {"color": colour, "symbol": symbol}
        name = style.text(f"{letter}: {study.path.name} ({style.timing(study.measured)})")
        if data.passed:
            cloud = _points(name, data.passed, memory, {**marker, "size": 6, "opacity": 0.4}, many) | {
                "showlegend": False
            }
            front = _points(name, data.front, memory, {**marker, "size": 9}, many) | _STEPS
            traces += [cloud | {"legendgroup": letter}, front | {"legendgroup": letter}]
    if not traces:
        return style.blank(title, "No trial has passed in either study.", height_px=420)
    latencies = [trial.latency_us for study in (first, second) for trial in study.trials if trial.latency_us]
    axis = style.latency_axis(first.measured, latencies)
    if first.measured != second.measured:
        axis["title"] = f"Latency (µs; A {style.timing(first.measured)}, B {style.timing(second.measured)})"
    return style.figure(title, traces, height_px=420, showlegend=True, xaxis_title=f"{memory} use (KiB)", yaxis=axis)


def _drawn_bytes(trial: Trial, memory: str) -> int:
    """A trial that a cap has ruled out is drawn over that cap, even if no search workload took it there."""
    return trial.used_bytes(memory) if trial.can_win else trial.peak_bytes(memory)


def _lanes(untimed: Sequence[Trial], memory: str, trials: Sequence[Trial]) -> dict[int, float]:
    """By trial number, its height in the strip. Neighbours stack up, and more closely once they fill the strip."""
    sizes = [_drawn_bytes(trial, memory) for trial in trials]
    width = (max(sizes, default=0) - min(sizes, default=0)) / STRIP_COLUMNS or 1
    stacks = defaultdict(list)
    for trial in untimed:
        stacks[round(_drawn_bytes(trial, memory) / width)].append(trial.number)
    return {
        number: place * min(1, (STRIP_ROWS - 1) / max(len(stack) - 1, 1))
        for stack in stacks.values()
        for place, number in enumerate(stack)
    }


def _points(
    name: str,
    trials: Sequence[Trial],
    memory: str,
    marker: dict[str, Any],
    webgl: bool,
    lanes: Mapping[int, float] | None = None,
) -> dict[str, Any]:
    """WebGL covers whatever is drawn without it, so a figure uses it for all its points or for none."""
    timed, detailed = trials[0].latency_us is not None, len(trials) <= MAX_DETAILED_POINTS
    outcome = f"%{{y:,.2f}} µs ({style.timing(trials[0].measured)})" if timed else name.lower()
    return {
        "type": "scattergl" if webgl else "scatter",
        "name": name,
        "mode": "markers",
        "marker": marker,
        "x": np.array([_drawn_bytes(trial, memory) / style.KIB for trial in trials]),
        "y": np.array([trial.latency_us or (lanes or {}).get(trial.number, 0) for trial in trials]),
        "yaxis": "y" if timed else "y2",
        "customdata": [trial.number for trial in trials],
        "text": [_details(trial) for trial in trials] if detailed else "",
        "hovertemplate": f"<b>Trial %{{customdata}}</b>: {outcome}, %{{x:,.1f}} KiB"
        + ("<br>%{text}" if detailed else "")
        + "<extra></extra>",
    }


def _details(trial: Trial) -> str:
    status = "" if trial.status in ("ok", "pruned") else f"<b>{trial.status}</b><br>"
    status += f"{style.text(trial.reason)}<br>" if trial.outcome == "ruled out" else ""
    return status + style.knob_lines(trial.knobs)
