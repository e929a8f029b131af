"""The config that a patch holds: one for every shape, and as near to the source as keeps the gain."""

from collections.abc import Iterator
from dataclasses import replace

from workbench.export.patch.coverage import verified_workloads
from workbench.export.verifier import NotVerified, Verifier
from workbench.hosts.config import describe
from workbench.tuning.judging import scoring
from workbench.tuning.judging.gains import Gains, weigh
from workbench.tuning.trial import Trial

WORTH_A_MENTION = 1.03


def smallest(verifier: Verifier, winner: Trial) -> tuple[Trial, Gains, list[str]]:
    """The winner less its needless changes, what each change bought, and notes."""
    gains, notes = _gains(verifier, winner), list(_better_by_shape(verifier, winner))
    if gains.changes and verifier.study.manifest.versions != verifier.versions:
        notes.append("The gain from each change was timed by this export, and not by the study.")
    if gains.least == winner.knobs:
        return winner, gains, notes
    tried = (trial for trial in verifier.study.trials if trial.knobs == gains.least and trial.can_win)
    least = next(tried, replace(winner, knobs=gains.least, confirmed=False, results={}))
    try:
        if objection := verifier.confirm(least, verifier.space.workloads):
            raise NotVerified(objection)
        verified_workloads(verifier, least)
    except NotVerified as failure:
        whole = replace(gains, least=winner.knobs, changes=tuple(replace(one, is_kept=True) for one in gains.changes))
        return winner, whole, [*notes, f"The changes that gain under 1% stay, since without them: {failure}"]
    return least, gains, notes


def _gains(verifier: Verifier, winner: Trial) -> Gains:
    """The study's, if it has them and its times still hold."""
    study, space = verifier.study, verifier.space
    is_current = study.manifest.versions == verifier.versions
    if is_current and study.gains and study.gains.winner == winner.number:
        return study.gains
    return weigh(
        verifier.space,
        study.default_and_trials if is_current else (),
        winner,
        lambda jobs: [verifier.results(replace(winner, knobs=k), map(space.workload, names)) for k, names in jobs],
    )


def _better_by_shape(verifier: Verifier, winner: Trial) -> Iterator[str]:
    """By the study's own times."""
    own_us, best = scoring.latencies(winner.results), {}
    for name in scoring.weights(verifier.space):
        rival = min(scoring.ranked(verifier.study.trials), key=lambda trial: trial.results[name].latency_us or 0)
        if (ratio := own_us[name] / scoring.latencies(rival.results)[name]) > WORTH_A_MENTION:
            best[ratio] = name, rival
    if best:
        name, rival = best[max(best)]
        knobs = describe({knob: value for knob, value in rival.knobs.items() if winner.knobs.get(knob) != value})
        yield (
            f"The best config differs by shape: on {name}, trial {rival.number} ({knobs}) is {max(best):.2f}x as fast. "
            "The source holds one value of each knob for every shape, so the patch has the best single config."
        )
