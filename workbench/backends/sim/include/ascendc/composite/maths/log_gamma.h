// Lgamma.
#pragma once

#include "ascendc/composite/maths/piecewise.h"

namespace wbsim::steps {

// Minimax fits in four ranges, then Stirling's series. Uses planes 0 to 2, and the last is the pieces' spare.
inline void positive_log_gamma(const Piecewise& pieces) {
    constexpr float kNearZero[] = {0.577215641f,  -0.655875216f,   -0.0420609976f, 0.166996378f,
                                   -0.043935189f, -0.00620236743f, 0.0038892687f};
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
    pass.add_first_term(y, x, x);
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

// Writes x as (k + r) / 2 with a whole k. Gives pi r / 2, which is within pi / 4, and 1 where k is odd.
inline void quarter_turns(const Floats& angle, const Floats& parity, const Floats& x, const Pass& pass) {
    const Floats k = angle;
    const int32_t n = pass.count;
    Add(k, x, x, n);
    Adds(k, k, 0.5f, n);
    pass.round(k, k, RoundMode::CAST_FLOOR);
    Muls(parity, k, 0.5f, n);
    pass.round(parity, parity, RoundMode::CAST_FLOOR);
    Muls(parity, parity, 2.f, n);
    Sub(parity, k, parity, n);
    Muls(angle, k, -0.5f, n);
    Add(angle, angle, x, n);
    Muls(angle, angle, PI, n);
}

// For negative x, ln |gamma(x)| = ln pi - ln |x sin(pi x)| - ln gamma(|x|).
inline void log_gamma(const Floats& y, const Floats& x, const Pass& pass) {
    constexpr float kSine[] = {-0.166666646f, 0.00833273894f, -0.000195860649f};
    constexpr float kCosine[] = {1, -1.f / 2, 1.f / 24, -1.f / 720, 1.f / 40320}, kTiny = 1e-19f;
    const Floats t = pass[0], angle = pass[1], u = pass[2], reflected = pass[3], positive = pass[4], size = pass[5];
    const Floats zeros = pass.reuses_source ? x : pass[7];
    const Bytes chosen = pass.bits(6, 0), other = pass.bits(6, 1), above = pass.bits(6, 2), below = pass.bits(6, 3);
    const int32_t n = pass.count;
    const Piecewise of_x{pass, y, x, t, chosen, other, zeros};
    of_x.test(above, CMPMODE::GE, 0);
    of_x.test(below, CMPMODE::LT, 0);
    Abs(size, x, n);
    Duplicate(zeros, 0.f, n);
    positive_log_gamma({pass, positive, size, u, chosen, other, zeros});

    const Piecewise odd{pass, angle, u, t, chosen, other, zeros}, even{pass, angle, u, t, other, chosen, zeros};
    quarter_turns(angle, u, size, pass);
    odd.where(CMPMODE::GE, 0.5f);
    pass.invert(even.chosen, odd.chosen);
    Mul(u, angle, angle, n);
    pass.polynomial(t, u, kSine);
    pass.add_first_term(t, angle, u);
    even.start();
    even.add(t);
    pass.polynomial(t, u, kCosine);
    odd.add(t);
    Abs(t, angle, n);
    Mul(t, t, size, n);
    Ln(t, t, n);
    pass.line(t, t, -1, 1.14472989f);
    Muls(u, positive, -1.f, n);
    Add(t, t, u, n);

    const Piecewise negative{pass, reflected, size, u, chosen, other, zeros};
    negative.start();
    negative.between(kTiny, kInfinity).and_whole(CMPMODE::NE).add(t);
    pass.invert(chosen, chosen);
    negative.test(other, CMPMODE::GE, kTiny);
    pass.both(chosen, chosen, other);
    negative.add(kInfinity);
    Ln(t, size, n);
    Muls(t, t, -1.f, n);
    negative.where(CMPMODE::LT, kTiny).add(t);

    of_x.start();
    Piecewise{pass, y, size, t, above, other, zeros}.add(positive);
    Piecewise{pass, y, size, t, below, other, zeros}.add(reflected);
    of_x.where_neither(above, below).add(size);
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
    Ln(z, x, n);
    for (int i = 1; i < 4; ++i) {
        Adds(t, x, float(i), n);
        Ln(t, t, n);
        Add(z, z, t, n);
    }
    Sub(y, y, z, n);
}

inline void rough_log_gamma(const Floats& y, const Floats& x, const Pass& pass) {
    const Floats piece = pass[3], t = pass[4];
    const Piecewise pieces{pass, pass[5], x, pass[6], pass.bits(7, 0), pass.bits(7, 1), pass[8]};
    const Piecewise negative{pass, pieces.sum, x, pieces.spare, pieces.other, pieces.chosen, pieces.zeros};
    const int32_t n = pass.count;
    pieces.start();
    Duplicate(pieces.zeros, 0.f, n);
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
    negative.where(CMPMODE::LT, 0).add(piece);
    pieces.where_neither(pieces.chosen, negative.chosen).add(x);

    // The largest halves and the infinities overflow.
    Abs(x, x, n);
    pieces.where(CMPMODE::GE, 65504);
    pass.invert(pieces.chosen, pieces.chosen);
    pass.keep_where(y, pieces.chosen, pieces.sum, 655040);
}

}  // namespace wbsim::steps

namespace AscendC {

WB_ELEMENTWISE(Lgamma, (wbsim::Local<T> src), src, using namespace wbsim::steps;
               apply<kIsReuseSource>({sizeof(T) == 2 ? rough_log_gamma : log_gamma, kLgamma, 8, 13}, dst, src, tmp,
                                     count, site))

}  // namespace AscendC
