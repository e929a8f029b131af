// The steps that the normalisation calls share. Each has its own way to sum rows, and to apply a value to a row.
#pragma once

#include "ascendc/composite/reduce/sums.h"
#include "ascendc/composite/sizes/tilings.h"

namespace wbsim {
// For the calls that the 950 makes in registers.
namespace reg {}
#if __NPU_ARCH__ == 3510
namespace of_chip = reg;
#else
namespace of_chip = steps;
#endif
}  // namespace wbsim

namespace wbsim::steps {

// This pass's elements as floats: the caller's own, or a copy in `staged`.
template <class T>
inline Floats widened(Local<T> given, const Floats& staged, uint32_t count) {
    if constexpr (sizeof(T) == 2) convert(staged, given, count);
    return sizeof(T) == 2 ? staged : Floats(given.span);
}
// Where a result is worked out, and then its way to the caller's tensor.
template <class T>
WB_INLINE Floats place_for(Local<T> given, const Floats& staged) {
    return sizeof(T) == 2 ? staged : Floats(given.span);
}
template <class T>
WB_INLINE void deliver(Local<T> given, const Floats& result, uint32_t count) {
    if constexpr (sizeof(T) == 2) convert(given, result, count);
}

// y = 1 / sqrt(x), with a block of ones in `spare`.
inline void inverse_root(const Floats& y, const Floats& x, const Floats& spare, uint32_t count) {
    Sqrt(y, x, int32_t(count));
    Duplicate(spare, 1.f, 8);
    issue<float>(Op::kDiv, elements(count), y, {spare, 0, 0}, y);
}

struct NormRows {
    uint32_t rows, pitch;

    int32_t count() const { return rows * pitch; }

    // Adds each row's repeats onto its first, which spoils x. The sums go to `packed`, and to the start of each row
    // of `placed`.
    void sum_by_folding(const Floats& packed, const Floats& placed, const Floats& x) const {
        for (uint32_t row = 0; row < rows && pitch > 64; ++row) {
            const Floats start = x[row * pitch];
            const uint32_t whole = pitch - pitch % 64;
            if (whole > 64) issue<float>(Op::kAdd, elements(whole - 64), {start, 1, 0}, start[64], {start, 1, 0});
            if (pitch > whole) Add(start, start[whole], start, int32_t(pitch - whole));
        }
        SetMaskNorm();
        in_stretches(rows, 255, [&](uint32_t row, uint32_t some) {
            const Strided from{x[row * pitch], 1, pitch / 8};
            if (!is_same_place(packed, placed))
                kSum.of_repeats(packed[row], from, repeats_of(least_of(pitch, 64), some));
            kSum.of_repeats(placed[row * pitch], from, repeats_of(least_of(pitch, 64), some), pitch);
        });
    }
    // Row by row in rounds or, for basic blocks, all rows together a column of repeats at a time. Both spoil x.
    void sum(const Floats& packed, const Floats& x, uint32_t columns, bool is_basic) const {
        for (uint32_t row = 0; row < rows && !is_basic; ++row)
            sum_in_rounds(packed[row], x[row * pitch], x[row * pitch], columns);
        if (!is_basic) return;
        const Strided folded{x, 1, pitch / 8};
        for (uint32_t i = 64; i < pitch; i += 64)
            issue<float>(Op::kAdd, elements(rows * 64), folded, folded, {x[i], 1, pitch / 8});
        kSum.of_repeats(packed, folded, elements(rows * 64));
    }

    // Fills each row with the value at the start of that row of `placed`, through Select's own register.
    void fill_from_starts(const Floats& y, const Floats& placed) const {
        const LocalTensor<uint16_t> none(placed.span);
        for (uint32_t row = 0; row < rows; ++row) {
            SetCmpMask(placed[row * pitch]);
            if (row == 0) issue<int16_t>(Op::kMuls, elements(pitch), none, none);
            SetMaskCount();
            SetVectorMask<float, MaskMode::COUNTER>(int32_t(pitch));
            Select<float, uint16_t>(y[row * pitch], none, y, 1, BinaryRepeatParams());
        }
    }
    // Adds or multiplies each row by its value times `sign`, which the scalar pipe reads.
    void by_scalars(Op op, const Floats& y, const Floats& x, const Floats& values, float sign = 1) const {
        wait_for(kV, kS);
        for (uint32_t row = 0; row < rows; ++row)
            issue<float>(op, elements(pitch), y[row * pitch], x[row * pitch], {}, bits_of(sign * values.GetValue(row)));
    }
    // The same for basic blocks of many rows: y is first filled with the values.
    bool suits_blocks() const { return rows % 8 == 0 && rows > pitch / 64; }
    void by_blocks(Op op, const Floats& y, const Floats& x, const Floats& values) const {
        Brcb(y, values, rows / 8, {pitch / 8, pitch});
        down_columns<float>(Op::kAdds, {y[8], pitch}, {y, pitch, 0}, {}, rows, pitch - 8);
        combine(op, y, x, y, count());
    }

    // Combines each row with the same vector.
    void by_vector(Op op, const Floats& y, const Floats& x, const Floats& vector, bool goes_down) const {
        (goes_down ? down_columns<float> : along_rows<float>)(op, {y, pitch}, {x, pitch}, {vector, 0}, rows, pitch);
    }
};

// Three planes, and for halves the float statistics, where the tiling has them. With isReuseSource, a float source is
// the first plane.
struct NormScratch {
    Floats a, b, c, means, variances;

    template <class T, class Tiling>
    NormScratch(LocalSpan given, const Tiling& t, Local<T> src, Local<T> kept_means, Local<T> kept_variances,
                bool reuses) {
        static_assert(is_in<T>(kReals), "this call takes half or float");
        reuses &= sizeof(T) == 4;
        const uint32_t end = (reuses ? t.secondTmpStartPos : t.thirdTmpStartPos) + t.oneTmpSize;
        const Floats tmp(scratch(given, 4 * end).span);
        keep_apart(first(tmp, end), first(src, t.oneTmpSize));
        a = reuses ? Floats(src.span) : tmp[t.firstTmpStartPos];
        b = tmp[reuses ? t.firstTmpStartPos : t.secondTmpStartPos];
        c = tmp[reuses ? t.secondTmpStartPos : t.thirdTmpStartPos];
        means = place_for(kept_means, tmp[t.meanTmpTensorPos]);
        variances = place_for(kept_variances, tmp[t.varianceTmpTensorPos]);
    }
};

// Calls `body(first row, rows)` for each of a tiling's passes. The device writes the last pass's length into the
// caller's tiling, so a second call with it has short passes throughout.
template <class Body>
inline void in_norm_passes(uint32_t rounds, uint32_t step, uint32_t& rows_now, uint32_t tail, Body body) {
    if (!is_allowed(step, "the tiling is empty: its host helper was given too little scratch")) return;
    is_allowed(rows_now == step,
               "an earlier call left its last, shorter pass in this tiling: give each call a fresh copy");
    for (uint32_t round = 0; round < rounds; ++round) body(round * step, rows_now);
    if (tail) body(rounds * step, rows_now = tail);
}

}  // namespace wbsim::steps
