"""The shapes on which a patch is verified."""

import math
from collections.abc import Iterator

from workbench.export.shapes import boxes_of
from workbench.export.verifier import NotVerified, Verifier
from workbench.hosts.workload import Workload
from workbench.tuning.trial import Trial


def verified_workloads(verifier: Verifier, trial: Trial) -> tuple[list[Workload], list[str]]:
    """The tuned ones and the probes that pass, and notes. The source holds for every shape, so none may newly fail."""
    workloads, failures = {workload.name: workload for workload in verifier.space.workloads}, {}
    for probe in verifier.ahead(trial, _probes(verifier, trial)):
        if (tuned := verifier.check(trial, probe)) is None:
            continue
        if tuned.result.status == "ok":
            workloads[probe.name] = probe
        elif (untuned := verifier.check(verifier.default, probe)) and untuned.result.status == "ok":
            raise NotVerified(
                f"Trial {trial.number} is {tuned.result.status} on {probe.name}, which the default passes. "
                f"{tuned.result.reason} Add that workload and tune again, or export a header, which can fall back."
            )
        elif tuned.result.status != "infeasible":
            failures[probe.name] = f"On {probe.name} it is {tuned.result.status}. {tuned.result.reason}"
    count = f"Untuned shapes that fail with the patch and without it: {len(failures)}."
    return list(workloads.values()), [f"{count} {first}" for first in list(failures.values())[:1]]


def _probes(verifier: Verifier, trial: Trial) -> Iterator[Workload]:
    for box in boxes_of(verifier.space):
        smallest = min(map(box.shape_of, box.workloads), key=math.prod)
        below = box.within(tuple(min(extent, 1) for extent in smallest), smallest)
        yield from (*verifier.probes(trial, box), *verifier.probes(trial, below))
