// The loop that the flag-ordered probes share: load each input's tile, compute, store.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

// CANN and bisheng declare many global names, `Order` among them.
namespace probe {

// The elements that one block takes: `tile` at a time from `first`, moving on by `step`.
struct Walk {
    uint32_t first, end, step, tile;

    __aicore__ inline uint32_t CountAt(uint32_t at) const { return end - at < tile ? end - at : tile; }
};

__aicore__ inline Walk GridStride(uint32_t total, uint32_t tile) {
    return {uint32_t(GetBlockIdx()) * tile, total, uint32_t(GetBlockNum()) * tile, tile};
}

// One contiguous range a block, starting on a 512 B line.
__aicore__ inline Walk OwnRange(uint32_t total, uint32_t tile) {
    const uint32_t blocks = GetBlockNum(), share = ((total + blocks - 1) / blocks + 511) / 512 * 512;
    const uint32_t first = uint32_t(GetBlockIdx()) * share;
    return {first, first + share < total ? first + share : total, tile, tile};
}

template <class T>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address, bool bypass = false) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    if (bypass) tensor.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    return tensor;
}

template <class T>
__aicore__ inline LocalTensor<T> Local(TPipe& pipe, uint32_t count) {
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>();
}

template <class T>
__aicore__ inline void LoadTile(const LocalTensor<T>& to, const GlobalTensor<T>& from, uint32_t count) {
    DataCopyPad(to, from, DataCopyExtParams{1, uint32_t(count * sizeof(T)), 0, 0, 0},
                DataCopyPadExtParams<T>{false, 0, 0, 0});
}

template <class T>
__aicore__ inline void StoreTile(const GlobalTensor<T>& to, const LocalTensor<T>& from, uint32_t count) {
    DataCopyPad(to, from, DataCopyExtParams{1, uint32_t(count * sizeof(T)), 0, 0, 0});
}

template <HardEvent EVENT>
__aicore__ inline void Order() {
    SetFlag<EVENT>(0);
    WaitFlag<EVENT>(0);
}

// A compiler that places flags itself, as TileLang's does, cannot tell that one tile's transfers miss the last tile's.
// We take it to put a barrier between them, which a kernel written by hand does without.
enum class Author { HAND, COMPILER };

template <HardEvent EVENT>
__aicore__ inline void SetEach(uint32_t buffers) {
    for (uint32_t slot = 0; slot < buffers; ++slot) SetFlag<EVENT>(slot);
}

template <HardEvent EVENT>
__aicore__ inline void WaitEach(uint32_t buffers) {
    for (uint32_t slot = 0; slot < buffers; ++slot) WaitFlag<EVENT>(slot);
}

// `gap` elements lie between one operand's buffers and the next's in UB. The next loads wait for the computation alone,
// so they overlap the store even with one buffer.
template <uint32_t INPUTS, Author AUTHOR = Author::HAND, class T, class Compute>
__aicore__ inline void Stream(TPipe& pipe, const GlobalTensor<T>* inputs, const GlobalTensor<T>& output, Walk walk,
                              uint32_t buffers, uint32_t gap, const Compute& compute) {
    const uint32_t block = 32 / sizeof(T), room = (walk.tile + block - 1) / block * block, pitch = buffers * room + gap;
    const LocalTensor<T> ub = Local<T>(pipe, (INPUTS + 1) * pitch);
    SetEach<HardEvent::V_MTE2>(buffers);
    SetEach<HardEvent::MTE3_V>(buffers);
    for (uint32_t at = walk.first, slot = 0; at < walk.end; at += walk.step, slot ^= buffers - 1) {
        const uint32_t count = walk.CountAt(at);
        const LocalTensor<T> in = ub[slot * room], out = in[INPUTS * pitch];
        WaitFlag<HardEvent::V_MTE2>(slot);
        if constexpr (AUTHOR == Author::COMPILER) PipeBarrier<PIPE_MTE2>();
        for (uint32_t i = 0; i != INPUTS; ++i) LoadTile(in[i * pitch], inputs[i][at], count);
        Order<HardEvent::MTE2_V>();
        WaitFlag<HardEvent::MTE3_V>(slot);
        compute.Run(out, in, pitch, count);
        SetFlag<HardEvent::V_MTE2>(slot);
        Order<HardEvent::V_MTE3>();
        if constexpr (AUTHOR == Author::COMPILER) PipeBarrier<PIPE_MTE3>();
        StoreTile(output[at], out, count);
        SetFlag<HardEvent::MTE3_V>(slot);
    }
    WaitEach<HardEvent::V_MTE2>(buffers);
    WaitEach<HardEvent::MTE3_V>(buffers);
}

}  // namespace probe
