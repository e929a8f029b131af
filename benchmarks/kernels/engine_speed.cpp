// Kernels that load the simulator in the two ways that matter: many vector calls, and many tiny transfers.
#include "../../kernels/softmax/registers.h"

using namespace AscendC;

constexpr uint32_t COLUMNS = 256;

// Five vector calls a row, behind the usual queues.
extern "C" __global__ __aicore__ void row_softmax(GM_ADDR x, GM_ADDR y, uint32_t rows) {
    TPipe pipe;
    TQue<TPosition::VECIN, 2> inQueue;
    TQue<TPosition::VECOUT, 2> outQueue;
    TBuf<TPosition::VECCALC> workBuf, resultBuf;
    pipe.InitBuffer(inQueue, 2, COLUMNS * sizeof(float));
    pipe.InitBuffer(outQueue, 2, COLUMNS * sizeof(float));
    pipe.InitBuffer(workBuf, COLUMNS * sizeof(float));
    pipe.InitBuffer(resultBuf, 32);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
    const LocalTensor<float> work = workBuf.Get<float>(), result = resultBuf.Get<float>();

    const uint32_t share = DivCeil(rows, GetBlockNum()), first = GetBlockIdx() * share;
    for (uint32_t row = first; row < min(rows, first + share); ++row) {
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopy(in, xGm[uint64_t(row) * COLUMNS], COLUMNS);
        inQueue.EnQue(in);
        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        ReduceMax(result, in, work, COLUMNS);
        Adds(out, in, -result.GetValue(0), COLUMNS);
        Exp(out, out, COLUMNS);
        ReduceSum(result, out, work, COLUMNS);
        Muls(out, out, 1.0f / result.GetValue(0), COLUMNS);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);
        out = outQueue.DeQue<float>();
        DataCopy(yGm[uint64_t(row) * COLUMNS], out, COLUMNS);
        outQueue.FreeTensor(out);
    }
}

#if __NPU_ARCH__ == 3510
// The bundled register variant, on tiles of 32 rows.
extern "C" __global__ __aicore__ void register_softmax(GM_ADDR x, GM_ADDR y, uint32_t rows) {
    constexpr uint32_t TILE_ROWS = 32;
    TPipe pipe;
    TQue<TPosition::VECIN, 2> inQueue;
    TQue<TPosition::VECOUT, 2> outQueue;
    TBuf<TPosition::VECCALC> rowValuesBuf;
    pipe.InitBuffer(inQueue, 2, TILE_ROWS * COLUMNS * sizeof(float));
    pipe.InitBuffer(outQueue, 2, TILE_ROWS * COLUMNS * sizeof(float));
    pipe.InitBuffer(rowValuesBuf, 2 * TILE_ROWS * sizeof(float));
    const dense::Span share = dense::ShareOf(rows);
    for (uint32_t number = 0; number < share.Tiles(TILE_ROWS); ++number) {
        const dense::Span tile = share.Tile(number, TILE_ROWS);
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopy(in, dense::Global<float>(x)[tile.first * COLUMNS], tile.count * COLUMNS);
        inQueue.EnQue(in);
        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        dense::SoftmaxInRegisters(out, in, rowValuesBuf.Get<float>(), {tile.count, COLUMNS, COLUMNS});
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);
        out = outQueue.DeQue<float>();
        DataCopy(dense::Global<float>(y)[tile.first * COLUMNS], out, tile.count * COLUMNS);
        outQueue.FreeTensor(out);
    }
}
#endif

// Copies 32 B pieces from x to the same place in y, visiting piece i * step modulo their count, a power of two. An odd
// step visits each once. Passes after the first only load.
extern "C" __global__ __aicore__ void tiny_copies(GM_ADDR x, GM_ADDR y, uint32_t pieces, uint32_t step,
                                                  uint32_t passes) {
    constexpr uint32_t BATCH = 256;
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 2, BATCH * 32);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));

    const uint32_t share = DivCeil(pieces, GetBlockNum()), begin = GetBlockIdx() * share,
                   end = min(pieces, begin + share);
    for (uint32_t pass = 0; pass < passes; ++pass) {
        for (uint32_t first = begin; first < end; first += BATCH) {
            const uint32_t count = min(BATCH, end - first);
            LocalTensor<float> batch = queue.AllocTensor<float>();
            for (uint32_t i = 0; i < count; ++i)
                DataCopy(batch[8 * i], xGm[8 * ((first + i) * step & (pieces - 1))], 8);
            queue.EnQue(batch);
            batch = queue.DeQue<float>();
            for (uint32_t i = 0; pass == 0 && i < count; ++i) {
                DataCopy(yGm[8 * ((first + i) * step & (pieces - 1))], batch[8 * i], 8);
            }
            queue.FreeTensor(batch);
        }
    }
}
