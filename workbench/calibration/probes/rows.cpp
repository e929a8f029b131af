// Probes that use queues, and work on a row at a time. `total` and `tile` count rows.
#include "queued.h"

extern "C" __global__ __aicore__ void probe_row_div(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tilingData) {
    GET_TILING_DATA(tiling, tilingData);
    const uint32_t columns = tiling.columns;
    TPipe pipe;
    probe::InQueue xQueue, yQueue;
    probe::OutQueue zQueue;
    pipe.InitBuffer(xQueue, 2, tiling.tile * columns * sizeof(half));
    pipe.InitBuffer(yQueue, 2, tiling.tile * sizeof(half));
    pipe.InitBuffer(zQueue, 2, tiling.tile * columns * sizeof(half));
    const LocalTensor<half> divisor = probe::Local<half>(pipe, columns);
    const GlobalTensor<half> xGm = probe::Global<half>(x), yGm = probe::Global<half>(y), zGm = probe::Global<half>(z);
    const probe::Walk walk = probe::OwnTiles(tiling);
    for (uint32_t at = walk.first; at < walk.end; at += walk.step) {
        const uint32_t rows = walk.CountAt(at);
        probe::CopyInBoth(xQueue, xGm[at * columns], rows * columns, yQueue, yGm[at], rows);
        LocalTensor<half> a = xQueue.DeQue<half>(), b = yQueue.DeQue<half>(), out = zQueue.AllocTensor<half>();
        for (uint32_t row = 0; row < rows; ++row) {
            Duplicate(divisor, b.GetValue(row), columns);
            Div(out[row * columns], a[row * columns], divisor, columns);
        }
        zQueue.EnQue(out);
        xQueue.FreeTensor(a);
        yQueue.FreeTensor(b);
        probe::CopyOut(zQueue, zGm[at * columns], rows * columns);
    }
}

extern "C" __global__ __aicore__ void probe_row_sum(GM_ADDR x, GM_ADDR y, GM_ADDR tilingData) {
    GET_TILING_DATA(tiling, tilingData);
    const uint32_t columns = tiling.columns;
    TPipe pipe;
    probe::InQueue xQueue;
    probe::OutQueue yQueue;
    pipe.InitBuffer(xQueue, 2, columns * sizeof(half));
    pipe.InitBuffer(yQueue, 2, 32);
    const LocalTensor<half> scratch = probe::Local<half>(pipe, columns);
    const GlobalTensor<half> xGm = probe::Global<half>(x), yGm = probe::Global<half>(y);
    const probe::Walk walk = probe::OwnTiles(tiling);
    for (uint32_t row = walk.first; row < walk.end; ++row) {
        probe::CopyIn(xQueue, xGm[row * columns], columns);
        LocalTensor<half> in = xQueue.DeQue<half>(), out = yQueue.AllocTensor<half>();
        ReduceSum(out, in, scratch, columns);
        yQueue.EnQue(out);
        xQueue.FreeTensor(in);
        probe::CopyOut(yQueue, yGm[row], 1);
    }
}

// No weight or bias. It reads its tiling values where they lie in GM, each time that it needs one.
extern "C" __global__ __aicore__ void probe_layernorm_tile(GM_ADDR x, GM_ADDR y, GM_ADDR tilingData) {
    const __gm__ QueuedTiling* tiling = (const __gm__ QueuedTiling*)tilingData;
    const uint32_t elements = tiling->tile * tiling->columns;
    const float share = 1.0f / float(int32_t(tiling->columns));
    TPipe pipe;
    probe::InQueue xQueue;
    probe::OutQueue yQueue;
    pipe.InitBuffer(xQueue, 2, elements * sizeof(half));
    pipe.InitBuffer(yQueue, 2, elements * sizeof(half));
    const LocalTensor<float> wide = probe::Local<float>(pipe, elements), sum = probe::Local<float>(pipe, 8);
    const LocalTensor<float> other = probe::Local<float>(pipe, tiling->columns);
    const LocalTensor<float> scratch = probe::Local<float>(pipe, tiling->columns);
    const GlobalTensor<half> xGm = probe::Global<half>(x), yGm = probe::Global<half>(y);
    const probe::Walk walk = probe::OwnTiles({tiling->total, tiling->tile, tiling->tilesPerBlock, 0});
    for (uint32_t at = walk.first; at < walk.end; at += walk.step) {
        const uint32_t rows = walk.CountAt(at), count = rows * tiling->columns;
        probe::CopyIn(xQueue, xGm[at * tiling->columns], count);
        LocalTensor<half> in = xQueue.DeQue<half>(), out = yQueue.AllocTensor<half>();
        Cast(wide, in, RoundMode::CAST_NONE, count);
        for (uint32_t i = 0; i < rows; ++i) {
            const LocalTensor<float> row = wide[i * tiling->columns];
            ReduceSum(sum, row, scratch, tiling->columns);
            Adds(row, row, -(sum.GetValue(0) * share), tiling->columns);
            Mul(other, row, row, tiling->columns);
            ReduceSum(sum, other, scratch, tiling->columns);
            Duplicate(sum, sum.GetValue(0) * share + 1e-5f, 8);
            Sqrt(sum, sum, 8);
            Duplicate(other, 1.0f / sum.GetValue(0), tiling->columns);
            Mul(row, row, other, tiling->columns);
        }
        Cast(out, wide, RoundMode::CAST_RINT, count);
        yQueue.EnQue(out);
        xQueue.FreeTensor(in);
        probe::CopyOut(yQueue, yGm[at * tiling->columns], count);
    }
}

extern "C" __global__ __aicore__ void probe_softmax(GM_ADDR x, GM_ADDR y, GM_ADDR tilingData) {
    GET_TILING_DATA(tiling, tilingData);
    const uint32_t columns = tiling.columns;
    TPipe pipe;
    probe::InQueue xQueue;
    probe::OutQueue yQueue;
    pipe.InitBuffer(xQueue, 2, tiling.tile * columns * sizeof(float));
    pipe.InitBuffer(yQueue, 2, tiling.tile * columns * sizeof(float));
    const LocalTensor<float> result = probe::Local<float>(pipe, 8), scratch = probe::Local<float>(pipe, columns);
    const GlobalTensor<float> xGm = probe::Global<float>(x), yGm = probe::Global<float>(y);
    const probe::Walk walk = probe::OwnTiles(tiling);
    for (uint32_t at = walk.first; at < walk.end; at += walk.step) {
        const uint32_t rows = walk.CountAt(at);
        probe::CopyIn(xQueue, xGm[at * columns], rows * columns);
        LocalTensor<float> in = xQueue.DeQue<float>(), out = yQueue.AllocTensor<float>();
        for (uint32_t i = 0; i < rows; ++i) {
            const LocalTensor<float> from = in[i * columns], row = out[i * columns];
            ReduceMax(result, from, scratch, columns);
            Adds(row, from, -result.GetValue(0), columns);
            Exp(row, row, columns);
            ReduceSum(result, row, scratch, columns);
            Muls(row, row, 1.0f / result.GetValue(0), columns);
        }
        yQueue.EnQue(out);
        xQueue.FreeTensor(in);
        probe::CopyOut(yQueue, yGm[at * columns], rows * columns);
    }
}
