import numpy as np
import pytest

from tests.backends.sim.calls.bench import Bench, random_values

SHAPE = "{uint32_t(p[0]), uint32_t(p[1]), uint32_t(p[0]), uint32_t(p[2])}"
TMP = "auto tmp = bytes(c); tmp.SetSize(p[3]);"
BENCH = Bench(
    {
        "hidden": f"SoftMax<T>(d, a, SoftMaxTiling(), {SHAPE})",
        "given": f"{TMP} SoftMax<T>(d, a, tmp, SoftMaxTiling(), {SHAPE})",
        "in place": f"SoftMax<T, true>(d, d, SoftMaxTiling(), {SHAPE})",
        "statistics": f"{TMP} SoftMax<T>(b, d, d[1024], a, tmp, SoftMaxTiling(), {SHAPE})",
        "tiled": f"SoftMaxTiling t; t.srcM = p[0]; t.srcK = p[1]; t.splitM = p[3]; SoftMax<T>(d, a, t, {SHAPE})",
        "basic block": f"SoftMax<T, false, true>(d, a, SoftMaxTiling(), {SHAPE})",
    }
)
DTYPES = [np.float32, np.float16]


def padded_rows(dtype, rows, columns):
    block = 32 // np.dtype(dtype).itemsize
    x = random_values(np.random.default_rng(rows), dtype, (rows, -(-columns // block) * block))
    x[:, columns:] = np.nan
    return x, (block + x.shape[1] + 64) * 4


def exponentials(x):
    return np.exp(x.astype(float) - x.max(axis=1, keepdims=True))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(1, 1), (500, 5), (9, 63), (13, 64), (7, 100), (20, 129), (3, 1000), (1, 3001)])
def test_softmax_matches_numpy_with_any_scratch(dtype, shape):
    rows, columns = shape
    x, least = padded_rows(dtype, rows, columns)
    e = exponentials(x[:, :columns])
    for form, last in [("hidden", 0), ("in place", 0), ("given", least), ("given", 16384), ("tiled", 3)]:
        y = BENCH(form, dtype, a=x, d=x, p=(*x.shape, columns, last))[: x.size].reshape(x.shape)[:, :columns]
        np.testing.assert_allclose(y, e / e.sum(axis=1, keepdims=True), rtol=12 * np.finfo(dtype).eps, atol=1e-7)


@pytest.mark.parametrize("dtype", DTYPES)
def test_sums_and_maxima_fill_a_block_for_each_row(dtype):
    x, least = padded_rows(dtype, 11, 70)
    block = 32 // x.itemsize
    d = BENCH("statistics", dtype, a=x, p=(*x.shape, 70, 3 * least))
    sums = exponentials(x[:, :70]).sum(axis=1)
    np.testing.assert_allclose(d[: 11 * block], sums.repeat(block), rtol=4 * np.finfo(dtype).eps)
    np.testing.assert_array_equal(d[1024:][: 11 * block], x[:, :70].max(axis=1).repeat(block))


def test_more_scratch_is_faster_and_too_little_is_reported():
    x, least = padded_rows(np.float32, 24, 64)
    short, *runs = (BENCH.launch("given", np.float32, a=x, p=(24, 64, 64, n * least)) for n in (0.9, 1, 8, 24))
    assert [finding.kind for finding in short.findings] == ["scratch_too_small"]
    assert runs[0].latency_us > runs[1].latency_us > runs[2].latency_us
    assert BENCH.launch("hidden", np.float32, a=x, p=(24, 64, 64)).scratch_bytes == least


@pytest.mark.parametrize(
    ("form", "shape"), [("hidden", (2, 12, 12)), ("hidden", (0, 0, 0)), ("basic block", (7, 64, 64))]
)
def test_a_shape_outside_the_documented_limits_is_reported(form, shape):
    assert [finding.kind for finding in BENCH.launch(form, np.float32, p=shape).findings] == ["parameter_range"]
