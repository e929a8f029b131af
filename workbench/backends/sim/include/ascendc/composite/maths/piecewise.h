// Functions in pieces. With no branches, every element goes through every piece, and comparison bits pick its own.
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

}  // namespace wbsim::steps
