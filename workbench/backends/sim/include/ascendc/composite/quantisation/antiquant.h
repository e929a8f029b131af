// AscendAntiQuant: scale (x + offset), from int8 or int4 to half, or through float to bfloat16.
#pragma once

#include "ascendc/composite/steps.h"

namespace AscendC {

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

}  // namespace AscendC

namespace wbsim::steps {

// The source is [k, n] with a scale for each column, or, transposed, [n, k] with one for each row.
template <class S, class T, bool kHasOffset>
struct AntiQuant {
    static_assert(sizeof(S) == 1 && is_in<T>(kTypes<half, bfloat16_t>),
                  "AscendAntiQuant gives half or bfloat16, from int8 or int4");
    static constexpr bool kIsHalf = std::is_same_v<T, half>;
    using Wide = std::conditional_t<kIsHalf, half, float>;
    Local<T> dst;
    Local<S> src;
    LocalSpan given;

    // Consecutive elements, with two scalars or with two tensors as long as they are.
    template <class Operand>
    void stretch(const Bytes& tmp, uint32_t start, uint32_t count, const Operand& offset, const Operand& scale) const {
        in_stretches(count, kIsHalf ? count : tmp.GetSize() / 8 / 64 * 64, [&](uint32_t i, int32_t n) {
            const LocalTensor<Wide> y(kIsHalf ? dst[start + i].span : tmp.span), spare = y[round_up(n, 16)];
            const Halves narrow(kIsHalf ? y.span : spare.span);
            const auto apply = [&](Op with_tensor, Op with_scalar, const Operand& operand) {
                if constexpr (std::is_same_v<Operand, T>) {
                    issue<Wide>(with_scalar, elements(n), y, y, {}, bits_of(Wide(float(operand))));
                } else {
                    if constexpr (!kIsHalf) convert(spare, operand[i], n);
                    combine(with_tensor, y, y, kIsHalf ? LocalTensor<Wide>(operand[i].span) : spare, n);
                }
            };
            convert(narrow, src[start + i], n);
            if constexpr (!kIsHalf) convert(y, narrow, n);
            if (kHasOffset) apply(Op::kAdd, Op::kAdds, offset);
            apply(Op::kMul, Op::kMuls, scale);
            if constexpr (!kIsHalf) convert(dst[start + i], y, n, RoundMode::CAST_RINT);
        });
    }

    // All the rows at once. For bfloat16, they go through `work` in strips of 64 columns.
    void matrix(Rows<Wide> offsets, Rows<Wide> scales, const Bytes& work, uint32_t rows, uint32_t columns) const {
        if constexpr (kIsHalf) {
            convert(dst, src, rows * columns);
            if (kHasOffset) down_columns<T>(Op::kAdd, {dst, columns}, {dst, columns}, offsets, rows, columns);
            down_columns<T>(Op::kMul, {dst, columns}, {dst, columns}, scales, rows, columns);
        } else {
            const uint32_t src_blocks = (src[columns].span.ref.address - src.span.ref.address) / 32;
            in_stretches(rows, columns / 16 > 255 ? 1 : 255, [&](uint32_t row, uint32_t some) {
                in_stretches(columns, 64, [&](uint32_t column, uint32_t lanes) {
                    const Floats y(work.span);
                    const Halves narrow(y[some * 32].span);
                    const uint32_t at = row * columns + column, is_strided = some > 1;
                    SetMaskNorm();
                    Cast(narrow, src[at], RoundMode::CAST_NONE, lanes, some, {1, 1, 4, is_strided * src_blocks});
                    Cast(y, narrow, RoundMode::CAST_NONE, lanes, some, {1, 1, 8, 4});
                    if (kHasOffset) issue<float>(Op::kAdd, repeats_of(lanes, some), y, y, offsets.down(row, column));
                    issue<float>(Op::kMul, repeats_of(lanes, some), y, y, scales.down(row, column));
                    Cast(dst[at], y, RoundMode::CAST_RINT, lanes, some, {1, 1, is_strided * columns / 16, 8});
                });
            });
        }
    }

    void whole(T offset, T scale, Site site) const {
        const Call call(site);
        stretch(kIsHalf ? Bytes() : scratch(given, 1024), 0, src.GetSize(), offset, scale);
    }

    void by_column(Local<T> offset, Local<T> scale, uint32_t k, uint32_t groups) const {
        const uint32_t n = src.GetSize() / k;
        const Bytes tmp = kIsHalf ? Bytes() : scratch(given, 1024);
        // The device looks at groups only where there is no offset.
        if (!kHasOffset || (!kIsHalf && tmp.GetSize() < 8 * n + 256 * k)) {
            for (uint32_t row = 0; row < k; ++row)
                stretch(tmp, row * n, n, offset, scale[kHasOffset ? 0 : row / (k / groups) * n]);
        } else if constexpr (kIsHalf) {
            matrix({offset, 0}, {scale, 0}, tmp, k, n);
        } else {
            Pieces pieces{tmp};
            const Floats offsets = pieces.take(n), scales = pieces.take(n);
            convert(offsets, offset, n);
            convert(scales, scale, n);
            matrix({offsets, 0}, {scales, 0}, pieces.rest, k, n);
        }
    }

    // Where rows are long or the scratch is short, the scalar pipe reads the scales, and only then are groups seen.
    void by_row(Local<T> offset, Local<T> scale, uint32_t k, uint32_t groups) const {
        const uint32_t n = src.GetSize() / k, blocks = round_up(n, 8) * kInBlock<Wide>;
        const bool is_regular = kIsHalf ? k < 4096 : k <= 2040 && k % 64 == 0;
        Pieces pieces{scratch(given, kIsHalf ? 0 : is_regular ? 320 * n : 1024)};
        if (!is_regular || pieces.rest.GetSize() < (1 + kHasOffset) * blocks * sizeof(Wide) + !kIsHalf * 256 * n) {
            for (uint32_t i = 0; i < n * groups; ++i)
                stretch(pieces.rest, i * (k / groups), k / groups, offset.GetValue(i), scale.GetValue(i));
            return;
        }
        const LocalTensor<Wide> scales = pieces.take<Wide>(blocks), offsets = pieces.take<Wide>(kHasOffset * blocks);
        const auto to_blocks = [&](Local<Wide> to, Local<T> values) {
            if constexpr (!kIsHalf) convert(Floats(pieces.rest.span), values, n);
            spread(to, LocalTensor<Wide>(kIsHalf ? values.span : pieces.rest.span), n);
        };
        if (kHasOffset) to_blocks(offsets, offset);
        to_blocks(scales, scale);
        matrix({offsets, kInBlock<Wide>, 0}, {scales, kInBlock<Wide>, 0}, pieces.rest, n, k);
    }

    void channels(Local<T> offset, Local<T> scale, bool is_transposed, uint32_t k, AntiQuantShapeInfo shape,
                  Site site) const {
        const Call call(site);
        const uint32_t count = src.GetSize(), groups = most_of(1, is_transposed ? shape.scaleWidth : shape.scaleHeight);
        if (!is_allowed(k && count % k == 0 && k % groups == 0 && (is_transposed ? k : count / k) % 32 == 0,
                        "AscendAntiQuant needs a source whose size is k x n, with rows of a multiple of 32 B"))
            return;
        keep_apart(src, first(dst, count));
        is_transposed ? by_row(offset, scale, k, groups) : by_column(offset, scale, k, groups);
    }
};

}  // namespace wbsim::steps

#define WB_ANTIQUANT(Operands, has_offset, ...)                                                        \
    WB_WITH_SCRATCH_OR_NOT(                                                                            \
        (template <class S, class T, bool kIsTransposed> WB_INLINE void AscendAntiQuant),              \
        (wbsim::Local<T> dst, wbsim::Local<S> src, WB_BARE Operands),                                  \
        ([[maybe_unused]] uint32_t k, [[maybe_unused]] const AntiQuantShapeInfo& shape = {}, WB_SITE), \
        wbsim::steps::AntiQuant<S, T, has_offset>{dst, src, tmp}.__VA_ARGS__)

namespace AscendC {

WB_ANTIQUANT((wbsim::Local<T> offset, wbsim::Local<T> scale), true,
             channels(offset, scale, kIsTransposed, k, shape, site))
WB_ANTIQUANT((wbsim::Local<T> scale), false, channels(scale, scale, kIsTransposed, k, shape, site))
WB_ANTIQUANT((const T offset, const T scale), true, whole(offset, scale, site))
WB_ANTIQUANT((const T scale), false, whole(scale, scale, site))

}  // namespace AscendC
