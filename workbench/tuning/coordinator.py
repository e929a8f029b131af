"""The loop of a search: propose, hand to a worker, record."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from workbench.hosts.config import Value
from workbench.tuning.guidance import Spared
from workbench.tuning.judging import finals, scoring
from workbench.tuning.judging.scoring import Standings
from workbench.tuning.judging.sensitivity import FACTORS, Rematch, Sensitivity, contenders
from workbench.tuning.ledger import Ledger
from workbench.tuning.results import PROVED
from workbench.tuning.sampler.proposer import Proposer
from workbench.tuning.trial import OUTSIDE, Result, Trial
from workbench.tuning.workers.evaluation import Outcome, Task
from workbench.tuning.workers.local import Workers

POLL_S = 0.1
MOST_VARIANTS = 8
REPEATS = 2
"""How often a finalist runs the search workloads again, each time with the cores in another order."""
_log = logging.getLogger("workbench")


class Stopped(Exception):
    """The user asked the search to stop."""


class _OutOfTime(Exception):
    pass


class Coordinator:
    def __init__(self, ledger: Ledger, workers: Workers, proposer: Proposer, stop: threading.Event) -> None:
        self._ledger, self._workers, self._proposer, self._stop = ledger, workers, proposer, stop
        self._space = ledger.study.space
        self._searched = tuple(scoring.weights(self._space))
        self._standings = Standings()
        self._telling: set[str] = set()
        self.checks = (0, 0)
        for trial in ledger.study.default_and_trials:
            self._standings = self._standings.after(trial)

    def search(
        self,
        may_start: Callable[[int], bool],
        first: Sequence[Mapping[str, Value]] = (),
        spared: Sequence[Spared] = (),
        only_first: bool = False,
    ) -> Iterator[Trial]:
        """Yield each new trial once it is on disk.

        `may_start(n)` says whether the budget allows an n-th trial. The configs in `first` follow the default, and
        those in `spared` never run. Aborted trials are tried again: an earlier sitting's first, and then any left.
        """

        def check() -> None:
            if self._stop.is_set():
                raise Stopped
            if not may_start(0):
                raise _OutOfTime

        self._run_outside_default()
        self._try_again(self._workers.count, check)
        self._standings = Standings()  # The sampler hears of each trial as it stood then, as in one sitting.
        for trial in self._ledger.study.default_and_trials:
            self._learn(trial)
        if not self._ledger.study.trials:
            # The default runs alone, spread over the workers: every later trial is held against it.
            default = self._space.config().active
            tasks = [Task(self._space, default, (name,), strict=True) for name in self._searched]
            yield self._record(default, self.run_all(tasks))
        self._spare(spared)
        wanted = (
            config
            for knobs in (first if only_first else (*first, *self._variants()))
            if (config := self._proposer.insist(knobs)) is not None
        )
        running, dry = 0, False
        while True:
            while not dry and running < self._workers.count and may_start(len(self._ledger.study.trials) + running + 1):
                try:
                    config = next(wanted, None) or (None if only_first else self._proposer.ask(check))
                except _OutOfTime:
                    break
                if config is None:
                    dry = True
                    break
                standings = self._standings if self._space.objective.stop_early and not only_first else None
                self._submit(Task(self._space, config.active, self._searched, standings))
                running += 1
            if not running:
                break
            finished = self._collect()
            running -= len(finished)
            yield from [self._record(task.knobs, [outcome]) for task, outcome in finished]
        self._try_again(1, check)  # Alone, each has all of the machine's memory.
        if not (spared or only_first):
            with suppress(_OutOfTime):
                self._note_coverage(self._proposer.is_exhausted(check), dry)

    def confirm(self) -> None:
        """Put the default and the leader through everything else. If the leader fails, the next one is tried."""
        default, self.checks = self._ledger.study.default, (0, 0)
        if default is not None and default.status == "ok" and not default.confirmed:
            self._confirm(default)
        if self._lacks_baseline:
            return
        while (leader := self._ledger.study.best) is not None and not leader.confirmed:
            self._confirm(leader)

    def hold_finals(self) -> None:
        """Time a measured study's leaders again. That can put another trial ahead, which then gets its own turn."""
        for _ in range(finals.MOST_HEATS):
            study = self._ledger.study
            if not study.measured or study.best is None or study.finals is not None or self._lacks_baseline:
                return
            self._run_heat(finals.finalists(study.trials, study.default_and_trials[0]))
            self.confirm()

    def vary_assumed_costs(self) -> None:
        """Note whether a simulated winner survives the profile's assumed costs being halved and doubled."""
        study = self._ledger.study
        if study.measured or study.best is None or any(trial.aborted for trial in study.trials):
            return
        entries = [(factor, trial) for factor in FACTORS for trial in contenders(self._space, study.trials, factor)]
        if study.sensitivity and sum(len(one.latency_us) for one in study.sensitivity.rematches) == len(entries):
            return
        spaces = {factor: replace(self._space, chip=self._space.chip.with_assumed_scaled(factor)) for factor in FACTORS}
        outcomes = self.run_all([Task(spaces[factor], trial.knobs, self._searched) for factor, trial in entries])
        if any(outcome.aborted for outcome in outcomes):
            _log.warning("The machine aborted the test of assumed costs. The same command tries it again.")
            self._withdraw("sensitivity")
            return
        scores: dict[float, dict[int, float]] = {factor: {} for factor in FACTORS}
        for (factor, trial), outcome in zip(entries, outcomes, strict=True):
            if score := self._standings.judge(self._space, replace(trial, results=outcome.results)).latency_us:
                scores[factor][trial.number] = score
        rematches = tuple(Rematch(factor, scores[factor]) for factor in FACTORS)
        self._ledger.note("sensitivity", asdict(Sensitivity(study.best.number, len(study.trials), rematches)))

    def run_all(self, tasks: Sequence[Task]) -> list[Outcome]:
        """A task that the machine cuts short runs once more, alone. Its outcome can still be `aborted`."""
        outcomes = zip(tasks, self._run_together(tasks), strict=True)
        return [self._run_together([task])[0] if outcome.aborted else outcome for task, outcome in outcomes]

    @property
    def _lacks_baseline(self) -> bool:
        """No leader can be shown not to regress until the default has run."""
        return self._space.objective.max_regression is not None and self._ledger.study.default_and_trials[0].aborted

    def _run_outside_default(self) -> None:
        """Where narrowing has left out the default, it still runs first, since speed-ups are against it."""
        knobs, known = self._space.grid.real_default.active, self._ledger.study.default
        if not self._space.grid.holds(knobs) and (known is None or known.number != OUTSIDE or known.aborted):
            outcomes = self.run_all([Task(self._space, knobs, (name,)) for name in self._searched])
            self._withdraw("gains", "finals")
            self._standings = Standings(default_number=OUTSIDE)
            self._amend(self._unjudged(OUTSIDE, knobs, outcomes))

    def _try_again(self, at_once: int, check: Callable[[], None]) -> None:
        """Each aborted trial keeps its number, and starts afresh."""
        aborted = [trial for trial in self._ledger.study.trials if trial.aborted]
        with suppress(_OutOfTime):
            for batch in (aborted[at : at + at_once] for at in range(0, len(aborted), at_once)):
                check()
                self._withdraw("sensitivity", "finals")
                tasks = [Task(self._space, trial.knobs, self._searched) for trial in batch]
                for trial, outcome in zip(batch, self._run_together(tasks), strict=True):
                    self._amend(self._unjudged(trial.number, trial.knobs, [outcome]))

    def _withdraw(self, *notes: str) -> None:
        for key in filter(self._ledger.study.notes.get, notes):
            self._ledger.note(key, None)

    def _note_coverage(self, is_proved: bool, is_dry: bool) -> None:
        study = self._ledger.study
        if is_proved and study.notes.get("exhausted") != PROVED:
            self._ledger.note("exhausted", PROVED)
        elif is_dry and not is_proved:
            self._ledger.note("none_found_after", len(study.trials))

    def _run_together(self, tasks: Sequence[Task]) -> list[Outcome]:
        for task in tasks:
            self._submit(task)
        outcomes: dict[Task, Outcome] = {}
        before = self.checks[1]
        while len(outcomes) < len(tasks):
            self.checks = (before + len(outcomes), before + len(tasks))
            outcomes.update(self._collect())
        return [outcomes[task] for task in tasks]

    def _run_heat(self, entrants: Sequence[Trial]) -> None:
        turns, weights = finals.turns(entrants), scoring.weights(self._space)
        outcomes = self.run_all([Task(self._space, trial.knobs, self._searched) for trial in turns])
        rounds_us = {}
        for trial in entrants:
            rounds = [outcome.results for turn, outcome in zip(turns, outcomes, strict=True) if turn is trial]
            relapses = {name: result for one in rounds for name, result in one.items() if result.status != "ok"}
            if not relapses:
                rounds_us[trial.number] = tuple(
                    scoring.geometric_mean(scoring.latencies(one), weights) for one in rounds
                )
            self._amend(
                replace(trial, results={**trial.results, **(relapses or finals.pooled(rounds))}), bool(relapses)
            )
        self._ledger.note("finals", asdict(finals.Finals(len(self._ledger.study.trials), rounds_us)))

    def _spare(self, configs: Sequence[Spared]) -> None:
        """The sampler learns of each as if it had been as much slower on the card as it was in the simulator."""
        tried = [trial.knobs for trial in self._ledger.study.trials]
        for config in configs:
            if config.knobs not in tried:
                score = config.slowdown and config.slowdown * (self._standings.best_us or 0)
                values = (score, config.weighed_bytes)[: 1 + self._space.objective.pareto] if score else None
                self._proposer.tell(config.knobs, values)

    def _variants(self) -> list[dict[str, Value]]:
        """Each variant with its hand-picked defaults, so that a few unlucky random configs cannot bury it."""
        knobs = self._space.knobs
        gates = [knob for name, knob in knobs.items() if any(k.when and name in k.when.knobs for k in knobs.values())]
        return [{gate.name: value} for gate in gates if len(gate.values) <= MOST_VARIANTS for value in gate.values]

    def _confirm(self, trial: Trial) -> None:
        is_verified = self._space.file.values or self._space.measured
        others = [one.name for one in self._space.workloads if one.role != "search" or not is_verified]
        # Leaders tend to fall on the same workloads, so those that have felled one run before the rest.
        first = [name for name in others if name in self._telling]
        results, relapses = dict(trial.results), {}
        for names in (first, [name for name in others if name not in first]):
            if trial.number == self._standings.default_number or self._passes(results):
                tasks = [
                    Task(self._space, trial.knobs, (n,), strict=not trial.number, needs_values=True) for n in names
                ]
                results |= _joined(self.run_all(tasks))
        if self._passes(results):
            repeats = [Task(self._space, trial.knobs, self._searched, schedule_seed=1 + n) for n in range(REPEATS)]
            relapses = {n: r for one in self.run_all(repeats) for n, r in one.results.items() if r.status != "ok"}
        self._telling |= {name for name in others if name in results and not self._passes({name: results[name]})}
        results |= relapses
        self._amend(replace(trial, results=results, confirmed=True), bool(relapses))

    def _amend(self, trial: Trial, has_relapsed: bool = False) -> None:
        # The default gains times when it is tried again, and when it is confirmed.
        is_default = trial.number == self._standings.default_number
        adds_baseline = is_default and bool(scoring.latencies(trial.results).keys() - self._standings.default_us)
        trial = self._standings.judge(self._space, trial)
        if trial.aborted:
            trial = replace(trial, confirmed=False)
        elif has_relapsed:
            trial = replace(trial, flaky=True, reason=f"Flaky: it passed once and failed a repeat. {trial.reason}")
        self._standings = self._standings.after(trial)
        self._ledger.amend(trial)
        if adds_baseline:
            self._judge_again()

    def _judge_again(self) -> None:
        """Trials that ran while the default was aborted have not been held against its times."""
        standings = Standings()
        for place, trial in enumerate(self._ledger.study.default_and_trials):
            judged = standings.judge(self._space, trial) if place and trial.status == "ok" else trial
            if judged.can_win != trial.can_win:
                self._ledger.amend(judged)
            standings = standings.after(judged)
        self._standings = standings

    def _passes(self, results: Mapping[str, Result]) -> bool:
        all_ok = all(result.status == "ok" for result in results.values())
        return all_ok and not self._standings.objection(self._space, results)

    def _submit(self, task: Task) -> None:
        if self._stop.is_set():
            raise Stopped
        self._workers.submit(task)

    def _collect(self) -> list[tuple[Task, Outcome]]:
        """After a stop, what has already finished is still taken."""
        stopping = self._stop.is_set()
        finished = self._workers.collect(0 if stopping else POLL_S)
        if stopping and not finished:
            raise Stopped
        for _, outcome in finished:
            self._ledger.rest_on(outcome.sources)
        return finished

    def _record(self, knobs: Mapping[str, Value], outcomes: Sequence[Outcome]) -> Trial:
        trial = self._standings.judge(self._space, self._unjudged(len(self._ledger.study.trials), knobs, outcomes))
        self._ledger.add(trial)
        self._learn(trial)
        return trial

    def _unjudged(self, number: int, knobs: Mapping[str, Value], outcomes: Sequence[Outcome]) -> Trial:
        return Trial(
            number=number,
            knobs=dict(knobs),
            status="ok",
            measured=self._ledger.study.measured,
            reason=outcomes[0].stopped_because,
            results=_joined(outcomes),
            duration_s=round(sum(outcome.duration_s for outcome in outcomes), 3),
        )

    def _learn(self, trial: Trial) -> None:
        self._standings = self._standings.after(trial)
        if trial.number != OUTSIDE:
            self._proposer.tell(trial.knobs, self._standings.feedback(self._space, trial))


def _joined(outcomes: Sequence[Outcome]) -> dict[str, Result]:
    return {name: result for outcome in outcomes for name, result in outcome.results.items()}
