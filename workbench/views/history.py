"""How a search has gone: its records, and its failures."""

import textwrap
from collections import defaultdict

import plotly.graph_objects as go

from workbench.sweep.study import Study
from workbench.tuning.trial import Trial
from workbench.views import style

HEIGHT_PX = 260


def records(study: Study) -> list[Trial]:
    """Each trial that could win and was faster than all before it."""
    found: list[Trial] = []
    least_us = float("inf")
    for trial in study.trials:
        if trial.can_win and trial.latency_us is not None and trial.latency_us < least_us:
            found.append(trial)
            least_us = trial.latency_us
    return found


def losers(study: Study) -> dict[str, list[Trial]]:
    """The trials that cannot win, by reason, the commonest first."""
    by_reason = defaultdict(list)
    for trial in study.trials:
        if not trial.can_win:
            by_reason[trial.outcome].append(trial)
    return dict(sorted(by_reason.items(), key=lambda item: -len(item[1])))


def best_so_far(study: Study) -> go.Figure:
    """The least latency after each trial."""
    title, best = style.marked("Best so far", study), records(study)
    if not best:
        return style.blank(title, style.why_empty(study), height_px=HEIGHT_PX)
    numbers, latencies = [trial.number for trial in best], [trial.latency_us or 0 for trial in best]
    last = len(study.trials) - 1
    steps = {"shape": "hv", "color": style.GREEN, "width": 2}
    line = go.Scatter(x=[*numbers, last], y=[*latencies, latencies[-1]], mode="lines", line=steps, hoverinfo="skip")
    marks = go.Scatter(
        x=numbers,
        y=latencies,
        mode="markers",
        marker={"color": style.GREEN, "size": 7},
        customdata=numbers,
        hovertemplate=f"<b>Trial %{{x}}</b>: %{{y:,.2f}} µs ({style.timing(study.measured)})<extra></extra>",
    )
    return style.figure(
        title,
        [line, marks],
        height_px=HEIGHT_PX,
        showlegend=False,
        xaxis={"title": "Trial", "dtick": 1 if last < 8 else None},
        yaxis=style.latency_axis(study.measured, latencies),
    )


def failures(study: Study) -> go.Figure:
    """How many trials failed, for each reason. Hovering gives the first one's message."""
    title, by_reason = "Failures by reason", losers(study)
    if not by_reason:
        return style.blank(
            title, "No trial has failed." if study.trials else style.why_empty(study), height_px=HEIGHT_PX
        )
    counts, firsts = [len(trials) for trials in by_reason.values()], [trials[0] for trials in by_reason.values()]
    bars = go.Bar(
        x=counts,
        y=list(range(len(counts))),
        orientation="h",
        width=min(0.7, 0.18 * len(counts)),
        marker_color=[style.GREY if trial.status in ("ok", "pruned") else style.RED for trial in firsts],
        texttemplate="%{x:,}",
        textposition="outside",
        cliponaxis=False,
        customdata=[trial.number for trial in firsts],
        hovertext=["<br>".join(map(style.text, textwrap.wrap(trial.reason, 60, max_lines=6))) for trial in firsts],
        hovertemplate="<b>First: trial %{customdata}</b><br>%{hovertext}<extra></extra>",
    )
    xaxis = {
        "title": f"Trials ({style.timing(study.measured)})",
        "range": [0, 1.15 * counts[0]],
        "dtick": 1 if counts[0] < 8 else None,
    }
    return style.figure(title, [bars], height_px=HEIGHT_PX, xaxis=xaxis, yaxis=style.named_rows(list(by_reason)))
