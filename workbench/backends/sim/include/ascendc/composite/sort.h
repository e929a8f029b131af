// Sort, over Sort32 and MrgSort. A record is 8 B: a score, then an index. The order is descending and stable.
#pragma once

#include "ascendc/composite/steps.h"

namespace wbsim::steps {

template <class T>
struct Records {
    static_assert(__NPU_ARCH__ != 2002 || !sizeof(T),
                  "Sort, Extract and TopK use another record format on the 310P, which is not supported");
    using Tensor = LocalTensor<T>;
    static constexpr uint32_t kWidth = 8 / sizeof(T);

    // Each round merges fours of sorted lists from one tensor into the other. Gives the one that ends up sorted.
    static Tensor merge_all(Tensor from, Tensor to, uint32_t count) {
        for (uint32_t length = 32; length < count; length *= 4) {
            const uint32_t fours = count / (4 * length), done = fours * 4 * length, left = count - done;
            merge(to, from, length, 4 * length, fours);
            if (left > length) merge(to[done * kWidth], from[done * kWidth], length, left, 1);
            if (left <= length) DataCopy(to[done * kWidth], from[done * kWidth], left * kWidth);
            const Tensor merged = to;
            to = from, from = merged;
        }
        return from;
    }

    static void merge(const Tensor& to, const Tensor& from, uint32_t length, uint32_t count, uint32_t repeats) {
        const uint32_t lists = divide_up(count, length), step = length * kWidth;
        uint16_t lengths[4] = {};
        for (uint32_t list = 0; list < lists; ++list) lengths[list] = uint16_t(least_of(length, count - list * length));
        MrgSort<T>(to, {from, from[step], from[2 * step], from[3 * step]},
                   {lengths, false, uint16_t((1 << lists) - 1), repeats});
    }

    // The first `count` scores and indices of each of `rows` groups of 32 records, packed.
    static void split(const Tensor& scores, LocalSpan indices, const Tensor& records, uint32_t rows, uint32_t count) {
        using Words = LocalTensor<uint32_t>;
        uint64_t kept;
        GatherMask(scores, records, sizeof(T) == 2 ? 3 : 1, true, count * kWidth, {1, rows, 8, 0}, kept);
        GatherMask(Words(indices), Words(records.span), 2, true, count * 2, {1, rows, 8, 0}, kept);
    }
};

}  // namespace wbsim::steps

namespace AscendC {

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
    const LocalTensor<T> sorted = wbsim::steps::Records<T>::merge_all(dst, tmp, count);
    if (sorted.span.ref.address != dst.span.ref.address) DataCopy(dst, sorted, GetSortLen<T>(count));
}

template <class T>
inline void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& records,
                    int32_t repeats, WB_SITE) {
    static_assert(wbsim::is_in<T>(wbsim::kReals), "Extract takes half or float");
    wbsim::Composite composite(site);
    wbsim::steps::Records<T>::split(scores, indices, records, repeats, 32);
}

}  // namespace AscendC
