// The 950's loop mode for copies, and its loads of up to five axes (NDDMA).
#pragma once

#include "ascendc/data_copy.h"
#include "wbsim/nested_copies.h"

namespace AscendC {

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

// Strides are in bytes.
struct LoopModeParams {
    WB_INLINE LoopModeParams() {}
    WB_INLINE LoopModeParams(uint32_t inner, uint32_t outer, uint64_t inner_src, uint64_t inner_dst, uint64_t outer_src,
                             uint64_t outer_dst)
        : loop1Size(inner),
          loop2Size(outer),
          loop1SrcStride(inner_src),
          loop1DstStride(inner_dst),
          loop2SrcStride(outer_src),
          loop2DstStride(outer_dst) {}

    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

WB_INLINE void SetLoopModePara(const LoopModeParams& p, DataCopyMVType way, WB_SITE) {
    const bool loads = way == DataCopyMVType::OUT_TO_UB;
    const auto axis = [=](uint32_t size, uint64_t src, uint64_t dst) {
        return wbsim::CopyAxis{size, loads ? src : dst, loads ? dst : src, 0, 0};
    };
    const wbsim::CopyLoops loops = {
        {axis(p.loop1Size, p.loop1SrcStride, p.loop1DstStride), axis(p.loop2Size, p.loop2SrcStride, p.loop2DstStride)}};
    wbsim::set_copy_loops(loads ? wbsim::kMte2 : wbsim::kMte3, &loops, site);
}
WB_INLINE void ResetLoopModePara(DataCopyMVType way, WB_SITE) {
    wbsim::set_copy_loops(way == DataCopyMVType::OUT_TO_UB ? wbsim::kMte2 : wbsim::kMte3, nullptr, site);
}

// A padding that is set here holds for every axis.
struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xffff;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
    bool ascOptimize = false;
};
using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultNdDmaConfig, kDefaultMultiCopyConfig;

// The innermost axis comes first, and all is in elements.
template <uint8_t kRank>
struct MultiCopyLoopInfo {
    static_assert(1 <= kRank && kRank <= 5, "an NDDMA copy has 1 to 5 axes");
    uint64_t loopSrcStride[kRank] = {};
    uint32_t loopDstStride[kRank] = {}, loopSize[kRank] = {};
    uint8_t loopLpSize[kRank] = {}, loopRpSize[kRank] = {};
};
template <class T, uint8_t kRank>
struct MultiCopyParams {
    MultiCopyLoopInfo<kRank> loopInfo;
    T constantValue;
};
template <uint8_t kRank>
using NdDmaLoopInfo = MultiCopyLoopInfo<kRank>;
template <class T, uint8_t kRank>
using NdDmaParams = MultiCopyParams<T, kRank>;

template <class T, uint8_t kRank, const NdDmaConfig& kConfig = kDefaultNdDmaConfig>
inline void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, kRank>& p,
                     WB_SITE) {
    const bool bypass = src.bypass & uint8_t(CacheRwMode::READ);
    constexpr NdDmaConfig kOwn = kConfig;
    wbsim::NdCopy call = {wbsim::kType<T>, sizeof(T), kRank, bypass, kOwn.isNearestValueMode, 0,
                          dst.span.ref,    src.ref,   {}};
    for (int i = 0; i < kRank; ++i) {
        const MultiCopyLoopInfo<kRank>& loop = p.loopInfo;
        const uint32_t left = kOwn.loopLpSize == kOwn.unsetPad ? loop.loopLpSize[i] : kOwn.loopLpSize,
                       right = kOwn.loopRpSize == kOwn.unsetPad ? loop.loopRpSize[i] : kOwn.loopRpSize;
        call.axes[i] = {loop.loopSize[i], loop.loopSrcStride[i] * sizeof(T), loop.loopDstStride[i] * sizeof(T), left,
                        right};
        if (left || right) call.padding_value = wbsim::bits_of(p.constantValue);
    }
    wbsim::copy_nd(call, site);
}

// NDDMA's cache is not simulated: a copy always sees GM as it is.
WB_INLINE void NdDmaDci(WB_SITE) { wbsim::scalar_instruction(site); }

}  // namespace AscendC
