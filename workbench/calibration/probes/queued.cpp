// Elementwise probes that use queues.
#include "queued.h"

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

extern "C" __global__ __aicore__ void probe_add4(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d, GM_ADDR y,
                                                 GM_ADDR tilingData) {
    GET_TILING_DATA(tiling, tilingData);
    TPipe pipe;
    probe::InQueue queues[4];
    probe::OutQueue yQueue;
    for (probe::InQueue& queue : queues) pipe.InitBuffer(queue, 2, tiling.tile * sizeof(half));
    pipe.InitBuffer(yQueue, 2, tiling.tile * sizeof(half));
    const LocalTensor<half> sum = probe::Local<half>(pipe, tiling.tile);
    const GlobalTensor<half> inputs[] = {probe::Global<half>(a), probe::Global<half>(b), probe::Global<half>(c),
                                         probe::Global<half>(d)};
    const GlobalTensor<half> yGm = probe::Global<half>(y);
    const probe::Walk walk = probe::OwnTiles(tiling);
    for (uint32_t at = walk.first; at < walk.end; at += walk.step) {
        const uint32_t count = walk.CountAt(at);
        LocalTensor<half> in[4];
        for (uint32_t i = 0; i < 4; ++i) probe::CopyIn(queues[i], inputs[i][at], count);
        for (uint32_t i = 0; i < 4; ++i) in[i] = queues[i].DeQue<half>();
        LocalTensor<half> out = yQueue.AllocTensor<half>();
        Add(sum, in[0], in[1], count);
        Add(sum, sum, in[2], count);
        Add(out, sum, in[3], count);
        yQueue.EnQue(out);
        for (uint32_t i = 0; i < 4; ++i) queues[i].FreeTensor(in[i]);
        probe::CopyOut(yQueue, yGm[at], count);
    }
}

extern "C" __global__ __aicore__ void probe_logical_or(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tilingData) {
    GET_TILING_DATA(tiling, tilingData);
    TPipe pipe;
    probe::InQueue xQueue, yQueue;
    probe::OutQueue zQueue;
    pipe.InitBuffer(xQueue, 2, tiling.tile);
    pipe.InitBuffer(yQueue, 2, tiling.tile);
    pipe.InitBuffer(zQueue, 2, tiling.tile);
    const LocalTensor<half> xWide = probe::Local<half>(pipe, tiling.tile),
                            yWide = probe::Local<half>(pipe, tiling.tile);
    const GlobalTensor<uint8_t> xGm = probe::Global<uint8_t>(x), yGm = probe::Global<uint8_t>(y),
                                zGm = probe::Global<uint8_t>(z);
    const probe::Walk walk = probe::OwnTiles(tiling);
    for (uint32_t at = walk.first; at < walk.end; at += walk.step) {
        const uint32_t count = walk.CountAt(at);
        probe::CopyIn(xQueue, xGm[at], count);
        probe::CopyIn(yQueue, yGm[at], count);
        LocalTensor<uint8_t> a = xQueue.DeQue<uint8_t>(), b = yQueue.DeQue<uint8_t>();
        LocalTensor<uint8_t> out = zQueue.AllocTensor<uint8_t>();
        Cast(xWide, a, RoundMode::CAST_NONE, count);
        Cast(yWide, b, RoundMode::CAST_NONE, count);
        Max(xWide, xWide, yWide, count);
        Cast(out, xWide, RoundMode::CAST_NONE, count);
        zQueue.EnQue(out);
        xQueue.FreeTensor(a);
        yQueue.FreeTensor(b);
        probe::CopyOut(zQueue, zGm[at], count);
    }
}

extern "C" __global__ __aicore__ void probe_where_scalar(GM_ADDR condition, GM_ADDR x, GM_ADDR y, GM_ADDR z,
                                                         GM_ADDR tilingData) {
    GET_TILING_DATA(tiling, tilingData);
    TPipe pipe;
    probe::InQueue conditionQueue, xQueue, yQueue;
    probe::OutQueue zQueue;
    pipe.InitBuffer(conditionQueue, 2, tiling.tile);
    pipe.InitBuffer(xQueue, 2, tiling.tile * sizeof(half));
    pipe.InitBuffer(yQueue, 2, tiling.tile * sizeof(half));
    pipe.InitBuffer(zQueue, 2, tiling.tile * sizeof(half));
    const LocalTensor<half> wide = probe::Local<half>(pipe, tiling.tile);
    const GlobalTensor<uint8_t> conditionGm = probe::Global<uint8_t>(condition);
    const GlobalTensor<half> xGm = probe::Global<half>(x), yGm = probe::Global<half>(y), zGm = probe::Global<half>(z);
    const probe::Walk walk = probe::OwnTiles(tiling);
    for (uint32_t at = walk.first; at < walk.end; at += walk.step) {
        const uint32_t count = walk.CountAt(at);
        probe::CopyIn(conditionQueue, conditionGm[at], count);
        probe::CopyIn(xQueue, xGm[at], count);
        probe::CopyIn(yQueue, yGm[at], count);
        LocalTensor<uint8_t> bytes = conditionQueue.DeQue<uint8_t>();
        LocalTensor<half> a = xQueue.DeQue<half>(), b = yQueue.DeQue<half>(), out = zQueue.AllocTensor<half>();
        Cast(wide, bytes, RoundMode::CAST_NONE, count);
        for (uint32_t i = 0; i < count; ++i) {
            const half chooser = wide.GetValue(i), first = a.GetValue(i), second = b.GetValue(i);
            out.SetValue(i, float(chooser) != 0.0f ? first : second);
        }
        zQueue.EnQue(out);
        conditionQueue.FreeTensor(bytes);
        xQueue.FreeTensor(a);
        yQueue.FreeTensor(b);
        probe::CopyOut(zQueue, zGm[at], count);
    }
}
