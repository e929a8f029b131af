import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import erf, expit

from tests.backends.sim.calls.bench import Bench, random_values

# The reference, and the documented least scratch for float and for half.
UNARY = {
    "Sin": (np.sin, 768, 2048),
    "Cos": (np.cos, 768, 2048),
    "Tanh": (np.tanh, 256, 1024),
    "Sigmoid": (lambda x: 0.5 + np.tanh(x / 2) / 2, 256, 256),
    "Erf": (erf, 768, 2048),
    "Gelu": (lambda x: x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2, 768, 768),
    "FasterGelu": (lambda x: x * expit(1.702 * x), 768, 768),
    "Sign": (lambda x: np.nan_to_num(np.sign(x)), 768, 768),
    "Round": (np.rint, 0, 256),
    "Trunc": (np.trunc, 256, 512),
    "Ceil": (np.ceil, 256, 512),
    "Floor": (np.floor, 0, 512),
}
TMP = "auto tmp = bytes(c); tmp.SetSize(p[1]);"
POWERS = {
    "Power": "Power(d, a, b, p[0])",
    "Power given": f"{TMP} Power(d, a, b, tmp, p[0])",
    "Power of scalar": "Power(d, T(3), b, p[0])",
    "Power to scalar": "Power(d, a, T(3), p[0])",
}
BENCH = Bench(
    {
        **{name: f"{name}(d, a, p[0])" for name in (*UNARY, "Log", "Silu", "Gelu<T, true>", "Gelu<T, true, true>")},
        **{f"{name} given": f"{TMP} {name}(d, a, tmp, p[0])" for name in UNARY},
        **{f"{name} in place": f"{name}(d, d, p[0])" for name in ("Sin", "Trunc", "Gelu", "Silu")},
        "Swish": "Swish(d, a, p[0], T(0.5f))",
        **{name: f"{name}(d, a, T(1.5f), p[0])" for name in ("ClampMin", "ClampMax")},
        "whole": "a.SetSize(p[0]); Cos(d, a)",
        "scratch on source": "Tanh(d, a, bytes(a), p[0])",
        "Fmod": "Fmod(d, a, b, p[0])",
        **POWERS,
    }
)
DTYPES = [np.float32, np.float16]
EDGES = [0, 0.5, 1.5, 2.5, -0.5, -2.5, 1e-3, 100, -1000, 65504, -65504, np.nan]


def assert_close(result, expected, steps=4):
    eps = np.finfo(result.dtype).eps
    assert_allclose(result[: len(expected)], expected, rtol=steps * eps, atol=2 * eps)
    assert not result[len(expected) :].any()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", UNARY)
def test_a_function_matches_numpy_in_its_least_scratch(name, dtype):
    reference, *least = UNARY[name]
    least_bytes = least[DTYPES.index(dtype)]
    x = np.concatenate([np.array(EDGES, dtype), random_values(np.random.default_rng(0), dtype, 989)])
    hidden = BENCH.launch(name, dtype, a=x, p=[x.size])
    assert (hidden.findings, hidden.scratch_bytes) == ((), least_bytes)
    assert_close(hidden.outputs[0].view(dtype), reference(x.astype(float)))
    assert_close(BENCH(f"{name} given", dtype, a=x, p=[x.size, least_bytes]), reference(x.astype(float)))


@pytest.mark.parametrize(("name", "reference"), [("Sin", np.sin), ("whole", np.cos)])
def test_angles_hold_over_the_documented_range(name, reference):
    x = np.random.default_rng(1).uniform(-65504, 65504, 4000).astype(np.float32)
    assert_close(BENCH(name, np.float32, a=x, p=[x.size]), reference(x.astype(float)))


@pytest.mark.parametrize("dtype", DTYPES)
def test_swish_and_the_options_of_gelu(dtype):
    x = random_values(np.random.default_rng(4), dtype, 333)
    wide, gelu = x.astype(float), UNARY["Gelu"][0](x.astype(float))
    assert_close(BENCH("Silu", dtype, a=x, p=[333]), wide * expit(wide))
    assert_close(BENCH("Swish", dtype, a=x, p=[333]), wide * expit(wide / 2))
    assert_close(BENCH("Gelu in place", dtype, d=x, p=[333]), gelu)
    assert_close(BENCH("Gelu<T, true>", dtype, a=x, p=[333]), gelu, steps=1)
    rough = BENCH("Gelu<T, true, true>", dtype, a=x, p=[333])[:333]
    assert 1e-3 < abs(rough[x > 0] / gelu[x > 0] - 1).max() < 5e-3


@pytest.mark.parametrize("dtype", DTYPES)
def test_log_clamps_and_fmod(dtype):
    x, y = random_values(np.random.default_rng(2), dtype, (2, 333))
    assert_close(BENCH("Log", dtype, a=abs(x), p=[333]), np.log(abs(x).astype(float)))
    assert_close(BENCH("ClampMin", dtype, a=x, p=[333]), np.maximum(x, 1.5), steps=0)
    assert_close(BENCH("ClampMax", dtype, a=x, p=[333]), np.minimum(x, 1.5), steps=0)
    assert_allclose(BENCH("Fmod", dtype, a=x, b=y, p=[333])[:333], np.fmod(x, y), atol=2e-6)


@pytest.mark.parametrize("dtype", DTYPES)
def test_power_of_reals_with_negative_bases_and_zeros(dtype):
    bases, exponents = [-2.5, -1, -0.3, 0, 0.3, 1, 7, np.inf, np.nan], [-3, -2, -0.5, 0, 0.5, 1, 2, 3, np.inf, np.nan]
    x, y = (grid.ravel().astype(dtype) for grid in np.meshgrid(bases, exponents))
    with np.errstate(all="ignore"):
        expected = {"Power": x**y, "Power given": x**y, "Power of scalar": 3**y, "Power to scalar": x**3}
    for form, values in expected.items():
        assert_close(BENCH(form, dtype, a=x, b=y, p=[x.size, 2048]), values, steps=8)


def test_power_of_integers_is_exact():
    bench, rng = Bench(POWERS), np.random.default_rng(3)
    x, y = rng.integers(-6, 7, 200, np.int32), rng.integers(0, 12, 200, np.int32)
    for form, values in {"Power given": x**y, "Power of scalar": 3**y, "Power to scalar": x**3}.items():
        assert_array_equal(bench(form, np.int32, a=x, b=y, p=[200, 1536])[:200], values)


def test_more_scratch_is_faster():
    least, ample = (BENCH.launch("Sin given", np.float32, p=[2000, size]) for size in (768, 16384))
    assert least.latency_us > ample.latency_us


@pytest.mark.parametrize(
    ("form", "kinds"),
    [
        ("Sin given", ["scratch_too_small"]),
        ("Sin in place", ["overlap"]),
        ("Silu in place", ["overlap"]),
        ("scratch on source", ["overlap"]),
        ("Trunc in place", []),
    ],
)
def test_the_rules_on_scratch_and_overlap(form, kinds):
    assert [finding.kind for finding in BENCH.launch(form, np.float32, p=[100, 736]).findings] == kinds
