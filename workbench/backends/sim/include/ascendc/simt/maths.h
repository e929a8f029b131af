// The maths library of threads. Each function is worked out in double and rounded once, so a card's last bits differ.
#pragma once

#include "ascendc/simt/vectors.h"

// The C name is for float. The one in Simt also takes 16-bit floats, and pairs of them.
#define WB_SIMT_UNARY(Name, name, formula)                                     \
    WB_YIELDING float name##f(float given) {                                   \
        using namespace wbsim::simt;                                           \
        [[maybe_unused]] const double x = given;                               \
        return float(formula);                                                 \
    }                                                                          \
    namespace AscendC::Simt {                                                  \
    template <class T>                                                         \
    WB_INLINE T Name(T x) {                                                    \
        return wbsim::simt::in_float([](float a) { return ::name##f(a); }, x); \
    }                                                                          \
    }
#define WB_SIMT_BINARY(Name, name, formula)                                                   \
    WB_YIELDING float name##f(float x, float y) { return float(formula); }                    \
    namespace AscendC::Simt {                                                                 \
    template <class T>                                                                        \
    WB_INLINE T Name(T x, T y) {                                                              \
        return wbsim::simt::in_float([](float a, float b) { return ::name##f(a, b); }, x, y); \
    }                                                                                         \
    }

namespace wbsim::simt {

WB_INLINE double length(double a, double b, double c = 0, double d = 0) {
    const bool is_infinite = __builtin_isinf(a) || __builtin_isinf(b) || __builtin_isinf(c) || __builtin_isinf(d);
    return is_infinite ? __builtin_inf() : __builtin_sqrt(a * a + b * b + c * c + d * d);
}
template <class T>
WB_INLINE double length_of(int count, T* values) {
    double total = 0;
    for (int index = 0; index < count; ++index) total = length(total, values[index]);
    return total;
}

}  // namespace wbsim::simt

WB_SIMT_UNARY(Trunc, trunc, __builtin_truncf(given))
WB_SIMT_UNARY(Round, round, __builtin_roundf(given))
WB_SIMT_UNARY(Rint, rint, __builtin_rintf(given))
WB_SIMT_UNARY(Floor, floor, __builtin_floorf(given))
WB_SIMT_UNARY(Ceil, ceil, __builtin_ceilf(given))
WB_SIMT_UNARY(NearbyInt, nearbyint, __builtin_nearbyintf(given))
WB_SIMT_UNARY(Sqrt, sqrt, __builtin_sqrtf(given))
WB_SIMT_UNARY(Logb, logb, __builtin_logbf(given))
WB_SIMT_UNARY(Exp, exp, __builtin_exp(x))
WB_SIMT_UNARY(Exp2, exp2, __builtin_exp2(x))
WB_SIMT_UNARY(Exp10, exp10, __builtin_exp10(x))
WB_SIMT_UNARY(Expm1, expm1, __builtin_expm1(x))
WB_SIMT_UNARY(Log, log, __builtin_log(x))
WB_SIMT_UNARY(Log2, log2, __builtin_log2(x))
WB_SIMT_UNARY(Log10, log10, __builtin_log10(x))
WB_SIMT_UNARY(Log1p, log1p, __builtin_log1p(x))
WB_SIMT_UNARY(Sin, sin, __builtin_sin(x))
WB_SIMT_UNARY(Cos, cos, __builtin_cos(x))
WB_SIMT_UNARY(Tan, tan, __builtin_tan(x))
WB_SIMT_UNARY(Asin, asin, __builtin_asin(x))
WB_SIMT_UNARY(Acos, acos, __builtin_acos(x))
WB_SIMT_UNARY(Atan, atan, __builtin_atan(x))
WB_SIMT_UNARY(Sinh, sinh, __builtin_sinh(x))
WB_SIMT_UNARY(Cosh, cosh, __builtin_cosh(x))
WB_SIMT_UNARY(Tanh, tanh, __builtin_tanh(x))
WB_SIMT_UNARY(Asinh, asinh, __builtin_asinh(x))
WB_SIMT_UNARY(Acosh, acosh, __builtin_acosh(x))
WB_SIMT_UNARY(Atanh, atanh, __builtin_atanh(x))
WB_SIMT_UNARY(Cbrt, cbrt, __builtin_cbrt(x))
WB_SIMT_UNARY(Erf, erf, __builtin_erf(x))
WB_SIMT_UNARY(Erfc, erfc, __builtin_erfc(x))
WB_SIMT_UNARY(Tgamma, tgamma, __builtin_tgamma(x))
WB_SIMT_UNARY(Lgamma, lgamma, __builtin_lgamma(x))
WB_SIMT_UNARY(Rsqrt, rsqrt, 1 / __builtin_sqrt(x))
WB_SIMT_UNARY(Rcbrt, rcbrt, 1 / __builtin_cbrt(x))
WB_SIMT_UNARY(Normcdf, normcdf, __builtin_erfc(-x* __builtin_sqrt(0.5)) / 2)
WB_SIMT_UNARY(Normcdfinv, normcdfinv, -__builtin_sqrt(2.0) * special(Special::kErfcInv, 2 * x))
WB_SIMT_UNARY(Sinpi, sinpi, special(Special::kSinPi, x))
WB_SIMT_UNARY(Cospi, cospi, special(Special::kCosPi, x))
WB_SIMT_UNARY(Tanpi, tanpi, special(Special::kTanPi, x))
WB_SIMT_UNARY(Erfinv, erfinv, special(Special::kErfInv, x))
WB_SIMT_UNARY(Erfcinv, erfcinv, special(Special::kErfcInv, x))
WB_SIMT_UNARY(Erfcx, erfcx, special(Special::kErfcx, x))
WB_SIMT_UNARY(CylBesselI0, cyl_bessel_i0, special(Special::kBesselI0, x))
WB_SIMT_UNARY(CylBesselI1, cyl_bessel_i1, special(Special::kBesselI1, x))
WB_SIMT_UNARY(J0, j0, bessel(false, 0, x))
WB_SIMT_UNARY(J1, j1, bessel(false, 1, x))
WB_SIMT_UNARY(Y0, y0, bessel(true, 0, x))
WB_SIMT_UNARY(Y1, y1, bessel(true, 1, x))
WB_SIMT_BINARY(Pow, pow, __builtin_pow(x, y))
WB_SIMT_BINARY(Atan2, atan2, __builtin_atan2(x, y))
WB_SIMT_BINARY(Hypot, hypot, wbsim::simt::length(x, y))
WB_SIMT_BINARY(Rhypot, rhypot, 1 / wbsim::simt::length(x, y))
WB_SIMT_BINARY(Fdim, fdim, __builtin_fdimf(x, y))
WB_SIMT_BINARY(Mod, fmod, __builtin_fmodf(x, y))
WB_SIMT_BINARY(Remainder, remainder, __builtin_remainderf(x, y))
WB_SIMT_BINARY(CopySign, copysign, __builtin_copysignf(x, y))
WB_SIMT_BINARY(NextAfter, nextafter, __builtin_nextafterf(x, y))
#undef WB_SIMT_UNARY
#undef WB_SIMT_BINARY

WB_YIELDING float fabsf(float x) { return __builtin_fabsf(x); }
WB_YIELDING float fmaxf(float x, float y) { return __builtin_fmaxf(x, y); }
WB_YIELDING float fminf(float x, float y) { return __builtin_fminf(x, y); }
WB_YIELDING float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
WB_YIELDING float fdividef(float x, float y) { return x / y; }
WB_YIELDING float __fdividef(float x, float y) { return x / y; }
WB_YIELDING float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
WB_YIELDING float __expf(float x) { return expf(x); }
WB_YIELDING float __logf(float x) { return logf(x); }
WB_YIELDING float __floorf(float x) { return floorf(x); }
WB_YIELDING long lroundf(float x) { return __builtin_lroundf(x); }
WB_YIELDING long long llroundf(float x) { return __builtin_llroundf(x); }
WB_YIELDING long lrintf(float x) { return __builtin_lrintf(x); }
WB_YIELDING long long llrintf(float x) { return __builtin_llrintf(x); }
WB_YIELDING int ilogbf(float x) { return __builtin_ilogbf(x); }
WB_YIELDING float ldexpf(float x, int power) { return __builtin_ldexpf(x, power); }
WB_YIELDING float scalbnf(float x, int power) { return __builtin_ldexpf(x, power); }
WB_YIELDING float scalblnf(float x, int64_t power) { return __builtin_scalblnf(x, power); }
WB_YIELDING float jnf(int order, float x) { return float(wbsim::simt::bessel(false, order, x)); }
WB_YIELDING float ynf(int order, float x) { return float(wbsim::simt::bessel(true, order, x)); }
WB_YIELDING float norm3df(float a, float b, float c) { return float(wbsim::simt::length(a, b, c)); }
WB_YIELDING float rnorm3df(float a, float b, float c) { return 1 / norm3df(a, b, c); }
WB_YIELDING float norm4df(float a, float b, float c, float d) { return float(wbsim::simt::length(a, b, c, d)); }
WB_YIELDING float rnorm4df(float a, float b, float c, float d) { return 1 / norm4df(a, b, c, d); }
WB_YIELDING bool isnan(float x) { return __builtin_isnan(x); }
WB_YIELDING bool isinf(float x) { return __builtin_isinf(x); }
WB_YIELDING bool isfinite(float x) { return __builtin_isfinite(x); }
WB_YIELDING int signbit(float x) { return __builtin_signbit(x) != 0; }

// These take pointers into any memory.
template <class T>
WB_INLINE float normf(int count, T* values) {
    return float(wbsim::simt::length_of(count, values));
}
template <class T>
WB_INLINE float rnormf(int count, T* values) {
    return 1 / normf(count, values);
}
template <class S, class C>
WB_INLINE void sincosf(float x, S* sine, C* cosine) {
    *sine = sinf(x), *cosine = cosf(x);
}
template <class S, class C>
WB_INLINE void sincospif(float x, S* sine, C* cosine) {
    *sine = sinpif(x), *cosine = cospif(x);
}
template <class T>
WB_INLINE float modff(float x, T* whole) {
    *whole = truncf(x);
    return copysignf(isinf(x) ? 0 : x - truncf(x), x);
}
template <class T>
WB_INLINE float frexpf(float x, T* power) {
    int own = 0;
    x = __builtin_frexpf(x, &own), *power = own;
    return x;
}
template <class T>
WB_INLINE float remquof(float x, float y, T* quotient) {
    int own = 0;
    x = __builtin_remquof(x, y, &own), *quotient = own;
    return x;
}

namespace AscendC::Simt {

template <class T>
WB_INLINE T Abs(T x) {
    if constexpr (std::is_integral_v<T>)
        return x < 0 ? T(-x) : x;
    else
        return wbsim::simt::in_float([](float a) { return fabsf(a); }, x);
}
template <class T>
WB_INLINE T Max(T x, T y) {
    if constexpr (std::is_integral_v<T>)
        return x < y ? y : x;
    else
        return wbsim::simt::in_float([](float a, float b) { return fmaxf(a, b); }, x, y);
}
template <class T>
WB_INLINE T Min(T x, T y) {
    if constexpr (std::is_integral_v<T>)
        return y < x ? y : x;
    else
        return wbsim::simt::in_float([](float a, float b) { return fminf(a, b); }, x, y);
}
template <class T>
WB_INLINE T Fma(T x, T y, T z) {
    return wbsim::simt::in_float([](float a, float b, float c) { return fmaf(a, b, c); }, x, y, z);
}

#define WB_SAME(Name, name, Result)                    \
    template <class T, class... Others>                \
    WB_INLINE Result Name(T first, Others... others) { \
        return Result(::name(first, others...));       \
    }
WB_SAME(IsNan, isnan, bool)
WB_SAME(IsInf, isinf, bool)
WB_SAME(IsFinite, isfinite, bool)
WB_SAME(Ilogb, ilogbf, int)
WB_SAME(Ldexp, ldexpf, T)
WB_SAME(ScaLbn, scalblnf, T)
WB_SAME(RemQuo, remquof, T)
WB_SAME(Norm3d, norm3df, T)
WB_SAME(Rnorm3d, rnorm3df, T)
WB_SAME(Norm4d, norm4df, T)
WB_SAME(Rnorm4d, rnorm4df, T)
WB_SAME(Norm, normf, float)
WB_SAME(Rnorm, rnormf, float)
WB_SAME(Jn, jnf, float)
WB_SAME(Yn, ynf, float)
#undef WB_SAME

template <class T>
WB_INLINE void Sincos(T x, T& sine, T& cosine) {
    sine = Sin(x), cosine = Cos(x);
}
template <class T>
WB_INLINE void Sincospi(T x, T& sine, T& cosine) {
    sine = Sinpi(x), cosine = Cospi(x);
}
template <class T, class U>
WB_INLINE T Frexp(T x, U& power) {
    return T(::frexpf(x, &power));
}

}  // namespace AscendC::Simt
