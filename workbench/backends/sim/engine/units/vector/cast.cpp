// Cast: which pairs and modes exist, and how each rounds (the Cast page of the API docs).
#include <algorithm>
#include <cmath>

#include "machine/call.h"
#include "units/vector/primitives.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

enum Mode { kNone, kRint, kFloor, kCeil, kRound, kTrunc, kOdd };
constexpr const char* kModeNames[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
constexpr unsigned kOnlyNone = 1 << kNone, kFive = 0b111110, kSix = kFive | kOnlyNone, kAny = kSix | 1 << kOdd;

constexpr struct {
    Type from, to;
    unsigned modes;
} kCasts[] = {
    {Type::kF32, Type::kF16, kAny},       {Type::kF16, Type::kF32, kOnlyNone}, {Type::kF32, Type::kBf16, kFive},
    {Type::kBf16, Type::kF32, kOnlyNone}, {Type::kF32, Type::kI32, kFive},     {Type::kI32, Type::kF32, kSix},
    {Type::kF32, Type::kI16, kFive},      {Type::kF32, Type::kI64, kFive},     {Type::kF32, Type::kF32, kFive},
    {Type::kF16, Type::kI16, kFive},      {Type::kF16, Type::kI32, kFive},     {Type::kF16, Type::kI8, kSix},
    {Type::kF16, Type::kU8, kSix},        {Type::kBf16, Type::kI32, kFive},    {Type::kI32, Type::kI16, kOnlyNone},
    {Type::kI32, Type::kI64, kOnlyNone},  {Type::kI32, Type::kF16, kAny},      {Type::kI16, Type::kF16, kSix},
    {Type::kI16, Type::kF32, kOnlyNone},  {Type::kI8, Type::kF16, kOnlyNone},  {Type::kU8, Type::kF16, kOnlyNone},
    {Type::kI64, Type::kI32, kOnlyNone},  {Type::kI64, Type::kF32, kFive},     {Type::kF16, Type::kI4, kSix},
    {Type::kI4, Type::kF16, kOnlyNone},
};

template <class Real>
Real round_as(int mode, Real value) {
    switch (mode) {
        case kFloor:
            return std::floor(value);
        case kCeil:
            return std::ceil(value);
        case kRound:
            return std::round(value);
        case kTrunc:
            return std::trunc(value);
        case kOdd: {
            const Real whole = std::trunc(value);
            return whole == value || std::fmod(whole, Real(2)) != 0 ? whole : whole + std::copysign(Real(1), value);
        }
        default:
            return std::nearbyint(value);
    }
}

// The neighbour in `type` that the mode picks. Past the largest finite value, modes that round inwards stay there.
float round_to_format(Type type, int mode, long double value) {
    if (value == 0 || !std::isfinite(value)) return float(value);
    const int digits = type == Type::kF16 ? 11 : type == Type::kBf16 ? 8 : 24;
    const int least_exponent = type == Type::kF16 ? -14 : -126, most_exponent = type == Type::kF16 ? 15 : 127;
    const int unit = std::max(std::ilogb(value), least_exponent) - digits + 1;
    const long double rounded = std::ldexp(round_as(mode, std::ldexp(value, -unit)), unit);
    const long double largest = std::ldexp(2 - std::ldexp(1.0L, 1 - digits), most_exponent);
    const bool stays = mode == kTrunc || mode == kOdd || mode == (value > 0 ? kFloor : kCeil);
    return float(std::fabs(rounded) <= largest ? rounded : std::copysign(stays ? largest : HUGE_VALL, value));
}

// Out of range saturates, unless the control register says to keep the low bits. An int4 takes a whole byte here.
void store_integer(Type type, uint8_t* to, int64_t value) {
    const uint32_t bits = type == Type::kI4 ? 4 : 8 * bytes_of(type);
    const bool is_signed = bits == 4 || type == Type::kI8 || type == Type::kI16 || type == Type::kI32 || bits == 64;
    const int64_t most = int64_t(low_bits(bits - is_signed));
    if (!(running->registers[Register::kControl] & kCastsWrap))
        value = std::clamp(value, is_signed ? -most - 1 : 0, most);
    std::memcpy(to, &value, bytes_of(type));
}

int64_t whole_number(float value) {
    return value != value ? 0 : value >= 0x1p63f ? INT64_MAX : value <= -0x1p63f ? INT64_MIN : int64_t(value);
}

void cast_from_real(Opcode code, uint8_t* dst, float* values, size_t count) {
    if (!is_real(code.type)) {
        for (size_t i = 0; i < count; ++i) {
            store_integer(code.type, dst + i * bytes_of(code.type), whole_number(round_as(code.mode, values[i])));
        }
        return;
    }
    if (code.type == code.source_type) {
        for (size_t i = 0; i < count; ++i) values[i] = round_as(code.mode, values[i]);
    } else if (code.mode > kRint) {
        for (size_t i = 0; i < count; ++i) values[i] = round_to_format(code.type, code.mode, values[i]);
    }
    narrow(code.type, values, dst, count);
}

void cast_from_integer(Opcode code, uint8_t* dst, const uint8_t* source, float* values, size_t count) {
    const bool is_scaled = code.source_type == Type::kI32 && code.type == Type::kF16;
    const float deq_scale = is_scaled && running->registers.has_deq_scale
                                ? half_to_float(uint16_t(running->registers[Register::kDeqScale]))
                                : 1;
    for (size_t i = 0; i < count; ++i) {
        const int64_t value = load_integer(code.source_type, source + i * bytes_of(code.source_type));
        if (!is_real(code.type)) {
            store_integer(code.type, dst + i * bytes_of(code.type), value);
        } else if (is_scaled) {
            values[i] = float(value) * deq_scale;
        } else {
            values[i] = code.mode > kRint ? round_to_format(code.type, code.mode, value) : float(value);
        }
    }
    if (is_real(code.type)) narrow(code.type, values, dst, count);
}

}  // namespace

bool check_cast(Opcode code) {
    unsigned modes = 0;
    for (const auto& cast : kCasts) {
        if (cast.from == code.source_type && cast.to == code.type) {
            modes = cast.modes;
            break;
        }
    }
    if (!modes && running->chip.architecture.any_cast && code.type != code.source_type) modes = kSix;
    if (!running->chip.architecture.bfloat_casts && (code.type == Type::kBf16 || code.source_type == Type::kBf16))
        modes = 0;
    if (code.mode <= kOdd && modes >> code.mode & 1) return true;
    std::string allowed;
    for (int mode = kNone; mode <= kOdd; ++mode) {
        if (modes >> mode & 1)
            allowed += std::string(allowed.empty() ? "It exists with CAST_" : ", CAST_") + kModeNames[mode];
    }
    report({"illegal_cast"},
           "Cast from %s to %s with CAST_%s emits no instruction, so the destination keeps its old bytes. %s",
           name_of(code.source_type), name_of(code.type), code.mode <= kOdd ? kModeNames[code.mode] : "?",
           modes ? allowed.c_str() : "This chip has no such cast in any mode");
    return false;
}

uint64_t cast_scalar(Opcode code, uint64_t bits) {
    uint64_t result = 0;
    running->scalar_cycles += running->chip.scalar_op_cycles;
    cast_lanes(code, reinterpret_cast<uint8_t*>(&result), reinterpret_cast<const uint8_t*>(&bits), 1);
    return result;
}

void cast_lanes(Opcode code, uint8_t* dst, const uint8_t* source, size_t count) {
    constexpr size_t kChunk = 512;
    alignas(64) float values[kChunk];
    for (size_t done = 0; done < count; done += kChunk) {
        const size_t n = std::min(kChunk, count - done);
        uint8_t* to = dst + done * bytes_of(code.type);
        const uint8_t* from = source + done * bytes_of(code.source_type);
        if (is_real(code.source_type)) {
            widen(code.source_type, from, values, n);
            cast_from_real(code, to, values, n);
        } else {
            cast_from_integer(code, to, from, values, n);
        }
        saturate(code.type, to, n);
    }
}

// The sum or product is not rounded before the cast.
void compute_and_cast(Opcode code, uint8_t* dst, const uint8_t* a, const uint8_t* b, size_t count) {
    const size_t size = bytes_of(code.source_type);
    const auto value_at = [&](const uint8_t* from) {
        return is_real(code.source_type) ? load_real(code.source_type, from)
                                         : float(load_integer(code.source_type, from));
    };
    for (size_t i = 0; i < count; ++i) {
        const float x = value_at(a + i * size), y = value_at(b + i * size);
        float result = code.op == Op::kMulCast ? x * y : std::max(code.op == Op::kAddReluCast ? x + y : x - y, 0.f);
        cast_from_real({Op::kCast, code.type, Type::kF32, kRint}, dst + i * bytes_of(code.type), &result, 1);
    }
    saturate(code.type, dst, count);
}

}  // namespace wbsim
