"""What threads compute: their indices, shared arrays, warp calls and atomics."""

from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench.launch.kernel import run_plan

pytestmark = pytest.mark.slow
KERNEL = wb.Kernel(Path(__file__).with_name("threads.cpp"))
INDICES, DYNAMIC, WARP, DIVERGE, ATOMICS, LOCK, IN_STEP, GROUPS = range(8)


def launch(which, blocks=1, threads=32, **shape):
    out = wb.InOut(np.zeros((np.prod(blocks) * np.prod(threads), 16), np.int32))
    shared = wb.InOut(np.zeros(16, np.int32))
    return wb.Launch(KERNEL, out, shared, np.uint32(which), blocks=blocks, threads=threads, **shape)


def results(*args, debug=False, schedule_seed=0, **shape):
    """The columns of `out`, and `shared`."""
    run = run_plan(launch(*args, **shape), chip="950PR", advice=False, debug=debug, schedule_seed=schedule_seed)
    assert [str(finding) for finding in run.findings] == []
    return run.outputs[0].T, run.outputs[1]


def mask(lanes):
    return np.packbits(lanes.reshape(-1, 32), axis=1, bitorder="little").view(np.int32).repeat(32)


def test_indices_run_along_x_first():
    columns, _ = results(INDICES, (2, 3, 2), (5, 4, 3))
    assert np.array_equal(columns[:6], np.indices((2, 3, 2, 3, 4, 5)).reshape(6, -1)[::-1])
    assert np.array_equal(columns[6], np.tile(np.arange(60) % 32, 12))


@pytest.mark.parametrize("debug", [False, True])
def test_each_block_has_its_own_dynamic_array(debug):
    columns, _ = results(DYNAMIC, 70, 200, dynamic_ub_bytes=800, debug=debug)
    assert np.array_equal(columns[0].reshape(70, 200), np.arange(200)[::-1] + 10000 * np.arange(70)[:, None])
    assert np.array_equal(columns[1][::200], 1 + 10000 * np.arange(70))


def test_the_dynamic_array_has_the_size_that_the_launch_gives():
    run = run_plan(launch(DYNAMIC, 1, 2048, dynamic_ub_bytes=4096), chip="950PR")
    assert ("ub_write_out_of_bounds", "dynamic") in {(one.kind, one.buffer) for one in run.findings}
    assert {one.message.rpartition("holds ")[2] for one in run.findings} == {"4096 B"}


def test_warp_calls():
    t = np.arange(64)
    first = t - t % 32
    expected = [
        *(t - t % 8 + 3, np.where(t % 16 >= 2, t - 2, t), np.where(t % 16 < 14, t + 2, t), t ^ 5),
        *(mask(t % 3 == 0), t >= 32, t < 32, 32 * first + 496, -first, first, first + 1, (1 << t % 32) - 1),
    ]
    assert np.array_equal(results(WARP, 1, 64)[0][:12], expected)


def test_lanes_that_part_join_again():
    t = np.arange(32)
    running = [t % 4 >= turn for turn in range(4)]
    branching = [lanes & ((t + turn) % 2 == 1) for turn, lanes in enumerate(running)]
    counts = [sum(lanes * lanes.sum() for lanes in turns) for turns in (running, branching)]
    expected = [mask(t % 3 == 0) * (t % 3 == 0), [-1] * 32, *counts, [-1] * 32, t ^ 1]
    assert np.array_equal(results(DIVERGE)[0][:6], expected)


def test_atomics():
    columns, shared = results(ATOMICS, 3, 101)
    t = np.tile(np.arange(101), 3)
    assert sorted(columns[0]) == list(range(303))
    assert list(shared[:8]) == [303, -t.sum(), 42, -7, 2**20 - 1, np.bitwise_xor.reduce(t * t), 3, 7]
    assert shared.view(np.float32)[8] == 151.5
    assert list(shared.view(np.float16)[18:20]) == [303, -606]
    assert shared.view(np.int64)[5] == 303 << 31
    assert list(shared[12:14]) == [t[t % 2 == 0].sum(), t[t % 2 == 1].sum()]


@pytest.mark.parametrize("seed", [0, 1])
def test_threads_may_poll_for_other_blocks(seed):
    columns, _ = results(LOCK, 5, 96, schedule_seed=seed)
    assert set(columns[0]) == {15}
    assert np.array_equal(columns[1], np.arange(5).repeat(96))


def test_polling_for_a_block_that_cannot_start_is_a_deadlock():
    run = run_plan(launch(LOCK, wb.chip("950PR").vector_cores + 1), chip="950PR")
    assert (run.status, [one.kind for one in run.findings]) == ("deadlock", ["thread_deadlock"])


def test_a_warp_makes_volatile_accesses_to_ub_in_step():
    assert set(results(IN_STEP)[0][0]) == {496}


def test_cooperative_groups():
    t = np.arange(64)
    first = t - t % 8
    shuffles = [first + 3, np.where(t % 8 < 6, t + 2, t), np.where(t % 8 >= 2, t - 2, t)]
    expected = [t, t % 8, t // 8, *shuffles, [7] * 64, [4] * 64, first + 2 + t % 2]
    assert np.array_equal(results(GROUPS, 1, 64)[0][:9], expected)


def test_a_pure_kernel_that_is_given_no_threads_says_so():
    run = KERNEL.run(wb.Out(16, np.int32), None, np.uint32(INDICES), chip="950PR")
    assert [(one.kind, "threads=" in one.fix) for one in run.findings] == [("thread_scope", True)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threads": 0}, "threads must be from 1 to 2048"),
        ({"threads": (64, 33)}, "from 1 to 2048 in all"),
        ({"threads": (1, 1, 1, 1)}, "up to three"),
        ({"threads": 1.5}, "whole number"),
        ({"blocks": (2, 2)}, "Give threads too"),
        ({"dynamic_ub_bytes": 1 << 20}, "dynamic_ub_bytes must be from 0"),
        ({"threads": 32, "chip": "910B3"}, "no SIMT threads"),
    ],
)
def test_a_bad_launch_is_refused(options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        KERNEL.run(None, None, np.uint32(0), **{"chip": "950PR", **options})


def test_a_pure_kernel_that_reads_no_thread_index_is_checked_as_threads():
    kernel = wb.Kernel.from_source("__global__ void k(int* total) { total[0] += 1; }")
    run = kernel.run(wb.InOut(np.zeros(1, np.int32)), threads=2, chip="950PR")
    assert [one.kind for one in run.findings] == ["thread_race"]
