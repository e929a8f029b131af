// The numbers: each elementwise instruction as a loop that the host compiler vectorises.
#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "machine/call.h"
#include "units/vector/primitives.h"

namespace wbsim {
namespace {

// A source is the destination itself or lies apart from it, so no iteration depends on another.
template <class T, class Function>
void map(T* dst, size_t count, Function function) {
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
    for (size_t i = 0; i < count; ++i) dst[i] = T(function(i));
}

// Max and Min pass NaN on, unlike fmax.
template <class T>
T larger(T a, T b) {
    return a > b || a != a ? a : b;
}

template <class T>
T smaller(T a, T b) {
    return a < b || a != a ? a : b;
}

// Within 1 ulp. x = n ln 2 + r, then a Taylor series in r. 2^n is applied in two steps so that subnormals round once.
inline float exponential(float x) {
    constexpr float kRounder = 0x1.8p23f;
    const float bounded = x < -104.f ? -104.f : x > 89.f ? 89.f : x;
    const float shifted = std::fma(bounded, 1.44269504f, kRounder), n = shifted - kRounder;
    const float r = std::fma(n, 2.12194440e-4f, std::fma(n, -0.693359375f, bounded));
    float series = std::fma(1.f / 5040, r, 1.f / 720);
    series = std::fma(std::fma(series, r, 1.f / 120), r, 1.f / 24);
    series = std::fma(std::fma(series, r, 1.f / 6), r, 0.5f);
    series = std::fma(std::fma(series, r, 1.f), r, 1.f);
    const int32_t power = int32_t(bit_cast<uint32_t>(shifted) - bit_cast<uint32_t>(kRounder)), half = power >> 1;
    const auto two_to = [](int32_t exponent) { return bit_cast<float>(uint32_t(exponent + 127) << 23); };
    return series * two_to(half) * two_to(power - half);
}

// Reciprocal and Rsqrt are good to about 9 significant bits (their pages in the API docs). The true bits are
// unpublished.
inline float approximate(float exact) {
    return exact != exact ? exact : bit_cast<float>((bit_cast<uint32_t>(exact) + 0x4000u) & ~0x7fffu);
}

void compute_reals(Op op, float* d, const float* a, const float* b, float s, size_t n) {
    switch (op) {
        case Op::kAdd:
            return map(d, n, [=](size_t i) { return a[i] + b[i]; });
        case Op::kSub:
            return map(d, n, [=](size_t i) { return a[i] - b[i]; });
        case Op::kMul:
            return map(d, n, [=](size_t i) { return a[i] * b[i]; });
        case Op::kMax:
            return map(d, n, [=](size_t i) { return larger(a[i], b[i]); });
        case Op::kMin:
            return map(d, n, [=](size_t i) { return smaller(a[i], b[i]); });
        case Op::kAddRelu:
            return map(d, n, [=](size_t i) { return larger(a[i] + b[i], 0.f); });
        case Op::kSubRelu:
            return map(d, n, [=](size_t i) { return larger(a[i] - b[i], 0.f); });
        case Op::kMulAddDst:
            return map(d, n, [=](size_t i) { return a[i] * b[i] + d[i]; });
        case Op::kFusedMulAdd:
            return map(d, n, [=](size_t i) { return a[i] * d[i] + b[i]; });
        case Op::kMulAddRelu:
            return map(d, n, [=](size_t i) { return larger(a[i] * d[i] + b[i], 0.f); });
        case Op::kAdds:
            return map(d, n, [=](size_t i) { return a[i] + s; });
        case Op::kMuls:
            return map(d, n, [=](size_t i) { return a[i] * s; });
        case Op::kMaxs:
            return map(d, n, [=](size_t i) { return larger(a[i], s); });
        case Op::kMins:
            return map(d, n, [=](size_t i) { return smaller(a[i], s); });
        case Op::kLeakyRelu:
            return map(d, n, [=](size_t i) { return a[i] < 0 ? a[i] * s : a[i]; });
        case Op::kAxpy:
            return map(d, n, [=](size_t i) { return a[i] * s + d[i]; });
        case Op::kAbs:
            return map(d, n, [=](size_t i) { return std::fabs(a[i]); });
        case Op::kRelu:
            return map(d, n, [=](size_t i) { return larger(a[i], 0.f); });
        case Op::kRsqrt:
            return map(d, n, [=](size_t i) { return approximate(1.f / std::sqrt(a[i])); });
        case Op::kReciprocal:
            return map(d, n, [=](size_t i) { return approximate(1.f / a[i]); });
        case Op::kDiv:
            map(d, n, [=](size_t i) { return a[i] / b[i]; });
            break;
        case Op::kExp:
            exponentials(d, a, n);
            break;
        case Op::kSqrt:
            map(d, n, [=](size_t i) { return std::sqrt(a[i]); });
            break;
        case Op::kLn:
            for (size_t i = 0; i < n; ++i) d[i] = std::log(a[i]);
            break;
        default:
            __builtin_trap();
    }
    if (running->chip.architecture.flushes_subnormals) {
        map(d, n, [=](size_t i) { return std::fabs(d[i]) < std::numeric_limits<float>::min() ? d[i] * 0.f : d[i]; });
    }
}

// The 16-bit formats compute in float and round once.
void compute_float16(Opcode code, uint8_t* d, const uint8_t* a, const uint8_t* b, uint64_t scalar, size_t count) {
    constexpr size_t kChunk = 512;
    alignas(64) float result[kChunk], first[kChunk], second[kChunk];
    const float s = load_real(code.source_type, &scalar);
    const size_t size = bytes_of(code.type);  // Axpy and MulAddDst can add halves to floats
    const bool has_second = primitive_of(code.op).sources > 1;
    const bool reads_result = reads_destination(code.op);
    for (size_t done = 0; done < count; done += kChunk) {
        const size_t n = std::min(kChunk, count - done);
        widen(code.source_type, a + 2 * done, first, n);
        if (has_second) widen(code.source_type, b + 2 * done, second, n);
        if (reads_result) widen(code.type, d + size * done, result, n);
        compute_reals(code.op, result, first, second, s, n);
        narrow(code.type, result, d + size * done, n);
        saturate(code.type, d + size * done, n);
    }
}

// The engine is built with -fwrapv, so integers wrap as they do on the device.
template <class T>
void compute_integers(Opcode code, uint8_t* dst, const uint8_t* first, const uint8_t* second, uint64_t scalar,
                      size_t n) {
    using Bits = std::make_unsigned_t<T>;
    constexpr Bits kWidth = 8 * sizeof(T), kSign = std::is_signed_v<T> ? Bits(Bits(1) << (kWidth - 1)) : Bits(0);
    T* d = reinterpret_cast<T*>(dst);
    const T *a = reinterpret_cast<const T*>(first), *b = reinterpret_cast<const T*>(second), s = T(scalar);
    const Bits shift = std::min<Bits>(Bits(s), kWidth - 1), kept = Bits(s) < kWidth ? Bits(~Bits(0)) : Bits(0);
    switch (code.op) {
        case Op::kAdd:
            return map(d, n, [=](size_t i) { return a[i] + b[i]; });
        case Op::kSub:
            return map(d, n, [=](size_t i) { return a[i] - b[i]; });
        case Op::kMul:
            return map(d, n, [=](size_t i) { return a[i] * b[i]; });
        case Op::kMax:
            return map(d, n, [=](size_t i) { return std::max(a[i], b[i]); });
        case Op::kMin:
            return map(d, n, [=](size_t i) { return std::min(a[i], b[i]); });
        case Op::kAddRelu:
            return map(d, n, [=](size_t i) { return std::max(T(a[i] + b[i]), T(0)); });
        case Op::kSubRelu:
            return map(d, n, [=](size_t i) { return std::max(T(a[i] - b[i]), T(0)); });
        case Op::kAdds:
            return map(d, n, [=](size_t i) { return a[i] + s; });
        case Op::kMuls:
            return map(d, n, [=](size_t i) { return a[i] * s; });
        case Op::kMaxs:
            return map(d, n, [=](size_t i) { return std::max(a[i], s); });
        case Op::kMins:
            return map(d, n, [=](size_t i) { return std::min(a[i], s); });
        case Op::kRelu:
            return map(d, n, [=](size_t i) { return std::max(a[i], T(0)); });
        case Op::kAbs:
            return map(d, n, [=](size_t i) { return std::max(a[i], T(-a[i])); });
        case Op::kDiv:
            if (!running->chip.architecture.registers) return report({"unsupported_type"}, "there is no integer Div");
            return map(d, n, [=](size_t i) { return !b[i] ? T(-1) : kSign && b[i] == T(-1) ? T(-a[i]) : a[i] / b[i]; });
        // A signed left shift keeps the sign bit (the ShiftLeft page of the API docs).
        case Op::kShiftLeft:
            return map(d, n,
                       [=](size_t i) { return (Bits(Bits(a[i]) << shift) & kept & ~kSign) | (Bits(a[i]) & kSign); });
        case Op::kShiftRight: {
            const T rounds = code.mode && shift ? 1 : 0, keeps = T(kSign ? ~Bits(0) : kept);
            return map(d, n,
                       [=](size_t i) { return ((a[i] >> shift) & keeps) + ((a[i] >> (shift - rounds)) & rounds); });
        }
        default:
            __builtin_trap();
    }
}

template <class T>
void fill(uint8_t* dst, uint64_t scalar, size_t count) {
    std::fill_n(reinterpret_cast<T*>(dst), count, T(scalar));
}

}  // namespace

void exponentials(float* dst, const float* values, size_t count) {
    map(dst, count, [=](size_t i) { return exponential(values[i]); });
}

void compute_lanes(Opcode code, uint8_t* d, const uint8_t* a, const uint8_t* b, uint64_t scalar, size_t count) {
    const size_t size = bytes_of(code.type), bytes = count * size;
    switch (code.op) {
        case Op::kCopy:
            return void(std::memmove(d, a, bytes));
        case Op::kAnd:
            return map(d, bytes, [=](size_t i) { return a[i] & b[i]; });
        case Op::kOr:
            return map(d, bytes, [=](size_t i) { return a[i] | b[i]; });
        case Op::kNot:
            return map(d, bytes, [=](size_t i) { return ~a[i]; });
        case Op::kDuplicate:
            return size == 1 ? fill<uint8_t>(d, scalar, count)
                             : (size == 2   ? fill<uint16_t>
                                : size == 4 ? fill<uint32_t>
                                            : fill<uint64_t>)(d, scalar, count);
        default:
            break;
    }
    switch (code.source_type) {
        case Type::kF32:
            return compute_reals(code.op, reinterpret_cast<float*>(d), reinterpret_cast<const float*>(a),
                                 reinterpret_cast<const float*>(b), bit_cast<float>(uint32_t(scalar)), count);
        case Type::kF16:
        case Type::kBf16:
            return compute_float16(code, d, a, b, scalar, count);
        case Type::kI8:
            return compute_integers<int8_t>(code, d, a, b, scalar, count);
        case Type::kU8:
            return compute_integers<uint8_t>(code, d, a, b, scalar, count);
        case Type::kU64:
            return compute_integers<uint64_t>(code, d, a, b, scalar, count);
        case Type::kI16:
            return compute_integers<int16_t>(code, d, a, b, scalar, count);
        case Type::kU16:
            return compute_integers<uint16_t>(code, d, a, b, scalar, count);
        case Type::kI32:
            return compute_integers<int32_t>(code, d, a, b, scalar, count);
        case Type::kU32:
            return compute_integers<uint32_t>(code, d, a, b, scalar, count);
        case Type::kI64:
            return compute_integers<int64_t>(code, d, a, b, scalar, count);
        default:
            __builtin_trap();
    }
}

void saturate(Type type, void* values, size_t count) {
    if (running->registers[Register::kControl] & kKeepsInfinities || !is_float16(type)) return;
    const uint16_t infinity = type == Type::kF16 ? 0x7c00 : 0x7f80;
    auto* bits = static_cast<uint16_t*>(values);
    map(bits, count, [=](size_t i) {
        const uint16_t magnitude = bits[i] & 0x7fff;
        return magnitude > infinity ? 0 : bits[i] - (magnitude == infinity);
    });
}

void combine_atomically(Atomic mode, Type type, uint8_t* gm, const uint8_t* ub, size_t count) {
    const Op op = mode == Atomic::kAdd ? Op::kAdd : mode == Atomic::kMax ? Op::kMax : Op::kMin;
    if (type != Type::kI8) return compute_lanes({op, type, type, 0}, gm, gm, ub, 0, count);
    for (size_t i = 0; i < count; ++i) {
        const int8_t held = int8_t(gm[i]), given = int8_t(ub[i]);
        gm[i] = uint8_t(op == Op::kAdd ? held + given : op == Op::kMax ? std::max(held, given) : std::min(held, given));
    }
}

}  // namespace wbsim
