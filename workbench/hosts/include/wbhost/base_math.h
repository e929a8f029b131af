// Ops::Base's arithmetic. What each gives for a zero divisor follows opbase, since tilings rely on it.
#pragma once

#include "wbhost/standard.h"

namespace Ops::Base {

template <class T>
std::enable_if_t<std::is_integral_v<T>, T> FloorDiv(T value, T divisor) {
    return divisor ? value / divisor : value;
}

template <class T>
std::enable_if_t<std::is_integral_v<T>, T> FloorAlign(T value, T unit) {
    return unit ? value - value % unit : 0;
}

template <class T>
std::enable_if_t<std::is_arithmetic_v<T>, T> CeilDiv(T value, T divisor) {
    if (!divisor) return value;
    return value / divisor + (value % divisor != 0 && (value > 0) == (divisor > 0));
}

template <class T>
std::enable_if_t<std::is_integral_v<T>, T> CeilAlign(T value, T unit) {
    T aligned;
    return __builtin_mul_overflow(CeilDiv(value, unit), unit, &aligned) ? std::numeric_limits<T>::max() : aligned;
}

template <class T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T left, T right) {
    return left == right || std::fabs(left - right) <= std::numeric_limits<T>::epsilon();
}

}  // namespace Ops::Base
