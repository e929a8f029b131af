// The scratch and the tilings of Broadcast, Pad, UnPad, Transpose and TransData.
#pragma once

#include "tiling/kernel_structs.h"

namespace AscendC {

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& from,
                                      const ge::Shape& to, uint32_t element_bytes, bool, uint32_t& most,
                                      uint32_t& least) {
    using wbsim::sizes::round_up;
    const uint32_t given = wbhost::RowShape(from).count();
    const wbhost::RowShape matrix(to);
    const uint32_t as_halves = element_bytes == 1 ? 2 * (round_up(given, 16) + round_up(matrix.count(), 16)) : 0;
    const bool is_plain = given == 1 || given == matrix.count();
    most = least = as_halves + (is_plain && !as_halves ? 0 : 32);
    if (is_plain || from.GetDim(1) != 1) return;
    const uint32_t work_bytes = as_halves ? 2 : element_bytes, row_bytes = matrix.columns * work_bytes;
    least = as_halves + wbsim::sizes::widening_bytes(matrix.columns, work_bytes);
    most = as_halves + 32 * round_up(matrix.rows, 8) + (row_bytes % 32 ? matrix.rows * round_up(row_bytes, 32) : 0);
}

inline void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most, uint32_t& least) {
    least = 1024, most = least * wbsim::sizes::divide_up(wbhost::RowShape(shape).count(), 16);
}
template <class Tiling>
inline void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes, uint32_t element_bytes,
                          Tiling& tiling) {
    const wbhost::RowShape matrix(shape);
    const uint32_t block = 32 / element_bytes, room = bytes / 1024 * 16;
    tiling::PadTiling t;
    t.srcHeight = matrix.rows, t.srcWidth = matrix.columns, t.srcOriWidth = wbhost::dim(original, 1);
    t.widthWithoutLastBlock = matrix.columns - block, t.blocksPerRow = matrix.columns / block;
    t.heightTiling = 255, t.heightFractal = matrix.rows / 255, t.heightFractalTail = matrix.rows % 255;
    t.mainLoopOffset = 255 * matrix.columns,
    t.tailBlockOffset = t.heightFractal * t.mainLoopOffset + t.widthWithoutLastBlock;
    if (room) {
        t.tmpBuffer1BlockNum = room / 16, t.tmpBuffer1RowNum = t.widthTiling = t.brcbTiling = room,
        t.tmpBuffer2Offset = room * block;
        t.widthFractal = matrix.columns / room, t.widthFractalTail = matrix.columns % room;
        t.widthFractalTailAlingned = wbsim::sizes::round_up(t.widthFractalTail, block);
        t.brcbFractal = matrix.count() / room, t.brcbFractalTail = matrix.count() % room, t.maxRepeatTimes = 254;
        t.brcbTilingRepeatTimes = room / 8 / 254, t.brcbTilingRepeatTimesTail = room / 8 % 254;
        t.brcbFractalTailRepeatTimes = t.brcbFractalTail / 8 / 254,
        t.brcbFractalTailRepeatTimesTail = t.brcbFractalTail / 8 % 254;
    }
    tiling = t;
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape&, uint32_t, uint32_t& most,
                                  uint32_t& least) {
    most = least = 0;
}
template <class Tiling>
inline void UnPadTilingFunc(const ge::Shape& shape, uint32_t bytes, uint32_t element_bytes, Tiling& tiling) {
    tiling::UnPadTiling t{wbhost::dim(shape, 0), wbhost::dim(shape, 1)};
    if (const uint32_t room = bytes / 1024 * 16) {
        t.tmpBuffer1BlockNum = room / 16, t.tmpBuffer1RowNum = t.widthTiling = room,
        t.tmpBuffer2Offset = room * 32 / element_bytes;
        t.widthFractal = wbsim::sizes::divide_up(t.srcWidth, room), t.widthFractalTail = (t.srcWidth - 1) % room + 1;
    }
    tiling = t;
}

// `type` is a TransposeType's number: 1 and 2 swap heads, 3 and 4 split them, 5 and 6 join them, and 7 is a plain
// matrix. The shape is {B, N, S, H / N}, or {H, W} for 7.
inline void GetTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, uint32_t type, uint32_t& most,
                                      uint32_t& least) {
    least = element_bytes * (type <= 2 ? 256 : type <= 6 ? 512 : 0);
    most = type <= 2 ? least * wbsim::sizes::divide_up(wbhost::dim(shape, 2), 16) : least;
}
template <class Tiling>
inline void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t element_bytes, uint32_t type,
                                   Tiling& tiling) {
    using Plain = tiling::ConfusionTransposeTiling;
    using wbsim::sizes::round_up;
    const uint32_t block = 32 / element_bytes, b = wbhost::dim(shape, 0), n = wbhost::dim(shape, 1),
                   d = wbhost::dim(shape, 3);
    // Lengths in whole fractals.
    const uint32_t s = round_up(wbhost::dim(shape, 2), 16), depth = round_up(d, 16), h = round_up(n * d, 16);
    const uint32_t strip = bytes / element_bytes / 256 * 16, strips = strip ? s / strip : 0, in_heads = n * depth * s;
    if (type == 1 || type == 2) {
        tiling = Plain{block,
                       b,
                       n,
                       depth,
                       s,
                       depth / 16,
                       16 * strip,
                       strip,
                       16 * s,
                       strips,
                       16 * (s - strips * strip),
                       s * depth,
                       in_heads,
                       n * depth,
                       16 * n,
                       strip * strips * n * depth};
    } else if (type == 3) {
        tiling = Plain{block, b,          n,     d,         16 / block, n * d,          h / 16,   s / 16, h,
                       s,     depth / 16, depth, depth - d, 16 * s,     n * depth / 16, in_heads, h * s};
    } else if (type == 4) {
        tiling = Plain{block,         b,        n,         d,         n * d,          h / 16,    s / 16,
                       depth / 16,    depth,    depth - d, 16 * s,    n * depth / 16, s * depth, 16 * depth,
                       depth * block, in_heads, h * s,     16 / block};
    } else if (type == 5 || type == 6) {
        tiling = Plain{block, b,      n,      d,         n * d,    h / 16, s / 16,    depth / 16,
                       h,     16 * s, 16 * h, block * h, in_heads, h * s,  16 / block};
    } else if (type == 7) {
        tiling = Plain{block, b, n, b / 16, b, n / block};
    } else {
        wbhost::refuse("GetTransposeTilingInfo for a TransposeType past TRANSPOSE_ND2ND_ONLY");
    }
}
// Their older names.
inline void GetConfusionTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, uint32_t type,
                                               uint32_t& most, uint32_t& least) {
    GetTransposeMaxMinTmpSize(shape, element_bytes, type, most, least);
}
template <class Tiling>
inline void GetConfusionTransposeTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t element_bytes,
                                            uint32_t type, Tiling& tiling) {
    GetTransposeTilingInfo(shape, bytes, element_bytes, type, tiling);
}
template <class Tiling>
inline void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t element_bytes,
                                                Tiling& tiling) {
    GetTransposeTilingInfo(shape, bytes, element_bytes, 7, tiling);
}

inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& from,
                                      const ge::Shape& to, ge::DataType, const TransDataConfig& config, uint32_t& most,
                                      uint32_t& least) {
    using wbhost::dim;
    const bool is_from_plain = config.srcFormat == DataFormat::NCDHW;
    const ge::Shape& plain = is_from_plain ? from : to;
    const wbsim::sizes::Volume volume{dim(plain, 0), dim(plain, 1), dim(plain, 2), dim(plain, 3) * dim(plain, 4)};
    most = least = volume.scratch_bytes(
        is_from_plain, (is_from_plain ? config.dstFormat : config.srcFormat) == DataFormat::FRACTAL_Z_3D);
    return plain.GetDimNum() == 5;
}

}  // namespace AscendC
