// GroupNorm and BatchNorm, whose gamma and beta have one value for each row.
#pragma once

#include "ascendc/composite/normalisation/rows.h"

namespace wbsim::steps {

// Each group's statistics are worked out in a lane of their own, an instruction at a time.
template <class T>
inline void group_norm(Local<T> dst, Local<T> means, Local<T> variances, Local<T> src, Local<T> gamma, Local<T> beta,
                       LocalSpan tmp, float epsilon, const GroupNormTiling& t, bool reuses, Site site) {
    const Call call(site);
    const NormScratch s(tmp, t, src, means, variances, reuses);
    const uint32_t size = t.dhwAlignSize, pitch = t.hwAlignSize;
    uint32_t at_once = t.meanVarRoundSize;
    in_norm_passes(t.loopRound, at_once, at_once, t.meanVarTailSize, [&](uint32_t start, uint32_t groups) {
        const int32_t n = groups * size, plane = t.hw;
        const Floats x = widened(src[start * size], s.b, n), y = place_for(dst[start * size], s.b);
        const Floats spare = sizeof(T) == 2 ? s.a : s.b;
        const auto in_lane = [&](Op op, uint32_t lane, const Floats& to, const Floats& a, const Floats& b,
                                 float scalar) {
            SetMaskNorm();
            issue<float>(op, {Lanes::kBits, 1, 1ull << lane % 8, 0}, to, a, b, bits_of(scalar));
        };
        const auto average = [&](const Floats& result, const Floats& terms, bool clears) {
            if (t.smallShape) {
                uint32_t lanes = 64;
                while (size % lanes) lanes -= 8;
                // A block of partial sums for each repeat, all 0 but the first.
                if (clears) Duplicate(spare, 0.f, n);
                kSum.of_repeats(spare, {terms, 1, lanes / 8}, repeats_of(lanes, n / lanes), 8);
                kSum.of_repeats(result[start], {spare, 1, size / lanes}, repeats_of(size / lanes * 8, groups));
            }
            for (uint32_t i = 0; i < groups && !t.smallShape; ++i)
                ReduceSum(result[start + i], terms[i * size], s.c, int32_t(size));
            for (uint32_t i = start; i < start + groups; ++i)
                in_lane(Op::kMuls, i, result[i - i % 8], result[i - i % 8], {}, t.factor);
        };
        average(s.means, x, true);
        wait_for(kV, kS);
        if (sizeof(T) == 4 || !t.smallShape) Duplicate(sizeof(T) == 2 ? spare : y, 0.f, n);
        for (uint32_t i = 0; i < groups; ++i) {
            const float offset = -s.means.GetValue(start + i);
            if (t.smallShape) Adds(y[i * size], x[i * size], offset, plane, t.d, {1, 1, pitch / 8, pitch / 8});
            for (uint32_t j = i * size; j < (i + 1) * size && !t.smallShape; j += pitch)
                Adds(y[j], x[j], offset, plane);
        }
        Mul(s.c, y, y, n);
        average(s.variances, s.c, sizeof(T) == 4);
        for (uint32_t i = start; i < start + groups; ++i) {
            const Floats lanes = spare[(i - start) * 8];
            in_lane(Op::kAdds, i, lanes, s.variances[i - i % 8], {}, epsilon);
            in_lane(Op::kDuplicate, i, s.c, {}, {}, 1);
            in_lane(Op::kSqrt, i, lanes, lanes, {}, 0);
            in_lane(Op::kDiv, i, lanes, s.c, lanes, 0);
        }
        wait_for(kV, kS);
        for (uint32_t i = 0; i < groups; ++i)
            Muls(y[i * size], y[i * size], spare.GetValue(i * 8 + (start + i) % 8), int32_t(size));
        const Floats scales = widened(gamma, s.a, t.c), shifts = widened(beta, s.c, t.c);
        wait_for(kV, kS);
        for (uint32_t i = 0; i < groups * t.d; ++i)
            Muls(y[i * pitch], y[i * pitch], scales.GetValue((start * t.d + i) % t.c), plane);
        for (uint32_t i = 0; i < groups * t.d; ++i)
            Adds(y[i * pitch], y[i * pitch], shifts.GetValue((start * t.d + i) % t.c), plane);
        deliver(dst[start * size], y, n);
    });
    deliver(means, s.means, t.meanVarSize);
    deliver(variances, s.variances, t.meanVarSize);
}

// Gives a call of one source each row and its count or, on basic blocks, each column of repeats and its strides.
template <class T, class U, class Step>
inline void map_rows(Rows<T> dst, Rows<U> src, NormRows shape, bool is_basic, Step step) {
    const uint32_t to = dst.pitch / kInBlock<T>, from = src.pitch / kInBlock<U>;
    if (!is_basic || (to | from) > 255) {
        for (uint32_t row = 0; row < shape.rows; ++row)
            step(dst.start[row * dst.pitch], src.start[row * src.pitch], int32_t(shape.pitch));
        return;
    }
    SetMaskNorm();
    for (uint32_t column = 0; column < shape.pitch; column += 64)
        in_stretches(shape.rows, 255, [&](uint32_t row, uint32_t some) {
            step(dst.start[row * dst.pitch + column], src.start[row * src.pitch + column], uint64_t(64), uint8_t(some),
                 UnaryRepeatParams(1, 1, to, from));
        });
}

// The source is [B, S x H], and is normalised down each column. A pass takes a strip of columns.
template <class T>
inline void batch_norm(Local<T> dst, Local<T> means, Local<T> variances, Local<T> src, Local<T> gamma, Local<T> beta,
                       LocalSpan tmp, float epsilon, BatchNormTiling& t, bool is_basic, Site site) {
    const Call call(site);
    const uint32_t rows = t.originalBLength, pitch = t.meanVarSize;
    if (!is_allowed(
            rows && pitch % kInBlock<T> == 0 && (!is_basic || (pitch % 64 == 0 && rows % 8 == 0)),
            "BatchNorm needs an S x H of whole 32 B blocks and, with isBasicBlock, of whole 64s with B in eights"))
        return;
    const NormScratch s(tmp, t, src, means, variances, false);
    const auto across = is_basic ? down_columns<float> : along_rows<float>;
    const auto cast = [](auto to, auto from, auto... extent) { Cast(to, from, RoundMode::CAST_NONE, extent...); };
    const auto scale = [&](auto to, auto from, auto... extent) { Muls(to, from, t.firstDimValueBack, extent...); };
    in_norm_passes(
        t.loopRound, t.oneTmpSize / rows, t.shCurLength, t.meanVarTailSize, [&](uint32_t column, uint32_t width) {
            const NormRows pass{rows, width};
            const int32_t n = pass.count();
            const Floats mean = s.means[column], variance = s.variances[column];
            const Rows<float> x =
                sizeof(T) == 2 ? Rows<float>{s.a, width} : Rows<float>{Floats(src[column].span), pitch};
            const auto sum_columns = [&](const Floats& result, const Floats& terms) {
                DataCopy(result, terms, width);
                across(Op::kAdd, {result, 0}, {terms[width], width}, {result, 0}, rows - 1, width);
            };
            const auto fill = [&](Local<T> given) {
                const Floats values = widened(given, s.a, rows);
                if (is_basic) {
                    Brcb(s.b, values, rows / 8, {width / 8, width});
                    for (uint32_t i = 8; i < width; i += i < 64 ? 8 : 64)
                        down_columns<float>(Op::kAdds, {s.b[i], width}, {s.b, width, 0}, {}, rows, i < 64 ? 8 : 64);
                    return;
                }
                wait_for(kV, kS);
                for (uint32_t row = 0; row < rows; ++row)
                    Duplicate(s.b[row * width], values.GetValue(row), int32_t(width));
            };
            if constexpr (sizeof(T) == 2) map_rows<float, T>(x, {src[column], pitch}, pass, is_basic, cast);
            map_rows<float, float>({s.c, width}, x, pass, is_basic, scale);
            sum_columns(mean, s.c);
            deliver(means[column], mean, width);
            across(Op::kSub, {s.c, width}, x, {mean, 0}, rows, width);
            Mul(s.b, s.c, s.c, n);
            Muls(s.a, s.b, t.firstDimValueBack, n);
            sum_columns(variance, s.a);
            deliver(variances[column], variance, width);
            Adds(s.a, variance, epsilon, int32_t(width));
            Ln(s.b, s.a, int32_t(width));
            Muls(s.a, s.b, -0.5f, int32_t(width));
            Exp(s.b, s.a, int32_t(width));
            across(Op::kMul, {s.c, width}, {s.c, width}, {s.b, 0}, rows, width);
            fill(gamma);
            Mul(s.c, s.b, s.c, n);
            fill(beta);
            across(Op::kAdd, sizeof(T) == 2 ? Rows<float>{s.b, width} : Rows<float>{Floats(dst[column].span), pitch},
                   {s.b, width}, {s.c, width}, rows, width);
            if constexpr (sizeof(T) == 2) map_rows<T, float>({dst[column], pitch}, {s.b, width}, pass, is_basic, cast);
        });
}

}  // namespace wbsim::steps

namespace AscendC {

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false> WB_INLINE void GroupNorm),
                       (wbsim::Local<T> dst, wbsim::Local<T> means, wbsim::Local<T> variances, wbsim::Local<T> src,
                        wbsim::Local<T> gamma, wbsim::Local<T> beta),
                       (T epsilon, const GroupNormTiling& tiling, WB_SITE),
                       wbsim::steps::group_norm(dst, means, variances, src, gamma, beta, tmp, epsilon, tiling,
                                                kIsReuseSource, site))

WB_WITH_SCRATCH_OR_NOT(
    (template <class T, bool kIsReuseSource = false, bool kIsBasicBlock = false> WB_INLINE void BatchNorm),
    (wbsim::Local<T> dst, wbsim::Local<T> means, wbsim::Local<T> variances, wbsim::Local<T> src, wbsim::Local<T> gamma,
     wbsim::Local<T> beta),
    (T epsilon, BatchNormTiling& tiling, WB_SITE),
    wbsim::steps::batch_norm(dst, means, variances, src, gamma, beta, tmp, epsilon, tiling, kIsBasicBlock, site))

}  // namespace AscendC
