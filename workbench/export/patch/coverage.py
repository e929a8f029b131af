"""The shapes on which a patch is verified."""

import math

from workbench.export.shapes import boxes_of
from workbench.export.verifier import NotVerified, Verifier
from workbench.hosts.workload import Workload
from workbench.tuning.trial import Trial


def verified_workloads(verifier: Verifier, trial: Trial) -> list[Workload]:
    """The tuned ones, and the probes that pass. The source holds for every shape, so none may newly fail."""
    workloads = {workload.name: workload for workload in verifier.space.workloads}
    for box in boxes_of(verifier.space):
        smallest = min(map(box.shape_of, box.workloads), key=math.prod)
        below = box.within(tuple(min(extent, 1) for extent in smallest), smallest)
        for probe in (*verifier.probes(trial, box), *verifier.probes(trial, below)):
            tuned = verifier.check(trial, probe)
            if tuned and tuned.result.status == "ok":
                workloads[probe.name] = probe
            elif tuned and (untuned := verifier.check(verifier.default, probe)) and untuned.result.status == "ok":
                raise NotVerified(
                    f"Trial {trial.number} is {tuned.result.status} on {probe.name}, which the default passes. "
                    f"{tuned.result.reason} Add that workload and tune again, or export a header, which can fall back."
                )
    return list(workloads.values())
