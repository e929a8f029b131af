// The scratch and the tilings of the normalisation calls. Shapes are {B, S, H}, some with H before padding as a fourth.
#pragma once

#include "tiling/kernel_structs.h"

namespace wbhost {

// Rows of `pitch` floats go through two or three planes, after room for the statistics of halves.
struct NormPlan {
    uint32_t rows, pitch, element_bytes;
    bool reuses;

    uint32_t planes() const { return reuses && element_bytes == 4 ? 2 : 3; }
    uint32_t statistics() const { return wbsim::sizes::round_up(rows, 8); }
    uint32_t start() const { return element_bytes == 4 ? 0 : 2 * statistics(); }
    uint32_t bytes_for(uint32_t some) const {
        return 4 * (planes() * wbsim::sizes::round_up(some * pitch, 8) + 2 * statistics());
    }
    uint32_t rows_in(uint32_t bytes) const {
        return std::min(rows, (std::max(bytes / 4, start()) - start()) / planes() / pitch);
    }

    // The fields that every such tiling has. With no room for a row, they stay 0.
    template <class Plain>
    Plain passes(uint32_t bytes, uint32_t at_once, uint32_t first) const {
        Plain t;
        if (at_once == 0) return t;
        t.meanVarSize = rows, t.tmpBufSize = bytes / 4, t.oneTmpSize = at_once * pitch;
        t.firstTmpStartPos = first, t.secondTmpStartPos = first + t.oneTmpSize,
        t.thirdTmpStartPos = first + 2 * t.oneTmpSize;
        t.loopRound = rows / at_once, t.meanVarTailSize = rows % at_once, t.meanVarTailPos = rows - t.meanVarTailSize;
        t.inputTailSize = t.meanVarTailSize * pitch, t.inputTailPos = t.meanVarTailPos * pitch;
        return t;
    }
    template <class Plain>
    Plain row_passes(uint32_t bytes, uint32_t at_once) const {
        Plain t = passes<Plain>(bytes, at_once, start());
        t.inputXSize = rows * pitch, t.numberOfTmpBuf = planes();
        t.meanTmpTensorSize = t.varianceTmpTensorPos = t.varianceTmpTensorSize = statistics();
        t.inputRoundSize = t.bshCurLength = t.oneTmpSize, t.meanVarRoundSize = t.bsCurLength = at_once;
        return t;
    }
};

inline NormPlan plan_of(const ge::Shape& shape, uint32_t element_bytes, bool reuses) {
    return {dim(shape, 0) * dim(shape, 1), dim(shape, 2), element_bytes, reuses};
}
inline NormPlan plan_of_groups(const ge::Shape& shape, uint32_t element_bytes, bool reuses, uint32_t groups) {
    const uint32_t plane = wbsim::sizes::round_up(dim(shape, 2) * dim(shape, 3), 32 / element_bytes);
    return {dim(shape, 0) * groups, dim(shape, 1) / groups * plane, element_bytes, reuses};
}

template <class Plain>
inline Plain with_lengths(Plain t, const ge::Shape& shape, uint32_t columns) {
    t.bLength = dim(shape, 0), t.sLength = dim(shape, 1), t.hLength = dim(shape, 2), t.originalHLength = columns;
    return t;
}
inline bool is_basic_block(uint32_t rows, uint32_t columns) { return rows % 8 == 0 && columns % 64 == 0; }

}  // namespace wbhost

namespace AscendC {

inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool reuses, uint32_t& most,
                                      uint32_t& least) {
    const auto plan = wbhost::plan_of(shape, element_bytes, reuses);
    most = plan.bytes_for(plan.rows), least = plan.bytes_for(1);
}
template <class Tiling>
inline void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t element_bytes, bool reuses,
                                     Tiling& tiling) {
    const auto plan = wbhost::plan_of(shape, element_bytes, reuses);
    auto t = wbhost::with_lengths(plan.row_passes<tiling::LayerNormTiling>(bytes, plan.rows_in(bytes)), shape,
                                  wbhost::dim(shape, 3));
    t.lastDimValueBack = 1.f / t.originalHLength;
    tiling = t;
}
// Its older spelling.
template <class Tiling>
inline void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t element_bytes, bool reuses,
                                      Tiling& tiling) {
    GetLayerNormNDTilingInfo(shape, bytes, element_bytes, reuses, tiling);
}

inline bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool reuses, bool is_basic,
                                     uint32_t& most, uint32_t& least) {
    const auto plan = wbhost::plan_of(shape, element_bytes, reuses);
    if (is_basic && !wbhost::is_basic_block(plan.rows, plan.pitch)) return false;
    most = plan.bytes_for(plan.rows), least = plan.bytes_for(1);
    return true;
}
template <class Tiling>
inline bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes,
                                  uint32_t element_bytes, bool reuses, bool is_basic, Tiling& tiling) {
    const auto plan = wbhost::plan_of(shape, element_bytes, reuses);
    uint32_t at_once = plan.rows_in(bytes);
    if (!at_once || (is_basic && !wbhost::is_basic_block(plan.rows, wbhost::dim(original, 2)))) return false;
    if (is_basic && at_once > 8) at_once -= at_once % 8;
    auto t =
        wbhost::with_lengths(plan.row_passes<tiling::DeepNormTiling>(bytes, at_once), shape, wbhost::dim(original, 2));
    t.lastDimValueBack = 1.f / t.originalHLength;
    tiling = t;
    return true;
}

inline void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool reuses, uint32_t groups,
                                      uint32_t& most, uint32_t& least) {
    const auto plan = wbhost::plan_of_groups(shape, element_bytes, reuses, groups);
    most = plan.bytes_for(plan.rows), least = plan.bytes_for(1);
}
template <class Tiling>
inline void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t element_bytes, bool reuses,
                                     uint32_t groups, Tiling& tiling) {
    const auto plan = wbhost::plan_of_groups(shape, element_bytes, reuses, groups);
    const uint32_t channels = wbhost::dim(shape, 1), depth = channels / groups, plane = plan.pitch / depth;
    // A small group is summed by two reductions: of up to 8 equal repeats, and then of their results.
    uint32_t lanes = 64, at_once = plan.rows_in(bytes);
    while (plan.pitch % lanes) lanes -= 8;
    const bool is_small = plane <= 64 && plan.pitch <= 8 * lanes;
    if (is_small) at_once = std::min(at_once, 255 / (plan.pitch / lanes) / 8 * 8);
    if (element_bytes == 2 && at_once * plan.pitch < channels) return;
    auto t = plan.row_passes<tiling::GroupNormTiling>(bytes, at_once);
    t.n = wbhost::dim(shape, 0), t.c = channels, t.hw = wbhost::dim(shape, 2) * wbhost::dim(shape, 3), t.g = groups,
    t.d = depth;
    t.hwAlignSize = plane, t.dhwAlignSize = plan.pitch, t.factor = 1.f / (depth * t.hw), t.smallShape = is_small;
    tiling = t;
}

// BatchNorm's rows are its S x H columns, each as long as the batch.
inline bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& original, uint32_t element_bytes, bool,
                                      uint32_t& most, uint32_t& least, bool is_basic = false) {
    const wbhost::NormPlan plan{wbhost::dim(shape, 1) * wbhost::dim(shape, 2), wbhost::dim(original, 0), element_bytes,
                                false};
    if (is_basic && !wbhost::is_basic_block(plan.pitch, plan.rows)) return false;
    most = plan.bytes_for(plan.rows), least = plan.bytes_for(is_basic ? 64 : 32 / element_bytes);
    return true;
}
template <class Tiling>
inline bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes,
                                     uint32_t element_bytes, bool reuses, Tiling& tiling, bool is_basic = false) {
    const wbhost::NormPlan plan{wbhost::dim(shape, 1) * wbhost::dim(shape, 2), wbhost::dim(original, 0), element_bytes,
                                false};
    uint32_t most, least;
    if (!GetBatchNormMaxMinTmpSize(shape, original, element_bytes, reuses, most, least, is_basic) || bytes < least)
        return false;
    const uint32_t unit = is_basic ? 64 : 32 / element_bytes, width = plan.rows_in(bytes) / unit * unit;
    auto t = plan.passes<tiling::BatchNormTiling>(bytes, width, plan.start());
    t.originalBLength = plan.pitch, t.varianceTmpTensorPos = plan.statistics(), t.inputTailPos = t.meanVarTailPos;
    t.bshCurLength = t.oneTmpSize, t.shCurLength = width, t.shCurLengthBlockNum = width / 8;
    t.firstDimValueBack = 1.f / plan.pitch, t.castHalfRepStride = 4, t.castHalfOutRepStride = plan.rows / 16;
    tiling = t;
    return width > 0;
}

inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, uint32_t& most, uint32_t& least,
                                    bool is_basic = false) {
    const wbhost::RowShape matrix(shape);
    if (is_basic && !wbhost::is_basic_block(matrix.rows, matrix.columns)) return false;
    most = 4 * (4 / element_bytes * matrix.count() + wbsim::sizes::round_up(matrix.rows, 32 / element_bytes));
    least = 4 * (4 / element_bytes * matrix.columns + 8);
    return true;
}
template <class Tiling>
inline bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes,
                                 uint32_t element_bytes, Tiling& tiling, bool is_basic = false) {
    using wbsim::sizes::round_up;
    const wbhost::RowShape matrix(shape);
    uint32_t most, least;
    if (!GetRmsNormMaxMinTmpSize(shape, element_bytes, most, least, is_basic) || bytes < least) return false;
    const uint32_t row_floats = 4 / element_bytes * matrix.columns;
    uint32_t at_once = std::min(matrix.rows, bytes / 4 / (row_floats + 1));
    while (at_once * row_floats + round_up(at_once, 8) > bytes / 4) --at_once;
    at_once = !is_basic ? std::min(at_once, 255u) : at_once < 8 ? at_once : at_once / 8 * 8;
    auto t = wbhost::with_lengths(tiling::RmsNormTiling(), shape, wbhost::dim(original, 2));
    t.reciprocalOfHLength = 1.f / t.originalHLength, t.mainBsLength = at_once,
    t.mainBsLengthAlign = round_up(at_once, 8);
    t.mainBshLength = at_once * matrix.columns, t.loopRound = matrix.rows / at_once,
    t.tailBsLength = matrix.rows % at_once;
    t.tailBshLength = t.tailBsLength * matrix.columns, t.inputTailPos = t.loopRound * t.mainBshLength;
    tiling = t;
    return true;
}

// These take the shape {A, R}.
inline void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t gamma_bytes, uint32_t element_bytes, bool, bool,
                                      bool, uint32_t& most, uint32_t& least) {
    const uint32_t rows = wbsim::sizes::round_up(wbhost::dim(shape, 0), 8),
                   row_bytes = 4 * wbsim::sizes::round_up(wbhost::dim(shape, 1), 32 / element_bytes);
    most = 2 * row_bytes * (rows + 1), least = std::max(4 * rows, row_bytes * (gamma_bytes == 4 ? 2 : 4));
}
inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool reuses, bool gives_rstd,
                                      bool only_output, uint32_t& most, uint32_t& least) {
    const uint32_t variances = 4 * wbsim::sizes::round_up(wbhost::dim(shape, 0), 8);
    GetNormalizeMaxMinTmpSize(shape, element_bytes, element_bytes, reuses, gives_rstd, only_output, most, least);
    most += variances, least += variances;
}
template <class Tiling>
inline void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t element_bytes, bool, bool,
                                     Tiling& tiling) {
    const wbhost::NormPlan plan{wbhost::dim(shape, 0),
                                wbsim::sizes::round_up(wbhost::dim(shape, 1), 32 / element_bytes), 4, true};
    const uint32_t at_once = plan.rows_in(bytes - std::min(bytes, 4 * plan.statistics()));
    auto t = plan.passes<tiling::LayerNormSeparateTiling>(bytes, at_once, plan.statistics());
    t.aLength = plan.rows, t.rLength = wbhost::dim(shape, 1), t.rValueBack = 1.f / t.rLength,
    t.inputXSize = plan.rows * plan.pitch;
    t.numberOfTmpBuf = 2, t.varianceTmpTensorSize = plan.statistics(), t.thirdTmpStartPos = 0;
    t.inputRoundSize = t.arCurLength = t.oneTmpSize, t.meanVarRoundSize = t.aCurLength = at_once;
    tiling = t;
}

inline void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, uint32_t, bool reuses, bool,
                                          uint32_t& most, uint32_t& least) {
    least = 256 * (element_bytes == 2 ? 3 : reuses ? 1 : 2);
    most = least * wbsim::sizes::divide_up(wbhost::RowShape(shape).count(), 64);
}
inline void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool, uint32_t& most, uint32_t& least) {
    least = 1024, most = std::max(least, 512 + 8 * wbhost::dim(shape, 0));
}

inline void GetLayerNormGradMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool reuses, uint32_t& most,
                                          uint32_t& least) {
    const auto plan = wbhost::plan_of(shape, element_bytes, reuses);
    const uint32_t row_bytes = (element_bytes == 2 ? 9 : reuses ? 4 : 6) * plan.pitch * element_bytes;
    most = row_bytes * std::max(plan.rows, plan.pitch), least = row_bytes * std::min(plan.rows, plan.pitch);
}
// The rows of a pass are rounded up to a block, so the tiling can need more scratch than it was told of.
template <class Tiling>
inline void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t element_bytes, bool reuses,
                                         Tiling& tiling) {
    const auto plan = wbhost::plan_of(shape, element_bytes, reuses);
    const uint32_t planes = element_bytes == 2 ? 9 : reuses ? 4 : 6;
    const uint32_t at_once = wbsim::sizes::round_up(bytes / 4 / planes / plan.pitch, 32 / element_bytes),
                   size = at_once * plan.pitch;
    if (at_once == 0) return;
    auto t = wbhost::with_lengths(tiling::LayerNormGradTiling(), shape, wbhost::dim(shape, 3));
    t.stackBufferSize = bytes, t.oneCalSize = size, t.nohCalSize = at_once;
    t.loopNum = plan.rows / at_once, t.nohTailSize = plan.rows % at_once, t.tailSize = t.nohTailSize * plan.pitch;
    t.pdVarTensorPos = size, t.pdMeanTensorPos = 2 * size, t.x3TensorPos = (planes == 4 ? 3 : 5) * size;
    if (planes > 4) t.x1TensorPos = 3 * size, t.x2TensorPos = 4 * size;
    if (planes > 6) t.tmpTensorPos = 6 * size, t.tmpTensor1Pos = 7 * size, t.tmpTensor2Pos = 8 * size;
    t.tmpTensorBSHSize = t.pdVarTensorSize = t.pdMeanTensorSize = t.x1TensorSize = t.x2TensorSize = t.x3TensorSize =
        size;
    t.tmpTensorSize = t.tmpTensor1Size = t.tmpTensor2Size = size;
    const float shares[] = {1.f / t.originalHLength, 2.f / t.originalHLength};
    std::memcpy(&t.lastDimValueBack, &shares[0], 4);
    std::memcpy(&t.lastDimValueBackMulTwo, &shares[1], 4);
    tiling = t;
}

inline void GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool reuses,
                                              uint32_t& most, uint32_t& least) {
    const auto plan = wbhost::plan_of(shape, element_bytes, reuses);
    least = 32 / element_bytes * plan.pitch, most = least * plan.rows;
}
template <class Tiling>
inline void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t element_bytes,
                                             bool reuses, Tiling& tiling) {
    const auto plan = wbhost::plan_of(shape, element_bytes, reuses);
    const uint32_t planes = 4 / element_bytes, sums = element_bytes == 2 ? 2 : 0;
    const uint32_t at_once = std::min(plan.rows, (std::max(bytes / 4 / plan.pitch, sums) - sums) / planes);
    if (at_once == 0) return;
    auto t = wbhost::with_lengths(tiling::LayerNormGradBetaTiling(), shape, wbhost::dim(shape, 3));
    t.stackBufferSize = bytes / 4, t.bsLength = plan.rows, t.bshLength = plan.rows * plan.pitch,
    t.numberOfTmpBuf = planes;
    t.oneCalSize = t.bshCurLength = at_once * plan.pitch, t.bsCurLength = at_once, t.loopRound = plan.rows / at_once;
    t.bsTailSize = plan.rows % at_once, t.inputTailSize = t.bsTailSize * plan.pitch,
    t.inputTailPos = t.bshLength - t.inputTailSize;
    if (sums)
        t.betaTempTensorPos = plan.pitch, t.inputDyTmpTensorPos = 2 * plan.pitch,
        t.resForGammaTmpTensorPos = 2 * plan.pitch + t.oneCalSize;
    tiling = t;
}

}  // namespace AscendC
