"""Which trial is exported, and whose times are given for it."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.export.verifier import NotVerified, Verifier
from workbench.hosts.operator import python_files
from workbench.tuning.judging import scoring
from workbench.tuning.store.sources import Sources
from workbench.tuning.trial import Result, Trial


def confirmed_winner(verifier: Verifier) -> tuple[Trial, list[str]]:
    """The fastest trial that stands up to confirmation, and notes on how it was found."""
    fallen = []
    for trial in scoring.ranked(verifier.study.trials):
        try:
            if objection := verifier.confirm(trial, verifier.space.workloads):
                raise NotVerified(f"Trial {trial.number} breaks the objective on {objection}")
        except NotVerified as failure:
            if trial.confirmed:
                raise
            fallen.append(str(failure))
            continue
        notes = [] if trial.confirmed else [f"The search had not confirmed trial {trial.number}, so this export did."]
        if fallen:
            others = f" {len(fallen) - 1} more failed after it." if fallen[1:] else ""
            notes.append(f"The leader was unconfirmed, and trial {trial.number} takes its place. {fallen[0]}{others}")
        return trial, notes
    raise NotVerified(fallen[0] if fallen else f"No trial in {verifier.study.path} passed, so there is none to export.")


def chosen_trial(verifier: Verifier, trial: Trial) -> tuple[Trial, list[str]]:
    """One that the user picked has to pass, and need not meet the objective."""
    if trial.status != "ok":
        raise NotVerified(f"Trial {trial.number} is {trial.status}, so it is not exported. {trial.reason}")
    objection = verifier.confirm(trial, verifier.space.workloads)
    return trial, [f"Trial {trial.number} does not meet the objective. {objection}"] if objection else []


@dataclass(frozen=True)
class Times:
    """All from the study, or all from this export's own runs. The two are never mixed."""

    tuned: Mapping[str, Result]
    default: Mapping[str, Result]
    versions: Mapping[str, str]
    source_hash: str
    notes: tuple[str, ...]

    @classmethod
    def of(cls, verifier: Verifier, trial: Trial) -> "Times":
        manifest, workloads, sources = verifier.study.manifest, verifier.space.workloads, _sources(verifier, trial)
        unknown = [name for name, digest in sources.files.items() if manifest.sources.files.get(name) != digest]
        then, now = _spelt(manifest.versions), _spelt(verifier.versions)
        is_upgraded = manifest.versions != verifier.versions
        if trial.confirmed and not unknown:
            note = f"The times are the study's own, from {then}. The configs were verified again with {now}."
            notes = (note,) if is_upgraded else ()
            return cls(trial.results, verifier.default.results, manifest.versions, manifest.sources.digest, notes)
        causes = [f"did not record {', '.join(unknown[:3])} as it is now"] if unknown else []
        causes += [f"ran with {then}"] if is_upgraded else []
        note = f"The times are this export's own, from {now}, and not those of the study, which {' and '.join(causes)}."
        return cls(
            verifier.results(trial, workloads),
            verifier.results(verifier.default, workloads),
            verifier.versions,
            (sources if unknown else manifest.sources).digest,
            (note,) if causes else (),
        )


def _sources(verifier: Verifier, trial: Trial) -> Sources:
    """What the trial's runs on the search workloads rest on."""
    space, sources = verifier.space, Sources()
    checks = verifier.passed(trial, (one for one in space.workloads if one.role == "search")).values()
    sources.add_kernels(space.path.parent, (kernel for check in checks for kernel in check.plan.kernels))
    sources.add_files(space.path.parent, [*python_files(space.operator), *space.data_files])
    return sources


def _spelt(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())
