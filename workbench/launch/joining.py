"""One record for several runs that followed each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from workbench.launch.findings import Spot, status_of
from workbench.launch.run import Breakdown, CoreTime, Finding, LineTime, Measurement, Run


def joined(runs: Sequence[Run]) -> Run:
    """Times and traffic add up. The use of a core's memories is that of the run which used most. It has no outputs."""
    return replace(reduce(_both, runs), outputs=(), stores=())


def _both(first: Run, second: Run) -> Run:
    findings = _once_each([*first.findings, *second.findings])
    fullest = max(first, second, key=lambda run: run.ub_bytes + run.scratch_bytes)
    memories = {
        name: max(
            (run.memories[name] for run in (first, second) if name in run.memories), key=lambda use: use.total_bytes
        )
        for name in {**first.memories, **second.memories}
    }
    run = replace(fullest, status=status_of(findings), findings=findings, log=first.log + second.log, memories=memories)
    if not (first.latency_us and second.latency_us):
        return replace(run, latency_us=None, breakdown=None, measurement=None, bound=None, past_error=None)
    times_us = first.latency_us, second.latency_us
    longer = first if times_us[0] >= times_us[1] else second
    return replace(
        run,
        latency_us=sum(times_us),
        bound=longer.bound,
        past_error=longer.past_error,
        lower_bound_us=(first.lower_bound_us or 0) + (second.lower_bound_us or 0),
        breakdown=first.breakdown and second.breakdown and _breakdown(first.breakdown, second.breakdown, *times_us),
        measurement=first.measurement and second.measurement and _measurement(first.measurement, second.measurement),
    )


def _once_each(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    kept: dict[Spot, Finding] = {}
    for one in findings:
        if known := kept.get(Spot.of(one)):
            one = replace(
                known,
                count=known.count + one.count,
                saving_us=known.saving_us and known.saving_us + (one.saving_us or 0),
            )
        kept[Spot.of(one)] = one
    return tuple(kept.values())


def _measurement(first: Measurement, second: Measurement) -> Measurement:
    samples_us = tuple(map(sum, zip(first.samples_us, second.samples_us, strict=False)))
    simulated_us = first.simulated_us and second.simulated_us and first.simulated_us + second.simulated_us
    return Measurement(first.timer, first.l2, samples_us, float(np.percentile(samples_us, 90)), simulated_us)


def _breakdown(first: Breakdown, second: Breakdown, first_us: float, second_us: float) -> Breakdown:
    cores = {one.core: one for one in first.cores}
    for one in second.cores:
        before = cores.get(one.core, CoreTime(one.core, first_us + one.start_us, 0, {}, one.kind))
        cores[one.core] = replace(before, end_us=first_us + one.end_us, busy_us=_added(before.busy_us, one.busy_us))
    having = Counter(pipe for core in cores.values() for pipe in core.busy_us)
    lines: dict[tuple[str, int], LineTime] = {}
    for part in (first, second):
        had = Counter(pipe for core in part.cores for pipe in core.busy_us)
        for line in part.lines:
            known = lines.get((line.file, line.line), LineTime(line.file, line.line, 0, {}))
            busy_us = {pipe: time_us * had[pipe] / having[pipe] for pipe, time_us in line.busy_us.items()}
            lines[line.file, line.line] = replace(
                known, calls=known.calls + line.calls, busy_us=_added(known.busy_us, busy_us)
            )
    later = (replace(one, start_us=first_us + one.start_us, end_us=first_us + one.end_us) for one in second.timeline)
    return Breakdown(
        cores=tuple(cores.values()),
        lines=tuple(sorted(lines.values(), key=lambda line: -sum(line.busy_us.values()))),
        instructions=dict(Counter(first.instructions) + Counter(second.instructions)),
        read_bytes=first.read_bytes + second.read_bytes,
        written_bytes=first.written_bytes + second.written_bytes,
        assumed_share=(first.assumed_share * first_us + second.assumed_share * second_us) / (first_us + second_us),
        shadow_bytes=max(first.shadow_bytes, second.shadow_bytes),
        timeline=(*first.timeline, *later),
        timeline_truncated=first.timeline_truncated or second.timeline_truncated,
        least_cube_us=first.least_cube_us + second.least_cube_us,
    )


def _added(*parts: Mapping[str, float]) -> dict[str, float]:
    total: defaultdict[str, float] = defaultdict(float)
    for pipe, time_us in (item for part in parts for item in part.items()):
        total[pipe] += time_us
    return dict(total)
