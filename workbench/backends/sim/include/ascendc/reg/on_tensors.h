// The calls on tensors that only the 950 has. Each is one vector function.
#pragma once

#include "ascendc/limits.h"
#include "ascendc/reg/tensor_loop.h"

namespace AscendC {

struct BinaryDefaultType {};
// Which of two tensors gives just its first element.
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;

template <class Algorithm>
struct AlgorithmConfig {
    Algorithm algo = {};
};
using ExpConfig = AlgorithmConfig<ExpAlgo>;
using LnConfig = ExpConfig;
using DivConfig = AlgorithmConfig<DivAlgo>;
using SqrtConfig = AlgorithmConfig<SqrtAlgo>;

// These calls need no scratch, so the option has no effect.
struct ReuseConfig {
    bool isReuseSource = false;
};
inline constexpr ReuseConfig kNoReuse;
using FmaConfig = ReuseConfig;
using RintConfig = ReuseConfig;
using IsNanConfig = ReuseConfig;
using IsInfConfig = ReuseConfig;
using IsFiniteConfig = ReuseConfig;
using ClampConfig = ReuseConfig;
using SinCosConfig = ReuseConfig;
using LogicalAndConfig = ReuseConfig;
using LogicalOrConfig = ReuseConfig;
using LogicalXorConfig = ReuseConfig;
using LogicalNotConfig = ReuseConfig;
using BitwiseAndConfig = ReuseConfig;
using BitwiseOrConfig = ReuseConfig;
using BitwiseXorConfig = ReuseConfig;
using BitwiseNotConfig = ReuseConfig;

struct LogicalAndsConfig {
    bool isReuseSource = false;
    int8_t scalarTensorIndex = 1;
};
using LogicalOrsConfig = LogicalAndsConfig;
inline constexpr LogicalAndsConfig kSecondIsScalar;

}  // namespace AscendC

namespace wbsim::reg {

template <class T>
constexpr bool kIsTensor = false;
template <class T>
constexpr bool kIsTensor<AscendC::LocalTensor<T>> = true;

template <class T, bool kIsFirstOnly, class Operand>
WB_INLINE auto operand_for(const Operand& operand) {
    if constexpr (!kIsTensor<Operand>) {
        return T(operand);
    } else if constexpr (kIsFirstOnly) {
        return FirstOf<T>{operand};
    } else {
        return operand;
    }
}

// Either side may be a scalar, or a tensor that holds one.
template <Op kOp, int kScalarSide, class T, class A, class B>
WB_INLINE void with_scalar(const AscendC::LocalTensor<T>& dst, const A& a, const B& b, uint32_t count, Site site) {
    const auto step = [=](auto& result, MaskReg& mask, auto& x, auto& y) {
        compute(code_of<kOp, RegTensor<T>>(), result.reg, x.reg, y.reg, 0, &mask, site);
    };
    over_tensors(dst, count, site, step, operand_for < T, kIsTensor<B> && kScalarSide == 0 > (a), operand_for < T,
                 kIsTensor<A> && kScalarSide == 1 > (b));
}

// 1 where `test` leaves the mask on, and 0 elsewhere.
template <class T, class Test, class... Operands>
WB_INLINE void truth_of(const AscendC::LocalTensor<T>& dst, uint32_t count, Site site, Test test,
                        const Operands&... operands) {
    const auto step = [=](auto& result, MaskReg& mask, auto&... values) {
        MaskReg holds;
        test(holds, mask, values...);
        Duplicate(result, 1, holds, site);
    };
    over_tensors(dst, count, site, step, operands...);
}

template <AscendC::CMPMODE kMode, class T, class U>
WB_INLINE void compare_with_infinity(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src,
                                     uint32_t count, Site site) {
    const auto test = [=](MaskReg& holds, MaskReg& mask, auto& x) {
        Abs(x, x, mask, site);
        Compares<U, kMode>(holds, x, AscendC::NumericLimits<U>::Infinity(), mask, site);
    };
    truth_of(dst, count, site, test, src);
}

template <Op kOp, class T, class A, class B>
WB_INLINE void logical(const AscendC::LocalTensor<T>& dst, const A& a, const B& b, uint32_t count, Site site) {
    const auto test = [=](MaskReg& holds, MaskReg& mask, auto& x, auto& y) {
        MaskReg other;
        Compares<DefaultType, AscendC::CMPMODE::NE>(holds, x, 0, mask, site);
        Compares<DefaultType, AscendC::CMPMODE::NE>(other, y, 0, mask, site);
        on_masks<kOp>(&holds, nullptr, holds, other, &mask, site);
    };
    truth_of(dst, count, site, test, a, b);
}

template <Op kOp, int kScalarSide, class T, class A, class B>
WB_INLINE void logical_with_scalar(const AscendC::LocalTensor<T>& dst, const A& a, const B& b, uint32_t count,
                                   Site site) {
    using U = typename LanesOf<std::conditional_t<kIsTensor<A>, A, B>>::Type;
    const auto as_lanes = [](const auto& operand) {
        if constexpr (kIsTensor<std::decay_t<decltype(operand)>>) {
            return operand.template ReinterpretCast<U>();
        } else {
            return U(operand);
        }
    };
    logical<kOp>(dst, operand_for<U, (kIsTensor<B> && kScalarSide == 0)>(as_lanes(a)),
                 operand_for<U, (kIsTensor<A> && kScalarSide == 1)>(as_lanes(b)), count, site);
}

template <class T, class U>
WB_INLINE void cast_bytes(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src,
                          AscendC::RoundMode mode, uint32_t count, Site site) {
    static_assert(!holds_one_of<RegTensor<T>>(kFourBits) && !holds_one_of<RegTensor<U>>(kFourBits),
                  "Cast of tensors of 4-bit floats is not simulated yet: use Reg::Cast");
    const auto step = [=](auto& result, MaskReg& mask, auto& x) {
        convert(code_of<Op::kCast, RegTensor<T>, RegTensor<U>>(0, mode), result.reg, x.reg, 0, &mask, site);
    };
    over_tensors(dst, count, site, step, src);
}

}  // namespace wbsim::reg

// Where A2 has the call too, its form takes a scalar of the tensor's own type, and this one any other.
#define WB_EITHER_SIDE(Name, op, is_new)                                                                              \
    template <class = BinaryDefaultType, bool kIsSetMask = true, const BinaryConfig& kConfig = DEFAULT_BINARY_CONFIG, \
              class T, class A, class B, class = std::enable_if_t<is_new || !std::is_same_v<B, T>>>                   \
    WB_INLINE void Name(const LocalTensor<T>& dst, const A& a, const B& b, int32_t count, WB_SITE) {                  \
        if constexpr (is_new || wbsim::reg::kIsTensor<B>) {                                                           \
            wbsim::reg::with_scalar<wbsim::reg::Op::op, kConfig.scalarTensorIndex>(dst, a, b, count, site);           \
        } else {                                                                                                      \
            Name<T, kIsSetMask>(dst, a, T(b), count, site);                                                           \
        }                                                                                                             \
    }
#define WB_OF_TENSORS(Name, call)                                                                                    \
    template <const ReuseConfig& = kNoReuse, class T, class U>                                                       \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, uint32_t count, \
                        WB_SITE) {                                                                                   \
        call;                                                                                                        \
    }
#define WB_OF_TENSOR(Name, call)                                                                         \
    template <const ReuseConfig& = kNoReuse, class T, class U>                                           \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& a, uint32_t count, WB_SITE) {   \
        call;                                                                                            \
    }                                                                                                    \
    template <const ReuseConfig& = kNoReuse, class T, class U>                                           \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<uint8_t>&, \
                        uint32_t count, WB_SITE) {                                                       \
        call;                                                                                            \
    }
#define WB_LOGICAL_WITH_SCALAR(Name, op)                                                                        \
    template <const LogicalAndsConfig& kConfig = kSecondIsScalar, class T, class A, class B>                    \
    WB_INLINE void Name(const LocalTensor<T>& dst, const A& a, const B& b, uint32_t count, WB_SITE) {           \
        wbsim::reg::logical_with_scalar<wbsim::reg::Op::op, kConfig.scalarTensorIndex>(dst, a, b, count, site); \
    }
// A lambda for `over_tensors`, whose operands are the pack `x`.
#define WB_STEP(...) [=](auto& result, Reg::MaskReg& mask, auto&... x) { __VA_ARGS__(result, x..., mask, site); }

namespace AscendC {

WB_EITHER_SIDE(Adds, kAdd, false)
WB_EITHER_SIDE(Muls, kMul, false)
WB_EITHER_SIDE(Maxs, kMax, false)
WB_EITHER_SIDE(Mins, kMin, false)
WB_EITHER_SIDE(Subs, kSub, true)
WB_EITHER_SIDE(Divs, kDiv, true)
WB_EITHER_SIDE(Ands, kAnd, true)
WB_EITHER_SIDE(Ors, kOr, true)

WB_OF_TENSORS(LogicalAnd, wbsim::reg::logical<wbsim::reg::Op::kAnd>(dst, a, b, count, site))
WB_OF_TENSORS(LogicalOr, wbsim::reg::logical<wbsim::reg::Op::kOr>(dst, a, b, count, site))
WB_OF_TENSORS(LogicalXor, wbsim::reg::logical<wbsim::reg::Op::kXor>(dst, a, b, count, site))
WB_LOGICAL_WITH_SCALAR(LogicalAnds, kAnd)
WB_LOGICAL_WITH_SCALAR(LogicalOrs, kOr)
WB_OF_TENSORS(BitwiseAnd, wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::And), a, b))
WB_OF_TENSORS(BitwiseOr, wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::Or), a, b))
WB_OF_TENSORS(BitwiseXor, wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::Xor), a, b))
WB_OF_TENSORS(Prelu, wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::Prelu), a, b))
WB_OF_TENSORS(AbsSub, wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::AbsSub), a, b))
WB_OF_TENSORS(ExpSub, wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::ExpSub), a, b))

WB_OF_TENSOR(BitwiseNot, wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::Not), a))
WB_OF_TENSOR(Rint, wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::Truncate<T, RoundMode::CAST_RINT>), a))
WB_OF_TENSOR(IsInf, wbsim::reg::compare_with_infinity<CMPMODE::EQ>(dst, a, count, site))
WB_OF_TENSOR(IsFinite, wbsim::reg::compare_with_infinity<CMPMODE::LT>(dst, a, count, site))
WB_OF_TENSOR(IsNan, wbsim::reg::truth_of(dst, count, site, WB_STEP(Reg::Compare<U, CMPMODE::NE>), a, a))
WB_OF_TENSOR(LogicalNot, wbsim::reg::truth_of(dst, count, site, WB_STEP(Reg::Compare), a,
                                              typename wbsim::reg::LanesOf<LocalTensor<U>>::Type(0)))

template <class T>
WB_INLINE void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, WB_SITE) {
    wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::Neg), src);
}
template <class T, bool = true>
WB_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, WB_SITE) {
    wbsim::reg::over_tensors(
        dst, count, site, [](auto& result, Reg::MaskReg&, auto& x) { result = x; }, src);
}
template <class T, RoundMode kMode>
WB_INLINE void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, WB_SITE) {
    wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::Truncate<T, kMode>), src);
}
template <class T>
WB_INLINE void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& first, int32_t count, WB_SITE) {
    const auto step = [](auto& result, Reg::MaskReg&, auto& x) { result = x; };
    wbsim::reg::over_tensors(dst, count, site, step, wbsim::reg::FirstOf<T>{first});
}
template <const FmaConfig& = kNoReuse, class T>
WB_INLINE void Fma(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,
                   const LocalTensor<T>& addend, uint32_t count, WB_SITE) {
    const auto step = [=](auto& result, Reg::MaskReg& mask, auto& x, auto& y, auto& z) {
        Reg::MulAddDst(result = z, x, y, mask, site);
    };
    wbsim::reg::over_tensors(dst, count, site, step, a, b, addend);
}
template <class T>
WB_INLINE void Mull(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& a,
                    const LocalTensor<T>& b, uint32_t count, WB_SITE) {
    const auto step = [=](auto& lower, auto& upper, Reg::MaskReg& mask, auto& x, auto& y) {
        Reg::Mull(lower, upper, x, y, mask, site);
    };
    wbsim::reg::into_two(low, high, count, site, step, a, b);
}

// Each of the two operands in the middle is a tensor or a scalar.
template <class T, class A, class B>
WB_INLINE void Where(const LocalTensor<T>& dst, const A& a, const B& b, const LocalTensor<bool>& condition,
                     uint32_t count, WB_SITE) {
    using namespace wbsim::reg;
    using U = typename LanesOf<LocalTensor<T>>::Type;
    const auto step = [=](auto& result, MaskReg& mask, auto& x, auto& y, auto& truths) {
        MaskReg holds;
        Reg::Compares<uint8_t, CMPMODE::NE>(holds, truths, 0, mask, site);
        Reg::Select(result, x, y, holds, site);
    };
    over_tensors(dst, count, site, step, operand_for<U, false>(a), operand_for<U, false>(b), condition);
}
template <const ClampConfig& = kNoReuse, class T, class A, class B>
WB_INLINE void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const A& least, const B& most,
                     uint32_t count, WB_SITE) {
    using namespace wbsim::reg;
    const auto step = [=](auto& result, MaskReg& mask, auto& x, auto& low, auto& high) {
        Reg::Max(result, x, low, mask, site);
        Reg::Min(result, result, high, mask, site);
    };
    over_tensors(dst, count, site, step, src, operand_for<T, false>(least), operand_for<T, false>(most));
}

// With a choice of algorithm.
template <ExpAlgo kAlgo>
inline constexpr Reg::ExpSpecificMode kExpMode = {Reg::MaskMergeMode::ZEROING, kAlgo};
template <DivAlgo kAlgo>
inline constexpr Reg::DivSpecificMode kDivMode = {Reg::MaskMergeMode::ZEROING, false, kAlgo};
template <SqrtAlgo kAlgo>
inline constexpr Reg::SqrtSpecificMode kSqrtMode = {Reg::MaskMergeMode::ZEROING, false, kAlgo};

template <class T, const ExpConfig& kConfig>
WB_INLINE void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, WB_SITE) {
    wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::Exp<T, &kExpMode<kConfig.algo>>), src);
}
template <class T, const LnConfig& kConfig>
WB_INLINE void Ln(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, WB_SITE) {
    wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::Ln<T, &kExpMode<kConfig.algo>>), src);
}
template <class T, const SqrtConfig& kConfig>
WB_INLINE void Sqrt(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, WB_SITE) {
    wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::Sqrt<T, &kSqrtMode<kConfig.algo>>), src);
}
template <class T, const DivConfig& kConfig>
WB_INLINE void Div(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, int32_t count,
                   WB_SITE) {
    wbsim::reg::over_tensors(dst, count, site, WB_STEP(Reg::Div<T, &kDivMode<kConfig.algo>>), a, b);
}

// To and from the 8-bit floats.
template <wbsim::reg::Element kSmall, class U>
WB_INLINE void Cast(const LocalTensor<wbsim::Byte<kSmall>>& dst, const LocalTensor<U>& src, RoundMode mode,
                    uint32_t count, WB_SITE) {
    wbsim::reg::cast_bytes(dst, src, mode, count, site);
}
template <class T, wbsim::reg::Element kSmall>
WB_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<wbsim::Byte<kSmall>>& src, RoundMode mode,
                    uint32_t count, WB_SITE) {
    wbsim::reg::cast_bytes(dst, src, mode, count, site);
}

}  // namespace AscendC

#undef WB_EITHER_SIDE
#undef WB_OF_TENSORS
#undef WB_OF_TENSOR
#undef WB_LOGICAL_WITH_SCALAR
#undef WB_STEP
