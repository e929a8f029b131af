"""What a comparison found. Every latency in it is simulated."""

import math
from dataclasses import dataclass
from pathlib import Path

from workbench.launch.run import Finding, Status


@dataclass(frozen=True)
class Side:
    status: Status
    latency_us: float | None
    ub_bytes: int
    tiling_key: object
    blocks: int | None


@dataclass(frozen=True)
class LineChange:
    """A line's busy time, over all pipes and as a mean over the cores, and the UB that it declares."""

    file: str
    line: int
    """In the working tree, or in the base for a line that was removed."""
    removed: bool
    base_busy_us: float
    busy_us: float
    base_ub_bytes: int
    ub_bytes: int


@dataclass(frozen=True)
class WorkloadChange:
    workload: str
    weight: float
    base: Side
    now: Side
    changed_result: str
    """How an output differs from the base's by more than the precision rule allows. Empty if none does."""
    speedup: float | None
    regression: bool
    lines: tuple[LineChange, ...]
    """Those that changed, the largest change of time first."""


@dataclass(frozen=True)
class Comparison:
    commit: str
    repository: Path
    source: Path
    """The kernel's main file."""
    chip: str
    max_regression: float
    workloads: tuple[WorkloadChange, ...]
    new_findings: tuple[Finding, ...]
    fixed_findings: tuple[Finding, ...]
    """At their lines in the base."""
    old_findings: tuple[Finding, ...]
    notes: tuple[str, ...]

    @property
    def speedup(self) -> float | None:
        """The weighted geometric mean, over the workloads that both sides ran."""
        timed = [(one.weight, one.speedup) for one in self.workloads if one.speedup]
        logarithm = sum(weight * math.log(speedup) for weight, speedup in timed)
        return math.exp(logarithm / sum(weight for weight, _ in timed)) if timed else None

    @property
    def failures(self) -> list[str]:
        counts = {
            "new error": sum(one.severity == "error" for one in self.new_findings),
            "changed result": sum(bool(one.changed_result) for one in self.workloads),
            "regression": sum(one.regression for one in self.workloads),
        }
        return [f"{count} {what}{'s' * (count > 1)}" for what, count in counts.items() if count]
