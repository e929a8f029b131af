// Further spellings of DataCopy, and the forms that are a loop of copies.
#pragma once

#include "ascendc/data_copy.h"
#include "wbsim/cube.h"

enum pad_t { PAD_NONE };  // the modes that pad are not simulated

namespace AscendC {

template <class T>
DataCopyPadExtParams(bool, uint8_t, uint8_t, T) -> DataCopyPadExtParams<T>;

enum class BlockMode : uint8_t { BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR };

enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// It acts only on copies out of cube memory.
struct DataCopyEnhancedParams {
    WB_INLINE DataCopyEnhancedParams(BlockMode mode = BlockMode::BLOCK_MODE_NORMAL, DeqScale scale = DeqScale::DEQ_NONE,
                                     uint64_t value = 0, uint8_t store_mode = 0, bool relu = false,
                                     pad_t padding = PAD_NONE, uint64_t pad_value = 0)
        : blockMode(mode),
          deqScale(scale),
          deqValue(value),
          sidStoreMode(store_mode),
          isRelu(relu),
          padMode(padding),
          padValue(pad_value) {}

    BlockMode blockMode;
    DeqScale deqScale;
    uint64_t deqValue;
    uint8_t sidStoreMode;
    bool isRelu;
    pad_t padMode;
    uint64_t padValue;
};

template <class T, TPosition kPosition = TPosition::MAX>
WB_INLINE void SetPadValue(T value, WB_SITE) {
    wbsim::write_register(wbsim::Register::kPadValue, wbsim::bits_of(value), site);
}

// One axis of a slice, the innermost first. Along that one, pieces are `burstLen` blocks long, and along the others one
// element. `stride` is the gap between them.
struct SliceInfo {
    WB_INLINE SliceInfo() {}
    WB_INLINE SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks, uint32_t length = 0)
        : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(length) {}

    uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
};

struct Nd2NzParams {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE Nd2NzParams() {}
    WB_INLINE Nd2NzParams(Field matrices, Field rows, Field columns, Field src_matrix, Field src_row, Field dst_column,
                          Field dst_row, Field dst_matrix)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(src_matrix),
          srcDValue(src_row),
          dstNzC0Stride(dst_column),
          dstNzNStride(dst_row),
          dstNzMatrixStride(dst_matrix) {}

    uint16_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0;
    Field srcDValue = uint16_t(0);  // the one that large matrices overflow
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE Nz2NdParamsFull() {}
    WB_INLINE Nz2NdParamsFull(Field matrices, Field rows, Field columns, Field src_matrix, Field src_column,
                              Field dst_row, Field dst_matrix)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(src_matrix),
          srcNStride(src_column),
          dstDStride(dst_row),
          dstNdMatrixStride(dst_matrix) {}

    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0,
             dstNdMatrixStride = 1;
};

}  // namespace AscendC

namespace wbsim {

namespace cube {
template <class T>
WB_INLINE Global read_from(const AscendC::GlobalTensor<T>& tensor) {
    return {tensor.ref, bool(tensor.bypass & uint8_t(AscendC::CacheRwMode::READ))};
}
}  // namespace cube

// The rows of a slice: how many there are, and the element at which each starts.
struct SliceRows {
    const AscendC::SliceInfo* axes;
    uint32_t count;
    AscendC::ShapeInfo shape;  // for where the axes give no length

    uint32_t pieces(uint32_t axis, uint32_t length = 1) const {
        return (axes[axis].endIndex - axes[axis].startIndex + 1 + axes[axis].stride) / (length + axes[axis].stride);
    }
    uint32_t rows() const {
        uint32_t product = 1;
        for (uint32_t axis = 1; axis < count; ++axis) product *= pieces(axis);
        return product;
    }
    uint32_t start_of(uint32_t row) const {
        uint32_t start = axes[0].startIndex, pitch = 1;
        for (uint32_t axis = 1; axis < count; row /= pieces(axis++)) {
            pitch *= axes[0].shapeValue ? axes[axis - 1].shapeValue : shape.shape[axis - 1];
            start += pitch * (axes[axis].startIndex + row % pieces(axis) * (1 + axes[axis].stride));
        }
        return start;
    }
};

template <Pipe kPipe, class T>
inline void copy_slice(const AscendC::LocalTensor<T>& ub, const AscendC::GlobalTensor<T>& gm,
                       const AscendC::SliceInfo ub_axes[], const AscendC::SliceInfo gm_axes[], uint32_t count,
                       Site site) {
    Composite composite(site);
    const SliceRows local{ub_axes, count, ub.GetShapeInfo()}, global{gm_axes, count, gm.GetShapeInfo()};
    const SliceRows& source = kPipe == kMte2 ? global : local;
    const uint32_t blocks = source.axes[0].burstLen;
    if (count < 1 || count > 8 || blocks == 0 || ub_axes[0].burstLen != gm_axes[0].burstLen ||
        local.rows() != global.rows())
        return report_parameter("two slices need 1 to 8 axes, one burstLen, and as many rows as each other", site);
    const Bursts bursts{source.pieces(0, blocks * 32 / sizeof(T)), blocks * 32, gm_axes[0].stride * sizeof(T),
                        ub_axes[0].stride * sizeof(T) / 32};
    for (uint32_t row = 0; row < source.rows(); ++row)
        transfer<kPipe, false>(ub[local.start_of(row)], gm[global.start_of(row)], bursts, site);
}

}  // namespace wbsim

namespace AscendC {

template <class T>
WB_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dst_axes[],
                        const SliceInfo src_axes[], uint32_t axes = 1, WB_SITE) {
    wbsim::copy_slice<wbsim::kMte2>(dst, src, dst_axes, src_axes, axes, site);
}
template <class T>
WB_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo dst_axes[],
                        const SliceInfo src_axes[], uint32_t axes = 1, WB_SITE) {
    wbsim::copy_slice<wbsim::kMte3>(src, dst, src_axes, dst_axes, axes, site);
}

namespace into_ub {
// One copy for each strip of columns, and for each 255 rows. A strip is a block wide, or 16 floats.
template <class T>
inline void copy_strips(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& p, WB_SITE) {
    constexpr uint32_t kBlock = 32 / sizeof(T), kStrip = std::is_same_v<T, float> ? 16 : kBlock;
    wbsim::Composite composite(site);
    if (p.ndNum != 1 || p.srcNdMatrixStride || p.dstNzMatrixStride > 1 || (p.srcDValue != p.dValue && p.nValue > 255))
        wbsim::report_not_promised(
            "this copy follows the docs, and A2's own header places matrices and rows past the 255th otherwise", site);
    for (uint32_t matrix = 0; matrix < p.ndNum; ++matrix) {
        for (uint32_t column = 0; column < p.dValue; column += kStrip) {
            const uint32_t bytes = (p.dValue - column < kStrip ? p.dValue - column : kStrip) * sizeof(T),
                           blocks = (bytes + 31) / 32;
            const uint32_t pitch = p.dstNzNStride > kStrip / kBlock ? p.dstNzNStride : kStrip / kBlock;
            for (uint32_t row = 0; row < p.nValue; row += 255) {
                DataCopyPad(
                    dst[matrix * p.dstNzMatrixStride + (column / kStrip * p.dstNzC0Stride + row * pitch) * kBlock],
                    src[matrix * p.srcNdMatrixStride + row * p.srcDValue + column],
                    DataCopyExtParams(p.nValue - row < 255 ? p.nValue - row : 255, bytes,
                                      p.srcDValue * uint32_t(sizeof(T)) - bytes, pitch - blocks, 0),
                    {true, 0, (blocks * 32 - bytes) / sizeof(T), T(0)});
            }
        }
    }
}
}  // namespace into_ub

template <class T>
WB_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& p, WB_SITE) {
    if (wbsim::memory_in(dst.span.ref.buffer) == wbsim::kUb) return into_ub::copy_strips(dst, src, p, site);
    constexpr uint32_t kSize = sizeof(T);  // int4 is described in bytes
    wbsim::cube::load_as_nz({dst.span.ref, wbsim::cube::read_from(src), wbsim::kType<T>, p.ndNum, p.nValue,
                             p.dValue * kSize, p.srcNdMatrixStride * kSize, p.srcDValue * kSize,
                             p.dstNzMatrixStride * kSize, p.dstNzC0Stride, p.dstNzNStride},
                            site);
}
template <class T>
inline void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& p, WB_SITE) {
    wbsim::Composite composite(site);
    for (uint32_t matrix = 0; matrix < p.ndNum; ++matrix) {
        for (uint32_t column = 0; column < p.dValue; column += 16) {
            const uint32_t bytes = (p.dValue - column < 16 ? p.dValue - column : 16) * sizeof(T);
            for (uint32_t row = 0; row < p.nValue; row += UINT12_MAX) {
                DataCopyPad(dst[matrix * p.dstNdMatrixStride + row * p.dstDStride + column],
                            src[matrix * p.srcNdMatrixStride * 256 + column * p.srcNStride + row * 16],
                            DataCopyExtParams(p.nValue - row < UINT12_MAX ? p.nValue - row : UINT12_MAX, bytes, 0,
                                              p.dstDStride * uint32_t(sizeof(T)) - bytes, 0));
            }
        }
    }
}

template <class T>
WB_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p,
                        const DataCopyEnhancedParams&, WB_SITE) {
    DataCopy(dst, src, p, site);
}
template <class T>
WB_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& p,
                        const DataCopyEnhancedParams&, WB_SITE) {
    DataCopy(dst, src, p, site);
}
template <class T>
WB_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p,
                        const DataCopyEnhancedParams&, WB_SITE) {
    DataCopy(dst, src, p, site);
}

}  // namespace AscendC
