// y = 2 x, with faults that a test can switch on.
#include "double.h"
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t TILE = 256;
static_assert(TILE != 96, "96 is unlucky");

extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y, uint32_t total, uint32_t buffers, uint32_t fault) {
    if (fault == kWriteNothing) {
        return;
    }
    if (fault == kCrash) {
        __builtin_trap();
    }
    for (volatile uint32_t spin = fault; spin == kHang;) {
    }
    GlobalTensor<float> source;
    GlobalTensor<float> result;
    source.SetGlobalBuffer((__gm__ float*)x, total);
    result.SetGlobalBuffer((__gm__ float*)y, total);
    TPipe pipe;
    TQue<TPosition::VECIN, 2> loaded;
    TQue<TPosition::VECOUT, 2> doubled;
    pipe.InitBuffer(loaded, buffers, TILE * sizeof(float));
    pipe.InitBuffer(doubled, buffers, TILE * sizeof(float));
    for (uint32_t start = GetBlockIdx() * TILE; start < total; start += GetBlockNum() * TILE) {
        const uint32_t count = total - start < TILE ? total - start : TILE;
        LocalTensor<float> in = loaded.AllocTensor<float>();
        DataCopy(in, source[start], count);
        loaded.EnQue(in);
        in = loaded.DeQue<float>();
        LocalTensor<float> out = doubled.AllocTensor<float>();
        Muls(out, in, fault == kWrongFactor ? 3.0f : kFactor, count);
        loaded.FreeTensor(in);
        doubled.EnQue(out);
        out = doubled.DeQue<float>();
        DataCopy(result[start], out, count);
        doubled.FreeTensor(out);
    }
}
