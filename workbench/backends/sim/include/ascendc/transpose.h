// Transpose and TransDataTo5HD.
#pragma once

#include "ascendc/cast.h"
#include "ascendc/data_copy.h"

namespace AscendC {

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW,
};

struct TransDataTo5HDParams {
    WB_INLINE constexpr TransDataTo5HDParams() {}
    WB_INLINE constexpr TransDataTo5HDParams(bool to_upper, bool from_upper, wbsim::Repeats repeats,
                                             wbsim::Narrow<uint16_t> dst_stride, wbsim::Narrow<uint16_t> src_stride)
        : dstHighHalf(to_upper),
          srcHighHalf(from_upper),
          repeatTimes(repeats),
          dstRepStride(dst_stride),
          srcRepStride(src_stride) {}

    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};

struct TransposeParamsExt {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE constexpr TransposeParamsExt() {}
    WB_INLINE constexpr TransposeParamsExt(Field n, Field c, Field h, Field w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

}  // namespace AscendC

namespace wbsim {

// `dst(i)` and `source(i)` give the sixteen rows.
template <class T, class Dst, class Source>
WB_INLINE void turn_rows(const AscendC::TransDataTo5HDParams& p, Site site, Dst dst, Source source) {
    static_assert(is_in<T>(kReals | kIntegers | kTypes<int8_t, uint8_t> | (kIs950 ? kTypes<bfloat16_t> : 0)),
                  "TransDataTo5HD does not take this element type");
    TileCall call{kType<T>, p.dstHighHalf, p.srcHighHalf, p.repeatTimes, p.dstRepStride, p.srcRepStride, {}, {}};
    for (uint32_t i = 0; i < 16; ++i) call.dst[i] = dst(i).ref, call.sources[i] = source(i).ref;
    turn_tiles(call, site);
}

// Moves the channels of one image to the last axis or back. As on the device, each block of the source is spread so
// that every element has a block of its own, those blocks are copied one by one into tiles, and the tiles are turned
// back.
template <class T>
inline void move_channels(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                          const AscendC::LocalTensor<T>& tmp, uint32_t channels, uint32_t plane, bool to_last,
                          Site site) {
    using Tensor = AscendC::LocalTensor<T>;
    constexpr uint32_t kBlock = 32 / sizeof(T), kParts = sizeof(T) == 1 ? 2 : 1, kTile = 16 * kParts * kBlock;
    constexpr uint32_t kSpread = sizeof(T) == 4 ? 2 * kBlock : kBlock;  // elements from one spread block to the next
    const auto spread = [&](const Tensor& to, const Tensor& block) {
        for (uint32_t part = 0; part < kParts; ++part)
            turn_rows<T>(
                {false, part == 1, 1, 0, 0}, site, [&](uint32_t i) { return to[(16 * part + i) * kBlock].span; },
                [&](uint32_t) { return block.span; });
    };
    const Tensor single = tmp, turned = tmp[kTile], each = tmp[2 * kTile];  // `each` has a tile for each channel
    const auto collect = [&](const Tensor& block, const Tensor& tile) {
        for (uint32_t part = 0; part < kParts; ++part)
            turn_rows<T>(
                {part == 1, false, 1, 0, 0}, site, [&](uint32_t i) { return turned[i * kBlock].span; },
                [&](uint32_t i) { return tile[(16 * part + i) % kBlock * kBlock].span; });
        AscendC::DataCopy(block, turned, kBlock);
    };
    for (uint32_t pixel = 0; pixel < plane; pixel += kBlock) {
        for (uint32_t c = 0; to_last && c < channels; ++c) spread(each[c * kTile], src[c * plane + pixel]);
        for (uint32_t i = 0; i < kBlock * channels; ++i) {
            const Tensor own = each[i % channels * kTile];
            if (to_last) {
                AscendC::DataCopy(single[i % kBlock * kBlock], own[i / channels * kSpread], kBlock);
                if ((i + 1) % kBlock == 0) collect(dst[pixel * channels + i + 1 - kBlock], single);
            } else {
                if (i % kBlock == 0) spread(single, src[pixel * channels + i]);
                AscendC::DataCopy(own[i / channels * kBlock], single[i % kBlock * kSpread], kBlock);
            }
        }
        for (uint32_t c = 0; !to_last && c < channels; ++c) collect(dst[c * plane + pixel], each[c * kTile]);
    }
}

}  // namespace wbsim

namespace AscendC {

template <class T>
WB_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, WB_SITE) {
    wbsim::unary(wbsim::opcode<wbsim::Op::kTranspose, wbsim::kTypes<half, int16_t, uint16_t>, T>(), {}, dst, src, 0, {},
                 site);
}

template <class T>
WB_INLINE void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                              const TransDataTo5HDParams& p, WB_SITE) {
    wbsim::turn_rows<T>(
        p, site, [&](uint32_t i) { return dst[i].span; }, [&](uint32_t i) { return src[i].span; });
}
// The rows as GetPhyAddr gives them.
template <class T>
WB_INLINE void TransDataTo5HD(const uint64_t dst[16], const uint64_t src[16], const TransDataTo5HDParams& p, WB_SITE) {
    wbsim::turn_rows<T>(
        p, site, [&](uint32_t i) { return wbsim::span_at(dst[i]); },
        [&](uint32_t i) { return wbsim::span_at(src[i]); });
}
// The same, from UB. The call packs each list into its first four elements, so a list serves only once.
template <class T>
inline void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                           const TransDataTo5HDParams& p, WB_SITE) {
    wbsim::Composite composite(site);
    uint64_t rows[2][16];
    for (int side = 0; side < 2; ++side) {
        const LocalTensor<uint64_t>& list = side ? src : dst;
        uint64_t packed[4] = {};
        for (int i = 0; i < 16; ++i)
            packed[i / 4] |= ((rows[side][i] = list.GetValue(i)) / ONE_BLK_SIZE & 0x1fff) << i % 4 * 16;
        for (int i = 0; i < 4; ++i) list.SetValue(i, packed[i]);
    }
    wbsim::order({wbsim::kS, wbsim::kV}, site);
    TransDataTo5HD<T>(rows[0], rows[1], p, site);
}

template <class T>
inline void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,
                      const TransposeParamsExt& p, WB_SITE) {
    wbsim::Composite composite(site);
    const uint32_t plane = uint32_t(p.hSize) * p.wSize, image = plane * p.cSize;
    const bool to_last = p.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
    if (p.transposeType == TransposeType::TRANSPOSE_TYPE_NONE) return;
    if (p.transposeType == TransposeType::TRANSPOSE_ND2ND_B16 && p.hSize == 16 && p.wSize == 16 && sizeof(T) == 2)
        return Transpose(dst.template ReinterpretCast<uint16_t>(), src.template ReinterpretCast<uint16_t>());
    if (!to_last && p.transposeType != TransposeType::TRANSPOSE_NHWC2NCHW)
        return wbsim::report_parameter(
            "Transpose does nothing unless it turns 16 x 16 elements of 16 bits, or moves the C axis", site);
    if (p.cSize > UINT12_MAX || plane > UINT12_MAX || plane * sizeof(T) % ONE_BLK_SIZE)
        return wbsim::report_parameter("Transpose takes C and H x W up to 4095, and H x W in whole blocks", site);
    if (p.nSize == 0 || image == 0) return;
    if (p.cSize == 1) return DataCopy(dst, src, p.nSize * image);
    const uint32_t bytes = p.nSize * image * sizeof(T);
    wbsim::require_disjoint({dst.span.ref, bytes}, {src.span.ref, bytes}, site);
    wbsim::require_scratch(tmp, (to_last ? p.cSize + 2 : 2 * p.cSize + 1) * (sizeof(T) == 1 ? 1024 : 512), site);
    for (uint32_t n = 0; n < p.nSize; ++n) {
        wbsim::move_channels(dst[n * image], src[n * image], tmp.ReinterpretCast<T>(), p.cSize, plane, to_last, site);
    }
}

}  // namespace AscendC
