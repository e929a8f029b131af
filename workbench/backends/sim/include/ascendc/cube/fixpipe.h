// Fixpipe: out of L0C, converting on the way.
#pragma once

#include "ascendc/copy_forms.h"
#include "wbsim/cube.h"

namespace AscendC {

using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    WB_INLINE constexpr FixpipeConfig(CO2Layout layout, bool = false) : format(layout) {}

    CO2Layout format;
};
constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE FixpipeParamsV220() {}
    WB_INLINE FixpipeParamsV220(Field columns, Field rows, Field source_stride, uint32_t dst_stride, bool relu,
                                QuantMode_t mode = NoQuant, int64_t scale = 0, uint16_t matrices = 1,
                                uint16_t source_matrix = 0, uint16_t dst_matrix = 0, uint8_t unit_flag = 0,
                                bool splits = false)
        : nSize(columns),
          mSize(rows),
          srcStride(source_stride),
          dstStride(dst_stride),
          quantPre(mode),
          deqScalar(scale),
          ndNum(matrices),
          srcNdStride(source_matrix),
          dstNdStride(dst_matrix),
          reluEn(relu),
          unitFlag(unit_flag),
          isChannelSplit(splits) {}

    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

// The same instruction, with its scales and its count of matrices in registers.
struct DataCopyCO12DstParams {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE DataCopyCO12DstParams() {}
    WB_INLINE DataCopyCO12DstParams(Field columns, Field rows, uint32_t dst_stride, Field source_stride,
                                    QuantMode_t mode, uint8_t relu, bool splits, bool to_row_major)
        : nSize(columns),
          mSize(rows),
          dstStride(dst_stride),
          srcStride(source_stride),
          quantPre(mode),
          reluPre(relu),
          channelSplit(splits),
          nz2ndEn(to_row_major) {}

    uint8_t sid = 0;
    uint16_t nSize = 0, mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    uint8_t unitFlag = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
};

}  // namespace AscendC

namespace wbsim::cube {

WB_INLINE constexpr uint64_t matrices_of(uint16_t count, uint16_t source_stride, uint16_t dst_stride) {
    return count | uint64_t(source_stride) << 16 | uint64_t(dst_stride) << 32;
}

template <class T>
WB_INLINE void drain_to(const AscendC::GlobalTensor<T>& dst, FixpipeCall call, Site site) {
    call.global = {dst.ref, bool(dst.bypass & uint8_t(AscendC::CacheRwMode::WRITE))};
    fixpipe(call, site);
}
template <class T>
WB_INLINE void drain_to(const AscendC::LocalTensor<T>& dst, FixpipeCall call, Site site) {
    call.local = dst.span.ref;
    call.is_row_major = false;  // whatever the config says
    fixpipe(call, site);
}

template <class T, class Sum>
constexpr Type drained_type() {
    static_assert(
        std::is_same_v<Sum, float>     ? is_in<T>(kReals | kTypes<bfloat16_t, int8_t, uint8_t>)
        : std::is_same_v<Sum, int32_t> ? is_in<T>(kTypes<int32_t, half, int8_t, uint8_t>)
                                       : false,
        "Fixpipe turns float into float, half, bfloat16_t or 8 bits, and int32_t into int32_t, half or 8 bits");
    return kType<T>;
}

template <class T, AscendC::CO2Layout kLayout, class Sum>
WB_INLINE FixpipeCall drain_of(const AscendC::LocalTensor<Sum>& src, LocalRef scales,
                               const AscendC::FixpipeParamsV220& p) {
    static_assert(kLayout != AscendC::CO2Layout::COLUMN_MAJOR, "Fixpipe has no column-major output on this chip");
    return {src.span.ref,
            {},
            scales,
            {},
            kType<Sum>,
            drained_type<T, Sum>(),
            p.quantPre,
            FixpipeCall::kInCall,
            kLayout == AscendC::CO2Layout::ROW_MAJOR,
            p.reluEn,
            p.isChannelSplit,
            p.unitFlag,
            p.nSize,
            p.mSize,
            p.srcStride,
            p.dstStride,
            p.deqScalar,
            matrices_of(p.ndNum, p.srcNdStride, p.dstNdStride)};
}
template <class T, class Sum>
WB_INLINE FixpipeCall drain_of(const AscendC::LocalTensor<Sum>& src, const AscendC::DataCopyCO12DstParams& p,
                               Site site) {
    if (p.reluPre > 1) report_parameter("reluPre is 0 or 1 on this chip", site);
    return {src.span.ref,
            {},
            {},
            {},
            kType<Sum>,
            drained_type<T, Sum>(),
            p.quantPre,
            FixpipeCall::kInRegisters,
            p.nz2ndEn,
            p.reluPre != 0,
            p.channelSplit,
            p.unitFlag,
            p.nSize,
            p.mSize,
            p.srcStride,
            p.dstStride,
            0,
            0};
}

}  // namespace wbsim::cube

namespace AscendC {

template <class T, class Sum, const FixpipeConfig& kConfig = CFG_ROW_MAJOR, template <class> class Tensor>
WB_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<Sum>& src, const FixpipeParamsV220& p, WB_SITE) {
    wbsim::cube::drain_to(dst, wbsim::cube::drain_of<T, kConfig.format>(src, {}, p), site);
}
// `scales` are in L1, a word for each column.
template <class T, class Sum, const FixpipeConfig& kConfig = CFG_ROW_MAJOR, template <class> class Tensor>
WB_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<Sum>& src, const LocalTensor<uint64_t>& scales,
                       const FixpipeParamsV220& p, WB_SITE) {
    wbsim::cube::drain_to(dst, wbsim::cube::drain_of<T, kConfig.format>(src, scales.span.ref, p), site);
}
template <class T, class Sum, template <class> class Tensor>
WB_INLINE void DataCopy(const Tensor<T>& dst, const LocalTensor<Sum>& src, const DataCopyCO12DstParams& p, WB_SITE) {
    wbsim::cube::drain_to(dst, wbsim::cube::drain_of<T>(src, p, site), site);
}

WB_INLINE void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t source_stride, uint16_t dst_stride, WB_SITE) {
    wbsim::cube::set(wbsim::cube::Setting::kMatrices, wbsim::cube::matrices_of(matrices, source_stride, dst_stride),
                     site);
}
WB_INLINE void SetFixpipePreQuantFlag(uint64_t scale, WB_SITE) {
    wbsim::cube::set(wbsim::cube::Setting::kScale, scale, site);
}
template <class T, bool kSetsRelu = false>
WB_INLINE void SetFixPipeConfig(const LocalTensor<T>& scales, bool clears_unit_flags = false, WB_SITE) {
    static_assert(!kSetsRelu, "a ReLU slope for each column is not simulated");
    wbsim::cube::set_column_scales(scales.span.ref, clears_unit_flags, site);
}

}  // namespace AscendC
