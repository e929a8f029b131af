"""Workers on a Dask cluster: one task at a time on each, because each owns a device."""

import contextlib
import pickle
import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import CancelledError
from functools import cached_property
from typing import Any

from workbench.errors import WorkbenchError
from workbench.space.space import Space
from workbench.tuning.workers import remote
from workbench.tuning.workers.evaluation import Outcome, Task
from workbench.tuning.workers.project import Shipment

CONNECT_S = 10
PATIENCE_S = 120
"""How long a search waits for a cluster that has no worker."""
MOST_LOSSES = 3
"""A task that has gone down with this many workers is given up, in case it is what kills them."""


class ClusterWorkers:
    """Workers may come and go. The task of one that goes is given to another."""

    def __init__(self, address: str, space: Space, most: int | None) -> None:
        try:
            import distributed
        except ImportError:
            raise WorkbenchError("A scheduler needs Dask: pip install 'ascend-workbench[dask]'.") from None
        self._address, self._space, self._most = address, space, most
        self._lost = (distributed.KilledWorker, CancelledError, TimeoutError)
        self._waiting: deque[Task] = deque()
        self._running: dict[str, tuple[Any, Task]] = {}
        self._losses: Counter[Task] = Counter()
        self._live: list[str] = []
        self._last_seen = time.monotonic()
        self._project = Shipment.of(space)
        connect: Any = distributed.Client
        with self._cluster_errors():
            self._client = connect(address, timeout=CONNECT_S, set_as_default=False)

    @property
    def count(self) -> int:
        return max(min(len(self._live), self._most or len(self._live)), 1)

    def versions(self) -> dict[str, str]:
        return self._versions

    def submit(self, task: Task) -> None:
        self._waiting.append(task)

    def collect(self, timeout_s: float) -> list[tuple[Task, Outcome]]:
        self._look_for_workers()
        for worker in self._live:
            if self._waiting and worker not in self._running and len(self._running) < self.count:
                task = self._waiting.popleft()
                pickled = pickle.dumps((task, self._project))
                with self._cluster_errors():
                    future = self._client.submit(remote.run_task, pickled, workers=[worker], pure=False)
                self._running[worker] = (future, task)
        deadline = time.monotonic() + timeout_s
        while time.monotonic() < deadline and not any(future.done() for future, _ in self._running.values()):
            time.sleep(0.01)
        return [finished for worker in list(self._running) if (finished := self._finish(worker))]

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._client.close()

    @cached_property
    def _versions(self) -> dict[str, str]:
        while not self._look_for_workers():
            time.sleep(0.2)
        try:
            answers = self._client.run(remote.versions, self._space.backend)
        except (ImportError, OSError, WorkbenchError) as error:
            raise WorkbenchError(f"A worker of {self._address} cannot run kernels: {error}") from None
        first: dict[str, str] = answers[min(answers)]
        for worker, versions in answers.items():
            _require_same(worker, versions, first)
        return first

    def _look_for_workers(self) -> bool:
        with self._cluster_errors():
            if self._client.status != "running":
                raise ConnectionError("the connection was lost")
            self._live = sorted(self._client.nthreads())
        if self._live:
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > PATIENCE_S:
            raise WorkbenchError(f"The Dask cluster at {self._address} has had no worker for {PATIENCE_S} s.")
        return bool(self._live)

    def _finish(self, worker: str) -> tuple[Task, Outcome] | None:
        future, task = self._running[worker]
        if worker in self._live and not future.done():
            return None
        del self._running[worker]
        if worker in self._live:
            with contextlib.suppress(*self._lost):
                outcome, versions = pickle.loads(future.result(timeout=CONNECT_S))
                _require_same(worker, versions, self._versions)
                return task, outcome
        future.release()
        self._losses[task] += 1
        if self._losses[task] >= MOST_LOSSES:
            return task, task.lost("aborted", f"{self._losses.pop(task)} workers died while they were running it.")
        self._waiting.appendleft(task)
        return None

    @contextlib.contextmanager
    def _cluster_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Dask raises many kinds, some of them plain `Exception`.
            raise WorkbenchError(f"Cannot reach the Dask scheduler at {self._address}: {error}") from error


def _require_same(worker: str, versions: dict[str, str], expected: dict[str, str]) -> None:
    if versions != expected:
        raise WorkbenchError(f"The worker {worker} has {versions}, and others have {expected}: times would differ.")
