"""A core's memories, by named buffer."""

from dataclasses import dataclass
from pathlib import Path

import plotly.graph_objects as go

from workbench.chips.hardware import HARDWARE
from workbench.launch.run import MemoryUse, Run
from workbench.views import style

MAX_DRAWN_SLOTS = 8
_COLOURS = (style.SKY, style.BLUE, style.GREEN, style.ORANGE, style.PINK)


@dataclass(frozen=True)
class Band:
    name: str
    offset_bytes: int
    size_bytes: int
    slots: int = 1
    place: str = ""
    """Where it is declared. The scratch that calls take for themselves has none."""
    memory: str = "UB"


def regions(run: Run, memory: str = "UB") -> list[Band]:
    found = [
        Band(one.name, one.offset_bytes, one.total_bytes, one.count, f"{Path(one.file).name}:{one.line}", memory)
        for one in run.buffers
        if one.memory == memory
    ]
    use = _use_of(run, memory)
    if use.declared_bytes and not found:
        found.append(Band("used by address", 0, use.declared_bytes, memory=memory))
    scratch = Band("hidden scratch", use.declared_bytes, use.scratch_bytes, memory=memory)
    return found + [scratch] * bool(use.scratch_bytes)


def ub_map(run: Run) -> go.Figure:
    """`memory_map` of UB alone."""
    return memory_map(run, "UB")


def memory_map(run: Run, memory: str | None = None) -> go.Figure:
    """Where each buffer lies in a memory, against its capacity. One that passes the end is red.

    By default it shows every memory that the run used. Several are drawn as shares of their own capacities.
    """
    wanted = HARDWARE.memories if memory is None else [HARDWARE.memory_name(memory)]
    found = [region for name in wanted for region in regions(run, name)]
    uses = {region.memory: _use_of(run, region.memory) for region in found}
    if not found:
        title = "Memory map" if memory is None else f"{next(iter(wanted))} map"
        return style.blank(title, "The run declared no buffers.", height_px=120)
    is_one = len(uses) == 1
    unit = {name: style.KIB if is_one else use.capacity_bytes / 100 for name, use in uses.items()}
    slots = [
        (row, region, region.offset_bytes + slot * region.size_bytes / count, region.size_bytes / count)
        for row, region in enumerate(found)
        for count in [region.slots if 0 < region.slots <= MAX_DRAWN_SLOTS else 1]
        for slot in range(count)
    ]
    colours = [_colour(region, uses) for _, region, _, _ in slots]
    bars = go.Bar(
        orientation="h",
        y=[row for row, *_ in slots],
        base=[start / unit[region.memory] for _, region, start, _ in slots],
        x=[size / unit[region.memory] for _, region, _, size in slots],
        width=0.66,
        marker={"color": colours, "opacity": 0.85, "line": {"color": colours, "width": 1.5}},
        hovertext=[
            style.text(f"{region.name}: {_size(region)} at {region.offset_bytes:,} {region.place}")
            for _, region, _, _ in slots
        ],
        hoverinfo="text",
    )
    name, use = next(iter(uses.items()))
    axis = f"{name} address (KiB" if is_one else "Address (% of each memory"
    end = max(max(use.total_bytes, use.capacity_bytes) / unit[name] for name, use in uses.items())
    figure = style.figure(
        _title(uses),
        [bars],
        height_px=style.rows_height_px(len(found), 160) - 30,
        xaxis={"title": f"{axis})" if run.measured else f"{axis}, simulated)", "range": [0, 1.02 * end]},
        yaxis=style.named_rows([f"{'' if is_one else one.memory + ': '}{one.name}  ({_size(one)})" for one in found]),
    )
    if use.capacity_bytes:
        style.mark_limit(figure, f"{style.text(run.chip)} capacity", use.capacity_bytes / unit[name])
    return figure


def _use_of(run: Run, memory: str) -> MemoryUse:
    if memory == "UB":
        return MemoryUse(run.ub_bytes, run.scratch_bytes, run.ub_capacity_bytes)
    return run.memories.get(memory, MemoryUse(0, 0, 0))


def _title(uses: dict[str, MemoryUse]) -> str:
    if len(uses) > 1:
        return "Memory map: " + ", ".join(f"{name} {u.total_bytes / u.capacity_bytes:.0%}" for name, u in uses.items())
    ((name, use),) = uses.items()
    used, capacity = use.total_bytes, use.capacity_bytes
    return f"{name} map: {used:,} of {capacity:,} B ({used / capacity:.0%})" if capacity else f"{name} map: {used:,} B"


def _size(region: Band) -> str:
    return (
        f"{region.slots} x {region.size_bytes // region.slots:,} B" if region.slots > 1 else f"{region.size_bytes:,} B"
    )


def _colour(region: Band, uses: dict[str, MemoryUse]) -> str:
    if 0 < uses[region.memory].capacity_bytes < region.offset_bytes + region.size_bytes:
        return style.RED
    return _COLOURS[list(uses).index(region.memory) % len(_COLOURS)] if region.place else style.GREY
