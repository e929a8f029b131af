// What composite calls share: their scratch, and instructions over the rows of a matrix.
#pragma once

#include "ascendc/composite/whole_reduce.h"
#include "ascendc/shuffle.h"
#include "ascendc/sync.h"

namespace wbsim {

// The `tmp` of a call that was given none.
constexpr uint32_t kHiddenBuffer = ~0u;
WB_INLINE AscendC::LocalTensor<uint8_t> hidden_tmp() { return AscendC::LocalTensor<uint8_t>({{0, kHiddenBuffer}, 0}); }

constexpr uint32_t least_of(uint32_t a, uint32_t b) { return a < b ? a : b; }
constexpr LocalSpan first_bytes(LocalSpan span, uint32_t bytes) { return {span.ref, bytes}; }

// The caller's scratch or the free top of UB. One that is too small is reported, and overrun as on the device.
inline LocalSpan scratch(LocalSpan given, uint32_t least_bytes, Site site) {
    if (given.ref.buffer == kHiddenBuffer) return hidden_scratch(least_bytes, site);
    require_scratch(given, least_bytes, site);
    return {given.ref, given.bytes < least_bytes ? least_bytes : given.bytes};
}

// Rows that start `pitch` blocks apart. With a block stride of 0, each row is its first block over and over.
struct Rows {
    LocalRef ref;
    uint32_t pitch;
    uint16_t block_stride = 1;

    Operand along(uint32_t row) const {
        return {{ref.address + row * pitch * 32, ref.buffer}, block_stride, uint16_t(8 * block_stride)};
    }
    Operand down(uint32_t row, uint32_t repeat) const {
        return {
            {ref.address + (row * pitch + repeat * 8 * block_stride) * 32, ref.buffer}, block_stride, uint16_t(pitch)};
    }
};

// One instruction for each row, or for each column of repeats, whichever is fewer. Strides and repeats stop at 255.
template <class T>
inline void over_rows(Op op, Rows dst, Rows a, Rows b, uint32_t rows, uint32_t columns, Site site) {
    constexpr uint32_t kLanes = 256 / sizeof(T);
    const Opcode code{op, kType<T>, kType<T>, 0};
    const uint32_t across = repeats_for(columns, kLanes);
    if (across * repeats_for(rows, 255) > rows || (dst.pitch | a.pitch | b.pitch) > 255) {
        for (uint32_t row = 0; row < rows; ++row)
            vector({code, {Lanes::kCount, 0, columns, 0}, dst.along(row), a.along(row), b.along(row), {}, 0}, site);
        return;
    }
    for (uint32_t row = 0; row < rows; row += 255) {
        for (uint32_t i = 0; i < across; ++i) {
            const Lanes lanes{Lanes::kFirst, least_of(rows - row, 255), least_of(columns - i * kLanes, kLanes), 0};
            vector({code, lanes, dst.down(row, i), a.down(row, i), b.down(row, i), {}, 0}, site);
        }
    }
}

// Fills one block with each of `count` values. Brcb works in eights, so `blocks` has room for a multiple of eight.
template <class T>
inline void spread(const AscendC::LocalTensor<T>& blocks, const AscendC::LocalTensor<T>& values, uint32_t count,
                   Site site) {
    constexpr uint32_t kBlock = 32 / sizeof(T), kMost = 254 * 8;
    if constexpr (__NPU_ARCH__ == 3002) {
        order({kV, kS}, site);
        for (uint32_t i = 0; i < count; ++i) AscendC::Duplicate(blocks[i * kBlock], values.GetValue(i), kBlock);
    } else {
        for (uint32_t done = 0; done < count; done += kMost)
            AscendC::Brcb(blocks[done * kBlock], values[done], repeats_for(least_of(count - done, kMost), 8), {});
    }
}

}  // namespace wbsim
