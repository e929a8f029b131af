// Scalar helpers.
#pragma once

#include "ascendc/types.h"

// bisheng provides these unqualified. They are templates so that they sit beside <cmath>'s, and the empty pack
// makes them yield to a library's own, such as CATLASS's.
template <class A, class B, class... None>
WB_INLINE constexpr auto min(A a, B b, None...) -> std::enable_if_t<!sizeof...(None), std::common_type_t<A, B>> {
    return b < a ? b : a;
}
template <class A, class B, class... None>
WB_INLINE constexpr auto max(A a, B b, None...) -> std::enable_if_t<!sizeof...(None), std::common_type_t<A, B>> {
    return a < b ? b : a;
}
template <class T>
WB_INLINE constexpr T abs(T value) {
    return value < T(0) ? T(-value) : value;
}
template <class T>
WB_INLINE T sqrt(T value) {
    return std::is_integral_v<T> ? T(__builtin_sqrt(double(value))) : T(__builtin_sqrtf(float(value)));
}

WB_INLINE constexpr uint64_t sbitset0(uint64_t value, int64_t bit) { return value & ~(uint64_t(1) << (bit & 63)); }
WB_INLINE constexpr uint64_t sbitset1(uint64_t value, int64_t bit) { return value | uint64_t(1) << (bit & 63); }
WB_INLINE constexpr int64_t clz(uint64_t value) { return value ? __builtin_clzll(value) : 64; }

namespace AscendC {

namespace Std {
using ::abs;
using ::max;
using ::min;
using ::sqrt;

template <class A, class B>
WB_INLINE constexpr auto divide(const A& a, const B& b) {
    return a / b;
}
template <class A, class B>
WB_INLINE constexpr auto ceil_division(const A& a, const B& b) {
    return divide(a + b - 1, b);
}
template <class A, class B>
WB_INLINE constexpr auto ceil_align(const A& a, const B& b) {
    return b * ceil_division(a, b);
}
}  // namespace Std

// These are uint32 functions on the device too, so wider arguments are cut.
WB_INLINE constexpr uint32_t DivCeil(wbsim::Narrow<uint32_t> a, wbsim::Narrow<uint32_t> b) {
    return b == 0 ? 0 : (a + b - 1) / b;
}
WB_INLINE constexpr uint32_t Ceil(wbsim::Narrow<uint32_t> a, wbsim::Narrow<uint32_t> b) { return DivCeil(a, b); }
WB_INLINE constexpr uint32_t ConstCeil(wbsim::Narrow<uint32_t> a, wbsim::Narrow<uint32_t> b) { return DivCeil(a, b); }
WB_INLINE constexpr uint32_t AlignUp(wbsim::Narrow<uint32_t> a, wbsim::Narrow<uint32_t> b) { return DivCeil(a, b) * b; }
WB_INLINE constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

template <class From, class To, RoundMode kMode>
WB_INLINE To ScalarCast(From value) {
    static_assert(std::is_same_v<From, float> && wbsim::is_in<To>(wbsim::kTypes<half, int32_t>),
                  "ScalarCast goes from float to half or int32");
    static_assert(std::is_same_v<To, half> ? kMode == RoundMode::CAST_ODD
                                           : kMode >= RoundMode::CAST_RINT && kMode <= RoundMode::CAST_ROUND,
                  "ScalarCast takes CAST_ODD to half, and CAST_RINT, FLOOR, CEIL or ROUND to int32");
    return wbsim::from_bits<To>(wbsim::cast_scalar(
        {wbsim::Op::kCast, wbsim::kType<To>, wbsim::kType<From>, uint8_t(kMode)}, wbsim::bits_of(value)));
}
template <class From, class To, RoundMode kMode>
WB_INLINE To Cast(From value) {
    return ScalarCast<From, To, kMode>(value);
}
WB_INLINE float ToFloat(bfloat16_t value) { return value; }
#if __NPU_ARCH__ == 3510
template <class T>
WB_INLINE float ToFloat(const wbsim::Given<T>& value) {
    static_assert(std::is_same_v<T, bfloat16_t>, "ToFloat of an 8- or 4-bit float is not simulated yet");
    return value;
}
#endif
WB_INLINE bfloat16_t ToBfloat16(float value) { return value; }

// The position of the lowest bit that equals kBit, or -1.
template <int kBit>
WB_INLINE int64_t ScalarGetSFFValue(uint64_t value) {
    return __builtin_ffsll(int64_t(kBit ? value : ~value)) - 1;
}
template <int kBit>
WB_INLINE int64_t ScalarGetCountOfValue(uint64_t value) {
    return __builtin_popcountll(kBit ? value : ~value);
}
WB_INLINE int64_t ScalarCountLeadingZero(uint64_t value) { return clz(value); }

// The newer names.
WB_INLINE float Cast(bfloat16_t value) { return value; }
WB_INLINE bfloat16_t Cast(float value) { return value; }
template <int kBit>
WB_INLINE int64_t GetSFFValue(uint64_t value) {
    return ScalarGetSFFValue<kBit>(value);
}
template <int kBit>
WB_INLINE int64_t GetBitCount(uint64_t value) {
    return ScalarGetCountOfValue<kBit>(value);
}
WB_INLINE int64_t CountLeadingZero(uint64_t value) { return ScalarCountLeadingZero(value); }

WB_INLINE int64_t CountBitsCntSameAsSignBit(int64_t value) {
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

template <class T>
WB_INLINE uint64_t GetScalarBitcodeValue(T value) {
    return wbsim::bits_of(value);
}
template <class From, class To>
WB_INLINE To GetScalarBitcodeValue(From value) {
    return wbsim::from_bits<To>(wbsim::bits_of(value));
}

enum class EngineType : int32_t { AIC = 1, AIV = 2 };
template <EngineType kEngine, auto kFunction, class... Arguments>
WB_INLINE void Async(Arguments... arguments) {
    if constexpr (int32_t(kEngine) == g_coreType) kFunction(arguments...);
}

WB_INLINE constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

}  // namespace AscendC
