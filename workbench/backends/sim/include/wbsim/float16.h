// The two 16-bit float formats as bits. Neither is a built-in type on every host compiler.
#pragma once

#include <stdint.h>

namespace wbsim {

template <class To, class From>
constexpr To bit_cast(From value) {
    return __builtin_bit_cast(To, value);
}

constexpr float half_to_float(uint16_t bits) {
    const uint32_t sign = uint32_t(bits & 0x8000u) << 16, rest = bits & 0x7fffu;
    if (rest >= 0x7c00u) return bit_cast<float>(sign | 0x7f800000u | (rest & 0x3ffu) << 13);
    if (rest >= 0x400u) return bit_cast<float>(sign | ((rest << 13) + 0x38000000u));
    return bit_cast<float>(sign | bit_cast<uint32_t>(float(rest) * 0x1p-24f));
}

// Rounds to nearest, ties to even.
constexpr uint16_t float_to_half(float value) {
    const uint32_t bits = bit_cast<uint32_t>(value), sign = (bits >> 16) & 0x8000u, rest = bits & 0x7fffffffu;
    if (rest > 0x7f800000u) return uint16_t(sign | 0x7e00u | ((rest >> 13) & 0x3ffu));
    if (rest >= 0x477ff000u) return uint16_t(sign | 0x7c00u);
    // Adding 0.5 leaves exactly a subnormal half's bits, rounded, at the bottom of the float.
    if (rest < 0x38800000u) return uint16_t(sign | (bit_cast<uint32_t>(bit_cast<float>(rest) + 0.5f) - 0x3f000000u));
    return uint16_t(sign | ((rest - 0x38000000u + 0xfffu + ((rest >> 13) & 1u)) >> 13));
}

constexpr float bfloat_to_float(uint16_t bits) { return bit_cast<float>(uint32_t(bits) << 16); }

constexpr uint16_t float_to_bfloat(float value) {
    const uint32_t bits = bit_cast<uint32_t>(value);
    if ((bits & 0x7fffffffu) > 0x7f800000u) return uint16_t(bits >> 16 | 0x40u);
    return uint16_t((bits + 0x7fffu + ((bits >> 16) & 1u)) >> 16);
}

}  // namespace wbsim
