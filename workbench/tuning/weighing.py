"""A search's last step: noting what each of the winner's changes bought."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict

from workbench.errors import MachineFault
from workbench.tuning.judging.gains import Job, weigh
from workbench.tuning.ledger import Ledger
from workbench.tuning.trial import Result
from workbench.tuning.workers.evaluation import Outcome, Task


def weigh_changes(ledger: Ledger, run_all: Callable[[Sequence[Task]], list[Outcome]]) -> None:
    """Not on a card, whose time is short. There it waits until a patch is asked for."""
    study = ledger.study
    if study.measured or study.best is None or not study.best.confirmed or study.gains is not None:
        return

    def run(jobs: Sequence[Job]) -> list[Mapping[str, Result]]:
        outcomes = run_all([Task(study.space, knobs, workloads) for knobs, workloads in jobs])
        if any(outcome.aborted for outcome in outcomes):
            raise MachineFault("A run was aborted.")
        return [outcome.results for outcome in outcomes]

    with suppress(MachineFault):
        ledger.note("gains", asdict(weigh(study.space, study.default_and_trials, study.best, run)))
