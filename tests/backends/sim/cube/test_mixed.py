"""Cube and vector cores that work on one block."""

import numpy as np
import pytest

import workbench as wb
from tests.backends.sim.cube.mixed import mixed_launch
from workbench.backends.sim.check import check_launch
from workbench.launch.kernel import run_plan


@pytest.mark.parametrize(("blocks", "seed"), [(1, 0), (20, 0), (45, 3)])
def test_tiles_pass_through_a_ring_on_any_number_of_blocks(blocks, seed):
    launch, expected = mixed_launch(blocks, 40)
    run = run_plan(launch, schedule_seed=seed)
    assert [str(item) for item in run.findings if item.severity != "advice"] == []
    np.testing.assert_array_equal(run.outputs[0], expected)
    assert len(run.breakdown.cores) == 3 * min(blocks, 20)


def test_a_flag_takes_its_assumed_time():
    launch, _ = mixed_launch(1, 1)
    quick, slow = (run_plan(launch, chip=wb.chip("910B3", cross_flag_ns=ns)) for ns in (400, 1400))
    assert slow.latency_us - quick.latency_us == pytest.approx(1, abs=0.02)
    assert slow.breakdown.assumed_share > quick.breakdown.assumed_share


def test_tensors_of_several_memories_on_one_line_keep_their_names():
    names = {buffer.memory: buffer.name for buffer in run_plan(mixed_launch(1, 1)[0]).buffers}
    assert names == {"L0A": "l0a", "L0B": "l0b", "L0C": "sums", "UB": "rows"}


def test_a_past_error_is_given_as_a_share_of_the_time_on_the_card():
    run = run_plan(mixed_launch(1, 1)[0])
    assert f"within {run.past_error.median:.0%} of the card's time" in run.trust


def test_the_timeline_has_the_pipes_of_both_kinds():
    run = run_plan(mixed_launch(1, 3)[0], explain=True)
    spans = {(run.breakdown.cores[span.core].kind, span.pipe, span.name) for span in run.breakdown.timeline}
    assert {("cube", "M", "Mmad"), ("cube", "FIX", "Store"), ("vector", "V", "Relu")} <= spans


@pytest.mark.slow
def test_both_builds_pass_the_strict_pass():
    assert check_launch(mixed_launch(1, 1)[0], wb.chip(), is_strict=True) == []
