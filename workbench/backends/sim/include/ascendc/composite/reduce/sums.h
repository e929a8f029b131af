// Sum, Mean, ReduceXorSum and CumSum.
#pragma once

#include "ascendc/composite/maths/rounding.h"
#include "ascendc/composite/reshape/tiles.h"
#include "ascendc/composite/sizes/reduce.h"
#include "ascendc/composite/whole_reduce.h"

namespace AscendC {

struct SumParams {
    uint32_t outter = 1, inner, n;
};
struct MeanParams {
    uint32_t outter = 1, inner, n;
};

struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};
enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
constexpr CumSumConfig defaultCumSumConfig{true, false, true};

}  // namespace AscendC

namespace wbsim::steps {

// Sums each repeat, and then those sums, until one is left. Gives how many the last round took.
template <class T>
inline uint32_t sum_in_rounds(Local<T> dst, LocalTensor<T> from, Local<T> partial, uint32_t count) {
    for (; count > kInRepeat<T>; count = divide_up(count, kInRepeat<T>), from = partial)
        kSum.of_repeats(partial, from, elements(count));
    kSum.of_repeats(dst, from, elements(count));
    return count;
}

// One row at a time, however short. After long rows the device sets normal mode but leaves its last count in the mask,
// where it is then read as bits.
template <bool kIsMean, class Wide, class T>
inline void sum_rows(Local<T> dst, Local<T> src, LocalSpan given, uint32_t rows, uint32_t pitch, uint32_t n,
                     Site site) {
    static_assert(is_in<T>(kReals) && is_in<Wide>(kTypes<T, float>), "this call takes half or float");
    const Composite composite(site);
    if (!is_allowed(n && n <= pitch && pitch % kInBlock<T> == 0,
                    "this call needs an n of at least 1, and an inner that is n padded to 32 B"))
        return;
    const uint32_t least = kIsMean ? mean_bytes(n, sizeof(T), sizeof(Wide)) : sum_bytes(n, sizeof(T));
    const LocalTensor<Wide> tmp(scratch(given, least).span);
    keep_apart(first(src, rows * pitch), first(dst, rows), first(tmp, least / sizeof(Wide)));
    uint32_t last_count = 0;
    for (uint32_t row = 0; row < rows; ++row) {
        if constexpr (std::is_same_v<T, Wide>) {
            last_count = sum_in_rounds(dst[row], src[row * pitch], tmp, n);
        } else {
            const Floats sum = tmp[round_up(n, 16)];
            convert(tmp, src[row * pitch], n);
            sum_in_rounds(sum, tmp, sum, n);
            Muls(sum, sum, 1.f / n, 1);
            convert(Halves(tmp.span), sum, 1);
            kSum.of_repeats(dst[row], Halves(tmp.span), elements(1));  // only a reduction can write a lone element
        }
    }
    if constexpr (kIsMean && std::is_same_v<T, Wide>) Muls(dst, dst, T(1.f / n), int32_t(last_count = rows));
    reset_mask();
    if (std::is_same_v<T, Wide> && n > kInRepeat<T>) SetVectorMask<T>(0, last_count);
}

// With isReuseSource, b is the sum's scratch, which A2 leaves alone.
template <bool kReuses, class T>
inline void xor_sum(Local<T> dst, Local<T> a, Local<T> b, LocalSpan given, uint32_t count, Site site) {
    static_assert(is_in<T>(kTypes<int16_t>), "ReduceXorSum takes int16");
    const Call call(site);
    const uint32_t least = xor_sum_bytes(count, kReuses);
    const LocalTensor<T> tmp(scratch(given, least).span), upper = tmp[round_up(count, 16)];
    const Floats wide(tmp.span);
    keep_apart(first(tmp, least / 2), first(dst, 1), first(a, count), first(b, count));
    keep_apart(first(dst, 1), first(a, count), first(b, count));
    exclusive_or(upper, a, b, tmp, int32_t(count));
    convert(wide, upper, count);
    ReduceSum(wide, wide, wide, int32_t(count));
    convert(dst, wide, 1, RoundMode::CAST_ROUND);
}

// Adds each row to the next, in float.
template <class T>
inline void running_sums(Local<T> dst, Local<T> src, const Floats& wide, uint32_t rows, uint32_t columns) {
    const Floats sums = sizeof(T) == 2 ? wide : Floats(dst.span), terms = sizeof(T) == 2 ? wide : Floats(src.span);
    if constexpr (sizeof(T) == 2) convert(wide, src, rows * columns);
    if (!is_same_place(sums, terms)) Adds(sums, terms, 0.f, int32_t(columns));
    for (uint32_t row = 1; row < rows; ++row)
        Add(sums[row * columns], sums[(row - 1) * columns], terms[row * columns], int32_t(columns));
    if constexpr (sizeof(T) == 2) convert(dst, wide, rows * columns);
}

// Along the last axis, groups of 16 rows are transposed, summed and transposed back.
template <class T>
inline void cumulative_sum(Local<T> dst, Local<T> last_row, Local<T> src, LocalSpan given, CumSumInfo shape,
                           CumSumConfig config, Site site) {
    static_assert(is_in<T>(kReals), "CumSum takes half or float");
    const Composite composite(site);
    const uint32_t rows = shape.outter, columns = shape.inner, group_bytes = 16 * columns * (sizeof(T) == 2 ? 6 : 8);
    if (!is_allowed(rows && columns && columns % kInBlock<T> == 0,
                    "CumSum needs at least one row, of a multiple of 32 B"))
        return;
    if (config.isLastAxis) {
        const LocalTensor<T> turned(scratch(given, group_bytes).span);
        in_stretches(rows, turned.GetLength() / group_bytes * 16, [&](uint32_t row, uint32_t some) {
            const uint32_t padded = round_up(some, 16);
            const LocalTensor<T> spare = turned[padded * columns];
            transpose<T>({turned, padded}, {src[row * columns], columns, some, src[row * columns]}, padded, columns);
            running_sums(turned, turned, Floats(spare.span), columns, padded);
            transpose<T>({spare, columns}, {turned, padded}, columns, padded);
            Adds(dst[row * columns], spare, T(0), int32_t(some * columns));
        });
    } else {
        running_sums(dst, src, sizeof(T) == 2 ? Floats(scratch(given, 4 * rows * columns).span) : Floats(), rows,
                     columns);
    }
    if (config.outputLastRow) Adds(last_row, dst[(rows - 1) * columns], T(0), int32_t(columns));
    reset_mask();
    // On this one path, the device stays in counter mode.
    if (sizeof(T) == 2 && !config.isLastAxis && !config.outputLastRow) {
        SetMaskCount();
        SetVectorMask<T, MaskMode::COUNTER>(int32_t(rows * columns));
    }
}

}  // namespace wbsim::steps

namespace AscendC {

WB_WITH_SCRATCH_OR_NOT((template <class T, int32_t kAxis = -1, bool kIsReuseSource = false, bool kIsBasicBlock = false>
                        WB_INLINE void Sum),
                       (wbsim::Local<T> dst, wbsim::Local<T> src), (const SumParams& p, WB_SITE),
                       wbsim::steps::sum_rows<false, T>(dst, src, tmp, p.outter, p.inner, p.n, site))

WB_WITH_SCRATCH_OR_NOT(
    (template <class T, class Wide = T, bool kIsReuseSource = false, bool kIsBasicBlock = false, int32_t kAxis = -1>
     WB_INLINE void Mean),
    (wbsim::Local<T> dst, wbsim::Local<T> src), (const MeanParams& p, WB_SITE),
    wbsim::steps::sum_rows<true, Wide>(dst, src, tmp, p.outter, p.inner, p.n, site))

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false> WB_INLINE void ReduceXorSum),
                       (wbsim::Local<T> dst, wbsim::Local<T> a, wbsim::Local<T> b), (uint32_t count, WB_SITE),
                       wbsim::steps::xor_sum<kIsReuseSource>(dst, a, b, tmp, count, site))

WB_WITH_SCRATCH_OR_NOT((template <class T, const CumSumConfig& kConfig = defaultCumSumConfig> WB_INLINE void CumSum),
                       (wbsim::Local<T> dst, wbsim::Local<T> last_row, wbsim::Local<T> src),
                       (const CumSumInfo& shape, WB_SITE),
                       wbsim::steps::cumulative_sum(dst, last_row, src, tmp, shape, WB_CONSTANT(kConfig), site))

}  // namespace AscendC
