"""What a cube core's transfers cost beyond their bytes."""

from pathlib import Path

import numpy as np
from pytest import approx

import workbench as wb
from workbench.chips.accuracy import past_error

KERNEL = wb.Kernel(Path(__file__).with_name("cube.cpp"))
CHIP = wb.chip("910B3")


def run(times, columns, pitch, chip=CHIP):
    tensors = (np.zeros(128 * 512, np.float16), wb.Out(16 * 128 * 64, np.float16))
    sizes = map(np.uint32, (times, columns, pitch))
    result = KERNEL.run(*tensors, *sizes, chip=chip, l2="warm", waive=["pipe_race", "uninitialised_read"])
    assert result.status == "ok", result.findings
    return result


def each_cycles(columns=0, pitch=0, chip=CHIP):
    return (run(16, columns, pitch, chip).latency_us - run(8, columns, pitch, chip).latency_us) / 8 * chip.clock_mhz


def test_rows_become_fractals_at_half_the_rate_of_a_plain_copy_and_short_rows_at_less():
    plain = each_cycles(256)
    assert each_cycles(256, 512) == approx(2 * plain, rel=0.01)
    assert each_cycles(128, 512) == approx(plain, rel=0.01)
    assert each_cycles(32, 32) == approx(plain, rel=0.01)


def test_rows_off_a_block_go_a_block_at_a_time():
    assert each_cycles(256, 257) == approx(120 * 16 * CHIP.nz_odd_block_cycles, rel=0.01)
    assert each_cycles(256, 272) < each_cycles(256, 257) / 2


def test_fixpipe_goes_by_its_sums_where_their_bytes_would_be_quicker():
    arrival = CHIP.store_latency_ns * CHIP.clock_mhz / 1e3  # each call begins with a barrier
    assert each_cycles() - arrival == approx(8 * 4 * CHIP.fixpipe_gm_fractal_cycles, rel=0.01)
    assert each_cycles(chip=wb.chip(CHIP, fixpipe_gm_fractal_cycles=0)) - arrival < 0.6 * (each_cycles() - arrival)


def test_a_cube_run_takes_its_past_error_from_cube_kernels():
    result = run(16, 256, 512)
    assert result.bound == "transfers"
    assert result.past_error == past_error("A2", "transfers", "cube") != past_error("A2", "transfers")
    assert f"nine in ten within {result.past_error.p90:.0%}" in result.trust
