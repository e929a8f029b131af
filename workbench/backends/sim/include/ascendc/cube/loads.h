// Into L0A and L0B, and fills. The copies into L1 are forms of DataCopy.
#pragma once

#include "ascendc/copy_forms.h"
#include "wbsim/cube.h"

namespace AscendC {

struct LoadData2DParams {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE LoadData2DParams() {}
    WB_INLINE LoadData2DParams(Field start, wbsim::Repeats repeats, Field stride, uint8_t id, Field gap,
                               bool transposes, uint8_t descends)
        : startIndex(start),
          dstGap(gap),
          srcStride(stride),
          ifTranspose(transposes),
          repeatTimes(repeats),
          sid(id),
          addrMode(descends) {}

    uint16_t startIndex = 0, dstGap = 0, srcStride = 0;
    bool ifTranspose = false;
    wbsim::Repeats repeatTimes = uint8_t(0);  // which a large tile overflows
    uint8_t sid = 0, addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

// The 950's form. Sources for several chips name it in code that A2 never instantiates.
struct LoadData2DParamsV2 {
    WB_INLINE LoadData2DParamsV2() {}
    WB_INLINE LoadData2DParamsV2(uint32_t first_row, uint32_t first_strip, uint16_t rows, uint16_t strips,
                                 int32_t source_stride, uint16_t dst_stride, bool transposes, uint8_t id)
        : mStartPosition(first_row),
          kStartPosition(first_strip),
          mStep(rows),
          kStep(strips),
          srcStride(source_stride),
          dstStride(dst_stride),
          ifTranspose(transposes),
          sid(id) {}

    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2dTransposeParams {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE LoadData2dTransposeParams() {}
    WB_INLINE LoadData2dTransposeParams(Field start, wbsim::Repeats repeats, Field stride, Field gap, Field piece_gap,
                                        uint8_t descends = 0)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(piece_gap),
          addrMode(descends) {}

    uint16_t startIndex = 0;
    wbsim::Repeats repeatTimes = uint8_t(0);
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;
};

template <class T>
struct LoadData3DParamsV2 {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE LoadData3DParamsV2() {}
    WB_INLINE LoadData3DParamsV2(const uint8_t pads[4], Field height, Field width, Field channels, Field columns,
                                 Field rows, Field first_column, Field first_row, uint8_t stride_w, uint8_t stride_h,
                                 uint8_t filter_w, uint8_t filter_h, uint8_t dilation_w, uint8_t dilation_h,
                                 bool transposes, bool small_k, T padding, bool wide = false, bool tall = false,
                                 bool is_right = false)
        : padList{pads[0], pads[1], pads[2], pads[3]},
          l1H(height),
          l1W(width),
          channelSize(channels),
          kExtension(columns),
          mExtension(rows),
          kStartPt(first_column),
          mStartPt(first_row),
          strideW(stride_w),
          strideH(stride_h),
          filterW(filter_w),
          filterH(filter_h),
          dilationFilterW(dilation_w),
          dilationFilterH(dilation_h),
          enTranspose(transposes),
          enSmallK(small_k),
          padValue(padding),
          filterSizeW(wide),
          filterSizeH(tall),
          fMatrixCtrl(is_right) {}

    uint8_t padList[4] = {};
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue = 0;
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

// The same, with the window and the filter packed into a word each. The image comes from SetFmatrix.
struct LoadData3DParamsV2Pro {
    WB_INLINE LoadData3DParamsV2Pro() {}
    WB_INLINE LoadData3DParamsV2Pro(uint16_t channels, bool transposes, bool small_k, bool wide, bool tall,
                                    bool is_right, uint64_t window, uint64_t filter)
        : channelSize(channels),
          enTranspose(transposes),
          enSmallK(small_k),
          filterSizeW(wide),
          filterSizeH(tall),
          fMatrixCtrl(is_right),
          extConfig(window),
          filterConfig(filter) {}

    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
    WB_INLINE constexpr IsResetLoad3dConfig(bool sets_image, bool sets_padding)
        : isSetFMatrix(sets_image), isSetPadding(sets_padding) {}

    bool isSetFMatrix, isSetPadding;
};
constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{true, true};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
    WB_INLINE LoadDataRepeatParam() {}
    WB_INLINE LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t across)
        : repeatStride(stride), repeatTime(repeats), repeatMode(across) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0, reserved = 0;
};

template <class T>
struct InitConstValueParams {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE InitConstValueParams() {}
    WB_INLINE InitConstValueParams(Field repeats, Field blocks, Field gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
    WB_INLINE InitConstValueParams(Field repeats, T value) : repeatTimes(repeats), initValue(value) {}

    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = 0;
};

}  // namespace AscendC

namespace wbsim::cube {

// Four bytes of a value, repeated.
template <class T>
WB_INLINE uint32_t pattern_of(T value) {
    const uint32_t bits = uint32_t(bits_of(value));
    return bits * (kType<T> == Type::kI4 ? 0x11111111 : sizeof(T) == 1 ? 0x01010101 : sizeof(T) == 2 ? 0x10001 : 1);
}

template <class T>
WB_INLINE FractalCall fractals_of(LocalRef dst, LocalRef source, const AscendC::LoadData2DParams& p) {
    return {dst,          source,        kType<T>,    p.ifTranspose, false, p.addrMode != 0,
            p.startIndex, p.repeatTimes, p.srcStride, p.dstGap,      0};
}

template <class T>
WB_INLINE WindowCall window_of(LocalRef dst, LocalRef source, const AscendC::LoadData2DParamsV2& p) {
    return {dst,     source,  kType<T>,    p.ifTranspose, p.mStartPosition, p.kStartPosition,
            p.mStep, p.kStep, p.srcStride, p.dstStride};
}

}  // namespace wbsim::cube

namespace AscendC {

WB_INLINE void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[4], FmatrixMode mode, WB_SITE) {
    using wbsim::cube::Setting;
    const uint64_t padding = pads[0] | pads[1] << 8 | pads[2] << 16 | uint32_t(pads[3]) << 24;
    wbsim::cube::set(mode == FmatrixMode::FMATRIX_LEFT ? Setting::kLeftImage : Setting::kRightImage,
                     width | uint64_t(height) << 16 | padding << 32, site);
}
WB_INLINE void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t pads[4], WB_SITE) {
    SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_LEFT, site);
}
template <class T>
WB_INLINE void SetLoadDataPaddingValue(T value, WB_SITE) {
    wbsim::cube::set(wbsim::cube::Setting::kPadding, wbsim::cube::pattern_of(value), site);
}
WB_INLINE void SetLoadDataRepeat(const LoadDataRepeatParam& p, WB_SITE) {
    wbsim::cube::set(wbsim::cube::Setting::kRepeat, p.repeatStride | p.repeatTime << 16 | (p.repeatMode & 1) << 24,
                     site);
}
WB_INLINE void SetLoadDataBoundary(uint32_t bytes, WB_SITE) {
    wbsim::cube::set(wbsim::cube::Setting::kBoundary, bytes, site);
}

template <class T>
WB_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& p, WB_SITE) {
    wbsim::cube::FractalCall call = wbsim::cube::fractals_of<T>(dst.span.ref, src.span.ref, p);
    if (wbsim::kIs950) call.start *= call.source_stride;  // its header takes startIndex for a count of strides
    wbsim::cube::load_fractals(call, site);
}
template <class T>
WB_INLINE void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& p, WB_SITE) {
    wbsim::cube::load_fractals(wbsim::cube::fractals_of<T>(dst.span.ref, {}, p), wbsim::cube::read_from(src), site);
}

#if __NPU_ARCH__ == 2201
template <class T, class Source, class Params, class = std::enable_if_t<std::is_same_v<Params, LoadData2DParamsV2>>>
WB_INLINE void LoadData(const LocalTensor<T>&, const Source&, const Params&) {
    static_assert(!sizeof(T), "LoadData with LoadData2DParamsV2 is an empty stub on this chip, and moves nothing");
}
#endif

template <class T>
WB_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                     const LoadData2dTransposeParams& p, WB_SITE) {
    static_assert(sizeof(T) <= 4, "LoadDataWithTranspose does not take this type");
    wbsim::cube::load_fractals({dst.span.ref, src.span.ref, wbsim::kType<T>, true, true, p.addrMode != 0, p.startIndex,
                                p.repeatTimes, p.srcStride, p.dstGap, p.dstFracGap},
                               site);
}

template <class T = int8_t, class U = uint8_t>
WB_INLINE void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& indices,
                                  const LoadData2DParams& p, WB_SITE) {
    static_assert(std::is_same_v<T, int8_t> && std::is_same_v<U, uint8_t>,
                  "LoadDataWithSparse takes int8_t, with indices of uint8_t");
    wbsim::cube::load_sparse(dst.span.ref, src.span.ref, indices.span.ref, p.startIndex, p.repeatTimes, site);
}

template <class T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = T>
WB_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& p, WB_SITE) {
    static_assert(std::is_same_v<T, U> && sizeof(T) <= 4, "LoadData in 3D takes one type, of at most 32 bits");
    if constexpr (kConfig.isSetFMatrix) SetFmatrix(p.l1H, p.l1W, p.padList, FmatrixMode::FMATRIX_LEFT, site);
    if constexpr (kConfig.isSetPadding) SetLoadDataPaddingValue(p.padValue, site);
    wbsim::cube::load_image({dst.span.ref,
                             src.span.ref,
                             wbsim::kType<T>,
                             p.enTranspose,
                             p.fMatrixCtrl,
                             p.enSmallK,
                             p.channelSize,
                             p.mStartPt,
                             p.mExtension,
                             p.kStartPt,
                             p.kExtension,
                             {p.strideW, p.filterW + 256u * p.filterSizeW, p.dilationFilterW},
                             {p.strideH, p.filterH + 256u * p.filterSizeH, p.dilationFilterH}},
                            site);
}
template <class T>
WB_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& p, WB_SITE) {
    static_assert(sizeof(T) <= 4, "LoadData in 3D does not take this type");
    const uint64_t window = p.extConfig, filter = p.filterConfig;
    wbsim::cube::load_image(
        {dst.span.ref,
         src.span.ref,
         wbsim::kType<T>,
         p.enTranspose,
         p.fMatrixCtrl,
         p.enSmallK,
         p.channelSize,
         uint16_t(window >> 48),
         uint16_t(window >> 16),
         uint16_t(window >> 32),
         uint16_t(window),
         {uint8_t(filter), uint8_t(filter >> 16) + 256u * p.filterSizeW, uint8_t(filter >> 32)},
         {uint8_t(filter >> 8), uint8_t(filter >> 24) + 256u * p.filterSizeH, uint8_t(filter >> 40)}},
        site);
}

template <class T, class U = T>
WB_INLINE void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& p, WB_SITE) {
    static_assert(std::is_same_v<T, U> && wbsim::is_in<T>(wbsim::kWords), "a fill takes one type, of 16 or 32 bits");
    wbsim::cube::fill(dst.span.ref, p.repeatTimes, p.blockNum, p.dstGap, wbsim::cube::pattern_of(p.initValue), site);
}
template <class T, class U = T>
WB_INLINE void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& p, WB_SITE) {
    InitConstValue(dst, p, site);
}

// A bias of halves becomes floats on its way to the table.
WB_INLINE void DataCopy(const LocalTensor<float>& dst, const LocalTensor<half>& src, const DataCopyParams& p, WB_SITE) {
    wbsim::cube::load_table(dst.span.ref, src.span.ref, true, p.blockCount, p.blockLen, p.srcStride, p.dstStride, site);
}

}  // namespace AscendC
