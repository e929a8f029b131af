// Circular functions and their inverses. Polynomials are Taylor series where the device's are, and minimax fits of the
// device's degree elsewhere.
#pragma once

#include "ascendc/composite/passes.h"

namespace wbsim::steps {

// Pi in parts of 8 bits, so that their products with a count of half turns are exact up to the documented 65,504.
constexpr float kPiParts[] = {0x1.92p1f, 0x1.fap-11f, 0x1.54p-19f, 0x1.1p-29f, 0x1.68c234p-38f};
constexpr float kHalfPi = 0x1.921fb6p0f, kHalfPiRest = -0x1.777a5cp-25f;

// sin(x) = (-1)^k sin(x - k pi), and cos(x) = sin(x + pi / 2). With isReuseSource, the reduced angle replaces x.
template <bool kIsCosine>
inline void sine(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kFit[] = {1, -0.166666561f, 0.00833301253f, -0.000198065098f, 2.59987656e-06f};
    const Floats turns = pass[0], t = pass[1], angle = pass.reuses_source ? x : pass[2];
    const int32_t n = pass.count;
    Muls(turns, x, 1 / PI, n);
    if (kIsCosine) Adds(turns, turns, 0.5f, n);
    pass.round(turns, turns, RoundMode::CAST_RINT);
    for (int part = 0; part < 4 + kIsCosine; ++part) {
        Muls(t, turns, part == 3 && !kIsCosine ? kPiParts[3] + kPiParts[4] : kPiParts[part], n);
        Sub(angle, part ? angle : x, t, n);
        if (kIsCosine && part % 2) Adds(angle, angle, part == 1 ? kHalfPi : kHalfPiRest, n);
    }
    // (-1)^k = 4 floor(k / 2) - 2k + 1
    Muls(y, turns, 0.5f, n);
    pass.round(y, y, RoundMode::CAST_FLOOR);
    Muls(y, y, 4.f, n);
    Muls(turns, turns, -2.f, n);
    Add(y, y, turns, n);
    Adds(y, y, 1.f, n);
    Mul(t, angle, angle, n);
    pass.polynomial(turns, t, kFit);
    Mul(turns, turns, angle, n);
    Mul(y, y, turns, n);
    if (kIsCosine) pass.clip(y, y, 1);
}

// r P(r^2) / ((r^2 + q) (r + pi / 2) (r - pi / 2)) for r = x - k pi. The distances to the poles are reduced apart from
// r, so that they keep their precision.
inline void tangent(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kFit[] = {61.1897909f, -6.87016601f, 0.0698806053f}, kShift = -24.7992856f;
    const Floats turns = pass[0], poles[] = {pass[1], pass[2]}, angle = pass[3];
    const int32_t n = pass.count;
    if (!pass.is_widened) Adds(angle, x, 0.f, n);
    Muls(turns, x, 1 / PI, n);
    pass.round(turns, turns, RoundMode::CAST_RINT);
    for (int part = 0; part < 5; ++part) {
        const Floats share = part ? y : poles[0];
        Muls(share, turns, kPiParts[part], n);
        Sub(angle, part ? angle : x, share, n);
        for (int i = 0; i < 2 && part; ++i) {
            part == 1 ? Adds(poles[i], angle, i ? -kHalfPi : kHalfPi, n) : Sub(poles[i], poles[i], share, n);
            if (part == 2) Adds(poles[i], poles[i], i ? -kHalfPiRest : kHalfPiRest, n);
        }
    }
    const Floats square = turns;
    Mul(square, angle, angle, n);
    pass.polynomial(y, square, kFit);
    Mul(y, y, angle, n);
    Adds(square, square, kShift, n);
    for (const Floats& pole : poles) Mul(square, square, pole, n);
    Div(y, y, square, n);
}

// The least of four series, about 0, pi / 8, pi / 4 and 3 pi / 8: each is too large outside its own eighth.
inline void arctangent(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kShort[] = {1, -1.f / 3, 1.f / 5, -1.f / 7, 1.f / 9}, kTanOfEighth = 0.414213562f;
    constexpr float kLong[] = {1, -1.f / 3, 1.f / 5, -1.f / 7, 1.f / 9, -1.f / 11, 1.f / 13};
    const Floats clipped = pass[0], size = pass[1], turned = pass[2], estimate = pass[3], spare = pass[4];
    const int32_t n = pass.count;
    // The tangent of the angle between `from` and atan(by).
    const auto turn = [&](const Floats& from, float by) {
        by == 1 ? Adds(spare, from, 1.f, n) : pass.line(spare, from, by, 1);
        Adds(turned, from, -by, n);
        Div(turned, turned, spare, n);
        Abs(turned, turned, n);
    };
    pass.clip(clipped, x, 10000);
    Abs(size, clipped, n);
    pass.odd_series(y, size, spare, kShort);
    for (int eighths = 1; eighths <= 3; ++eighths) {
        turn(eighths == 3 ? turned : size, eighths == 2 ? 1 : kTanOfEighth);
        eighths == 3 ? pass.odd_series(estimate, turned, spare, kLong)
                     : pass.odd_series(estimate, turned, spare, kShort);
        if (eighths & 1) Adds(estimate, estimate, PI / 8, n);
        if (eighths & 2) Adds(estimate, estimate, PI / 4, n);
        Min(y, y, estimate, n);
    }
    pass.sign_by_division(estimate, clipped, spare);
    Mul(y, y, estimate, n);
}

// Eight terms of the series up to sqrt(1/2), and pi / 2 - asin(sqrt(1 - x^2)) above. The two meet 5e-5 apart.
struct Arcsine {
    static constexpr float kSeries[] = {1,           1.f / 6,     3.f / 40,      5.f / 112,
                                        35.f / 1152, 63.f / 2816, 231.f / 13312, 143.f / 10240};
    const Pass& pass;

    // Turns `square` into its root.
    void of_square(const Floats& result, const Floats& square) const {
        Muls(result, square, 1.f, pass.count);
        pass.polynomial(result, square, kSeries);
        Sqrt(square, square, pass.count);
        Mul(result, result, square, pass.count);
    }
    // Zeroes `near` where `size` is past the boundary, and turns `size` into 1 there and 0 elsewhere.
    template <class T, class Integer>
    void split(Local<T> near, Local<T> size, Local<Integer> spare) const {
        constexpr float kBoundary = 0.707106781f;
        Mins(size, size, T(kBoundary), pass.count);
        Adds(size, size, T(-kBoundary), pass.count);
        convert(spare, size, pass.count, RoundMode::CAST_FLOOR);
        convert(size, spare, pass.count);
        Muls(size, size, T(-1), pass.count);
        Mul(near, near, size, pass.count);
        pass.line(size, size, -1, 1);
    }

    Floats operator()(const Floats& y, const Floats& x) const {
        const Floats t = pass[0], far = pass[1];
        Mul(far, x, x, pass.count);
        pass.line(far, far, -1, 1);
        Sqrt(y, far, pass.count);
        pass.odd_series(far, y, t, kSeries);
        pass.line(far, far, -1, kHalfPi);
        Mul(t, x, x, pass.count);
        of_square(y, t);
        split(y, t, t.ReinterpretCast<int32_t>());
        Mul(far, far, t, pass.count);
        Add(y, y, far, pass.count);
        pass.sign_by_division(far, x, t);
        Mul(y, y, far, pass.count);
        return y;
    }
    // The near series is summed in half.
    Floats operator()(const Halves& y, const Halves& x) const {
        const Floats result = pass[0], t = pass[1];
        const Halves spare = pass.plane<half>(4), size = pass.plane<half>(5);
        const auto widened = [&](const Halves& narrow) { return convert(t, narrow, pass.count), t; };
        widened(x);
        Mul(t, t, t, pass.count);
        pass.line(t, t, -1, 1);
        of_square(result, t);
        pass.line(result, result, -1, kHalfPi);
        Abs(size, x, pass.count);
        pass.odd_series(y, size, spare, kSeries);
        split(y, size, spare.ReinterpretCast<int8_t>());
        Mul(result, result, widened(size), pass.count);
        Add(result, result, widened(y), pass.count);
        pass.sign_by_division(spare, x, size);
        Mul(result, result, widened(spare), pass.count);
        convert(y, result, pass.count);
        return result;
    }
};

template <bool kIsCosine, class T>
inline void arcsine(Local<T> dst, Local<T> src, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "this call takes half or float");
    const Needs needs{kAsin.least_bytes(sizeof(T)), sizeof(T) == 2 ? 12 : 16};
    in_passes(dst, src, {}, tmp, count, needs, site, [&](const Pass& pass, uint32_t done) {
        const Floats result = Arcsine{pass}(dst[done], src[done]);
        if (kIsCosine) pass.line(result, result, -1, kHalfPi);
        if constexpr (kIsCosine && sizeof(T) == 2) convert(dst[done], result, pass.count);
    });
}

inline constexpr Function kSinFunction{sine<false>, kSin, 3, 4}, kCosFunction{sine<true>, kCos, 3, 4},
    kTanFunction{tangent, kTan, 4, 5}, kAtanFunction{arctangent, kAtan, 5, 6, kMayBeInPlace};

}  // namespace wbsim::steps

namespace AscendC {

#if __NPU_ARCH__ != 3510  // which has these in registers
WB_FUNCTION(Sin)
WB_FUNCTION(Cos)
WB_FUNCTION(Atan)
#endif
WB_FUNCTION(Tan)
WB_UNARY_BY(Asin, arcsine<false>)
WB_UNARY_BY(Acos, arcsine<true>)

}  // namespace AscendC
