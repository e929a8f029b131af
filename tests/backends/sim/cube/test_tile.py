"""The loads, Mmad and Fixpipe against NumPy. Inputs are small whole numbers, so every sum is exact."""

from pathlib import Path

import numpy as np
import pytest
from ml_dtypes import bfloat16

import workbench as wb

KERNEL = wb.Kernel(Path(__file__).with_name("tile.cpp"))
TYPES = {"half": np.float16, "bfloat16": bfloat16, "float": np.float32, "int8": np.int8, "int4": np.int8}
OUTPUTS = [None, np.float16, np.int8, bfloat16]
MODES = ["NoQuant", "F322F16", "F322BF16", "DEQF16", "VDEQF16", "QF322B8_PRE", "VQF322B8_PRE", "REQ8", "VREQ8"]
PLAIN, TRANSPOSING, IMAGE = range(3)
SIGNED = 1 << 46


def operands(m, n, k):
    random = np.random.default_rng(m + n + k)
    return random.integers(-8, 8, (m, k)), random.integers(-8, 8, (k, n))


def stored(matrix, name):
    if name != "int4":
        return np.ascontiguousarray(matrix, TYPES[name])
    return np.ascontiguousarray((matrix[:, ::2] & 15) | (matrix[:, 1::2] & 15) << 4, np.uint8)


def multiply(name, a, b, *, out=None, mode="NoQuant", bias=None, scales=None, **options):
    sums = np.int32 if name.startswith("int") else np.float32
    fields = dict.fromkeys(("loadA", "loadB", "hf32", "relu", "isNz", "splits", "scale"), 0) | {"steps": 1} | options
    (m, k), n = a.shape, b.shape[1]
    run = KERNEL.run(
        stored(a.T if fields["loadA"] == TRANSPOSING else a, name),
        stored(b.T if fields["loadB"] == PLAIN else b, name),
        np.resize(0 if bias is None else bias, 256).astype(sums),
        np.resize(0 if scales is None else scales, 256).astype(np.uint64),
        wb.Out((m, n), out or sums),
        wb.Tiling(
            "TileShape",
            type=list(TYPES).index(name),
            out=OUTPUTS.index(out),
            mode=MODES.index(mode),
            **{"m": m, "n": n, "k": k, "hasBias": int(bias is not None), **fields},
        ),
    )
    assert [str(item) for item in run.findings if item.severity != "advice"] == []
    return run


def word(scale, offset=0):
    return np.float32(scale).view(np.uint32).astype(np.uint64) | np.uint64((offset & 511) << 37 | SIGNED)


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("load", [PLAIN, IMAGE])
def test_every_type_at_a_shape_that_fills_no_fractal(name, load):
    a, b = operands(37, 45, 150)
    np.testing.assert_array_equal(multiply(name, a, b, loadA=load).outputs[0], a @ b)


@pytest.mark.parametrize(
    ("name", "n", "k"), [("half", 48, 40), ("float", 48, 13), ("int8", 96, 70), ("int4", 128, 130)]
)
def test_b_through_squares(name, n, k):
    a, b = operands(20, n, k)
    np.testing.assert_array_equal(multiply(name, a, b, loadB=TRANSPOSING).outputs[0], a @ b)


@pytest.mark.parametrize("name", ["half", "float"])
def test_both_operands_transposed_by_the_3d_load(name):
    a, b = operands(40, 50, 70)
    np.testing.assert_array_equal(multiply(name, a, b, loadA=TRANSPOSING, loadB=IMAGE).outputs[0], a @ b)


@pytest.mark.parametrize("name", ["half", "int8"])
def test_a_bias_starts_each_row_and_later_steps_add(name):
    a, b = operands(20, 40, 64)
    bias = np.arange(40) - 7
    np.testing.assert_array_equal(multiply(name, a, b, bias=bias, steps=3).outputs[0], 3 * a @ b + bias)


def test_hf32_keeps_eleven_bits():
    a, b = np.float32([[1 + 2**-11, 0], [1 + 2**-13, 0], [1 + 3 * 2**-12, 0]]), np.eye(2)
    assert multiply("float", a, b, hf32=1).outputs[0][:, 0].tolist() == [1 + 2**-11, 1, 1 + 2**-10]
    assert multiply("float", a, b).outputs[0][:, 0].tolist() == a[:, 0].tolist()


@pytest.mark.parametrize(("out", "mode"), [(np.float16, "F322F16"), (bfloat16, "F322BF16")])
def test_sums_round_to_nearest_after_relu(out, mode):
    a, b = operands(20, 21, 200)
    result = multiply("half", 9 * a, b, out=out, mode=mode, relu=1).outputs[0]
    np.testing.assert_array_equal(result, np.maximum(9 * a @ b, 0).astype(np.float32).astype(out))


def test_a_scale_is_cut_to_ten_bits():
    a, b = operands(20, 21, 64)
    result = multiply("int8", a, b, out=np.float16, mode="DEQF16", scale=word(1 + 2**-11)).outputs[0]
    np.testing.assert_array_equal(result, (a @ b).astype(np.float16))


def test_a_shift_comes_before_the_scale():
    a, b = operands(20, 21, 64)
    result = multiply("int8", a, b, out=np.float16, mode="DEQF16", scale=int(word(2)) | 1 << 36 | 2 << 32).outputs[0]
    np.testing.assert_array_equal(result, 2 * (a @ b >> 3))


@pytest.mark.parametrize(("name", "mode"), [("half", "VQF322B8_PRE"), ("int8", "VREQ8")])
def test_eight_bits_take_a_scale_and_an_offset_for_each_column(name, mode):
    a, b = operands(20, 40, 64)
    factors, offsets = 2.0 ** (np.arange(40) % 4 - 2), np.arange(40) * 10 - 200
    scales = np.array([word(factor, int(offset)) for factor, offset in zip(factors, offsets, strict=True)])
    expected = np.clip(np.clip(np.rint(a @ b * factors), -256, 255) + offsets, -128, 127)
    np.testing.assert_array_equal(multiply(name, a, b, out=np.int8, mode=mode, scales=scales).outputs[0], expected)


@pytest.mark.parametrize(
    ("width", "options"),
    [(16, {}), (8, {"splits": 1}), (32, {"out": np.int8, "mode": "QF322B8_PRE", "scale": word(1)})],
)
def test_nz_output_lies_in_strips(width, options):
    a, b = operands(20, 64, 1)
    result = multiply("half", a, b, isNz=1, **options).outputs[0]
    np.testing.assert_array_equal(result.reshape(-1, 20, width), (a @ b).reshape(20, -1, width).swapaxes(0, 1))


@pytest.mark.parametrize(
    ("name", "hf32", "each_cycle"), [("half", 0, 4096), ("int8", 0, 8192), ("float", 0, 1024), ("float", 1, 2048)]
)
def test_mmad_runs_at_the_documented_rate(name, hf32, each_cycle):
    chip = wb.chip()
    busy_us = multiply(name, *operands(128, 128, 128), hf32=hf32).breakdown.busy_us["M"]
    added = chip.cube_issue_cycles + chip.mmad_latency_cycles
    assert busy_us * chip.clock_mhz == pytest.approx(128**3 / each_cycle + added)


def test_each_memory_is_reported_by_buffer():
    run = multiply("half", *operands(16, 16, 16))
    assert {name: use.capacity_bytes >> 10 for name, use in run.memories.items() if name.startswith("L")} == {
        "L1": 512,
        "L0A": 64,
        "L0B": 64,
        "L0C": 128,
    }
    assert [(buffer.name, buffer.total_bytes) for buffer in run.buffers if buffer.memory == "L0C"] == [("c", 128 << 10)]
    assert run.breakdown.instructions["Mmad"] == 1
    assert [core.kind for core in run.breakdown.cores] == ["cube"]
