"""A profile by kernel, and two profiles side by side."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.profiler.reading import Row

REGRESSION = 0.05


@dataclass(frozen=True)
class KernelTime:
    name: str
    launches: int
    total_us: float
    mean_us: float
    median_us: float | None
    """None where the file holds only totals."""
    blocks: tuple[int, ...]
    pipe_shares: dict[str, float]
    """How busy each pipe was, as a mean over the launches that say."""


@dataclass(frozen=True)
class KernelChange:
    name: str
    baseline_us: float | None
    latency_us: float | None
    speedup: float | None
    regression: bool

    @classmethod
    def of(cls, name: str, baseline_us: float | None, latency_us: float | None) -> "KernelChange":
        if not baseline_us or not latency_us:
            return cls(name, baseline_us, latency_us, None, False)
        is_slower = round(latency_us / baseline_us - 1, 9) > REGRESSION
        return cls(name, baseline_us, latency_us, baseline_us / latency_us, is_slower)


def total_us(rows: Iterable[Row]) -> float:
    return round(math.fsum(row.duration_us or 0 for row in rows), 6)


def by_kernel(rows: Iterable[Row]) -> list[KernelTime]:
    """Most time first. Rows with no duration are left out."""
    groups = defaultdict(list)
    for row in rows:
        if row.duration_us is not None:
            groups[row.name].append(row)
    return sorted(map(_kernel_time, groups.values()), key=lambda kernel: (-kernel.total_us, kernel.name))


def compare(baseline: Sequence[KernelTime], candidate: Sequence[KernelTime]) -> list[KernelChange]:
    """Of one launch of each kernel: the median where both files allow it, and otherwise the mean."""
    has_medians = all(kernel.median_us is not None for kernel in (*baseline, *candidate))
    before, after = (
        {kernel.name: kernel.median_us if has_medians else kernel.mean_us for kernel in side}
        for side in (baseline, candidate)
    )
    return [KernelChange.of(name, before.get(name), after.get(name)) for name in after | before]


def _kernel_time(rows: Sequence[Row]) -> KernelTime:
    launches, shares = sum(row.count for row in rows), defaultdict(list)
    for row in rows:
        for pipe, share in row.pipe_shares.items():
            shares[pipe].append(share)
    return KernelTime(
        rows[0].name,
        launches,
        total_us(rows),
        total_us(rows) / max(launches, 1),
        statistics.median(row.duration_us or 0 for row in rows) if launches == len(rows) else None,
        tuple(sorted({row.blocks for row in rows} - {0})),
        {pipe: statistics.fmean(values) for pipe, values in shares.items()},
    )
