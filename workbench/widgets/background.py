"""Work that must not hold up the kernel, which also has cells to run and a Stop button to answer."""

import threading
from collections.abc import Callable

from workbench.errors import WorkbenchError

Job = Callable[[], object]


class Latest:
    """Runs jobs in one thread. A job that is still waiting when the next comes is dropped: only the last is wanted."""

    def __init__(self, on_error: Callable[[str], object]) -> None:
        self._on_error = on_error
        self._changed = threading.Condition()
        self._waiting: Job | None = None
        self._busy = False

    def submit(self, job: Job) -> None:
        with self._changed:
            self._waiting = job
            if not self._busy:
                self._busy = True
                threading.Thread(target=self._work, name="workbench-view", daemon=True).start()

    def wait(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._busy)

    def _take(self) -> Job | None:
        with self._changed:
            job, self._waiting = self._waiting, None
            self._busy = job is not None
            self._changed.notify_all()
            return job

    def _work(self) -> None:
        while job := self._take():
            try:
                job()
            except Exception as error:  # A thread has no cell to show it in.
                self._on_error(message_of(error))


def message_of(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename}: {error.strerror}."
    if isinstance(error, WorkbenchError | OSError):
        return str(error)
    return f"This is a fault in the workbench. Please report it: {type(error).__name__}: {error}"
