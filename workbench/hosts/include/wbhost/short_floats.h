// The 16-bit floats of Ops::Base, with which host code packs a scalar into its tiling.
#pragma once

#include "wbhost/standard.h"

namespace wbhost {

// A sign, `kExponentBits` of exponent, and the rest mantissa. Conversion rounds to the nearest, and ties to even.
template <int kExponentBits>
struct ShortFloat {
    static constexpr int kMantissaBits = 15 - kExponentBits;
    static constexpr int kLeastExponent = 2 - (1 << (kExponentBits - 1));
    static constexpr int kInfinity = ((1 << kExponentBits) - 1) << kMantissaBits;

    static uint16_t bits_of(float number) {
        const int sign = std::signbit(number) << 15;
        if (!std::isfinite(number)) return sign | kInfinity | std::isnan(number) << (kMantissaBits - 1);
        const int exponent = number == 0 ? kLeastExponent : std::max(std::ilogb(number), kLeastExponent);
        const int steps = int(std::nearbyint(std::ldexp(std::fabs(number), kMantissaBits - exponent)));
        return sign | std::min(((exponent - kLeastExponent) << kMantissaBits) + steps, kInfinity);
    }

    static float value_of(uint16_t bits) {
        // A program's own check of a matrix product calls this for each multiply-add.
        const uint32_t magnitude = bits & 0x7fff;
        constexpr float kBetweenBiases = kExponentBits == 5 ? 0x1p112f : 1;
        const float finite = __builtin_bit_cast(float, magnitude << (23 - kMantissaBits)) * kBetweenBiases;
        const float size = magnitude < kInfinity ? finite : magnitude == kInfinity ? INFINITY : NAN;
        return bits >> 15 ? -size : size;
    }
};

}  // namespace wbhost

namespace Ops::Base {

struct fp16_t {
    fp16_t() = default;
    fp16_t(uint16_t bits) : val(bits) {}
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    fp16_t(Number number) : val(wbhost::ShortFloat<5>::bits_of(number)) {}
    float toFloat() const { return wbhost::ShortFloat<5>::value_of(val); }
    operator float() const { return toFloat(); }

    uint16_t val = 0;
};

struct bfloat16 {
    struct from_bits {};

    bfloat16(uint16_t bits, from_bits) : value(bits) {}
    bfloat16(float number = 0) : value(wbhost::ShortFloat<8>::bits_of(number)) {}
    operator float() const { return wbhost::ShortFloat<8>::value_of(value); }

    uint16_t value;
};

}  // namespace Ops::Base
