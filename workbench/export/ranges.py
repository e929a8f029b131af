"""The verified config for each range of shapes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from workbench.export.builds import agreed_constants, distinct, keys_of
from workbench.export.config import ShapeRange
from workbench.export.cutting import Cutter, deciding_parameters
from workbench.export.partition import Partitioner
from workbench.export.probes import probe_shapes
from workbench.export.shapes import Box, boxes_of
from workbench.export.verifier import NotVerified, Verifier
from workbench.tuning.judging import scoring
from workbench.tuning.trial import Trial


@dataclass
class Ranges:
    """Ranges, and what verifying them found."""

    ranges: list[ShapeRange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    waived: set[str] = field(default_factory=set)

    def add(self, other: "Ranges") -> None:
        self.ranges += other.ranges
        self.notes += [note for note in other.notes if note not in self.notes]
        self.waived |= other.waived


def verified_ranges(verifier: Verifier, winner: Trial, *, split: bool) -> Ranges:
    """With `split`, other trials may take the ranges of shapes where they beat the winner."""
    space, found = verifier.space, Ranges()
    try:
        deciding = deciding_parameters(verifier, winner)
    except NotVerified as failure:
        return Ranges(notes=[str(failure)])
    found.notes += [f"The key or a constant depends on `{name}`, so the ranges select by it too." for name in deciding]
    if space.file.export.exact is None and 0 < sum("dtype" in one for one in space.workloads) < len(space.workloads):
        found.notes.append("The ranges ignore `dtype`, which some workloads lack. Give its default under [parameters].")
    for whole in boxes_of(space, deciding):
        for box, trial in _parts_by_trial(verifier, winner, whole) if split else [(whole, winner)]:
            found.add(_settled(verifier, box, trial, winner))
    return found


def _parts_by_trial(verifier: Verifier, winner: Trial, whole: Box) -> list[tuple[Box, Trial]]:
    """The box, cut wherever another trial is faster than the winner."""
    parts = Partitioner(verifier.study, winner).partition(whole)
    kept = [(box, trial if _beats(verifier, trial, winner, box) else winner) for box, trial in parts]
    return [(whole, winner)] if all(trial is winner for _, trial in kept) else kept


def _beats(verifier: Verifier, rival: Trial, winner: Trial, box: Box) -> bool:
    """The partition saw only the search workloads. This is on all of the box's."""
    try:
        if rival.number == winner.number or verifier.confirm(rival, box.workloads):
            return False
    except NotVerified:
        return False
    weights = {workload.name: workload.weight for workload in box.workloads if workload.role != "holdout"}
    times = (scoring.latencies(verifier.results(trial, box.workloads)) for trial in (rival, winner))
    rival_us, winner_us = (scoring.geometric_mean(one, weights) for one in times)
    return rival_us < winner_us


def _settled(verifier: Verifier, box: Box, chosen: Trial, winner: Trial) -> Ranges:
    """Fall back on the winner, then on the default, then on the tuned shapes alone."""
    fallbacks = [chosen, winner, *([verifier.default] if verifier.default.can_win else [])]
    failures: list[str] = []
    for trial in fallbacks:
        found = Ranges(notes=[f"{failure} That range uses trial {trial.number}." for failure in failures[:1]])
        try:
            for part in _parts_by_build(verifier, box, trial):
                found.add(part)
        except NotVerified as failure:
            failures.append(str(failure))
        else:
            return found
    found = Ranges(notes=[f"{failures[0]} No fallback passes either, so only the tuned shapes of that range match."])
    for point in box.points():
        try:
            found.add(_verified(verifier, point, chosen))
        except NotVerified as failure:
            found.notes.append(f"{failure} That shape is left out.")
    return found


def _parts_by_build(verifier: Verifier, box: Box, trial: Trial) -> Iterator[Ranges]:
    parts, is_whole = Cutter(verifier, trial).cut(box)
    if not is_whole:
        cause = f"The tiling key or the build changes too often over {box} for ranges to follow"
        yield Ranges(notes=[f"{cause}, so only the shapes at or near the tuned ones match."])
    yield from (_verified(verifier, part, trial) for part in parts)


def _verified(verifier: Verifier, box: Box, trial: Trial) -> Ranges:
    space, probes = verifier.space, verifier.probes(trial, box)
    workloads = [*box.workloads, *probes]
    checks = verifier.passed(trial, workloads)
    if not checks:
        return Ranges()
    results = {name: check.result for name, check in checks.items()}
    if trial.can_win and (objection := scoring.Standings().objection(space, results)):
        raise NotVerified(f"Trial {trial.number} breaks the objective on {objection}")
    keys = {name: keys_of(check.plan.builds) for name, check in checks.items()}
    first = next(iter(keys))
    if other := next((name for name in keys if keys[name] != keys[first]), None):
        raise NotVerified(f"Trial {trial.number} has the keys {keys[first]} on {first}, but {keys[other]} on {other}.")

    notes = []
    if checks.keys().isdisjoint(one.name for one in probes) and probe_shapes(box, ()):
        notes.append(f"The operator refused every untuned shape tried over {box}.")
    if len(keys[first]) > 1:
        notes.append("The launches of a range have different keys. `tiling_key` is the first, and `kernels` has all.")
    builds = distinct(build for check in checks.values() for build in check.plan.builds)
    # Not the `blocks` knob, which a tiling function may cut down for a small shape.
    blocks = {count for check in checks.values() for count in check.plan.blocks}
    config = space.grid.config(trial.knobs)
    shapes = sorted({box.shape_of(workload) for workload in workloads if workload.name in checks})
    found = ShapeRange(
        exact=dict(box.exact),
        low=box.named(box.low),
        high=box.named(box.high),
        max_elements=box.max_elements,
        trial=trial.number,
        knobs=dict(config.active),
        constants={**config.constants, **agreed_constants(builds)},
        tiling_key=next((build.tiling_key for build in builds if build.tiling_key is not None), 0),
        kernels=builds,
        blocks=max(blocks) if len(blocks) == 1 else 0,
        most_blocks=max(blocks),
        ub_bytes=max(result.ub_bytes + result.scratch_bytes for result in results.values()),
        verified=[box.named(shape) for shape in shapes],
    )
    return Ranges([found], notes, {one.kind for result in results.values() for one in result.findings if one.waived})
