"""Why is it slow? Each suspect line is simulated again as if fixed, and the difference is the saving."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from workbench.backends.sim.job import WhatIf
from workbench.backends.sim.report import Site
from workbench.chips import Chip
from workbench.launch.findings import finding
from workbench.launch.run import Finding, Run

MOST_SUSPECTS = 8
LEAST_SAVING = 0.01  # of the latency
TINY_TRANSFER_BYTES = 512
_FLAGS_FOR_BARRIER, _NO_BANK_CONFLICT, _WHOLE_TRANSFERS = 1, 2, 3


@dataclass(frozen=True)
class _Suspect:
    kind: str
    message: str
    what_if: WhatIf
    likely_ns: float
    """A rough cost over all cores, which only picks the lines to simulate."""


def advise(run: Run, sites: Sequence[Site], chip: Chip, latency_if: Callable[[WhatIf], float]) -> list[Finding]:
    """Advice for a run that finished, the largest saving first."""
    assert run.latency_us and run.breakdown
    least_us = LEAST_SAVING * run.latency_us
    cores = len(run.breakdown.cores)
    suspects = sorted(
        (item for site in sites for item in _suspects(site, chip, cores)), key=lambda item: -item.likely_ns
    )
    advice = list(_imbalance(run))
    for suspect in suspects[:MOST_SUSPECTS]:
        is_needless = suspect.kind == "needless_barrier"
        if not is_needless and suspect.likely_ns / 1e3 < least_us:
            continue
        saving_us = max(0.0, run.latency_us - latency_if(suspect.what_if))
        if is_needless or saving_us >= least_us:
            advice.append(
                _advice(run, suspect.kind, suspect.message, saving_us, suspect.what_if.file, suspect.what_if.line)
            )
    return sorted(advice, key=lambda item: -(item.saving_us or 0))


def _advice(run: Run, kind: str, message: str, saving_us: float, file: str = "", line: int = 0) -> Finding:
    text = f"{message} {saving_us:.3g} us of {run.latency_us:.4g} us (simulated)"
    return finding(kind, text, file=file, line=line, saving_us=saving_us)


def _suspects(site: Site, chip: Chip, cores: int) -> Iterator[_Suspect]:
    if site.full_barriers:
        needed = [_narrower(*pair) for pair in site.needed_flags]
        yield _Suspect(
            "barrier_could_be_flag" if needed else "needless_barrier",
            f"this barrier stops every pipe, where {' and '.join(needed)} would do; that saves"
            if needed
            else "this barrier orders nothing; removing it saves",
            WhatIf(_FLAGS_FOR_BARRIER, site.file, site.line, site.needed_flags),
            site.full_barriers * chip.load_latency_ns,
        )
    if site.conflict_cycles:
        yield _Suspect(
            "bank_conflict",
            "the operands of this call collide in UB's banks; without the conflict it saves",
            WhatIf(_NO_BANK_CONFLICT, site.file, site.line),
            site.conflict_cycles / chip.clock_mhz * 1e3,
        )
    if site.transfers >= 4 * cores and site.transfer_bytes < TINY_TRANSFER_BYTES * site.transfers:
        yield _Suspect(
            "tiny_transfers",
            f"{site.transfers} transfers here average {site.transfer_bytes / site.transfers:.0f} B; "
            "merging them saves up to",
            WhatIf(_WHOLE_TRANSFERS, site.file, site.line),
            sum(site.busy_ns.values()),
        )


def _narrower(source: str, waiter: str) -> str:
    return f"PipeBarrier<PIPE_{source}>" if source == waiter else f"a {source}_{waiter} flag"


def _imbalance(run: Run) -> Iterator[Finding]:
    """Goes by each core's busiest pipe, which waiting at SyncAll does not even out."""
    assert run.latency_us and run.breakdown and run.lower_bound_us
    cores = run.breakdown.cores
    work_us = [max(core.busy_us.values()) for core in cores]
    most_us = max(work_us)
    alike_us = [us for us, core in zip(work_us, cores, strict=True) if core.kind == cores[work_us.index(most_us)].kind]
    mean_us = sum(alike_us) / len(alike_us)
    saving_us = min(most_us - mean_us, run.latency_us - run.lower_bound_us)
    if most_us > 1.25 * mean_us and saving_us >= 0.1 * run.latency_us:
        message = (
            f"core {work_us.index(most_us)} is busy for {most_us:.3g} us, and the mean core for {mean_us:.3g} us; "
            "an even split saves up to"
        )
        yield _advice(run, "unbalanced_cores", message, saving_us)
