import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import special

from tests.backends.sim.calls.composite.stage import Stage, assert_near, normal, padded

pytestmark = pytest.mark.slow
REALS = [np.float32, np.float16]


def gelu(x):
    return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2


# The reference, the range tried, and the steps of float that the device's formula is within.
FUNCTIONS = {
    "Tan": (np.tan, -100, 100, 4),
    "Atan": (np.arctan, -5, 5, 50),
    "Asin": (np.arcsin, -1, 1, 500),
    "Acos": (np.arccos, -1, 1, 500),
    "Sinh": (np.sinh, -10, 10, 8),
    "Cosh": (np.cosh, -10, 10, 8),
    "Asinh": (np.arcsinh, -100, 100, 4),
    "Acosh": (np.arccosh, 1.01, 100, 4),
    "Atanh": (np.arctanh, -0.99, 0.99, 4),
    "Erfc": (special.erfc, -4, 4, 4),
    "Frac": (lambda x: np.modf(x)[0], -9, 9, 0),
    "Log2": (np.log2, 0.01, 100, 4),
    "Lgamma": (special.gammaln, -12, 40, 300),
    "Digamma": (special.digamma, -12, 40, 30),
}
SIZED = "Get{}MaxMinTmpSize(shape(p[0]), size, {}, most, least)"
REUSING = ("Sin", "Cos", "Lgamma", "Digamma")
OF_THE_950 = {"Where": 0, "IsNan": 0, "LogicalOrs": 0, "SinCos": 832}
STAGE = Stage(
    {
        **{name: (SIZED.format(name, "false"), f"{name}(t[0], t[1], tmp, p[0])") for name in FUNCTIONS},
        **{
            f"{name} reusing": (SIZED.format(name, "true"), f"{name}<T, true>(t[0], t[1], tmp, p[0])")
            for name in REUSING
        },
        "Log10": ("", "Log10(t[0], t[1], p[0])"),
        "Exp": (SIZED.format("Exp", "false"), "Exp<T, 10>(t[0], t[1], tmp, p[0])"),
        "Exp reusing": (SIZED.format("Exp", "true"), "Exp<T, 10, true>(t[0], t[1], tmp, p[0])"),
        "Exp of 2 terms": ("", "Exp<T, 2>(t[0], t[1], p[0])"),
        "Axpy": (
            "GetAxpyMaxMinTmpSize(shape(p[0]), 2, false, most, least)",
            "Axpy(t[0], as(half(), 1), half(3), tmp, p[0])",
        ),
        "Xor": (SIZED.format("Xor", "false"), "Xor(as(int16_t(), 0), as(int16_t(), 1), as(int16_t(), 2), tmp, p[0])"),
        "FasterGeluV2": (
            "GetGeluMaxMinTmpSize(shape(p[0]), size, most, least)",
            "FasterGeluV2<T, true>(t[0], t[1], tmp, p[0])",
        ),
        "GeGLU": (SIZED.format("GeGLU", "false"), "GeGLU(t[0], t[1], t[2], tmp, p[0])"),
        "ReGlu": (SIZED.format("ReGlu", "false"), "ReGlu(t[0], t[1], t[2], tmp, p[0])"),
        "ReGlu of bfloat16": (
            "GetReGluMaxMinTmpSize(shape(p[0]), 2, false, most, least)",
            "ReGlu(as(bfloat16_t(), 0), as(bfloat16_t(), 1), as(bfloat16_t(), 2), tmp, p[0])",
        ),
        "SwiGLU": (
            "GetSwiGLUMaxMinTmpSize(shape(p[0]), size, most, least)",
            "SwiGLU(t[0], t[1], t[2], 0.5f, tmp, p[0])",
        ),
        "CumSum": (
            "GetCumSumMaxMinTmpSize(shape(p[0], p[1]), size, true, false, most, least)",
            "CumSum(t[0], t[2], t[1], tmp, {p[0], p[1]})",
        ),
        "CumSum down": (
            "GetCumSumMaxMinTmpSize(shape(p[0], p[1]), size, false, false, most, least)",
            "CumSum<T, kDown>(t[0], t[2], t[1], tmp, {p[0], p[1]})",
        ),
        **{
            name: (f"most = least = 1; Get{name}MaxMinTmpSize(chip, shape(p[0]), size, false, most, least)", "")
            for name in OF_THE_950
        },
        "Arange": ("", "Arange(t[0], T(3), T(-0.5f), p[0])"),
    },
    "constexpr CumSumConfig kDown{false, false, true};",
)


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_matches_numpy_in_the_scratch_that_its_helper_gives(name, dtype, scratch):
    reference, low, high, steps = FUNCTIONS[name]
    x = np.random.default_rng(0).uniform(low, high, 1000).astype(dtype)
    x[x == np.rint(x)] = (low + high) / 2 + 0.25
    result = STAGE(name, dtype, [x.size], scratch, t1=x)
    assert_near(result(0, x.size), reference(x.astype(float)), steps if dtype == np.float32 else 2)
    assert not result(0, 1100)[1000:].any()
    assert_array_equal(result(1, x.size), x)


@pytest.mark.parametrize("name", OF_THE_950)
def test_a_helper_of_the_950_gives_the_scratch_that_huaweis_does(name):
    assert STAGE.plan(name, np.float32, [100])[1:3] == (OF_THE_950[name],) * 2


def test_atan_stops_growing_at_ten_thousand():
    assert_near(STAGE("Atan", np.float32, [2], t1=np.float32([1e9, -np.inf]))(0, 2), np.arctan([1e4, -1e4]))


@pytest.mark.parametrize("dtype", REALS)
def test_the_gamma_functions_at_their_poles(dtype):
    x = np.array([0, -1, -7, np.inf, np.nan, 1, 2, -5e-5], dtype)
    assert_near(STAGE("Lgamma", dtype, [8], t1=x)(0, 7), [np.inf] * 4 + [np.nan, 0, 0])
    expected = [-np.inf, np.nan, np.nan, *special.digamma(x[3:].astype(float))]
    assert_near(STAGE("Digamma", dtype, [8], t1=x)(0, 8), expected)


@pytest.mark.parametrize(
    ("name", "reference"),
    [("Sin", np.sin), ("Cos", np.cos), ("Lgamma", special.gammaln), ("Digamma", special.digamma), ("Exp", np.exp)],
)
def test_is_reuse_source_spoils_the_source_for_less_scratch(name, reference):
    x = np.linspace(-8.77, 9.1, 400, dtype=np.float32)
    result = STAGE(f"{name} reusing", np.float32, [400], t1=x)
    assert_near(result(0, 400), reference(x.astype(float)), 300)
    assert (result(1, 400) != x).mean() > 0.5


@pytest.mark.parametrize("dtype", REALS)
def test_exponentials_and_logarithms(dtype):
    x = normal(1, dtype, 333, scale=3)
    wide = x.astype(float)
    rest = wide - np.floor(wide)
    assert_near(STAGE("Exp", dtype, [333], t1=x)(0, 333), np.exp(wide))
    assert_near(STAGE("Exp of 2 terms", dtype, [333], t1=x)(0, 333), np.exp(wide - rest) * (1 + rest + rest**2 / 2))
    assert_near(STAGE("Log10", dtype, [333], t1=abs(x))(0, 333), np.log10(abs(wide)))


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("dtype", REALS)
def test_gated_units(dtype, scratch):
    a, b = normal(2, dtype, 2, 700, scale=2)
    x, y = a.astype(float), b.astype(float)
    for name, expected in {"GeGLU": gelu(y), "ReGlu": np.maximum(y, 0), "SwiGLU": y * special.expit(y / 2)}.items():
        assert_near(STAGE(name, dtype, [700], scratch, t1=a, t2=b)(0, 700), x * expected)
    bent = 0.5 - 0.1444 * (np.minimum(abs(0.7071 * x), 1.769) - 1.769) ** 2
    assert_near(STAGE("FasterGeluV2", dtype, [700], scratch, t1=a)(0, 700), x * (np.sign(x) * bent + 0.5))


def test_calls_on_other_types():
    a, b = normal(3, ml_dtypes.bfloat16, 2, 500)
    result = STAGE("ReGlu of bfloat16", np.float16, [500], t1=a, t2=b)
    assert_near(result(0, 500, dtype=ml_dtypes.bfloat16), a.astype(float) * np.maximum(b.astype(float), 0), 1)
    a, b = a.view(np.int16), b.view(np.int16)
    assert_array_equal(STAGE("Xor", np.float16, [500], t1=a, t2=b)(0, 500, dtype=np.int16), a ^ b)


@pytest.mark.parametrize("dtype", REALS)
def test_axpy_rounds_once(dtype):
    y, x = normal(4, dtype, 500), normal(5, np.float16, 500)
    assert_array_equal(STAGE("Axpy", dtype, [500], t0=y, t1=x)(0, 500), (y + 3 * x.astype(np.float32)).astype(dtype))


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("shape", [(1, 64), (37, 24), (64, 8), (20, 100)])
def test_cumulative_sums_along_either_axis(shape, dtype, scratch):
    x = padded(normal(6, dtype, *shape))
    for name, axis in ("CumSum", 1), ("CumSum down", 0):
        result, expected = STAGE(name, dtype, x.shape, scratch, t1=x), x.astype(float).cumsum(axis)
        assert_near(result(0, *x.shape), expected, floor=10)
        assert_near(result(2, x.shape[1]), expected[-1], floor=10)


@pytest.mark.parametrize(("count", "written"), [(5, 5), (9, 16), (64, 64), (203, 208)])
def test_arange_writes_whole_blocks_past_the_first(count, written):
    expected = np.zeros(300)
    expected[:written] = 3 - np.arange(written) / 2
    assert_array_equal(STAGE("Arange", np.float32, [count])(0, 300), expected)


def test_scratch_under_the_least_is_reported():
    assert STAGE("Tan", np.float32, [10], short_by=32).kinds == ["scratch_too_small"]
