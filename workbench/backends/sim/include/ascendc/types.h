// Element types, enumerations and constants.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ascendc/constants.h"
#include "ascendc/position.h"
#include "wbsim/engine.h"
#include "wbsim/float16.h"

// For a config that a template takes by reference or by pointer. Kernels pass `static constexpr` locals of their own
// templates, and clang crashes on code that reads such a one at run time.
#define WB_CONSTANT(...)                       \
    [] {                                       \
        constexpr auto kValue = (__VA_ARGS__); \
        return kValue;                         \
    }()

namespace wbsim {

template <class Tensor, class T>
struct Element;
template <class Given, class T>
constexpr bool kIsElementOf = false;
template <class Tensor, class T>
constexpr bool kIsElementOf<Element<Tensor, T>, T> = true;

// A 16-bit float that converts to and from float.
template <float (*kWiden)(uint16_t), uint16_t (*kNarrow)(float)>
struct Float16 {
    uint16_t bits;

    Float16() = default;
    template <class Number,
              class = std::enable_if_t<std::is_convertible_v<Number, float> && !kIsElementOf<Number, Float16>>>
    WB_INLINE constexpr Float16(Number value) : bits(kNarrow(float(value))) {}
    WB_INLINE constexpr operator float() const { return kWiden(bits); }
#if __NPU_ARCH__ == 3510
    // SIMT code keeps such numbers behind volatile pointers. As templates, these leave the type trivial to copy.
    template <class = void>
    WB_INLINE Float16(const volatile Float16& other) : bits(other.bits) {}
    template <class Value, class = std::enable_if_t<std::is_convertible_v<const Value&, Float16>>>
    WB_INLINE constexpr Float16& operator=(const Value& value) {
        const Float16 converted = value;
        return bits = converted.bits, *this;
    }
    template <class Value>
    WB_INLINE void operator=(const Value& value) volatile {
        bits = Float16(value).bits;
    }
    WB_INLINE operator float() const volatile { return kWiden(bits); }
#endif
};

// The device converts in one instruction, so these stay out of the count of scalar work.
#define WB_UNCOUNTED __attribute__((noinline, const, WB_NO_COVERAGE))
#ifdef __clang__
#define WB_NO_COVERAGE no_sanitize("coverage")
#else
#define WB_NO_COVERAGE no_sanitize_coverage
#endif
WB_UNCOUNTED constexpr float widen_half(uint16_t bits) { return half_to_float(bits); }
WB_UNCOUNTED constexpr uint16_t narrow_half(float value) { return float_to_half(value); }
WB_UNCOUNTED constexpr uint16_t narrow_bfloat(float value) { return float_to_bfloat(value); }

}  // namespace wbsim

#ifdef WB_STRICT
// As in bisheng, these are built-in types, which can be read and written through a __gm__ pointer.
using half = _Float16;
using bfloat16_t = __bf16;
#else
using half = wbsim::Float16<wbsim::widen_half, wbsim::narrow_half>;
using bfloat16_t = wbsim::Float16<wbsim::bfloat_to_float, wbsim::narrow_bfloat>;
#endif
using float16_t = half;
using float32_t = float;

namespace AscendC {
// Two lie in each byte of a tensor, the first in the low bits.
struct int4b_t {
    uint8_t storage;

    int4b_t() = default;
    WB_INLINE constexpr int4b_t(int32_t value) : storage(uint8_t(value & 15)) {}
    WB_INLINE constexpr operator int8_t() const { return int8_t(((storage & 15) ^ 8) - 8); }
};
}  // namespace AscendC
using AscendC::int4b_t;

enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace wbsim {

template <class T>
constexpr Type type_of() {
    using Bare = std::remove_cv_t<T>;
    if (std::is_same_v<Bare, float>) return Type::kF32;
    if (std::is_same_v<Bare, half>) return Type::kF16;
    if (std::is_same_v<Bare, bfloat16_t>) return Type::kBf16;
    if (std::is_same_v<Bare, int4b_t>) return Type::kI4;
    if constexpr (std::is_integral_v<Bare>) return Type(2 * __builtin_ctz(sizeof(T)) + std::is_signed_v<Bare>);
    return Type::kOther;
}
template <class T>
constexpr Type kType = type_of<T>();

template <class T, class Count>
WB_INLINE constexpr auto bytes_in(Count elements) {
    if constexpr (kType<T> == Type::kI4)
        return elements / size_t(2);
    else
        return elements * sizeof(T);
}
template <class T, class Count>
WB_INLINE constexpr auto elements_in(Count bytes) {
    if constexpr (kType<T> == Type::kI4)
        return bytes * size_t(2);
    else
        return bytes / sizeof(T);
}

// Sets of element types, for the limits on each call. The 950 adds bfloat16 and more integers to A2's.
template <class... Ts>
constexpr unsigned kTypes = (0u | ... | (1u << int(kType<Ts>)));
constexpr bool kIsA2 = __NPU_ARCH__ == 2201, kIs950 = __NPU_ARCH__ == 3510;
constexpr unsigned kReals = kTypes<half, float>;
constexpr unsigned kAllIntegers = kTypes<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>;
constexpr unsigned kNumbers = kReals | kTypes<int16_t, int32_t> | (kIs950 ? kTypes<bfloat16_t> | kAllIntegers : 0);
constexpr unsigned kIntegers = kTypes<int16_t, uint16_t, int32_t, uint32_t>;
constexpr unsigned kWords = kReals | kIntegers | (__NPU_ARCH__ == 2002 ? 0 : kTypes<bfloat16_t>);
template <class T>
constexpr bool is_in(unsigned types) {
    return types >> int(kType<T>) & 1;
}

template <class T>
WB_INLINE uint64_t bits_of(T value) {
    static_assert(sizeof(T) <= 8, "a scalar is at most 8 bytes");
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

template <class T>
WB_INLINE T from_bits(uint64_t bits) {
    static_assert(sizeof(T) <= 8, "a scalar is at most 8 bytes");
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof value);
    return value;
}

// A narrow parameter. A value that does not fit wraps as it does on the device, and is reported.
template <class T>
struct Narrow {
    T value;

    template <class Given, class = std::enable_if_t<std::is_convertible_v<Given, T>>>
    WB_INLINE constexpr Narrow(Given given, WB_SITE) : value(T(given)) {
        if constexpr (sizeof(Given) > sizeof(T)) {
            if (int64_t(given) != int64_t(value)) report_wrapped(int64_t(given), int64_t(value), 8 * sizeof(T), site);
        }
    }
    WB_INLINE constexpr operator T() const { return value; }
};

// The same for the gap between the blocks of a copy. A single block has none, so then any value will do.
template <class T>
struct NarrowGap {
    int64_t given;
    Site site;

    template <class Given, class = std::enable_if_t<std::is_convertible_v<Given, T>>>
    WB_INLINE constexpr NarrowGap(Given gap, Site where = Site::here())
        : given(sizeof(Given) > sizeof(T) ? int64_t(gap) : int64_t(T(gap))), site(where) {}
};
template <class T>
WB_INLINE constexpr T between(uint16_t blocks, NarrowGap<T> gap) {
    return blocks == 1 ? T(gap.given) : Narrow<T>(gap.given, gap.site).value;
}

// A mask argument: a count of leading lanes, or two words of bits with the low one first.
struct Mask {
    Lanes::Form form;
    uint64_t low, high;

    template <class Count, class = std::enable_if_t<std::is_convertible_v<Count, uint64_t>>>
    WB_INLINE Mask(Count count) : form(Lanes::kFirst), low(uint32_t(count)), high(0) {}
    WB_INLINE Mask(const uint64_t* bits) : form(Lanes::kBits), low(bits[0]), high(bits[1]) {}

    template <bool kIsSet>
    WB_INLINE Lanes over(uint32_t repeats) const {
        return {kIsSet ? form : Lanes::kState, repeats, low, high};
    }
};
using Repeats = Narrow<uint8_t>;

// Charges what a composite call issues to its caller's line.
struct Composite {
    WB_INLINE explicit Composite(Site site) { enter_composite(site); }
    WB_INLINE ~Composite() { leave_composite(); }
};

}  // namespace wbsim

namespace AscendC {

using QuePosition = TPosition;
enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    CAST_EVEN,  // these two are for Simt::Cast
    CAST_ZERO,
    UNKNOWN = 255
};
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class CacheMode : uint8_t {
    CACHE_MODE_DISABLE = 0,
    CACHE_MODE_NORMAL = 1,
    CACHE_MODE_LAST = 2,
    CACHE_MODE_PERSISTENT = 4
};
enum class CacheRwMode : uint8_t { READ = 1, WRITE = 2, RW = 3 };
enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

// A tensor's element type.
template <class T>
using PrimT = T;

template <class T>
struct SizeOfBits {
    static constexpr uint32_t value = std::is_same_v<T, int4b_t> ? 4 : 8 * sizeof(T);
};

template <class A, class B>
struct IsSameType : std::is_same<A, B> {};
template <class T, class... Others>
WB_INLINE constexpr bool SupportType() {
    return (... || std::is_same_v<T, Others>);
}
template <class T, int... kSizes>
WB_INLINE constexpr bool SupportBytes() {
    return (... || (sizeof(T) == kSizes));
}
template <bool kCondition, class A, class B>
struct Conditional : std::conditional<kCondition, A, B> {};

namespace Std {
using std::conditional;
using std::conditional_t;
using std::enable_if;
using std::enable_if_t;
using std::is_same;
using std::is_same_v;
template <class T, class... Others>
constexpr bool is_one_of_v = (... || is_same_v<T, Others>);
template <class A, class B>
using IsSame = std::is_same<A, B>;
}  // namespace Std

}  // namespace AscendC
