// Functions in pieces. With no branches, every element goes through every piece, and comparison bits pick its own.
#pragma once

#include "ascendc/composite/maths/trigonometric.h"

namespace wbsim::steps {

// A piecewise function of x as a sum: each piece adds its values where its condition holds.
struct Piecewise {
    const Pass& pass;
    Floats sum, x, spare;
    Bytes chosen, other;
    Floats zeros = {};  // if no plane keeps them, `spare` is cleared for each piece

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
        return where_neither(chosen, other);
    }
    // Spoils `other`.
    const Piecewise& where_neither(const Bytes& a, const Bytes& b) const {
        pass.invert(chosen, a);
        pass.invert(other, b);
        return pass.both(chosen, chosen, other), *this;
    }
    // Narrows the choice to whole numbers, or to the rest.
    const Piecewise& and_whole(CMPMODE mode) const {
        pass.round(spare, x, RoundMode::CAST_FLOOR);
        Compare(other, x, spare, mode, pass.count);
        return pass.both(chosen, chosen, other), *this;
    }
    void add(const Floats& values) const {
        if (!zeros.GetSize()) Duplicate(spare, 0.f, pass.count);
        SetCmpMask(zeros.GetSize() ? zeros : spare);
        select_or_register(spare, chosen, values, pass.count);
        Add(sum, sum, spare, pass.count);
    }
    void add(float value) const {
        Duplicate(spare, value, pass.count);
        add(spare);
    }
};

}  // namespace wbsim::steps
