"""A core's memories, by named buffer."""

from dataclasses import dataclass
from pathlib import Path

import plotly.graph_objects as go

from workbench.launch.run import Run
from workbench.views import style

MAX_DRAWN_SLOTS = 8


@dataclass(frozen=True)
class Band:
    name: str
    offset_bytes: int
    size_bytes: int
    slots: int = 1
    place: str = ""
    """Where it is declared. The scratch that calls take for themselves has none."""


def regions(run: Run) -> list[Band]:
    found = [
        Band(one.name, one.offset_bytes, one.total_bytes, one.count, f"{Path(one.file).name}:{one.line}")
        for one in run.buffers
        if one.memory == "UB"
    ]
    return found + ([Band("hidden scratch", run.ub_bytes, run.scratch_bytes)] if run.scratch_bytes else [])


def ub_map(run: Run) -> go.Figure:
    """Where each buffer lies in UB, against the chip's capacity. One that passes the end is red."""
    found = regions(run)
    if not found:
        return style.blank("UB map", "The run declared no buffers.", height_px=120)
    used, capacity = run.ub_bytes + run.scratch_bytes, run.ub_capacity_bytes
    slots = [
        (row, region, region.offset_bytes + slot * region.size_bytes / count, region.size_bytes / count)
        for row, region in enumerate(found)
        for count in [region.slots if 0 < region.slots <= MAX_DRAWN_SLOTS else 1]
        for slot in range(count)
    ]
    colours = [_colour(region, capacity) for _, region, _, _ in slots]
    bars = go.Bar(
        orientation="h",
        y=[row for row, *_ in slots],
        base=[start / style.KIB for _, _, start, _ in slots],
        x=[size / style.KIB for *_, size in slots],
        width=0.66,
        marker={"color": colours, "opacity": 0.85, "line": {"color": colours, "width": 1.5}},
        hovertext=[
            style.text(f"{region.name}: {_size(region)} at {region.offset_bytes:,} {region.place}")
            for _, region, _, _ in slots
        ],
        hoverinfo="text",
    )
    figure = style.figure(
        f"UB map: {used:,} of {capacity:,} B ({used / capacity:.0%})" if capacity else f"UB map: {used:,} B",
        [bars],
        height_px=style.rows_height_px(len(found), 160) - 30,
        xaxis={
            "title": "UB address (KiB)" if run.measured else "UB address (KiB, simulated)",
            "range": [0, 1.02 * max(used, capacity) / style.KIB],
        },
        yaxis=style.named_rows([f"{region.name}  ({_size(region)})" for region in found]),
    )
    if capacity:
        style.mark_limit(figure, f"{style.text(run.chip)} capacity", capacity / style.KIB)
    return figure


def _size(region: Band) -> str:
    return (
        f"{region.slots} x {region.size_bytes // region.slots:,} B" if region.slots > 1 else f"{region.size_bytes:,} B"
    )


def _colour(region: Band, capacity_bytes: int) -> str:
    if 0 < capacity_bytes < region.offset_bytes + region.size_bytes:
        return style.RED
    return style.SKY if region.place else style.GREY
