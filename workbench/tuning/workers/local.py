"""Worker processes on this machine. A crash or a hang in one costs one task."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import types
from collections import deque
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Protocol

from pebble import ProcessExpired, ProcessPool
from threadpoolctl import threadpool_limits

from workbench.errors import WorkbenchError
from workbench.launch import backends
from workbench.toolchain.faults import FROM_OUTSIDE
from workbench.tuning.workers.evaluation import Outcome, Task, evaluate

ATTEMPTS = 2
"""A worker can die for reasons of its own, so a task gets a second one before it counts as lost."""
MOST_FALSE_STARTS = 5
"""This many workers in a row, for each job, may die before they take a task. That is never the task's doing."""


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many tasks can run at once."""

    def versions(self) -> dict[str, str]:
        """The backend's versions, where the kernels run."""

    def submit(self, task: Task) -> None: ...

    def collect(self, timeout_s: float) -> list[tuple[Task, Outcome]]:
        """The tasks that have finished, waiting up to `timeout_s` for the first."""

    def close(self) -> None:
        """Abandon what is running."""


class LocalWorkers:
    """A pool of one process for each job, so that each can own a device. They start when first needed."""

    def __init__(self, backend: str, count: int) -> None:
        self.count = count
        self._backend = backend
        self._false_starts = 0
        self._idle: list[ProcessPool] = []
        self._waiting: deque[tuple[Task, int]] = deque()
        self._running: dict[futures.Future[Outcome], tuple[ProcessPool, Task, int]] = {}

    def versions(self) -> dict[str, str]:
        return dict(backends.get(self._backend).versions())

    def submit(self, task: Task) -> None:
        self._waiting.append((task, 1))
        self._dispatch()

    def collect(self, timeout_s: float) -> list[tuple[Task, Outcome]]:
        finished = []
        done = futures.wait(self._running, timeout_s, futures.FIRST_COMPLETED).done
        # A pool that breaks before it has taken up its task would never answer.
        for future in [one for one, (pool, _, _) in self._running.items() if one in done or not pool.active]:
            pool, task, attempt = self._running.pop(future)
            self._idle.append(pool)
            try:
                if not future.done():
                    raise BrokenProcessPool("it died at once")
                finished.append((task, future.result()))
                self._false_starts = 0
            except TimeoutError:
                finished.append(
                    (task, task.lost("timeout", f"The trial was still running after {task.deadline_s:g} s."))
                )
            except BrokenProcessPool as error:
                _stop([self._idle.pop()])
                self._false_starts += 1
                if self._false_starts >= MOST_FALSE_STARTS * self.count:
                    raise WorkbenchError(f"A worker process would not start: {error}.") from error
                self._waiting.appendleft((task, attempt))
            except ProcessExpired as error:
                self._false_starts = 0
                _stop([self._idle.pop()])
                if attempt < ATTEMPTS:
                    self._waiting.appendleft((task, attempt + 1))
                else:
                    died = f"The worker died with exit code {error.exitcode}."
                    finished.append((task, task.lost("aborted" if -error.exitcode in FROM_OUTSIDE else "crash", died)))
        self._dispatch()
        return finished

    def close(self) -> None:
        _stop([*self._idle, *(pool for pool, _, _ in self._running.values())])

    def _dispatch(self) -> None:
        while self._waiting and len(self._running) < self.count:
            task, attempt = self._waiting.popleft()
            pool = self._take_pool()
            self._running[pool.schedule(evaluate, [task], timeout=task.deadline_s)] = (pool, task, attempt)

    def _take_pool(self) -> ProcessPool:
        while self._idle:
            if (pool := self._idle.pop()).active:
                return pool
            _stop([pool])
        return ProcessPool(max_workers=1, initializer=_set_up_worker, context=_Context())


def _stop(pools: list[ProcessPool]) -> None:
    for pool in pools:
        pool.stop()  # type: ignore[no-untyped-call]
    for pool in pools:
        pool.join()


class _Process(SpawnProcess):
    _starting = threading.Lock()

    def start(self) -> None:
        """`spawn` runs the parent's main module again in the child, unless that module is blank.

        A daemonic parent, such as a Dask worker, may not have children for fear of orphans. These die with it.
        """
        parent = multiprocessing.current_process()
        with self._starting:
            was_daemon, parent.daemon = parent.daemon, False
            main, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
            try:
                super().start()
            finally:
                sys.modules["__main__"], parent.daemon = main, was_daemon

    def terminate(self) -> None:
        """End the worker at once, with any compiler or kernel that it is running."""
        if self.pid is not None and self.exitcode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.kill()


class _Context(SpawnContext):
    Process = _Process


def _set_up_worker() -> None:
    os.setsid()
    # What an operator prints must not end up inside a command's JSON.
    os.dup2(2, 1)
    threadpool_limits(1)
    threading.Thread(target=_die_with_coordinator, daemon=True).start()


def _die_with_coordinator() -> None:
    if coordinator := multiprocessing.parent_process():
        coordinator.join()
        os.killpg(0, signal.SIGKILL)
