#include "kernel_operator.h"

#include "arch35/negate_steps.h"

extern "C" __global__ __aicore__ void negate(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(NegateTiling);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY)
    GET_TILING_DATA_PTR_WITH_STRUCT(NegateTiling, sizes, tiling);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 1024);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x), yGm.SetGlobalBuffer((__gm__ float*)y);
    const LocalTensor<float> values = buffer.Get<float>();
    DataCopy(values, xGm, sizes->count);
    PipeBarrier<PIPE_ALL>();
    Neg(values, values, sizes->count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, values, sizes->count);
}
