"""The row split, the UB budget, what is read and written, and the gradient."""

import numpy as np
import pytest

import workbench as wb
from workbench.hosts.operator import load_operator
from workbench.hosts.precision import mismatch

SPACE = wb.Space.load("fused_bias_softmax")
SHARES = """
#include "tiles.h"
extern "C" __global__ __aicore__ void shares(GM_ADDR out, uint32_t rows) {
    const dense::Span share = dense::ShareOf(rows);
    auto line = dense::Global<uint32_t>(out)[16 * AscendC::GetBlockIdx()];
    line.SetValue(0, share.first);
    line.SetValue(1, share.count);
    AscendC::DataCacheCleanAndInvalid<uint32_t, AscendC::CacheLine::SINGLE_CACHE_LINE>(line);
}
"""


def inputs_of(**parameters):
    return SPACE.operator.inputs(wb.Workload("test", parameters), np.random.default_rng(0))


def launched(inputs, **knobs):
    launches = SPACE.plan(inputs, SPACE.config(**knobs))
    run = SPACE.launch(launches, advice=False)
    assert (run.status, run.findings) == ("ok", ())
    return launches[-1].args[-1].fields, run


@pytest.mark.parametrize("rows", [1, 39, 40, 41, 79, 16_384])
def test_cores_cover_the_rows_and_differ_by_at_most_one(rows):
    kernel = wb.Kernel.from_source(SHARES, include_dirs=[SPACE.operator_file.parents[1] / "common"])
    first, count = kernel.run(wb.Out((40, 16), np.uint32), np.uint32(rows), blocks=40).outputs[0][:, :2].T
    assert count.max() - count.min() <= 1
    assert [*first, rows] == [0, *np.cumsum(count)]


@pytest.mark.parametrize(
    ("dtype", "columns", "row_bytes"),
    [
        ("float32", 256, 2 * 4 * 1024),  # two each of x, both biases and the result
        ("float32", 100, 2 * 4 * 416),  # padded to 32 B
        ("bfloat16", 256, 2 * 4 * 512 + 2 * 1024),  # and float32 staging for the sum and for a bias
        ("float16", 4096, 2 * 4 * 8192 + 2 * 16_384),
    ],
)
def test_default_rows_fill_what_the_scratch_leaves(dtype, columns, row_bytes):
    rows = (196_352 - 32 * 1024) // row_bytes
    tiling, run = launched(inputs_of(shape=[1, 1, rows + 2, columns], dtype=dtype, bias1="full"), blocks=1)
    assert tiling["tileRows"] in (rows, rows - (columns == 100))  # buffers are rounded up to 512 B
    assert 196_352 - 2 * row_bytes < run.ub_bytes <= 196_352


@pytest.mark.parametrize("softmax", ["high_level", "plain"])
@pytest.mark.parametrize("budget", [0.6, 0.8])
@pytest.mark.parametrize(("dtype", "columns"), [("float32", 7), ("bfloat16", 100), ("float32", 4096)])
def test_the_budget_holds(dtype, columns, budget, softmax):
    inputs = inputs_of(shape=[1, 3, 1 + 8000 // columns, columns], dtype=dtype)
    _, run = launched(inputs, ub_budget=budget, softmax=softmax, blocks=1)
    assert 0.5 * budget < run.ub_bytes / 196_352 <= budget


def test_a_budget_below_one_row_is_infeasible():
    space = wb.Space.load("fused_bias_softmax", wb.chip("910B3", ub_bytes=65_536, ub_bytes_with_select=65_536))
    run = space.run("s4096")
    assert run.status == "infeasible"
    assert "the budget is 65,536 B" in run.findings[0].message


def test_only_x_is_written():
    inputs = inputs_of(shape=[2, 3, 5, 7])
    (launch,) = SPACE.plan(inputs, SPACE.config())
    x, bias1, bias2, workspace, tiling = launch.args
    assert isinstance(x, wb.InOut)
    assert workspace.nbytes == 0
    run = launch.kernel.run(x, wb.InOut(bias1), wb.InOut(bias2), workspace, tiling, blocks=launch.blocks)
    np.testing.assert_allclose(run.outputs[0], SPACE.operator.reference(inputs), atol=1e-6)
    np.testing.assert_array_equal(run.outputs[1], inputs["bias1"])
    np.testing.assert_array_equal(run.outputs[2], inputs["bias2"])


def test_each_row_of_a_broadcast_bias_is_loaded_once():
    def moved_bytes(inputs):
        _, run = launched(inputs, blocks=1, rows=4)
        return run.bandwidth_gb_s * run.latency_us * 1e3

    inputs = inputs_of(shape=[2, 3, 10, 128])
    assert moved_bytes(inputs) - moved_bytes(inputs | {"bias1": None}) == pytest.approx(inputs["bias1"].nbytes)


@pytest.mark.parametrize("softmax", ["high_level", "plain"])
def test_padding_does_not_change_the_result(softmax):
    x = np.full((1, 1, 3, 7), -1000, np.float32)  # a padding of zeros would take all the weight
    _, run = launched({"x": x}, softmax=softmax)
    np.testing.assert_allclose(run.outputs[0], 1 / 7, rtol=1e-6)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_gradient(dtype):
    grad, rng = load_operator(SPACE.operator_file, "FusedSoftmaxGrad"), np.random.default_rng(0)
    for shape in ([1, 1, 1, 1], [1, 3, 5, 7], [2, 3, 700, 9], [2, 4, 64, 100], [1, 2, 5, 4095], [1, 1, 7, 4096]):
        inputs = grad.inputs(wb.Workload("grad", {"shape": shape, "dtype": dtype}), rng)
        for config in ({}, {"blocks": 2}):
            run = SPACE.launch(grad.plan(inputs, config, SPACE.chip), advice=False)
            assert (run.status, run.findings) == ("ok", ())
            # Gradients of long rows are small, so an absolute tolerance would let zeros through.
            rule = wb.precision.Tolerance(atol=1e-6, rtol=1e-5 if dtype == "float32" else 2**-8)
            assert mismatch(rule, run.outputs[0], grad.reference(inputs)) is None
