// One entry with a mode for each mechanism, so that it builds once.
#include "kernel_operator.h"

using namespace AscendC;

enum Mode { IDLE, LOAD, STORE, VECTOR, ROLLED, UNROLLED, FLOATS, HALVES, STALL, SYNC, GM_READ };

struct Plan {
    uint32_t mode, count, bytes, bursts, gap, offset, step, blockStep, wait, bypass, atomic, second, result, divide;
};

template <int STEPS>
__aicore__ inline uint32_t Mix(uint32_t value) {
    if constexpr (STEPS == 0) {
        return value;
    } else {
        return Mix<STEPS - 1>((value ^ value >> 7) * 2654435761u);
    }
}

extern "C" __global__ __aicore__ void mechanisms(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) {
    GET_TILING_DATA(p, tiling);
    TPipe pipe;
    TBuf<TPosition::VECCALC> first, other;
    pipe.InitBuffer(first, 160 * 1024);
    pipe.InitBuffer(other, 256);
    LocalTensor<float> ub = first.Get<float>(), apart = other.Get<float>();
    LocalTensor<half> halves = first.Get<half>();
    GlobalTensor<float> in, out;
    const uint32_t start = (p.offset + GetBlockIdx() * p.blockStep) / 4;
    in.SetGlobalBuffer((__gm__ float*)x + start);
    out.SetGlobalBuffer((__gm__ float*)y + start);
    if (p.bypass) in.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    if (p.bypass) out.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    if (p.atomic) SetAtomicAdd<float>();

    uint32_t mixed = p.count;
    float real = p.count;
    if (p.mode == ROLLED) {
        for (uint32_t i = 0; i < p.count; ++i) mixed = Mix<1>(mixed);
    } else if (p.mode == UNROLLED) {
        for (uint32_t i = 0; i < p.count; i += 8) mixed = Mix<8>(mixed);
    } else if (p.mode == FLOATS) {
        for (uint32_t i = 0; i < p.count; ++i) real = real * 0.5f + 1.0f;
    } else if (p.mode == HALVES) {
        for (uint32_t i = 0; i < p.count; ++i) real = float(half(real * 0.5f + 1.0f));
    }
    apart.SetValue(0, real + mixed);

    // These are short, so they have loops of their own, in which choosing the mode takes no time.
    if (p.mode == STALL) {
        for (uint32_t i = 0; i < p.count; ++i) Duplicate(ub, (p.wait ? ub : apart).GetValue(0), 64);
    } else if (p.mode == SYNC) {
        for (uint32_t i = 0; i < p.count; ++i) SyncAll();
    }

    for (uint32_t i = 0; i < p.count; ++i) {
        if (p.mode == LOAD) {
            DataCopyPad(ub, in[i * p.step / 4], {uint16_t(p.bursts), p.bytes, p.gap, 0, 0}, {false, 0, 0, 0});
            if (p.wait) PipeBarrier<PIPE_MTE2>();
        } else if (p.mode == STORE) {
            DataCopyPad(out[i * p.step / 4], ub, DataCopyExtParams{1, p.bytes, 0, 0, 0});
            if (p.wait) PipeBarrier<PIPE_MTE3>();
        } else if (p.mode == VECTOR && p.divide == 2) {
            Div(halves[p.result / 2], halves, halves[p.second / 2], p.bytes / 2);
        } else if (p.mode == VECTOR && p.divide == 4) {
            Div(ub[p.result / 4], ub, ub[p.second / 4], p.bytes / 4);
        } else if (p.mode == VECTOR) {
            Add(ub[p.result / 4], ub, ub[p.second / 4], p.bytes / 4);
        } else if (p.mode == GM_READ) {
            apart.SetValue(0, in.GetValue(i * p.step / 4));
        } else {
            break;
        }
    }
    if (p.atomic) SetAtomicNone();
}
