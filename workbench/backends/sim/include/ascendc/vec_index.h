// CreateVecIndex and BilinearInterpolation: basic calls that are a series of other basic calls.
#pragma once

#include "ascendc/shuffle.h"
#include "ascendc/sync.h"

namespace wbsim {

template <class T>
WB_INLINE T index_after(T first, uint32_t steps) {
    static_assert(is_in<T>(kNumbers), "CreateVecIndex takes half, float, int16 or int32");
    using Wide = std::conditional_t<std::is_integral_v<T>, int64_t, float>;
    return T(Wide(first) + Wide(int32_t(steps)));
}

// The scalar pipe writes the first block of a repeat, and the vector pipe adds its way to each next one.
template <class T>
inline void index_first_repeat(const AscendC::LocalTensor<T>& dst, T first, uint32_t lanes, uint32_t block_stride,
                               Site site) {
    constexpr uint32_t kBlock = 32 / sizeof(T);
    for (uint32_t lane = 0; lane < lanes && lane < kBlock; ++lane) dst.SetValue(lane, index_after(first, lane));
    order({kS, kV}, site);
    for (uint32_t lane = kBlock; lane < lanes; lane += kBlock) {
        AscendC::Adds(dst[lane * block_stride], dst[(lane - kBlock) * block_stride], T(int32_t(kBlock)),
                      lanes - lane < kBlock ? lanes - lane : kBlock, 1, {});
        barrier(kV, site);
    }
}

}  // namespace wbsim

namespace AscendC {

template <class T>
inline void CreateVecIndex(const LocalTensor<T>& dst, const T& first, uint32_t count, WB_SITE) {
    constexpr uint32_t kLanes = ONE_REPEAT_BYTE_SIZE / sizeof(T);
    wbsim::Composite composite(site);
    wbsim::index_first_repeat(dst, first, count < kLanes ? count : kLanes, 1, site);
    for (uint32_t done = kLanes; done < count; done += kLanes) {
        Adds(dst[done], dst[done - kLanes], T(int32_t(kLanes)), count - done < kLanes ? count - done : kLanes, 1, {});
        if (count - done >= kLanes) PipeBarrier<PIPE_V>();
    }
}
// Lane j of repeat r gets first + j + r times the lanes of a repeat.
template <class T>
inline void CreateVecIndex(const LocalTensor<T>& dst, const T& first, wbsim::Mask mask, wbsim::Repeats repeats,
                           wbsim::Narrow<uint16_t> block_stride, wbsim::Narrow<uint8_t> repeat_stride, WB_SITE) {
    constexpr uint32_t kBlock = ONE_BLK_SIZE / sizeof(T), kLanes = 8 * kBlock;
    wbsim::Composite composite(site);
    if (repeats == 0) {
        if constexpr (!wbsim::kIsA2) return;
        wbsim::report_not_promised(
            "CreateVecIndex with 0 repeats writes one repeat in A2's header, though the docs say that it writes "
            "nothing",
            site);
    }
    if (mask.form == wbsim::Lanes::kBits) {
        for (uint32_t lane = 0; lane < kLanes; ++lane) {
            if ((lane < 64 ? mask.low : mask.high) >> lane % 64 & 1)
                dst.SetValue(lane / kBlock * block_stride * kBlock + lane % kBlock, wbsim::index_after(first, lane));
        }
        wbsim::order({wbsim::kS, wbsim::kV}, site);
    } else {
        wbsim::index_first_repeat(dst, first, mask.low < kLanes ? uint32_t(mask.low) : kLanes, block_stride, site);
    }
    for (uint32_t repeat = 1; repeat < repeats; ++repeat) {
        Adds(dst[repeat * repeat_stride * kBlock], dst[(repeat - 1) * repeat_stride * kBlock], T(int32_t(kLanes)), mask,
             1, {block_stride, block_stride, 0, 0});
        PipeBarrier<PIPE_V>();
    }
}

// Each of `rows` results is the sum of `terms` repeats of gathered blocks, each times a weight: one for each repeat, or
// with `weighs_blocks` one for each block.
template <class T>
inline void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                  const LocalTensor<uint32_t>& offsets, const LocalTensor<T>& weights, wbsim::Mask mask,
                                  wbsim::Narrow<uint8_t> terms, bool weighs_blocks,
                                  wbsim::Narrow<uint16_t> block_stride, wbsim::Narrow<uint16_t> row_elements,
                                  wbsim::Narrow<uint8_t> rows, const LocalTensor<uint8_t>& tmp, WB_SITE) {
    static_assert(std::is_same_v<T, half>, "BilinearInterpolation takes half");
    constexpr uint32_t kLanes = 128;
    wbsim::Composite composite(site);
    if (terms == 0 || rows == 0 || row_elements < kLanes)
        return wbsim::report_parameter("BilinearInterpolation takes hRepeat and vRepeat from 1, and vROffset from 128",
                                       site);
    const uint32_t repeats = terms * rows;
    wbsim::require_scratch(tmp, repeats * ONE_REPEAT_BYTE_SIZE + weights.GetSize() / 8 * ONE_REPEAT_BYTE_SIZE, site);
    const LocalTensor<T> products = tmp.ReinterpretCast<T>(), spread = products[repeats * kLanes];
    Gatherb(products, src, offsets, repeats, {});
    Brcb(spread, weights, weights.GetSize() / 8, {});
    SetMaskCount();
    SetVectorMask<T, MaskMode::COUNTER>(repeats * kLanes);
    Mul<T, false>(products, spread, products, MASK_PLACEHOLDER, 1, {1, weighs_blocks, 1, 8, weighs_blocks ? 8 : 1, 8});
    SetMaskNorm();
    for (uint32_t row = 0; terms > 1 && row < rows; ++row) {
        const LocalTensor<T> sum = products[row * terms * kLanes];
        Add(sum, sum[kLanes], sum, mask, terms - 1, {1, 1, 1, 0, 8, 0});
    }
    Adds(dst, products, T(0), mask, rows, {block_stride, 1, row_elements / 16, terms * 8});
}

}  // namespace AscendC
