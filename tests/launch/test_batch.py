import threading
from concurrent.futures import CancelledError
from functools import partial

import pytest

from workbench.launch import batch
from workbench.launch.batch import Batcher, together


class Doubler:
    def __init__(self):
        self.batches = []

    def __call__(self, turns):
        self.batches.append([turn.item for turn in turns])
        for turn in turns:
            turn.result.set_result(2 * turn.item)


def results(tasks, width=1):
    batcher = Batcher(width)
    for task in tasks:
        batcher.submit(task)
    return sorted(result for _ in tasks for result in batcher.collect(30))


def test_outside_a_batcher_a_step_is_taken_at_once():
    assert together(Doubler(), 4, 0) == 8


@pytest.mark.parametrize("width", [1, 3])
def test_tasks_meet_at_every_step(width):
    step = Doubler()
    tasks = [lambda n=n: together(step, together(step, n, 0), 0) for n in range(5)]
    assert results(tasks, width) == [0, 4, 8, 12, 16]
    assert list(map(sorted, step.batches)) == [[0, 1, 2, 3, 4], [0, 2, 4, 6, 8]]


@pytest.mark.parametrize(("size_bytes", "most"), [(0, batch.MOST_ITEMS), (batch.MOST_BYTES // 4, 4), (1 << 40, 1)])
def test_a_batch_is_bounded_in_number_and_in_bytes(size_bytes, most):
    step = Doubler()
    assert results([partial(together, step, n, size_bytes) for n in range(70)]) == list(range(0, 140, 2))
    assert max(map(len, step.batches)) == most


def test_a_slow_task_holds_the_others_only_so_long(monkeypatch):
    monkeypatch.setattr(batch, "MOST_WAIT_S", 0.05)
    batcher, released = Batcher(2), threading.Event()
    batcher.submit(released.wait)
    batcher.submit(partial(together, Doubler(), 1, 0))
    assert batcher.collect(30) == [2]
    released.set()


def test_a_steps_error_reaches_only_the_turns_that_it_had_not_settled():
    def step(turns):
        turns[0].result.set_result("first")
        raise KeyError

    batcher = Batcher(1)
    for item in range(2):
        batcher.submit(partial(together, step, item, 0))
    assert batcher.collect(30) == ["first"]
    with pytest.raises(KeyError):
        batcher.collect(30)


def test_closing_ends_the_tasks_that_wait_and_takes_no_step():
    batcher, step, has_room = Batcher(1), Doubler(), threading.Event()
    batcher.submit(partial(together, step, 1, 0))
    batcher.submit(has_room.set)
    assert has_room.wait(30)
    batcher.close()
    with pytest.raises(CancelledError):
        [batcher.collect(30) for _ in range(2)]
    assert step.batches == []
