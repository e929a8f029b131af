// ReduceSum, ReduceMax and ReduceMin: a whole tensor to one value, in the steps that A2 takes. Nearly every form ends
// with the scalar pipe waiting for the result, to store it.
#pragma once

#include "ascendc/reduce.h"

namespace wbsim {

constexpr uint32_t repeats_for(uint32_t count, uint32_t lanes) { return (count + lanes - 1) / lanes; }
constexpr uint32_t in_whole_blocks(uint32_t bytes) { return repeats_for(bytes, 32) * 32; }

// A Composite whose scalar pipe only passes results on, and never branches on one.
struct Reduction {
    WB_INLINE explicit Reduction(Site site) { enter_reduction(site); }
    WB_INLINE ~Reduction() { leave_composite(); }
};

// After the scalar pipe has stored a result.
WB_INLINE void publish_result(Site site) {
    order({kS, kV}, site);
    order({kS, kMte3}, site);
}

// Reduces each repeat into `tmp`, and then those results, until one is left. A maximum or a minimum keeps (value,
// index) pairs in every round, whether the index is wanted or not.
template <Op kOp, class T>
struct Rounds {
    using Tensor = AscendC::LocalTensor<T>;
    using Index = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    static constexpr bool kIsSum = kOp == Op::kWholeReduceSum;
    static constexpr uint32_t kLanes = 256 / sizeof(T), kBlock = kLanes / 8, kWidth = kIsSum ? 1 : 2, kMostRounds = 5;

    Tensor dst, tmp;
    bool with_index;
    Site site;

    void step(const Tensor& to, const Tensor& from, Lanes lanes, int32_t stride = 8) const {
        reduce<kOp, T>(to, from, lanes, 1, 1, stride, site, AscendC::ReduceOrder::ORDER_VALUE_INDEX);
    }

    // One round over `count` pairs. Returns how many it leaves.
    uint32_t round(const Tensor& to, const Tensor& from, uint32_t count) const {
        constexpr uint64_t kValues = 0x5555555555555555;
        const uint32_t full = 2 * count / kLanes, rest = 2 * count % kLanes;
        const uint64_t low = rest >= 64 ? kValues : kValues & ((uint64_t(1) << rest) - 1);
        const uint64_t high = rest > 64 ? kValues & ((uint64_t(1) << (rest - 64)) - 1) : 0;
        if (full) step(to, from, {Lanes::kBits, full, kValues, kLanes > 64 ? kValues : 0});
        if (rest) step(to[2 * full], from[full * kLanes], {Lanes::kBits, 1, low, high});
        barrier(kV, site);
        return full + (rest > 0);
    }

    void store_from(const Tensor& result) const {
        order({kV, kS}, site);
        dst.SetValue(0, result.GetValue(0));
        publish_result(site);
    }

    void finish_sum(uint32_t count) const {
        step(tmp, tmp, {Lanes::kCount, 0, count, 0});
        set_mask({Lanes::kBits, 0, count, 0}, sizeof(T));
        barrier(kV, site);
        count = repeats_for(count, kLanes);
        count == 1 ? store_from(tmp) : step(dst, tmp, {Lanes::kFirst, 1, count, 0});
    }

    void finish_in_place(uint32_t count) const {
        do count = round(tmp, tmp, count);
        while (2 * count > kLanes);
        round(tmp, tmp, count);
        store_from(tmp);
    }

    // Each round goes after the last in `tmp`, and the scalar pipe follows the indices back.
    void finish_with_index(uint32_t count, uint32_t repeat_elements) const {
        Tensor rounds[kMostRounds] = {tmp};
        uint32_t last = 0;
        for (; count > 1; ++last) {
            rounds[last + 1] = rounds[last][in_whole_blocks(2 * count * sizeof(T)) / sizeof(T)];
            count = round(rounds[last + 1], rounds[last], count);
        }
        order({kV, kS}, site);
        const T value = rounds[last].GetValue(0);
        uint32_t position = 0;
        for (uint32_t level = last + 1; level-- > 0;) {
            position = position / 2 * (level ? kLanes : repeat_elements) +
                       rounds[level].template ReinterpretCast<Index>().GetValue(position + 1);
        }
        dst.SetValue(0, value);
        dst.template ReinterpretCast<Index>().SetValue(1, position);
        publish_result(site);
    }

    void over(const Tensor& src, Mask mask, int32_t repeats, int32_t stride) const {
        if (repeats < 0 || repeats > 1 << 16)
            return report_parameter("the count is negative, or far larger than UB", site);
        if (repeats == 0 || (mask.low | mask.high) == 0) return;
        if (repeats == 1) {
            step(with_index ? dst : tmp, src, mask.over<true>(1), stride);
            if (!with_index) store_from(tmp);
            return;
        }
        require_scratch(tmp, in_whole_blocks(repeats * kWidth * sizeof(T)), site);
        for (int32_t done = 0; done < repeats; done += 255)
            step(tmp[done * kWidth], src[done * stride * kBlock],
                 mask.over<true>(repeats - done < 255 ? repeats - done : 255), stride);
        barrier(kV, site);
        kIsSum       ? finish_sum(repeats)
        : with_index ? finish_with_index(repeats, stride * kBlock)
                     : finish_in_place(repeats);
    }

    // The whole repeats, then the tail, then the better of the two.
    void over(const Tensor& src, int32_t count) const {
        const int32_t whole = count / int32_t(kLanes), tail = count % int32_t(kLanes);
        if (count <= int32_t(kLanes)) return over(src, count, count < 0 ? count : 1, 8);
        over(src, kLanes, whole, 8);
        if (tail == 0) return;
        const AscendC::LocalTensor<Index> indices = dst.template ReinterpretCast<Index>();
        order({kV, kS}, site);
        const T first = dst.GetValue(0);
        const Index first_index = with_index ? indices.GetValue(1) : 0;
        over(src[count - tail], tail, 1, 8);
        order({kV, kS}, site);
        const T second = dst.GetValue(0);
        const Index second_index = with_index ? Index(count - tail + indices.GetValue(1)) : 0;
        tmp.SetValue(0, first);
        tmp.SetValue(1, second);
        order({kS, kV}, site);
        over(tmp, 2, 1, 8);
        if (!with_index) return;
        order({kV, kS}, site);
        indices.SetValue(1, indices.GetValue(1) ? second_index : first_index);
        publish_result(site);
    }
};

template <class T>
constexpr bool kIsReducedInRegisters = kIs950 && is_in<T>(kAllIntegers);

namespace reg {
template <AscendC::ReduceType kType, class T>
void reduce_integers(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, uint32_t count,
                     bool with_index, Site site);
}

}  // namespace wbsim

#define WB_REDUCE_EXTREME(Name, kind)                                                                                  \
    template <class T>                                                                                                 \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,               \
                        int32_t count, bool with_index = false, WB_SITE) {                                             \
        if constexpr (wbsim::kIsReducedInRegisters<T>) {                                                               \
            wbsim::reg::reduce_integers<ReduceType::kind>(dst, src, count, with_index, site);                          \
        } else {                                                                                                       \
            wbsim::Reduction reduction(site);                                                                          \
            wbsim::Rounds<wbsim::Op::kWhole##Name, T>{dst, tmp, with_index, site}.over(src, count);                    \
        }                                                                                                              \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,               \
                        wbsim::Mask mask, int32_t repeats, int32_t repeat_stride, bool with_index = false, WB_SITE) {  \
        wbsim::Reduction reduction(site);                                                                              \
        wbsim::Rounds<wbsim::Op::kWhole##Name, T>{dst, tmp, with_index, site}.over(src, mask, repeats, repeat_stride); \
    }

namespace AscendC {

WB_REDUCE_EXTREME(ReduceMax, MAX)
WB_REDUCE_EXTREME(ReduceMin, MIN)

template <class T>
WB_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,
                         wbsim::Mask mask, int32_t repeats, int32_t repeat_stride, WB_SITE) {
    wbsim::Reduction reduction(site);
    wbsim::Rounds<wbsim::Op::kWholeReduceSum, T>{dst, tmp, false, site}.over(src, mask, repeats, repeat_stride);
}

// The sum collects in a register, so `tmp` is unused.
template <class T, bool kIsSetMask = true>
inline void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t count,
                      WB_SITE) {
    if constexpr (wbsim::kIsReducedInRegisters<T>) {
        wbsim::reg::reduce_integers<ReduceType::SUM>(dst, src, count, false, site);
    } else {
        wbsim::Reduction reduction(site);
        if (count == 0) return;
        const wbsim::Lanes lanes{kIsSetMask ? wbsim::Lanes::kCount : wbsim::Lanes::kState, 1, uint32_t(count), 0};
        const uint64_t sum = wbsim::reduce<wbsim::Op::kAccumulate, T>({}, src, lanes, 1, 1, 8, site);
        wbsim::order({wbsim::kV, wbsim::kS}, site);
        dst.SetValue(0, wbsim::from_bits<T>(sum));
        wbsim::publish_result(site);
    }
}

}  // namespace AscendC
