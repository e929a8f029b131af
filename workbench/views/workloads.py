"""One trial against another, on each workload."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from workbench.hosts.workload import Role
from workbench.sweep.study import Study
from workbench.tuning.judging import scoring
from workbench.tuning.trial import Trial
from workbench.views import style

ROLE_COLOURS: dict[Role, str] = {"search": style.BLUE, "confirm": style.SKY, "holdout": style.ORANGE}


@dataclass(frozen=True)
class Speedup:
    workload: str
    role: Role
    before_us: float
    after_us: float

    @property
    def ratio(self) -> float:
        return self.before_us / self.after_us


def by_workload(study: Study, trial: Trial, against: Trial) -> list[Speedup]:
    """For the workloads that both trials passed, in the space's order."""
    before, after = scoring.latencies(against.results), scoring.latencies(trial.results)
    shared = [workload for workload in study.space.workloads if workload.name in before and workload.name in after]
    return [Speedup(one.name, one.role, before[one.name], after[one.name]) for one in shared]


def speedups(study: Study, trial: Trial | int | None = None, against: Trial | int | None = None) -> go.Figure:
    """The speed-up of a trial over another on each workload. By default, of the best over the default."""
    if trial is None and study.best is None:
        return style.blank("Speed-up by workload", style.why_empty(study))
    after = study.trial(trial)
    default = study.default_and_trials[0]
    before = default if against is None else study.trial(against)
    mark = " (unconfirmed)" if after.can_win and not after.confirmed else ""
    over = "the default" if before.number == default.number else f"trial {before.number}"
    title = f"Speed-up by workload<br><sup>{style.trial_name(after).lower()}{mark} over {over}</sup>"
    rows = by_workload(study, after, before)
    if not rows:
        return style.blank(title, "No workload was passed by both.")
    timing = style.timing(study.measured)
    bars = [
        go.Bar(
            name=f"{role.capitalize()} workloads",
            x=list(own),
            base=1,
            y=[row.ratio - 1 for row in own.values()],
            width=min(0.8, 0.08 * len(rows)),
            # The outline keeps a bar in sight where nothing changed.
            marker={"color": colour, "line": {"color": colour, "width": 1}},
            hovertext=[
                f"<b>{style.text(row.workload)}</b>: {row.ratio:.2f}x<br>"
                f"{row.before_us:,.2f} µs to {row.after_us:,.2f} µs ({timing})"
                for row in own.values()
            ],
            hoverinfo="text",
        )
        for role, colour in ROLE_COLOURS.items()
        if (own := {place: row for place, row in enumerate(rows) if row.role == role})
    ]
    ratios = [1, *(row.ratio for row in rows)]
    # Logarithmic where one large gain would otherwise hide the small losses.
    wide = max(ratios) > 2.5 * min(ratios)
    ends = [min(ratios) / 1.05, max(ratios) * 1.05]
    scale = {"type": "log", "minorloglabels": "complete", "range": np.log10(ends).tolist()} if wide else {"range": ends}
    names = style.named_rows([row.workload for row in rows]) | {"range": [-0.6, len(rows) - 0.4], "fixedrange": False}
    figure = style.figure(
        title,
        bars,
        showlegend=True,
        hovermode="x",
        xaxis=names | ({"tickangle": -60, "tickfont_size": 10} if len(rows) > 12 else {}),
        yaxis={
            "title": f"Speed-up ({timing})",
            "ticksuffix": "x",
            **scale,
        },
    )
    figure.add_shape(
        type="line", x0=0, x1=1, xref="paper", y0=1, y1=1, line_color=style.GREY, line_width=1, layer="below"
    )
    return figure
