// Probes that repeat one operation. No whole-kernel timing is published for any of them.
#include "stream.h"

// Every block adds ones to `count` pieces of 32 B, a line apart. Blocks start `blockPitch` floats apart.
extern "C" __global__ __aicore__ void probe_atomic_add(GM_ADDR y, uint32_t count, uint32_t blockPitch) {
    TPipe pipe;
    const GlobalTensor<float> sums = probe::Global<float>(y)[GetBlockIdx() * blockPitch];
    const LocalTensor<float> ones = probe::Local<float>(pipe, 8);
    Duplicate(ones, 1.0f, 8);
    probe::Order<HardEvent::V_MTE3>();
    SetAtomicAdd<float>();
    for (uint32_t i = 0; i < count; ++i) DataCopy(sums[i * 128], ones, 8);
    SetAtomicNone();
}

// Follows a chain of indices through GM, so that no read can start before the last has ended.
extern "C" __global__ __aicore__ void probe_scalar_read(GM_ADDR next, GM_ADDR last, uint32_t count) {
    const GlobalTensor<uint32_t> chain = probe::Global<uint32_t>(next);
    uint32_t at = 0;
    for (uint32_t i = 0; i < count; ++i) at = chain.GetValue(at);
    GlobalTensor<uint32_t> result = probe::Global<uint32_t>(last)[GetBlockIdx() * 128];
    result.SetValue(0, at);
    DataCacheCleanAndInvalid<uint32_t, CacheLine::SINGLE_CACHE_LINE>(result);
}

// Loads or stores the same bytes again and again, each time waiting for the last.
extern "C" __global__ __aicore__ void probe_lone_transfer(GM_ADDR x, uint32_t count, uint32_t bytes, uint32_t stores) {
    TPipe pipe;
    const GlobalTensor<float> gm = probe::Global<float>(x);
    const LocalTensor<float> ub = probe::Local<float>(pipe, bytes / 4);
    Duplicate(ub, 1.0f, bytes / 4);
    PipeBarrier<PIPE_ALL>();
    for (uint32_t i = 0; i < count; ++i) {
        if (stores) {
            DataCopy(gm, ub, bytes / 4);
            PipeBarrier<PIPE_MTE3>();
        } else {
            DataCopy(ub, gm, bytes / 4);
            PipeBarrier<PIPE_MTE2>();
        }
    }
}

// A chain of Adds of floats. The first source is at the start of UB, and the other two offsets are in bytes.
extern "C" __global__ __aicore__ void probe_vector_add(GM_ADDR unused, uint32_t count, uint32_t lanes,
                                                       uint32_t sourceAt, uint32_t resultAt) {
    TPipe pipe;
    const LocalTensor<float> ub = probe::Local<float>(pipe, (sourceAt > resultAt ? sourceAt : resultAt) / 4 + lanes);
    const LocalTensor<float> source = ub[sourceAt / 4], result = ub[resultAt / 4];
    Duplicate(ub, 1.0f, lanes);
    Duplicate(source, 1.0f, lanes);
    for (uint32_t i = 0; i < count; ++i) {
        PipeBarrier<PIPE_V>();
        Add(result, ub, source, lanes);
    }
}
