// Making masks and addresses, and the calls that fill, move or reduce the lanes of a register.
#pragma once

#include "ascendc/reg/arithmetic.h"

namespace AscendC::Reg {

template <class T, MaskPattern kPattern = MaskPattern::ALL, const RegTrait& kTrait = RegTraitNumOne>
WB_INLINE MaskReg CreateMask(WB_SITE) {
    constexpr uint32_t kBits = wbsim::reg::kMaskBits<T, kTrait.REG_NUM>, kAll = wbsim::reg::kBytes / kBits;
    constexpr uint32_t kLanes[] = {kAll, 1, 2, 3, 4, 8, 16, 32, 64, 128, kAll, kAll, kAll / 2, kAll / 4, 0, 0};
    constexpr uint32_t kStep = kPattern == MaskPattern::M3 ? 3 : kPattern == MaskPattern::M4 ? 4 : 1;
    MaskReg mask;
    wbsim::reg::set_lanes(&mask, kBits, kLanes[int(kPattern)], kStep, site);
    return mask;
}

// It takes a register's worth off `left`.
template <class T, const RegTrait& kTrait = RegTraitNumOne>
WB_INLINE MaskReg UpdateMask(uint32_t& left, WB_SITE) {
    constexpr uint32_t kBits = wbsim::reg::kMaskBits<T, kTrait.REG_NUM>, kAll = wbsim::reg::kBytes / kBits;
    MaskReg mask;
    wbsim::reg::set_lanes(&mask, kBits, left, 1, site);
    left -= left < kAll ? left : kAll;
    return mask;
}

template <class T>
WB_INLINE MaskReg MoveMask(WB_SITE) {
    static_assert(SupportBytes<T, 2, 4>(), "MoveMask takes types of 16 and 32 bits");
    MaskReg mask;
    wbsim::reg::expand_bits(&mask, nullptr, sizeof(T), 0, site);
    return mask;
}

template <class T = DefaultType, int16_t kPart, class U>
WB_INLINE void MaskGenWithRegTensor(MaskReg& dst, U& src, WB_SITE) {
    constexpr int kSize = sizeof(typename U::ActualT);
    static_assert((kSize == 2 || kSize == 4) && 0 <= kPart && kPart < 8 * kSize,
                  "MaskGenWithRegTensor takes an offset under 16 for 16-bit types, and under 32 for 32-bit types");
    wbsim::reg::expand_bits(&dst, src.reg, kSize, kPart, site);
}

// Pairs of a loop's index and its stride, outermost first.
template <class T, class... Inner>
WB_INLINE AddrReg CreateAddrReg(uint16_t index, uint32_t stride, Inner... inner) {
    static_assert(sizeof...(inner) <= 6, "an AddrReg follows at most four loops");
    AddrReg address = {0, uint32_t(stride * sizeof(T))};
    if constexpr (sizeof...(inner) > 0) address = CreateAddrReg<T>(inner...);
    address.offset_bytes += uint32_t(index * stride * sizeof(T));
    return address;
}

template <class T = DefaultType, class Scalar, class U, class = typename U::ActualT>
WB_INLINE void Duplicate(U& dst, Scalar scalar, WB_SITE) {
    using namespace wbsim::reg;
    compute(code_of<Op::kMove, U>(), dst.reg, nullptr, nullptr, scalar_for<U>(scalar), nullptr, site);
}
template <class T = DefaultType, MaskMergeMode kMode = MaskMergeMode::ZEROING, class Scalar, class U,
          class = std::enable_if_t<!std::is_same_v<Scalar, U>>>
WB_INLINE void Duplicate(U& dst, Scalar scalar, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    compute(code_of<Op::kMove, U>(flags_of(kMode)), dst.reg, nullptr, nullptr, scalar_for<U>(scalar), &mask, site);
}
template <class T = DefaultType, HighLowPart kLane = HighLowPart::LOWEST, MaskMergeMode kMode = MaskMergeMode::ZEROING,
          class U>
WB_INLINE void Duplicate(U& dst, U& src, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    rearrange(code_of<Op::kBroadcast, U>(flags_of(kMode), 0, kLane), dst.reg, nullptr, src.reg, nullptr, &mask, site);
}

template <class T = DefaultType, class U, class = typename U::ActualT>
WB_INLINE void Select(U& dst, U& where_set, U& elsewhere, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    rearrange(code_of<Op::kSelect, U>(), dst.reg, nullptr, where_set.reg, elsewhere.reg, &mask, site);
}
template <class T = DefaultType, class U, class = typename U::ActualT>
WB_INLINE void Interleave(U& first, U& second, U& a, U& b, WB_SITE) {
    using namespace wbsim::reg;
    rearrange(code_of<Op::kInterleave, U>(), first.reg, second.reg, a.reg, b.reg, nullptr, site);
}
template <class T = DefaultType, class U, class = typename U::ActualT>
WB_INLINE void DeInterleave(U& even, U& odd, U& a, U& b, WB_SITE) {
    using namespace wbsim::reg;
    rearrange(code_of<Op::kDeInterleave, U>(), even.reg, odd.reg, a.reg, b.reg, nullptr, site);
}
template <class T = DefaultType, class = DefaultType, HighLowPart kPart = HighLowPart::LOWEST, class U, class V,
          class = typename U::ActualT>
WB_INLINE void Pack(U& dst, V& src, WB_SITE) {
    using namespace wbsim::reg;
    static_assert(2 * sizeof(ElementOf<U>) == sizeof(ElementOf<V>), "Pack halves the width of integers");
    rearrange(code_of<Op::kPack, U, V>(0, 0, kPart), dst.reg, nullptr, src.reg, nullptr, nullptr, site);
}
template <class T = DefaultType, class = DefaultType, HighLowPart kPart = HighLowPart::LOWEST, class U, class V,
          class = typename U::ActualT>
WB_INLINE void UnPack(U& dst, V& src, WB_SITE) {
    using namespace wbsim::reg;
    static_assert(sizeof(ElementOf<U>) == 2 * sizeof(ElementOf<V>), "UnPack doubles the width of integers");
    rearrange(code_of<Op::kUnPack, U, V>(0, 0, kPart), dst.reg, nullptr, src.reg, nullptr, nullptr, site);
}
template <class T = DefaultType, class = DefaultType, class U, class V, class = typename U::ActualT>
WB_INLINE void Gather(U& dst, U& src, V& indices, WB_SITE) {
    using namespace wbsim::reg;
    static_assert(sizeof(ElementOf<U>) == sizeof(ElementOf<V>), "the indices are as wide as the elements");
    rearrange(code_of<Op::kPermute, U>(), dst.reg, nullptr, src.reg, indices.reg, nullptr, site);
}

template <ReduceType kType = ReduceType::SUM, class T = DefaultType, class = DefaultType,
          MaskMergeMode = MaskMergeMode::ZEROING, class U, class V>
WB_INLINE void Reduce(U& dst, const V& src, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    WB_TAKES(Reduce, V, (kWhole & ~kBytewide) | kHalfOrFloat);
    reduce(code_of<Op::kReduce, U, V>(0, kType), dst.reg, src.reg, &mask, site);
}
template <ReduceType kType = ReduceType::SUM, class T = DefaultType, class = DefaultType,
          MaskMergeMode = MaskMergeMode::ZEROING, class U, class V>
WB_INLINE void ReduceDataBlock(U& dst, const V& src, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    WB_TAKES(ReduceDataBlock, V, (kHalfOrFloat | kElements<int16_t, uint16_t, int32_t, uint32_t>));
    reduce(code_of<Op::kReduceBlocks, U, V>(0, kType), dst.reg, src.reg, &mask, site);
}
template <ReduceType kType, class T, MaskMergeMode, class U>
WB_INLINE void ReduceDataBlock(U& dst, const U& src, const MaskReg& mask, WB_SITE) {
    ReduceDataBlock<kType>(dst, src, mask, site);
}
template <PairReduce = PairReduce::SUM, class T = DefaultType, MaskMergeMode = MaskMergeMode::ZEROING, class U>
WB_INLINE void PairReduceElem(U& dst, const U& src, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    WB_TAKES(PairReduceElem, U, kHalfOrFloat);
    reduce(code_of<Op::kReducePairs, U>(), dst.reg, src.reg, &mask, site);
}
template <class T = DefaultType, class = DefaultType, HistogramsBinType kBins, HistogramsType kType, class U, class V>
WB_INLINE void Histograms(V& bins, U& src, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    static_assert(sizeof(ElementOf<U>) == 1 && sizeof(ElementOf<V>) == 2, "Histograms counts uint8 into uint16");
    reduce(code_of<Op::kHistogram, V, U>(0, kType, kBins), bins.reg, src.reg, &mask, site);
}

// The names from before the kind of reduction became a parameter.
#define WB_REDUCTION(Name, call)                                              \
    template <class... Types, class U, class V>                               \
    WB_INLINE void Name(U& dst, const V& src, const MaskReg& mask, WB_SITE) { \
        call(dst, src, mask, site);                                           \
    }                                                                         \
    template <class T, MaskMergeMode, class U>                                \
    WB_INLINE void Name(U& dst, const U& src, const MaskReg& mask, WB_SITE) { \
        call(dst, src, mask, site);                                           \
    }
WB_REDUCTION(ReduceSum, Reduce<ReduceType::SUM>)
WB_REDUCTION(ReduceMax, Reduce<ReduceType::MAX>)
WB_REDUCTION(ReduceMin, Reduce<ReduceType::MIN>)
WB_REDUCTION(ReduceSumWithDataBlock, ReduceDataBlock<ReduceType::SUM>)
WB_REDUCTION(ReduceMaxWithDataBlock, ReduceDataBlock<ReduceType::MAX>)
WB_REDUCTION(ReduceMinWithDataBlock, ReduceDataBlock<ReduceType::MIN>)
WB_REDUCTION(PairReduceSum, PairReduceElem)
#undef WB_REDUCTION

}  // namespace AscendC::Reg
