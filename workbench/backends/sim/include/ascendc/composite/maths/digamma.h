// Digamma.
#pragma once

#include "ascendc/composite/maths/piecewise.h"

namespace wbsim::steps {

// The asymptotic series at x + kShift, less 1 / x + 1 / (x + 1) + ... Uses planes 0 to 2. For halves it is shorter, and
// summed a term at a time.
template <bool kIsRough>
inline void positive_digamma(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr int kShift = kIsRough ? 3 : 10, kTerms = kIsRough ? 3 : 7;
    constexpr float kBernoulli[] = {1.f / 12, 1.f / 120, 1.f / 252, 1.f / 240, 1.f / 132, 691.f / 32760, 1.f / 12};
    const Floats t = pass[0], sum = pass[1], constant = pass[2];
    const int32_t n = pass.count;
    Adds(t, x, float(kShift), n);
    Ln(y, t, n);
    pass.inverse(t, 1, t, constant);
    Muls(sum, t, 0.5f, n);
    Sub(y, y, sum, n);
    Mul(t, t, t, n);
    if (kIsRough) {
        for (int i = 0; i < kTerms; ++i) {
            if (i) Mul(constant, i == 1 ? t : constant, t, n);
            Muls(sum, i ? constant : t, i % 2 ? -kBernoulli[i] : kBernoulli[i], n);
            Sub(y, y, sum, n);
        }
    } else {
        for (int i = kTerms - 1; i >= 0; --i) {
            Duplicate(i == kTerms - 1 ? sum : constant, kBernoulli[i], n);
            if (i < kTerms - 1) Sub(sum, constant, sum, n);
            Mul(sum, sum, t, n);
        }
        Sub(y, y, sum, n);
    }
    pass.inverse(sum, 1, x, constant);
    for (int i = 1; i < kShift; ++i) {
        Adds(t, x, float(i), n);
        Div(t, constant, t, n);
        Add(sum, sum, t, n);
    }
    Sub(y, y, sum, n);
}

inline void digamma_poles(const Piecewise& pieces, const Floats& nans) {
    constexpr float kAllWhole = -0x1p23f;
    Duplicate(nans, kNan, pieces.pass.count);
    pieces.where(CMPMODE::LE, kAllWhole).add(nans);
    pieces.between(kAllWhole, 0).and_whole(CMPMODE::EQ).add(nans);
    pieces.where_nan().add(nans);
}

// For negative x, digamma(x) = digamma(1 - x) - pi / tan(pi x).
inline void digamma(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kTangent[] = {0.33333324f,   0.133344137f,   0.0537687132f,
                                  0.0231915016f, 0.00503620388f, 0.0082949395f};
    const Floats angle = pass[0], t = pass[1], piece = pass[3], u = pass[4];
    const Piecewise pieces{pass, y, x, pass[2], pass.bits(5, 0), pass.bits(5, 1)};
    const Bytes is_odd = pass.bits(5, 2), is_even = pass.bits(5, 3);
    const int32_t n = pass.count;
    pieces.start();
    digamma_poles(pieces, piece);
    positive_digamma<false>(piece, x, pass);
    pieces.where(CMPMODE::GE, 0).add(piece);

    pass.line(u, x, -1, 1);
    positive_digamma<false>(piece, u, pass);
    pieces.where(CMPMODE::LT, 0);

    // x is (k + r) / 2 with a whole k, so the angle pi r / 2 is within pi / 4.
    const LocalTensor<int32_t> k(t.span), ones(u.span);
    Add(angle, x, x, n);
    pass.round(t, angle, RoundMode::CAST_ROUND);
    Sub(angle, angle, t, n);
    Muls(angle, angle, kHalfPi, n);
    convert(k, t, n, RoundMode::CAST_ROUND);
    Duplicate(ones, 1, n);
    issue<uint16_t>(Op::kAnd, elements(2 * n), k, k, ones);
    convert(t, k, n);
    const Piecewise parity{pass, {}, t, u, is_odd, is_even};
    parity.test(is_odd, CMPMODE::GE, 0.5f);
    parity.test(is_even, CMPMODE::LT, 0.5f);

    Mul(u, angle, angle, n);
    Duplicate(t, kTangent[5], n);
    for (int i = 4; i >= 0; --i) Mul(t, t, u, n), Adds(t, t, kTangent[i], n);
    pass.add_first_term(t, angle, u);
    const Floats cotangent = pass.reuses_source ? x : pass[6];  // with its sign changed
    Duplicate(cotangent, 0.f, n);
    Piecewise{pass, cotangent, x, u, is_odd, is_even}.add(t);
    pass.inverse(t, -1, t, u);
    Piecewise{pass, cotangent, x, u, is_even, is_odd}.add(t);
    Muls(cotangent, cotangent, PI, n);
    Add(piece, piece, cotangent, n);
    pieces.add(piece);
}

// For halves. Just below 0, where x - floor(x) has lost its precision, the cotangent is cos / sin.
inline void rough_digamma(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kNearZero = -1e-4f;
    const Floats piece = pass[3], t = pass[4], mirrored = pass[5];
    const Piecewise pieces{pass, t, x, pass[0], pass.bits(6, 0), pass.bits(6, 1)};
    const int32_t n = pass.count;
    Duplicate(t, 1.f, n);
    Sub(t, t, x, n);
    positive_digamma<true>(piece, t, pass);
    Adds(mirrored, piece, 0.f, n);
    pass.round(t, x, RoundMode::CAST_FLOOR);
    Sub(t, x, t, n);
    Muls(t, t, PI, n);
    tangent(t, t, pass);
    pass.inverse(t, PI, t, piece);
    Sub(piece, mirrored, t, n);
    pieces.start();
    pieces.where(CMPMODE::LT, kNearZero).add(piece);
    digamma_poles(pieces, piece);
    positive_digamma<true>(piece, x, pass);
    pieces.where(CMPMODE::GE, 0).add(piece);

    pass.widen_again(x);
    pieces.between(kNearZero, 0);
    pass.round(piece, x, RoundMode::CAST_FLOOR);
    Sub(piece, x, piece, n);
    Muls(piece, piece, PI, n);
    sine<true>(piece, piece, pass);
    Muls(x, x, -PI, n);
    sine<false>(x, x, pass);
    Muls(piece, piece, PI, n);
    Div(piece, piece, x, n);
    Sub(piece, mirrored, piece, n);
    pieces.add(piece);
    Adds(y, pieces.sum, 0.f, n);
}

}  // namespace wbsim::steps

namespace AscendC {

// The device rounds the count up to a multiple of 8.
WB_ELEMENTWISE(Digamma, (wbsim::Local<T> src), src, using namespace wbsim::steps;
               apply<kIsReuseSource>({sizeof(T) == 2 ? rough_digamma : digamma, kDigamma, 7, 8}, dst, src, tmp,
                                     round_up(count, 8), site))

}  // namespace AscendC
