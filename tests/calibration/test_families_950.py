"""A probe that skipped some of its work would still give a time, so each is checked by its result."""

import numpy as np
import pytest
from scipy.special import softmax

import workbench as wb
from workbench.calibration.cases import ProbeCase
from workbench.launch.kernel import run_plan

pytestmark = pytest.mark.slow

CHIP = wb.chip("950PR")


def run(family, dtype, shape, blocks=3, **knobs):
    case = ProbeCase("test", family, dtype, shape, blocks, knobs, "cold")
    launch = case.launch(CHIP)
    result = run_plan(launch, chip=CHIP, waive=case.waive, advice=False)
    assert [str(finding) for finding in result.findings if not finding.waived] == []
    return [argument for argument in launch.args if isinstance(argument, np.ndarray)], result.outputs[0]


@pytest.mark.parametrize("knobs", [{}, {"loops": 1, "lanes": 32}, {"loops": 2}])
def test_gelu(knobs):
    (x,), y = run("reg_gelu_exp" if knobs else "reg_gelu", "float32", (9216,), tile_bytes=4096, **knobs)
    gelu = x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    np.testing.assert_allclose(y, np.exp(2 - (gelu + 1) ** 2 / 2) if knobs else gelu, rtol=1e-5)


@pytest.mark.parametrize("knobs", [{"tensor_calls": 1}, {}, {"rows_together": 1, "tail_mask": 1}, {"rows_together": 2}])
def test_softmax(knobs):
    (x,), y = run("reg_softmax_1core", "float32", (6, 128), 1, **knobs)
    np.testing.assert_allclose(y, softmax(x.reshape(6, 128), axis=1).ravel(), rtol=1e-5)


def test_copy_add_and_gather():
    (x,), y = run("simt_copy", "float32", (1000,), threads=64)
    np.testing.assert_array_equal(y, x)
    for pairs in (0, 1):
        (x, y), z = run("simt_add", "float16", (1000,), threads=64, pairs=pairs)
        np.testing.assert_array_equal(z, x + y)
    (table, places), y = run("simt_gather", "float32", (1000,), threads=64, table=300)
    np.testing.assert_array_equal(y, table[places])


@pytest.mark.parametrize("uses_result", [0, 1])
@pytest.mark.parametrize(
    ("dtype", "addresses", "in_ub"), [("int32", 1, 1), ("int32", 32, 0), ("int64", 1, 0), ("int64", 96, 0)]
)
def test_every_thread_counts_once(dtype, addresses, in_ub, uses_result):
    _, counts = run("simt_atomic", dtype, (), threads=64, addresses=addresses, in_ub=in_ub, uses_result=uses_result)
    assert counts.tolist() == [3 * 64 // addresses] * addresses


@pytest.mark.parametrize("magic", [0, 1])
def test_division(magic):
    (x,), y = run("simt_div", "uint32", (768,), threads=256, magic=magic)
    np.testing.assert_array_equal(y, x // 7)


@pytest.mark.parametrize(
    "knobs",
    [
        {"threads": 2048},
        {"threads": 2048, "buffers": 1},
        {"threads": 1024, "buffers": 2, "pad": 2},
        {"threads": 2048, "buffers": 1, "by_transfers": 1},
        {"threads": 2048, "buffers": 2, "pad": 8, "by_transfers": 1},
    ],
)
def test_transposes(knobs):
    (x,), y = run("simt_transpose", "float32", (96, 192), **knobs)
    np.testing.assert_array_equal(y.reshape(192, 96), x.reshape(96, 192).T)
