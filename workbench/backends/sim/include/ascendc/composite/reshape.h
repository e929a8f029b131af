// Calls that change a matrix's shape: Broadcast widens it, UnPad narrows it, and Sum reduces its rows.
#pragma once

#include "ascendc/composite/rows.h"

struct UnPadTiling {
    uint32_t srcHeight = 0, srcWidth = 0, tmpBuffer1BlockNum = 0, tmpBuffer1RowNum = 0, tmpBuffer2Offset = 0,
             widthTiling = 0, widthFractal = 0, widthFractalTail = 0;
};

namespace wbsim {

// Packs the first `columns` elements of each row.
template <class T>
inline void pack_rows(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, uint32_t rows,
                      uint32_t columns, uint32_t pitch, Site site) {
    if constexpr (__NPU_ARCH__ == 2002) {
        // GatherMask has no count for each repeat on the 310P, so the scalar pipe does it, at a pessimistic cost.
        order({kV, kS}, site);
        for (uint32_t i = 0; i < rows * columns; ++i) dst.SetValue(i, src.GetValue(i / columns * pitch + i % columns));
        order({kS, kV}, site);
    } else {
        uint64_t kept;
        AscendC::GatherMask(dst, src, 7, true, columns, {1, rows, pitch * sizeof(T) / 32, 0}, kept);
    }
}

// The least scratch of `widen_column`: a block for each of a block's worth of rows, and those rows if they are padded.
template <class T>
constexpr uint32_t widening_bytes(uint32_t columns) {
    return 32 / sizeof(T) * (32 + (columns * sizeof(T) % 32 ? in_whole_blocks(columns * sizeof(T)) : 0));
}

template <class T>
inline void widen_column(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, LocalSpan tmp,
                         uint32_t rows, uint32_t columns, Site site) {
    constexpr uint32_t kBlock = 32 / sizeof(T);
    const uint32_t pitch = repeats_for(columns, kBlock) * kBlock;
    const uint32_t at_once = least_of(tmp.bytes / widening_bytes<T>(columns), repeats_for(rows, kBlock)) * kBlock;
    const AscendC::LocalTensor<T> blocks(tmp), padded = blocks[at_once * kBlock];
    for (uint32_t row = 0; row < rows; row += at_once) {
        const uint32_t some = least_of(at_once, rows - row);
        const Rows to{(pitch == columns ? dst[row * columns] : padded).span.ref, pitch / kBlock};
        spread(blocks, src[row], some, site);
        over_rows<T>(Op::kCopy, to, {blocks.span.ref, 1, 0}, {}, some, pitch, site);
        if (pitch != columns) pack_rows(dst[row * columns], padded, some, columns, pitch, site);
    }
}

template <class T>
inline void broadcast(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, LocalSpan tmp,
                      uint32_t rows, uint32_t columns, uint32_t given, int axis, Site site) {
    static_assert(sizeof(T) <= 4, "Broadcast takes 8-, 16- and 32-bit types");
    require_disjoint(first_bytes(dst, rows * columns * sizeof(T)), first_bytes(src, given * sizeof(T)), site);
    if constexpr (sizeof(T) == 1) {
        const uint32_t src_bytes = in_whole_blocks(2 * given), both = src_bytes + in_whole_blocks(2 * rows * columns);
        const AscendC::LocalTensor<half> from(scratch(tmp, both + widening_bytes<half>(columns), site));
        AscendC::Cast(from, src, AscendC::RoundMode::CAST_NONE, given);
        broadcast(from[src_bytes / 2], from, from[both / 2], rows, columns, given, axis, site);
        AscendC::Cast(dst, from[src_bytes / 2], AscendC::RoundMode::CAST_NONE, rows * columns);
    } else if (given == rows * columns) {
        counted({Op::kCopy, kType<T>, kType<T>, 0}, dst, src, 0, given, site);
    } else if (given == 1) {
        order({kV, kS}, site);
        AscendC::Duplicate(dst, src.GetValue(0), int32_t(rows * columns));
    } else if (axis == 1) {
        widen_column(dst, src, scratch(tmp, widening_bytes<T>(columns), site), rows, columns, site);
    } else if (columns * sizeof(T) % 32) {
        report_parameter("Broadcast along axis 0 needs rows that are a multiple of 32 B", site);
    } else {
        over_rows<T>(Op::kCopy, {dst.span.ref, uint32_t(columns * sizeof(T) / 32)}, {src.span.ref, 0}, {}, rows,
                     columns, site);
    }
}

}  // namespace wbsim

namespace AscendC {

using ::UnPadTiling;
namespace tiling {
using ::UnPadTiling;
}

template <class T, int32_t kDimensions, int32_t kAxis, bool kIsReuseSource = false>
inline void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t to[], const uint32_t from[],
                      const LocalTensor<uint8_t>& tmp = wbsim::hidden_tmp(), WB_SITE) {
    static_assert(kAxis >= 0 && kAxis < kDimensions && kDimensions <= 2, "Broadcast takes one or two dimensions");
    wbsim::Composite composite(site);
    constexpr bool kIsFlat = kDimensions == 1;
    const uint32_t columns = kIsFlat ? 1 : to[1], given = from[0] * (kIsFlat ? 1 : from[1]);
    if (to[0] * columns == 0) return;
    if (given != 1 && given != to[0] * columns && (kIsFlat || from[kAxis] != 1 || given != to[!kAxis]))
        return wbsim::report_parameter("Broadcast needs shapes that differ only along its axis, where src has 1", site);
    wbsim::broadcast(dst, src, tmp, to[0], columns, given, kAxis, site);
    ResetMask();
}
// The older name of Broadcast.
template <class T, int32_t kDimensions, int32_t kAxis, bool kIsReuseSource = false>
WB_INLINE void BroadCast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t to[],
                         const uint32_t from[], const LocalTensor<uint8_t>& tmp = wbsim::hidden_tmp(), WB_SITE) {
    Broadcast<T, kDimensions, kAxis>(dst, src, to, from, tmp, site);
}

struct UnPadParams {
    WB_INLINE constexpr UnPadParams() {}
    WB_INLINE constexpr UnPadParams(wbsim::Narrow<uint16_t> left, wbsim::Narrow<uint16_t> right)
        : leftPad(left), rightPad(right) {}

    uint16_t leftPad = 0, rightPad = 0;
};

// The device ignores leftPad too.
template <class T>
inline void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& pad,
                  const UnPadTiling& shape, WB_SITE) {
    wbsim::Composite composite(site);
    if (shape.srcWidth * sizeof(T) % ONE_BLK_SIZE || pad.rightPad > shape.srcWidth)
        return wbsim::report_parameter("UnPad needs a srcWidth of whole 32 B blocks, and no less than rightPad", site);
    wbsim::pack_rows(dst, src, shape.srcHeight, shape.srcWidth - pad.rightPad, shape.srcWidth, site);
}
template <class T>
WB_INLINE void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& pad,
                     const LocalTensor<uint8_t>&, const UnPadTiling& shape, WB_SITE) {
    UnPad(dst, src, pad, shape, site);
}

struct SumParams {
    uint32_t outter = 1, inner, n;
};

template <class T, int32_t kAxis = -1, bool kIsReuseSource = false, bool kIsBasicBlock = false>
inline void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& given,
                const SumParams& p, WB_SITE) {
    using namespace wbsim;
    constexpr uint32_t kLanes = ONE_REPEAT_BYTE_SIZE / sizeof(T);
    Composite composite(site);
    if (p.n == 0 || p.n > p.inner || p.inner * sizeof(T) % ONE_BLK_SIZE)
        return report_parameter("Sum needs an n of at least 1, and an inner that is n padded to 32 B", site);
    const LocalTensor<T> tmp(scratch(given, in_whole_blocks(repeats_for(p.n, kLanes) * sizeof(T)), site));
    for (uint32_t row = 0; row < p.outter; row += p.n <= kLanes ? MAX_REPEAT_TIMES : 1) {
        if (p.n <= kLanes) {
            const Lanes lanes{Lanes::kFirst, least_of(p.outter - row, MAX_REPEAT_TIMES), p.n, 0};
            reduce<Op::kWholeReduceSum, T>(dst[row], src[row * p.inner], lanes, 1, 1, p.inner * sizeof(T) / 32, site);
            continue;
        }
        LocalTensor<T> from = src[row * p.inner];
        for (uint32_t left = p.n; left > 1; left = repeats_for(left, kLanes), from = tmp)
            reduce<Op::kWholeReduceSum, T>(left > kLanes ? tmp : dst[row], from, {Lanes::kCount, 0, left, 0}, 1, 1, 8,
                                           site);
    }
    ResetMask();
}
template <class T, int32_t kAxis = -1, bool kIsReuseSource = false, bool kIsBasicBlock = false>
WB_INLINE void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& p, WB_SITE) {
    Sum(dst, src, wbsim::hidden_tmp(), p, site);
}

}  // namespace AscendC
