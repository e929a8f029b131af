#pragma once

#include "kernel_operator.h"

template <uint32_t tile, class T>
__aicore__ inline void Scale(__gm__ T* to, __gm__ T* from, uint32_t count, int32_t factor, float offset) {
    using namespace AscendC;
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, tile * sizeof(T));
    GlobalTensor<T> source, target;
    source.SetGlobalBuffer(from);
    target.SetGlobalBuffer(to);
    const LocalTensor<T> values = buffer.Get<T>();
    DataCopy(values, source, count);
    PipeBarrier<PIPE_ALL>();
    Muls(values, values, static_cast<T>(static_cast<float>(factor)), count);
    PipeBarrier<PIPE_V>();
    Adds(values, values, static_cast<T>(offset), count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(target, values, count);
}
