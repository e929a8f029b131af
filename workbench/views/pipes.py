"""Where a run's time went: along the pipes, and by source line."""

import heapq
import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import plotly.graph_objects as go

from workbench.chips.hardware import HARDWARE
from workbench.errors import WorkbenchError
from workbench.launch.run import CoreTime, LineTime, Run, Span
from workbench.views import style
from workbench.views.listing import line_text

PIPE_NAMES = {name: pipe.title for name, pipe in HARDWARE.pipes.items()}
_COLOURS = (style.PINK, style.GREEN, style.SKY, style.ORANGE, style.BLUE, style.RED, style.GREY)
PIPE_COLOURS = dict(zip(HARDWARE.pipes, itertools.cycle(_COLOURS)))
MAX_BARS_A_PIPE = 400
MAX_LINES = 12
MAX_CODE_CHARACTERS = 90


@dataclass(frozen=True)
class Stretch:
    """Instructions of one pipe that are drawn as one bar."""

    spans: Sequence[Span]

    @property
    def duration_us(self) -> float:
        return self.spans[-1].end_us - self.spans[0].start_us

    @property
    def busy_share(self) -> float:
        return sum(span.end_us - span.start_us for span in self.spans) / self.duration_us if self.duration_us else 1

    def __str__(self) -> str:
        longest = max(self.spans, key=lambda span: span.end_us - span.start_us)
        what = f"{longest.name} at {Path(longest.file).name}:{longest.line}"
        if len(self.spans) == 1:
            return f"{what}: {self.duration_us:.3f} µs"
        return f"{len(self.spans):,} instructions, {self.busy_share:.0%} busy; the longest is {what}"


def stretches(spans: Sequence[Span]) -> list[Stretch]:
    """One for each instruction; where there are too many, one for each slice of time in which some fall."""
    ordered = sorted(spans, key=lambda span: span.start_us)
    if len(ordered) <= MAX_BARS_A_PIPE:
        return [Stretch([span]) for span in ordered]
    slice_us = (ordered[-1].end_us - ordered[0].start_us) / MAX_BARS_A_PIPE
    groups = [[ordered[0]]]
    for span in ordered[1:]:
        if span.start_us - groups[-1][0].start_us <= slice_us:
            groups[-1].append(span)
        else:
            groups.append([span])
    return [Stretch(group) for group in groups]


def pipe_timeline(run: Run, core: int | None = None) -> go.Figure:
    """What each pipe of one core did, by default of the last of each kind to finish. The run needs `explain=True`."""
    breakdown = run.breakdown
    if breakdown is None or not breakdown.timeline:
        why = "Run with explain=True to keep a timeline." if breakdown else _why_no_breakdown(run)
        return style.blank("Pipe timeline", why, height_px=120)
    kept = {span.core for span in breakdown.timeline}
    cores = {one.core: one for one in breakdown.cores if one.core in kept}
    if core is not None and core not in cores:
        raise WorkbenchError(f"The timeline has no core {core}. It has {', '.join(map(str, cores))}.")
    chosen = _last_of_each_kind(cores.values()) if core is None else [cores[core]]
    spans: dict[tuple[int, str], list[Span]] = {(one.core, pipe): [] for one in chosen for pipe in _pipes_of(one)}
    for span in breakdown.timeline:
        if (span.core, span.pipe) in spans:
            spans[span.core, span.pipe].append(span)
    bars = [_pipe_bars(row, pipe, stretches(some)) for row, ((_, pipe), some) in enumerate(spans.items())]
    end_us = run.latency_us or max(one.end_us for one in chosen)
    kinds = {one.core: f"{one.kind} " * (len(chosen) > 1) for one in chosen}
    labels = [
        f"{kinds[number]}{PIPE_NAMES[pipe]}  {cores[number].busy_us[pipe] / (end_us or 1):.0%} busy"
        for number, pipe in spans
    ]
    shown = " and ".join(f"{kind}core {number}" for number, kind in kinds.items())
    figure = style.figure(
        f"Pipe timeline: {shown} of {len(breakdown.cores)}",
        bars,
        height_px=128 + 28 * len(spans),
        barmode="overlay",
        showlegend=False,
        xaxis={"title": "Time since launch (µs, simulated)", "range": [0, end_us]},
        yaxis=style.named_rows(labels),
    )
    if breakdown.timeline_truncated:
        style.mark_limit(figure, "the record ends here", max(span.end_us for some in spans.values() for span in some))
    return figure


def _last_of_each_kind(cores: Collection[CoreTime]) -> list[CoreTime]:
    kinds = sorted({core.kind for core in cores})
    return [max((core for core in cores if core.kind == kind), key=lambda core: core.end_us) for kind in kinds]


def _pipes_of(core: CoreTime) -> list[str]:
    """On a cube core, in the order that data goes through them."""
    return sorted(core.busy_us, key=lambda pipe: pipe == "MTE3") if core.kind == "cube" else list(core.busy_us)


def busiest_lines(run: Run) -> list[LineTime]:
    lines = run.breakdown.lines if run.breakdown else ()
    return heapq.nlargest(MAX_LINES, lines, key=lambda line: sum(line.busy_us.values()))


def time_by_line(run: Run) -> go.Figure:
    """The source lines that keep the pipes busiest. Pipes overlap, so the times add up to more than the latency."""
    title, lines = "Time by source line", busiest_lines(run)
    if not lines:
        return style.blank(title, _why_no_breakdown(run), height_px=120)
    bars = [
        go.Bar(
            name=PIPE_NAMES[pipe],
            orientation="h",
            x=[line.busy_us.get(pipe, 0) for line in lines],
            y=list(range(len(lines))),
            width=0.34,
            marker={"color": PIPE_COLOURS[pipe], "line_width": 0},
            hovertext=[f"{line.calls:,} calls" for line in lines],
            hovertemplate=f"{PIPE_NAMES[pipe]}: %{{x:,.3f}} µs (simulated)<br>%{{hovertext}}<extra></extra>",
        )
        for pipe in dict.fromkeys(pipe for line in lines for pipe in line.busy_us)
    ]
    # Each line's code is above its bar, not beside it, so that a narrow page has room for both.
    above = {"x": 0, "xref": "paper", "xanchor": "left", "yanchor": "bottom", "showarrow": False, "borderpad": 0}
    font = {"family": "monospace", "size": 11}
    return style.figure(
        title,
        bars,
        height_px=150 + 32 * len(lines),
        barmode="stack",
        margin_l=8,
        annotations=[
            {**above, "y": row - 0.17, "text": style.text(_label(line)), "font": font} for row, line in enumerate(lines)
        ],
        xaxis_title="Busy time, mean over the cores (µs, simulated)",
        yaxis={"range": [len(lines) - 0.6, -0.8], "visible": False, "fixedrange": True},
    )


def _label(line: LineTime) -> str:
    code = line_text(line.file, line.line).strip()
    shown = code if len(code) <= MAX_CODE_CHARACTERS else code[: MAX_CODE_CHARACTERS - 1] + "…"
    return f"{Path(line.file).name}:{line.line}  {shown}"


def _pipe_bars(row: int, pipe: str, drawn: Sequence[Stretch]) -> go.Bar:
    return go.Bar(
        name=PIPE_NAMES[pipe],
        orientation="h",
        y=[row] * len(drawn),
        base=[stretch.spans[0].start_us for stretch in drawn],
        x=[stretch.duration_us for stretch in drawn],
        width=0.66,
        marker={
            "color": PIPE_COLOURS[pipe],
            "opacity": [min(1, max(0.15, stretch.busy_share)) for stretch in drawn],
            "line": {"color": PIPE_COLOURS[pipe], "width": 0.3},
        },
        hovertext=[style.text(stretch) for stretch in drawn],
        hoverinfo="text",
    )


def _why_no_breakdown(run: Run) -> str:
    return "Only the simulator records this." if run.measured else f"Nothing was timed: the status is {run.status}."
