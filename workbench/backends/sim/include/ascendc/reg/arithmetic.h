// Arithmetic, logic, comparison and casts on registers.
#pragma once

#include "ascendc/reg/types.h"

#define WB_TAKES(Name, Register, elements) \
    static_assert(wbsim::reg::holds_one_of<Register>(elements), "Reg::" #Name " does not take this type")

// A mode is a MaskMergeMode, or for some calls the address of a struct that also chooses an algorithm.
#define WB_OF_ONE(Name, op, elements)                                                                           \
    template <class T = DefaultType, auto kMode = MaskMergeMode::ZEROING, class U, class = typename U::ActualT> \
    WB_INLINE void Name(U& dst, U& src, const MaskReg& mask, WB_SITE) {                                         \
        using namespace wbsim::reg;                                                                             \
        WB_TAKES(Name, U, elements);                                                                            \
        compute(code_of<Op::op, U>(WB_CONSTANT(flags_of(kMode))), dst.reg, src.reg, nullptr, 0, &mask, site);   \
    }
#define WB_OF_TWO(Name, op, elements)                                                                           \
    template <class T = DefaultType, auto kMode = MaskMergeMode::ZEROING, class U, class = typename U::ActualT> \
    WB_INLINE void Name(U& dst, U& a, U& b, const MaskReg& mask, WB_SITE) {                                     \
        using namespace wbsim::reg;                                                                             \
        WB_TAKES(Name, U, elements);                                                                            \
        compute(code_of<Op::op, U>(WB_CONSTANT(flags_of(kMode))), dst.reg, a.reg, b.reg, 0, &mask, site);       \
    }
#define WB_AND_SCALAR(Name, op, elements)                                                                            \
    template <class T = DefaultType, class Scalar, MaskMergeMode kMode = MaskMergeMode::ZEROING, class U>            \
    WB_INLINE void Name(U& dst, U& src, Scalar scalar, const MaskReg& mask, WB_SITE) {                               \
        using namespace wbsim::reg;                                                                                  \
        WB_TAKES(Name, U, elements);                                                                                 \
        compute(code_of<Op::op, U>(flags_of(kMode)), dst.reg, src.reg, nullptr, scalar_for<U>(scalar), &mask, site); \
    }
#define WB_SHIFT(Name, op)                                                                                        \
    template <class T = DefaultType, class = DefaultType, MaskMergeMode kMode = MaskMergeMode::ZEROING, class U,  \
              class V>                                                                                            \
    WB_INLINE void Name(U& dst, U& src, V& shifts, const MaskReg& mask, WB_SITE) {                                \
        using namespace wbsim::reg;                                                                               \
        WB_TAKES(Name, U, kWhole);                                                                                \
        static_assert(sizeof(ElementOf<U>) == sizeof(ElementOf<V>), "the shifts are as wide as what they shift"); \
        compute(code_of<Op::op, U>(flags_of(kMode)), dst.reg, src.reg, shifts.reg, 0, &mask, site);               \
    }

namespace wbsim::reg {

template <Op kOp, class U>
WB_INLINE void with_carry(MaskReg& carry, U& dst, U& a, U& b, const MaskReg* carried, const MaskReg& mask, Site site) {
    static_assert(holds_one_of<U>(kElements<int32_t, uint32_t>), "only 32-bit integers have a carry");
    widen_sum(code_of<kOp, U>(), dst.reg, nullptr, &carry, a.reg, b.reg, carried, &mask, site);
}

template <Op kOp, class T = uint8_t>
WB_INLINE void on_masks(MaskReg* dst, MaskReg* second_dst, const MaskReg& a, const MaskReg& b, const MaskReg* mask,
                        Site site, HighLowPart part = {}) {
    combine_masks(code_of<kOp, RegTensor<T>>(0, 0, part), dst, second_dst, &a, &b, mask, site);
}

}  // namespace wbsim::reg

namespace AscendC::Reg {

WB_OF_ONE(Neg, kNeg, kPlain)
WB_OF_ONE(Not, kNot, kPlain)
WB_OF_ONE(Relu, kRelu, kPlain)
WB_OF_ONE(Exp, kExp, kHalfOrFloat)
WB_OF_ONE(Sqrt, kSqrt, kHalfOrFloat)
WB_OF_ONE(Ln, kLn, kHalfOrFloat)
WB_OF_ONE(Log, kLn, kHalfOrFloat)
WB_OF_ONE(Log2, kLog2, kHalfOrFloat)
WB_OF_ONE(Log10, kLog10, kHalfOrFloat)
WB_OF_ONE(Abs, kAbs, kPlain)

WB_OF_TWO(Add, kAdd, kPlain | kComplex)
WB_OF_TWO(Sub, kSub, kPlain | kComplex)
WB_OF_TWO(Mul, kMul, (kPlain & ~kBytewide) | kComplex)
WB_OF_TWO(Div, kDiv, (kWhole & ~kBytewide) | kHalfOrFloat | kComplex)
WB_OF_TWO(Max, kMax, kPlain)
WB_OF_TWO(Min, kMin, kPlain)
WB_OF_TWO(And, kAnd, kAny)
WB_OF_TWO(Or, kOr, kAny)
WB_OF_TWO(Xor, kXor, kAny)
WB_OF_TWO(Prelu, kPrelu, kHalfOrFloat)
WB_OF_TWO(AbsSub, kAbsSub, kHalfOrFloat | kElements<int64_t>)
WB_OF_TWO(FusedAbsSub, kAbsSub, kHalfOrFloat | kElements<int64_t>)
WB_OF_TWO(MulAddDst, kMulAddDst, kPlain & ~kBytewide)
WB_OF_TWO(Mula, kMulAddDst, kPlain & ~kBytewide)
WB_OF_TWO(MulDstAdd, kMulDstAdd, kFloats)
WB_OF_TWO(FusedMulDstAdd, kMulDstAdd, kFloats)

WB_AND_SCALAR(Adds, kAdd, kPlain | kComplex)
WB_AND_SCALAR(Muls, kMul, (kWhole & ~kBytewide) | kHalfOrFloat | kComplex)
WB_AND_SCALAR(Maxs, kMax, kPlain)
WB_AND_SCALAR(Mins, kMin, kPlain)
WB_AND_SCALAR(ShiftLefts, kShiftLeft, kWhole)
WB_AND_SCALAR(ShiftRights, kShiftRight, kWhole)
WB_AND_SCALAR(LeakyRelu, kPrelu, kHalfOrFloat)
WB_AND_SCALAR(Axpy, kMulAddDst, (kHalfOrFloat | kElements<int64_t, uint64_t>))

WB_SHIFT(ShiftLeft, kShiftLeft)
WB_SHIFT(ShiftRight, kShiftRight)

// The modulus of complex numbers.
template <class T = DefaultType, class = DefaultType, MaskMergeMode kMode = MaskMergeMode::ZEROING, class U, class V,
          class = std::enable_if_t<wbsim::reg::holds_one_of<V>(wbsim::reg::kComplex)>>
WB_INLINE void Abs(U& dst, V& src, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    MaskReg packed = mask;
    if (V::REG_NUM == 1) on_masks<Op::kPack>(&packed, nullptr, mask, mask, nullptr, site);
    compute(code_of<Op::kAbs, U, V>(flags_of(kMode)), dst.reg, src.reg, nullptr, 0, &packed, site);
}

template <class T = DefaultType, class U>
WB_INLINE void Mull(U& low, U& high, U& a, U& b, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    WB_TAKES(Mull, U, (kElements<int32_t, uint32_t>));
    widen_sum(code_of<Op::kMull, U>(), low.reg, high.reg, nullptr, a.reg, b.reg, nullptr, &mask, site);
}

template <class T = DefaultType, IndexOrder kOrder = IndexOrder::INCREASE_ORDER, class Scalar, class U>
WB_INLINE void Arange(U& dst, Scalar least, WB_SITE) {
    using namespace wbsim::reg;
    WB_TAKES(Arange, U, kWhole | kHalfOrFloat);
    compute(code_of<Op::kArange, U>(0, kOrder), dst.reg, nullptr, nullptr, scalar_for<U>(least), nullptr, site);
}

template <class T = DefaultType, CMPMODE kMode = CMPMODE::EQ, class U>
WB_INLINE void Compare(MaskReg& dst, U& a, U& b, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    WB_TAKES(Compare, U, kPlain);
    compare(code_of<Op::kCompare, U>(0, kMode), &dst, a.reg, b.reg, 0, &mask, site);
}

template <class T = DefaultType, class = DefaultType, const CastTrait& kTrait = castTrait, class U, class V>
WB_INLINE void Cast(U& dst, V& src, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    static_assert((holds_one_of<U>(kPlain) && holds_one_of<V>(kPlain | kElements<int4x2_t>)) ||
                      (holds_one_of<U>(~(kWhole | kComplex)) && holds_one_of<V>(kFloats)) ||
                      (holds_one_of<U>(kFloats) && holds_one_of<V>(~kComplex)) ||
                      (holds_one_of<U>(kElements<int4x2_t>) && holds_one_of<V>(kElements<int16_t>)),
                  "Reg::Cast does not go between these types");
    constexpr uint8_t kFlags = flags_of(kTrait.mrgMode) | (kTrait.satMode == SatMode::SAT) * Code::kSaturates;
    constexpr RoundMode kRounding = kTrait.roundMode == RoundMode::UNKNOWN ? RoundMode::CAST_NONE : kTrait.roundMode;
    convert(code_of<Op::kCast, U, V>(kFlags, kRounding, WB_CONSTANT(kTrait.layoutMode)), dst.reg, src.reg, 0, &mask,
            site);
}

template <class T = DefaultType, RoundMode kRounding = RoundMode::CAST_NONE,
          MaskMergeMode kMode = MaskMergeMode::ZEROING, class U>
WB_INLINE void Truncate(U& dst, U& src, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    WB_TAKES(Truncate, U, kFloats);
    convert(code_of<Op::kCast, U>(flags_of(kMode), kRounding), dst.reg, src.reg, 0, &mask, site);
}

}  // namespace AscendC::Reg

#undef WB_OF_ONE
#undef WB_OF_TWO
#undef WB_AND_SCALAR
#undef WB_SHIFT
