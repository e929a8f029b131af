// Conversions with a mode of rounding, and the functions that C's library lacks.
#include <algorithm>
#include <cmath>

#include "machine/types.h"
#include "units/reg/small_floats.h"
#include "wbsim/simt.h"

namespace wbsim::simt {
namespace {

// It holds every 64-bit integer on both kinds of host.
using Exact = long double;

Exact to_whole(Exact value, Rounding rounding) {
    switch (rounding) {
        case Rounding::kEven:
            return std::nearbyint(value);
        case Rounding::kZero:
            return std::trunc(value);
        case Rounding::kDown:
            return std::floor(value);
        case Rounding::kUp:
            return std::ceil(value);
        case Rounding::kAway:
            return std::round(value);
        default:
            return std::fmod(std::floor(value), 2) != 0 ? std::floor(value) : std::ceil(value);
    }
}

float to_real(Type type, Exact value, Rounding rounding, bool saturates) {
    const int digits = type == Type::kF32 ? 24 : type == Type::kF16 ? 11 : 8, top = type == Type::kF16 ? 15 : 127;
    const Exact most = std::ldexp(2 - std::ldexp(Exact(1), 1 - digits), top);
    if (std::isnan(value)) return saturates ? 0 : float(value);
    if (value == 0 || std::isinf(value)) return float(saturates ? std::clamp(value, -most, most) : value);
    const int unit = std::max(std::ilogb(value), 1 - top) + 1 - digits;
    const Exact rounded = std::ldexp(to_whole(std::ldexp(value, -unit), rounding), unit);
    const bool stays_finite = saturates || rounding == Rounding::kZero || rounding == Rounding::kOdd ||
                              rounding == (value > 0 ? Rounding::kDown : Rounding::kUp);
    return float(std::fabs(rounded) <= most ? rounded : std::copysign(stays_finite ? most : Exact(INFINITY), value));
}

double scaled_erfc(double x) {
    if (!(x > 25)) return std::exp(x * x) * std::erfc(x);
    const double step = 1 / (2 * x * x);
    return (1 - step * (1 - 3 * step * (1 - 5 * step))) / (x * std::sqrt(M_PI));
}

// Newton's method on the logarithm, which is concave, from a start above the root.
double inverse_erfc(double y) {
    if (y > 1) return -inverse_erfc(2 - y);
    if (!(y > 0)) return y == 0 ? INFINITY : NAN;
    double x = std::sqrt(-std::log(y));
    for (int step = 0; step < 8; ++step) x += std::log(std::erfc(x) / y) * scaled_erfc(x) * std::sqrt(M_PI) / 2;
    return x;
}

double sin_pi(double x) {
    const double turn = std::remainder(x, 2), folded = std::fabs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn;
    return folded == 0 ? std::copysign(0, x) : std::sin(M_PI * folded);
}

double cos_pi(double x) { return sin_pi(0.5 - std::fabs(std::remainder(x, 2))); }

double bessel_i(int order, double x) {
    double term = order ? x / 2 : 1, sum = term;
    for (int k = 1; std::fabs(term) > 1e-17 * std::fabs(sum); ++k) sum += term *= x * x / (4.0 * k * (k + order));
    return sum;
}

}  // namespace

uint64_t convert(Type to, Type from, uint64_t bits, Rounding rounding, bool saturates) {
    const Exact value = is_real(from)        ? load_real(from, &bits)
                        : from == Type::kU64 ? Exact(bits)
                                             : Exact(load_integer(from, &bits));
    uint64_t result = 0;
    if (is_real(to)) {
        // Within one type, it rounds to a whole number.
        store_real(to, &result,
                   to == from ? float(to_whole(value, rounding)) : to_real(to, value, rounding, saturates));
        return result;
    }
    if (std::isnan(value)) return 0;
    const bool is_signed = int(to) % 2;
    const Exact end = std::ldexp(Exact(1), int(8 * bytes_of(to)) - is_signed);
    const Exact whole = std::clamp(to_whole(value, rounding), is_signed ? -end : 0, end - 1);
    return is_signed ? uint64_t(int64_t(whole)) : uint64_t(whole);
}

uint8_t to_byte(uint8_t element, float value, uint8_t round_mode, bool saturates) {
    return reg::encode(reg::Element(element), value, {round_mode, saturates, true, 0.5});
}

float from_byte(uint8_t element, uint8_t bits) { return reg::decode(reg::Element(element), bits); }

double bessel(bool is_second_kind, int order, double x) { return is_second_kind ? yn(order, x) : jn(order, x); }

double special(Special function, double x) {
    switch (function) {
        case Special::kErfInv:
            return std::fabs(x) < 1e-4 ? x * std::sqrt(M_PI) / 2 * (1 + M_PI / 12 * x * x)
                                       : std::copysign(inverse_erfc(1 - std::fabs(x)), x);
        case Special::kErfcInv:
            return inverse_erfc(x);
        case Special::kErfcx:
            return scaled_erfc(x);
        case Special::kBesselI0:
            return bessel_i(0, x);
        case Special::kBesselI1:
            return bessel_i(1, x);
        case Special::kSinPi:
            return sin_pi(x);
        case Special::kCosPi:
            return cos_pi(x);
        default:
            return sin_pi(x) / cos_pi(x);
    }
}

}  // namespace wbsim::simt
