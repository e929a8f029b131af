// The 950's maths on tensors, where a config may choose the algorithm. These need no scratch.
#pragma once

#include "ascendc/composite/passes.h"
#include "ascendc/reg/on_tensors.h"

namespace AscendC {

enum class SinAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
using CosAlgo = SinAlgo;
enum class AtanAlgo { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class ErfAlgo { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class TanhAlgo { INTRINSIC, SUBSECTION_COMPENSATION };
enum class PowerAlgo { INTRINSIC, DOUBLE_FLOAT_TECH };
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };

using SinConfig = AlgorithmConfig<SinAlgo>;
using CosConfig = SinConfig;
using AtanConfig = AlgorithmConfig<AtanAlgo>;
using ErfConfig = AlgorithmConfig<ErfAlgo>;
using TanhConfig = AlgorithmConfig<TanhAlgo>;
using PowerConfig = AlgorithmConfig<PowerAlgo>;
struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = 11;
};

}  // namespace AscendC

namespace wbsim::reg {

// About how many instructions each takes for a register, with its first algorithm and its second (asc-devkit@0da921b,
// impl/adv_api/detail/math).
constexpr uint8_t kMathsSteps[][2] = {{27, 110}, {34, 110}, {90, 31}, {25, 45}, {9, 20}, {26, 200}, {45, 100}};

template <Maths kKind, class T, class Algorithm, class A, class B>
WB_INLINE void maths(Algorithm algorithm, const AscendC::LocalTensor<T>& dst, const A& a, const B& b, uint32_t count,
                     Site site) {
    static_assert(holds_one_of<RegTensor<T>>(kKind == Maths::kPower ? kPlain : kFloats),
                  "this call does not take this element type on this chip");
    const auto step = [=](auto& result, MaskReg& mask, auto& x, auto& y) {
        evaluate(kKind, kMathsSteps[int(kKind)][int(algorithm)], kFormat<RegTensor<T>>, result.reg, x.reg, y.reg, &mask,
                 site);
    };
    over_tensors(dst, count, site, step, operand_for<T, false>(a), operand_for<T, false>(b));
}

}  // namespace wbsim::reg

#define WB_OF_ONE(Name)                                                                                     \
    WB_ELEMENTWISE(Name, (wbsim::Local<T> src), src, (void)tmp;                                             \
                   wbsim::reg::maths<wbsim::reg::Maths::k##Name>(0, dst, src, 0, count, site))              \
    template <class T, bool, const Name##Config& kConfig>                                                   \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, WB_SITE) {    \
        wbsim::reg::maths<wbsim::reg::Maths::k##Name>(WB_CONSTANT(kConfig.algo), dst, src, 0, count, site); \
    }                                                                                                       \
    template <class T, bool, const Name##Config& kConfig>                                                   \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&,  \
                        uint32_t count, WB_SITE) {                                                          \
        wbsim::reg::maths<wbsim::reg::Maths::k##Name>(WB_CONSTANT(kConfig.algo), dst, src, 0, count, site); \
    }
#define WB_OF_TWO(Name)                                                                                   \
    template <class T, bool, const Name##Config& kConfig, class A, class B>                               \
    WB_INLINE void Name(const LocalTensor<T>& dst, const A& a, const B& b, uint32_t count, WB_SITE) {     \
        wbsim::reg::maths<wbsim::reg::Maths::k##Name>(WB_CONSTANT(kConfig.algo), dst, a, b, count, site); \
    }                                                                                                     \
    template <class T, bool, const Name##Config& kConfig, class A, class B>                               \
    WB_INLINE void Name(const LocalTensor<T>& dst, const A& a, const B& b, const LocalTensor<uint8_t>&,   \
                        uint32_t count, WB_SITE) {                                                        \
        wbsim::reg::maths<wbsim::reg::Maths::k##Name>(WB_CONSTANT(kConfig.algo), dst, a, b, count, site); \
    }
#define WB_ROUNDING(Name, mode) \
    WB_ELEMENTWISE(Name, (wbsim::Local<T> src), src, (void)tmp; Truncate<T, RoundMode::mode>(dst, src, count, site))

namespace AscendC {

WB_ROUNDING(Round, CAST_RINT)
WB_ROUNDING(Trunc, CAST_TRUNC)
WB_ROUNDING(Ceil, CAST_CEIL)
WB_ROUNDING(Floor, CAST_FLOOR)
WB_OF_ONE(Sin)
WB_OF_ONE(Cos)
WB_OF_ONE(Atan)
WB_OF_ONE(Erf)
WB_OF_ONE(Tanh)
WB_OF_TWO(Fmod)
WB_OF_TWO(Power)

// Timed as Sin with RADIAN_REDUCTION and a plain Cos, since that one reduction serves both.
template <const SinCosConfig& = kNoReuse, class T>
WB_INLINE void SinCos(const LocalTensor<T>& sines, const LocalTensor<T>& cosines, const LocalTensor<T>& src,
                      uint32_t count, WB_SITE) {
    using namespace wbsim::reg;
    static_assert(wbsim::is_in<T>(wbsim::kTypes<half, float>), "SinCos takes half and float");
    const auto step = [=](auto& sine, auto& cosine, MaskReg& mask, auto& x) {
        evaluate(Maths::kSin, kMathsSteps[int(Maths::kSin)][1], kFormat<RegTensor<T>>, sine.reg, x.reg, x.reg, &mask,
                 site);
        evaluate(Maths::kCos, kMathsSteps[int(Maths::kCos)][0], kFormat<RegTensor<T>>, cosine.reg, x.reg, x.reg, &mask,
                 site);
    };
    into_two(sines, cosines, count, site, step, src);
}
template <const SinCosConfig& = kNoReuse, class T>
WB_INLINE void SinCos(const LocalTensor<T>& sines, const LocalTensor<T>& cosines, const LocalTensor<T>& src,
                      const LocalTensor<uint8_t>&, uint32_t count, WB_SITE) {
    SinCos(sines, cosines, src, count, site);
}

}  // namespace AscendC

#undef WB_ROUNDING
#undef WB_OF_ONE
#undef WB_OF_TWO
