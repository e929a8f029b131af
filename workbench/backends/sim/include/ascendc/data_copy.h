// DataCopy and DataCopyPad. Every "stride" here is a gap, from the end of one burst to the start of the next.
#pragma once

#include "ascendc/tensor.h"

namespace AscendC {

struct DataCopyParams {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE constexpr DataCopyParams() {}
    WB_INLINE constexpr DataCopyParams(Field count, Field length, wbsim::NarrowGap<uint16_t> source_gap,
                                       wbsim::NarrowGap<uint16_t> dst_gap)
        : blockCount(count),
          blockLen(length),
          srcStride(wbsim::between(count, source_gap)),
          dstStride(wbsim::between(count, dst_gap)) {}

    uint16_t blockCount = 1, blockLen = 0;
    union {
        uint16_t srcStride = 0, srcGap;
    };
    union {
        uint16_t dstStride = 0, dstGap;
    };
};

struct DataCopyExtParams {
    using Field = wbsim::Narrow<uint32_t>;
    using Gap = std::conditional_t<wbsim::kIs950, int64_t, uint32_t>;

    WB_INLINE constexpr DataCopyExtParams() {}
    WB_INLINE constexpr DataCopyExtParams(wbsim::Narrow<uint16_t> count, Field length, wbsim::NarrowGap<Gap> source_gap,
                                          wbsim::NarrowGap<Gap> dst_gap, Field reserved)
        : blockCount(count),
          blockLen(length),
          srcStride(wbsim::between(count, source_gap)),
          dstStride(wbsim::between(count, dst_gap)),
          rsv(reserved) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    Gap srcStride = 0, dstStride = 0;
    uint32_t rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
    WB_INLINE constexpr DataCopyPadExtParams() {}
    WB_INLINE constexpr DataCopyPadExtParams(bool is_pad, wbsim::Narrow<uint8_t> left, wbsim::Narrow<uint8_t> right,
                                             T value)
        : isPad(is_pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue = 0;
};

// Compact, which only the 950 has, leaves no padding between the bursts in UB.
enum class PaddingMode : uint8_t { Normal, Compact };

// The value holds the element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

}  // namespace AscendC

namespace wbsim {

struct Bursts {
    uint32_t count, bytes;
    uint64_t gm_gap_bytes, local_gap_blocks;
};

template <Pipe kPipe, bool kIsPad, AscendC::PaddingMode kMode = AscendC::PaddingMode::Normal, class T,
          class Value = uint64_t>
WB_INLINE void transfer(const AscendC::LocalTensor<T>& ub, const AscendC::GlobalTensor<T>& gm, Bursts bursts, Site site,
                        const AscendC::DataCopyPadExtParams<Value>& pad = {}) {
    static_assert(!kIsPad || sizeof(T) < 8 || __NPU_ARCH__ != 3002, "DataCopyPad takes no 64-bit types on this chip");
    constexpr bool kIsCompact = kMode == AscendC::PaddingMode::Compact;
    static_assert(!kIsCompact || kIs950, "only the 950 has PaddingMode::Compact");
    const bool bypass = gm.bypass & uint8_t(kPipe == kMte2 ? AscendC::CacheRwMode::READ : AscendC::CacheRwMode::WRITE);
    copy({kPipe, kType<T>, sizeof(T), bypass, kIsPad, pad.isPad, pad.leftPadding, pad.rightPadding, bursts.count,
          bursts.bytes, bursts.gm_gap_bytes, bursts.local_gap_blocks, bits_of(pad.paddingValue), ub.span.ref, gm.ref,
          kIsCompact},
         site);
}

}  // namespace wbsim

namespace AscendC {

template <class T>
WB_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& p, WB_SITE) {
    wbsim::transfer<wbsim::kMte2, false>(dst, src, {p.blockCount, p.blockLen * 32u, p.srcStride * 32u, p.dstStride},
                                         site);
}
template <class T>
WB_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p, WB_SITE) {
    wbsim::transfer<wbsim::kMte3, false>(src, dst, {p.blockCount, p.blockLen * 32u, p.dstStride * 32u, p.srcStride},
                                         site);
}
template <class T>
WB_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p, WB_SITE) {
    wbsim::move_blocks(dst.span.ref, src.span.ref, p.blockCount, p.blockLen, p.srcStride, p.dstStride, site);
}

template <class T>
WB_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count, WB_SITE) {
    wbsim::transfer<wbsim::kMte2, false>(
        dst, src, {1, wbsim::whole_bytes(wbsim::bytes_in<T>(count), dst.span.ref, site), 0, 0}, site);
}
template <class T>
WB_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, WB_SITE) {
    wbsim::transfer<wbsim::kMte3, false>(
        src, dst, {1, wbsim::whole_bytes(wbsim::bytes_in<T>(count), src.span.ref, site), 0, 0}, site);
}
template <class T>
WB_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, WB_SITE) {
    wbsim::move_blocks(dst.span.ref, src.span.ref, 1,
                       wbsim::whole_bytes(wbsim::bytes_in<T>(count), dst.span.ref, site) / 32, 0, 0, site);
}

// Lengths and gaps in GM are bytes here.
template <class T, PaddingMode kMode = PaddingMode::Normal>
WB_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& p,
                           const DataCopyPadExtParams<T>& pad, WB_SITE) {
    wbsim::transfer<wbsim::kMte2, true, kMode>(
        dst, src, {p.blockCount, p.blockLen, uint64_t(p.srcStride), uint64_t(p.dstStride)}, site, pad);
}
template <class T, PaddingMode kMode = PaddingMode::Normal>
WB_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& p,
                           const DataCopyPadParams& pad, WB_SITE) {
    wbsim::transfer<wbsim::kMte2, true, kMode, T, uint64_t>(
        dst, src, {p.blockCount, p.blockLen, p.srcStride, p.dstStride}, site, pad);
}
template <class T, PaddingMode kMode = PaddingMode::Normal>
WB_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& p, WB_SITE) {
    wbsim::transfer<wbsim::kMte3, true, kMode>(
        src, dst, {p.blockCount, p.blockLen, uint64_t(p.dstStride), uint64_t(p.srcStride)}, site);
}
template <class T, PaddingMode kMode = PaddingMode::Normal>
WB_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p, WB_SITE) {
    wbsim::transfer<wbsim::kMte3, true, kMode>(src, dst, {p.blockCount, p.blockLen, p.dstStride, p.srcStride}, site);
}

}  // namespace AscendC
