"""Workers for a card. They are threads, so that all share the one process that holds each device."""

import queue
import threading

from workbench.launch import backends
from workbench.tuning.workers.evaluation import Outcome, Task, evaluate


class ThreadWorkers:
    """While one measures, the others scout and build. The backend holds each of those processes to a deadline."""

    def __init__(self, backend: str, count: int) -> None:
        self.count = count
        self._backend = backend
        self._waiting: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        self._finished: queue.SimpleQueue[tuple[Task, Outcome | Exception]] = queue.SimpleQueue()
        self._is_closed = False
        for _ in range(count):
            threading.Thread(target=self._work, name="workbench-trial", daemon=True).start()

    def versions(self) -> dict[str, str]:
        return dict(backends.get(self._backend).versions())

    def submit(self, task: Task) -> None:
        self._waiting.put(task)

    def collect(self, timeout_s: float) -> list[tuple[Task, Outcome]]:
        try:
            task, outcome = self._finished.get(timeout=timeout_s)
        except queue.Empty:
            return []
        if isinstance(outcome, Exception):
            raise outcome
        return [(task, outcome)]

    def close(self) -> None:
        """A task that has started runs to its end, unheard: killing a launch could leave the card faulted."""
        self._is_closed = True
        for _ in range(self.count):
            self._waiting.put(None)

    def _work(self) -> None:
        while (task := self._waiting.get()) is not None and not self._is_closed:
            try:
                self._finished.put((task, evaluate(task)))
            except Exception as error:
                self._finished.put((task, error))
