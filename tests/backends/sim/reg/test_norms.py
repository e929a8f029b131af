"""The 950's LayerNorm, Normalize and Welford calls, against NumPy."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.backends.sim.calls.bench import Bench, random_values

pytestmark = pytest.mark.slow
ROWS, COLUMNS, PITCH, LANES = 5, 139, 144, 144
STATISTICS = 2048  # floats into `d`, past the results
PRELUDE = f"""
#define S(place) d.ReinterpretCast<float>()[{STATISTICS} + place]
constexpr LayerNormConfig kVariance{{true, false, false, false}};
constexpr WelfordUpdateConfig kKeepsRest{{true}};
constexpr WelfordFinalizeConfig kCorrected{{true}};
"""
SHAPE = f"{{{ROWS}, {COLUMNS}, {PITCH}}}"
# Five whole rounds over the lanes, and one over the first p[0].
ROUNDS = f"""Duplicate(S(256), 0.f, 512);
for (uint32_t i = 0; i < 6; ++i) WelfordUpdate<T, float, false, kKeepsRest>(
    S(256), S(512), S(256), S(512), a[i * {PITCH}], {{1, {LANES}, i < 5 ? {LANES} : uint32_t(p[0]), 1.f / (i + 1)}});
const uint32_t head = p[0] ?: {LANES}, count = 5 * {LANES} + p[0];
WelfordFinalizePara shape{{5, {LANES}, p[0] ? 6u : 5u, head, 5, {LANES} - head,
                          1.f / {LANES}, 1.f / count, 1.f / (count - 1)}};
"""
BENCH = Bench(
    {
        "rstd": f"LayerNorm<T, T>(d, S(0), S(8), a, b, c, 0.5f, {SHAPE}, {{}})",
        "variance": f"LayerNorm<T, T, true, kVariance>(d, S(0), S(8), a, b, c, 0.5f, {SHAPE}, {{}})",
        "given": f"Duplicate(S(0), 2.f, 8); Duplicate(S(16), 3.5f, 8);"
        f"Normalize(d, S(8), S(0), S(16), a, b, c, 0.5f, {SHAPE})",
        "welford": ROUNDS + "WelfordFinalize(S(0), S(8), S(256), S(512), shape)",
        "corrected": ROUNDS + "WelfordFinalize<false, kCorrected>(S(0), S(8), S(256), S(512), shape)",
        "counts": ROUNDS + "WelfordFinalize(S(0), S(8), S(256), S(512), b@int32_t, shape)",
    },
    PRELUDE,
)
each_type = pytest.mark.parametrize(("dtype", "rtol"), [(np.float32, 1e-5), (ml_dtypes.bfloat16, 2**-7)])


@each_type
@pytest.mark.parametrize("form", ["rstd", "variance", "given"])
def test_rows_are_normalised(dtype, rtol, form):
    rng = np.random.default_rng(0)
    a, gamma, beta = (random_values(rng, dtype, count) for count in (ROWS * PITCH, COLUMNS, COLUMNS))
    result = BENCH(form, dtype, a, gamma, beta, chip="950PR")
    x = a.reshape(ROWS, PITCH)[:, :COLUMNS].astype(float)
    mean, variance = (np.full(ROWS, 2), np.full(ROWS, 3.5)) if form == "given" else (x.mean(1), x.var(1))
    rstd = (variance + 0.5) ** -0.5
    expected = (x - mean[:, None]) * rstd[:, None] * gamma.astype(float) + beta.astype(float) * (form != "variance")
    rows = result[: ROWS * PITCH].reshape(ROWS, PITCH).astype(float)
    assert_allclose(rows[:, :COLUMNS], expected, rtol=rtol, atol=1e-5)
    assert not rows[:, COLUMNS:].any()
    statistics = result.view(np.float32)[STATISTICS:][:16].reshape(2, 8)[:, :ROWS]
    assert_allclose(statistics, [mean, variance if form == "variance" else rstd], rtol=1e-5, atol=1e-6)


@each_type
@pytest.mark.parametrize("last", [0, 70])
@pytest.mark.parametrize("form", ["welford", "corrected", "counts"])
def test_welford_gives_the_mean_and_the_variance(dtype, rtol, form, last):
    a = random_values(np.random.default_rng(0), dtype, 6 * PITCH)
    counts = (5 + (np.arange(LANES) < last)).astype(np.int32)
    result = BENCH(form, dtype, a, counts, p=[last], chip="950PR").view(np.float32)[STATISTICS:]
    x = a.reshape(6, PITCH)[:, :LANES].ravel()[: counts.sum()].astype(float)
    assert_allclose(result[[0, 8]], [x.mean(), x.var(ddof=form == "corrected")], rtol=1e-5, atol=1e-6)
