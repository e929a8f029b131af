import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.backends.sim.calls.bench import CPP, Bench, random_values

F32, F16, BF16 = np.float32, np.float16, ml_dtypes.bfloat16
NONE, RINT, FLOOR, CEIL, ROUND, TRUNC, ODD = range(7)
ROUNDERS = {
    RINT: np.rint,
    FLOOR: np.floor,
    CEIL: np.ceil,
    ROUND: lambda x: np.trunc(x + np.copysign(0.5, x)),
    TRUNC: np.trunc,
}
TO_WHOLE = [
    (F32, np.int32),
    (F32, np.int16),
    (F32, np.int64),
    (F32, F32),
    (F16, np.int8),
    (F16, np.uint8),
    (BF16, np.int32),
]
EXACT = [
    (F16, F32),
    (BF16, F32),
    (np.int8, F16),
    (np.uint8, F16),
    (np.int16, F32),
    (np.int32, np.int64),
    (np.int32, F32),
]
NARROWING = [(F32, F16), (F32, BF16), (np.int16, F16)]
CASTS = Bench(
    {
        **{
            (
                source,
                dst,
            ): f"Cast(d.ReinterpretCast<{CPP[dst]}>(), a.ReinterpretCast<{CPP[source]}>(), RoundMode(p[0]), 1000)"
            for source, dst in [*TO_WHOLE, *EXACT, *NARROWING, (np.int32, np.int16)]
        },
        "repeat": "Cast(d, a.ReinterpretCast<half>(), RoundMode::CAST_NONE, 40, 3, {1, 1, 8, 4})",
        "scaled": "SetDeqScale(half(0.5));"
        "Cast(d.ReinterpretCast<half>(), a.ReinterpretCast<int32_t>(), RoundMode::CAST_NONE, 8)",
        "scalar": "for (int i = 0; i < 1000; ++i) {"
        "d.ReinterpretCast<half>().SetValue(i, half(a.GetValue(i)));"
        "d.ReinterpretCast<bfloat16_t>().SetValue(1000 + i, ToBfloat16(a.GetValue(i)));"
        "d.SetValue(1000 + i, float(b.ReinterpretCast<half>().GetValue(i))); }",
        "ScalarCast": "kept = ScalarCast<float, int32_t, RoundMode::CAST_FLOOR>(-2.5f) + 100",
    }
)


def cast(values, dst, mode):
    return CASTS((values.dtype.type, dst), F32, values, p=[mode]).view(dst)[: len(values)]


@pytest.mark.parametrize(("source", "dst"), TO_WHOLE)
def test_rounding_to_whole_numbers(source, dst):
    values = np.r_[np.arange(-8, 8) / 2, 40000, -40000, 40 * random_values(np.random.default_rng(0), F32, 900)].astype(
        source
    )
    limits = np.finfo(dst) if dst is F32 else np.iinfo(dst)
    for mode, rounder in ROUNDERS.items():
        assert_array_equal(cast(values, dst, mode), np.clip(rounder(values.astype(float)), limits.min, limits.max))


@pytest.mark.parametrize(("source", "dst"), EXACT)
def test_casts_with_no_mode(source, dst):
    values = random_values(np.random.default_rng(0), source, 1000)
    assert_array_equal(cast(values, dst, NONE), values.astype(dst))


@pytest.mark.parametrize(("source", "dst"), NARROWING)
def test_narrowing_picks_the_neighbour_that_the_mode_names(source, dst):
    values = random_values(np.random.default_rng(0), source, 1000)
    nearest, exact = values.astype(dst), values.astype(float)
    below = np.where(nearest.astype(float) > exact, np.nextafter(nearest, dst(-np.inf)), nearest)
    above = np.where(nearest.astype(float) < exact, np.nextafter(nearest, dst(np.inf)), nearest)
    wanted = {RINT: nearest, FLOOR: below, CEIL: above, TRUNC: np.where(exact > 0, below, above)}
    if (source, dst) == (F32, F16):
        wanted[ODD] = np.where(below.view(np.uint16) & 1, below, above)
    for mode, rounded in wanted.items():
        assert_array_equal(cast(values, dst, mode).astype(float), rounded.astype(float))


def test_integers_saturate_scale_and_take_repeats():
    assert cast(np.array([70000, -70000, 5], np.int32), np.int16, NONE).tolist() == [32767, -32768, 5]
    assert CASTS("scaled", F32, np.arange(8, dtype=np.int32)).view(F16)[:3].tolist() == [0, 0.5, 1]
    halves = np.arange(1, 193, dtype=F16).reshape(3, 64)
    assert_array_equal(CASTS("repeat", F32, halves)[:192].reshape(3, 64), halves * (np.arange(64) < 40))
    assert CASTS.launch("ScalarCast", F32).log == "97"


def test_scalar_16_bit_floats_match_numpy_and_ml_dtypes():
    rng = np.random.default_rng(0)
    floats = np.r_[
        65519.9, 65520, 2.0**-25, np.inf, np.nan, rng.standard_normal(995) * 2.0 ** rng.integers(-30, 20, 995)
    ]
    floats, halves = floats.astype(F32), rng.integers(0, 1 << 16, 1000, np.uint16).view(F16)
    result = CASTS("scalar", F32, floats, halves)
    with np.errstate(over="ignore", invalid="ignore"):
        assert_array_equal(result.view(F16)[:1000], floats.astype(F16))
        assert_array_equal(result.view(BF16)[1000:2000].astype(F32), floats.astype(BF16).astype(F32))
        assert_array_equal(result[1000:2000], halves.astype(F32))
