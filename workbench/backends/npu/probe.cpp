// y = x + 1 on 64 floats a block: the known-good kernel that proves a device.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void wb_probe(GM_ADDR x, GM_ADDR y) {
    constexpr uint32_t kCount = 64;
    AscendC::GlobalTensor<float> source, result;
    source.SetGlobalBuffer((__gm__ float*)x + AscendC::GetBlockIdx() * kCount, kCount);
    result.SetGlobalBuffer((__gm__ float*)y + AscendC::GetBlockIdx() * kCount, kCount);
    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> loaded;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> summed;
    pipe.InitBuffer(loaded, 1, kCount * sizeof(float));
    pipe.InitBuffer(summed, 1, kCount * sizeof(float));

    AscendC::LocalTensor<float> in = loaded.AllocTensor<float>();
    AscendC::DataCopy(in, source, kCount);
    loaded.EnQue(in);
    in = loaded.DeQue<float>();
    AscendC::LocalTensor<float> out = summed.AllocTensor<float>();
    AscendC::Adds(out, in, 1.0f, kCount);
    loaded.FreeTensor(in);
    summed.EnQue(out);
    out = summed.DeQue<float>();
    AscendC::DataCopy(result, out, kCount);
    summed.FreeTensor(out);
}
