// For the table in larger_chip.py. Each block's two vector cores fill a row of `y` each, and its third core copies a
// row of `x` through L1 to a row of `z`.
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t ROW = 64;
enum Fault { NONE, NO_FLAG, OVERFLOW, SAME_ROW, VECTOR_CALL_ON_L1, UB_ON_CUBE, NO_PATH };

extern "C" __global__ __aicore__ void on_vector(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t fault) {
    GlobalTensor<float> yGm;
    yGm.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> inUb;
    pipe.InitBuffer(inUb, ROW * sizeof(float));
    Duplicate(inUb.Get<float>(), float(GetBlockIdx()), ROW);
    SetFlag<HardEvent::V_MTE3>(0);
    WaitFlag<HardEvent::V_MTE3>(0);
    DataCopy(yGm[GetBlockIdx() * ROW], inUb.Get<float>(), ROW);
}

extern "C" __global__ __aicore__ void on_cube(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t fault) {
    GlobalTensor<float> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ float*)x + GetBlockIdx() * ROW);
    zGm.SetGlobalBuffer(fault == SAME_ROW ? (__gm__ float*)y + 2 * GetBlockIdx() * ROW
                                          : (__gm__ float*)z + GetBlockIdx() * ROW);
    TPipe pipe;
    TBuf<TPosition::A1> inL1;
    TBuf<TPosition::A2> inL0a;
    TBuf<TPosition::VECCALC> missing;
    pipe.InitBuffer(inL1, 2 * ROW * sizeof(float));
    pipe.InitBuffer(inL0a, fault == OVERFLOW ? 65536 + 512 : 1024);
    if (fault == UB_ON_CUBE) pipe.InitBuffer(missing, 32);
    const LocalTensor<float> row = inL1.Get<float>();

    DataCopy(row, xGm, ROW);
    DataCopy(inL0a.Get<float>(), xGm, ROW);  // at the same address of another memory
    if (fault == VECTOR_CALL_ON_L1) Abs(row, row, ROW);
    if (fault != NO_FLAG) {
        // By way of two pipes that a vector core lacks.
        const pipe_t chain[] = {PIPE_MTE2, PIPE_MTE1, PIPE_FIX, PIPE_MTE3};
        for (int link = 0; link < 3; ++link) {
            set_flag(chain[link], chain[link + 1], 0);
            wait_flag(chain[link], chain[link + 1], 0);
        }
    }
    DataCopy(zGm, fault == NO_PATH ? inL0a.Get<float>() : row, ROW);
}
