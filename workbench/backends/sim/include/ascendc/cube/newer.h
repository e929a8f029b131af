// The 950's own forms of LoadData and Fixpipe.
#pragma once

#include "ascendc/cube/fixpipe.h"
#include "ascendc/cube/loads.h"

namespace AscendC {

template <class T>
WB_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& p, WB_SITE) {
    wbsim::cube::load_window(wbsim::cube::window_of<T>(dst.span.ref, src.span.ref, p), site);
}

constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

// The stride in L0C counts lines of 16 sums, and the one in GM elements.
struct Nz2NdParams {
    uint16_t ndNum = 1, srcNdStride = 0;
    uint32_t dstNdStride = 0;
};

// Unlike in FixpipeParamsV220, the `dstStride` of Nz output counts elements.
template <CO2Layout kLayout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    static_assert(kLayout != CO2Layout::COLUMN_MAJOR, "Fixpipe with column-major output is not simulated yet");

    WB_INLINE FixpipeParamsArch3510() {}
    WB_INLINE FixpipeParamsArch3510(uint16_t columns, uint16_t rows, uint16_t source_stride, uint32_t dst_stride)
        : nSize(columns), mSize(rows), srcStride(source_stride), dstStride(dst_stride) {}

    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    // These two are for output to UB, which is refused.
    uint8_t dualDstCtl = 0;
    bool subBlockId = false;
    Nz2NdParams params;
    bool isChannelSplit = false;
};
template <CO2Layout kLayout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<kLayout> {
    using FixpipeParamsArch3510<kLayout>::FixpipeParamsArch3510;
};

template <class T, class Sum, const FixpipeConfig& kConfig = CFG_ROW_MAJOR, template <class> class Tensor>
WB_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<Sum>& src, const LocalTensor<uint64_t>& scales,
                       const FixpipeParamsArch3510<kConfig.format>& p, WB_SITE) {
    constexpr bool kIsNz = kConfig.format == CO2Layout::NZ;
    const uint32_t stride = kIsNz ? p.dstStride * sizeof(T) / 32 : p.dstStride;
    const FixpipeParamsV220 one(p.nSize, p.mSize, p.srcStride, stride, p.reluEn, p.quantPre, p.deqScalar, 1, 0, 0,
                                p.unitFlag, p.isChannelSplit);
    for (uint32_t matrix = 0; matrix < (kIsNz ? 1 : p.params.ndNum); ++matrix) {
        Fixpipe<T, Sum, kConfig>(dst[matrix * p.params.dstNdStride], src[matrix * p.params.srcNdStride * 16], scales,
                                 one, site);
    }
}
template <class T, class Sum, const FixpipeConfig& kConfig = CFG_ROW_MAJOR, template <class> class Tensor>
WB_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<Sum>& src,
                       const FixpipeParamsArch3510<kConfig.format>& p, WB_SITE) {
    Fixpipe<T, Sum, kConfig>(dst, src, LocalTensor<uint64_t>(), p, site);
}

}  // namespace AscendC
