// Conversions that name their rounding, such as __float2int_rz.
#pragma once

#include "ascendc/simt/vectors.h"

namespace wbsim::simt {

template <class To, class From>
WB_INLINE To converted(From value, Rounding rounding, bool saturates) {
    if constexpr (kIsHalfPair<To> || std::is_same_v<To, float2>) {
        using Element = std::conditional_t<kIsHalfPair<To>, ElementOf<To>, float>;
        return To{converted<Element>(value.x, rounding, saturates), converted<Element>(value.y, rounding, saturates)};
    } else {
        return from_bits<To>(convert(kType<To>, kType<From>, bits_of(value), rounding, saturates));
    }
}

template <class T, class From>
WB_INLINE Pair<T> to_bytes(From pair, AscendC::RoundMode mode, bool saturates) {
    return {to_byte(uint8_t(reg::kElement<T>), float(pair.x), uint8_t(mode), saturates),
            to_byte(uint8_t(reg::kElement<T>), float(pair.y), uint8_t(mode), saturates)};
}

template <class T>
WB_INLINE float2 from_bytes(Pair<T> pair) {
    return float2{from_byte(uint8_t(reg::kElement<T>), pair.x.bits), from_byte(uint8_t(reg::kElement<T>), pair.y.bits)};
}

}  // namespace wbsim::simt

#define WB_ROUNDED(name, From, To, rounding, saturates)                                       \
    WB_YIELDING To name(From value) {                                                         \
        return wbsim::simt::converted<To>(value, wbsim::simt::Rounding::rounding, saturates); \
    }
#define WB_EACH_ROUNDING(name, end, From, To, saturates)   \
    WB_ROUNDED(name##_rn##end, From, To, kEven, saturates) \
    WB_ROUNDED(name##_rz##end, From, To, kZero, saturates) \
    WB_ROUNDED(name##_rd##end, From, To, kDown, saturates) \
    WB_ROUNDED(name##_ru##end, From, To, kUp, saturates)   \
    WB_ROUNDED(name##_rna##end, From, To, kAway, saturates)
#define WB_CONVERSION(name, From, To) WB_EACH_ROUNDING(name, , From, To, false)
#define WB_SATURATING(name, From, To) WB_EACH_ROUNDING(name, _sat, From, To, true)
#define WB_WITH_INTEGERS(name, T)                        \
    WB_CONVERSION(__##name##2##name, T, T)               \
    WB_CONVERSION(__##name##2int, T, int)                \
    WB_CONVERSION(__##name##2uint, T, unsigned)          \
    WB_CONVERSION(__##name##2ll, T, long long)           \
    WB_CONVERSION(__##name##2ull, T, unsigned long long) \
    WB_CONVERSION(__int2##name, int, T)                  \
    WB_CONVERSION(__uint2##name, unsigned, T)            \
    WB_CONVERSION(__ll2##name, long long, T)             \
    WB_CONVERSION(__ull2##name, unsigned long long, T)
WB_WITH_INTEGERS(float, float)
WB_WITH_INTEGERS(half, half)
WB_WITH_INTEGERS(bfloat16, bfloat16_t)
WB_CONVERSION(__float2half, float, half)
WB_SATURATING(__float2half, float, half)
WB_CONVERSION(__float22half2, float2, half2)
WB_SATURATING(__float22half2, float2, half2)
WB_CONVERSION(__float2bfloat16, float, bfloat16_t)
WB_SATURATING(__float2bfloat16, float, bfloat16_t)
WB_CONVERSION(__float22bfloat162, float2, bfloat16x2_t)
WB_SATURATING(__float22bfloat162, float2, bfloat16x2_t)
WB_CONVERSION(__bfloat162half, bfloat16_t, half)
WB_SATURATING(__bfloat162half, bfloat16_t, half)
WB_CONVERSION(__half2bfloat16, half, bfloat16_t)
WB_SATURATING(__int2half, int, half)
WB_SATURATING(__uint2half, unsigned, half)
WB_ROUNDED(__float2half_ro, float, half, kOdd, false)
WB_ROUNDED(__float2half_ro_sat, float, half, kOdd, true)
WB_ROUNDED(__float22half2_ro, float2, half2, kOdd, false)
WB_ROUNDED(__float22half2_ro_sat, float2, half2, kOdd, true)
#undef WB_ROUNDED
#undef WB_EACH_ROUNDING
#undef WB_CONVERSION
#undef WB_SATURATING
#undef WB_WITH_INTEGERS

WB_YIELDING float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
WB_YIELDING float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
WB_YIELDING int __float_as_int(float value) { return __builtin_bit_cast(int, value); }
WB_YIELDING unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }

#define WB_TO_HIFLOAT(name, From, mode)                                               \
    WB_YIELDING hifloat8x2_t name(From x) {                                           \
        return wbsim::simt::to_bytes<hifloat8_t>(x, AscendC::RoundMode::mode, false); \
    }                                                                                 \
    WB_YIELDING hifloat8x2_t name##_sat(From x) {                                     \
        return wbsim::simt::to_bytes<hifloat8_t>(x, AscendC::RoundMode::mode, true);  \
    }
WB_TO_HIFLOAT(__float22hif82_rna, float2, CAST_ROUND)
WB_TO_HIFLOAT(__half22hif82_rna, half2, CAST_ROUND)
#undef WB_TO_HIFLOAT
WB_YIELDING float2 __hif822float2(hifloat8x2_t x) { return wbsim::simt::from_bytes(x); }
WB_YIELDING half2 __hif822half2(hifloat8x2_t x) { return __float22half2_rn(wbsim::simt::from_bytes(x)); }
WB_YIELDING float2 __e4m3x22float2(float8_e4m3x2_t x) { return wbsim::simt::from_bytes(x); }
WB_YIELDING float2 __e5m2x22float2(float8_e5m2x2_t x) { return wbsim::simt::from_bytes(x); }

enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
using __asc_fp8x2_storage_t = unsigned short;
WB_YIELDING __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 x, __asc_saturation_t saturates,
                                                            __asc_fp8_interpretation_t format) {
    using namespace wbsim::simt;
    constexpr AscendC::RoundMode kMode = AscendC::RoundMode::CAST_RINT;
    return format == __ASC_E4M3 ? wbsim::bits_of(to_bytes<float8_e4m3_t>(x, kMode, saturates))
                                : wbsim::bits_of(to_bytes<float8_e5m2_t>(x, kMode, saturates));
}

namespace AscendC::Simt {

enum class SatMode { NO_SAT, SAT };

template <class To, class From, RoundMode kMode, SatMode kSaturation = SatMode::NO_SAT>
WB_INLINE To Cast(From value) {
    using wbsim::simt::Rounding;
    static_assert(kMode != RoundMode::CAST_HYBRID, "Simt::Cast with CAST_HYBRID is not simulated");
    constexpr Rounding kRounding = kMode == RoundMode::CAST_FLOOR                                    ? Rounding::kDown
                                   : kMode == RoundMode::CAST_CEIL                                   ? Rounding::kUp
                                   : kMode == RoundMode::CAST_ROUND                                  ? Rounding::kAway
                                   : kMode == RoundMode::CAST_ODD                                    ? Rounding::kOdd
                                   : kMode == RoundMode::CAST_TRUNC || kMode == RoundMode::CAST_ZERO ? Rounding::kZero
                                                                                                     : Rounding::kEven;
    return wbsim::simt::converted<To>(value, kRounding, kSaturation == SatMode::SAT);
}

}  // namespace AscendC::Simt
