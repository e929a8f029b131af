// The scratch of the elementwise calls: the least that each works in, and the most that it can use.
#pragma once

#include "tiling/kernel_structs.h"

namespace wbhost {

inline void copies_of(wbsim::sizes::Copies copies, const ge::Shape& shape, uint32_t element_bytes, bool reuses,
                      uint32_t& most, uint32_t& least) {
    least = copies.least_bytes(element_bytes, reuses);
    most = std::max(least, copies.of(element_bytes, reuses) * RowShape(shape).count() * element_bytes);
}

}  // namespace wbhost

#define WB_COPIES_OF(Name)                                                                                            \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool reuses, uint32_t& most, \
                                         uint32_t& least) {                                                           \
        wbhost::copies_of(wbsim::sizes::k##Name, shape, element_bytes, reuses, most, least);                          \
    }
#define WB_FACTORS(Name, of_float, of_half)                                                                       \
    inline void Get##Name##TmpBufferFactorSize(uint32_t element_bytes, uint32_t& copies, uint32_t& extra_bytes) { \
        copies = element_bytes == 4 ? of_float : of_half, extra_bytes = 0;                                        \
    }
#define WB_SCRATCH_OF(Name) \
    WB_COPIES_OF(Name) WB_FACTORS(Name, wbsim::sizes::k##Name.wide, wbsim::sizes::k##Name.narrow)
#define WB_NO_SCRATCH(Name)                                                                                          \
    inline void Get##Name##MaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape&, uint32_t, bool, \
                                         uint32_t& most, uint32_t& least) {                                          \
        most = least = 0;                                                                                            \
    }                                                                                                                \
    inline void Get##Name##TmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t, uint32_t& copies, \
                                               uint32_t& extra_bytes) {                                              \
        copies = extra_bytes = 0;                                                                                    \
    }

namespace AscendC {

// clang-format off
WB_SCRATCH_OF(Acos) WB_SCRATCH_OF(Asin) WB_SCRATCH_OF(Asinh) WB_SCRATCH_OF(Atan) WB_SCRATCH_OF(Atanh)
WB_SCRATCH_OF(Ceil) WB_SCRATCH_OF(Cos) WB_SCRATCH_OF(Cosh) WB_SCRATCH_OF(Digamma) WB_SCRATCH_OF(Erf)
WB_SCRATCH_OF(Erfc) WB_SCRATCH_OF(Floor) WB_SCRATCH_OF(Fmod) WB_SCRATCH_OF(Frac) WB_SCRATCH_OF(GeGLU)
WB_SCRATCH_OF(Log) WB_SCRATCH_OF(Log10) WB_SCRATCH_OF(Sign) WB_SCRATCH_OF(Sin) WB_SCRATCH_OF(Sinh)
WB_SCRATCH_OF(Tan) WB_SCRATCH_OF(Tanh) WB_SCRATCH_OF(Trunc) WB_SCRATCH_OF(Xor)
WB_COPIES_OF(Axpy) WB_COPIES_OF(Lgamma) WB_COPIES_OF(Sigmoid)
WB_FACTORS(Acosh, 1, 2) WB_FACTORS(Axpy, 1, 4) WB_FACTORS(Clamp, 1, 1) WB_FACTORS(Exp, 3, 8) WB_FACTORS(Lgamma, 8, 13)
WB_FACTORS(Log2, 0, 2) WB_FACTORS(Mean, 1, 1) WB_FACTORS(SwiGLU, 0, 6)
WB_NO_SCRATCH(Where) WB_NO_SCRATCH(Fma) WB_NO_SCRATCH(Rint) WB_NO_SCRATCH(IsNan) WB_NO_SCRATCH(IsInf)
WB_NO_SCRATCH(LogicalAnd) WB_NO_SCRATCH(LogicalOr) WB_NO_SCRATCH(LogicalXor) WB_NO_SCRATCH(LogicalNot)
WB_NO_SCRATCH(LogicalAnds) WB_NO_SCRATCH(LogicalOrs)
WB_NO_SCRATCH(BitwiseAnd) WB_NO_SCRATCH(BitwiseOr) WB_NO_SCRATCH(BitwiseXor) WB_NO_SCRATCH(BitwiseNot)
    // clang-format on

    inline void GetAcoshMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool, uint32_t& most,
                                      uint32_t& least) {
    wbhost::copies_of(wbsim::sizes::kAcosh, shape, element_bytes, false, most, least);
    most = std::max(most, 256 * element_bytes);
}
// These three count their copies in floats, whatever the source.
inline bool GetExpMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool reuses, uint32_t& most,
                                uint32_t& least) {
    wbhost::copies_of({wbsim::sizes::kExp.of(element_bytes, reuses), 0}, shape, 4, false, most, least);
    return true;
}
inline void GetLog2MaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool, uint32_t& most,
                                 uint32_t& least) {
    wbhost::copies_of({wbsim::sizes::kLog2.of(element_bytes), 0}, shape, 4, false, most, least);
}
inline void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most, uint32_t& least) {
    wbhost::copies_of(wbsim::sizes::kGelu, shape, 4, false, most, least);
}
inline uint32_t GetGeluMinTmpSize(const ge::Shape&, uint32_t) { return wbsim::sizes::kGelu.least_bytes(4); }
inline uint32_t GetGeluMaxTmpSize(const ge::Shape& shape, uint32_t element_bytes) {
    uint32_t most, least;
    GetGeluMaxMinTmpSize(shape, element_bytes, most, least);
    return most;
}

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, uint32_t& most, uint32_t& least,
                                   bool = false) {
    wbhost::copies_of(wbsim::sizes::kSwiGLU, shape, element_bytes, false, most, least);
}
inline void GetReGluMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool, uint32_t& most,
                                  uint32_t& least) {
    wbhost::copies_of(wbsim::sizes::kReGlu, shape, element_bytes, false, most, least);
    if (element_bytes == 4) most = least;
}
inline void GetSiluTmpSize(const ge::Shape&, uint32_t, bool, uint32_t& most, uint32_t& least) { most = least = 0; }
inline void GetSwishTmpSize(const ge::Shape&, uint32_t, bool, uint32_t& most, uint32_t& least) { most = least = 0; }

inline void GetClampMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool, uint32_t& most,
                                  uint32_t& least) {
    least = 256 / element_bytes;
    most = std::max(least, wbhost::RowShape(shape).count());
}

inline void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& shape,
                                  uint32_t element_bytes, bool, uint32_t& most, uint32_t& least) {
    wbhost::copies_of(wbsim::sizes::kRound, shape, element_bytes, false, most, least);
}
inline void GetRoundTmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t element_bytes,
                                        uint32_t& copies, uint32_t& extra_bytes) {
    copies = wbsim::sizes::kRound.of(element_bytes), extra_bytes = 0;
}

inline void GetSinCosMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& shape, uint32_t, bool,
                                   uint32_t& most, uint32_t& least) {
    most = least = 8 * wbhost::RowShape(shape).count() + 32;
}
inline void GetSinCosTmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t element_bytes,
                                         uint32_t& copies, uint32_t& extra_bytes) {
    copies = 8 / element_bytes, extra_bytes = element_bytes == 4 ? 32 : 0;
}

inline void GetPowerTmpBufferFactorSize(bool base_is_tensor, bool exponent_is_tensor, bool is_integer,
                                        uint32_t element_bytes, uint32_t& copies, uint32_t& extra_bytes) {
    copies = wbsim::sizes::power_planes(is_integer, element_bytes, !base_is_tensor || !exponent_is_tensor) * 4 /
             element_bytes;
    extra_bytes = is_integer ? 0 : 256;
}
// A scalar has the shape {1}.
inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool is_integer,
                                  uint32_t element_bytes, bool, uint32_t& most, uint32_t& least) {
    const auto is_tensor = [](const ge::Shape& shape) { return shape.GetDims() != std::vector<int64_t>{1}; };
    uint32_t copies, extra_bytes;
    GetPowerTmpBufferFactorSize(is_tensor(base), is_tensor(exponent), is_integer, element_bytes, copies, extra_bytes);
    least = copies * 64 * element_bytes + extra_bytes;
    most = std::max(least,
                    copies * wbhost::RowShape(is_tensor(base) ? base : exponent).count() * element_bytes + extra_bytes);
}

inline void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool is_last_axis, bool,
                                   uint32_t& most, uint32_t& least) {
    const wbhost::RowShape matrix(shape);
    least = is_last_axis         ? 16 * matrix.columns * (element_bytes == 2 ? 6 : 8)
            : element_bytes == 2 ? 4 * matrix.count()
                                 : 0;
    most = is_last_axis ? least * wbsim::sizes::divide_up(matrix.rows, 16) : least;
}

inline void GetArangeMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }

}  // namespace AscendC
