// Calls that move elements within UB, and the two that sort.
#pragma once

#include "ascendc/transpose.h"

namespace AscendC {

struct BrcbRepeatParams {
    WB_INLINE constexpr BrcbRepeatParams() {}
    WB_INLINE constexpr BrcbRepeatParams(wbsim::Narrow<uint16_t> block, wbsim::Narrow<uint16_t> repeat)
        : dstBlkStride(block), dstRepStride(repeat) {}

    uint16_t dstBlkStride = 1, dstRepStride = 8;
};

struct GatherRepeatParams {
    WB_INLINE constexpr GatherRepeatParams() {}
    WB_INLINE constexpr GatherRepeatParams(wbsim::Narrow<uint8_t> block, wbsim::Narrow<uint8_t> repeat)
        : dstBlkStride(block), dstRepStride(repeat) {}

    uint8_t dstBlkStride = 1;
    uint16_t dstRepStride = 8;
};

struct GatherMaskParams {
    WB_INLINE constexpr GatherMaskParams() {}
    WB_INLINE constexpr GatherMaskParams(wbsim::Narrow<uint8_t> block, wbsim::Narrow<uint16_t> repeats,
                                         wbsim::Narrow<uint16_t> repeat, wbsim::Narrow<uint8_t> pattern_repeat)
        : src0BlockStride(block), repeatTimes(repeats), src0RepeatStride(repeat), src1RepeatStride(pattern_repeat) {}

    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };

template <class T>
struct MrgSortSrcList {
    WB_INLINE MrgSortSrcList() {}
    WB_INLINE MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c,
                             const LocalTensor<T>& d)
        : src1(a), src2(b), src3(c), src4(d) {}

    LocalTensor<T> src1, src2, src3, src4;
};

struct MrgSort4Info {
    WB_INLINE MrgSort4Info() {}
    WB_INLINE MrgSort4Info(const uint16_t lengths[4], bool stops, uint16_t valid, wbsim::Narrow<uint8_t> repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(stops),
          validBit(valid),
          repeatTimes(repeats) {}

    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

}  // namespace AscendC

namespace wbsim {

// What Gather, Scatter and Brcb take.
constexpr unsigned kMoved = kWords | (kIs950 ? kAllIntegers : 0);

// A repeat has at most 128 lanes, so one of bytes is four blocks.
template <Op kOp, class T>
WB_INLINE void move_by_offsets(LocalSpan dst, LocalSpan src, LocalSpan offsets, uint32_t base, uint32_t count,
                               Site site) {
    constexpr uint8_t kBlocks = sizeof(T) == 1 ? 4 : 8;
    binary(opcode<kOp, kMoved, T>(), {Lanes::kCount, 0, count, 0}, dst, src, offsets, {1, 1, 1, kBlocks, kBlocks, 8},
           site, {}, base);
}

template <class T>
WB_INLINE uint64_t gather_mask(LocalSpan dst, LocalSpan src, uint8_t pattern, LocalSpan bits, bool is_counted,
                               uint32_t count, const AscendC::GatherMaskParams& p, Site site) {
    return vector({opcode<Op::kGatherMask, kWords | (kIs950 ? kTypes<int8_t, uint8_t> : 0), T>(pattern),
                   {is_counted ? Lanes::kCount : Lanes::kBits, p.repeatTimes, count, 0},
                   {dst.ref, 1, 8},
                   {src.ref, p.src0BlockStride, p.src0RepeatStride},
                   {bits.ref, 1, p.src1RepeatStride},
                   {},
                   0},
                  site);
}

}  // namespace wbsim

namespace AscendC {

// Offsets and base are bytes.
template <class T>
WB_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                      uint32_t base, wbsim::Mask mask, wbsim::Repeats repeats,
                      wbsim::Narrow<uint16_t> dst_repeat_stride, WB_SITE) {
    wbsim::vector({wbsim::opcode<wbsim::Op::kGather, wbsim::kWords, T>(),
                   mask.over<true>(repeats),
                   {dst.span.ref, 1, dst_repeat_stride},
                   {src.span.ref, 1, 8},
                   {offsets.span.ref, 1, 8},
                   {},
                   base},
                  site);
}
// Except on the 950, the count form is the repeat form and a tail, so its repeats wrap and it leaves the mask changed.
template <class T>
WB_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                      uint32_t base, uint32_t count, WB_SITE) {
    constexpr uint32_t kLanes = ONE_REPEAT_BYTE_SIZE / sizeof(T);
    if constexpr (wbsim::kIs950) {
        wbsim::move_by_offsets<wbsim::Op::kGather, T>(dst, src, offsets, base, count, site);
    } else {
        const uint32_t whole = count / kLanes, tail = count % kLanes;
        if (whole > MAX_REPEAT_TIMES) wbsim::report_wrapped(whole, uint8_t(whole), 8, site);
        if (uint8_t(whole)) Gather(dst, src, offsets, base, kLanes, uint8_t(whole), DEFAULT_REPEAT_STRIDE, site);
        if (tail)
            Gather(dst[count - tail], src, offsets[count - tail], base, tail, uint8_t(1), DEFAULT_REPEAT_STRIDE, site);
    }
}
template <class T>
WB_INLINE void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                       wbsim::Repeats repeats, const GatherRepeatParams& p, WB_SITE) {
    wbsim::vector({wbsim::opcode<wbsim::Op::kGatherb, wbsim::kMoved, T>(),
                   {wbsim::Lanes::kState, repeats, 0, 0},
                   {dst.span.ref, p.dstBlkStride, p.dstRepStride},
                   {src.span.ref, 1, 8},
                   {offsets.span.ref, 1, 1},
                   {},
                   0},
                  site);
}

template <class T>
WB_INLINE void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                       uint32_t base, wbsim::Mask mask, wbsim::Repeats repeats,
                       wbsim::Narrow<uint8_t> src_repeat_stride, WB_SITE) {
    wbsim::binary(wbsim::opcode<wbsim::Op::kScatter, wbsim::kWords, T>(), mask.over<true>(repeats), dst, src, offsets,
                  {1, 1, 1, 8, uint8_t(src_repeat_stride), 8}, site, {}, base);
}
template <class T>
WB_INLINE void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                       uint32_t base, uint32_t count, WB_SITE) {
    wbsim::move_by_offsets<wbsim::Op::kScatter, T>(dst, src, offsets, base, count, site);
}

template <class T, class U, GatherMaskMode kMode = GatherMaskMode::VERSION_V2>
WB_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& bits,
                          bool is_counted, uint32_t count, const GatherMaskParams& p, uint64_t& kept, WB_SITE) {
    static_assert(sizeof(U) == sizeof(T) && std::is_unsigned_v<U>,
                  "the pattern's elements are unsigned, and as wide as the source's");
    kept = wbsim::gather_mask<T>(dst, src, 0, bits, is_counted, count, p, site);
}
template <class T, GatherMaskMode kMode = GatherMaskMode::VERSION_V2>
WB_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool is_counted,
                          uint32_t count, const GatherMaskParams& p, uint64_t& kept, WB_SITE) {
    if (pattern < 1 || pattern > 7) return wbsim::report_parameter("GatherMask's built-in patterns are 1 to 7", site);
    kept = wbsim::gather_mask<T>(dst, src, pattern, {}, is_counted, count, p, site);
}

WB_INLINE int64_t GetGatherMaskRemainCount(WB_SITE) {
    return int64_t(wbsim::read_register(wbsim::Register::kKept, site));
}

template <class T>
WB_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, wbsim::Repeats repeats,
                    const BrcbRepeatParams& p, WB_SITE) {
    wbsim::vector({wbsim::opcode<wbsim::Op::kBrcb, wbsim::kMoved, T>(),
                   {wbsim::Lanes::kState, repeats, 0, 0},
                   {dst.span.ref, p.dstBlkStride, p.dstRepStride},
                   {src.span.ref, 1, 1},
                   {},
                   {},
                   0},
                  site);
}

template <class T>
WB_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
                      wbsim::Repeats repeats, WB_SITE) {
    wbsim::binary(wbsim::opcode<wbsim::Op::kSort32, wbsim::kReals, T>(), {wbsim::Lanes::kState, repeats, 0, 0}, dst,
                  scores, indices, {}, site);
}

template <class T>
WB_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const MrgSort4Info& info, WB_SITE) {
    const uint16_t* n = info.elementLengths;
    wbsim::merge_sort({wbsim::opcode<wbsim::Op::kMrgSort, wbsim::kReals, T>().type,
                       info.ifExhaustedSuspension,
                       info.validBit,
                       info.repeatTimes,
                       {n[0], n[1], n[2], n[3]},
                       dst.span.ref,
                       {lists.src1.span.ref, lists.src2.span.ref, lists.src3.span.ref, lists.src4.span.ref}},
                      site);
}

WB_INLINE void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth, WB_SITE) {
    const uint64_t taken = wbsim::read_register(wbsim::Register::kMerged, site);
    first = uint16_t(taken), second = uint16_t(taken >> 16), third = uint16_t(taken >> 32),
    fourth = uint16_t(taken >> 48);
}

template <class T, bool kStopsWhenExhausted = false>
WB_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t lengths[4],
                       uint32_t taken[4], uint16_t valid_bits, wbsim::Repeats repeats, WB_SITE) {
    MrgSort(dst, lists, {lengths, kStopsWhenExhausted, valid_bits, repeats}, site);
    if constexpr (kStopsWhenExhausted) {
        const uint64_t result = wbsim::read_register(wbsim::Register::kMerged, site);
        for (int list = 0; list < 4; ++list) taken[list] = uint16_t(result >> 16 * list);
    }
}

}  // namespace AscendC
