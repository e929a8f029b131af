// Reductions within each repeat. WholeReduce takes the mask before the repeats, and the others take it after.
#pragma once

#include "ascendc/cast.h"

namespace wbsim {

// `dst_stride` counts results for whole repeats, and groups of results for blocks and pairs.
template <Op kOp, class T>
WB_INLINE uint64_t reduce(LocalSpan dst, LocalSpan src, Lanes lanes, int32_t dst_stride, int32_t block_stride,
                          int32_t repeat_stride, Site site,
                          AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE) {
    if (uint32_t(dst_stride | block_stride | repeat_stride) > UINT16_MAX)
        report_parameter("a reduction's strides are 0 to 65535", site);
    return vector({opcode<kOp, kReals, T>(uint8_t(order)),
                   lanes,
                   {dst.ref, 1, uint16_t(dst_stride)},
                   {src.ref, uint16_t(block_stride), uint16_t(repeat_stride)},
                   {},
                   {},
                   0},
                  site);
}

}  // namespace wbsim

#define WB_WHOLE_REDUCE(Name)                                                                                    \
    template <class T, bool kIsSetMask = true>                                                                   \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, wbsim::Mask mask,                  \
                        wbsim::Repeats repeats, int32_t dst_stride, int32_t block_stride, int32_t repeat_stride, \
                        ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, WB_SITE) {                           \
        wbsim::reduce<wbsim::Op::k##Name, T>(dst, src, mask.over<kIsSetMask>(repeats), dst_stride, block_stride, \
                                             repeat_stride, site, order);                                        \
    }

#define WB_GROUP_REDUCE(Name)                                                                                         \
    template <class T, bool kIsSetMask = true>                                                                        \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, wbsim::Repeats repeats,                 \
                        wbsim::Mask mask, int32_t dst_stride, int32_t block_stride, int32_t repeat_stride, WB_SITE) { \
        wbsim::reduce<wbsim::Op::k##Name, T>(dst, src, mask.over<kIsSetMask>(repeats), dst_stride, block_stride,      \
                                             repeat_stride, site);                                                    \
    }

namespace AscendC {

WB_WHOLE_REDUCE(WholeReduceSum)
WB_WHOLE_REDUCE(WholeReduceMax)
WB_WHOLE_REDUCE(WholeReduceMin)
WB_GROUP_REDUCE(BlockReduceSum)
WB_GROUP_REDUCE(BlockReduceMax)
WB_GROUP_REDUCE(BlockReduceMin)
WB_GROUP_REDUCE(PairReduceSum)

template <class T, bool kIsSetMask = true>
WB_INLINE void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, wbsim::Repeats repeats,
                               wbsim::Mask mask, int32_t /*dstBlkStride*/, int32_t block_stride, int32_t dst_stride,
                               int32_t repeat_stride, WB_SITE) {
    wbsim::reduce<wbsim::Op::kWholeReduceSum, T>(dst, src, mask.over<kIsSetMask>(repeats), dst_stride, block_stride,
                                                 repeat_stride, site);
}

// The newer names, which all take the mask first.
enum class ReduceType : uint8_t { SUM, MAX, MIN };

template <ReduceType kKind, class T, class U, bool kIsSetMask = true>
WB_INLINE void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, wbsim::Mask mask,
                            wbsim::Repeats repeats, int32_t dst_stride, int32_t block_stride, int32_t repeat_stride,
                            ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, WB_SITE) {
    static_assert(std::is_same_v<T, U>, "a reduction keeps its element type");
    wbsim::reduce<wbsim::Op(int(wbsim::Op::kWholeReduceSum) + int(kKind)), T>(
        dst, src, mask.over<kIsSetMask>(repeats), dst_stride, block_stride, repeat_stride, site, order);
}
template <ReduceType kKind, class T, class U, bool kIsSetMask = true>
WB_INLINE void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, wbsim::Mask mask,
                               wbsim::Repeats repeats, int32_t dst_stride, int32_t block_stride, int32_t repeat_stride,
                               WB_SITE) {
    static_assert(std::is_same_v<T, U>, "a reduction keeps its element type");
    wbsim::reduce<wbsim::Op(int(wbsim::Op::kBlockReduceSum) + int(kKind)), T>(
        dst, src, mask.over<kIsSetMask>(repeats), dst_stride, block_stride, repeat_stride, site);
}
template <ReduceType kKind, class T, class U, bool kIsSetMask = true>
WB_INLINE void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, wbsim::Mask mask,
                              wbsim::Repeats repeats, int32_t dst_stride, int32_t block_stride, int32_t repeat_stride,
                              WB_SITE) {
    static_assert(kKind == ReduceType::SUM, "pairs can only be summed");
    PairReduceSum<T, kIsSetMask>(dst, src, repeats, mask, dst_stride, block_stride, repeat_stride, site);
}

// What the last reduction left in a register: the count form of ReduceSum its sum, and a maximum or a minimum its best
// value and that value's index over all repeats.
WB_INLINE int64_t GetReduceRepeatSumSpr(WB_SITE) { return int64_t(wbsim::read_register(wbsim::Register::kSum, site)); }
template <class T>
WB_INLINE T GetReduceRepeatSumSpr(WB_SITE) {
    return wbsim::from_bits<T>(GetReduceRepeatSumSpr(site));
}
template <class T = void, class Bits>
WB_INLINE void GetReduceRepeatMaxMinSpr(Bits& value, Bits& index, WB_SITE) {
    const uint64_t both = wbsim::read_register(wbsim::Register::kExtreme, site);
    value = wbsim::from_bits<Bits>(both), index = wbsim::from_bits<Bits>(both >> 32);
}

// Their older names.
WB_INLINE int64_t GetAccVal(WB_SITE) { return GetReduceRepeatSumSpr(site); }
template <class T>
WB_INLINE T GetAccVal(WB_SITE) {
    return GetReduceRepeatSumSpr<T>(site);
}
template <class T = void, class Bits>
WB_INLINE void GetReduceMaxMinCount(Bits& value, Bits& index, WB_SITE) {
    GetReduceRepeatMaxMinSpr(value, index, site);
}

}  // namespace AscendC
