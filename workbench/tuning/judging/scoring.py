"""From the results of workloads to a trial's score, and from trials to a winner."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from workbench.hosts.workload import Role
from workbench.space.space import Space
from workbench.tuning.trial import OUTSIDE, Result, Trial

HOPELESS_RATIO = 1.3
"""A trial stops once it would be this much slower than the best even if it set the record on every workload left."""


def latencies(results: Mapping[str, Result]) -> dict[str, float]:
    return {name: result.latency_us for name, result in results.items() if result.status == "ok" and result.latency_us}


def weights(space: Space, role: Role = "search") -> dict[str, float]:
    return {workload.name: workload.weight for workload in space.workloads if workload.role == role}


def geometric_mean(values: Mapping[str, float], weight_of: Mapping[str, float]) -> float:
    if len(weight_of) == 1:
        return values[next(iter(weight_of))]
    total = sum(weight * math.log(values[name]) for name, weight in weight_of.items())
    return math.exp(total / sum(weight_of.values()))


def winner(trials: Iterable[Trial]) -> Trial | None:
    return next(iter(ranked(trials)), None)


def ranked(trials: Iterable[Trial]) -> list[Trial]:
    """The trials that can win, fastest first. A tie goes to less UB, then to less of the rest, then to the earlier."""
    return sorted(
        (trial for trial in trials if trial.can_win),
        key=lambda t: (t.latency_us, t.ub_bytes, sum(t.cube_bytes.values()), t.number),
    )


def main_memory(space: Space, trials: Sequence[Trial]) -> str:
    """The one that the objective names. Otherwise UB, or L1 where only the cube's memories were used."""
    is_cube_only = any(trial.cube_bytes for trial in trials) and not any(trial.ub_bytes for trial in trials)
    return space.objective.memory or ("L1" if is_cube_only else "UB")


def weighed_bytes(space: Space, trial: Trial) -> int:
    """The second objective of a Pareto search."""
    return trial.used_bytes(main_memory(space, [trial]))


def pareto_front(trials: Iterable[Trial], memory: str = "UB") -> list[Trial]:
    """The trials that no other beats on both latency and the use of this memory, fastest first."""
    front: list[Trial] = []
    for trial in sorted(ranked(trials), key=lambda t: (t.latency_us, t.used_bytes(memory))):
        if not front or trial.used_bytes(memory) < front[-1].used_bytes(memory):
            front.append(trial)
    return front


@dataclass(frozen=True)
class Standings:
    """What a new trial is held against. Workers get a copy, so that they can stop a hopeless one."""

    default_us: Mapping[str, float] = field(default_factory=dict)
    record_us: Mapping[str, float] = field(default_factory=dict)
    """The least latency that any trial has had on each workload."""
    best_us: float | None = None
    default_number: int = 0

    def after(self, trial: Trial) -> "Standings":
        times = latencies(trial.results)
        if trial.number == OUTSIDE:
            return replace(self, default_us=times, default_number=OUTSIDE)
        records = {name: min(time, self.record_us.get(name, time)) for name, time in times.items()}
        scores = [score for score in (self.best_us, trial.latency_us if trial.can_win else None) if score]
        return replace(
            self,
            default_us=times if trial.number == self.default_number else self.default_us,
            record_us={**self.record_us, **records},
            best_us=min(scores, default=None),
        )

    def objection(self, space: Space, results: Mapping[str, Result]) -> str:
        """How these results break the objective's conditions, if they do."""
        for name, result in results.items():
            for memory, cap in space.objective.caps.items():
                if result.used_bytes(memory) > cap:
                    return f"{name}: {result.used_bytes(memory):,} B of {memory} is above the cap of {cap:,} B."
        if (slack := space.objective.max_regression) is not None:
            held_out = weights(space, "holdout")
            for name, time in latencies(results).items():
                if name not in held_out and time > self.default_us.get(name, math.inf) * (1 + slack):
                    return f"{name}: {time / self.default_us[name] - 1:.2%} slower than the default."
        return ""

    def hopeless(self, space: Space, results: Mapping[str, Result]) -> str:
        """Why the rest of the search workloads need not run, if they need not."""
        if objection := self.objection(space, results):
            return objection
        if self.best_us is None or space.objective.pareto:
            return ""
        ratio = geometric_mean({**self.record_us, **latencies(results)}, weights(space)) / self.best_us
        if ratio > HOPELESS_RATIO:
            return f"{ratio:.2f}x the best trial's latency, even with the best time so far on the rest."
        return ""

    def judge(self, space: Space, trial: Trial) -> Trial:
        """The trial with its status, score and reason worked out from its results."""
        searched = weights(space)
        scored = [result for name, result in trial.results.items() if name in searched]
        most = {name: max(one.used_bytes(name) for one in scored) for result in scored for name in result.cube_bytes}
        ub_bytes = max((result.ub_bytes for result in scored), default=0)
        trial = replace(trial, ub_bytes=ub_bytes, cube_bytes=most, latency_us=None)
        for name, result in trial.results.items():
            if result.status != "ok":
                return replace(trial, status=result.status, reason=f"{name}: {result.reason}")
        if searched.keys() - trial.results.keys():
            return replace(trial, status="pruned")
        score = geometric_mean(latencies(trial.results), searched)
        left_out = "The search leaves out its values." if trial.number == OUTSIDE else ""
        return replace(trial, status="ok", latency_us=score, reason=self.objection(space, trial.results) or left_out)

    def feedback(self, space: Space, trial: Trial) -> Sequence[float] | None:
        """What the sampler learns from a trial: None for a failure, and an estimate for one that cannot win."""
        searched = weights(space)
        times = {name: time for name, time in latencies(trial.results).items() if name in searched}
        if trial.status not in ("ok", "pruned") or not times:
            return None
        score = trial.latency_us
        if score is None:
            ran = {name: searched[name] for name in times}
            records = {**times, **self.record_us}
            typical_us = self.best_us or geometric_mean(records, {n: w for n, w in searched.items() if n in records})
            score = typical_us * geometric_mean(times, ran) / geometric_mean(records, ran)
        if not trial.can_win:
            # The further over a cap, the worse, which leads the search back under it.
            excess = max([1, *(trial.used_bytes(memory) / cap for memory, cap in space.objective.caps.items())])
            score = max(score, (self.best_us or score) * HOPELESS_RATIO) * excess
        return (score, weighed_bytes(space, trial)) if space.objective.pareto else (score,)
