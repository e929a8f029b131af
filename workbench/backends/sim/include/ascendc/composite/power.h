// Power and Fmod, the functions of two operands.
#pragma once

#include "ascendc/composite/passes.h"

namespace wbsim::steps {

using namespace AscendC;

// e^(b ln |a|), put right where a is negative or 1 and where b is 0. Planes 0 and 1 hold a and b.
inline void real_power(const Floats& y, const Pass& pass) {
    const Floats a = pass[0], b = pass[1], t = pass[2], u = pass[3];
    const auto bits = pass[4].ReinterpretCast<uint8_t>();
    const int32_t n = pass.count;
    const auto keep_where = [&](const Floats& result, const Floats& tested, CMPMODE mode, float bound,
                                float otherwise) {
        CompareScalar(bits, tested, bound, mode, pass.whole_count());
        Select(result, bits, result, otherwise, SELMODE::VSEL_TENSOR_SCALAR_MODE, n);
    };
    Abs(u, a, n);
    Ln(t, u, n);
    Mul(t, t, b, n);
    Exp(y, t, n);
    keep_where(y, u, CMPMODE::NE, 1.f, 1.f);

    // t = b mod 2, so a negative base has the factor 1 - 2t if that is 0 or 1, and has no real power otherwise.
    Mins(u, b, 1e9f, n);
    Maxs(u, u, -1e9f, n);
    Muls(t, u, 0.5f, n);
    Cast(t, t, RoundMode::CAST_FLOOR, n);
    Muls(t, t, -2.f, n);
    Add(t, t, u, n);
    Cast(u, b, RoundMode::CAST_FLOOR, n);
    Muls(t, t, -2.f, n);
    Adds(t, t, 1.f, n);
    Compare(bits, u, b, CMPMODE::EQ, pass.whole_count());
    Select(t, bits, t, __builtin_nanf(""), SELMODE::VSEL_TENSOR_SCALAR_MODE, n);
    keep_where(t, a, CMPMODE::LT, 0.f, 1.f);
    Mul(y, y, t, n);
    keep_where(y, b, CMPMODE::NE, 0.f, 1.f);
}

// By squaring, for as many bits as the largest exponent has.
inline void integer_power(const LocalTensor<int32_t>& y, const Pass& pass, Site site) {
    const auto base = pass[0].ReinterpretCast<int32_t>(), exponent = pass[1].ReinterpretCast<int32_t>();
    const auto bit = pass[2].ReinterpretCast<int32_t>(), factor = pass[3].ReinterpretCast<int32_t>();
    const int32_t n = pass.count;
    Cast(pass[2], exponent, RoundMode::CAST_TRUNC, n);
    ReduceMax(pass[4], pass[2], pass[3], n);
    order({kV, kS}, site);
    int32_t largest = int32_t(pass[4].GetValue(0));
    Duplicate(y, 1, n);
    for (; largest > 0; largest /= 2) {
        ShiftRight(factor, exponent, 1, n);
        Sub(bit, exponent, factor, n);
        Sub(bit, bit, factor, n);
        Adds(exponent, factor, 0, n);
        Adds(factor, base, -1, n);
        Mul(factor, factor, bit, n);
        Adds(factor, factor, 1, n);
        Mul(y, y, factor, n);
        Mul(base, base, base, n);
    }
}

template <class T>
WB_INLINE LocalSpan span_of(const T& operand) {
    if constexpr (std::is_convertible_v<T, LocalSpan>) return operand;
    return {};
}

template <class T, class A, class B>
inline void power(const LocalTensor<T>& dst, const A& a, const B& b, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals | kTypes<int32_t>), "Power takes half, float or int32");
    constexpr bool kIsHalf = sizeof(T) == 2, kIsInteger = std::is_integral_v<T>;
    constexpr Needs kNeeds{kIsHalf ? 2048 : 1280 + 256 * (kIsInteger + !std::is_same_v<A, B>), 5 + kIsHalf, false};
    in_passes<T>(dst, span_of(a), span_of(b), tmp, count, kNeeds, site, [&](const Pass& pass, uint32_t done) {
        pass.load(0, a, done);
        pass.load(1, b, done);
        if constexpr (kIsInteger) {
            integer_power(dst[done], pass, site);
        } else if constexpr (kIsHalf) {
            real_power(pass[5], pass);
            Cast(dst[done], pass[5], RoundMode::CAST_NONE, pass.count);
        } else {
            real_power(dst[done], pass);
        }
    });
}

// a - trunc(a / b) b with each step rounded, as on the device: not libm's exact remainder.
inline void remainder(const Floats& y, const Floats& a, const Floats& b, const Pass& pass) {
    Div(pass[0], a, b, pass.count);
    Cast(pass[0], pass[0], RoundMode::CAST_TRUNC, pass.count);
    Mul(pass[0], pass[0], b, pass.count);
    Sub(y, a, pass[0], pass.count);
}

template <class T>
inline void fmod(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, LocalSpan tmp,
                 uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "Fmod takes half or float");
    constexpr Needs kNeeds = sizeof(T) == 2 ? Needs{2048, 3, false} : Needs{256, 1, false};
    in_passes<T>(dst, a, b, tmp, count, kNeeds, site, [&](const Pass& pass, uint32_t done) {
        if constexpr (sizeof(T) == 2) {
            remainder(pass[1], pass.load(1, a, done), pass.load(2, b, done), pass);
            Cast(dst[done], pass[1], RoundMode::CAST_NONE, pass.count);
        } else {
            remainder(dst[done], a[done], b[done], pass);
        }
    });
}

}  // namespace wbsim::steps

// With or without scratch, and with a count or over the whole of the operand `sized`.
#define WB_FUNCTION_OF_TWO(Name, function, A, B, sized)                                                                \
    template <class T, bool kIsReuseSource = false>                                                                    \
    WB_INLINE void Name(const LocalTensor<T>& dst, const A& a, const B& b, const LocalTensor<uint8_t>& tmp,            \
                        uint32_t count, WB_SITE) {                                                                     \
        wbsim::steps::function(dst, a, b, tmp, count, site);                                                           \
    }                                                                                                                  \
    template <class T, bool kIsReuseSource = false>                                                                    \
    WB_INLINE void Name(const LocalTensor<T>& dst, const A& a, const B& b, const LocalTensor<uint8_t>& tmp, WB_SITE) { \
        wbsim::steps::function(dst, a, b, tmp, sized.GetSize(), site);                                                 \
    }                                                                                                                  \
    template <class T, bool kIsReuseSource = false>                                                                    \
    WB_INLINE void Name(const LocalTensor<T>& dst, const A& a, const B& b, uint32_t count, WB_SITE) {                  \
        wbsim::steps::function(dst, a, b, wbsim::hidden_tmp(), count, site);                                           \
    }                                                                                                                  \
    template <class T, bool kIsReuseSource = false>                                                                    \
    WB_INLINE void Name(const LocalTensor<T>& dst, const A& a, const B& b, WB_SITE) {                                  \
        wbsim::steps::function(dst, a, b, wbsim::hidden_tmp(), sized.GetSize(), site);                                 \
    }

namespace AscendC {

WB_FUNCTION_OF_TWO(Power, power, LocalTensor<T>, LocalTensor<T>, a)
WB_FUNCTION_OF_TWO(Power, power, LocalTensor<T>, T, a)
WB_FUNCTION_OF_TWO(Power, power, T, LocalTensor<T>, b)
WB_FUNCTION_OF_TWO(Fmod, fmod, LocalTensor<T>, LocalTensor<T>, a)

}  // namespace AscendC
