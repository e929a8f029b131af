// An operator project's kernel with every kind of argument, and with faults that a test can switch on.
#include "kernel_operator.h"

using namespace AscendC;

#ifndef OFFSET
#define OFFSET 0
#endif
constexpr uint32_t COUNT = 64;
static_assert(COUNT % 8 == 0, "whole blocks only");

enum Fault : uint32_t { kNone, kWriteHalf, kPastTheEnd, kWriteInput, kOverflow, kRace, kDeadlock };

struct Options {
    uint8_t is_inverted;
    uint32_t fault;
};

// y = factors[block] * x + bias + shift, in reversed order of blocks, and counter += 1.
extern "C" __global__ __aicore__ void contract(GM_ADDR x, GM_ADDR bias, __gm__ float* y, GM_ADDR counter,
                                               GM_ADDR workspace, GM_ADDR tiling, float shift, Options options) {
    GET_TILING_DATA(data, tiling);
    if (GetSysWorkSpacePtr() == nullptr) return;
    const uint32_t own = GetBlockIdx() * COUNT, opposite = (GetBlockNum() - 1 - GetBlockIdx()) * COUNT;
    GlobalTensor<DTYPE_X> source;
    GlobalTensor<float> result, counts, shared;
    source.SetGlobalBuffer((__gm__ DTYPE_X*)x);
    result.SetGlobalBuffer(y);
    counts.SetGlobalBuffer((__gm__ float*)counter);
    shared.SetGlobalBuffer((__gm__ float*)GetUserWorkspace(workspace));
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, options.fault == kOverflow ? 1 << 19 : COUNT * sizeof(float));
    LocalTensor<float> tile = buffer.Get<float>(COUNT);

    DataCopy(tile, source[own], COUNT);
    if (options.fault != kRace) PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, options.is_inverted ? -data.factors[GetBlockIdx()] : data.factors[GetBlockIdx()], COUNT);
    PipeBarrier<PIPE_ALL>();
    if (TILING_KEY_IS(1)) {
        Adds(tile, tile, shift + (bias == nullptr ? 0.0f : 100.0f) + OFFSET + int32_t(data.extra), COUNT);
    } else if (TILING_KEY_IS(2)) {
        Abs(tile, tile, COUNT);
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(shared[own], tile, COUNT);
    PipeBarrier<PIPE_ALL>();
    if (options.fault == kDeadlock && GetBlockIdx() != 0) return;
    SyncAll();
    DataCopy(tile, shared[opposite], COUNT);
    PipeBarrier<PIPE_ALL>();
    DataCopy(result[own], tile, options.fault == kWriteHalf ? COUNT / 2 : COUNT);
    if (options.fault == kPastTheEnd && opposite == 0) DataCopy(result[own + COUNT], tile, 8);
    if (options.fault == kWriteInput) DataCopy(source[own], tile, 8);
    PipeBarrier<PIPE_ALL>();

    DataCopy(tile, counts[own], COUNT);
    PipeBarrier<PIPE_ALL>();
    Adds(tile, tile, 1.0f, COUNT);
    PipeBarrier<PIPE_ALL>();
    DataCopy(counts[own], tile, COUNT);
}
