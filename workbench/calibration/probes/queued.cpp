// Probes in the usual operator style: queues of two buffers, padded copies, and tiling read from GM.
#include "stream.h"

struct QueuedTiling {
    uint32_t total, tile, tilesPerBlock, columns;
};

namespace probe {

using InQueue = TQue<TPosition::VECIN, 2>;
using OutQueue = TQue<TPosition::VECOUT, 2>;

__aicore__ inline Walk OwnTiles(const QueuedTiling& tiling) {
    const uint32_t share = tiling.tile * tiling.tilesPerBlock, first = uint32_t(GetBlockIdx()) * share;
    return {first, first + share < tiling.total ? first + share : tiling.total, tiling.tile, tiling.tile};
}

template <class T>
__aicore__ inline void CopyIn(InQueue& queue, const GlobalTensor<T>& from, uint32_t count) {
    LocalTensor<T> tile = queue.AllocTensor<T>();
    LoadTile(tile, from, count);
    queue.EnQue(tile);
}

__aicore__ inline void CopyInBoth(InQueue& xQueue, const GlobalTensor<half>& x, uint32_t xCount, InQueue& yQueue,
                                  const GlobalTensor<half>& y, uint32_t yCount) {
    LocalTensor<half> xTile = xQueue.AllocTensor<half>(), yTile = yQueue.AllocTensor<half>();
    LoadTile(xTile, x, xCount);
    LoadTile(yTile, y, yCount);
    xQueue.EnQue(xTile);
    yQueue.EnQue(yTile);
}

template <class T>
__aicore__ inline void CopyOut(OutQueue& queue, const GlobalTensor<T>& to, uint32_t count) {
    LocalTensor<T> tile = queue.DeQue<T>();
    StoreTile(to, tile, count);
    queue.FreeTensor(tile);
}

}  // namespace probe

extern "C" __global__ __aicore__ void probe_relu(GM_ADDR x, GM_ADDR y, GM_ADDR tilingData) {
    GET_TILING_DATA(tiling, tilingData);
    TPipe pipe;
    probe::InQueue xQueue;
    probe::OutQueue yQueue;
    pipe.InitBuffer(xQueue, 2, tiling.tile * sizeof(half));
    pipe.InitBuffer(yQueue, 2, tiling.tile * sizeof(half));
    const GlobalTensor<half> xGm = probe::Global<half>(x), yGm = probe::Global<half>(y);
    const probe::Walk walk = probe::OwnTiles(tiling);
    for (uint32_t at = walk.first; at < walk.end; at += walk.step) {
        const uint32_t count = walk.CountAt(at);
        probe::CopyIn(xQueue, xGm[at], count);
        LocalTensor<half> in = xQueue.DeQue<half>(), out = yQueue.AllocTensor<half>();
        Relu(out, in, count);
        yQueue.EnQue(out);
        xQueue.FreeTensor(in);
        probe::CopyOut(yQueue, yGm[at], count);
    }
}

extern "C" __global__ __aicore__ void probe_mul(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tilingData) {
    GET_TILING_DATA(tiling, tilingData);
    TPipe pipe;
    probe::InQueue xQueue, yQueue;
    probe::OutQueue zQueue;
    pipe.InitBuffer(xQueue, 2, tiling.tile * sizeof(half));
    pipe.InitBuffer(yQueue, 2, tiling.tile * sizeof(half));
    pipe.InitBuffer(zQueue, 2, tiling.tile * sizeof(half));
    const GlobalTensor<half> xGm = probe::Global<half>(x), yGm = probe::Global<half>(y), zGm = probe::Global<half>(z);
    const probe::Walk walk = probe::OwnTiles(tiling);
    for (uint32_t at = walk.first; at < walk.end; at += walk.step) {
        const uint32_t count = walk.CountAt(at);
        probe::CopyInBoth(xQueue, xGm[at], count, yQueue, yGm[at], count);
        LocalTensor<half> a = xQueue.DeQue<half>(), b = yQueue.DeQue<half>(), out = zQueue.AllocTensor<half>();
        Mul(out, a, b, count);
        zQueue.EnQue(out);
        xQueue.FreeTensor(a);
        yQueue.FreeTensor(b);
        probe::CopyOut(zQueue, zGm[at], count);
    }
}

extern "C" __global__ __aicore__ void probe_logical_not(GM_ADDR x, GM_ADDR y, GM_ADDR tilingData) {
    GET_TILING_DATA(tiling, tilingData);
    TPipe pipe;
    probe::InQueue xQueue;
    probe::OutQueue yQueue;
    pipe.InitBuffer(xQueue, 2, tiling.tile);
    pipe.InitBuffer(yQueue, 2, tiling.tile);
    const LocalTensor<half> wide = probe::Local<half>(pipe, tiling.tile), ones = probe::Local<half>(pipe, tiling.tile);
    const GlobalTensor<uint8_t> xGm = probe::Global<uint8_t>(x), yGm = probe::Global<uint8_t>(y);
    const probe::Walk walk = probe::OwnTiles(tiling);
    for (uint32_t at = walk.first; at < walk.end; at += walk.step) {
        const uint32_t count = walk.CountAt(at);
        probe::CopyIn(xQueue, xGm[at], count);
        LocalTensor<uint8_t> in = xQueue.DeQue<uint8_t>(), out = yQueue.AllocTensor<uint8_t>();
        Cast(wide, in, RoundMode::CAST_NONE, count);
        Duplicate(ones, half(1), count);
        Sub(wide, ones, wide, count);
        Cast(out, wide, RoundMode::CAST_NONE, count);
        yQueue.EnQue(out);
        xQueue.FreeTensor(in);
        probe::CopyOut(yQueue, yGm[at], count);
    }
}

// `total` and `tile` count rows, here and in row_sum.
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
