// Splitting work over cores and into tiles, and moving a tile between global memory (GM) and the Unified Buffer (UB).
#pragma once

#include "kernel_operator.h"

namespace dense {
using namespace AscendC;

constexpr uint32_t BLOCK_FLOATS = 8;   // every operand in UB starts on a 32 B block
constexpr uint32_t LANES = 64;         // floats in one vector repeat
constexpr uint32_t MAX_REPEAT = 255;   // repeat counts and strides are 8 bits wide, and 256 would wrap to 0
constexpr uint32_t LINE_FLOATS = 128;  // GM is served in lines of 512 B

// UB's 16 bank groups repeat every 512 B. Two sources that lie an odd multiple of 256 B apart never share a group, so
// a repeat reads both in one cycle (the best-practice guide, on bank conflicts).
constexpr uint32_t BANK_PERIOD_BYTES = 512;
constexpr uint32_t BANK_SKEW_BYTES = 256;

// Consecutive rows or elements.
struct Span {
    uint32_t first;
    uint32_t count;

    __aicore__ inline uint32_t End() const { return first + count; }
    __aicore__ inline uint32_t Tiles(uint32_t size) const { return DivCeil(count, size); }
    __aicore__ inline Span Tile(uint32_t number, uint32_t size) const {
        return {first + number * size, min(size, count - number * size)};
    }
};

// This core's part of `total` items. Parts differ by at most one item.
__aicore__ inline Span ShareOf(uint32_t total) {
    const uint32_t core = GetBlockIdx();
    const uint32_t cores = GetBlockNum();
    const uint32_t least = total / cores;
    const uint32_t extra = total % cores;
    return {core * least + min(core, extra), core < extra ? least + 1 : least};
}

// The same in whole lines, so that no transfer starts inside a line and no two cores write to one.
__aicore__ inline Span ShareOfFloats(uint32_t total) {
    const Span lines = ShareOf(DivCeil(total, LINE_FLOATS));
    const uint32_t first = min(lines.first * LINE_FLOATS, total);
    return {first, min(lines.count * LINE_FLOATS, total - first)};
}

template <typename T>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

// Elements from one row to the next in UB, where each row starts on a block.
template <typename T>
__aicore__ inline uint32_t PitchOf(uint32_t columns) {
    return AlignUp(columns, ONE_BLK_SIZE / sizeof(T));
}

// Rows that need no padding go as one burst. Otherwise each is a burst, which DataCopyPad starts on a new block.
template <typename T>
__aicore__ inline DataCopyExtParams BurstsOf(uint32_t rows, uint32_t columns) {
    const uint32_t rowBytes = columns * sizeof(T);
    if (rowBytes % ONE_BLK_SIZE == 0) {
        return {1, rows * rowBytes, 0, 0, 0};
    }
    return {static_cast<uint16_t>(rows), rowBytes, 0, 0, 0};
}

// DataCopy moves whole blocks only: rounding down loses a tail, and rounding up overruns into a neighbour's data.
// DataCopyPad moves exact bytes. The 310P lacks it, so there the host accepts only whole blocks.
template <typename T>
__aicore__ inline void CopyIn(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t columns,
                              uint32_t rows = 1) {
#if __NPU_ARCH__ == 2002
    DataCopy(dst, src, rows * columns);
#else
    DataCopyPad(dst, src, BurstsOf<T>(rows, columns), DataCopyPadExtParams<T>());
#endif
}

template <typename T>
__aicore__ inline void CopyOut(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t columns,
                               uint32_t rows = 1) {
#if __NPU_ARCH__ == 2002
    DataCopy(dst, src, rows * columns);
#else
    DataCopyPad(dst, src, BurstsOf<T>(rows, columns));
#endif
}

}  // namespace dense
