// The extreme values of each element type.
#pragma once

#include <limits>

#include "ascendc/elementwise.h"

namespace AscendC {

template <class T>
class NumericLimits {
    static constexpr T choose(T (*built_in)(), uint16_t of_half, uint16_t of_bfloat) {
        if constexpr (wbsim::is_in<T>(wbsim::kTypes<half, bfloat16_t>)) {
            return __builtin_bit_cast(T, wbsim::kType<T> == wbsim::Type::kF16 ? of_half : of_bfloat);
        } else {
            return built_in();
        }
    }

  public:
#define WB_LIMIT(Name, name, of_half, of_bfloat)                                                             \
    WB_INLINE static constexpr T Name() { return choose(std::numeric_limits<T>::name, of_half, of_bfloat); } \
    WB_INLINE static void Name(const LocalTensor<T>& dst, uint32_t count, WB_SITE) {                         \
        Duplicate(dst, Name(), count, site);                                                                 \
    }
    WB_LIMIT(Max, max, 0x7bff, 0x7f7f)
    WB_LIMIT(Lowest, lowest, 0xfbff, 0xff7f)
    WB_LIMIT(Min, min, 0x0400, 0x0080)
    WB_LIMIT(Infinity, infinity, 0x7c00, 0x7f80)
    WB_LIMIT(QuietNaN, quiet_NaN, 0x7e00, 0x7fc0)
    WB_LIMIT(SignalingNaN, signaling_NaN, 0x7d00, 0x7fa0)
    WB_LIMIT(DeNormMin, denorm_min, 1, 1)
#undef WB_LIMIT
    WB_INLINE static constexpr T NegativeInfinity() {
        return choose([] { return T(-float(std::numeric_limits<T>::infinity())); }, 0xfc00, 0xff80);
    }
    WB_INLINE static void NegativeInfinity(const LocalTensor<T>& dst, uint32_t count, WB_SITE) {
        Duplicate(dst, NegativeInfinity(), count, site);
    }
};

}  // namespace AscendC
