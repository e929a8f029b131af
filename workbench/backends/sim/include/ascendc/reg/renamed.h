// The other calls that have two names. reg.h includes this once for each.
#include "ascendc/reg/arithmetic.h"

namespace AscendC::Reg {

template <class T = DefaultType, MaskMergeMode = MaskMergeMode::MERGING, class U, class = typename U::ActualT>
WB_INLINE void WB_NAME(Move, Copy)(U& dst, U& src, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    compute(code_of<Op::kMove, U>(Code::kMerges), dst.reg, nullptr, src.reg, 0, &mask, site);
}
template <class T = DefaultType, class U, class = typename U::ActualT>
WB_INLINE void WB_NAME(Move, Copy)(U& dst, U& src, WB_SITE) {
    using namespace wbsim::reg;
    compute(code_of<Op::kMove, U>(), dst.reg, nullptr, src.reg, 0, nullptr, site);
}

template <class T = DefaultType, CMPMODE kMode = CMPMODE::EQ, class U, class Scalar>
WB_INLINE void WB_NAME(Compares, CompareScalar)(MaskReg& dst, U& src, Scalar scalar, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    WB_TAKES(Compares, U, kPlain);
    compare(code_of<Op::kCompare, U>(0, kMode), &dst, src.reg, nullptr, scalar_for<U>(scalar), &mask, site);
}

template <class = DefaultType, class = DefaultType, RegLayout kLayout = RegLayout::ZERO,
          MaskMergeMode kMode = MaskMergeMode::ZEROING, class U, class V>
WB_INLINE void WB_NAME(ExpSub, FusedExpSub)(U& dst, V& a, V& b, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    static_assert(holds_one_of<U>(kElements<float>) && holds_one_of<V>(kHalfOrFloat),
                  "Reg::ExpSub goes from half or float to float");
    compute(code_of<Op::kExpSub, U, V>(flags_of(kMode), 0, kLayout), dst.reg, a.reg, b.reg, 0, &mask, site);
}
template <class = DefaultType, class = DefaultType, class Scalar, RegLayout kLayout = RegLayout::ZERO, class U, class V>
WB_INLINE void WB_NAME(MulsCast, FusedMulsCast)(U& dst, V& src, Scalar scalar, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    static_assert(holds_one_of<U>(kElements<half>) && holds_one_of<V>(kElements<float>),
                  "Reg::MulsCast goes from float to half");
    convert(code_of<Op::kMulsCast, U, V>(0, 0, kLayout), dst.reg, src.reg, float(scalar), &mask, site);
}

template <class T = DefaultType, class U>
WB_INLINE void WB_NAME(Add, AddCarryOut)(MaskReg& carry, U& dst, U& a, U& b, const MaskReg& mask, WB_SITE) {
    wbsim::reg::with_carry<wbsim::reg::Op::kAddCarry>(carry, dst, a, b, nullptr, mask, site);
}
template <class T = DefaultType, class U>
WB_INLINE void WB_NAME(Sub, SubCarryOut)(MaskReg& carry, U& dst, U& a, U& b, const MaskReg& mask, WB_SITE) {
    wbsim::reg::with_carry<wbsim::reg::Op::kSubCarry>(carry, dst, a, b, nullptr, mask, site);
}
template <class T = DefaultType, class U>
WB_INLINE void WB_NAME(AddC, AddCarryOuts)(MaskReg& carry, U& dst, U& a, U& b, const MaskReg& carried,
                                           const MaskReg& mask, WB_SITE) {
    wbsim::reg::with_carry<wbsim::reg::Op::kAddCarry>(carry, dst, a, b, &carried, mask, site);
}
template <class T = DefaultType, class U>
WB_INLINE void WB_NAME(SubC, SubCarryOuts)(MaskReg& carry, U& dst, U& a, U& b, const MaskReg& carried,
                                           const MaskReg& mask, WB_SITE) {
    wbsim::reg::with_carry<wbsim::reg::Op::kSubCarry>(carry, dst, a, b, &carried, mask, site);
}

template <class T = DefaultType, GatherMaskMode kMode = GatherMaskMode::NO_STORE_REG, class U>
WB_INLINE void WB_NAME(Squeeze, GatherMask)(U& dst, U& src, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    const uint8_t flags = kMode == GatherMaskMode::STORE_REG ? Code::kCountsBytes : 0;
    rearrange(code_of<Op::kSqueeze, U>(flags), dst.reg, nullptr, src.reg, nullptr, &mask, site);
}
template <class T = DefaultType, class U>
WB_INLINE void WB_NAME(Unsqueeze, PrefixSum)(U& dst, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    WB_TAKES(Unsqueeze, U, kWhole);
    rearrange(code_of<Op::kUnsqueeze, U>(), dst.reg, nullptr, dst.reg, nullptr, &mask, site);
}

WB_INLINE void WB_NAME(Not, MaskNot)(MaskReg& dst, MaskReg& src, const MaskReg& mask, WB_SITE) {
    wbsim::reg::on_masks<wbsim::reg::Op::kNot>(&dst, nullptr, src, src, &mask, site);
}
WB_INLINE void WB_NAME(And, MaskAnd)(MaskReg& dst, MaskReg& a, MaskReg& b, const MaskReg& mask, WB_SITE) {
    wbsim::reg::on_masks<wbsim::reg::Op::kAnd>(&dst, nullptr, a, b, &mask, site);
}
WB_INLINE void WB_NAME(Or, MaskOr)(MaskReg& dst, MaskReg& a, MaskReg& b, const MaskReg& mask, WB_SITE) {
    wbsim::reg::on_masks<wbsim::reg::Op::kOr>(&dst, nullptr, a, b, &mask, site);
}
WB_INLINE void WB_NAME(Xor, MaskXor)(MaskReg& dst, MaskReg& a, MaskReg& b, const MaskReg& mask, WB_SITE) {
    wbsim::reg::on_masks<wbsim::reg::Op::kXor>(&dst, nullptr, a, b, &mask, site);
}
WB_INLINE void WB_NAME(Select, MaskSel)(MaskReg& dst, MaskReg& a, MaskReg& b, const MaskReg& mask, WB_SITE) {
    wbsim::reg::on_masks<wbsim::reg::Op::kSelect>(&dst, nullptr, a, b, &mask, site);
}
WB_INLINE void WB_NAME(Move, MaskMov)(MaskReg& dst, MaskReg& src, const MaskReg& mask, WB_SITE) {
    wbsim::reg::on_masks<wbsim::reg::Op::kMove>(&dst, nullptr, src, src, &mask, site);
}
WB_INLINE void WB_NAME(Move, MaskMov)(MaskReg& dst, MaskReg& src, WB_SITE) {
    wbsim::reg::on_masks<wbsim::reg::Op::kMove>(&dst, nullptr, src, src, nullptr, site);
}
template <class T>
WB_INLINE void WB_NAME(Interleave, MaskInterleave)(MaskReg& first, MaskReg& second, MaskReg& a, MaskReg& b, WB_SITE) {
    wbsim::reg::on_masks<wbsim::reg::Op::kInterleave, T>(&first, &second, a, b, nullptr, site);
}
template <class T>
WB_INLINE void WB_NAME(DeInterleave, MaskDeInterleave)(MaskReg& even, MaskReg& odd, MaskReg& a, MaskReg& b, WB_SITE) {
    wbsim::reg::on_masks<wbsim::reg::Op::kDeInterleave, T>(&even, &odd, a, b, nullptr, site);
}
template <HighLowPart kPart = HighLowPart::LOWEST>
WB_INLINE void WB_NAME(Pack, MaskPack)(MaskReg& dst, MaskReg& src, WB_SITE) {
    wbsim::reg::on_masks<wbsim::reg::Op::kPack>(&dst, nullptr, src, src, nullptr, site, kPart);
}
template <HighLowPart kPart = HighLowPart::LOWEST>
WB_INLINE void WB_NAME(UnPack, MaskUnPack)(MaskReg& dst, MaskReg& src, WB_SITE) {
    wbsim::reg::on_masks<wbsim::reg::Op::kUnPack>(&dst, nullptr, src, src, nullptr, site, kPart);
}

}  // namespace AscendC::Reg
