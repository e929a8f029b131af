"""The gain from each of the winner's changes, and the smallest config that keeps the gain."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from workbench.hosts.config import Value, spell
from workbench.space.space import Space
from workbench.tuning.judging import scoring
from workbench.tuning.trial import OUTSIDE, Result, Trial

WORTH_A_CHANGE = 1.01
TRUSTED_IN_SIMULATION = 1.05
NEARLY_ALL = 0.9

Knobs = Mapping[str, Value]
Job = tuple[Knobs, tuple[str, ...]]
"""A config, and the workloads to run it on."""
Runner = Callable[[Sequence[Job]], Sequence[Mapping[str, Result]]]


@dataclass(frozen=True)
class Change:
    knob: str
    before: Value
    after: Value
    speedup: float | None
    """The winner's over the same config with this change undone. None where that config is illegal or fails."""
    is_kept: bool
    is_forced: bool = False
    """Narrowing left out the knob's default."""

    @property
    def bought(self) -> str:
        left_out = f"the search leaves out {spell(self.before)}"
        if self.speedup is None:
            return left_out if self.is_forced else "the other changes need it"
        figure = f"{self.speedup - 1:z.1%}" if 0.9 < self.speedup < 1.1 else f"{self.speedup:.2f}x"
        if self.is_forced:
            return f"{figure}, and {left_out}"
        if self.is_kept:
            return figure if self.speedup >= WORTH_A_CHANGE else f"{figure} alone, and more with the others"
        return f"{figure}, so a patch leaves it at {spell(self.before)}"

    def __str__(self) -> str:
        return f"{self.knob} {spell(self.before)} to {spell(self.after)}: {self.bought}"


@dataclass(frozen=True)
class Gains:
    winner: int
    speedup: float | None
    """The winner's over the default."""
    changes: tuple[Change, ...]
    """The greatest gain first."""
    least: Knobs
    """The winner, less the changes that buy under 1%."""

    @property
    def headline(self) -> str:
        """Where one change of several is nearly the whole gain, that."""
        if not self.speedup or self.speedup < TRUSTED_IN_SIMULATION or len(self.changes) < 2:
            return ""
        first, *rest = self.changes
        others = [change.speedup for change in rest if change.is_kept]
        if None in others or (first.speedup or 0) < self.speedup**NEARLY_ALL:
            return ""
        if any(one and one > self.speedup ** (1 - NEARLY_ALL) for one in others):
            return ""
        return f"Nearly all of the gain is {first.knob}={spell(first.after)}, and very little is the other knobs."


def weigh(space: Space, trials: Sequence[Trial], winner: Trial, run: Runner) -> Gains:
    """Undo each change in turn. Configs that the study has tried are not run again. `trials` has the default first."""
    scores, default = _Scores(space, trials, run), space.grid.real_default
    changed = [name for name, value in winner.knobs.items() if value != default[name]]

    def undone(knobs: Knobs, name: str) -> Knobs:
        return space.grid.config({**knobs, name: default[name]}).active

    own_us, *undone_us = scores.of([winner.knobs, *(undone(winner.knobs, name) for name in changed)])
    speedups = {name: us / own_us if us and own_us else None for name, us in zip(changed, undone_us, strict=True)}
    # Changes may stand in for each other, so each is weighed again without those that have gone.
    least, least_us = winner.knobs, own_us
    free = [name for name in changed if space.grid.holds(undone(winner.knobs, name))]
    for name in sorted(free, key=lambda name: speedups[name] or WORTH_A_CHANGE):
        if (speedups[name] is None and least == winner.knobs) or (speedups[name] or 0) >= WORTH_A_CHANGE:
            continue
        (without_us,) = scores.of([without := undone(least, name)])
        if without_us and least_us and without_us / least_us < WORTH_A_CHANGE:
            speedups[name] = speedups[name] or without_us / least_us
            least, least_us = without, without_us
    (default_us,) = scores.of([default.active])
    if default_us and least_us and default_us / least_us < WORTH_A_CHANGE and space.grid.holds(default.active):
        least, speedups = default.active, {name: one or default_us / least_us for name, one in speedups.items()}
    changes = [
        Change(
            name,
            default[name],
            winner.knobs[name],
            speedups[name],
            is_kept=least.get(name, default[name]) != default[name],
            is_forced=name not in free,
        )
        for name in sorted(changed, key=lambda name: -(speedups[name] or WORTH_A_CHANGE))
    ]
    return Gains(winner.number, default_us / own_us if default_us and own_us else None, tuple(changes), dict(least))


def distrust(speedup: float | None, measured: bool) -> str:
    """What to say of a gain that is within the simulator's error."""
    if measured or speedup is None or not 1 < speedup < TRUSTED_IN_SIMULATION:
        return ""
    return f"A simulated gain of {speedup - 1:.1%} is under 5%, and too small to trust without a card."


class _Scores:
    def __init__(self, space: Space, trials: Sequence[Trial], run: Runner) -> None:
        self._space, self._run = space, run
        self._standings = scoring.Standings().after(trials[0]) if trials else scoring.Standings()
        # A default that is outside the search cannot win, but its time counts here.
        judged = (self._judged(trial.results, trial.knobs) if trial.number == OUTSIDE else trial for trial in trials)
        settled = (trial for trial in judged if trial.status != "pruned" and not trial.aborted)
        self._known = {_key(trial.knobs): trial.latency_us if trial.can_win else None for trial in settled}
        self._begun = {_key(trial.knobs): trial.results for trial in trials if trial.status == "pruned"}

    def of(self, configs: Sequence[Knobs]) -> list[float | None]:
        """None for a config that cannot win."""
        grid = self._space.grid
        new = {_key(one): one for one in configs if _key(one) not in self._known and grid.is_legal(grid.config(one))}
        begun, searched = {key: self._begun.get(key, {}) for key in new}, scoring.weights(self._space)
        jobs = [(knobs, tuple(name for name in searched if name not in begun[key])) for key, knobs in new.items()]
        for key, results in zip(new, self._run(jobs), strict=True):
            trial = self._judged({**begun[key], **results}, new[key])
            self._known[key] = trial.latency_us if trial.can_win else None
        return [self._known.get(_key(one)) for one in configs]

    def _judged(self, results: Mapping[str, Result], knobs: Knobs) -> Trial:
        return self._standings.judge(self._space, Trial(0, knobs, "ok", measured=False, results=results))


def _key(knobs: Knobs) -> str:
    return repr(sorted(knobs.items()))
