"""Workers for a card. They are threads, so that all share the one process that holds each device."""

from workbench.launch import backends
from workbench.launch.batch import Batcher
from workbench.tuning.workers.evaluation import Outcome, Task, evaluate

TRIALS_PER_SESSION = 8
"""More would open fewer profiler sessions, but the sampler proposes these without knowing each other's times."""


class ThreadWorkers:
    """`jobs` of them pre-check and build at a time. The backend holds each of those processes to a deadline."""

    def __init__(self, backend: str, jobs: int) -> None:
        self._backend = backend
        self._batcher: Batcher[tuple[Task, Outcome]] = Batcher(jobs)
        self.count = max(jobs, TRIALS_PER_SESSION) if self.versions().get("timer") == "profiler" else jobs

    def versions(self) -> dict[str, str]:
        return dict(backends.get(self._backend).versions())

    def submit(self, task: Task) -> None:
        self._batcher.submit(lambda: (task, evaluate(task)))

    def collect(self, timeout_s: float) -> list[tuple[Task, Outcome]]:
        return self._batcher.collect(timeout_s)

    def close(self) -> None:
        """A run that is on the card goes on to its end, unheard: killing a launch could leave the card faulted."""
        self._batcher.close()
