"""The record of one config over a study's workloads."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from workbench.chips.accuracy import Bound
from workbench.chips.hardware import HARDWARE
from workbench.hosts.config import Value
from workbench.launch.run import Finding, Run, Status

TrialStatus = Status | Literal["pruned"]
MAX_FINDINGS = 10
OUTSIDE = -1
"""The number of a default that narrowing has left out. It is run to compare with, and is not one of the trials."""
# Studies from before the status `aborted` hold the machine's faults as compile errors and crashes, in these words.
_ABORTED_BEFORE = re.compile(
    r"killed by signal|signal terminated program|terminated with signal|unable to execute command|failed due to signal"
    r"|internal compiler error|compiler did not finish|out of memory|memory exhausted|Cannot allocate memory"
    r"|MemoryError|std::bad_alloc|cannot map the tensors|Disk quota exceeded|\bPCH\b|precompiled header"
    r"|no report \(status -|worker died with exit code -(?:9|15)\b|(?:kernel|libwbsim)\.so: "
)


@dataclass(frozen=True)
class Result:
    """What a study keeps of one workload's run."""

    status: Status
    latency_us: float | None = None
    lower_bound_us: float | None = None
    ub_bytes: int = 0
    scratch_bytes: int = 0
    assumed_share: float = 0.0
    """The share of simulated time that rests on assumed chip parameters."""
    findings: tuple[Finding, ...] = ()
    p90_us: float | None = None
    """Of a measured run, as is the simulated time of its pre-check."""
    simulated_us: float | None = None
    bound: Bound | None = None
    cube_bytes: Mapping[str, int] = field(default_factory=dict, hash=False)
    """Its use of each memory but UB, by name."""

    @classmethod
    def of(cls, run: Run) -> "Result":
        errors_first = sorted(run.findings, key=lambda finding: (finding.severity != "error", not finding.waived))
        return cls(
            status=run.status,
            latency_us=run.latency_us,
            lower_bound_us=run.lower_bound_us,
            ub_bytes=run.ub_bytes,
            scratch_bytes=run.scratch_bytes,
            assumed_share=run.breakdown.assumed_share if run.breakdown else 0.0,
            findings=tuple(errors_first[:MAX_FINDINGS]),
            p90_us=run.measurement.p90_us if run.measurement else None,
            simulated_us=run.measurement.simulated_us if run.measurement else None,
            bound=run.bound,
            cube_bytes={
                name: use.total_bytes for name, use in run.memories.items() if name != "UB" and use.total_bytes
            },
        )

    def used_bytes(self, memory: str) -> int:
        return self.ub_bytes if memory == "UB" else self.cube_bytes.get(memory, 0)

    @property
    def aborted(self) -> bool:
        """The machine did not let it finish, so it says nothing about the config."""
        if self.status not in ("compile_error", "crash"):
            return self.status == "aborted"
        return any(not finding.line and _ABORTED_BEFORE.search(finding.message) for finding in self.findings)

    @property
    def reason(self) -> str:
        """The first error, with its place."""
        for finding in self.findings:
            if finding.severity == "error":
                return f"{finding.file}:{finding.line}: {finding.message}" if finding.line else finding.message
        return ""


@dataclass(frozen=True)
class Trial:
    """One config, run on a study's workloads."""

    number: int
    knobs: Mapping[str, Value]
    """The knobs that apply."""
    status: TrialStatus
    """That of the first workload to fail, or `pruned` for a trial that was stopped because it could not win."""
    measured: bool
    latency_us: float | None = None
    """The weighted geometric mean over the search workloads. None unless the status is `ok`."""
    ub_bytes: int = 0
    """The most that any search workload declared."""
    reason: str = ""
    """Why it cannot win. An `ok` trial has one if it is over a cap or regresses."""
    results: Mapping[str, Result] = field(default_factory=dict, repr=False)
    """By workload. Those after a failure are missing."""
    confirmed: bool = False
    """It has also been through the other workloads, and has been run again."""
    flaky: bool = False
    """It passed a workload once and failed it on a repeat."""
    duration_s: float = field(default=0.0, compare=False, repr=False)
    """Host time spent on it."""
    cube_bytes: Mapping[str, int] = field(default_factory=dict, repr=False)
    """As `ub_bytes`, for each other memory that it used, by name."""

    def used_bytes(self, memory: str) -> int:
        """The most of this memory, such as "UB" or "L1", that any search workload used."""
        name = HARDWARE.memory_name(memory)
        return self.ub_bytes if name == "UB" else self.cube_bytes.get(name, 0)

    @property
    def can_win(self) -> bool:
        return self.status == "ok" and not self.reason

    def peak_bytes(self, memory: str) -> int:
        """As `used_bytes`, but over every workload that it ran. A cap holds for all of them."""
        return max((self.used_bytes(memory), *(result.used_bytes(memory) for result in self.results.values())))

    @property
    def outcome(self) -> str:
        """The status, except that a correct trial which cannot win is not called `ok`."""
        return "ruled out" if self.status == "ok" and not self.can_win else self.status

    @property
    def aborted(self) -> bool:
        """The machine cut it short, so its config is not ruled out. A resumed search tries it again."""
        return next((result.aborted for result in self.results.values() if result.status != "ok"), False)

    @property
    def waived(self) -> tuple[str, ...]:
        """The kinds of error that it has, and that the space accepts."""
        return tuple(sorted({one.kind for result in self.results.values() for one in result.findings if one.waived}))
