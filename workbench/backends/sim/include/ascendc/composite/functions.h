// Functions of one tensor. The scratch is the documented least (each call's GetMaxMinTmpSize); the steps are our own.
#pragma once

#include "ascendc/composite/passes.h"

namespace wbsim::steps {

using namespace AscendC;

// sin(x) = (-1)^k sin(x - k pi), and cos(x) is the same with k - 1/2 in the brackets. Pi comes in parts of 8 bits, so
// that their products with k are exact up to the documented limit of 65,504.
template <bool kIsCosine>
inline void sine(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kPi[] = {0x1.92p1f, 0x1.fap-11f, 0x1.54p-19f, 0x1.10b46p-29f};
    constexpr float kSeries[] = {1, -1.f / 6, 1.f / 120, -1.f / 5040, 1.f / 362880, -1.f / 39916800};
    const Floats k = pass[0], t = pass[1];
    const int32_t n = pass.count;
    Muls(k, x, 1 / PI, n);
    Cast(k, k, kIsCosine ? RoundMode::CAST_FLOOR : RoundMode::CAST_RINT, n);
    if (kIsCosine) Adds(k, k, 0.5f, n);
    for (int part = 0; part < 4; ++part) {
        Muls(t, k, kPi[part], n);
        Sub(y, part ? y : x, t, n);
    }
    if (kIsCosine) Adds(k, k, 0.5f, n);
    Muls(t, k, 0.5f, n);
    Cast(t, t, RoundMode::CAST_FLOOR, n);
    Muls(t, t, 4.f, n);
    Axpy(t, k, -2.f, n);
    Adds(t, t, 1.f, n);
    Mul(y, y, t, n);
    Mul(k, y, y, n);
    pass.polynomial(t, k, kSeries);
    Mul(y, y, t, n);
}

// atan(x) = 2 atan(x / (1 + sqrt(1 + x^2))). Twice brings any x under tan(pi / 8), where the series is quick.
inline void arctangent(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kSeries[] = {4, -4.f / 3, 4.f / 5, -4.f / 7, 4.f / 9, -4.f / 11, 4.f / 13, -4.f / 15, 4.f / 17};
    const Floats t = pass[0], sum = pass[1];
    const int32_t n = pass.count;
    Mins(y, x, 1e18f, n);
    Maxs(y, y, -1e18f, n);
    for (int halving = 0; halving < 2; ++halving) {
        Mul(t, y, y, n);
        Adds(t, t, 1.f, n);
        Sqrt(t, t, n);
        Adds(t, t, 1.f, n);
        Div(y, y, t, n);
    }
    Mul(t, y, y, n);
    pass.polynomial(sum, t, kSeries);
    Mul(y, y, sum, n);
}

// (e^2x - 1) / (e^2x + 1) within +-8.8, as on the device, so it loses relative precision near 0 as the device does.
inline void hyperbolic_tangent(const Floats& y, const Floats& x, const Pass& pass) {
    const Floats e = pass[0];
    const int32_t n = pass.count;
    Mins(e, x, 8.8f, n);
    Maxs(e, e, -8.8f, n);
    Muls(e, e, 2.f, n);
    Exp(e, e, n);
    Adds(y, e, -1.f, n);
    Adds(e, e, 1.f, n);
    Div(y, y, e, n);
}

// x P(x^2) / Q(x^2), a minimax fit with a relative error of 2e-8 up to 3.92, past which erf rounds to 1.
inline void error_function(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kP[] = {1.12837915f, 0.190407284f, 0.0527488343f, 0.00376565323f, 0.000284883752f, 2.05008349e-06f};
    constexpr float kQ[] = {1, 0.502076802f, 0.114109452f, 0.0149692885f, 0.00116254473f, 3.80917301e-05f};
    const Floats square = pass[0], sum = pass[1];
    const int32_t n = pass.count;
    Mins(y, x, 3.92f, n);
    Maxs(y, y, -3.92f, n);
    Mul(square, y, y, n);
    pass.polynomial(sum, square, kP);
    Mul(y, y, sum, n);
    pass.polynomial(sum, square, kQ);
    Div(y, y, sum, n);
}

inline void sign(const Floats& y, const Floats& x, const Pass& pass) {
    const Floats t = pass.load(0, x);
    const auto positive = pass[1].ReinterpretCast<uint8_t>(), negative = positive[pass.plane_floats * 2];
    CompareScalar(positive, t, 0.f, CMPMODE::GT, pass.whole_count());
    CompareScalar(negative, t, 0.f, CMPMODE::LT, pass.whole_count());
    Duplicate(t, 1.f, pass.count);
    Select(y, positive, t, 0.f, SELMODE::VSEL_TENSOR_SCALAR_MODE, pass.count);
    Duplicate(t, -1.f, pass.count);
    Select(y, negative, t, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, pass.count);
}

template <RoundMode kMode>
inline void to_integer(const Floats& y, const Floats& x, const Pass& pass) {
    Cast(y, x, kMode, pass.count);
}

// The device works in the tensor's own type here, so a half result saturates where e^-x overflows.
template <class T>
inline void sigmoid(const LocalTensor<T>& dst, const LocalTensor<T>& src, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "Sigmoid takes half or float");
    in_passes<T>(dst, src, {}, tmp, count, {256, 1, true}, site, [&](const Pass& pass, uint32_t done) {
        const LocalTensor<T> y = dst[done], ones = pass[0].ReinterpretCast<T>();
        Muls(y, src[done], T(-1), pass.count);
        Exp(y, y, pass.count);
        Adds(y, y, T(1), pass.count);
        Duplicate(ones, T(1), pass.count);
        Div(y, ones, y, pass.count);
    });
}

template <Op kOp, class T>
inline void clamp(LocalSpan dst, LocalSpan src, LocalSpan tmp, T limit, uint32_t count, Site site) {
    in_passes<T>(dst, src, {}, tmp, count, {256 / sizeof(T), 0, true}, site, [&](const Pass&, uint32_t) {
        counted(opcode<kOp, kReals, T>(), dst, src, bits_of(limit), count, site);
    });
}

}  // namespace wbsim::steps

// With or without scratch, and with a count or over the whole source.
#define WB_FUNCTION(Name, ...)                                                                                 \
    template <class T, bool kIsReuseSource = false>                                                            \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp, \
                        uint32_t count, WB_SITE) {                                                             \
        __VA_ARGS__;                                                                                           \
    }                                                                                                          \
    template <class T, bool kIsReuseSource = false>                                                            \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp, \
                        WB_SITE) {                                                                             \
        Name<T, kIsReuseSource>(dst, src, tmp, src.GetSize(), site);                                           \
    }                                                                                                          \
    template <class T, bool kIsReuseSource = false>                                                            \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, WB_SITE) {       \
        Name<T, kIsReuseSource>(dst, src, wbsim::hidden_tmp(), count, site);                                   \
    }                                                                                                          \
    template <class T, bool kIsReuseSource = false>                                                            \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, WB_SITE) {                       \
        Name<T, kIsReuseSource>(dst, src, wbsim::hidden_tmp(), src.GetSize(), site);                           \
    }
#define WB_IN_FLOAT(Name, ...) WB_FUNCTION(Name, wbsim::apply({wbsim::steps::__VA_ARGS__}, dst, src, tmp, count, site))

#define WB_CLAMP(Name, Combine)                                                                                   \
    template <class T, bool kIsReuseSource = false>                                                               \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,    \
                        T limit, uint32_t count, WB_SITE) {                                                       \
        wbsim::steps::clamp<wbsim::Op::Combine>(dst, src, tmp, limit, count, site);                               \
    }                                                                                                             \
    template <class T, bool kIsReuseSource = false>                                                               \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, T limit, uint32_t count, WB_SITE) { \
        Name(dst, src, wbsim::hidden_tmp(), limit, count, site);                                                  \
    }

namespace AscendC {

// Steps, planes, least bytes for float and for half, and whether dst may be src. The docs allow that last only for
// Trunc and Round, but it is harmless wherever the device's own steps are done with src before they write dst, and
// shipped kernels count on it.
WB_IN_FLOAT(Sin, sine<false>, 2, kIsReuseSource ? 512 : 768, 2048, false)
WB_IN_FLOAT(Cos, sine<true>, 2, kIsReuseSource ? 512 : 768, 2048, false)
WB_IN_FLOAT(Atan, arctangent, 2, 1280, 3072, true)
WB_IN_FLOAT(Tanh, hyperbolic_tangent, 1, 256, 1024, true)
WB_IN_FLOAT(Erf, error_function, 2, 768, 2048, false)
WB_IN_FLOAT(Sign, sign, 2, 768, 768, false)
WB_IN_FLOAT(Round, to_integer<RoundMode::CAST_RINT>, 0, 0, 256, true)
WB_IN_FLOAT(Trunc, to_integer<RoundMode::CAST_TRUNC>, 0, 256, 512, true)
WB_IN_FLOAT(Ceil, to_integer<RoundMode::CAST_CEIL>, 0, 256, 512, true)
WB_IN_FLOAT(Floor, to_integer<RoundMode::CAST_FLOOR>, 0, 0, 512, true)
WB_FUNCTION(Sigmoid, wbsim::steps::sigmoid(dst, src, tmp, count, site))
WB_CLAMP(ClampMin, kMaxs)
WB_CLAMP(ClampMax, kMins)

template <class T, bool kIsReuseSource = false>
WB_INLINE void Log(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, WB_SITE) {
    Ln(dst, src, int32_t(count), site);
}
template <class T, bool kIsReuseSource = false>
WB_INLINE void Log(const LocalTensor<T>& dst, const LocalTensor<T>& src, WB_SITE) {
    Log(dst, src, src.GetSize(), site);
}

}  // namespace AscendC
