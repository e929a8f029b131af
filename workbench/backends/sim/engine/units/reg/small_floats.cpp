// The formats and their rounding are those of the Cast page of the API docs, and of its page on data types.
#include "units/reg/small_floats.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "machine/types.h"

namespace wbsim::reg {
namespace {

enum RoundMode { kNone, kRint, kFloor, kCeil, kRound, kTrunc, kOdd, kHybrid };

struct Layout {
    int exponent_bits, fraction_bits, bias;
    int overflow;  // the code that follows the largest number, or -1
    int nan;
};

Layout layout_of(Element element) {
    constexpr Layout kLayouts[] = {{2, 1, 1, -1, 0},       {1, 2, 1, -1, 0},     {4, 3, 7, 0x7f, 0x7f},
                                   {5, 2, 15, 0x7c, 0x7f}, {8, 0, 127, -1, 255}, {4, 3, 0, 0x6f, 0x80}};
    return kLayouts[int(element) - int(Element::kE2m1)];
}

// A prefix says how many bits the exponent has. That has a sign, and a leading 1 that is left out.
double hifloat_magnitude(int bits) {
    if (bits < 8) return bits ? std::ldexp(1, bits - 23) : 0;
    const int width = bits >= 0x60 ? 4 : bits >= 0x40 ? 3 : bits >= 0x20 ? 2 : bits >= 0x10 ? 1 : 0;
    const int fraction_bits = std::min(3, 5 - width), field = bits >> fraction_bits & ((1 << width) - 1);
    const int top = 1 << width >> 1, exponent = field & top ? -field : field | top;
    return std::ldexp(1 + std::ldexp(bits & ((1 << fraction_bits) - 1), -fraction_bits), exponent);
}

// As if no code stood for an infinity or a NaN.
double magnitude_of(Element element, int bits) {
    if (element == Element::kHif8) return hifloat_magnitude(bits);
    const Layout layout = layout_of(element);
    const int exponent = bits >> layout.fraction_bits, fraction = bits & ((1 << layout.fraction_bits) - 1);
    return std::ldexp((exponent > 0) + std::ldexp(fraction, -layout.fraction_bits),
                      std::max(exponent, 1) - layout.bias);
}

int sign_bit(const Layout& layout) { return 1 << (layout.exponent_bits + layout.fraction_bits); }

struct Step {
    double magnitude;
    int bits;
};

// Every magnitude in order, and then the one that overflows.
const std::vector<Step>& steps_of(Element element) {
    static std::vector<Step> all[6];
    std::vector<Step>& steps = all[int(element) - int(Element::kE2m1)];
    if (!steps.empty()) return steps;
    const Layout layout = layout_of(element);
    for (int bits = 0; bits < sign_bit(layout); ++bits) {
        const double magnitude = magnitude_of(element, bits);
        if (layout.overflow < 0 || magnitude <= magnitude_of(element, layout.overflow))
            steps.push_back({magnitude, bits});
    }
    std::sort(steps.begin(), steps.end(), [](Step a, Step b) { return a.magnitude < b.magnitude; });
    return steps;
}

bool rounds_away(Rounding rounding, double way, bool is_negative, Step below) {
    switch (rounding.mode) {
        case kFloor:
        case kCeil:
            return way > 0 && is_negative == (rounding.mode == kFloor);
        case kTrunc:
            return false;
        case kRound:
            return way >= 0.5;
        case kHybrid:  // Near 1 it rounds as CAST_ROUND does.
            return way > 0 && way >= (below.magnitude >= 0x1p-3 && below.magnitude < 0x1p4 ? 0.5 : rounding.threshold);
        default:
            return way > 0.5 || (way == 0.5 && below.bits & 1);
    }
}

}  // namespace

float decode(Element element, uint8_t bits) {
    if (element == Element::kE8m0) return bits == 255 ? NAN : std::ldexp(1.f, bits - 127);
    const Layout layout = layout_of(element);
    const int rest = bits & (sign_bit(layout) - 1);
    const bool is_nan =
        element == Element::kHif8 ? bits == layout.nan : layout.nan && (rest == layout.nan || rest > layout.overflow);
    const float magnitude = is_nan ? NAN : rest == layout.overflow ? HUGE_VALF : float(magnitude_of(element, rest));
    return bits & sign_bit(layout) ? -magnitude : magnitude;
}

uint8_t encode(Element element, float value, Rounding rounding) {
    if (element == Element::kE8m0) return std::isinf(value) ? 254 : uint8_t(bit_cast<uint32_t>(value) >> 23);
    const Layout layout = layout_of(element);
    if (value != value) return uint8_t(rounding.saturates && !rounding.keeps_nan ? 0 : layout.nan);
    const std::vector<Step>& steps = steps_of(element);
    const double magnitude = std::fabs(value);
    auto step =
        std::partition_point(steps.begin(), steps.end(), [&](Step one) { return one.magnitude <= magnitude; }) - 1;
    if (step + 1 != steps.end())
        step += rounds_away(rounding, (magnitude - step->magnitude) / (step[1].magnitude - step->magnitude), value < 0,
                            *step);
    step -= step->bits == layout.overflow && rounding.saturates;
    const bool has_sign = std::signbit(value) && (step->bits || element != Element::kHif8);
    return uint8_t(step->bits | (has_sign ? sign_bit(layout) : 0));
}

}  // namespace wbsim::reg
