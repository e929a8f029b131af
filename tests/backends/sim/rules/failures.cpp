// Doubles rows of any width, and fails in the way that `fault` picks.
#include "kernel_operator.h"
using namespace AscendC;

constexpr int TILE = 64;
static_assert(TILE % 8 == 0, "TILE must be whole blocks");

extern "C" __global__ __aicore__ void rows(GM_ADDR in, GM_ADDR out, uint32_t count, uint32_t width, uint32_t offset,
                                           uint32_t fault) {
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float*)in);
    y.SetGlobalBuffer((__gm__ float*)out);
    TPipe pipe;
    TBuf<TPosition::VECCALC> rowBuf;
    pipe.InitBuffer(rowBuf, TILE * sizeof(float));
    LocalTensor<float> row = rowBuf.Get<float>()[offset];
    const DataCopyExtParams whole{1, width * 4, 0, 0, 0};
    for (uint32_t i = 0; i < count; ++i) {
        DataCopyPad(row, x[i * width], whole, DataCopyPadExtParams<float>{});  // load
        PipeBarrier<PIPE_ALL>();
        Muls(row, row, 2.0f, width);
        PipeBarrier<PIPE_ALL>();
        if (fault == 1) DataCopy(y[i * width], row, AlignUp(width, 8));  // rounded up
        if (fault != 1) DataCopyPad(y[i * width], row, whole);
        PipeBarrier<PIPE_ALL>();  // last call
    }
    if (fault == 2) ((__gm__ float*)out)[count * width] = 0;
    if (fault == 3) *(volatile float*)uint64_t(offset) = 0;
    for (volatile uint32_t stuck = fault; stuck == 4;) {
    }
}
