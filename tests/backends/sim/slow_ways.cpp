// An add with four ways to waste time, each switched on by one bit of `faults`.
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 8192;

extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR z, uint32_t tiles, uint32_t faults) {
    TPipe pipe;
    TBuf<> a, gap, b, sums;
    pipe.InitBuffer(a, TILE * 4);
    pipe.InitBuffer(gap, faults & 1 ? 512 : 256);
    pipe.InitBuffer(b, TILE * 4);
    pipe.InitBuffer(sums, 2 * TILE * 4);
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer((__gm__ float*)x);
    out.SetGlobalBuffer((__gm__ float*)z);
    const uint32_t lone = faults & 8 ? tiles - 1 : tiles / 2;
    const uint32_t begin = GetBlockIdx() ? lone : 0, end = GetBlockIdx() ? tiles : lone;
    const uint32_t piece = faults & 4 ? 32 : TILE;
    Duplicate(b.Get<float>(), 1.0f, TILE);
    SetFlag<HardEvent::MTE3_V>(0);
    SetFlag<HardEvent::MTE3_V>(1);
    for (uint32_t tile = begin; tile < end; ++tile) {
        const auto sum = sums.Get<float>()[tile % 2 * TILE];
        for (uint32_t i = 0; i < TILE; i += piece) DataCopy(a.Get<float>()[i], in[tile * TILE + i], piece);  // @tiny
        if (faults & 2) {
            PipeBarrier<PIPE_ALL>();  // @wide
        } else {
            SetFlag<HardEvent::MTE2_V>(0);
            WaitFlag<HardEvent::MTE2_V>(0);
        }
        WaitFlag<HardEvent::MTE3_V>(tile % 2);
        Add(sum, a.Get<float>(), b.Get<float>(), TILE);  // @conflict
        SetFlag<HardEvent::V_MTE2>(0);
        WaitFlag<HardEvent::V_MTE2>(0);
        SetFlag<HardEvent::V_MTE3>(0);
        WaitFlag<HardEvent::V_MTE3>(0);
        DataCopy(out[tile * TILE], sum, TILE);
        SetFlag<HardEvent::MTE3_V>(tile % 2);
        if (faults & 16) PipeBarrier<PIPE_ALL>();  // @needless
    }
    WaitFlag<HardEvent::MTE3_V>(0);
    WaitFlag<HardEvent::MTE3_V>(1);
}
