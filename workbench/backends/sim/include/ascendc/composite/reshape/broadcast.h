// Calls that change the width of a matrix: Broadcast, Pad and UnPad.
#pragma once

#include "ascendc/composite/reshape/tiles.h"
#include "ascendc/composite/sizes/reduce.h"
#include "ascendc/composite/sizes/tilings.h"

namespace AscendC {

struct UnPadParams {
    WB_INLINE constexpr UnPadParams() {}
    WB_INLINE constexpr UnPadParams(wbsim::Narrow<uint16_t> left, wbsim::Narrow<uint16_t> right)
        : leftPad(left), rightPad(right) {}

    uint16_t leftPad = 0, rightPad = 0;
};

struct PadParams {
    WB_INLINE constexpr PadParams() {}
    WB_INLINE constexpr PadParams(wbsim::Narrow<uint16_t> left, wbsim::Narrow<uint16_t> right, int32_t value)
        : leftPad(left), rightPad(right), padValue(value) {}

    uint16_t leftPad = 0, rightPad = 0;
    int32_t padValue = 0;
};

}  // namespace AscendC

namespace wbsim::reg {
template <class T>
void broadcast(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, uint32_t rank,
               const uint32_t* to, const uint32_t* from, Site site);
}

namespace wbsim::steps {

template <class T>
inline void widen_column(Local<T> dst, Local<T> src, LocalSpan given, uint32_t rows, uint32_t columns) {
    constexpr uint32_t kBlock = kInBlock<T>;
    const uint32_t pitch = round_up(columns, kBlock), least = widening_bytes(columns, sizeof(T));
    const LocalTensor<T> blocks(scratch(given, least).span);
    in_stretches(rows, blocks.GetLength() / least * kBlock, [&](uint32_t row, uint32_t some) {
        const LocalTensor<T> padded = pitch == columns ? dst[row * columns] : blocks[round_up(some, 8) * kBlock];
        spread(blocks, src[row], some);
        fill_rows<T>({padded, pitch}, {blocks, kBlock}, some, pitch);
        if (pitch != columns) pack_rows(dst[row * columns], padded, some, columns, pitch);
    });
}

// An Or with zeros copies each block of the row to eight rows at once. Long rows are copied one by one.
template <class T>
inline void repeat_row(Local<T> dst, Local<T> src, LocalSpan given, uint32_t rows, uint32_t columns) {
    if (!is_allowed(columns % kInBlock<T> == 0, "Broadcast along axis 0 needs rows that are a multiple of 32 B"))
        return;
    const LocalTensor<uint16_t> zeros(scratch(given, 32).span);
    const uint32_t blocks = columns / kInBlock<T>;
    Duplicate(zeros, uint16_t(0), 16);
    in_stretches(rows, blocks < 255 ? 8 : 1, [&](uint32_t row, uint32_t some) {
        blocks < 255 ? issue<uint16_t>(Op::kOr, repeats_of(16 * some, blocks), {dst[row * columns], blocks, 1},
                                       {src, 0, 1}, {zeros, 0, 0})
                     : issue<uint16_t>(Op::kOr, elements(16 * blocks), dst[row * columns], src, {zeros, 0, 0});
    });
}

template <class T>
inline void broadcast(Local<T> dst, Local<T> src, LocalSpan tmp, uint32_t rows, uint32_t columns, uint32_t given,
                      int axis) {
    const uint32_t count = rows * columns;
    keep_apart(first(src, given), first(dst, count));
    if constexpr (sizeof(T) == 1) {
        const bool widens = axis == 1 && given > 1 && given < count;
        Pieces pieces{
            scratch(tmp, 2 * (round_up(given, 16) + round_up(count, 16)) + (widens ? widening_bytes(columns, 2) : 32))};
        const Halves from = pieces.take<half>(given), to = pieces.take<half>(count);
        convert(from, src, given);
        broadcast(to, from, pieces.rest, rows, columns, given, axis);
        convert(dst, to, count);
    } else if (given == count) {
        copy_of(dst, src, count);
    } else if (given == 1) {
        wait_for(kV, kS);
        const T value = src.GetValue(0);
        wait_for(kS, kV);
        Duplicate(dst, value, int32_t(count));
    } else {
        (axis == 1 ? widen_column<T> : repeat_row<T>)(dst, src, tmp, rows, columns);
    }
}

template <int32_t kDimensions, int32_t kAxis, class T>
inline void broadcast(Local<T> dst, Local<T> src, const uint32_t to[], const uint32_t from[], LocalSpan tmp,
                      Site site) {
    static_assert(kAxis >= 0 && kAxis < kDimensions && kDimensions <= 2, "Broadcast takes one or two dimensions");
    static_assert(sizeof(T) <= 4, "Broadcast takes 8-, 16- and 32-bit types");
    const Call call(site);
    constexpr bool kIsFlat = kDimensions == 1;
    const uint32_t columns = kIsFlat ? 1 : to[1], given = from[0] * (kIsFlat ? 1 : from[1]);
    if (to[0] * columns == 0) return;
    if (!is_allowed(given == 1 || given == to[0] * columns || (!kIsFlat && from[kAxis] == 1 && given == to[!kAxis]),
                    "Broadcast needs shapes that differ only along its axis, where src has 1"))
        return;
    if constexpr (kIs950) {
        keep_apart(first(src, given), first(dst, to[0] * columns));
        reg::broadcast(dst, src, kDimensions, to, from, site);
    } else {
        broadcast(dst, src, tmp, to[0], columns, given, kAxis);
    }
}

// Rows that are not aligned can only be moved in blocks. So each element is spread over a block, the blocks of a row
// are lined up with those of its padding, and a transpose takes one element of each.
template <class T>
inline void pad_packed_rows(Local<T> dst, Local<T> src, LocalSpan given, PadParams pad, const PadTiling& t) {
    constexpr uint32_t kBlock = kInBlock<T>;
    const uint32_t room = t.tmpBuffer1RowNum, end = pad.leftPad + t.srcWidth, length = end + pad.rightPad,
                   total = t.srcHeight * t.srcWidth;
    if (!is_allowed(room && length == round_up(t.srcWidth, kBlock) && total % kBlock == 0,
                    "Pad needs a source of whole 32 B blocks, pads that bring each row to the next 32 B, and a "
                    "PadTiling with scratch"))
        return;
    const LocalTensor<T> stream(scratch(given, 64 * room).span), line = stream[room * kBlock];
    uint32_t taken = 0;
    for (uint32_t row = 0; row < t.srcHeight; ++row) {
        in_stretches(length, room, [&](uint32_t start, uint32_t count) {
            for (uint32_t at = start, some; at < start + count; at += some) {
                const LocalTensor<T> to = line[(at - start) * kBlock];
                some = least_of(at < pad.leftPad ? pad.leftPad : at < end ? end : length, start + count) - at;
                if (at < pad.leftPad || at >= end) {
                    Duplicate(to, T(pad.padValue), int32_t(some * kBlock));
                    continue;
                }
                if (taken % room == 0) spread(stream, src[taken], least_of(room, total - taken));
                some = least_of(some, room - taken % room);
                DataCopy(to, stream[taken % room * kBlock], some * kBlock);
                taken += some;
            }
            LocalTensor<T> tile[16];
            for (uint32_t i = 0; i < 16; ++i) tile[i] = line[i * kBlock];
            const uint16_t stride = room > 16 ? 16 : 0, blocks = 16 / kBlock;
            TransDataTo5HD<T>(tile, tile,
                              TransDataTo5HDParams(false, false, uint8_t(least_of(room / 16, 255)), stride, stride));
            const LocalTensor<T> to = dst[row * length + start];
            if (count >= 16) DataCopy(to, line, DataCopyParams{count / 16, blocks, 16 - blocks, 0});
            if (count % 16) DataCopy(to[count - 8], line[(count - 8) * kBlock], 8);
        });
    }
}

template <class T>
inline void pad_rows(Local<T> dst, Local<T> src, LocalSpan tmp, PadParams pad, const PadTiling& t, Site site) {
    static_assert(is_in<T>(kReals | kIntegers), "Pad takes 16- and 32-bit types, except bfloat16");
    constexpr uint32_t kBlock = kInBlock<T>;
    const Composite composite(site);
    if (t.srcWidth % kBlock) return pad_packed_rows(dst, src, tmp, pad, t);
    const uint32_t spare = t.srcWidth - t.srcOriWidth;
    if (!is_allowed(!pad.leftPad && pad.rightPad <= spare && spare <= kBlock,
                    "Pad on aligned rows can only fill the right of the last block"))
        return;
    const uint64_t lanes[] = {((1ull << pad.rightPad) - 1) << (kBlock - spare), 0};
    DataCopy(dst, src, t.srcHeight * t.srcWidth);
    in_stretches(pad.rightPad ? t.srcHeight : 0, 255, [&](uint32_t row, uint32_t some) {
        Duplicate(dst[(row + 1) * t.srcWidth - kBlock], T(pad.padValue), lanes, some, 1, t.srcWidth / kBlock);
    });
}

}  // namespace wbsim::steps

namespace AscendC {

template <class T, int32_t kDimensions, int32_t kAxis, bool kIsReuseSource = false>
WB_INLINE void Broadcast(wbsim::Local<T> dst, wbsim::Local<T> src, const uint32_t to[], const uint32_t from[],
                         wbsim::Local<uint8_t> tmp = wbsim::steps::hidden_tmp(), WB_SITE) {
    wbsim::steps::broadcast<kDimensions, kAxis>(dst, src, to, from, tmp, site);
}
// The older name of Broadcast.
template <class T, int32_t kDimensions, int32_t kAxis, bool kIsReuseSource = false>
WB_INLINE void BroadCast(wbsim::Local<T> dst, wbsim::Local<T> src, const uint32_t to[], const uint32_t from[],
                         wbsim::Local<uint8_t> tmp = wbsim::steps::hidden_tmp(), WB_SITE) {
    wbsim::steps::broadcast<kDimensions, kAxis>(dst, src, to, from, tmp, site);
}

WB_WITH_SCRATCH_OR_NOT((template <class T> WB_INLINE void Pad),
                       (wbsim::Local<T> dst, wbsim::Local<T> src, const PadParams& pad),
                       (const PadTiling& tiling, WB_SITE), wbsim::steps::pad_rows(dst, src, tmp, pad, tiling, site))

// The device ignores leftPad too.
template <class T>
inline void UnPad(wbsim::Local<T> dst, wbsim::Local<T> src, const UnPadParams& pad, const UnPadTiling& shape, WB_SITE) {
    using namespace wbsim::steps;
    static_assert(wbsim::is_in<T>(wbsim::kWords), "UnPad takes 16- and 32-bit types");
    const Call call(site);
    if (is_allowed(shape.srcWidth % kInBlock<T> == 0 && pad.rightPad <= shape.srcWidth,
                   "UnPad needs a srcWidth of whole 32 B blocks, and no less than rightPad"))
        pack_rows(dst, src, shape.srcHeight, shape.srcWidth - pad.rightPad, shape.srcWidth);
}
template <class T>
WB_INLINE void UnPad(wbsim::Local<T> dst, wbsim::Local<T> src, const UnPadParams& pad, wbsim::Local<uint8_t>,
                     const UnPadTiling& shape, WB_SITE) {
    UnPad(dst, src, pad, shape, site);
}

}  // namespace AscendC
