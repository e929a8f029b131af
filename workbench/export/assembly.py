"""From a study to a verified `TunedConfig`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from workbench.export.config import ShapeRange, TunedConfig, TunedWorkload
from workbench.export.partition import Partitioner
from workbench.export.shapes import Box, boxes_of
from workbench.export.verifier import Check, NotVerified, Verifier
from workbench.hosts.config import Value
from workbench.tuning.judging import scoring
from workbench.tuning.trial import Result, Trial


def tuned_config(verifier: Verifier, winner: Trial, *, split: bool) -> TunedConfig:
    """With `split`, other trials may take the ranges of shapes where they beat the winner."""
    study, space = verifier.study, verifier.study.space
    if winner.status != "ok":
        raise NotVerified(f"Trial {winner.number} is {winner.status}, so it is not exported. {winner.reason}")
    # The study's times are the ones to report, but passing is established anew.
    rerun = {name: check.result for name, check in verifier.passed(winner, space.workloads).items()}
    results = {**rerun, **winner.results}
    ranges = _Ranges(verifier, winner)
    if winner.reason:
        ranges.notes.append(f"Trial {winner.number} does not meet the objective. {winner.reason}")
    if space.file.export.exact is None and 0 < sum("dtype" in one for one in space.workloads) < len(space.workloads):
        ranges.notes.append(
            "The ranges ignore `dtype`, which some workloads lack. Give its default under [parameters]."
        )
    for box in boxes_of(space):
        ranges.cover(box, Partitioner(study).partition(box) if split else [(box, winner)])

    times, default = scoring.latencies(results), study.trials[0]
    latency_us = scoring.geometric_mean(times, scoring.weights(space))
    workloads = [
        TunedWorkload(
            name=workload.name,
            role=workload.role,
            parameters=dict(workload),
            latency_us=times[workload.name],
            default_latency_us=scoring.latencies(default.results).get(workload.name),
            ub_bytes=results[workload.name].ub_bytes,
        )
        for workload in space.workloads
    ]
    return TunedConfig(
        space=space.name,
        chip=space.chip.name,
        family=space.chip.family,
        soc_names=list(space.chip.soc_names),
        backend=space.backend,
        measured=study.measured,
        timing="measured" if study.measured else "simulated",
        source_hash=study.manifest.sources.digest,
        versions=study.manifest.versions,
        l2=space.file.l2,
        waived=sorted({*winner.waived, *ranges.waived}),
        knobs=dict(winner.knobs),
        constants=dict(space.grid.config(winner.knobs).constants),
        latency_us=latency_us,
        ub_bytes=max(workload.ub_bytes for workload in workloads),
        speedup=default.latency_us / latency_us if default.latency_us else None,
        ranges=ranges.ranges,
        notes=ranges.notes,
        workloads=workloads,
    )


@dataclass
class _Ranges:
    verifier: Verifier
    winner: Trial
    ranges: list[ShapeRange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    waived: set[str] = field(default_factory=set)
    keys: list[Mapping[str, Value]] = field(default_factory=list)

    def cover(self, whole: Box, parts: list[tuple[Box, Trial]]) -> None:
        kept = [(box, trial if self._beats_winner(trial, box) else self.winner) for box, trial in parts]
        if all(trial is self.winner for _, trial in kept):
            kept = [(whole, self.winner)]
        for box, trial in kept:
            self._settle(box, trial)

    def _beats_winner(self, rival: Trial, box: Box) -> bool:
        """The partition saw only the search workloads. This is on all of the box's."""
        if rival.number == self.winner.number:
            return False
        try:
            theirs, ours = (self._results(trial, box) for trial in (rival, self.winner))
        except NotVerified:
            return False
        study = self.verifier.study
        if scoring.Standings().after(study.trials[0]).objection(study.space, theirs):
            return False
        weights = {workload.name: workload.weight for workload in box.workloads if workload.role != "holdout"}
        rival_us, winner_us = (scoring.geometric_mean(scoring.latencies(one), weights) for one in (theirs, ours))
        return rival_us < winner_us

    def _results(self, trial: Trial, box: Box) -> dict[str, Result]:
        return {name: check.result for name, check in self.verifier.passed(trial, box.workloads).items()}

    def _settle(self, box: Box, chosen: Trial) -> None:
        """Fall back on the winner, then on the default, then on the tuned shapes alone."""
        default = self.verifier.study.trials[0]
        fallbacks = {trial.number: trial for trial in (chosen, self.winner, *([default] if default.can_win else []))}
        failures = []
        for trial in fallbacks.values():
            try:
                self._add(box, trial)
            except NotVerified as failure:
                failures.append(str(failure))
            else:
                self.notes += [f"{failure} That range uses trial {trial.number}." for failure in failures[:1]]
                return
        self.notes.append(f"{failures[0]} No fallback passes either, so only the tuned shapes of that range match.")
        for point in box.points():
            self._add(point, chosen)

    def _add(self, box: Box, trial: Trial) -> None:
        probes = self.verifier.probes(box)
        space, workloads = self.verifier.study.space, [*box.workloads, *probes]
        checks = self.verifier.passed(trial, workloads)
        results = {name: check.result for name, check in checks.items()}
        if trial.can_win and (objection := scoring.Standings().objection(space, results)):
            raise NotVerified(f"Trial {trial.number} breaks the objective on {objection}")
        if box.probes() and not probes:
            self.notes.append(
                f"The operator refused every untuned shape tried from {box.named(box.low)} to {box.named(box.high)}."
            )
        constants = dict(space.grid.config(trial.knobs).constants)
        if constants not in self.keys:
            self.keys.append(constants)
        self.waived |= {one.kind for result in results.values() for one in result.findings if one.waived}
        shapes = sorted({box.shape_of(workload) for workload in workloads if workload.name in checks})
        self.ranges.append(
            ShapeRange(
                exact=dict(box.exact),
                low=box.named(box.low),
                high=box.named(box.high),
                max_elements=box.max_elements,
                trial=trial.number,
                knobs=dict(trial.knobs),
                constants=constants,
                tiling_key=self.keys.index(constants),
                blocks=_blocks(checks),
                most_blocks=max(max(check.blocks) for check in checks.values()),
                ub_bytes=max(result.ub_bytes + result.scratch_bytes for result in results.values()),
                verified=[box.named(shape) for shape in shapes],
            )
        )


def _blocks(checks: Mapping[str, Check]) -> int:
    """Not the `blocks` knob, which a tiling function may cut down for a small shape."""
    launched = {blocks for check in checks.values() for blocks in check.blocks}
    return launched.pop() if len(launched) == 1 else 0
