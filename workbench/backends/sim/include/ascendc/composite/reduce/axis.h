// Reductions over one axis of a {rows, columns} tensor whose rows are padded to 32 B. The 950's are in reg/axis.h.
#pragma once

#include "ascendc/composite/sizes/reduce.h"
#include "ascendc/composite/steps.h"

namespace AscendC::Pattern::Reduce {
struct RA {};  // one value for each column
struct AR {};  // one value for each row
}  // namespace AscendC::Pattern::Reduce

namespace wbsim::reg {
template <wbsim::Op kPair, class T>
void reduce_axis(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, bool is_by_column,
                 bool reuses_source, uint32_t rows, uint32_t columns, float factor, Site site);
}

namespace wbsim::steps {

constexpr Reduction kProduct{Op::kMul, Op::kMul, Op::kMul};  // no instruction multiplies within a repeat

// With isReuseSource, `work` is the source.
template <class T>
struct AxisReduction {
    static constexpr uint32_t kBlock = kInBlock<T>, kRepeat = kInRepeat<T>;
    Reduction how;
    LocalTensor<T> dst, src, tmp;
    uint32_t rows, columns;
    bool reuses_source;
    uint32_t pitch = round_up(columns, kBlock);
    LocalTensor<T> work = reuses_source ? src : tmp;

    // Folds `count` groups of `size` onto the first. Those past a power of two go first, then the upper half each time.
    LocalTensor<T> halve(Local<T> into, LocalTensor<T> from, uint32_t count, uint32_t size, uint32_t until = 1) const {
        uint32_t left = power_up_to(count);
        if (count > left) {
            if (!is_same_place(into, from)) Adds(into, from, T(0), int32_t(left * size));
            combine(how.pair, into, into, from[left * size], (count - left) * size);
            from = into;
        }
        for (left /= 2; left >= until; left /= 2, from = into)
            combine(how.pair, into, from, from[left * size], left * size);
        return from;
    }

    void by_column() const { Adds(dst, halve(work, src, rows, pitch), T(0), int32_t(columns)); }

    // Rows of one block or less. The mask picks the columns of each.
    void by_block() const {
        if (columns == kBlock && how.pair != Op::kAdd) return how.of_blocks(dst, src, elements(rows * kBlock));
        const auto reduce = [&](uint32_t row, uint32_t blocks, uint32_t repeats) {
            uint64_t words[2] = {};
            for (uint32_t i = 0; i < blocks; ++i) words[i * kBlock / 64] |= ((1ull << columns) - 1) << i * kBlock % 64;
            how.of_blocks(dst[row], src[row * kBlock], {Lanes::kBits, repeats, words[0], words[1]});
        };
        SetMaskNorm();
        in_stretches(rows / 8, 254, [&](uint32_t done, uint32_t some) { reduce(done * 8, 8, some); });
        if (rows % 8) reduce(rows - rows % 8, rows % 8, 1);
    }

    // Each row folds down to one block or one repeat, a column of them at a time.
    void extremes() const {
        if (columns <= kBlock) return by_block();
        const uint32_t width = columns < kRepeat ? kBlock : kRepeat, whole = columns - columns % width;
        const bool is_long = pitch / kBlock > 255;
        const uint32_t step = reuses_source && !is_long ? pitch : width;
        const auto down = [&](Local<T> start, uint32_t apart) {
            return width == kBlock ? Strided(start, apart / kBlock, 8 * apart / kBlock)
                                   : Strided(start, 1, apart / kBlock);
        };
        const Strided folded = down(work, step);
        if (is_long) {
            for (uint32_t row = 0; row < rows; ++row) {
                const LocalTensor<T> to = work[row * width], from = src[row * pitch];
                if (!reuses_source) Adds(to, from, T(0), int32_t(width));
                for (uint32_t i = width; i < columns; i += width)
                    combine(how.pair, to, i == width && reuses_source ? from : to, from[i],
                            least_of(width, columns - i));
            }
        } else {
            if (!reuses_source) issue<T>(Op::kAdds, elements(rows * width), folded, down(src, pitch));
            for (uint32_t i = width; i < whole; i += width)
                issue<T>(how.pair, elements(rows * width), folded, folded, down(src[i], pitch));
            down_columns<T>(how.pair, {work, step}, {work, step}, {src[whole], pitch}, rows, columns - whole);
        }
        if (width == kBlock) return how.of_blocks(dst, folded, elements(rows * width));
        if constexpr (sizeof(T) == 2) {
            in_stretches(rows, 255, [&](uint32_t row, uint32_t some) {
                how.of_repeats(dst[row], down(work[row * step], step), repeats_of(width, some));
            });
        } else {
            how.of_blocks(work, folded, elements(rows * width));
            how.of_blocks(dst, work, elements(rows * 8));
        }
    }

    // Each row folds to a power of two, and all are then summed in pairs until a repeat of each is left.
    void sums() const {
        if (columns <= kBlock) return by_block();
        SetMaskNorm();
        in_stretches(rows, 248, [&](uint32_t row, uint32_t some) {
            const LocalTensor<T> from = src[row * pitch], to = reuses_source ? from : tmp;
            if (columns <= kRepeat)
                return how.of_repeats(dst[row], {from, 1, pitch / kBlock}, repeats_of(columns, some));
            uint32_t width = power_below(columns);
            const uint32_t step = reuses_source ? pitch : width, rest = columns - width;
            const DataCopyParams packing{some, width / kBlock, (pitch - width) / kBlock, 0};
            if (!reuses_source) DataCopy(to, from, packing);
            (divide_up(rest, kRepeat) < some ? down_columns<T> : along_rows<T>)(Op::kAdd, {to, step}, {to, step},
                                                                                {from[width], pitch}, some, rest);
            if (reuses_source) DataCopy(to, from, packing);
            for (; width > kRepeat; width /= 2) issue<T>(Op::kPairReduceSum, elements(some * width), {to, 1, 1}, to);
            how.of_blocks(to, to, elements(some * kRepeat));
            how.of_blocks(dst[row], to, elements(some * kBlock));
        });
    }

    // Row by row: down to one block, whose values are then spread to a block each and folded again.
    void products() const {
        const LocalTensor<T> results = reuses_source ? src : tmp[kRepeat];
        for (uint32_t row = 0; row < rows; ++row) {
            const LocalTensor<T> from = src[row * pitch], to = reuses_source ? from : results[row * kBlock];
            if (columns > kBlock) halve(to, from, columns, 1, kBlock);
            if (columns <= kBlock && !reuses_source) Adds(to, from, T(0), int32_t(columns));
            spread(tmp, to, kBlock);
            Adds(results[row * kBlock], halve(tmp, tmp, least_of(columns, kBlock), kBlock), T(0), int32_t(kBlock));
        }
        const LocalTensor<uint32_t> first_lane(tmp.span);
        uint64_t kept;
        Duplicate(first_lane, 1u, int32_t(kRepeat));
        GatherMask(dst, results, first_lane, true, kBlock, {1, rows, 1, 0}, kept);
    }
};

// Truth values in bytes. Columns combine as pairs of bytes, and rows as halves, one row at a time.
inline void reduce_truths(Reduction how, bool is_by_column, const Bytes& dst, const Bytes& src, const Bytes& tmp,
                          uint32_t rows, uint32_t columns, bool reuses_source) {
    const uint32_t pitch = round_up(columns, 32);
    if (is_by_column) {
        using Pairs = LocalTensor<int16_t>;
        how.pair = how.pair == Op::kMax ? Op::kOr : Op::kAnd;
        return AxisReduction<int16_t>{how,  Pairs(dst.span),       Pairs(src.span), Pairs(tmp.span),
                                      rows, divide_up(columns, 2), reuses_source}
            .by_column();
    }
    const Halves wide(tmp.span), blocks = wide[pitch];
    const AxisReduction<half> last{how, wide, blocks, {}, rows, least_of(columns, 16), false};
    for (uint32_t row = 0; row < rows; ++row) {
        convert(wide, src[row * pitch], pitch);
        if (columns > 16) last.halve(wide, wide, columns, 1, 16);
        Adds(blocks[row * 16], wide, half(0), 16);
    }
    last.by_block();
    convert(dst, wide, rows);
}

template <Fold kFold, bool kByColumn, bool kReuses, bool kIsMean, class T>
inline void reduce_padded(Reduction how, Local<T> dst, Local<T> src, const Bytes& tmp, uint32_t rows,
                          uint32_t columns) {
    if constexpr (sizeof(T) == 1) {
        reduce_truths(how, kByColumn, dst, src, tmp, rows, columns, kReuses);
    } else {
        const AxisReduction<T> reduction{how, dst, src, LocalTensor<T>(tmp.span), rows, columns, kReuses};
        if constexpr (kByColumn)
            reduction.by_column();
        else if constexpr (kFold == Fold::kExtreme || kFold == Fold::kTruth)
            reduction.extremes();
        else if constexpr (kFold == Fold::kSum)
            reduction.sums();
        else
            reduction.products();
        if constexpr (kIsMean) Muls(dst, dst, 1.f / (kByColumn ? rows : columns), int32_t(kByColumn ? columns : rows));
    }
}

template <Fold kFold, Op kPair, class Axes, bool kReuses, bool kIsMean, bool kTakesAnyWidth, class T>
inline void reduce_axis(Reduction how, Local<T> dst, Local<T> src, LocalSpan given, const uint32_t shape[],
                        bool is_padded, Site site) {
    constexpr bool kByColumn = std::is_same_v<Axes, Pattern::Reduce::RA>;
    static_assert(kByColumn || std::is_same_v<Axes, Pattern::Reduce::AR>, "the pattern is RA or AR");
    const Call call(site);
    const uint32_t rows = shape[0], columns = shape[1];
    if (__NPU_ARCH__ == 2002 || __NPU_ARCH__ == 3002) report_unsupported("Reducing by Pattern", site);
    is_allowed(is_padded || kIs950, "srcInnerPad must be true on this chip");
    if (rows == 0 || columns == 0) return;
    const uint32_t least =
        kIs950 && kReuses ? 0 : axis_reduce_bytes(kFold, kByColumn, rows, columns, sizeof(T), kReuses);
    const Bytes tmp = least ? scratch(given, least) : Bytes();
    const LocalSpan results = first(dst, kByColumn ? columns : rows);
    keep_apart(first(src, rows * (kIs950 ? columns : round_up(columns, kInBlock<T>))), results, first(tmp, least));
    keep_apart(results, first(tmp, least));
    if constexpr (kIs950) {
        is_allowed(kTakesAnyWidth || rows == 1 || columns % kInBlock<T> == 0,
                   "this reduction needs rows of whole 32 B blocks");
        reg::reduce_axis<kPair>(dst, src, kByColumn, kReuses, rows, columns, kIsMean ? 1.f / shape[!kByColumn] : 1,
                                site);
    } else {
        reduce_padded<kFold, kByColumn, kReuses, kIsMean>(how, dst, src, tmp, rows, columns);
    }
}

}  // namespace wbsim::steps

#define WB_AXIS_REDUCE(Name, fold, how, is_mean, any_width, on_950, ...)                                           \
    WB_WITH_SCRATCH_OR_NOT(                                                                                        \
        (template <class T, class Axes, bool kIsReuseSource = false> WB_INLINE void Name),                         \
        (wbsim::Local<T> dst, wbsim::Local<T> src), (const uint32_t shape[], bool is_padded, WB_SITE),             \
        static_assert(wbsim::is_in<T>(wbsim::kTypes<__VA_ARGS__> | (wbsim::kIs950 ? on_950 : 0)),                  \
                      #Name " by pattern does not take this type on this chip");                                   \
        wbsim::steps::reduce_axis<wbsim::sizes::Fold::fold, wbsim::steps::how.pair, Axes, kIsReuseSource, is_mean, \
                                  any_width>(wbsim::steps::how, dst, src, tmp, shape, is_padded, site))

namespace AscendC {

WB_AXIS_REDUCE(ReduceMax, kExtreme, kLargest, false, true, wbsim::kNumbers, half, float)
WB_AXIS_REDUCE(ReduceMin, kExtreme, kSmallest, false, true, wbsim::kNumbers, half, float)
WB_AXIS_REDUCE(ReduceAny, kTruth, kLargest, false, false, 0, uint8_t, float)
WB_AXIS_REDUCE(ReduceAll, kTruth, kSmallest, false, false, 0, uint8_t, float)
WB_AXIS_REDUCE(ReduceSum, kSum, kSum, false, true, (wbsim::kTypes<int32_t, uint32_t, int64_t, uint64_t>), float)
WB_AXIS_REDUCE(ReduceMean, kSum, kSum, true, true, 0, float)
WB_AXIS_REDUCE(ReduceProd, kProduct, kProduct, false, false, 0, float)

}  // namespace AscendC
