// ReduceSum, ReduceMax and ReduceMin: a whole tensor to one value.
#pragma once

#include "ascendc/reduce.h"

namespace wbsim {

constexpr uint32_t repeats_for(uint32_t count, uint32_t lanes) { return (count + lanes - 1) / lanes; }
constexpr uint32_t in_whole_blocks(uint32_t bytes) { return repeats_for(bytes, 32) * 32; }

// Each repeat's result goes to `tmp`, and those are reduced in turn until one is left. With an index, every round keeps
// (value, index) pairs, and the scalar pipe follows the indices back.
template <Op kOp, class T>
inline void reduce_in_rounds(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                             const AscendC::LocalTensor<T>& tmp, Lanes first, int32_t repeat_stride, bool with_index,
                             Site site) {
    using AscendC::ReduceOrder;
    using Index = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    constexpr uint32_t kLanes = 256 / sizeof(T), kMostRounds = 4;
    constexpr uint64_t kEvenLanes = 0x5555555555555555;
    Composite composite(site);
    const ReduceOrder order = with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE;
    uint32_t results = first.form == Lanes::kCount ? repeats_for(uint32_t(first.low), kLanes) : first.repeats;
    if (results <= 1) return void(reduce<kOp, T>(dst, src, first, 1, 1, repeat_stride, site, order));

    require_scratch(tmp, in_whole_blocks(results * sizeof(T) * (kOp == Op::kWholeReduceSum ? 1 : 2)), site);
    reduce<kOp, T>(tmp, src, first, 1, 1, repeat_stride, site, order);
    if (!with_index) {
        for (; results > kLanes; results = repeats_for(results, kLanes))
            reduce<kOp, T>(tmp, tmp, {Lanes::kCount, 0, results, 0}, 1, 1, 8, site);
        return void(reduce<kOp, T>(dst, tmp, {Lanes::kCount, 0, results, 0}, 1, 1, 8, site));
    }

    AscendC::LocalTensor<T> rounds[kMostRounds] = {tmp};
    uint32_t last = 0;
    for (; results > 1; ++last) {
        const uint32_t full = 2 * results / kLanes, rest = 2 * results % kLanes;
        const uint64_t low = rest >= 64 ? kEvenLanes : kEvenLanes & ((uint64_t(1) << rest) - 1);
        const uint64_t high = rest > 64 ? kEvenLanes & ((uint64_t(1) << (rest - 64)) - 1) : 0;
        const auto& from = rounds[last];
        const auto& to = rounds[last + 1] = from[in_whole_blocks(2 * results * sizeof(T)) / sizeof(T)];
        reduce<kOp, T>(to, from, {Lanes::kBits, full, kEvenLanes, kEvenLanes}, 1, 1, 8, site, order);
        reduce<kOp, T>(to[2 * full], from[full * kLanes], {Lanes::kBits, 1, low, high}, 1, 1, 8, site, order);
        results = full + (rest > 0);
    }
    wbsim::order({kV, kS}, site);
    const T value = rounds[last].GetValue(0);
    uint32_t position = 0;
    for (uint32_t round = last + 1; round-- > 0;) {
        position = position / 2 * kLanes + rounds[round].template ReinterpretCast<Index>().GetValue(position + 1);
    }
    dst.SetValue(0, value);
    dst.template ReinterpretCast<Index>().SetValue(1, position);
    wbsim::order({kS, kV}, site);
    wbsim::order({kS, kMte3}, site);
}

}  // namespace wbsim

#define WB_REDUCE_EXTREME(Name)                                                                                        \
    template <class T>                                                                                                 \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,               \
                        int32_t count, bool with_index = false, WB_SITE) {                                             \
        wbsim::reduce_in_rounds<wbsim::Op::kWhole##Name>(dst, src, tmp, {wbsim::Lanes::kCount, 0, uint32_t(count), 0}, \
                                                         8, with_index, site);                                         \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,               \
                        wbsim::Mask mask, int32_t repeats, int32_t repeat_stride, bool with_index = false, WB_SITE) {  \
        wbsim::reduce_in_rounds<wbsim::Op::kWhole##Name>(dst, src, tmp, mask.over<true>(repeats), repeat_stride,       \
                                                         with_index, site);                                            \
    }

namespace AscendC {

WB_REDUCE_EXTREME(ReduceMax)
WB_REDUCE_EXTREME(ReduceMin)

template <class T>
WB_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,
                         wbsim::Mask mask, int32_t repeats, int32_t repeat_stride, WB_SITE) {
    wbsim::reduce_in_rounds<wbsim::Op::kWholeReduceSum>(dst, src, tmp, mask.over<true>(repeats), repeat_stride, false,
                                                        site);
}

// The sum collects in a register, so `tmp` is unused and the scalar pipe stalls to store it.
template <class T, bool kIsSetMask = true>
inline void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t count,
                      WB_SITE) {
    wbsim::Composite composite(site);
    const wbsim::Lanes lanes{kIsSetMask ? wbsim::Lanes::kCount : wbsim::Lanes::kState, 1, uint32_t(count), 0};
    const uint64_t sum = wbsim::reduce<wbsim::Op::kAccumulate, T>({}, src, lanes, 1, 1, 8, site);
    wbsim::order({wbsim::kV, wbsim::kS}, site);
    dst.SetValue(0, wbsim::from_bits<T>(sum));
    wbsim::order({wbsim::kS, wbsim::kV}, site);
    wbsim::order({wbsim::kS, wbsim::kMte3}, site);
}

}  // namespace AscendC
