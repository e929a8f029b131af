"""Each mechanism of SIMT timing, alone. The chip's figures are set here, so that a new fit moves nothing."""

from pathlib import Path

import numpy as np
import pytest

import workbench as wb

pytestmark = pytest.mark.slow
KERNEL = wb.Kernel(Path(__file__).with_name("costs.cpp"))
STRIDED, BANKED, DIVERGING, CONTENDING, CHAINED = range(5)
FREE = {name: 0 for name in wb.chip("950PR").parameters() if name.startswith("simt_")}
FREE |= {"clock_mhz": 1000, "l2_gb_s": 1e9}


def busy_ns(which, number, threads=1024, blocks=1, **costs):
    tensors = np.zeros(1 << 19, np.float32), wb.InOut(np.zeros(1 << 14, np.float32))
    sizes = map(np.uint32, (which, threads, number))
    run = KERNEL.run(*tensors, *sizes, blocks=blocks, chip=wb.chip("950PR", **FREE | costs), l2="warm")
    assert run.status == "ok", run.findings
    return 1e3 * max(core.busy_us["V"] for core in run.breakdown.cores)


def test_a_warp_pays_for_each_line_that_it_touches():
    one, two, many = (busy_ns(STRIDED, stride, simt_line_cycles=1) for stride in (1, 2, 32))
    assert (one, two, many) == pytest.approx([16 * 32 * (lines + 1) for lines in (1, 2, 32)], rel=0.01)


def test_lanes_on_one_subbank_take_turns_unless_they_share_the_word():
    same, padded, half, whole = (busy_ns(BANKED, stride, simt_bank_cycles=1) for stride in (0, 66, 32, 64))
    assert padded == same
    assert (half - same, whole - same) == pytest.approx((32 * 32 * 15, 32 * 32 * 31), rel=0.01)


def test_a_warp_whose_lanes_part_issues_both_arms():
    together, apart = (busy_ns(DIVERGING, run, simt_issue_cycles=1) for run in (32, 1))
    assert apart / together == pytest.approx(2, rel=0.02)


def test_atomics_on_one_line_queue_across_cores():
    cases = (1, 1), (2, 1), (4, 1), (8, 1), (1, 4)  # four lines share two queues
    times = [busy_ns(CONTENDING, lines, 256, blocks, simt_atomic_ns=100) for lines, blocks in cases]
    assert times == pytest.approx([25600, 12800, 12800, 6400, 102400], rel=0.02)


def test_a_warp_waits_once_for_independent_loads_and_other_warps_wait_beside_it():
    cases = (0, 32), (1, 32), (1, 1024)
    assert [busy_ns(CHAINED, *case, simt_gm_latency_cycles=1000) for case in cases] == pytest.approx(
        [1000, 4000, 4000], rel=0.01
    )


def test_the_time_of_threads_counts_as_assumed():
    arguments = np.zeros(1, np.float32), wb.Out(1024, np.float32), *map(np.uint32, (DIVERGING, 1024, 1))
    chip = wb.chip("950PR")
    origins = chip.origins | {"simt_issue_cycles": type(chip.origins["clock_mhz"])(basis="assumed")}
    run = KERNEL.run(*arguments, chip=chip.model_copy(update={"origins": origins}))
    assert run.breakdown.assumed_share > 0.8
