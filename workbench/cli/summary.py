"""A study as `workbench tune` reports it."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from workbench.cli.output import print_table, timing_label
from workbench.hosts.config import describe, spell
from workbench.sweep.study import Study
from workbench.tuning.trial import Trial

EXTREMES = 3
"""Of many workloads outside the search, this many with the least and with the most gain are shown."""


def summary(study: Study, reused: int) -> dict[str, Any]:
    return {
        "space": study.space.name,
        "chip": study.space.chip.name,
        "backend": study.space.backend,
        "measured": study.measured,
        "path": str(study.path),
        "trials": len(study.trials),
        "reused": reused,
        "exhausted": study.exhausted,
        "none_found": study.none_found,
        "aborted": [trial.number for trial in study.trials if trial.aborted],
        "statuses": dict(Counter(trial.status for trial in study.trials)),
        "default": trial_summary(study.default),
        "best": trial_summary(study.best),
        "speedup": study.speedup,
        "speedups": study.speedups(),
        "holdout_speedup": study.speedup_on("holdout"),
        "pareto_front": [trial_summary(trial) for trial in study.pareto_front],
        "winner_holds": study.sensitivity.holds if study.sensitivity else None,
        "beyond_doubt": study.doubt.is_beyond if study.doubt else None,
        "changes": [asdict(change) for change in study.gains.changes] if study.gains else None,
        "has_reference": study.has_reference,
        "own_faults": [asdict(fault) for fault in study.own_faults],
        "remarks": [remark for remark in (study.caveat, *study.remarks) if remark],
        "ties": [trial.number for trial in study.ties],
        "rank_correlation": study.rank_correlation,
        "versions": study.manifest.versions,
    }


def print_summary(study: Study, reused: int) -> None:
    label, default, best = timing_label(study.measured), study.default_and_trials[0], study.best
    statuses = Counter(trial.outcome for trial in study.trials)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    print(f"{study.space.name} on {study.space.chip.name}: {len(study.trials)} trials, {reused} reused ({counts}).")
    if study.exhausted:
        print("The space is exhausted: every legal config has been tried.")
    if study.none_found:
        print("No more legal configs were found. The space is too large to list, so there may be others.")
    if aborted := [trial for trial in study.trials if trial.aborted]:
        print(
            f"The machine aborted {len(aborted)} of the trials, so a better config may be among them. The same "
            f"command tries them again; fewer --jobs need less memory. Trial {aborted[0].number}: {aborted[0].reason}"
        )
    if not default.can_win:
        print(f"The default cannot win ({default.status}). {default.reason}")
    if best is None:
        print(f"No config passed. The study is in {study.path}.")
        return

    print()
    pair = (default, best)
    print_table(
        ["Knob", "Default", f"Best (trial {best.number}{'' if best.confirmed else ', unconfirmed'})"],
        [[name, *(spell(t.knobs[name]) if name in t.knobs else None for t in pair)] for name in study.space.knobs],
    )
    print()
    speedups = study.speedups()
    others = sorted(
        (name for name in speedups if study.space.workload(name).role != "search"), key=speedups.__getitem__
    )
    hidden = others[EXTREMES:-EXTREMES] if len(others) > 3 * EXTREMES else []
    print_table(
        ["Workload", "Role", f"Default, us ({label})", f"Best, us ({label})", "Speed-up"],
        [
            [one.name, one.role, *(_latency(trial, one.name) for trial in pair), speedups.get(one.name)]
            for one in study.space.workloads
            if one.name not in hidden
        ],
    )
    if hidden:
        print(
            f"{len(hidden)} more lie between {speedups[hidden[0]]:.2f} and {speedups[hidden[-1]]:.2f}; --json has all."
        )
    memory = study.memory
    if study.space.objective.pareto:
        print()
        print_table(
            ["Pareto front", f"Latency, us ({label})", f"{memory}, bytes", "Knobs"],
            [[f"trial {t.number}", t.latency_us, t.used_bytes(memory), describe(t.knobs)] for t in study.pareto_front],
        )
    if study.gains and study.gains.changes:
        print()
        print_table(
            ["Change", "From", "To", f"Gain ({label})"],
            [[one.knob, spell(one.before), spell(one.after), one.bought] for one in study.gains.changes],
        )
    gain = f", {study.speedup:.2f}x as fast as the default" if study.speedup else ""
    print(f"\nBest: {best.latency_us:,.2f} us ({label}) with {best.used_bytes(memory):,} B of {memory}{gain}.")
    for role in ("confirm", "holdout"):
        if speedup := study.speedup_on(role):
            print(f"On the {role} workloads it is {speedup:.2f}x as fast.")
    for remark in filter(None, (study.gains and study.gains.headline, study.caveat, *study.remarks)):
        print(remark)
    if study.doubt:
        print(study.doubt)
    if study.sensitivity:
        print(study.sensitivity)
    if study.ties:
        print(f"The card cannot tell it from {', '.join(f'trial {trial.number}' for trial in study.ties)}: a tie.")
    if (correlation := study.rank_correlation) is not None:
        print(f"The rank correlation of simulated with measured times is {correlation:.2f}.")
    print(f"The study is in {study.path}.")


def _latency(trial: Trial, workload: str) -> float | None:
    result = trial.results.get(workload)
    return result.latency_us if result and result.status == "ok" else None


def trial_summary(trial: Trial | None) -> dict[str, Any] | None:
    if trial is None:
        return None
    fields = ("number", "knobs", "status", "latency_us", "ub_bytes", "reason", "waived", "confirmed", "outcome")
    return {name: getattr(trial, name) for name in fields} | {"cube_bytes": dict(trial.cube_bytes)}
