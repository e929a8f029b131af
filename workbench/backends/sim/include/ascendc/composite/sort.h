// Sort and TopK over Sort32 and MrgSort. A record is 8 B: a score, then an index. The order is descending and stable.
#pragma once

#include "ascendc/composite/fill.h"
#include "ascendc/composite/rows.h"

// Offsets that the device's TopK has its host work out. Ours needs none of them.
struct TopkTiling {
    int32_t tmpLocalSize = 0, allDataSize = 0, innerDataSize = 0;
    uint32_t sortRepeat = 0;
    int32_t mrgSortRepeat = 0, kAlignFourBytes = 0, kAlignTwoBytes = 0, maskOffset = 0, maskVreducev2FourBytes = 0,
            maskVreducev2TwoBytes = 0, mrgSortSrc1offset = 0, mrgSortSrc2offset = 0, mrgSortSrc3offset = 0,
            mrgSortTwoQueueSrc1Offset = 0, mrgFourQueueTailPara1 = 0, mrgFourQueueTailPara2 = 0, srcIndexOffset = 0;
    uint32_t copyUbToUbBlockCount = 0;
    int32_t topkMrgSrc1MaskSizeOffset = 0, topkNSmallSrcIndexOffset = 0;
    uint32_t vreduceValMask0 = 0, vreduceValMask1 = 0, vreduceIdxMask0 = 0, vreduceIdxMask1 = 0;
    uint16_t vreducehalfValMask0 = 0, vreducehalfValMask1 = 0, vreducehalfValMask2 = 0, vreducehalfValMask3 = 0,
             vreducehalfValMask4 = 0, vreducehalfValMask5 = 0, vreducehalfValMask6 = 0, vreducehalfValMask7 = 0;
};

namespace wbsim {

template <class T>
struct Records {
    static_assert(__NPU_ARCH__ != 2002 || !sizeof(T),
                  "Sort, Extract and TopK use another record format on the 310P, which is not supported");
    using Tensor = AscendC::LocalTensor<T>;
    static constexpr uint32_t kWidth = 8 / sizeof(T);

    // Each round merges fours of sorted lists from one tensor into the other. Gives the one that ends up sorted.
    static Tensor merge_all(Tensor from, Tensor to, uint32_t count) {
        for (uint32_t length = 32; length < count; length *= 4) {
            const uint32_t fours = count / (4 * length), done = fours * 4 * length, left = count - done;
            merge(to, from, length, 4 * length, fours);
            if (left > length) merge(to[done * kWidth], from[done * kWidth], length, left, 1);
            if (left <= length) AscendC::DataCopy(to[done * kWidth], from[done * kWidth], left * kWidth);
            const Tensor merged = to;
            to = from, from = merged;
        }
        return from;
    }

    static void merge(const Tensor& to, const Tensor& from, uint32_t length, uint32_t count, uint32_t repeats) {
        const uint32_t lists = repeats_for(count, length), step = length * kWidth;
        uint16_t lengths[4] = {};
        for (uint32_t list = 0; list < lists; ++list) lengths[list] = uint16_t(least_of(length, count - list * length));
        AscendC::MrgSort<T>(to, {from, from[step], from[2 * step], from[3 * step]},
                            {lengths, false, uint16_t((1 << lists) - 1), repeats});
    }

    // The first `count` scores and indices of each of `rows` groups of 32 records, packed.
    static void split(const Tensor& scores, LocalSpan indices, const Tensor& records, uint32_t rows, uint32_t count) {
        using Words = AscendC::LocalTensor<uint32_t>;
        uint64_t kept;
        AscendC::GatherMask(scores, records, sizeof(T) == 2 ? 3 : 1, true, count * kWidth, {1, rows, 8, 0}, kept);
        AscendC::GatherMask(Words(indices), Words(records.span), 2, true, count * 2, {1, rows, 8, 0}, kept);
    }
};

}  // namespace wbsim

namespace AscendC {

using ::TopkTiling;
namespace tiling {
using ::TopkTiling;
}

template <class T>
WB_INLINE constexpr uint32_t GetSortLen(uint32_t records) {
    return records * 8 / sizeof(T);
}
template <class T>
WB_INLINE constexpr uint32_t GetSortOffset(uint32_t records) {
    return GetSortLen<T>(records);
}

// Sort32 takes scores as they are, so the device only rebinds the handle too.
template <class T>
WB_INLINE void Concat(LocalTensor<T>& scores, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t) {
    scores = src;
}

template <class T, bool kIsFullSort>
inline void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
                 const LocalTensor<T>& tmp, wbsim::Repeats repeats, WB_SITE) {
    wbsim::Composite composite(site);
    Sort32(dst, scores, indices, repeats);
    if (!kIsFullSort || repeats <= 1) return;
    const uint32_t count = repeats * 32;
    wbsim::require_scratch(tmp, count * 8, site);
    const LocalTensor<T> sorted = wbsim::Records<T>::merge_all(dst, tmp, count);
    if (sorted.span.ref.address != dst.span.ref.address) DataCopy(dst, sorted, GetSortLen<T>(count));
}

template <class T>
inline void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& records,
                    int32_t repeats, WB_SITE) {
    static_assert(wbsim::is_in<T>(wbsim::kReals), "Extract takes half or float");
    wbsim::Composite composite(site);
    wbsim::Records<T>::split(scores, indices, records, repeats, 32);
}

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
struct TopKInfo {
    int32_t outter = 1, inner, n;
};

// All `inner` elements of a row take part, so the caller pads it with values that lose. NORMAL goes row by row and pads
// each row of results to 32 B. NSMALL sorts all its rows of 32 at once, and packs the results.
template <class T, bool kHasIndices = false, bool kHasFinished = false, bool kIsReuseSource = false,
          TopKMode kMode = TopKMode::TOPK_NORMAL>
inline void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& positions, const LocalTensor<T>& src,
                 const LocalTensor<int32_t>& given_indices, const LocalTensor<bool>& finished,
                 const LocalTensor<uint8_t>& given, int32_t k, const TopkTiling&, const TopKInfo& shape,
                 bool is_largest = true, WB_SITE) {
    using namespace wbsim;
    static_assert(is_in<T>(kReals), "TopK takes half or float");
    constexpr bool kIsSmall = kMode == TopKMode::TOPK_NSMALL;
    Composite composite(site);
    if (k < 1 || k > shape.n || shape.n > shape.inner || shape.inner % 32 || shape.inner > (kIsSmall ? 32 : 4096))
        return report_parameter(
            "TopK needs 1 <= k <= n <= inner, with inner a multiple of 32 up to 4096 (32 in NSMALL)", site);
    const uint32_t rows = kIsSmall ? shape.outter : 1, count = rows * shape.inner;
    const uint32_t spare_bytes = kIsSmall ? count * 4 * !is_largest + 64 : count * 8;
    const LocalTensor<T> records(scratch(given, count * (kHasIndices ? 8 : 12) + spare_bytes, site));
    const LocalTensor<T> spare = records[GetSortLen<T>(count)];
    const auto indices =
        kHasIndices ? given_indices : spare[spare_bytes / sizeof(T)].template ReinterpretCast<int32_t>();
    if (!kHasIndices) {
        CreateVecIndex(indices, 0, shape.inner);
        over_rows<int32_t>(Op::kCopy, {indices[32].span.ref, 4}, {indices.span.ref, 0}, {}, rows - 1, 32, site);
    }
    const uint32_t value_pitch = in_whole_blocks(k * sizeof(T)) / sizeof(T),
                   index_pitch = kIsSmall ? k : in_whole_blocks(k * 4) / 4;
    for (uint32_t row = 0; row < uint32_t(shape.outter); row += rows) {
        if (!is_largest) Muls(spare, src[row * count], T(-1), count);
        const LocalTensor<T> scores = is_largest ? src[row * count] : spare, best = values[row * value_pitch];
        for (uint32_t done = 0; done < count; done += 255 * 32) {
            Sort32(records[GetSortLen<T>(done)], scores[done], indices[done].template ReinterpretCast<uint32_t>(),
                   least_of((count - done) / 32, 255));
        }
        Records<T>::split(best, positions[row * index_pitch], Records<T>::merge_all(records, spare, shape.inner), rows,
                          k);
        if (!is_largest) Muls(best, best, T(-1), rows * k);
    }
    if constexpr (kHasFinished) {
        order({kV, kS}, site);
        for (int32_t row = 0; row < shape.outter; ++row) {
            if (!finished.GetValue(row)) continue;
            for (int32_t i = 0; i < k; ++i) positions.SetValue(row * index_pitch + i, shape.n);
        }
        order({kS, kV}, site);
    }
}
template <class T, bool kHasIndices = false, bool kHasFinished = false, bool kIsReuseSource = false,
          TopKMode kMode = TopKMode::TOPK_NORMAL>
WB_INLINE void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& positions, const LocalTensor<T>& src,
                    const LocalTensor<int32_t>& indices, const LocalTensor<bool>& finished, int32_t k,
                    const TopkTiling& tiling, const TopKInfo& shape, bool is_largest = true, WB_SITE) {
    TopK<T, kHasIndices, kHasFinished, kIsReuseSource, kMode>(values, positions, src, indices, finished,
                                                              wbsim::hidden_tmp(), k, tiling, shape, is_largest, site);
}

}  // namespace AscendC
