"""The 950's reductions by pattern, whose rows are not padded."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.backends.sim.calls.bench import Bench, random_values

pytestmark = pytest.mark.slow
FOLDS = {"Sum": np.sum, "Max": np.max, "Min": np.min, "Mean": np.mean, "Prod": np.prod, "Any": np.max, "All": np.min}
KINDS = {
    np.float32: ("Sum", "Max", "Min", "Mean", "Prod"),
    ml_dtypes.bfloat16: ("Max", "Min"),
    np.int8: ("Max", "Min"),
    np.uint8: ("Any", "All"),
    np.int32: ("Sum", "Max"),
    np.uint64: ("Sum", "Min"),
}
SHAPES = [(1, 1), (1, 300), (300, 1), (37, 3), (19, 4), (21, 8), (11, 16), (11, 32), (9, 33), (5, 64), (3, 601)]


def bench_for(dtype):
    return Bench(
        {
            (kind, axes): "uint32_t shape[] = {uint32_t(p[0]), uint32_t(p[1])};"
            f"Reduce{kind}<T, Pattern::Reduce::{axes}, true>(d[1], a[p[2]], shape, true)"
            for kind in KINDS[dtype]
            for axes in ("RA", "AR")
        }
    )


@pytest.mark.parametrize("axes", ["RA", "AR"])
@pytest.mark.parametrize(("dtype", "kind"), [(dtype, kind) for dtype in KINDS for kind in KINDS[dtype]])
def test_each_type_and_shape_gives_what_numpy_does(dtype, kind, axes):
    rng, bench = np.random.default_rng(0), bench_for(dtype)
    for rows, columns in SHAPES:
        if kind in ("Any", "All", "Prod"):
            columns += -columns % (32 // np.dtype(dtype).itemsize)
        a = random_values(rng, dtype, rows * columns).reshape(rows, columns)
        if kind in ("Any", "All"):
            a = ((a > 240) == (kind == "Any")).astype(dtype)
        elif kind == "Prod":
            a = 1 + a / 100
        expected = FOLDS[kind](a, axis=int(axes == "AR")).astype(dtype)
        result = bench((kind, axes), dtype, a, p=(rows, columns, 0), chip="950PR")
        if dtype == np.float32:
            assert_allclose(result[1 : 1 + expected.size], expected, atol=1e-4, rtol=1e-5)
        else:
            assert_array_equal(result[1 : 1 + expected.size], expected)
        assert not result[0] and not result[1 + expected.size :].any()


@pytest.mark.parametrize("axes", ["RA", "AR"])
def test_a_source_may_end_with_its_buffer_and_no_later(axes):
    def kinds(start):
        run = bench_for(np.float32).launch(("Sum", axes), np.float32, p=(8, 9, start), chip="950PR")
        return {one.kind for one in run.findings}

    assert (kinds(4096 - 72), kinds(4096 - 64)) == (set(), {"ub_read_out_of_bounds"})


def test_a_source_that_may_be_reused_is_spoilt():
    statement = "uint32_t shape[] = {8, 64}; ReduceSum<T, Pattern::Reduce::RA, %s>(a, d, shape, true)"
    bench, ones = Bench({reuses: statement % reuses for reuses in ("true", "false")}), np.ones(512, np.float32)
    assert [bench(reuses, np.float32, d=ones, chip="950PR")[0] for reuses in ("true", "false")] == [8, 1]


@pytest.mark.parametrize(("dtype", "kind"), [(np.uint8, "Min"), (np.uint8, "Any"), (np.float32, "Prod")])
def test_a_source_that_may_be_reused_needs_no_scratch(dtype, kind):
    statement = f"uint32_t shape[] = {{4, 320}};Reduce{kind}<T, Pattern::Reduce::AR, %s>"
    statement += "(d, a, b.template ReinterpretCast<uint8_t>()[16384 - 32], shape, true)"
    bench = Bench({reuses: statement % reuses for reuses in ("true", "false")})
    assert [bool(bench.launch(reuses, dtype, chip="950PR").findings) for reuses in ("true", "false")] == [False, True]
