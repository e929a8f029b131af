// Element types and sizes that the whole engine shares.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "wbsim/float16.h"
#include "wbsim/instructions.h"

// Host vectors are passed only between functions of one unit, so how the ABI passes them does not matter.
#pragma GCC diagnostic ignored "-Wpsabi"

// For the calls that every kernel makes most: all that they call is inlined, except what is marked noinline.
#define WB_HOT __attribute__((flatten))

namespace wbsim {

constexpr uint32_t kBlockBytes = 32;
constexpr uint32_t kRepeatBytes = 256;
constexpr uint32_t kLineBytes = 512;
constexpr uint8_t kPoison = 0xff;         // NaN in every float format
constexpr uint8_t kIntegerPoison = 0xCD;  // arena.py fills integer outputs with it

// An index into the table of source lines.
using SiteId = uint16_t;

constexpr uint32_t bytes_of(Type type) {
    constexpr uint8_t kBytes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 1, 1};
    return kBytes[int(type)];
}

constexpr const char* name_of(Type type) {
    constexpr const char* kNames[] = {"uint8", "int8", "uint16",   "int16", "uint32", "int32",   "uint64",
                                      "int64", "half", "bfloat16", "float", "int4",   "a struct"};
    return kNames[int(type)];
}

constexpr unsigned bit(Type type) { return 1u << int(type); }
constexpr bool is_float16(Type type) { return type == Type::kF16 || type == Type::kBf16; }
constexpr bool is_real(Type type) { return is_float16(type) || type == Type::kF32; }
constexpr uint64_t divide_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t round_up(uint64_t value, uint64_t unit) { return divide_up(value, unit) * unit; }
constexpr uint64_t low_bits(uint32_t count) { return count >= 64 ? ~uint64_t(0) : (uint64_t(1) << count) - 1; }

template <class T>
T load(const void* from) {
    T value;
    std::memcpy(static_cast<void*>(&value), from, sizeof value);
    return value;
}

template <class T>
void store(void* to, T value) {
    std::memcpy(to, &value, sizeof value);
}

template <class Make, size_t... kIndices>
auto array_of(Make make, std::index_sequence<kIndices...>) {
    return std::array<decltype(make(0)), sizeof...(kIndices)>{make(kIndices)...};
}

// make(0), make(1) and so on, built in place.
template <size_t kCount, class Make>
auto array_of(Make make) {
    return array_of(make, std::make_index_sequence<kCount>());
}

// Real types to and from float, rounding to nearest.
void widen(Type type, const void* from, float* to, size_t count);
void narrow(Type type, const float* from, void* to, size_t count);
int64_t load_integer(Type type, const void* from);

inline void store_real(Type type, void* to, float value) {
    type == Type::kF32 ? store(to, value) : narrow(type, &value, to, 1);
}

inline float load_real(Type type, const void* from) {
    if (type == Type::kF32) return load<float>(from);
    float value;
    widen(type, from, &value, 1);
    return value;
}

}  // namespace wbsim
