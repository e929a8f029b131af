// Exponentials, logarithms, hyperbolic functions and the error function. The formulas are the device's, so they lose
// precision where it does: Sinh, Tanh, Asinh and Atanh near 0.
#pragma once

#include "ascendc/composite/passes.h"

namespace wbsim::steps {

constexpr float kLn2 = 0.693147181f, kLn10 = 2.30258509f;

// e^x / 2, which overflows later than e^x.
inline void half_exponential(const Floats& y, const Floats& x, const Pass& pass) {
    Adds(y, x, -kLn2, pass.count);
    Exp(y, y, pass.count);
}

inline void hyperbolic_sine(const Floats& y, const Floats& x, const Pass& pass) {
    Muls(pass[0], x, -1.f, pass.count);
    half_exponential(pass[0], pass[0], pass);
    half_exponential(y, x, pass);
    Sub(y, y, pass[0], pass.count);
}

inline void hyperbolic_cosine(const Floats& y, const Floats& x, const Pass& pass) {
    half_exponential(pass[0], x, pass);
    pass.inverse(pass[1], 0.25f, pass[0], y);
    Add(y, pass[0], pass[1], pass.count);
}

// (e^2x - 1) / (e^2x + 1) within +-8.8.
inline void hyperbolic_tangent(const Floats& y, const Floats& x, const Pass& pass) {
    const Floats e = pass[0];
    const int32_t n = pass.count;
    pass.clip(e, x, 8.8f);
    Muls(e, e, 2.f, n);
    Exp(e, e, n);
    Adds(y, e, -1.f, n);
    Adds(e, e, 1.f, n);
    Div(y, y, e, n);
}

// x + sqrt(x^2 + offset)
inline void plus_root(const Floats& y, const Floats& x, float offset, const Pass& pass) {
    Mul(y, x, x, pass.count);
    Adds(y, y, offset, pass.count);
    Sqrt(y, y, pass.count);
    Add(y, y, x, pass.count);
}

inline void area_sine(const Floats& y, const Floats& x, const Pass& pass) {
    pass.sign_by_division(pass[0], x, pass[1]);
    pass.widen_again(x);
    Abs(y, x, pass.count);
    plus_root(pass[1], y, 1, pass);
    Ln(y, pass[1], pass.count);
    Mul(y, y, pass[0], pass.count);
}

// The product with t / t makes NaN of an overflow.
inline void area_cosine(const Floats& y, const Floats& x, const Pass& pass) {
    const Floats t = pass[0];
    plus_root(t, x, -1, pass);
    Div(y, t, t, pass.count);
    Mul(t, t, y, pass.count);
    Ln(y, t, pass.count);
}

inline void area_tangent(const Floats& y, const Floats& x, const Pass& pass) {
    Adds(pass[0], x, 1.f, pass.count);
    pass.line(y, x, -1, 1);
    Div(y, pass[0], y, pass.count);
    Ln(y, y, pass.count);
    Muls(y, y, 0.5f, pass.count);
}

inline void binary_logarithm(const Floats& y, const Floats& x, const Pass& pass) {
    Ln(y, x, pass.count);
    Muls(y, y, 1 / kLn2, pass.count);
}

// These two work in the tensor's own type.
template <bool kIsDecimal, class T>
inline void logarithm(Local<T> dst, Local<T> src, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "this call takes half or float");
    in_passes(dst, src, {}, {}, count, {0, 0, kMayBeInPlace}, site, [&](const Pass& pass, uint32_t) {
        Ln(dst, src, pass.count);
        if (kIsDecimal) Muls(dst, dst, T(1 / kLn10), pass.count);
    });
}

// e^floor(x) times the Taylor series of the rest, which replaces x with isReuseSource.
template <uint8_t kTerms>
inline void exponential_by_series(const Floats& y, const Floats& x, const Pass& pass) {
    const Floats whole = pass[0], term = pass[1], rest = pass.reuses_source ? x : pass[2];
    const int32_t n = pass.count;
    if (!pass.is_widened) Adds(rest, x, 0.f, n);
    pass.round(whole, x, RoundMode::CAST_FLOOR);
    Sub(rest, x, whole, n);
    Exp(whole, whole, n);
    Adds(term, rest, 0.f, n);
    Adds(y, rest, 0.f, n);
    Adds(y, y, 1.f, n);
    for (int power = 2; power <= kTerms; ++power) {
        Mul(term, term, rest, n);
        Muls(term, term, 1.f / power, n);
        Add(y, y, term, n);
    }
    Mul(y, y, whole, n);
}

// x P(x^2) / Q(x^2), a minimax fit with a relative error of 2e-8 up to 3.92, past which erf rounds to 1.
inline void error_function(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kP[] = {29622.6387f, 4998.61768f, 1384.77897f, 98.8562306f, 7.47885458f, 0.0538198188f};
    constexpr float kQ[] = {26252.3805f, 13180.6875f, 2995.63374f, 392.977183f, 30.5192992f};
    const Floats square = pass[0], top = pass[1], bottom = pass[2];
    pass.clip(y, x, 3.92f);
    Mul(square, y, y, pass.count);
    pass.polynomial(top, square, kP);
    Mul(top, top, y, pass.count);
    pass.monic(bottom, square, kQ);
    Div(y, top, bottom, pass.count);
}

// e^(-x^2) P(|x|) / Q(|x|), a minimax fit up to 10, and 2 less that for negative x.
inline void complementary_error_function(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kP[] = {31.5659669f,      32.897421f,     17.3616999f,     4.7003808f,     0.56573336f,
                            -0.000138529613f, 8.4210216e-06f, -3.0842396e-07f, 5.11197414e-09f};
    constexpr float kQ[] = {31.5659669f, 68.5158008f, 63.1075274f, 31.1394514f, 8.35323861f};
    const Floats size = pass[0], t = pass[1], top = pass[2], bottom = pass[3], sign = y;
    const int32_t n = pass.count;
    pass.clip(y, x, 10);
    Abs(size, y, n);
    Adds(size, size, 0x1p-62f, n);
    Div(sign, y, size, n);
    Mins(t, size, 10.f, n);
    pass.polynomial(top, t, kP);
    pass.monic(bottom, t, kQ);
    Div(top, top, bottom, n);
    Mul(size, size, size, n);
    Muls(size, size, -1.f, n);
    Exp(size, size, n);
    Mul(top, top, size, n);
    Mul(top, top, sign, n);
    pass.line(t, sign, -1, 1);
    Add(y, top, t, n);
}

inline constexpr Function kSinhFunction{hyperbolic_sine, kSinh, 1, 2},
    kCoshFunction{hyperbolic_cosine, kCosh, 2, 3, kApart, RoundMode::CAST_ROUND},
    kTanhFunction{hyperbolic_tangent, kTanh, 1, 2, kMayBeInPlace}, kAsinhFunction{area_sine, kAsinh, 3, 3},
    kAcoshFunction{area_cosine, kAcosh, 1, 2}, kAtanhFunction{area_tangent, kAtanh, 1, 2},
    kLog2Function{binary_logarithm, kLog2, 0, 1, kMayBeInPlace},
    kErfFunction{error_function, kErf, 3, 4, kApart, RoundMode::CAST_ROUND},
    kErfcFunction{complementary_error_function, kErfc, 5, 6, kApart, RoundMode::CAST_ROUND};

}  // namespace wbsim::steps

namespace AscendC {

#if __NPU_ARCH__ != 3510  // which has these in registers
WB_FUNCTION(Tanh)
WB_FUNCTION(Erf)
#endif
WB_FUNCTION(Sinh)
WB_FUNCTION(Cosh)
WB_FUNCTION(Asinh)
WB_FUNCTION(Acosh)
WB_FUNCTION(Atanh)
WB_FUNCTION(Erfc)
WB_FUNCTION(Log2)

template <class T, bool kIsReuseSource = false>
WB_INLINE void Log(wbsim::Local<T> dst, wbsim::Local<T> src, uint32_t count, WB_SITE) {
    wbsim::steps::logarithm<false>(dst, src, count, site);
}
template <class T, bool kIsReuseSource = false>
WB_INLINE void Log(wbsim::Local<T> dst, wbsim::Local<T> src, WB_SITE) {
    Log(dst, src, src.GetSize(), site);
}
template <class T, bool kIsReuseSource = false>
WB_INLINE void Log10(wbsim::Local<T> dst, wbsim::Local<T> src, uint32_t count, WB_SITE) {
    wbsim::steps::logarithm<true>(dst, src, count, site);
}
template <class T, bool kIsReuseSource = false>
WB_INLINE void Log10(wbsim::Local<T> dst, wbsim::Local<T> src, WB_SITE) {
    Log10(dst, src, src.GetSize(), site);
}

// With no terms, it is the basic instruction.
WB_WITH_SCRATCH_OR_NOT((template <class T, uint8_t kTerms, bool kIsReuseSource = false> WB_INLINE void Exp),
                       (wbsim::Local<T> dst, wbsim::Local<T> src), (uint32_t count, WB_SITE),
                       if (kTerms == 0) return Exp<T>(dst, src, int32_t(count), site);
                       wbsim::steps::apply<kIsReuseSource>({wbsim::steps::exponential_by_series<kTerms>,
                                                            wbsim::sizes::kExp, 3, 4},
                                                           dst, src, tmp, count, site))

}  // namespace AscendC
