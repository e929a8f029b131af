// Rows into L1, or a tile out of L0C, again and again.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __cube__ void transfers(GM_ADDR x, GM_ADDR y, uint32_t times, uint32_t columns, uint32_t pitch) {
    GlobalTensor<half> in, out;
    in.SetGlobalBuffer((__gm__ half*)x);
    out.SetGlobalBuffer((__gm__ half*)y);
    const LocalTensor<half> l1(TPosition::A1, 0, 128 * 256);
    const LocalTensor<float> sums(TPosition::CO1, 0, 128 * 64);
    FixpipeParamsV220 drain(64, 128, 128, 64, false);
    drain.quantPre = QuantMode_t::F322F16;
    for (uint32_t i = 0; i < times; ++i) {
        if (columns == 0) {
            Fixpipe(out[i * 128 * 64], sums, drain);
        } else if (pitch == 0) {
            DataCopy(l1, in, 128 * columns);
        } else {
            DataCopy(l1, in, Nd2NzParams(1, 128, columns, 0, pitch, 128, 1, 0));
        }
    }
    PipeBarrier<PIPE_ALL>();
}
