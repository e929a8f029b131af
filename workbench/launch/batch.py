"""Running tasks in threads, so that a step which is costly to begin is taken once for many of them.

On a card that step is a profiler session. A task calls `together` as it would any function, and knows of no other task.
"""

import heapq
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import closing
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_ITEMS = 32
MOST_BYTES = 2 << 30
"""No task goes on while those that wait hold this much."""
MOST_WAIT_S = 60.0
"""For a slow task to join."""


@dataclass(eq=False)
class Turn(Generic[Item, Result]):
    """One task's part in a step. The step settles each `result`, in any thread and at any time."""

    item: Item
    size_bytes: int
    result: "Future[Result]" = field(default_factory=Future)


Step = Callable[[Sequence[Turn[Item, Result]]], None]
_wait: ContextVar[Callable[[Step[Any, Any], Turn[Any, Any]], None] | None] = ContextVar("wait", default=None)


def together(step: Step[Item, Result], item: Item, size_bytes: int) -> Result:
    """The item's result. Within a `Batcher`'s task the step waits for company, and elsewhere it is taken at once."""
    turn: Turn[Item, Result] = Turn(item, size_bytes)
    if wait := _wait.get():
        wait(step, turn)
    else:
        step([turn])
    return turn.result.result()


def sharing_steps(tasks: Sequence[Callable[[], Result]]) -> list[Result]:
    """The tasks' results, in order. Only one works at a time, so they need no locks."""
    with closing(Batcher[tuple[int, Result]](1)) as batcher:
        for number, task in enumerate(tasks):
            batcher.submit(partial(lambda number, task: (number, task()), number, task))
        results = dict(result for _ in tasks for result in batcher.collect(math.inf))
    return [results[number] for number in range(len(tasks))]


def start_step(step: Step[Item, Result], turns: Sequence[Turn[Item, Result]]) -> None:
    """In a thread of its own. What it raises goes to every turn that it has not settled."""

    def take() -> None:
        try:
            step(turns)
        except Exception as error:
            for turn in turns:
                if not turn.result.done():
                    turn.result.set_exception(error)

    threading.Thread(target=take, name="workbench-step", daemon=True).start()


class Batcher(Generic[Result]):
    """At most `width` tasks work at a time, the oldest first. One that waits for a step makes room for the next."""

    def __init__(self, width: int) -> None:
        self._width, self._working, self._numbers = width, 0, count()
        self._changed = threading.Condition()
        self._ready: list[tuple[int, Callable[[], None]]] = []
        self._unsettled: set[Turn[Any, Any]] = set()
        self._gathered: dict[Step[Any, Any], list[Turn[Any, Any]]] = {}
        self._gathered_since = 0.0
        self._finished: deque[Future[Result]] = deque()
        self._is_closed = False

    def submit(self, task: Callable[[], Result]) -> None:
        number = next(self._numbers)
        thread = threading.Thread(target=self._work, args=(number, task), name="workbench-task", daemon=True)
        self._make_ready(number, thread.start)

    def collect(self, timeout_s: float) -> list[Result]:
        """The next result, if one comes in time. Raises what its task raised.

        A step begins only here, when no task can go on without it: until then the caller may have more to submit.
        """
        deadline = time.monotonic() + timeout_s
        with self._changed:
            while not self._finished:
                if (left_s := deadline - time.monotonic()) <= 0:
                    return []
                self._start_due_steps()
                self._changed.wait(min(left_s, MOST_WAIT_S))
            return [self._finished.popleft().result()]

    def close(self) -> None:
        """No task or step begins after this. A step that has begun runs to its end."""
        with self._changed:
            self._is_closed = True
            gathered, self._gathered = self._gathered, {}
            for turns in gathered.values():
                for turn in turns:
                    turn.result.cancel()

    def _work(self, number: int, task: Callable[[], Result]) -> None:
        _wait.set(partial(self._wait_for, number))
        outcome: Future[Result] = Future()
        try:
            self._check_open()
            outcome.set_result(task())
        except BaseException as error:
            outcome.set_exception(error)
        with self._changed:
            self._finished.append(outcome)
            self._working -= 1
            self._advance()

    def _wait_for(self, number: int, step: Step[Any, Any], turn: Turn[Any, Any]) -> None:
        resumed = threading.Event()

        def settled(_: object) -> None:
            with self._changed:
                self._unsettled.remove(turn)
                self._make_ready(number, resumed.set)

        with self._changed:
            self._check_open()
            if not self._gathered:
                self._gathered_since = time.monotonic()
            self._gathered.setdefault(step, []).append(turn)
            self._unsettled.add(turn)
            turn.result.add_done_callback(settled)
            self._working -= 1
            self._advance()
        resumed.wait()

    def _check_open(self) -> None:
        if self._is_closed:
            raise CancelledError

    def _make_ready(self, number: int, go_on: Callable[[], None]) -> None:
        with self._changed:
            heapq.heappush(self._ready, (number, go_on))
            self._advance()

    def _advance(self) -> None:
        while self._ready and self._working < self._width and self._has_room():
            self._working += 1
            heapq.heappop(self._ready)[1]()
        self._changed.notify_all()

    def _has_room(self) -> bool:
        held_bytes = sum(turn.size_bytes for turn in self._unsettled)
        return len(self._unsettled) + self._working < max(MOST_ITEMS, self._width) and held_bytes < MOST_BYTES

    def _start_due_steps(self) -> None:
        is_under_way = len(self._unsettled) > sum(map(len, self._gathered.values()))
        is_overdue = time.monotonic() - self._gathered_since > MOST_WAIT_S
        if not is_under_way and (not self._working or is_overdue):
            while self._gathered:
                start_step(*self._gathered.popitem())
