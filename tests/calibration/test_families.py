"""A probe that skipped some of its work would still give a time, so each is checked by its result."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import zscore

import workbench as wb
from workbench.calibration.cases import ProbeCase
from workbench.launch.kernel import run_plan

CHIP = wb.chip("910B3")


def run(family, dtype, shape, **knobs):
    case = ProbeCase("test", family, dtype, shape, 7, knobs, "cold")
    launch = case.launch(CHIP)
    result = run_plan(launch, chip=CHIP, waive=case.waive, advice=False)
    assert result.status == "ok"
    assert [finding for finding in result.findings if not finding.waived] == []
    return [argument.astype(float) for argument in launch.args if isinstance(argument, np.ndarray)], result


def row_max(x):
    return x.reshape(60, -1).max(1)


def gelu(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


@pytest.mark.parametrize(
    ("family", "dtype", "shape", "knobs", "reference"),
    [
        ("add", "float16", (300_000,), {"tile_bytes": 32768, "buffers": 2, "bank_offset": 1}, np.add),
        ("add", "float16", (9000,), {"tile_bytes": 1024, "scalar": 1}, np.add),
        ("gelu", "float32", (50_000,), {"tile_bytes": 4096}, gelu),
        ("lerp", "float16", (200_000,), {"tile_elems": 6144}, lambda a, b, w: a + w * (b - a)),
        ("lerp", "float32", (200_000,), {"tile_elems": 8192}, lambda a, b, w: a + w * (b - a)),
        ("copy", "float16", (64, 720), {"rows_per_tile": 3}, lambda x: x),
        ("relu", "float16", (200_000,), {"tile_bytes": 16384}, lambda x: x),
        ("mul", "float16", (200_000,), {"tile_bytes": 16384}, np.multiply),
        ("logical_not", "uint8", (200_000,), {"tile_elems": 8192}, lambda x: 1 - x),
        ("row_div", "float16", (500, 256), {"tile_bytes": 16384}, lambda x, y: x / y.repeat(256)),
        ("row_sum", "float16", (50, 384), {}, lambda x: x.reshape(50, 384).sum(1)),
        ("add4", "float16", (100_000,), {"tile_bytes": 16384}, lambda a, b, c, d: a + b + c + d),
        ("logical_or", "uint8", (100_000,), {"tile_elems": 8192}, np.maximum),
        ("where_scalar", "float16", (9000,), {"tile_elems": 1024}, np.where),
        ("softmax", "float32", (30, 256), {"rows_per_tile": 2}, lambda x: softmax(x.reshape(30, 256), 1).ravel()),
        ("row_max", "float16", (60, 640), {"rows_per_tile": 4}, row_max),
        ("row_max", "bfloat16", (60, 640), {"rows_per_tile": 4, "one_store_per_core": 1}, row_max),
        ("tiny_store", "int64", (100,), {"store_bytes": 16}, lambda: np.ones(200)),
        ("empty", "float32", (), {}, lambda: np.ones(7)),
        ("atomic_add", "float32", (5,), {"shared": 1}, lambda: 7.0 * (np.arange(640) % 128 < 8)),
    ],
)
def test_probes_compute_what_they_stand_for(family, dtype, shape, knobs, reference):
    inputs, result = run(family, dtype, shape, **knobs)
    np.testing.assert_allclose(result.outputs[0], reference(*inputs), rtol=2e-3)


@pytest.mark.parametrize(
    ("family", "shape", "knobs"),
    [("layernorm_tile", (100, 32), {"tile_elems": 256}), ("group_norm", (50, 800), {"rows_per_tile": 3})],
)
def test_normalising_probes_normalise(family, shape, knobs):
    [x], result = run(family, "float16", shape, **knobs)
    np.testing.assert_allclose(result.outputs[0], zscore(x.reshape(shape), 1).ravel(), atol=2e-3)


@pytest.mark.parametrize(
    ("family", "knobs", "times"),
    [
        ("strided_read", {"tile_rows": 4, "tile_columns": 96}, 1),
        ("strided_read", {"tile_rows": 4, "tile_columns": 64, "passes": 4, "column_slices": 4}, 4),
        ("strided_read", {"tile_rows": 8, "tile_columns": 64, "every_core_reads_all": 1, "stagger": 1}, 7),
        ("read_only", {"tile_bytes": 4096}, 1),
        ("read_only", {"tile_bytes": 4096, "flat": 1}, 1),
    ],
)
def test_reading_probes_read_everything(family, knobs, times):
    assert run(family, "float16", (56, 512), **knobs)[1].breakdown.read_bytes == times * 56 * 512 * 2


def test_the_scalar_probe_follows_its_chain():
    [chain], result = run("scalar_read", "float32", (3,), table_bytes=1024)
    chain = chain.astype(int)
    assert list(result.outputs[0][:, 0]) == [chain[chain[chain[0]]]] * 7
