"""The rows of behaviour.py hold: the mask that a call leaves, its instructions, and what a count of 0 does."""

import numpy as np
import pytest

from tests.backends.sim.calls import table
from tests.backends.sim.calls.behaviour import ROWS
from tests.backends.sim.calls.bench import Bench

PROBE = "uint32_t n = p[0]; SetVectorMask<T>(5); {}; Duplicate<T, false>(d[2048], T(1), MASK_PLACEHOLDER, 1, 1, 8)"
LOOP = "for (int i = 0; i < 500; ++i) {}"
WAITS, RUNS_ON = (
    LOOP.format("ReduceMax(d[i % 16 * 8], a, c, 64)"),
    LOOP.format("WholeReduceMax(d[i % 16 * 8], a, 64, 1, 1, 1, 8)"),
)
NO_REPEATS = "CreateVecIndex(d, T(1), 20, uint8_t(p[0]), 1, 8)"
BENCH = Bench(
    {**{row: PROBE.format(row.example) for row in ROWS}, **{one: one for one in (WAITS, RUNS_ON, NO_REPEATS)}}
)
ONES = np.ones(4096, np.float32)
each_row = pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row.calls.split()[0]} {row.form}")


@each_row
def test_the_mask_and_the_steps(row):
    run = BENCH.launch(row, np.float32, a=ONES, b=ONES, p=[row.n])
    assert run.findings == ()
    assert run.outputs[0].view(np.float32)[2048:].sum() == row.lanes
    assert (
        sum(count for name, count in run.breakdown.instructions.items() if name not in ("Load", "Store"))
        - bool(row.lanes)
        == row.steps
    )


@each_row
def test_a_count_of_0_writes_nothing(row):
    assert (BENCH(row, np.float32, a=ONES, b=ONES, d=7 * ONES, p=[0])[:2048] == 7).all()


def test_create_vec_index_writes_its_first_repeat_though_it_is_asked_for_none():
    run = BENCH.launch(NO_REPEATS, np.float32, p=[0])
    assert [item.kind for item in run.findings] == ["not_promised"]
    assert run.outputs[0].view(np.float32)[:21].tolist() == [*range(1, 21), 0]


def test_a_reduction_to_one_value_makes_the_scalar_pipe_wait():
    waits, runs_on = (BENCH.launch(name, np.float32).latency_us for name in (WAITS, RUNS_ON))
    assert waits > 1.5 * runs_on


def test_every_vector_call_has_a_row():
    listed = {name for row in ROWS for name in row.calls.split()}
    assert table.vector_calls() - listed == {"Scatter", "SetDeqScale"}  # A2 lacks the one; the other sets a register.
