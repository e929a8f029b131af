// Digamma.
#pragma once

#include "ascendc/composite/maths/piecewise.h"

namespace wbsim::steps {

// The asymptotic series at x + kShift, less 1 / x + 1 / (x + 1) + ... Uses planes 0 to 2.
template <int kShift, int kTerms>
inline void positive_digamma(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kBernoulli[] = {1.f / 12, 1.f / 120, 1.f / 252, 1.f / 240, 1.f / 132, 691.f / 32760, 1.f / 12};
    const Floats t = pass[0], sum = pass[1], constant = pass[2];
    const int32_t n = pass.count;
    Adds(t, x, float(kShift), n);
    Ln(y, t, n);
    pass.inverse(t, 1, t, constant);
    Muls(sum, t, 0.5f, n);
    Sub(y, y, sum, n);
    Mul(t, t, t, n);
    for (int i = kTerms - 1; i >= 0; --i) {
        Duplicate(i == kTerms - 1 ? sum : constant, kBernoulli[i], n);
        if (i < kTerms - 1) Sub(sum, constant, sum, n);
        Mul(sum, sum, t, n);
    }
    Sub(y, y, sum, n);
    Duplicate(constant, 1.f, n);
    for (int i = 0; i < kShift; ++i) {
        if (i) Adds(t, x, float(i), n);
        Div(t, constant, i ? t : x, n);
        Sub(y, y, t, n);
    }
}

// The device clears a tensor for each piece of Digamma, where Lgamma keeps one.
inline void add_piece(const Piecewise& pieces, const Floats& values) {
    Duplicate(pieces.spare, 0.f, pieces.pass.count);
    pieces.add(values);
}

inline void digamma_poles(const Piecewise& pieces, const Floats& nans) {
    constexpr float kAllWhole = -0x1p23f;
    Duplicate(nans, kNan, pieces.pass.count);
    add_piece(pieces.where(CMPMODE::LE, kAllWhole), nans);
    add_piece(pieces.between(kAllWhole, 0).and_whole(CMPMODE::EQ), nans);
    add_piece(pieces.where_nan(), nans);
}

// For negative x, digamma(x) = digamma(1 - x) - pi / tan(pi x).
inline void digamma(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kTangent[] = {
        1, 0.33333324f, 0.133344137f, 0.0537687132f, 0.0231915016f, 0.00503620388f, 0.0082949395f};
    const Floats angle = pass[0], t = pass[1], piece = pass[3], u = pass[4];
    const Piecewise pieces{pass, y, x, pass[2], pass.bits(5, 0), pass.bits(5, 1)};
    const Bytes is_odd = pass.bits(5, 2), is_even = pass.bits(5, 3);
    const int32_t n = pass.count;
    pieces.start();
    digamma_poles(pieces, piece);
    positive_digamma<10, 7>(piece, x, pass);
    add_piece(pieces.where(CMPMODE::GE, 0), piece);

    pass.line(u, x, -1, 1);
    positive_digamma<10, 7>(piece, u, pass);
    pieces.where(CMPMODE::LT, 0);
    quarter_turns(angle, is_odd, x, t, u, pass);
    pass.invert(is_even, is_odd);
    pass.odd_series(t, angle, u, kTangent);
    const Floats cotangent = pass.reuses_source ? x : pass[6];  // with its sign changed
    Duplicate(cotangent, 0.f, n);
    add_piece({pass, cotangent, x, u, is_odd, is_even}, t);
    pass.inverse(t, -1, t, u);
    add_piece({pass, cotangent, x, u, is_even, is_odd}, t);
    Muls(cotangent, cotangent, PI, n);
    Add(piece, piece, cotangent, n);
    add_piece(pieces, piece);
}

// For halves. Just below 0, where x - floor(x) has lost its precision, the cotangent is cos / sin.
inline void rough_digamma(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kNearZero = -1e-4f;
    const Floats piece = pass[3], t = pass[4], mirrored = pass[5];
    const Piecewise pieces{pass, t, x, pass[0], pass.bits(6, 0), pass.bits(6, 1)};
    const int32_t n = pass.count;
    pass.line(t, x, -1, 1);
    positive_digamma<3, 3>(mirrored, t, pass);
    pass.round(t, x, RoundMode::CAST_FLOOR);
    Sub(t, x, t, n);
    Muls(t, t, PI, n);
    tangent(t, t, pass);
    pass.inverse(t, PI, t, piece);
    Sub(piece, mirrored, t, n);
    pieces.start();
    add_piece(pieces.where(CMPMODE::LT, kNearZero), piece);
    digamma_poles(pieces, piece);
    positive_digamma<3, 3>(piece, x, pass);
    add_piece(pieces.where(CMPMODE::GE, 0), piece);

    pieces.between(kNearZero, 0);
    Muls(x, x, PI, n);
    sine<true>(piece, x, pass);
    sine<false>(x, x, pass);
    Muls(piece, piece, PI, n);
    Div(piece, piece, x, n);
    Sub(piece, mirrored, piece, n);
    add_piece(pieces, piece);
    Adds(y, pieces.sum, 0.f, n);
}

}  // namespace wbsim::steps

namespace AscendC {

// The device rounds the count up to a multiple of 8.
WB_ELEMENTWISE(Digamma, (wbsim::Local<T> src), src, using namespace wbsim::steps;
               apply<kIsReuseSource>({sizeof(T) == 2 ? rough_digamma : digamma, kDigamma, 7, 8}, dst, src, tmp,
                                     round_up(count, 8), site))

}  // namespace AscendC
