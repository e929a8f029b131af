// Lgamma and Digamma. With no branches, every element goes through every piece, and comparison bits pick its own.
#pragma once

#include "ascendc/composite/maths/trigonometric.h"

namespace wbsim::steps {

// A piecewise function of x as a sum: each piece adds its values where its condition holds.
struct Piecewise {
    const Pass& pass;
    Floats sum, x, spare;
    Bytes chosen, other;

    void start() const { Duplicate(sum, 0.f, pass.count); }
    void test(const Bytes& bits, CMPMODE mode, float bound) const {
        Duplicate(spare, bound, pass.count);
        Compare(bits, x, spare, mode, pass.count);
    }
    const Piecewise& where(CMPMODE mode, float bound) const { return test(chosen, mode, bound), *this; }
    const Piecewise& between(float low, float high) const {
        test(chosen, CMPMODE::GE, low);
        test(other, CMPMODE::LT, high);
        return pass.both(chosen, chosen, other), *this;
    }
    const Piecewise& where_nan() const {
        test(chosen, CMPMODE::GE, 0);
        test(other, CMPMODE::LT, 0);
        pass.either(chosen, chosen, other);
        return pass.invert(chosen, chosen), *this;
    }
    // Narrows the choice to whole numbers, or to the rest.
    const Piecewise& and_whole(CMPMODE mode) const {
        pass.round(spare, x, RoundMode::CAST_FLOOR);
        Compare(other, x, spare, mode, pass.count);
        return pass.both(chosen, chosen, other), *this;
    }
    void add(const Floats& values) const {
        pass.keep_where(spare, chosen, values, 0);
        Add(sum, sum, spare, pass.count);
    }
    void add(float value) const {
        Duplicate(spare, value, pass.count);
        add(spare);
    }
};

// Writes x as (k + r) / 2 with a whole k. Gives pi r / 2, which is within pi / 4, and the bits of where k is odd.
inline void quarter_turns(const Floats& angle, const Bytes& is_odd, const Floats& x, const Floats& k, const Floats& t,
                          const Pass& pass) {
    const int32_t n = pass.count;
    Add(angle, x, x, n);
    pass.round(k, angle, RoundMode::CAST_RINT);
    Sub(angle, angle, k, n);
    Muls(angle, angle, kHalfPi, n);
    Muls(k, k, 0.5f, n);
    pass.round(t, k, RoundMode::CAST_FLOOR);
    Sub(k, k, t, n);
    Duplicate(t, 0.25f, n);
    Compare(is_odd, k, t, CMPMODE::GT, n);
}

// Minimax fits in four ranges, then Stirling's series. Uses planes 0 to 2.
inline void positive_log_gamma(const Piecewise& pieces) {
    constexpr float kNearZero[] = {
        1, 0.577215641f, -0.655875216f, -0.0420609976f, 0.166996378f, -0.043935189f, -0.00620236743f, 0.0038892687f};
    constexpr float kNearOne[] = {0.577215665f, 0.82246698f,  0.400685444f, 0.270587515f, 0.20740792f,  0.16934354f,
                                  0.143216868f, 0.127524937f, 0.122803142f, 0.1037357f,   0.0458790314f};
    constexpr float kNearTwo[] = {0.422784337f,   0.322467019f,    -0.067352486f,   0.0205813194f,    -0.00738275738f,
                                  0.00288425321f, -0.00120452024f, 0.000541312628f, -0.000220888483f, 4.9595322e-05f};
    constexpr float kTop[] = {0.69314718f, 0.212470092f, 0.194735715f, 0.0540978596f, 0.00257264905f};
    constexpr float kBottom[] = {1, 0.417928151f, 0.0426167265f, 0.000787182338f};
    constexpr float kStirling[] = {1.f / 12, -1.f / 360, 1.f / 1260}, kLnRootOfTwoPi = 0.918938533f;
    const Pass& pass = pieces.pass;
    const Floats x = pieces.x, y = pass[0], t = pass[1], u = pass[2];
    const int32_t n = pass.count;
    pieces.start();

    pass.polynomial(y, x, kNearZero);
    Mul(y, y, x, n);
    Ln(y, y, n);
    Muls(y, y, -1.f, n);
    pieces.where(CMPMODE::LT, 0.7f).add(y);

    pass.line(t, x, -1, 1);
    pass.polynomial(y, t, kNearOne);
    Mul(y, y, t, n);
    pieces.between(0.7f, 1.5f).add(y);

    Adds(t, x, -2.f, n);
    pass.polynomial(y, t, kNearTwo);
    Mul(y, y, t, n);
    pieces.between(1.5f, 3).add(y);

    Adds(t, x, -3.f, n);
    pass.polynomial(y, t, kTop);
    pass.polynomial(u, t, kBottom);
    Div(y, y, u, n);
    Add(y, y, t, n);
    pieces.between(3, 5.8f).add(y);

    Reciprocal(t, x, n);
    Mul(u, t, t, n);
    pass.polynomial(y, u, kStirling);
    Mul(y, y, t, n);
    Adds(y, y, kLnRootOfTwoPi, n);
    Ln(t, x, n);
    Muls(t, t, 0.5f, n);
    Adds(u, x, -0.5f, n);
    Mul(t, t, u, n);
    Sub(y, y, x, n);
    for (int twice = 0; twice < 2; ++twice) Add(y, y, t, n);  // in halves, so as not to overflow early
    pieces.between(5.8f, kInfinity).add(y);
    pieces.where(CMPMODE::GE, kInfinity).add(x);
}

// For negative x, ln |gamma(x)| = ln pi - ln |x sin(pi x)| - ln gamma(|x|).
inline void log_gamma(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kSine[] = {1, -0.166666646f, 0.00833273894f, -0.000195860649f};
    constexpr float kCosine[] = {1, -1.f / 2, 1.f / 24, -1.f / 720, 1.f / 40320}, kTiny = 1e-19f;
    const Floats t = pass[0], angle = pass[1], u = pass[2], reflected = pass[3], positive = pass[4], size = pass[5];
    const Floats spare = pass.reuses_source ? x : pass[7];
    const Bytes chosen = pass.bits(6, 0), other = pass.bits(6, 1), above = pass.bits(6, 2), below = pass.bits(6, 3);
    const int32_t n = pass.count;
    const Piecewise of_x{pass, y, x, t, chosen, other};
    of_x.test(above, CMPMODE::GE, 0);
    of_x.test(below, CMPMODE::LT, 0);
    Abs(size, x, n);
    positive_log_gamma({pass, positive, size, spare, chosen, other});

    const Piecewise sine{pass, angle, size, spare, chosen, other};
    quarter_turns(angle, other, size, t, u, pass);
    Mul(u, angle, angle, n);
    pass.polynomial(t, u, kSine);
    Mul(t, t, angle, n);
    pass.invert(chosen, other);
    sine.start();
    sine.add(t);
    pass.polynomial(t, u, kCosine);
    pass.invert(chosen, chosen);
    sine.add(t);
    Abs(t, angle, n);
    Mul(t, t, size, n);
    Ln(t, t, n);
    pass.line(t, t, -1, 1.14472989f);
    Muls(u, positive, -1.f, n);
    Add(t, t, u, n);

    const Piecewise negative{pass, reflected, size, spare, chosen, other};
    negative.start();
    negative.between(kTiny, kInfinity).and_whole(CMPMODE::NE).add(t);
    negative.where(CMPMODE::GE, kTiny).and_whole(CMPMODE::EQ).add(kInfinity);
    Ln(t, size, n);
    Muls(t, t, -1.f, n);
    negative.where(CMPMODE::LT, kTiny).add(t);

    of_x.start();
    Piecewise{pass, y, size, t, above, other}.add(positive);
    Piecewise{pass, y, size, t, below, other}.add(reflected);
    pass.either(chosen, above, below);
    pass.invert(chosen, chosen);
    of_x.add(size);
}

// For halves: Nemes's approximation at z = x + 4, less ln x(x + 1)(x + 2)(x + 3). Uses planes 0 to 2.
inline void rough_positive_log_gamma(const Floats& y, const Floats& x, const Pass& pass) {
    const Floats z = pass[0], t = pass[1], u = pass[2];
    const int32_t n = pass.count;
    Adds(z, x, 4.f, n);
    pass.inverse(t, 1, z, u);
    Muls(y, t, PI, n);
    Muls(y, y, 2.f, n);
    Ln(y, y, n);
    Muls(y, y, 0.5f, n);
    Muls(t, t, -0.1f, n);
    Muls(u, z, 12.f, n);
    Add(t, t, u, n);
    pass.inverse(t, 1, t, u);
    Add(t, t, z, n);
    Ln(t, t, n);
    Adds(t, t, -1.f, n);
    Mul(t, t, z, n);
    Add(y, y, t, n);
    for (int i = 0; i < 4; ++i) {
        if (i) Adds(t, x, float(i), n);
        Ln(t, i ? t : x, n);
        Sub(y, y, t, n);
    }
}

inline void rough_log_gamma(const Floats& y, const Floats& x, const Pass& pass) {
    const Floats piece = pass[3], t = pass[4];
    const Piecewise pieces{pass, pass[5], x, pass[6], pass.bits(7, 0), pass.bits(7, 1)};
    const int32_t n = pass.count;
    pieces.start();
    rough_positive_log_gamma(piece, x, pass);
    pieces.where(CMPMODE::GE, 0).add(piece);

    pass.line(t, x, -1, 1);
    rough_positive_log_gamma(piece, t, pass);
    Muls(piece, piece, -1.f, n);
    pass.round(t, x, RoundMode::CAST_FLOOR);
    Sub(t, x, t, n);
    Muls(t, t, PI, n);
    sine<false>(t, t, pass);
    Abs(t, t, n);
    pass.inverse(t, PI, t, pass[0]);
    Ln(t, t, n);
    Add(piece, piece, t, n);
    pieces.where(CMPMODE::LT, 0).add(piece);
    pieces.where_nan().add(x);

    // The largest halves and the infinities overflow.
    Abs(x, x, n);
    pieces.where(CMPMODE::GE, 65504);
    pass.invert(pieces.chosen, pieces.chosen);
    pass.keep_where(y, pieces.chosen, pieces.sum, 655040);
}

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

WB_ELEMENTWISE(Lgamma, (wbsim::Local<T> src), src, using namespace wbsim::steps;
               apply<kIsReuseSource>({sizeof(T) == 2 ? rough_log_gamma : log_gamma, kLgamma, 8, 13}, dst, src, tmp,
                                     count, site))
// The device rounds the count up to a multiple of 8.
WB_ELEMENTWISE(Digamma, (wbsim::Local<T> src), src, using namespace wbsim::steps;
               apply<kIsReuseSource>({sizeof(T) == 2 ? rough_digamma : digamma, kDigamma, 7, 8}, dst, src, tmp,
                                     round_up(count, 8), site))

}  // namespace AscendC
