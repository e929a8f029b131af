// Turns a column-major matrix into a row-major one, or back. Gathering rows of a column-major B in place would take a
// burst for every element.
#include "kernel_operator.h"

using namespace AscendC;

// The host builds one binary for each element size.
#ifndef WORD
#define WORD uint32_t
#define PARTS 1
#define THROUGH_HALF 0
#endif

// dst[column][row] = src[row][column]. An element is PARTS Words. `offsets` says where in a tile each word comes from.
extern "C" __global__ __aicore__ void transpose(GM_ADDR src, GM_ADDR offsets, GM_ADDR dst, uint32_t rows,
                                                uint32_t columns, uint32_t pitch, uint32_t dstPitch) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    constexpr uint32_t SIDE = 64;  // elements along each side of a tile
    constexpr uint32_t ROW = SIDE * PARTS, WORDS = SIDE * ROW, SIZE = PARTS * sizeof(WORD);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue, offsetQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, WORDS * sizeof(WORD));
    pipe.InitBuffer(outQueue, 2, WORDS * sizeof(WORD));
    pipe.InitBuffer(offsetQueue, 1, WORDS * sizeof(uint32_t));
#if THROUGH_HALF
    TBuf<TPosition::VECCALC> halfBuf;
    pipe.InitBuffer(halfBuf, 2 * WORDS * sizeof(half));
#endif
    GlobalTensor<WORD> from, to;
    GlobalTensor<uint32_t> offsetGm;
    from.SetGlobalBuffer(reinterpret_cast<__gm__ WORD*>(src));
    to.SetGlobalBuffer(reinterpret_cast<__gm__ WORD*>(dst));
    offsetGm.SetGlobalBuffer(reinterpret_cast<__gm__ uint32_t*>(offsets));

    LocalTensor<uint32_t> sources = offsetQueue.AllocTensor<uint32_t>();
    DataCopy(sources, offsetGm, WORDS);
    offsetQueue.EnQue(sources);
    sources = offsetQueue.DeQue<uint32_t>();

    const uint32_t across = DivCeil(columns, SIDE), tiles = DivCeil(rows, SIDE) * across;
    for (uint32_t tile = GetBlockIdx(); tile < tiles; tile += GetBlockNum()) {
        const uint32_t row = tile / across * SIDE, column = tile % across * SIDE;
        const uint32_t height = min(SIDE, rows - row), width = min(SIDE, columns - column);

        LocalTensor<WORD> in = inQueue.AllocTensor<WORD>();
        const DataCopyExtParams load{static_cast<uint16_t>(height), width * SIZE, (pitch - width) * SIZE,
                                     (SIDE - width) * SIZE / 32, 0};
        DataCopyPad(in, from[(uint64_t(row) * pitch + column) * PARTS], load, {});
        inQueue.EnQue(in);
        in = inQueue.DeQue<WORD>();
        LocalTensor<WORD> out = outQueue.AllocTensor<WORD>();
#if THROUGH_HALF  // Gather takes nothing narrower
        const LocalTensor<half> halves = halfBuf.Get<half>();
        Cast(halves, in, RoundMode::CAST_NONE, height * ROW);
        Gather(halves[WORDS], halves[0], sources, 0, width * ROW);
        Cast(out, halves[WORDS], RoundMode::CAST_NONE, width * ROW);
#else
        Gather(out, in, sources, 0, width * ROW);
#endif
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);
        out = outQueue.DeQue<WORD>();
        const DataCopyExtParams store{static_cast<uint16_t>(width), height * SIZE, (SIDE - height) * SIZE / 32,
                                      (dstPitch - height) * SIZE, 0};
        DataCopyPad(to[(uint64_t(column) * dstPitch + row) * PARTS], out, store);
        outQueue.FreeTensor(out);
    }
    offsetQueue.FreeTensor(sources);
}
