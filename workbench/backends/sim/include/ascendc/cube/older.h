// Forms of the cube's calls that no page documents any more, and that production kernels for A2 still use.
#pragma once

#include "ascendc/cube/fixpipe.h"
#include "ascendc/cube/loads.h"
#include "ascendc/cube/mmad.h"
#include "ascendc/scalar.h"

// bisheng's own names for the values of `unitFlag` and `addrMode`. A program's host code has other uses for them.
#ifndef WB_IN_KERNEL_FILE
enum unit_flag_t : uint8_t { UFMode0, UFMode2 = 2, UFMode3 };
enum addr_cal_mode_t : uint8_t { inc, dec };
#endif

namespace AscendC {

// A copy of biases, with both of its types named.
template <class T, class Source>
WB_INLINE void DataCopy(const LocalTensor<T>& dst, const std::common_type_t<LocalTensor<Source>>& src,
                        const DataCopyParams& p, WB_SITE) {
    DataCopy(dst, src, p, site);
}
// Libraries that also serve the 310P name this in templates that A2 never uses.
template <class T, class Sum, class = std::enable_if_t<!std::is_same_v<T, Sum>>>
WB_INLINE void DataCopy(const LocalTensor<T>&, const LocalTensor<Sum>&, const DataCopyParams&,
                        const DataCopyEnhancedParams&) {
    static_assert(!sizeof(T), "a DataCopy that converts with DataCopyEnhancedParams is not simulated");
}

template <class C, class A, class B>
WB_INLINE void MmadImpl(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b, const MmadParams& p,
                        WB_SITE) {
    Mmad(c, a, b, p, site);
}
template <class T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG>
WB_INLINE void LoadDataImpl(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<T>& p,
                            WB_SITE) {
    LoadData<T, kConfig>(dst, src, p, site);
}
template <class T, class Source, class Params>
WB_INLINE void LoadDataImpl(const LocalTensor<T>& dst, const Source& src, const Params& p, WB_SITE) {
    LoadData(dst, src, p, site);
}

struct QuantParams {
    WB_INLINE QuantParams(QuantMode_t mode = NoQuant, uint64_t scale = 0) : quantPre(mode), deqScalar(scale) {}

    QuantMode_t quantPre;
    uint64_t deqScalar;
};

struct Nz2NdParams {
    WB_INLINE Nz2NdParams() {}
    WB_INLINE Nz2NdParams(bool is_on, uint16_t matrices, uint16_t source_stride, uint16_t dst_stride, uint16_t columns)
        : nz2ndEn(is_on),
          ndNum(matrices),
          srcNdStride(source_stride),
          dstNdStride(dst_stride),
          originalNSize(columns) {}

    bool nz2ndEn = false;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, originalNSize = 0;
};

// A burst is a strip of 16 columns, and `burstLen` counts its blocks in L0C. The strides are gaps, in fractals of L0C
// and in blocks of the output. For row-major output, `dstStride` is a row's length in elements (FixpipeInfoParams in
// dav_c220/kernel_operator_fixpipe_impl.h).
template <class Sum = int32_t>
struct FixpipeParams {
    WB_INLINE FixpipeParams() {}
    WB_INLINE FixpipeParams(uint16_t bursts, uint16_t blocks, uint16_t source_gap, uint32_t dst_gap)
        : cburstNum(bursts), burstLen(blocks), dstStride(dst_gap), srcStride(source_gap) {}

    uint16_t cburstNum = 1, burstLen = 1;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
};

template <class T, class Sum, template <class> class Tensor>
WB_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<Sum>& src, const LocalTensor<uint64_t>& scales,
                       const FixpipeParams<Sum>& p, WB_SITE) {
    const Nz2NdParams& nd = p.nz2ndParams;
    const uint16_t rows = p.burstLen / 2, source_stride = uint16_t(AlignUp(rows, 16) + 16 * p.srcStride);
    FixpipeParamsV220 newer(nd.originalNSize, rows, source_stride, p.dstStride, p.reluEn, p.quantParams.quantPre,
                            p.quantParams.deqScalar, nd.ndNum, nd.srcNdStride, nd.dstNdStride, p.unitFlag);
    if (nd.nz2ndEn) return Fixpipe<T, Sum, CFG_ROW_MAJOR>(dst, src, scales, newer, site);
    newer.nSize = 16 * p.cburstNum;
    newer.dstStride += p.burstLen * sizeof(T) / sizeof(Sum);
    Fixpipe<T, Sum, CFG_NZ>(dst, src, scales, newer, site);
}
template <class T, class Sum, template <class> class Tensor>
WB_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<Sum>& src, const FixpipeParams<Sum>& p, WB_SITE) {
    Fixpipe(dst, src, LocalTensor<uint64_t>(), p, site);
}

}  // namespace AscendC
