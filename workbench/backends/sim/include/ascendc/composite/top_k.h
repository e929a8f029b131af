// TopK. All `inner` elements of a row take part, so the caller pads it with values that lose.
#pragma once

#include "ascendc/composite/arange.h"
#include "ascendc/composite/sizes/reduce.h"
#include "ascendc/composite/sizes/tilings.h"
#include "ascendc/composite/sort.h"

namespace AscendC {

struct TopKInfo {
    int32_t outter = 1, inner, n;
};

}  // namespace AscendC

namespace wbsim::steps {

// Merges lists of 32 in fours while it can, copying each round's result so that both tensors have it. The lists that
// are left then join one at a time, each cut to k. Gives the tensor with the best k.
template <class T>
inline LocalTensor<T> best_records(LocalTensor<T> from, LocalTensor<T> to, uint32_t count, uint32_t k) {
    constexpr uint32_t kWidth = Records<T>::kWidth;
    const DataCopyParams everything{count / 4, 1, 0, 0};
    const auto swap = [&] {
        const LocalTensor<T> merged = to;
        to = from, from = merged;
    };
    uint32_t length = 32;
    DataCopy(to, from, everything);
    for (; 4 * length <= count; length *= 4) {
        Records<T>::merge(to, from, length, 4 * length, count / (4 * length));
        swap();
        DataCopy(to, from, everything);
    }
    for (uint32_t done = length; done < count; done += length, swap()) {
        while (length > count - done) length /= 4;
        const uint16_t lengths[4] = {uint16_t(least_of(done, k)), uint16_t(least_of(length, k))};
        MrgSort<T>(to, {from, from[done * kWidth], from, from}, {lengths, false, 3, 1});
    }
    return from;
}

// NORMAL goes row by row and pads each row of results to 32 B. NSMALL sorts all its rows of 32 at once, packs the
// results, and takes no notice of `finished`.
template <bool kHasIndices, bool kHasFinished, bool kIsSmall, class T>
inline void top_k(Local<T> values, Local<int32_t> positions, Local<T> src, Local<int32_t> given_indices,
                  Local<bool> finished, LocalSpan given, int32_t k, TopKInfo shape, bool is_largest, Site site) {
    static_assert(is_in<T>(kReals), "TopK takes half or float");
    const Call call(site);
    if (!is_allowed(k >= 1 && k <= shape.n && shape.n <= shape.inner && shape.inner % 32 == 0 &&
                        shape.inner <= (kIsSmall ? 32 : 4096),
                    "TopK needs 1 <= k <= n <= inner, with inner a multiple of 32 up to 4096 (32 in NSMALL)"))
        return;
    const uint32_t rows = kIsSmall ? shape.outter : 1, count = rows * shape.inner;
    const uint32_t value_pitch = kIsSmall ? k : round_up(k, kInBlock<T>), index_pitch = kIsSmall ? k : round_up(k, 8);
    keep_apart(first(src, shape.outter * shape.inner), first(values, shape.outter * value_pitch));
    Pieces pieces{scratch(given, top_k_bytes(shape.inner, rows, kHasIndices, kIsSmall, is_largest))};
    const LocalTensor<T> records = pieces.take<T>(GetSortLen<T>(count));
    const LocalTensor<T> spare = pieces.take<T>(kIsSmall ? count * !is_largest : GetSortLen<T>(count));
    const LocalTensor<int32_t> indices = kHasIndices ? given_indices : pieces.take<int32_t>(count);
    reset_mask();
    if (!kHasIndices) {
        Arange(indices, 0, 1, shape.inner);
        down_columns<int32_t>(Op::kCopy, {indices[32], 32}, {indices, 0}, {}, rows - 1, 32);
    }
    for (uint32_t row = 0; row < uint32_t(shape.outter); row += rows) {
        if (!is_largest) Muls(spare, src[row * count], T(-1), int32_t(count));
        const LocalTensor<T> scores = is_largest ? src[row * count] : spare;
        in_stretches(count, 255 * 32, [&](uint32_t done, uint32_t some) {
            Sort32(records[GetSortLen<T>(done)], scores[done], LocalTensor<uint32_t>(indices[done].span), some / 32);
        });
        // The scalar pipe writes the patterns that pick k of each 32.
        if (kIsSmall) wait_for(kV, kS), wait_for(kS, kV);
        Records<T>::split(values[row * value_pitch], positions[row * index_pitch],
                          kIsSmall ? records : best_records(records, spare, count, k), rows, k);
        if (!kHasFinished || kIsSmall) continue;
        const bool is_finished = finished.GetValue(row);
        wait_for(kS, kV);
        if (is_finished) Duplicate(positions[row * index_pitch], shape.n, k);
    }
    if (!is_largest) Muls(values, values, T(-1), int32_t(shape.outter * value_pitch));
}

}  // namespace wbsim::steps

namespace AscendC {

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kHasIndices = false, bool kHasFinished = false,
                                  bool kIsReuseSource = false, TopKMode kMode = TopKMode::TOPK_NORMAL>
                        WB_INLINE void TopK),
                       (wbsim::Local<T> values, wbsim::Local<int32_t> positions, wbsim::Local<T> src,
                        wbsim::Local<int32_t> indices, wbsim::Local<bool> finished),
                       (int32_t k, const TopkTiling&, const TopKInfo& shape, bool is_largest = true, WB_SITE),
                       wbsim::steps::top_k<kHasIndices, kHasFinished, kMode == TopKMode::TOPK_NSMALL>(
                           values, positions, src, indices, finished, tmp, k, shape, is_largest, site))

}  // namespace AscendC
