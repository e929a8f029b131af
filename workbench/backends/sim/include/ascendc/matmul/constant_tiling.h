// A tiling that is fixed at compile time, in whole or in part.
#pragma once

#include "ascendc/layout.h"
#include "ascendc/matmul/config.h"
#include "ascendc/matmul/planning.h"

// A field of -1 comes from the TCubeTiling that Init is given.
struct MatmulApiStaticTiling {
#define WB_OPEN_FIELD(Type, name) Type name = -1;
    WB_FIELDS_TCubeTiling(WB_OPEN_FIELD)
#undef WB_OPEN_FIELD
        MatmulConfig cfg = CFG_NORM;
};

namespace wbsim::matmul {

constexpr int32_t kL1Bytes = 512 << 10, kL0Bytes = 64 << 10, kL0cBytes = 128 << 10;

template <class T>
constexpr int32_t kBitsOf = std::is_same_v<T, AscendC::int4b_t> ? 4 : 8 * sizeof(T);

WB_INLINE void fix_fields(AscendC::tiling::TCubeTiling&, const MatmulConfig&) {}
WB_INLINE void fix_fields(AscendC::tiling::TCubeTiling& tiling, const MatmulApiStaticTiling& fixed) {
#define WB_FIX_FIELD(Type, name) \
    if (fixed.name != -1) tiling.name = fixed.name;
    WB_FIELDS_TCubeTiling(WB_FIX_FIELD)
#undef WB_FIX_FIELD
}

constexpr void set_base(MatmulApiStaticTiling& t, int32_t m, int32_t n, int32_t k, int32_t bits) {
    t.baseM = m, t.baseN = n, t.baseK = k, t.isBias = t.cfg.enableSetBias;
    t.dbL0A = 2 * m * k * bits / 8 <= kL0Bytes ? 2 : 1, t.dbL0B = 2 * n * k * bits / 8 <= kL0Bytes ? 2 : 1;
}
constexpr void set_shape(MatmulApiStaticTiling& t, int32_t m, int32_t n, int32_t ka, int32_t kb) {
    t.M = t.singleCoreM = m, t.N = t.singleCoreN = n, t.Ka = t.singleCoreK = ka, t.Kb = kb;
    t.iterateOrder = t.shareMode = t.shareUbSize = t.transLength = 0, t.dbL0C = 1;
    t.shareL0CSize = 4 * t.baseM * t.baseN;
}

// The last of a shape's sizes stands for those after it.
template <class Shape, size_t kIndex>
constexpr int32_t kSizeIn =
    std::tuple_element_t<(kIndex < std::tuple_size_v<Shape> ? kIndex : std::tuple_size_v<Shape> - 1), Shape>::value;

}  // namespace wbsim::matmul

namespace AscendC {

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

// The depths are our tiler's, and not those that CANN would choose.
template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t l1_bytes = wbsim::matmul::kL1Bytes) {
    constexpr int32_t kBits = wbsim::matmul::kBitsOf<typename A::T>;
    MatmulApiStaticTiling t;
    t.cfg = config;
    if (!config.basicM || !config.basicN || !config.basicK) return t;
    wbsim::matmul::set_base(t, config.basicM, config.basicN, config.basicK, kBits);
    if (!config.singleCoreM || !config.singleCoreN || !config.singleCoreK) return t;
    wbsim::matmul::set_shape(t, config.singleCoreM, config.singleCoreN, config.singleCoreK, config.singleCoreK);
    const int32_t extras = (4 * config.enableSetBias + 8 * config.enableQuantVector) * t.baseN;
    t.shareL1Size = int32_t(wbsim::matmul::choose_depths(t, kBits, l1_bytes - extras)) + extras;
    return t;
}

// Each shape is a tuple of constants: M, N, and K or Ka and Kb.
template <class A, class B, class C, class Bias, class Single, class InL1, class Base>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t l1_bytes = wbsim::matmul::kL1Bytes) {
    using namespace wbsim::matmul;
    if (!kSizeIn<InL1, 0> || !kSizeIn<InL1, 1> || !kSizeIn<InL1, 2> || !kSizeIn<InL1, 3>)
        return GetMatmulApiTiling<A, B, C, Bias>(config, l1_bytes);
    MatmulApiStaticTiling t;
    t.cfg = config;
    set_base(t, kSizeIn<Base, 0>, kSizeIn<Base, 1>, kSizeIn<Base, 2>, kBitsOf<typename A::T>);
    set_shape(t, kSizeIn<Single, 0>, kSizeIn<Single, 1>, kSizeIn<Single, 2>, kSizeIn<Single, 3>);
    t.stepM = (kSizeIn<InL1, 0> - 1) / t.baseM + 1, t.stepN = (kSizeIn<InL1, 1> - 1) / t.baseN + 1;
    t.stepKa = (kSizeIn<InL1, 2> - 1) / t.baseK + 1, t.stepKb = (kSizeIn<InL1, 3> - 1) / t.baseK + 1;
    t.depthA1 = 2 * t.stepM * t.stepKa, t.depthB1 = 2 * t.stepN * t.stepKb;
    return t;
}

}  // namespace AscendC
