// Roundings, remainders, clamps, Sign, Xor and the widened Axpy: the functions that need no approximation.
#pragma once

#include "ascendc/composite/passes.h"

namespace wbsim::steps {

template <RoundMode kMode>
inline void to_integer(const Floats& y, const Floats& x, const Pass& pass) {
    pass.round(y, x, kMode);
}

inline void fraction(const Floats& y, const Floats& x, const Pass& pass) {
    const Floats whole = pass.is_widened ? pass[0] : y;
    pass.round(whole, x, RoundMode::CAST_TRUNC);
    Sub(y, x, whole, pass.count);
}

// Ceil and Trunc never touch their scratch for floats, but its size still sets the length of a pass.
inline constexpr Function kRoundFunction{to_integer<RoundMode::CAST_RINT>, kRound, 0, 1, kMayBeInPlace},
    kTruncFunction{to_integer<RoundMode::CAST_TRUNC>, kTrunc, 1, 1, kMayBeInPlace},
    kCeilFunction{to_integer<RoundMode::CAST_CEIL>, kCeil, 1, 1, kMayBeInPlace},
    kFloorFunction{to_integer<RoundMode::CAST_FLOOR>, kFloor, 0, 1, kMayBeInPlace},
    kFracFunction{fraction, kFrac, 0, 2};

// a - trunc(a / b) b with each step rounded, as on the device: not libm's exact remainder.
template <class T>
inline void fmod(Local<T> dst, Local<T> a, Local<T> b, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "Fmod takes half or float");
    const auto remainder = [](const Floats& y, const Floats& top, const Floats& bottom, const Pass& pass) {
        Div(y, top, bottom, pass.count);
        pass.round(y, y, RoundMode::CAST_TRUNC);
        Mul(y, y, bottom, pass.count);
        Sub(y, top, y, pass.count);
    };
    const Needs needs{kFmod.least_bytes(sizeof(T)), sizeof(T) == 2 ? 16 : 0};
    in_passes(dst, a, b, tmp, count, needs, site, [&](const Pass& pass, uint32_t done) {
        if constexpr (sizeof(T) == 2) {
            convert(pass[1], a[done], pass.count);
            convert(pass[2], b[done], pass.count);
            remainder(pass[0], pass[1], pass[2], pass);
            convert(dst[done], pass[0], pass.count);
        } else {
            remainder(dst, a, b, pass);
        }
    });
}

template <class T>
inline void sign(Local<T> dst, Local<T> src, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "Sign takes half or float");
    const Needs needs{kSign.least_bytes(sizeof(T)), 3 * sizeof(T)};
    in_passes(dst, src, {}, tmp, count, needs, site, [&](const Pass& pass, uint32_t done) {
        const LocalTensor<T> y = dst[done], unit = pass.plane<T>(1), below = pass.plane<T>(2);
        Duplicate(y, T(0), pass.count);
        Compare(pass.bits(0, 0), src[done], y, CMPMODE::LT, pass.count);
        Compare(pass.bits(0, 1), src[done], y, CMPMODE::GT, pass.count);
        for (const uint32_t is_above : {0, 1}) {
            Duplicate(unit, T(is_above ? 1 : -1), pass.count);
            pass.keep_where(is_above ? y : below, pass.bits(0, is_above), unit, 0);
        }
        Add(y, y, below, pass.count);
    });
}

template <class T>
inline void clamp(Op op, Local<T> dst, Local<T> src, LocalSpan tmp, T limit, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "a clamp takes half or float");
    in_passes(dst, src, {}, tmp, count, {kInRepeat<T>, 0, kMayBeInPlace}, site,
              [&](const Pass&, uint32_t) { issue<T>(op, elements(count), dst, src, {}, bits_of(limit)); });
}

// A2 has no instruction for it.
template <class T>
inline void exclusive_or(Local<T> y, Local<T> a, Local<T> b, Local<T> spare, int32_t count) {
    And(y, a, b, count);
    Or(spare, a, b, count);
    Not(y, y, count);
    And(y, spare, y, count);
}

template <class T>
inline void exclusive_or(Local<T> dst, Local<T> a, Local<T> b, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kTypes<int16_t, uint16_t>), "Xor takes int16 or uint16");
    in_passes(dst, a, b, tmp, count, {kXor.least_bytes(2), 2}, site, [&](const Pass& pass, uint32_t done) {
        exclusive_or(dst[done], a[done], b[done], pass.plane<T>(0), pass.count);
    });
}

template <class T, class U>
inline void widened_axpy(Local<T> dst, Local<U> src, U scale, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals) && is_in<U>(kTypes<T, half>), "Axpy takes a source of dst's type, or half");
    const Needs needs{kAxpy.least_bytes(sizeof(U)), sizeof(T) == 2 ? 8 : 4};
    in_passes(dst, src, {}, tmp, count, needs, site, [&](const Pass& pass, uint32_t done) {
        if constexpr (sizeof(U) == 4) {
            Axpy(dst, src, scale, pass.count);
        } else {
            const Floats sum = sizeof(T) == 2 ? pass[1] : Floats(dst[done].span);
            convert(pass[0], src[done], pass.count);
            if constexpr (sizeof(T) == 2) convert(sum, dst[done], pass.count);
            Muls(pass[0], pass[0], float(scale), pass.count);
            Add(sum, pass[0], sum, pass.count);
            if constexpr (sizeof(T) == 2) convert(dst[done], sum, pass.count);
        }
    });
}

}  // namespace wbsim::steps

namespace AscendC {

#if __NPU_ARCH__ != 3510  // which has these in registers
WB_FUNCTION(Round)
WB_FUNCTION(Trunc)
WB_FUNCTION(Ceil)
WB_FUNCTION(Floor)
#endif
WB_FUNCTION(Frac)
WB_UNARY_BY(Sign, sign)
WB_ELEMENTWISE(Fmod, (wbsim::Local<T> a, wbsim::Local<T> b), a, wbsim::steps::fmod(dst, a, b, tmp, count, site))
WB_ELEMENTWISE(Xor, (wbsim::Local<T> a, wbsim::Local<T> b), a, wbsim::steps::exclusive_or(dst, a, b, tmp, count, site))

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false> WB_INLINE void ClampMin),
                       (wbsim::Local<T> dst, wbsim::Local<T> src), (T limit, uint32_t count, WB_SITE),
                       wbsim::steps::clamp(wbsim::Op::kMaxs, dst, src, tmp, limit, count, site))
WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false> WB_INLINE void ClampMax),
                       (wbsim::Local<T> dst, wbsim::Local<T> src), (T limit, uint32_t count, WB_SITE),
                       wbsim::steps::clamp(wbsim::Op::kMins, dst, src, tmp, limit, count, site))

template <class T, class U, bool kIsReuseSource = false>
WB_INLINE void Axpy(wbsim::Local<T> dst, wbsim::Local<U> src, U scale, wbsim::Local<uint8_t> tmp, uint32_t count,
                    WB_SITE) {
    wbsim::steps::widened_axpy(dst, src, scale, tmp, count, site);
}

}  // namespace AscendC
