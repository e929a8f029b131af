// SoftMax along the last axis, in passes of as many rows as its scratch holds.
#pragma once

#include "ascendc/composite/rows.h"

struct SoftMaxTiling {
    uint32_t srcM = 0, srcK = 0, srcSize = 0, outMaxM = 0, outMaxK = 0, outMaxSize = 0, splitM = 0, splitK = 0,
             splitSize = 0, reduceM = 0, reduceK = 0, reduceSize = 0, rangeM = 0, tailM = 0, tailSplitSize = 0,
             tailReduceSize = 0;
};

namespace AscendC {

using ::SoftMaxTiling;
namespace tiling {
using ::SoftMaxTiling;
}

struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

struct SoftmaxConfig {
    WB_INLINE constexpr SoftmaxConfig(bool checks_tiling, uint32_t rows = 0, uint32_t columns = 0)
        : isCheckTiling(checks_tiling), oriSrcM(rows), oriSrcK(columns) {}

    bool isCheckTiling;
    uint32_t oriSrcM, oriSrcK;
};
constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{true};

}  // namespace AscendC

namespace wbsim {

// One pass. For each row, `lanes` holds a repeat of floats and `values` a block.
struct SoftMaxPass {
    using Floats = AscendC::LocalTensor<float>;
    Floats lanes, values;
    uint32_t rows, columns, pitch;
    Site site;

    Rows rows_of(const Floats& x) const { return {x.span.ref, pitch / 8}; }
    Rows results() const { return {lanes.span.ref, 1, 0}; }

    // Leaves each row's maximum or sum in `results`.
    template <Op kCombine, Op kWhole, Op kBlock>
    void reduce_rows(const Floats& x) const {
        if (columns < 64) {
            for (uint32_t row = 0; row < rows; row += 248) {
                const Lanes some{Lanes::kFirst, least_of(rows - row, 248), columns, 0};
                reduce<kWhole, float>(values[row], x[row * pitch], some, 1, 1, pitch / 8, site);
            }
        } else {
            fold(kCombine, x);
            reduce<kBlock, float>(lanes, lanes, {Lanes::kCount, 0, rows * 64, 0}, 1, 1, 8, site);
            reduce<kBlock, float>(values, lanes, {Lanes::kCount, 0, rows * 8, 0}, 1, 1, 8, site);
        }
        spread(lanes, values, rows, site);
    }

    // Combines the repeats of each row into one.
    void fold(Op combine, const Floats& x) const {
        const Rows to{lanes.span.ref, 8};
        const bool has_two = columns >= 128;
        over_rows<float>(has_two ? combine : Op::kCopy, to, rows_of(x), rows_of(x[64]), rows, 64, site);
        const uint32_t done = has_two ? 128 : 64, left = columns - done;
        if (repeats_for(left, 64) <= rows && pitch / 8 <= 255) {
            for (uint32_t i = done; i < columns; i += 64)
                over_rows<float>(combine, to, rows_of(x[i]), to, rows, least_of(columns - i, 64), site);
            return;
        }
        for (uint32_t row = 0; row < rows; ++row) {
            const Operand running{lanes[row * 64].span.ref, 1, 0};
            const Opcode code{combine, Type::kF32, Type::kF32, 0};
            vector({code, {Lanes::kCount, 0, left, 0}, running, rows_of(x[done]).along(row), running, {}, 0}, site);
        }
    }

    // A block for each row, filled with its value.
    template <class T>
    void keep_results(const AscendC::LocalTensor<T>* kept, uint32_t first_row) const {
        if (!kept) return;
        if constexpr (sizeof(T) == 4) {
            AscendC::DataCopy((*kept)[first_row * 8], lanes, rows * 8);
        } else {
            over_rows<float>(Op::kCopy, {values.span.ref, 2}, results(), {}, rows, 16, site);
            AscendC::Cast((*kept)[first_row * 16], values, AscendC::RoundMode::CAST_ROUND, rows * 16);
        }
    }

    template <class T>
    void run(const Floats& y, const Floats& x, const AscendC::LocalTensor<T>* sums,
             const AscendC::LocalTensor<T>* maxima, uint32_t first_row) const {
        reduce_rows<Op::kMax, Op::kWholeReduceMax, Op::kBlockReduceMax>(x);
        keep_results(maxima, first_row);
        over_rows<float>(Op::kSub, rows_of(y), rows_of(x), results(), rows, pitch, site);
        AscendC::Exp(y, y, int32_t(rows * pitch));
        reduce_rows<Op::kAdd, Op::kWholeReduceSum, Op::kBlockReduceSum>(y);
        keep_results(sums, first_row);
        over_rows<float>(Op::kDiv, rows_of(y), rows_of(y), results(), rows, pitch, site);
    }
};

template <bool kIsBasicBlock, class T, class U>
inline void softmax(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>* sums,
                    const AscendC::LocalTensor<U>* maxima, const AscendC::LocalTensor<T>& src, LocalSpan tmp,
                    const SoftMaxTiling& tiling, AscendC::SoftMaxShapeInfo shape, AscendC::SoftmaxConfig config,
                    Site site) {
    static_assert(is_in<T>(kReals) && is_in<U>(kTypes<T, float>), "SoftMax takes half or float");
    constexpr uint32_t kBlock = 32 / sizeof(T);
    Composite composite(site);
    const uint32_t rows = shape.srcM, pitch = shape.srcK, columns = config.oriSrcK ? config.oriSrcK : shape.oriSrcK;
    if (!rows || !columns || columns > pitch || pitch % kBlock)
        return report_parameter("SoftMax needs a SoftMaxShapeInfo in which srcK is oriSrcK padded to 32 B", site);
    if (kIsBasicBlock && (pitch % 64 || pitch >= 2048 || pitch < 8 * kBlock || rows % 8))
        report_parameter("isBasicBlock needs srcK in multiples of 64 from 256 B to under 2048, and srcM in eights",
                         site);

    // A tiling that does not match the shape is worked out again from the scratch, unless the config forbids it.
    const bool keeps_tiling = !config.isCheckTiling || (tiling.srcM == rows && tiling.srcK == pitch);
    if (keeps_tiling && !tiling.splitM) return report_parameter("the SoftMaxTiling has a splitM of 0", site);
    const uint32_t row_bytes = (kBlock + pitch + 64) * 4;
    tmp = scratch(tmp, row_bytes * (keeps_tiling ? tiling.splitM : 1), site);
    uint32_t at_once = least_of(keeps_tiling ? tiling.splitM : tmp.bytes / row_bytes, rows);
    if (!keeps_tiling && at_once > 8 && at_once < rows) at_once -= at_once % 8;
    require_disjoint(first_bytes(tmp, at_once * row_bytes), first_bytes(src, rows * pitch * sizeof(T)), site);
    require_disjoint(first_bytes(tmp, at_once * row_bytes), first_bytes(dst, rows * pitch * sizeof(T)), site);

    AscendC::SetMaskNorm();
    const AscendC::LocalTensor<float> lanes(tmp), values = lanes[at_once * 64], wide = values[at_once * kBlock];
    for (uint32_t row = 0; row < rows; row += at_once) {
        const SoftMaxPass pass{lanes, values, least_of(at_once, rows - row), columns, pitch, site};
        if constexpr (sizeof(T) == 4) {
            pass.run(dst[row * pitch], src[row * pitch], sums, maxima, row);
        } else {
            AscendC::Cast(wide, src[row * pitch], AscendC::RoundMode::CAST_NONE, pass.rows * pitch);
            pass.run(wide, wide, sums, maxima, row);
            AscendC::Cast(dst[row * pitch], wide, AscendC::RoundMode::CAST_ROUND, pass.rows * pitch);
        }
    }
    AscendC::ResetMask();
}

}  // namespace wbsim

namespace AscendC {

template <class T, bool kIsReuseSource = false, bool kIsBasicBlock = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, class U>
WB_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<U>& sums, const LocalTensor<U>& maxima,
                       const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp, const SoftMaxTiling& tiling,
                       const SoftMaxShapeInfo& shape = {}, WB_SITE) {
    static_assert(!kIsNz, "SoftMax on the NZ format is not supported");
    wbsim::softmax<kIsBasicBlock>(dst, &sums, &maxima, src, tmp, tiling, shape, kConfig, site);
}
template <class T, bool kIsReuseSource = false, bool kIsBasicBlock = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, class U>
WB_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<U>& sums, const LocalTensor<U>& maxima,
                       const LocalTensor<T>& src, const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {},
                       WB_SITE) {
    SoftMax<T, kIsReuseSource, kIsBasicBlock, kIsNz, kConfig>(dst, sums, maxima, src, wbsim::hidden_tmp(), tiling,
                                                              shape, site);
}
template <class T, bool kIsReuseSource = false, bool kIsBasicBlock = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
WB_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,
                       const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, WB_SITE) {
    wbsim::softmax<kIsBasicBlock, T, T>(dst, nullptr, nullptr, src, tmp, tiling, shape, kConfig, site);
}
template <class T, bool kIsReuseSource = false, bool kIsBasicBlock = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
WB_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SoftMaxTiling& tiling,
                       const SoftMaxShapeInfo& shape = {}, WB_SITE) {
    SoftMax<T, kIsReuseSource, kIsBasicBlock, kConfig>(dst, src, wbsim::hidden_tmp(), tiling, shape, site);
}

}  // namespace AscendC
