// The scratch of reductions and sorts, and TopK's tiling.
#pragma once

#include "tiling/kernel_structs.h"

#define WB_AXIS_SCRATCH(Name, fold)                                                                              \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern, bool, \
                                         bool reuses, uint32_t& most, uint32_t& least) {                         \
        most = least = wbsim::sizes::axis_reduce_bytes(wbsim::sizes::Fold::fold, pattern == ReducePattern::RA,   \
                                                       wbhost::dim(shape, 0), wbhost::dim(shape, 1),             \
                                                       ge::GetSizeByDataType(type), reuses);                     \
    }

namespace AscendC {

WB_AXIS_SCRATCH(ReduceMax, kExtreme)
WB_AXIS_SCRATCH(ReduceMin, kExtreme)
WB_AXIS_SCRATCH(ReduceAny, kTruth)
WB_AXIS_SCRATCH(ReduceAll, kTruth)
WB_AXIS_SCRATCH(ReduceSum, kSum)
WB_AXIS_SCRATCH(ReduceMean, kSum)
WB_AXIS_SCRATCH(ReduceProd, kProduct)

inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t element_bytes, bool, uint32_t& most, uint32_t& least) {
    most = least = wbsim::sizes::sum_bytes(n, element_bytes);
}
inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t element_bytes, uint32_t sum_bytes, bool, uint32_t& most,
                                 uint32_t& least) {
    most = least = wbsim::sizes::mean_bytes(n, element_bytes, sum_bytes);
}
inline void GetReduceXorSumMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool reuses, uint32_t& most,
                                         uint32_t& least) {
    most = least = wbsim::sizes::xor_sum_bytes(wbhost::RowShape(shape).count(), reuses);
}

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t, uint32_t) { return 0; }
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t count, uint32_t) { return 8 * count; }

// This sizes the 950's form of Sort. Ours needs no scratch, so a tile that just fits here may not on a card.
inline void GetSortMaxMinTmpSize(const ge::Shape&, ge::DataType, ge::DataType, bool, const SortConfig&, uint32_t& most,
                                 uint32_t& least) {
    most = least = 0;
}

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t rows, bool,
                                 bool has_indices, TopKMode mode, bool is_largest, uint32_t, uint32_t& most,
                                 uint32_t& least) {
    most = least = wbsim::sizes::top_k_bytes(inner, rows, has_indices, mode == TopKMode::TOPK_NSMALL, is_largest);
    return true;
}

// The offsets are in elements. The simulator's TopK works them out itself, and a card's reads them.
template <class Tiling>
inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t rows, int32_t k,
                           uint32_t element_bytes, bool has_indices, TopKMode mode, bool is_largest, Tiling& tiling) {
    using namespace wbsim::sizes;
    if (element_bytes == 0) return false;
    const int32_t record = 8 / element_bytes, count = inner * rows;
    tiling::TopkTiling t;
    t.allDataSize = count, t.kAlignFourBytes = round_up(k, 8);
    if (mode == TopKMode::TOPK_NORMAL) {
        t.tmpLocalSize = top_k_bytes(inner, rows, has_indices, false, is_largest) / element_bytes;
        t.innerDataSize = inner * record, t.srcIndexOffset = has_indices ? 0 : 2 * t.innerDataSize;
        t.sortRepeat = inner / 32, t.mrgSortRepeat = t.copyUbToUbBlockCount = inner / 4;
        t.kAlignTwoBytes = round_up(k, 16), t.maskOffset = rows * round_up(k, 32 / element_bytes);
        t.maskVreducev2FourBytes = 2 * k, t.maskVreducev2TwoBytes = 4 * k;
        t.mrgSortSrc1offset = t.mrgSortTwoQueueSrc1Offset = record, t.mrgSortSrc2offset = 2 * record,
        t.mrgSortSrc3offset = 3 * record;
        t.mrgFourQueueTailPara1 = 2 * inner, t.mrgFourQueueTailPara2 = 4 / element_bytes;
    } else {
        t.innerDataSize = count * record, t.maskOffset = rows * k,
        t.topkMrgSrc1MaskSizeOffset = t.innerDataSize + count * !is_largest;
        t.tmpLocalSize = t.topkMrgSrc1MaskSizeOffset + 64 / element_bytes;
        if (!has_indices) t.topkNSmallSrcIndexOffset = t.tmpLocalSize, t.tmpLocalSize += count * 4 / element_bytes;
        // GatherMask's patterns for the first k scores and indices of 32 records.
        uint64_t words = 0;
        uint16_t halves[8] = {};
        for (int32_t i = 0; i < k && i < 32; ++i) words |= 1ull << 2 * i, halves[i / 4] |= 1 << i % 4 * 4;
        t.vreduceIdxMask0 = uint32_t(words << 1), t.vreduceIdxMask1 = uint32_t(words >> 31);
        if (element_bytes == 4)
            t.vreduceValMask0 = uint32_t(words), t.vreduceValMask1 = uint32_t(words >> 32);
        else
            std::memcpy(reinterpret_cast<char*>(&t) + offsetof(tiling::TopkTiling, vreducehalfValMask0), halves,
                        sizeof halves);
    }
    tiling = t;
    return true;
}

}  // namespace AscendC
