"""The cube probes are timed without their arithmetic, so this is where each is checked by its result."""

import numpy as np
import pytest

import workbench as wb
from workbench.calibration.cases import ProbeCase
from workbench.launch.kernel import run_plan

pytestmark = pytest.mark.slow

CHIP = wb.chip("910B3")
M, N, K = 192, 320, 384
TILES = {"tile_m": 64, "tile_n": 128, "l1_k": 128, "l0_k": 32}
RECTANGLES = {"single_m": 96, "single_n": 192, "l1_k_of_a": 256}


def run(family, dtype="float16", shape=(M, N, K), **knobs):
    case = ProbeCase("test", family, dtype, shape, 4, TILES | knobs, "cold")
    launch = case.launch(CHIP)
    # Small whole numbers of both signs keep every sum exact, and show a misplaced element.
    random = np.random.default_rng(0)
    for matrix in launch.args[:2]:
        if isinstance(matrix, np.ndarray):
            matrix[:] = random.integers(-2, 3, matrix.size)
    result = run_plan(launch, chip=CHIP, waive=case.waive, advice=False)
    assert [str(item) for item in result.findings if not item.waived and item.kind != "tiling_field_unset"] == []
    return [argument.astype(float) for argument in launch.args if isinstance(argument, np.ndarray)], result


def as_stored(b, knobs, line=16, n=N):
    if knobs.get("b_nz"):
        return b.reshape(n // line, K, line).swapaxes(0, 1).reshape(K, n)
    return b.reshape(K, n) if knobs.get("b_row_major") else b.reshape(n, K).T


@pytest.mark.parametrize(
    ("family", "dtype", "knobs"),
    [
        ("catlass_basic", "float32", {"swizzle": 2, "tile_m": 16, "tile_n": 32}),
        ("catlass_preload", "float16", {"preload": 1, "shuffle_k": 1, "l1_k": 256, "b_row_major": 1}),
        ("catlass_preload", "float16", {"preload": 1, "swizzle": 2, "swizzle_direction": 1, "b_nz": 1}),
        ("catlass_padded", "float16", {"preload": 1, "shuffle_k": 1, "padded": 1}),
        ("mm_basic", "float16", RECTANGLES),
        ("mm_basic", "float16", RECTANGLES | {"single_m": 48, "rounds": 2}),
        ("mm_api", "float16", RECTANGLES | {"mdl": 1, "l1_k": 64, "single_m": 48, "rounds": 2}),
        ("mm_guide", "float16", RECTANGLES | {"served": 1, "b_row_major": 1, "single_m": 48}),
    ],
)
def test_products(family, dtype, knobs):
    (a, b), result = run(family, dtype, **knobs)
    np.testing.assert_array_equal(result.outputs[0].reshape(M, N), a.reshape(M, K) @ as_stored(b, knobs))


def test_a_product_with_gelu():
    (a, b), result = run("mm_gelu", gelu=1, float_c=1, **RECTANGLES)
    x = (a.reshape(M, K) @ b.reshape(N, K).T).ravel()
    np.testing.assert_allclose(result.outputs[0], x / 2 * (1 + np.tanh(0.79788456 * (x + 0.044715 * x**3))), atol=1e-4)


def test_groups_of_uneven_height():
    (a, b, _), result = run("catlass_grouped", rows_0=3, rows_1=130, rows_2=59, l0a_buffers=4, preload=1, shuffle_k=1)
    parts = zip(np.split(a.reshape(M, K), [3, 133]), b.reshape(3, N, K), strict=True)
    np.testing.assert_array_equal(result.outputs[0].reshape(M, N), np.vstack([rows @ own.T for rows, own in parts]))


def test_a_batch():
    (a, b), result = run("small_batch", matrices=5, float_c=1, b_row_major=1)
    np.testing.assert_array_equal(result.outputs[0], (a.reshape(5, M, K) @ b.reshape(5, K, N)).ravel())


def test_a_scaled_product_of_bytes():
    (a, b, by_column, by_row), result = run("catlass_quant", "int8", slots=2, b_row_major=1, l0_k=64)
    expected = a.reshape(M, K) @ b.reshape(K, N) * by_column * by_row[:, None]
    np.testing.assert_allclose(result.outputs[0].reshape(M, N), expected, rtol=2e-3)


def test_scaled_groups():
    knobs = {"groups": 3, "slots": 2, "mdl": 1, "unit_flag": 1, "single_m": 64, "single_n": 256, "l0_k": 64}
    (a, b, by_column, by_row), result = run("quant_gmm", "int8", (M, 512, K), **knobs)
    weights = np.stack([as_stored(own, {"b_nz": 1}, 32, 512) for own in b.reshape(3, -1)])
    x = (a.reshape(3, 64, K) @ weights * by_column.reshape(3, 1, 512) * by_row.reshape(3, 64, 1)).ravel()
    np.testing.assert_allclose(result.outputs[0], x / 2 * (1 + np.tanh(0.851 * x)), rtol=2e-3, atol=1e-3)


def test_the_reading_probe_reads_everything():
    _, result = run("l1_read", shape=(128, 512), tile_rows=16, tile_columns=64, passes=4, column_slices=4)
    assert result.breakdown.read_bytes == 4 * 128 * 512 * 2
