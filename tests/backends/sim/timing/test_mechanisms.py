"""Each mechanism of the timing model, by the direction and rough size of its effect."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import workbench as wb
from workbench.calibration.cases import ProbeCase
from workbench.launch.kernel import run_plan

KERNEL = wb.Kernel(Path(__file__).with_name("mechanisms.cpp"))
CHIP = wb.chip("910B3")
MODES = ("idle", "load", "store", "vector", "rolled", "unrolled", "floats", "halves", "stall", "sync", "gm_read")
FIELDS = (
    "count",
    "bytes",
    "gap",
    "offset",
    "step",
    "blockStep",
    "wait",
    "bypass",
    "atomic",
    "second",
    "result",
    "divide",
)
KIB = 1024
MEMORY = np.zeros(10 * KIB * KIB, np.uint8)
CLEAN = {"second": 0x10100, "result": 0x20000}


def run(mode, blocks=1, chip=CHIP, l2="cold", memory_bytes=MEMORY.size, **plan):
    tiling = wb.Tiling("Plan", mode=MODES.index(mode), **{**dict.fromkeys(FIELDS, 0), "bursts": 1, **plan})
    written = wb.Workspace(memory_bytes if mode == "store" else 32)
    launch = wb.Launch(
        KERNEL, MEMORY[: memory_bytes if mode in ("load", "gm_read") else 32], written, tiling, blocks=blocks
    )
    # Loads land on one another in UB, which keeps the kernel short.
    result = run_plan(launch, chip=chip, l2=l2, waive=["pipe_race", "uninitialised_read"], advice=False)
    assert result.status == "ok", result.findings
    return result


def ns(mode, **plan):
    return run(mode, **plan).latency_us * 1e3


def each_ns(mode, count=64, **plan):
    return (ns(mode, count=2 * count, **plan) - ns(mode, count=count, **plan)) / count


def each_cycles(mode, **plan):
    return each_ns(mode, **plan) * CHIP.clock_mhz / 1e3


def test_launch_cost_grows_with_blocks():
    assert CHIP.launch_ns < ns("idle") < 2 * CHIP.launch_ns
    assert ns("idle", blocks=40, l2="warm") - ns("idle", l2="warm") == approx(39 * CHIP.launch_per_block_ns, rel=0.02)


def test_blocks_beyond_the_cores_run_in_waves():
    full, one_more, two_waves = (ns("rolled", count=40_000, blocks=blocks) for blocks in (40, 41, 80))
    assert one_more == approx(2 * full, rel=0.05)
    assert two_waves == approx(2 * full, rel=0.02)


def test_only_a_later_block_pays_the_restart():
    free = wb.chip(CHIP, block_restart_ns=0)
    assert ns("idle", blocks=40) == ns("idle", blocks=40, chip=free)
    extra_ns = ns("rolled", count=4000, blocks=41) - ns("rolled", count=4000, blocks=41, chip=free)
    assert extra_ns == approx(CHIP.block_restart_ns)


def test_transfers_overlap_their_latency_unless_each_is_waited_for():
    small = {"bytes": 128, "step": 512, "l2": "warm"}
    assert each_ns("load", **small) == approx(CHIP.transfer_issue_ns, rel=0.25)
    assert each_ns("load", wait=1, **small) == approx(CHIP.transfer_issue_ns + CHIP.load_latency_ns, rel=0.02)


def test_few_transfers_in_flight_expose_the_latency():
    shallow = wb.chip(CHIP, queue_depth=4)
    assert each_ns("load", bytes=128, step=512, chip=shallow) > 3 * each_ns("load", bytes=128, step=512)


def test_short_strided_bursts_are_slower_than_whole_lines():
    whole, lines, short = (
        each_ns("load", bytes=8192 // bursts, bursts=bursts, gap=512 - 8192 // bursts % 512, step=64 * KIB)
        for bursts in (1, 16, 64)
    )
    assert lines == approx(whole, rel=0.02)
    assert short == approx(4 * whole, rel=0.05)


@pytest.mark.parametrize("blocks", [1, 40])
def test_bursts_off_a_512_byte_line_cost_more(blocks):
    rows = {"count": 32, "bytes": 2048, "bursts": 8, "gap": 512, "blockStep": 200 * KIB}
    aligned, shifted = (each_ns("load", blocks=blocks, offset=offset, **rows) for offset in (0, 32))
    assert 1.15 < shifted / aligned < 1.5


def test_cores_queue_to_write_one_line():
    stores = {"count": 8, "blocks": 40, "bytes": 4, "wait": 1}
    assert each_ns("store", blockStep=4, **stores) == approx(40 * CHIP.shared_line_write_ns, rel=0.1)
    assert each_ns("store", blockStep=512, **stores) < 3 * CHIP.store_latency_ns


def test_cores_reading_the_same_lines_slow_each_other():
    loads = {"count": 16, "blocks": 24, "bytes": 16 * KIB, "step": 16 * KIB, "l2": "warm"}
    assert ns("load", **loads) > 1.2 * ns("load", blockStep=256 * KIB, **loads)


def test_one_core_has_its_own_limit_and_many_share_hbm():
    def gb_s(blocks):
        loads = {"count": 4, "bytes": 32 * KIB, "step": 32 * KIB, "blockStep": 256 * KIB}
        return blocks * 32 * KIB / each_ns("load", blocks=blocks, **loads)

    assert gb_s(1) == approx(CHIP.core_hbm_gb_s, rel=0.02)
    assert gb_s(4) == approx(4 * CHIP.core_hbm_gb_s, rel=0.1)
    assert gb_s(40) == approx(CHIP.hbm_gb_s, rel=0.1)


def test_a_miss_waits_longer_before_hbm_is_full():
    loads = {"count": 16, "bytes": 8 * KIB, "step": 8 * KIB, "blockStep": 256 * KIB, "wait": 1}
    busy_ns = each_ns("load", blocks=30, **loads)
    load = 30 * 8 * KIB / busy_ns / CHIP.hbm_gb_s
    assert load < 0.7
    assert busy_ns - each_ns("load", **loads) == approx(CHIP.hbm_queue_ns * load / (1 - load), rel=0.25)


def test_writes_alone_reach_the_bandwidth_of_reads():
    stores = {"count": 4, "blocks": 40, "bytes": 32 * KIB, "step": 32 * KIB, "blockStep": 256 * KIB, "bypass": 1}
    assert 40 * 32 * KIB / each_ns("store", **stores) == approx(CHIP.hbm_gb_s, rel=0.1)


def test_warm_l2_helps_unless_it_is_bypassed_or_too_small():
    loads = {"count": 64, "bytes": 32 * KIB, "step": 32 * KIB, "memory_bytes": 2 * KIB * KIB}
    cold_ns, warm_ns = ns("load", **loads), ns("load", l2="warm", **loads)
    assert warm_ns < 0.6 * cold_ns
    assert ns("load", l2="warm", bypass=1, **loads) == approx(cold_ns, rel=0.02)
    half, nearly = (ns("load", l2="warm", chip=wb.chip(CHIP, l2_bytes=size * KIB), **loads) for size in (1024, 2000))
    assert half == approx(cold_ns, rel=0.02)
    assert warm_ns < nearly < 0.8 * cold_ns


@pytest.mark.parametrize(
    ("layout", "cycles"),
    [
        ({"bytes": 256, **CLEAN}, 25),
        ({"bytes": 16 * KIB, **CLEAN}, 86),
        ({"bytes": 16 * KIB, "second": 0x10000, "result": 0x14100}, 150),
        ({"bytes": 16 * KIB, "second": 0x10100, "result": 0x4020}, 135),
        ({"bytes": 16 * KIB, "second": 0x10100, "result": 0x10100}, 86),
    ],
    ids=["start-up", "clean", "two reads in a group", "read and write in a bank", "in place"],
)
def test_add_costs_what_the_vendor_measured(layout, cycles):
    assert each_cycles("vector", **layout) == approx(cycles, rel=0.03)


def test_division_costs_by_type_and_halves_hide_a_conflict():
    def cycles_a_repeat(size, second):
        long, short = (each_cycles("vector", divide=size, bytes=n, second=second, result=0x20000) for n in (8192, 4096))
        return round((long - short) / 16)

    assert [cycles_a_repeat(size, second) for size in (4, 2) for second in (0x10100, 0x10000)] == [2, 4, 4, 4]


def test_the_loop_hides_beside_a_chain_of_three_operations_so_unrolling_saves_nothing():
    assert [each_cycles("rolled"), each_cycles("unrolled")] == approx([3 * CHIP.scalar_op_cycles] * 2, rel=0.05)


def test_floats_cost_more_than_integers_and_a_half_converts_in_one_operation():
    floats = each_cycles("floats")
    assert floats > 1.5 * each_cycles("rolled")
    assert each_cycles("halves") - floats == approx(2 * 2 * CHIP.scalar_op_cycles, rel=0.05)


def test_reading_a_vector_result_stalls_the_scalar_pipe():
    assert each_cycles("stall", wait=1) > each_cycles("stall") + CHIP.flag_latency_cycles


def test_sync_all_costs_the_same_each_time():
    assert each_ns("sync", blocks=8) == approx(CHIP.sync_all_ns, rel=0.03)


def test_scalar_reads_of_gm_are_slow_where_they_miss():
    assert each_ns("gm_read", step=512) > 5 * each_ns("gm_read", step=0)


def test_the_assumed_share_follows_atomics_and_unmeasured_chips():
    stores = {"count": 1000, "bytes": 32, "step": 512}
    plain, atomic = run("store", **stores), run("store", atomic=1, **stores)
    assert plain.breakdown.assumed_share < 0.01
    assert atomic.breakdown.assumed_share == approx(1000 * CHIP.atomic_ns / 1e3 / atomic.latency_us, rel=0.02)
    assert run("store", atomic=1, chip=CHIP.with_assumed_scaled(2), **stores).latency_us > 1.2 * atomic.latency_us
    assert run("store", chip="310B", **stores).breakdown.assumed_share == 1


@pytest.mark.parametrize(
    ("mode", "plan", "bound"),
    [
        ("idle", {}, "launch"),
        ("load", {"bytes": 32 * KIB}, "transfers"),
        ("store", {"bytes": 32 * KIB}, "transfers"),
        ("vector", {"bytes": 16 * KIB, **CLEAN}, "vector"),
        ("floats", {"count": 10_000}, "scalar"),
    ],
)
def test_a_run_says_what_bounds_it_and_how_far_such_runs_have_been(mode, plan, bound):
    result = run(mode, **{"count": 100, **plan})
    assert result.bound == bound
    assert 0 < result.past_error.median < result.past_error.p90
    assert f"nine in ten within {result.past_error.p90:.0%}" in result.trust


def test_no_error_is_claimed_for_a_chip_that_nobody_has_timed():
    result = run("idle", chip="310B")
    assert (result.bound, result.past_error) == ("launch", None)
    assert "not known" in result.trust


def test_scalar_arguments_are_not_loaded_from_gm():
    empty = ProbeCase("empty", "empty", "float32", (), 1, {}, "cold").launch(CHIP)
    assert not any(span.name == "Cache line" for span in run_plan(empty, chip=CHIP, explain=True).breakdown.timeline)


def test_a_long_array_on_the_stack_misses_once_for_each_line_that_it_reaches():
    kernel = wb.Kernel(Path(__file__).with_name("stack.cpp"))
    slower = wb.chip(CHIP, gm_miss_ns=CHIP.gm_miss_ns + 1000)

    def misses(filled, times=1, clears=0):
        arguments = (wb.Out(1, np.uint32), *map(np.uint32, (filled, times, clears)))
        return kernel.run(*arguments, chip=slower).latency_us - kernel.run(*arguments, chip=CHIP).latency_us

    assert misses(1616) - misses(16) == approx(100, abs=0.1)
    assert misses(1616, times=2) == approx(misses(1616), abs=0.1)
    assert misses(16, clears=1) - misses(16) == approx(255, abs=0.1)
