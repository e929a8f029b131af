import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.backends.sim.calls.composite.stage import Stage, assert_near, normal, padded

pytestmark = pytest.mark.slow
REALS = [np.float32, np.float16]
EPSILON = 2.0**-7
SIX = "t[0], t[2], t[3], t[1], t[4], t[5], tmp, T(kEpsilon), tiling"
BSH, BSHH = "shape(1, p[0], p[1])", "shape(1, p[0], p[1], p[1])"


def tiled(struct, sizes, tiling, kernel):
    return f"{sizes}; {struct} tiling; {tiling}; save(tiling)", f"auto tiling = load({struct}()); {kernel}"


def with_options(reuses, basic):
    return {
        "LayerNorm": tiled(
            "LayerNormTiling",
            f"GetLayerNormMaxMinTmpSize({BSHH}, size, {reuses}, most, least)",
            f"GetLayerNormNDTilingInfo({BSHH}, bytes(), size, {reuses}, tiling)",
            f"for (int i = 0; i <= p[2]; ++i) LayerNorm<T, {reuses}>({SIX})",
        ),
        "DeepNorm": tiled(
            "DeepNormTiling",
            f"GetDeepNormMaxMinTmpSize({BSH}, size, {reuses}, {basic}, most, least)",
            f"GetDeepNormTilingInfo({BSH}, shape(1, p[0], p[2]), bytes(), size, {reuses}, {basic}, tiling)",
            f"DeepNorm<T, {reuses}, {basic}>(t[0], t[2], t[3], t[1], t[6], t[5], t[4], tmp, T(0.5f), T(kEpsilon), "
            "tiling)",
        ),
        "RmsNorm": tiled(
            "RmsNormTiling",
            f"GetRmsNormMaxMinTmpSize({BSH}, size, most, least, {basic})",
            f"GetRmsNormTilingInfo({BSH}, shape(1, p[0], p[2]), bytes(), size, tiling, {basic})",
            f"RmsNorm<T, {basic}>(t[0], t[1], t[4], tmp, T(kEpsilon), tiling)",
        ),
        "BatchNorm": tiled(
            "BatchNormTiling",
            f"auto s = shape(p[0], 1, p[1]); GetBatchNormMaxMinTmpSize(s, s, size, false, most, least, {basic})",
            f"GetBatchNormNDTilingInfo(s, s, bytes(), size, false, tiling, {basic})",
            f"BatchNorm<T, false, {basic}>({SIX})",
        ),
        "LayerNormGrad": tiled(
            "LayerNormGradTiling",
            "least = 9 * 4 * 16 * p[1], most = 2 * least",
            f"GetLayerNormGradNDTilingInfo({BSHH}, bytes() / (size == 4 ? 3 : 1), size, {reuses}, tiling)",
            f"LayerNormGrad<T, {reuses}>(t[0], t[5], t[6], t[1], t[3], t[2], t[4], tmp, T(kEpsilon), tiling)",
        ),
        "LayerNormGradBeta": tiled(
            "LayerNormGradBetaTiling",
            f"GetLayerNormGradBetaMaxMinTmpSize({BSHH}, size, {reuses}, most, least)",
            f"GetLayerNormGradBetaNDTilingInfo({BSHH}, bytes(), size, {reuses}, tiling)",
            f"LayerNormGradBeta<T, {reuses}>(t[0], t[2], t[1], t[6], tmp, tiling)",
        ),
        "WelfordUpdate": (
            f"GetWelfordUpdateMaxMinTmpSize(shape(1, p[0]), size, 4, {reuses}, true, most, least)",
            f"WelfordUpdate<T, float, {reuses}, kCopiesRest>(f[0], f[4], f[2], f[3], t[1], tmp, {{1, p[0], p[1], "
            f"0.25f}})",
        ),
    }


FINALIZE = "GetWelfordFinalizeMaxMinTmpSize(shape(p[0]), 4, false, most, least)"
COUNTS = "WelfordFinalizePara para{3, p[0], 3, p[1], 2, p[0] - p[1], 1.f / p[0], 1.f / p[2]};"
STAGE = Stage(
    {
        **with_options("false", "false"),
        **{f"{name} with options": call for name, call in with_options("true", "true").items()},
        "GroupNorm": tiled(
            "GroupNormTiling",
            "auto s = shape(p[0], p[1], 1, p[2]); GetGroupNormMaxMinTmpSize(s, size, false, p[3], most, least)",
            "GetGroupNormNDTilingInfo(s, bytes(), size, false, p[3], tiling)",
            f"GroupNorm<T>({SIX})",
        ),
        "LayerNorm with rstd": tiled(
            "LayerNormSeparateTiling",
            "GetLayerNormMaxMinTmpSize(shape(p[0], p[2]), size, false, true, false, most, least)",
            "GetLayerNormNDTilingInfo(shape(p[0], p[2]), bytes(), size, false, true, tiling)",
            "LayerNorm<T, T>(t[0], f[2], f[3], t[1], t[4], t[5], kEpsilon, tmp, {p[0], p[2], p[1]}, tiling)",
        ),
        "Normalize": (
            "GetNormalizeMaxMinTmpSize(shape(p[0], p[2]), 4, size, false, true, false, most, least)",
            "Normalize<float, T, false, NLCFG_NOBETA>(t[0], f[6], f[2], f[3], t[1], f[4], f[5], tmp, kEpsilon, "
            "{p[0], p[2], p[1]})",
        ),
        "WelfordFinalize": (FINALIZE, f"{COUNTS} WelfordFinalize(f[0], f[1], f[2], f[3], tmp, para)"),
        "WelfordFinalize by counts": (
            FINALIZE,
            f"{COUNTS} WelfordFinalize(f[0], f[1], f[2], f[3], as(0, 4), tmp, para)",
        ),
    },
    "constexpr float kEpsilon = 0x1p-7f; constexpr WelfordUpdateConfig kCopiesRest{true};",
)
every_way = pytest.mark.parametrize(
    ("dtype", "scratch"), [(dtype, scratch) for dtype in REALS for scratch in (0, 0.4, 1)]
)
SHAPES = [("", (11, 48)), ("", (5, 208)), (" with options", (24, 64)), (" with options", (8, 192))]


def operands(dtype, shape, length=None):
    return normal(0, dtype, *shape) + dtype(1), *normal(1, dtype, 2, length or shape[1])


def normalised(x, axis):
    x = x.astype(float)
    mean, variance = x.mean(axis, keepdims=True), x.var(axis, keepdims=True)
    return (x - mean) / np.sqrt(variance + EPSILON), mean.ravel(), variance.ravel()


def assert_outputs(result, y, mean, variance):
    assert_near(result(0, *y.shape), y, 16)
    assert_near(result(2, mean.size), mean, 8)
    assert_near(result(3, mean.size), variance, 8)


@every_way
@pytest.mark.parametrize(("options", "shape"), SHAPES)
def test_norms_of_rows(options, shape, dtype, scratch):
    (x, gamma, beta), gx = operands(dtype, shape), normal(2, dtype, *shape)
    inputs = {"t1": x, "t4": gamma, "t5": beta, "t6": gx}
    y, *statistics = normalised(x, 1)
    result = STAGE("LayerNorm" + options, dtype, shape, scratch, **inputs)
    assert_outputs(result, y * gamma + beta, *statistics)
    assert (result(1, *shape) == x).all() == (not options or dtype == np.float16)

    y, *statistics = normalised(x.astype(float) / 2 + gx, 1)
    assert_outputs(
        STAGE("DeepNorm" + options, dtype, [*shape, shape[1]], scratch, **inputs), y * gamma + beta, *statistics
    )
    expected = x / np.sqrt((x.astype(float) ** 2).mean(1, keepdims=True) + EPSILON) * gamma
    assert_near(STAGE("RmsNorm" + options, dtype, [*shape, shape[1]], scratch, **inputs)(0, *shape), expected, 16)


def test_a_tiling_that_a_call_has_changed_is_reported():
    assert STAGE("LayerNorm", np.float32, [11, 48, 1], 0.4).kinds == ["parameter_range"]
    assert STAGE("LayerNorm", np.float32, [11, 48, 1], 1).kinds == []


@every_way
@pytest.mark.parametrize(("options", "shape"), SHAPES)
def test_batch_norm(options, shape, dtype, scratch):
    x, gamma, beta = operands(dtype, shape, shape[0])
    y, *statistics = normalised(x, 0)
    result = STAGE("BatchNorm" + options, dtype, shape, scratch, t1=x, t4=gamma, t5=beta)
    assert_outputs(result, y * gamma[:, None] + beta[:, None], *statistics)


@every_way
@pytest.mark.parametrize(("n", "c", "plane", "groups"), [(3, 8, 13, 4), (2, 6, 150, 3)])
def test_group_norm(n, c, plane, groups, dtype, scratch):
    x, gamma, beta = operands(dtype, (n * c, plane), c)
    y, mean, variance = normalised(x.reshape(n * groups, -1), 1)
    result = STAGE("GroupNorm", dtype, [n, c, plane, groups], scratch, t1=padded(x), t4=gamma, t5=beta)
    expected = y.reshape(n, c, plane) * gamma[:, None] + beta[:, None]
    assert_near(result(0, n, c, padded(x).shape[1])[..., :plane], expected, 16)
    assert_near(result(2, mean.size), mean, 8)
    assert_near(result(3, mean.size), variance, 8)


@every_way
@pytest.mark.parametrize("shape", [(11, 45), (5, 208)])
def test_the_forms_that_give_the_inverse_deviation(shape, dtype, scratch):
    x, gamma, beta = operands(dtype, shape)
    (y, mean, variance), full = normalised(x, 1), padded(x, fill=5)
    p, rstd = [*full.shape, shape[1]], (variance + EPSILON) ** -0.5
    result = STAGE("LayerNorm with rstd", dtype, p, scratch, t1=full, t4=gamma, t5=beta)
    assert_near(result(0, *full.shape)[:, : shape[1]], y * gamma + beta, 16)
    assert_near(result(2, mean.size, dtype=np.float32), mean, 8)
    assert_near(result(3, mean.size, dtype=np.float32), rstd, 8)
    assert_array_equal(result(1, *full.shape), padded(x))

    given = {slot: values.astype(np.float32) for slot, values in {"t2": mean, "t3": variance, "t4": gamma}.items()}
    result = STAGE("Normalize", dtype, p, scratch, t1=full, **given)
    assert_near(result(0, *full.shape)[:, : shape[1]], y * gamma, 16)
    assert_near(result(6, mean.size, dtype=np.float32), rstd, 8)


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize(("options", "shape"), [("", (35, 48)), (" with options", (19, 48))])
def test_gradients(options, shape, dtype, scratch):
    (x, gamma, _), dy = operands(dtype, shape), normal(3, dtype, *shape)
    y, mean, variance = normalised(x, 1)
    scaled = dy.astype(float) * gamma
    dx = scaled - scaled.mean(1, keepdims=True) - y * (scaled * y).mean(1, keepdims=True)
    inputs = {"t1": x, "t2": mean.astype(dtype), "t3": variance.astype(dtype), "t4": gamma, "t6": dy}
    result = STAGE("LayerNormGrad" + options, dtype, shape, scratch, **inputs)
    assert_near(result(0, *shape), dx / np.sqrt(variance + EPSILON)[:, None], 16)
    assert_near(result(5, *shape), y, 16)
    result = STAGE("LayerNormGradBeta" + options, dtype, shape, scratch, t1=x, t6=dy)
    assert_near(result(0, shape[1]), (dy.astype(float) * x).sum(0), floor=20)
    assert_near(result(2, shape[1]), dy.astype(float).sum(0), floor=20)


@every_way
@pytest.mark.parametrize("options", ["", " with options"])
def test_welford_update_copies_the_lanes_that_it_skips(options, dtype, scratch):
    x, (mean, squares) = normal(4, dtype, 304), normal(5, np.float32, 2, 304)
    result = STAGE("WelfordUpdate" + options, dtype, [304, 203], scratch, t1=x, t2=mean, t3=squares)
    step = np.where(np.arange(304) < 203, x.astype(float) - mean, 0)
    assert_near(result(0, 304, dtype=np.float32), mean + step / 4)
    assert_near(result(4, 304, dtype=np.float32), squares + step * step * 0.75)


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize(
    ("name", "head"), [("WelfordFinalize", 200), ("WelfordFinalize", 90), ("WelfordFinalize by counts", 90)]
)
def test_welford_finalize_gives_the_statistics_of_all_lanes(name, head, scratch):
    x = normal(6, np.float32, 3, 200).astype(float) + 2
    x[2, head:] = np.nan
    counts = np.isfinite(x).sum(0, dtype=np.int32)
    lanes = {"t2": np.nanmean(x, 0).astype(np.float32), "t3": (np.nanvar(x, 0) * counts).astype(np.float32)}
    result = STAGE(name, np.float32, [200, head, counts.sum()], scratch, t0=np.ones(8, np.float32), t4=counts, **lanes)
    assert_near(result(0, 8), [np.nanmean(x)] + [0] * 7, 8)
    assert_near(result(1, 1), np.nanvar(x), 8)
