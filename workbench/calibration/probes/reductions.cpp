// Probes that reduce long rows with no scalar reads, ordered by flags: group_norm and row_max.
#include "stream.h"

namespace probe {

constexpr uint32_t MOST_ROWS = 8;  // in a tile

// While it lasts, an instruction that sets no mask runs over `count` elements, whatever its strides.
struct Counted {
    __aicore__ inline explicit Counted(uint32_t count) {
        SetMaskCount();
        SetVectorMask<float, MaskMode::COUNTER>(count);
    }
    __aicore__ inline ~Counted() {
        SetMaskNorm();
        ResetMask();
    }
};

// A row is first folded into one repeat, since reducing a repeat costs seven times what adding it does.
__aicore__ inline BinaryRepeatParams Folding() { return {1, 1, 1, 0, 8, 0}; }
// The second source is one block, for every block of the first.
__aicore__ inline BinaryRepeatParams Broadcasting() { return {1, 1, 0, 8, 8, 0}; }

struct GroupNormSteps {
    uint32_t columns;
    LocalTensor<float> wide, squares, folded, means, blocks;

    __aicore__ inline void Fold(uint32_t row, const LocalTensor<float>& values) const {
        const LocalTensor<float> into = folded[64 * row];
        const Counted counted(columns);
        Add<float, false>(into, values, into, MASK_PLACEHOLDER, 1, Folding());
    }

    __aicore__ inline void TakeMeans(uint32_t rows) const {
        WholeReduceSum(means, folded, 64, rows, 1, 1, 8);
        Muls(means, means, 1.0f / float(int32_t(columns)), MOST_ROWS);
    }

    __aicore__ inline void Run(const LocalTensor<half>& out, const LocalTensor<half>& in, uint32_t,
                               uint32_t count) const {
        const uint32_t rows = count / columns;
        Cast(wide, in, RoundMode::CAST_NONE, count);
        Duplicate(folded, 0.0f, 64 * rows);
        for (uint32_t i = 0; i < rows; ++i) Fold(i, wide[i * columns]);
        TakeMeans(rows);
        Brcb(blocks, means, 1, {1, 8});
        Duplicate(folded, 0.0f, 64 * rows);
        for (uint32_t i = 0; i < rows; ++i) {
            const LocalTensor<float> row = wide[i * columns];
            const Counted counted(columns);
            Sub<float, false>(row, row, blocks[8 * i], MASK_PLACEHOLDER, 1, Broadcasting());
        }
        for (uint32_t i = 0; i < rows; ++i) {
            Mul(squares, wide[i * columns], wide[i * columns], columns);
            Fold(i, squares);
        }
        TakeMeans(rows);
        Adds(means, means, 1e-5f, MOST_ROWS);
        Sqrt(means, means, MOST_ROWS);
        Brcb(blocks, means, 1, {1, 8});
        for (uint32_t i = 0; i < rows; ++i) {
            const LocalTensor<float> row = wide[i * columns];
            const Counted counted(columns);
            Div<float, false>(row, row, blocks[8 * i], MASK_PLACEHOLDER, 1, Broadcasting());
        }
        Cast(out, wide, RoundMode::CAST_RINT, count);
    }
};

template <class T>
__aicore__ inline void MaxOfRows(const LocalTensor<T>& maxima, const LocalTensor<T>& tile, const LocalTensor<T>& folded,
                                 uint32_t rows, uint32_t columns) {
    constexpr uint32_t LANES = 256 / sizeof(T);
    Duplicate(folded, T(-65504.0f), LANES * rows);
    for (uint32_t i = 0; i < rows; ++i) {
        const LocalTensor<T> into = folded[LANES * i];
        const Counted counted(columns);
        Max<T, false>(into, tile[i * columns], into, MASK_PLACEHOLDER, 1, Folding());
    }
    WholeReduceMax(maxima, folded, LANES, rows, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
}

// A block takes every so many tiles and stores each one's results, or takes a range of rows and stores once.
template <class T, class Wide>
__aicore__ inline void RowMax(GM_ADDR x, GM_ADDR y, uint32_t rows, uint32_t columns, uint32_t tile, bool storesOnce) {
    constexpr bool IS_CAST = sizeof(T) != sizeof(Wide);
    const uint32_t share = (rows + GetBlockNum() - 1) / GetBlockNum(), first = GetBlockIdx() * share;
    const Walk walk =
        storesOnce ? Walk{first, first + share < rows ? first + share : rows, tile, tile} : GridStride(rows, tile);
    TPipe pipe;
    const GlobalTensor<T> from = Global<T>(x), to = Global<T>(y);
    const LocalTensor<T> in = Local<T>(pipe, 2 * tile * columns), out = Local<T>(pipe, share + tile);
    const LocalTensor<Wide> wide = Local<Wide>(pipe, IS_CAST ? tile * columns : 16);
    const LocalTensor<Wide> folded = Local<Wide>(pipe, 128 * tile);
    LocalTensor<Wide> maxima;
    if constexpr (IS_CAST) {
        maxima = Local<Wide>(pipe, share + tile);
    } else {
        maxima = out;
    }
    SetEach<HardEvent::V_MTE2>(2);
    for (uint32_t at = walk.first, slot = 0, kept = 0; at < walk.end; at += walk.step, slot ^= 1) {
        const uint32_t count = walk.CountAt(at);
        const LocalTensor<T> loaded = in[slot * tile * columns];
        WaitFlag<HardEvent::V_MTE2>(slot);
        PipeBarrier<PIPE_MTE2>();
        LoadTile(loaded, from[at * columns], count * columns);
        Order<HardEvent::MTE2_V>();
        if constexpr (IS_CAST) {
            Cast(wide, loaded, RoundMode::CAST_NONE, count * columns);
            MaxOfRows(maxima[kept], wide, folded, count, columns);
        } else {
            MaxOfRows(maxima[kept], loaded, folded, count, columns);
        }
        SetFlag<HardEvent::V_MTE2>(slot);
        kept += count;
        if (storesOnce && at + count < walk.end) continue;
        if constexpr (IS_CAST) Cast(out, maxima, RoundMode::CAST_RINT, kept);
        Order<HardEvent::V_MTE3>();
        StoreTile(to[at + count - kept], out, kept);
        Order<HardEvent::MTE3_V>();
        kept = 0;
    }
    WaitEach<HardEvent::V_MTE2>(2);
}

}  // namespace probe

// One buffer, whatever the log says of multi_buffer: its pipe times add up to the whole, so nothing overlapped.
extern "C" __global__ __aicore__ void probe_group_norm(GM_ADDR x, GM_ADDR y, uint32_t total, uint32_t columns,
                                                       uint32_t tile) {
    TPipe pipe;
    const probe::GroupNormSteps steps{columns,
                                      probe::Local<float>(pipe, tile),
                                      probe::Local<float>(pipe, columns),
                                      probe::Local<float>(pipe, 64 * probe::MOST_ROWS),
                                      probe::Local<float>(pipe, probe::MOST_ROWS),
                                      probe::Local<float>(pipe, 64)};
    Duplicate(steps.means, 0.0f, probe::MOST_ROWS);
    const GlobalTensor<half> input = probe::Global<half>(x);
    probe::Stream<1, probe::Author::COMPILER>(pipe, &input, probe::Global<half>(y), probe::GridStride(total, tile), 1,
                                              0, steps);
}

extern "C" __global__ __aicore__ void probe_row_max(GM_ADDR x, GM_ADDR y, uint32_t rows, uint32_t columns,
                                                    uint32_t tile, uint32_t storesOnce, uint32_t isHalf) {
    if (isHalf) {
        probe::RowMax<half, half>(x, y, rows, columns, tile, storesOnce);
    } else {
        probe::RowMax<bfloat16_t, float>(x, y, rows, columns, tile, storesOnce);
    }
}
