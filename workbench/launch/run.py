"""The record of one run: what happened, what it cost and what was wrong."""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.chips.accuracy import BOUND_NAMES, Bound, PastError
from workbench.errors import WorkbenchError
from workbench.files import save

Status = Literal[
    "ok",
    "infeasible",
    "compile_error",
    "ub_overflow",
    "illegal",
    "race",
    "deadlock",
    "wrong_result",
    "crash",
    "timeout",
    "aborted",
]
Severity = Literal["error", "warning", "advice"]


@dataclass(frozen=True)
class Finding:
    """A broken rule or a piece of advice, at a line of the user's source (`line` is 0 where there is none)."""

    severity: Severity
    kind: str
    message: str
    file: str = ""
    line: int = 0
    fix: str = ""
    buffer: str | None = None
    other_file: str | None = None
    """The second access of a race, with `other_line`."""
    other_line: int | None = None
    count: int = 1
    """How often it happened, over all blocks."""
    waived: bool = False
    """An error that the caller accepted. It is kept, as a warning."""
    saving_us: float | None = None
    """For advice: the simulated time that following it would save."""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.line else ""
        label = f"{self.kind}, waived" if self.waived else self.kind
        return f"{place}{self.severity} [{label}]: {self.message}" + (f"\n    Fix: {self.fix}" if self.fix else "")


@dataclass(frozen=True)
class Buffer:
    """One `InitBuffer`: `count` slots of `slot_bytes` each, from `offset_bytes` in its memory."""

    name: str
    offset_bytes: int
    slot_bytes: int
    count: int
    file: str
    line: int
    memory: str = "UB"

    @property
    def total_bytes(self) -> int:
        return self.slot_bytes * self.count


@dataclass(frozen=True)
class MemoryUse:
    """How full one of a core's memories was, in the block that used most of it."""

    declared_bytes: int
    scratch_bytes: int
    """What calls took for themselves, above the buffers."""
    capacity_bytes: int

    @property
    def total_bytes(self) -> int:
        return self.declared_bytes + self.scratch_bytes


@dataclass(frozen=True)
class CoreTime:
    """When one physical core worked, and for how long each of its pipes was busy."""

    core: int
    start_us: float
    end_us: float
    busy_us: Mapping[str, float]
    kind: str = "vector"


@dataclass(frozen=True)
class LineTime:
    """The busy time that one source line put on each pipe, as a mean over the cores that have it."""

    file: str
    line: int
    calls: int
    busy_us: Mapping[str, float]


@dataclass(frozen=True)
class Span:
    """One instruction on the timeline."""

    core: int
    pipe: str
    name: str
    start_us: float
    end_us: float
    file: str
    line: int


@dataclass(frozen=True)
class Breakdown:
    """Where the simulated time went."""

    cores: tuple[CoreTime, ...]
    lines: tuple[LineTime, ...]
    instructions: Mapping[str, int]
    """Primitive instructions issued by all blocks, by name. Transfers are `Load`, `Store` and `AtomicStore`."""
    read_bytes: int
    written_bytes: int
    assumed_share: float
    """The share of busy time that rests on parameters which the chip profile marks as assumed."""
    shadow_bytes: int
    """Host memory that the race checks kept for global memory."""
    timeline: tuple[Span, ...] = ()
    """Kept only with `explain=True`."""
    timeline_truncated: bool = False
    least_cube_us: float = 0.0
    """How long its multiply-adds would take at the full rate of all the chip's cube cores."""

    @property
    def busy_us(self) -> dict[str, float]:
        """Busy time of each pipe, as a mean over the cores that ran and have it."""
        times_us = defaultdict(list)
        for core in self.cores:
            for pipe, time_us in core.busy_us.items():
                times_us[pipe].append(time_us)
        return {pipe: sum(each) / len(each) for pipe, each in times_us.items()}


@dataclass(frozen=True)
class Measurement:
    """How a card's latency was taken. The latency is the median of the samples."""

    timer: str
    """"profiler" or "events"."""
    l2: str
    samples_us: tuple[float, ...] = field(repr=False)
    p90_us: float
    simulated_us: float | None = None
    """What the simulator gave the same plan in its pre-check."""


@dataclass(frozen=True)
class Stored:
    """The bytes of an output, from `begin` to `end`, within which one launch stored elements of one type."""

    launch: int
    output: int
    dtype: np.dtype[Any]
    begin: int
    end: int


@dataclass(frozen=True, eq=False)
class Run:
    """The result of one launch, or of a plan's launches together."""

    status: Status
    chip: str
    backend: str
    measured: bool
    """True when `latency_us` comes from a card, False when it is simulated."""
    latency_us: float | None = None
    lower_bound_us: float | None = None
    ub_bytes: int = 0
    scratch_bytes: int = 0
    ub_capacity_bytes: int = 0
    buffers: tuple[Buffer, ...] = ()
    findings: tuple[Finding, ...] = ()
    outputs: tuple[NDArray[Any], ...] = field(default=(), repr=False)
    breakdown: Breakdown | None = field(default=None, repr=False)
    log: str = field(default="", repr=False)
    """What the kernel printed with `printf` and `DumpTensor`, and then what a program printed."""
    measurement: Measurement | None = field(default=None, repr=False)
    memories: Mapping[str, MemoryUse] = field(default_factory=dict, repr=False)
    """Use of each memory inside a core, by name. `ub_bytes` and the two fields after it repeat that of "UB"."""
    stores: tuple[Stored, ...] = field(default=(), repr=False)
    """What the simulator saw stored in the outputs. It gives a type to memory that a program holds as bytes."""
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """What a program wrote, by path from its working folder. None of it reaches the disk."""
    bound: Bound | None = None
    """For a simulated run, what takes longest: launching, or one pipe of the busiest core."""
    past_error: PastError | None = field(default=None, repr=False)
    """How far simulated runs with this bound have been from cards. None where that is not known for the chip."""
    has_values: bool = field(default=True, repr=False)
    """False where the arithmetic was left out. There are then no outputs, and nothing was verified."""

    @property
    def trust(self) -> str:
        """`bound` and `past_error`, in words."""
        if self.bound is None:
            return ""
        start, error = f"It is bound by {BOUND_NAMES[self.bound]}.", self.past_error
        if error is None:
            return f"{start} How far such runs are from this chip is not known."
        return (
            f"{start} For the {error.timings} published timings that are most like it, half of the forecasts were "
            f"within {error.median:.0%} of the card's time, and nine in ten within {error.p90:.0%}."
        )

    @property
    def bandwidth_gb_s(self) -> float | None:
        """Bytes that the kernel moved to and from global memory, over its latency."""
        if self.breakdown is None or not self.latency_us:
            return None
        return (self.breakdown.read_bytes + self.breakdown.written_bytes) / self.latency_us / 1e3

    @property
    def over_lower_bound(self) -> float | None:
        """Latency as a multiple of the lower bound."""
        return self.latency_us / self.lower_bound_us if self.latency_us and self.lower_bound_us else None

    def write_trace(self, path: str | os.PathLike[str]) -> Path:
        """Write the timeline in Chrome's trace format, for Perfetto: a process a core, and a thread a pipe."""
        if self.breakdown is None or not self.breakdown.timeline:
            raise WorkbenchError("This run has no timeline. Simulate it with explain=True, and see that it finishes.")
        events: list[dict[str, Any]] = []
        threads = {pipe: tid for tid, pipe in enumerate(self.breakdown.busy_us)}
        for core in sorted({span.core for span in self.breakdown.timeline}):
            title = {"name": f"{self.chip} core {core} (simulated)"}
            events.append({"ph": "M", "name": "process_name", "pid": core, "args": title})
            events += [
                {"ph": "M", "name": "thread_name", "pid": core, "tid": threads[pipe], "args": {"name": pipe}}
                for pipe in self.breakdown.cores[core].busy_us
            ]
        events += [
            {
                "ph": "X",
                "name": span.name,
                "pid": span.core,
                "tid": threads[span.pipe],
                # Perfetto rounds each to a nanosecond by itself, which could carry an end past the next start.
                "ts": round(span.start_us * 1e3) / 1e3,
                "dur": (round(span.end_us * 1e3) - round(span.start_us * 1e3)) / 1e3,
                "args": {"source": f"{span.file}:{span.line}"},
            }
            for span in self.breakdown.timeline
        ]
        about = {"timing": "simulated", "chip": self.chip, "truncated": self.breakdown.timeline_truncated}
        target = Path(path).expanduser()
        save(target, json.dumps({"traceEvents": events, "displayTimeUnit": "ns", "otherData": about}))
        return target
