// Buffers of sizes given at run time, and the calls that take hidden UB.
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void budget(GM_ADDR out, uint32_t tileBytes, uint32_t restBytes, uint32_t call) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> tileQueue;
    TBuf<TPosition::VECCALC> rowsBuf, restBuf;
    pipe.InitBuffer(rowsBuf, 8192);
    pipe.InitBuffer(tileQueue, 2, tileBytes);
    pipe.InitBuffer(restBuf, restBytes);  // last buffer
    LocalTensor<float> rows = rowsBuf.Get<float>(), rest = restBuf.Get<float>();
    Duplicate(rows, 2.0f, 2048);
    Duplicate(rest, 1.0f, restBytes / 4);
    if (call == 1) {
        const uint32_t shape[] = {255, 8};
        ReduceSum<float, Pattern::Reduce::RA>(rest, rows, shape, true);  // takes scratch
    } else if (call == 2) {
        Select(rest, rows.ReinterpretCast<uint8_t>(), rest, 1.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8);
    }
    PipeBarrier<PIPE_ALL>();
    GlobalTensor<float> y;
    y.SetGlobalBuffer((__gm__ float*)out);
    DataCopy(y, rest, 8);
}
