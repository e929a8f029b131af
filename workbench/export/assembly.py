"""From a study to a verified `TunedConfig`."""

from collections.abc import Sequence

from workbench.export.builds import agreed_constants
from workbench.export.config import TunedConfig, TunedWorkload
from workbench.export.ranges import Ranges
from workbench.export.verifier import Verifier
from workbench.export.winner import Times
from workbench.tuning.judging import scoring
from workbench.tuning.results import NO_REFERENCE, OUR_TILER
from workbench.tuning.trial import Trial


def tuned_config(verifier: Verifier, winner: Trial, notes: Sequence[str], found: Ranges) -> TunedConfig:
    study, space = verifier.study, verifier.space
    checks = verifier.passed(winner, space.workloads).values()
    times = Times.of(verifier, winner)
    tuned_us, default_us, weights = (
        scoring.latencies(times.tuned),
        scoring.latencies(times.default),
        scoring.weights(space),
    )
    latency_us = scoring.geometric_mean(tuned_us, weights)
    workloads = [
        TunedWorkload(
            name=workload.name,
            role=workload.role,
            parameters=dict(workload),
            latency_us=tuned_us[workload.name],
            default_latency_us=default_us.get(workload.name),
            ub_bytes=times.tuned[workload.name].ub_bytes,
        )
        for workload in space.workloads
    ]
    config = space.grid.config(winner.knobs)
    waived = {one.kind for check in checks for one in check.result.findings if one.waived}
    return TunedConfig(
        format=2,
        space=space.name,
        chip=space.chip.name,
        family=space.chip.family,
        soc_names=list(space.chip.soc_names),
        backend=space.backend,
        measured=study.measured,
        timing="measured" if study.measured else "simulated",
        source_hash=times.source_hash,
        versions=dict(times.versions),
        verified_with=verifier.versions,
        l2=space.file.l2,
        waived=sorted({*winner.waived, *waived, *found.waived}),
        knobs=dict(config.active),
        constants={**config.constants, **agreed_constants([one for check in checks for one in check.plan.builds])},
        latency_us=latency_us,
        ub_bytes=max(workload.ub_bytes for workload in workloads),
        speedup=scoring.geometric_mean(default_us, weights) / latency_us
        if weights.keys() <= default_us.keys()
        else None,
        ranges=found.ranges,
        notes=[
            *notes,
            *times.notes,
            *found.notes,
            *([OUR_TILER] if study.manifest.uses_our_tiler else []),
            *([] if study.has_reference else [NO_REFERENCE]),
        ],
        workloads=workloads,
    )
