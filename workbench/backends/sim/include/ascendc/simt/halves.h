// Functions of half and bfloat16_t, and of pairs of them.
#pragma once

#include "ascendc/simt/maths.h"

#define WB_OF_HALVES(single, pair, parameters, formula)                                       \
    template <class T, class... Others>                                                       \
    WB_INLINE wbsim::simt::IfHalf<T> single(T first, Others... others) {                      \
        return wbsim::simt::in_float([] parameters { return formula; }, first, T(others)...); \
    }                                                                                         \
    template <class T, class... Others>                                                       \
    WB_INLINE wbsim::simt::IfHalfPair<T> pair(T first, Others... others) {                    \
        return wbsim::simt::in_float([] parameters { return formula; }, first, others...);    \
    }
#define WB_OF_ONE(name) WB_OF_HALVES(h##name, h2##name, (float x), name##f(x))
WB_OF_ONE(sin)
WB_OF_ONE(cos)
WB_OF_ONE(tanh)
WB_OF_ONE(exp)
WB_OF_ONE(exp2)
WB_OF_ONE(exp10)
WB_OF_ONE(log)
WB_OF_ONE(log2)
WB_OF_ONE(log10)
WB_OF_ONE(sqrt)
WB_OF_ONE(rsqrt)
WB_OF_ONE(floor)
WB_OF_ONE(ceil)
WB_OF_ONE(rint)
WB_OF_ONE(trunc)
WB_OF_HALVES(hrcp, h2rcp, (float x), 1 / x)
WB_OF_HALVES(__habs, __habsx2, (float x), fabsf(x))
WB_OF_HALVES(__hneg, __hnegx2, (float x), -x)
WB_OF_HALVES(__hadd, __haddx2, (float x, float y), x + y)
WB_OF_HALVES(__hsub, __hsubx2, (float x, float y), x - y)
WB_OF_HALVES(__hmul, __hmulx2, (float x, float y), (x * y))
WB_OF_HALVES(__hdiv, __hdivx2, (float x, float y), x / y)
WB_OF_HALVES(__hmax, __hmaxx2, (float x, float y), fmaxf(x, y))
WB_OF_HALVES(__hmin, __hminx2, (float x, float y), fminf(x, y))
WB_OF_HALVES(__hmax_nan, __hmaxx2_nan, (float x, float y), isnan(x) || isnan(y) ? x + y : fmaxf(x, y))
WB_OF_HALVES(__hmin_nan, __hminx2_nan, (float x, float y), isnan(x) || isnan(y) ? x + y : fminf(x, y))
WB_OF_HALVES(__hfma, __hfmax2, (float x, float y, float z), fmaf(x, y, z))
WB_OF_HALVES(__hfma_relu, __hfmax2_relu, (float x, float y, float z), fmaf(x, y, z) < 0 ? 0 : fmaf(x, y, z))
#undef WB_OF_ONE
#undef WB_OF_HALVES

// For pairs there are three forms: whether both hold, 1 or 0 for each, and 16 bits for each.
#define WB_COMPARISON(name, holds)                                                         \
    template <class T>                                                                     \
    WB_INLINE wbsim::simt::IfHalf<T, bool> __h##name(T a, T b) {                           \
        const float x = float(a), y = float(b);                                            \
        return holds;                                                                      \
    }                                                                                      \
    template <class T>                                                                     \
    WB_INLINE wbsim::simt::IfHalfPair<T, unsigned> __h##name##x2_mask(T a, T b) {          \
        return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u;          \
    }                                                                                      \
    template <class T>                                                                     \
    WB_INLINE wbsim::simt::IfHalfPair<T, bool> __hb##name##x2(T a, T b) {                  \
        return __h##name##x2_mask(a, b) == ~0u;                                            \
    }                                                                                      \
    template <class T>                                                                     \
    WB_INLINE wbsim::simt::IfHalfPair<T> __h##name##x2(T a, T b) {                         \
        return wbsim::simt::in_float([](float x, float y) { return float(holds); }, a, b); \
    }
// The second of each also holds for a NaN.
#define WB_COMPARISONS(name, holds) \
    WB_COMPARISON(name, holds)      \
    WB_COMPARISON(name##u, (holds) || __builtin_isunordered(x, y))
WB_COMPARISONS(eq, x == y)
WB_COMPARISONS(ne, __builtin_islessgreater(x, y))
WB_COMPARISONS(lt, x < y)
WB_COMPARISONS(le, x <= y)
WB_COMPARISONS(gt, x > y)
WB_COMPARISONS(ge, x >= y)
#undef WB_COMPARISON
#undef WB_COMPARISONS

template <class T>
WB_INLINE wbsim::simt::IfHalf<T, bool> __hisnan(T x) {
    return isnan(float(x));
}
template <class T>
WB_INLINE wbsim::simt::IfHalf<T, bool> __hisinf(T x) {
    return isinf(float(x));
}
template <class T>
WB_INLINE wbsim::simt::IfHalfPair<T> __isnanx2(T x) {
    return wbsim::simt::in_float([](float a) { return float(isnan(a)); }, x);
}
// As complex numbers: a * b + c.
template <class T>
WB_INLINE wbsim::simt::IfHalfPair<T> __hcmadd(T a, T b, T c) {
    return T{__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define WB_PARTS(name, T, Pair)                                                              \
    WB_YIELDING Pair make_##name##2(T x, T y) { return Pair{x, y}; }                         \
    WB_YIELDING Pair __halves2##name##2(T x, T y) { return Pair{x, y}; }                     \
    WB_YIELDING Pair __##name##2##name##2(T x) { return Pair{x, x}; }                        \
    WB_YIELDING Pair __floats2##name##2_rn(float x, float y) { return Pair{T(x), T(y)}; }    \
    WB_YIELDING Pair __float2##name##2_rn(float x) { return Pair{T(x), T(x)}; }              \
    WB_YIELDING float2 __##name##22float2(Pair a) { return float2{float(a.x), float(a.y)}; } \
    WB_YIELDING T __low2##name(Pair a) { return a.x; }                                       \
    WB_YIELDING T __high2##name(Pair a) { return a.y; }                                      \
    WB_YIELDING float __low2float(Pair a) { return float(a.x); }                             \
    WB_YIELDING float __high2float(Pair a) { return float(a.y); }                            \
    WB_YIELDING Pair __low2##name##2(Pair a) { return Pair{a.x, a.x}; }                      \
    WB_YIELDING Pair __high2##name##2(Pair a) { return Pair{a.y, a.y}; }                     \
    WB_YIELDING Pair __lows2##name##2(Pair a, Pair b) { return Pair{a.x, b.x}; }             \
    WB_YIELDING Pair __highs2##name##2(Pair a, Pair b) { return Pair{a.y, b.y}; }            \
    WB_YIELDING Pair __lowhigh2highlow(Pair a) { return Pair{a.y, a.x}; }                    \
    WB_YIELDING T __float2##name(float x) { return T(x); }                                   \
    WB_YIELDING float __##name##2float(T x) { return float(x); }                             \
    WB_YIELDING T __ushort_as_##name(unsigned short bits) { return __builtin_bit_cast(T, bits); }
WB_PARTS(half, half, half2)
WB_PARTS(bfloat16, bfloat16_t, bfloat16x2_t)
#undef WB_PARTS
