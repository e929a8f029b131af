"""A sweep's results."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter

from workbench import bundled
from workbench.chips.hardware import HARDWARE
from workbench.errors import WorkbenchError
from workbench.hosts.workload import Role
from workbench.launch.findings import Spot, is_fault
from workbench.launch.run import Finding, Run
from workbench.space.accepted import spots
from workbench.space.space import Space
from workbench.tuning.judging import agreement, scoring
from workbench.tuning.judging.doubt import Doubt, doubt
from workbench.tuning.judging.finals import Finals
from workbench.tuning.judging.gains import TRUSTED_IN_SIMULATION, Gains, distrust
from workbench.tuning.judging.sensitivity import Sensitivity
from workbench.tuning.store.folder import DATABASE, MANIFEST, StudyFolder, load
from workbench.tuning.store.manifest import Manifest
from workbench.tuning.trial import OUTSIDE, Trial

PROVED = "proved"
OUTSIDE_DEFAULT = "outside_default"

NO_REFERENCE = "There is no `reference`, so outputs are compared with the untouched source's, which may be wrong."
OUR_TILER = (
    "The default's Matmul tiling comes from the workbench's own tiler. CANN's would choose another, so a gain over "
    "this default is not a gain over CANN's."
)
SLOWER = "The best trial is slower than the default, whose values the search leaves out."
NO_VALUES = "Trials ran without values, so only the outputs of the confirmed ones were verified."


class StaleStudy(WorkbenchError):
    """Something that the results depend on has changed."""

    def __init__(self, folder: Path, changes: list[str], advice: str) -> None:
        shown = [*changes[:8], *([f"and {len(changes) - 8} more"] if len(changes) > 8 else [])]
        listing = "".join(f"\n  - {change}" for change in shown)
        super().__init__(f"The study in {folder} is stale. What changed since it ran:{listing}\n{advice}")
        self.changes = shown


@dataclass(frozen=True, eq=False)
class Results:
    """What a study's folder held at one moment, and what follows from it."""

    path: Path
    space: Space = field(repr=False)
    manifest: Manifest = field(repr=False)
    trials: tuple[Trial, ...] = field(default=(), repr=False)
    notes: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Read a study from its folder, even while a search writes to it."""
        folder = StudyFolder(Path(path).expanduser().resolve())
        manifest = folder.read_manifest()
        trials, notes = folder.read()
        return cls(folder.path, manifest.to_space(folder.path), manifest, tuple(trials), notes)

    @property
    def measured(self) -> bool:
        """True when its latencies come from a card, False when they are simulated."""
        return self.manifest.measured

    @property
    def default(self) -> Trial | None:
        """What speed-ups are against. It is trial 0, unless narrowing left it out: then it is not among `trials`."""
        return self._outside_default or (self.trials[0] if self.trials else None)

    @property
    def default_and_trials(self) -> tuple[Trial, ...]:
        return (outside, *self.trials) if (outside := self._outside_default) else self.trials

    @property
    def _outside_default(self) -> Trial | None:
        record = self.notes.get(OUTSIDE_DEFAULT)
        return load(record) if record and record["knobs"] == self.space.grid.real_default.active else None

    @property
    def best(self) -> Trial | None:
        """The fastest trial that can win. In a search that has not ended it only leads: see its `confirmed`."""
        return scoring.winner(self.trials)

    @property
    def caveat(self) -> str:
        """What to say beside `best` while it is unconfirmed."""
        if self.best is None or self.best.confirmed:
            return ""
        cap = "" if self.space.objective.ub_cap_bytes is None else " need more than the cap,"
        return (
            f"Trial {self.best.number} leads, but is unconfirmed: it may yet fail,{cap} or be slower, on the other "
            "workloads. A search confirms it when it runs to its end, and so does an export."
        )

    @property
    def memory(self) -> str:
        """The memory that its front and its summaries weigh: the objective's, else UB, or L1 for the cube alone."""
        return scoring.main_memory(self.space, self.trials)

    @property
    def memories(self) -> list[str]:
        """`memory`, and then the others that any trial used."""
        used = (name for name in HARDWARE.memories if any(trial.used_bytes(name) for trial in self.trials))
        return list(dict.fromkeys([self.memory, *used]))

    @property
    def pareto_front(self) -> list[Trial]:
        """The trials that no other beats on both latency and the use of `memory`, fastest first."""
        return scoring.pareto_front(self.trials, self.memory)

    @property
    def exhausted(self) -> bool:
        """Every legal config has been tried, to its end."""
        note = self.notes.get("exhausted")
        # Earlier versions noted `true` also when they gave up on a space that is too large to list.
        is_proved = note == PROVED or (note is True and self.space.grid.points is not None)
        return is_proved and not any(trial.aborted for trial in self.trials)

    @property
    def none_found(self) -> bool:
        """The search ended because it found no other legal config, in a space too large to prove that none is left."""
        return self.notes.get("none_found_after") == len(self.trials)

    @property
    def sensitivity(self) -> Sensitivity | None:
        """Whether the winner holds when assumed costs are halved and doubled. None if measured, or not yet known."""
        if not self.notes.get("sensitivity") or self.best is None or any(trial.aborted for trial in self.trials):
            return None
        found = TypeAdapter(Sensitivity).validate_python(self.notes["sensitivity"])
        return found if (found.winner, found.trials) == (self.best.number, len(self.trials)) else None

    @property
    def doubt(self) -> Doubt | None:
        """Whether the gain is beyond the simulator's past errors. None if measured, or if there is next to no gain."""
        best, speedup = self.best, self.speedup
        if self.measured or best is None or speedup is None or speedup < TRUSTED_IN_SIMULATION:
            return None
        return doubt(self.space, self.default_and_trials[0], best, speedup)

    @property
    def gains(self) -> Gains | None:
        """The gain from each of the winner's changes. None if measured, or not yet known."""
        if not self.notes.get("gains") or self.best is None:
            return None
        found = TypeAdapter(Gains).validate_python(self.notes["gains"])
        return found if found.winner == self.best.number else None

    @property
    def remarks(self) -> list[str]:
        """How far to believe the best trial's gain, and what it was held to."""
        waived = self.best.waived if self.best else ()
        own = sorted({fault.kind for fault in self.own_faults}.intersection(waived))
        others = ", ".join(kind for kind in waived if kind not in own)
        remarks = (
            distrust(self.speedup, self.measured),
            self.default is not None and self.default.number == OUTSIDE and (self.speedup or 1) < 1 and SLOWER,
            self.manifest.uses_our_tiler and OUR_TILER,
            "" if self.has_reference else NO_REFERENCE,
            "" if self.space.file.values or self.measured else NO_VALUES,
            own and f"It has errors, and the untouched source has these too: {', '.join(own)}.",
            others and f"It passes only because the space waives or accepts: {others}.",
        )
        return [remark for remark in remarks if remark]

    @property
    def own_faults(self) -> list[Finding]:
        """The untouched source's errors that the study tunes against, each once."""
        file = self.space.file
        if not file.inherit_faults or self.default is None:
            return []
        accepted = spots(file.accept, self.space.path.parent)
        findings = (one for result in self.default.results.values() for one in result.findings)
        faults = {Spot.of(one): one for one in findings if one.waived and is_fault(one) and one.kind not in file.waive}
        return [fault for spot, fault in faults.items() if spot not in accepted]

    @property
    def has_reference(self) -> bool:
        return self.space.file.is_python or self.space.file.reference is not None

    @property
    def finals(self) -> Finals | None:
        """The rounds in which a measured winner was timed again. None if simulated, or not yet held."""
        if not self.notes.get("finals") or self.best is None:
            return None
        found = TypeAdapter(Finals).validate_python(self.notes["finals"])
        return found if found.trials == len(self.trials) and self.best.number in found.rounds_us else None

    @property
    def ties(self) -> list[Trial]:
        """The finalists that the card could not tell from the winner."""
        finals = self.finals
        tied = finals.ties(self.trial().number) if finals else []
        return [trial for trial in scoring.ranked(self.trials) if trial.number in tied]

    @property
    def rank_correlation(self) -> float | None:
        """Between measured trials and the simulated times of their pre-checks. None for fewer than three."""
        return agreement.rank_correlation(agreement.pairs_of(self.space, self.trials))

    @property
    def speedup(self) -> float | None:
        """The default's latency over the best trial's, on the search workloads."""
        return self.speedup_on("search")

    def speedup_on(self, role: Role) -> float | None:
        """The weighted geometric mean of `speedups()` over the workloads of one role."""
        weights, speedups = scoring.weights(self.space, role), self.speedups()
        return scoring.geometric_mean(speedups, weights) if weights and weights.keys() <= speedups.keys() else None

    def speedups(self, trial: Trial | None = None) -> dict[str, float]:
        """The default's latency over the trial's (or the best one's), on each workload that both passed."""
        trial = trial or self.best
        if trial is None or self.default is None:
            return {}
        before, after = scoring.latencies(self.default.results), scoring.latencies(trial.results)
        return {name: before[name] / after[name] for name in after if name in before}

    def trial(self, which: Trial | int | None = None) -> Trial:
        """A trial by number, or the best one."""
        chosen = self.best if which is None else which
        if chosen is None:
            raise WorkbenchError(f"No trial in {self.path} passed, so there is no best one.")
        number = chosen.number if isinstance(chosen, Trial) else chosen
        if number == OUTSIDE and (outside := self._outside_default):
            return outside
        if not 0 <= number < len(self.trials):
            raise WorkbenchError(f"There is no trial {number}: the study has {len(self.trials)}, counted from 0.")
        return self.trials[number]

    def rerun(self, trial: Trial | int | None = None, workload: str | None = None, **options: Any) -> Run:
        """Run a trial again with `explain=True`: on `workload`, else where it failed, else on the first."""
        self.require_current()
        chosen = self.trial(trial)
        failed = (name for name, result in chosen.results.items() if result.status != "ok")
        name = workload or next(failed, next(iter(chosen.results)))
        return self.space.evaluate(name, self.space.grid.config(chosen.knobs), **{"explain": True, **options})

    def edits(self, *, bundled_may_differ: bool = False, ignored: Collection[str] = ()) -> list[str]:
        """How the space, the chip profile and the sources differ from what the trials ran. `ignored` are space keys."""
        root, changes = self.space.path.parent, self.manifest.chip_edits()
        if not (bundled_may_differ and bundled.holds(self.space.path)):
            sources = self.manifest.sources.only(lambda name: not (bundled_may_differ and bundled.holds(root / name)))
            changes += [*self.manifest.space_edits(self.space.path, ignored), *sources.changes(root)]
        return changes

    def require_current(self, *, bundled_may_differ: bool = False) -> None:
        """Raise `StaleStudy` if there are any `edits`."""
        if changes := self.edits(bundled_may_differ=bundled_may_differ):
            raise StaleStudy(self.path, changes, "Undo that, or tune again.")

    def require_writable(self, target: Path) -> None:
        """Refuse to write over the study, or over anything that it rests on."""
        sources = ((self.space.path.parent / name).resolve() for name in self.manifest.sources.files)
        if target.is_dir():
            raise WorkbenchError(f"{target} is a folder. Name a file.")
        if target.resolve() in (self.path / MANIFEST, self.path / DATABASE, self.space.path, *sources):
            raise WorkbenchError(f"{target} is one of the study's own files or sources. Name another.")
