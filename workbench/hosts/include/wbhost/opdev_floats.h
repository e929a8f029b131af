// The 16-bit floats of the aclnn layer, in which programs keep their data on the host.
#pragma once

#include "wbhost/short_floats.h"

namespace op {

// Arithmetic on two of them is rounded to their own type, as in CANN.
template <class Bits>
struct Rounded : Bits {
    template <class T>
    using IfOwn = std::enable_if_t<std::is_same_v<T, Rounded>, Rounded>;

    Rounded() = default;
    template <class Number, class = std::enable_if_t<std::is_convertible_v<Number, float>>>
    Rounded(Number number) : Bits(std::conditional_t<std::is_arithmetic_v<Number>, Number, float>(number)) {}

    template <class T>
    IfOwn<T> operator+(T other) const {
        return float(*this) + float(other);
    }
    template <class T>
    IfOwn<T> operator-(T other) const {
        return float(*this) - float(other);
    }
    template <class T>
    IfOwn<T> operator*(T other) const {
        return float(*this) * float(other);
    }
    template <class T>
    IfOwn<T> operator/(T other) const {
        return float(*this) / float(other);
    }
    Rounded& operator+=(Rounded other) { return *this = *this + other; }
    Rounded& operator-=(Rounded other) { return *this = *this - other; }
    Rounded& operator*=(Rounded other) { return *this = *this * other; }
    Rounded& operator/=(Rounded other) { return *this = *this / other; }
};

using fp16_t = Rounded<Ops::Base::fp16_t>;
using bfloat16 = Rounded<Ops::Base::bfloat16>;

}  // namespace op
