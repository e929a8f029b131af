import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.backends.sim.calls.bench import Bench, lane_indices, random_mask, random_values

BINARY = {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Max": np.maximum, "Min": np.minimum}
SCALAR = {"Adds": np.add, "Muls": np.multiply, "Maxs": np.maximum, "Mins": np.minimum}
NUMBERS = Bench(
    {
        **{name: f"{name}(d, a, b, p[0])" for name in BINARY},
        **{name: f"{name}(d, a, T(3), p[0])" for name in SCALAR},
        "Duplicate": "Duplicate(d, T(3), p[0])",
        "operator": "d = a - b",
        "bits": "Sub(d, a, b, p, p[2], BinaryRepeatParams(p[3], p[4], p[5], p[6], p[7], p[8]))",
        "first": "Sub(d, a, b, p[0], p[2], BinaryRepeatParams(p[3], p[4], p[5], p[6], p[7], p[8]))",
        "state": "SetVectorMask<T>(p[1], p[0]);"
        "Sub<T, false>(d, a, b, MASK_PLACEHOLDER, p[2], BinaryRepeatParams(p[3], p[4], p[5], p[6], p[7], p[8]))",
        "counter": "SetMaskCount(); SetVectorMask<T, MaskMode::COUNTER>(p[0]);"
        "Adds<T, false>(d, a, T(3), MASK_PLACEHOLDER, 1, UnaryRepeatParams(1, 1, 16, 8)); SetMaskNorm()",
        "stale": "Adds(c, a, T(3), 5, 1, {}); Adds<T, false>(d, a, T(3), MASK_PLACEHOLDER, 1, {})",
        "Copy": "Copy(d, a, p[0], 3, {1, 0, 8, 1})",
        "accumulate": "Max(d, a, d, p[0], 20, {1, 1, 1, 0, 8, 0})",
    }
)
ROUNDED = {
    "Div": (lambda a, b, d: a / b, "Div(d, a, b, 700)"),
    "Abs": (lambda a, b, d: abs(a), "Abs(d, a, 700)"),
    "Relu": (lambda a, b, d: np.maximum(a, 0), "Relu(d, a, 700)"),
    "Exp": (lambda a, b, d: np.exp(a), "Exp(d, a, 700)"),
    "Ln": (lambda a, b, d: np.log(a), "Ln(d, a, 700)"),
    "Sqrt": (lambda a, b, d: np.sqrt(a), "Sqrt(d, a, 700)"),
    "AddRelu": (lambda a, b, d: np.maximum(a + b, 0), "AddRelu(d, a, b, 700)"),
    "SubRelu": (lambda a, b, d: np.maximum(a - b, 0), "SubRelu(d, a, b, 700)"),
    "LeakyRelu": (lambda a, b, d: np.where(a < 0, a / 4, a), "LeakyRelu(d, a, T(0.25), 700)"),
    "Axpy": (lambda a, b, d: a / 4 + d, "Axpy(d, a, T(0.25), 700)"),
    "MulAddDst": (lambda a, b, d: a * b + d, "MulAddDst(d, a, b, 700)"),
    "FusedMulAdd": (lambda a, b, d: a * d + b, "FusedMulAdd(d, a, b, 700)"),
}
REALS = Bench(
    {
        **{name: statement for name, (_, statement) in ROUNDED.items()},
        "Reciprocal": "Reciprocal(d, a, 700)",
        "Rsqrt": "Rsqrt(d, a, 700)",
        "mixed": "Axpy(d, a.ReinterpretCast<half>(), half(0.25), 700)",
    }
)
INTEGERS = Bench({"ShiftLeft": "ShiftLeft(d, a, T(p[0]), 300)", "ShiftRight": "ShiftRight(d, a, T(p[0]), 300)"})
BITWISE = Bench({"And": "And(d, a, b, 300)", "Or": "Or(d, a, b, 300)", "Not": "Not(d, a, 300)"})
NUMBER_TYPES = [np.float32, np.float16, np.int32, np.int16]


@pytest.fixture(autouse=True)
def _ieee_specials():
    with np.errstate(all="ignore"):
        yield


def three_tensors(dtype, seed=0):
    rng = np.random.default_rng(seed)
    return [random_values(rng, dtype) for _ in range(3)]


@pytest.mark.parametrize(
    ("dtype", "chip"), [*((dtype, "910B3") for dtype in NUMBER_TYPES), (ml_dtypes.bfloat16, "950PR")]
)
def test_count_forms_match_numpy_and_leave_the_rest(dtype, chip):
    a, b, d = three_tensors(dtype)
    if not np.issubdtype(dtype, np.integer):
        a[:3], b[3:6] = [np.nan, np.inf, -np.inf], [np.nan, np.inf, -np.inf]
    wanted = {name: function(a, b) for name, function in BINARY.items()}
    wanted |= {name: function(a, dtype(3)) for name, function in SCALAR.items()} | {"Duplicate": np.full_like(a, 3)}
    for (name, values), count in zip(wanted.items(), [1001, 129, 64, 7, 2048] * 2, strict=True):
        result = NUMBERS(name, dtype, a, b, d=d, p=[count], chip=chip)
        assert_array_equal(result.astype(float), np.r_[values[:count], d[count:]].astype(float), name)


@pytest.mark.parametrize("dtype", [np.float32, np.int16])
@pytest.mark.parametrize("seed", range(12))
def test_random_masks_and_strides(dtype, seed):
    rng = np.random.default_rng(seed)
    a, b, d = three_tensors(dtype, seed)
    lanes, repeats, form = 256 // a.itemsize, rng.integers(1, 12), ["bits", "first", "state"][seed % 3]
    active, words = random_mask(rng, lanes)
    if form == "first":
        words = [rng.integers(1, lanes + 1), 0]
        active = np.arange(lanes) < words[0]
    block_strides = [rng.integers(1, 4), *rng.integers(0, 4, 2)]
    repeat_strides = [8 * block_strides[0] + rng.integers(3), *rng.integers(0, 20, 2)]
    at_d, at_a, at_b = (
        lane_indices(dtype, repeats, *strides)[:, active] for strides in zip(block_strides, repeat_strides, strict=True)
    )
    wanted = d.copy()
    wanted[at_d] = a[at_a] - b[at_b]
    assert_array_equal(NUMBERS(form, dtype, a, b, d=d, p=[*words, repeats, *block_strides, *repeat_strides]), wanted)


def test_mask_state_operators_and_broadcast_copy():
    a, b, d = three_tensors(np.float32)
    assert_array_equal(NUMBERS("operator", np.float32, a, b), a - b)
    assert_array_equal(NUMBERS("stale", np.float32, a, d=d), np.r_[a[:5] + 3, d[5:]])
    assert_array_equal(NUMBERS("Copy", np.float32, a, p=[64])[:192], np.tile(a[:24].reshape(3, 8), 8).ravel())
    most = np.maximum(d[:64], a[:1280].reshape(20, 64).max(0))
    assert_array_equal(NUMBERS("accumulate", np.float32, a, d=d, p=[64])[:64], most)
    wanted = d.copy()
    wanted[lane_indices(np.float32, 3, 1, 16).ravel()[:150]] = a[:150] + 3
    assert_array_equal(NUMBERS("counter", np.float32, a, d=d, p=[150]), wanted)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("name", ROUNDED)
def test_real_arithmetic(dtype, name):
    a, b, d = three_tensors(dtype)
    a[:7] = [np.nan, np.inf, -np.inf, 0, -100, 88.5, 200]
    wanted = ROUNDED[name][0](*(values[:700].astype(np.float32) for values in (a, b, d))).astype(dtype)
    info = np.finfo(dtype)
    assert_allclose(REALS(name, dtype, a, b, d=d)[:700], wanted, rtol=3 * info.eps, atol=info.smallest_subnormal)


@pytest.mark.parametrize(("name", "power"), [("Reciprocal", -1), ("Rsqrt", -0.5)])
def test_approximations_are_as_coarse_as_documented(name, power):
    a = np.random.default_rng(0).uniform(0.01, 100, 700).astype(np.float32)
    assert 1e-3 < abs(REALS(name, np.float32, a)[:700] / a**power - 1).max() < 2.1e-3


def test_axpy_adds_halves_to_floats():
    a, d = three_tensors(np.float16)[0], three_tensors(np.float32)[1]
    assert_array_equal(REALS("mixed", np.float32, a, d=d)[:700], a[:700].astype(np.float32) / 4 + d[:700])


@pytest.mark.parametrize("dtype", [np.int32, np.uint16])
def test_shifts(dtype):
    a = three_tensors(dtype)[0][:300]
    sign = dtype(np.iinfo(dtype).min)
    for shift in (0, 3, 8 * a.itemsize):
        assert_array_equal(INTEGERS("ShiftRight", dtype, a, p=[shift])[:300], a >> shift)
        assert_array_equal(INTEGERS("ShiftLeft", dtype, a, p=[shift])[:300], (a << shift) & ~sign | a & sign)


def test_bitwise():
    a, b, _ = three_tensors(np.uint16)
    for name, wanted in {"And": a & b, "Or": a | b, "Not": ~a}.items():
        assert_array_equal(BITWISE(name, np.uint16, a, b)[:300], wanted[:300])


@pytest.mark.parametrize(
    ("statement", "dtype"),
    [("Add(d, a, b, 8)", ml_dtypes.bfloat16), ("Div(d, a, b, 8)", np.int32), ("Adds(d, a, 1.0, 8)", np.float32)],
)
def test_types_that_a2_lacks_do_not_compile(statement, dtype):
    bench = Bench({"call": statement})
    run = bench.launch("call", dtype)
    assert run.status == "compile_error"
    assert statement in bench.source.splitlines()[run.findings[0].line - 1]
