// The scratch and the tilings of the softmax calls. `Tiling` is the plain struct or the one with setters.
#pragma once

#include "tiling/kernel_structs.h"

namespace wbhost {

template <class Plain = AscendC::tiling::SoftMaxTiling>
inline Plain tile_rows(RowShape shape, uint32_t element_bytes, uint32_t scratch_bytes, uint32_t row_bytes,
                       bool may_be_basic = true) {
    using namespace wbsim::sizes;
    const uint32_t eights = rows_at_once(scratch_bytes / row_bytes, shape.rows, shape.columns, false);
    const uint32_t at_once = rows_at_once(eights, shape.rows, shape.columns, may_be_basic);
    return softmax_tiling<Plain>(shape.rows, shape.columns, 32 / element_bytes, at_once);
}

}  // namespace wbhost

namespace AscendC {

inline uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool) {
    return 4 * wbsim::sizes::softmax_row(wbhost::RowShape(shape).columns, 32 / element_bytes);
}
inline uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool reuses) {
    return wbhost::RowShape(shape).rows * GetSoftMaxMinTmpSize(shape, element_bytes, reuses);
}
template <class Tiling>
inline void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t element_bytes, uint32_t scratch_bytes, Tiling& tiling) {
    tiling = wbhost::tile_rows(shape, element_bytes, scratch_bytes, GetSoftMaxMinTmpSize(shape, element_bytes, false));
}

inline uint32_t GetLogSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool reuses) {
    return GetSoftMaxMinTmpSize(shape, element_bytes, reuses);
}
inline uint32_t GetLogSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool reuses) {
    return GetSoftMaxMaxTmpSize(shape, element_bytes, reuses);
}
template <class Tiling>
inline void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t element_bytes, uint32_t scratch_bytes,
                                 Tiling& tiling) {
    tiling = wbhost::tile_rows<tiling::LogSoftMaxTiling>(shape, element_bytes, scratch_bytes,
                                                         GetSoftMaxMinTmpSize(shape, element_bytes, false));
}

inline uint32_t GetSoftMaxFlashMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool is_update, bool reuses) {
    return is_update ? 4 * wbsim::sizes::flash_row(wbhost::RowShape(shape).columns, 32 / element_bytes)
                     : GetSoftMaxMinTmpSize(shape, element_bytes, reuses);
}
inline uint32_t GetSoftMaxFlashMaxTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool is_update, bool reuses) {
    return wbhost::RowShape(shape).rows * GetSoftMaxFlashMinTmpSize(shape, element_bytes, is_update, reuses);
}
template <class Tiling>
inline void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t element_bytes, uint32_t scratch_bytes,
                                   Tiling& tiling, bool is_update = false) {
    tiling = wbhost::tile_rows(shape, element_bytes, scratch_bytes,
                               GetSoftMaxFlashMinTmpSize(shape, element_bytes, is_update, false));
}

inline uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool is_front, bool) {
    return 4 * wbsim::sizes::gradient_row(wbhost::RowShape(shape).columns, 32 / element_bytes, is_front);
}
inline uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& shape, uint32_t element_bytes, bool is_front, bool reuses) {
    return wbhost::RowShape(shape).rows * GetSoftMaxGradMinTmpSize(shape, element_bytes, is_front, reuses);
}
template <class Tiling>
inline void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t element_bytes, uint32_t scratch_bytes,
                                  Tiling& tiling, bool is_front = false) {
    tiling = wbhost::tile_rows(shape, element_bytes, scratch_bytes,
                               GetSoftMaxGradMinTmpSize(shape, element_bytes, is_front, false));
}

inline uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& shape, uint32_t element_bytes, uint32_t sum_bytes,
                                            bool /*isUpdate*/, bool is_basic = false, bool is_packed = false) {
    const wbhost::RowShape matrix(shape);
    is_basic &= matrix.columns % 64 == 0;
    const uint32_t rows = is_packed ? std::min(32 / element_bytes, matrix.rows) : is_basic ? 8 : 1;
    return 4 * rows * wbsim::sizes::flash_v2_row(matrix.columns, 32 / sum_bytes, element_bytes == 2, is_basic);
}
inline uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& shape, uint32_t element_bytes, uint32_t sum_bytes,
                                            bool /*isUpdate*/, bool is_basic = false,
                                            bool /*isFlashOutputBrc*/ = false) {
    wbhost::RowShape matrix(shape);
    is_basic &= matrix.columns % 64 == 0 && matrix.rows % 8 == 0;
    while (is_basic && matrix.count() >= 256 * 64) matrix.rows /= 2;
    return 4 * matrix.rows * wbsim::sizes::flash_v2_row(matrix.columns, 32 / sum_bytes, element_bytes == 2, is_basic);
}
template <class Tiling>
inline void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t element_bytes, uint32_t sum_bytes,
                                     uint32_t scratch_bytes, Tiling& tiling, bool /*isUpdate*/, bool is_basic = false,
                                     bool is_packed = false) {
    const wbhost::RowShape matrix(shape);
    tiling = wbsim::sizes::flash_v2_tiling(matrix.rows, matrix.columns, element_bytes, sum_bytes, scratch_bytes,
                                           is_basic, is_packed);
}

inline void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t sum_bytes, uint32_t& most,
                                           uint32_t& least, bool /*isUpdate*/, bool /*isBasicBlock*/ = false) {
    least = 4 * wbsim::sizes::flash_v3_row(wbhost::RowShape(shape).columns, 32 / sum_bytes);
    most = least * wbhost::RowShape(shape).rows;
}
template <class Tiling>
inline void SoftMaxFlashV3TilingFunc(const ge::Shape& shape, uint32_t element_bytes, uint32_t sum_bytes,
                                     uint32_t scratch_bytes, Tiling& tiling, bool is_update,
                                     bool /*isBasicBlock*/ = false) {
    uint32_t most, least;
    GetSoftMaxFlashV3MaxMinTmpSize(shape, element_bytes, sum_bytes, most, least, is_update);
    tiling = wbhost::tile_rows(shape, sum_bytes, scratch_bytes, least, false);
}

inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& tiling, uint32_t element_bytes = 2) {
    return tiling.tailM == 0 && tiling.srcK * element_bytes >= 256 && tiling.srcK < 2048 && tiling.srcK % 64 == 0;
}
inline bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling& with_setters, uint32_t element_bytes = 2) {
    tiling::SoftMaxTiling plain;
    with_setters.SaveToBuffer(&plain, sizeof plain);
    return IsBasicBlockInSoftMax(plain, element_bytes);
}

}  // namespace AscendC
