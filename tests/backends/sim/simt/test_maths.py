"""The functions of threads, against NumPy and SciPy. Each table is one build."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

import workbench as wb

pytestmark = pytest.mark.slow
SOURCE = """
#include "simt_api/asc_bf16.h"
using namespace AscendC;
__global__ void each(const float* xs, const float* ys, double* out) {
    const float x = xs[threadIdx.x], y = ys[threadIdx.x];
    const half a = x, b = y;
    const half2 p = make_half2(a, b), q = __lowhigh2highlow(p);
    const int i = __float_as_int(x), j = __float_as_int(y);
    %s
}"""
X = np.float32([*np.linspace(-3.3, 3.3, 57), 0.5, 1.5, 2.5, -2.5, 1e-6, 0.999, 30])
Y = np.float32(np.linspace(0.3, 7.1, len(X)))
x, y, a, b = np.float64(X), np.float64(Y), np.float16(X), np.float16(Y)
i, j = np.int64(X.view(np.int32)), np.int64(Y.view(np.int32))


def results(expressions):
    lines = [f"out[{row} * blockDim.x + threadIdx.x] = double({one});" for row, one in enumerate(expressions)]
    kernel = wb.Kernel.from_source(SOURCE % "\n".join(lines))
    run = kernel.run(X, Y, wb.Out((len(lines), len(X)), np.float64), threads=len(X), chip="950PR")
    assert run.status == "ok", run.findings
    return zip(expressions, run.outputs[0], strict=True)


def test_functions_of_floats():
    same = "sin cos tan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p sqrt cbrt floor ceil trunc rint fabs"
    with np.errstate(all="ignore"):
        table = {f"{name}f(x)": getattr(np, name)(x) for name in same.split()}
        table |= {
            f"a{name}f(x)": getattr(np, f"arc{name}")(x) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
        }
        table |= {
            f"{name}f(x)": getattr(special, name)(x)
            for name in ("erf", "erfc", "erfinv", "erfcinv", "erfcx", "exp10", "j0", "j1")
        }
        table |= {
            "rsqrtf(y)": y**-0.5,
            "rcbrtf(y)": 1 / np.cbrt(y),
            "roundf(x)": np.trunc(x + np.copysign(0.5, x)),
            "sinpif(x)": np.sin(np.pi * x),
            "cospif(x)": np.cos(np.pi * x),
            "tanpif(y)": np.tan(np.pi * y),
            "normcdff(x)": special.ndtr(x),
            "normcdfinvf(x)": special.ndtri(x),
            "tgammaf(y)": special.gamma(y),
            "lgammaf(y)": special.gammaln(y),
            "cyl_bessel_i0f(x)": special.i0(x),
            "cyl_bessel_i1f(x)": special.i1(x),
            "y0f(y)": special.y0(y),
            "ynf(2, y)": special.yn(2, y),
            "Simt::Jn(3, x)": special.jv(3, x),
            "powf(y, x)": y**x,
            "atan2f(x, y)": np.arctan2(x, y),
            "fmodf(x, y)": np.fmod(x, y),
            "remainderf(x, y)": x - y * np.rint(x / y),
            "fdimf(x, y)": np.maximum(x - y, 0),
            "rhypotf(x, y)": 1 / np.hypot(x, y),
            "norm3df(x, y, 2)": np.sqrt(x * x + y * y + 4),
            "normf(3, ys)": np.linalg.norm(y[:3]),
            "fmaf(x, y, 1)": x * y + 1,
            "ldexpf(x, 3)": 8 * x,
            "Simt::Max(x, y) + Simt::Abs(x)": np.maximum(x, y) + abs(x),
            "__saturatef(x)": np.clip(x, 0, 1),
            "isnan(logf(x))": x < 0,
            "(make_float4(x, y, 1, 2) * 2).y": 2 * y,
            "ASCRT_SQRT_2_OVER_PI_F": np.sqrt(2 / np.pi),
        }
    for expression, got in results(table):
        assert_allclose(got, table[expression], rtol=3e-7, atol=1e-12, err_msg=expression)


def test_halves_conversions_and_integers():
    def towards(limit):
        passed = a > X if limit < 0 else a < X
        return np.where(passed, np.nextafter(a, np.float16(limit)), a)

    divided = "[&] { uint32_t m, s; GetUintDivMagicAndShift(m, s, 37u); return Simt::UintDiv(uint32_t(j), m, s); }()"
    table = {
        "a * b + a": a * b + a,
        "[&] { half c = a; c -= b; return -c; }()": b - a,
        "[&] { volatile half c; c = a; half d = c; return d; }()": a,
        "[&] { volatile half2 c; c = p; half2 d = c; d = c; return d.y; }()": b,
        "(p * q).x": a * b,
        "__haddx2(p, p).y": b + b,
        "hexp(b)": np.float16(np.exp(np.float32(b))),
        "Simt::Floor(a)": np.floor(a),
        "__hmax(a, b)": np.maximum(a, b),
        "__hltx2_mask(p, q)": (a < b) * 0xFFFF + (b < a) * 0xFFFF0000,
        "__hgeu(hlog(a), b)": ~(np.float16(np.log(np.where(a < 0, np.nan, np.float32(a) + 1e-30))) < b),
        "bfloat16_t(x) * bfloat16_t(y)": np.float32(X.astype(ml_dtypes.bfloat16) * Y.astype(ml_dtypes.bfloat16)),
        "__float2half_rd(x)": towards(-np.inf),
        "__float2half_ru(x)": towards(np.inf),
        "__float2half_rz(x)": np.where(x > 0, towards(-np.inf), towards(np.inf)),
        "__float2half_rn_sat(x * 65536)": np.float16(np.clip(x * 65536, -65504, 65504)),
        "__float2bfloat16_rz(x)": (X.view(np.uint32) & 0xFFFF0000).view(np.float32),
        "__float2int_rn(x)": np.rint(x),
        "__float2int_rna(x)": np.trunc(x + np.copysign(0.5, x)),
        "__float2uint_ru(x)": np.maximum(np.ceil(x), 0),
        "__float2float_rd(x)": np.floor(x),
        "__int2float_rn(i)": np.float32(i),
        "(Simt::Cast<half, float, RoundMode::CAST_EVEN>(x))": a,
        "__asc_cvt_float2_to_fp8x2(float2{x, y}, __ASC_NOSAT, __ASC_E4M3) & 255": X.astype(
            ml_dtypes.float8_e4m3fn
        ).view(np.uint8),
        "__mulhi(i, j)": i * j >> 32,
        "__umulhi(j, j)": j * j >> 32,
        "__popc(i)": np.bitwise_count(X.view(np.uint32)),
        "__clz(j >> 9)": [32 - int(one >> 9).bit_length() for one in j],
        "__brev(unsigned(j))": [int(f"{one:032b}"[::-1], 2) for one in j],
        "__byte_perm(i, j, 0x4503)": (i >> 24 & 255) | (i & 255) << 8 | (j >> 8 & 255) << 16 | (j & 255) << 24,
        "__rhadd(i, j)": (i + j + 1) >> 1,
        divided: j // 37,
    }
    for expression, got in results(table):
        assert_array_equal(got, np.float64(table[expression]), err_msg=expression)
