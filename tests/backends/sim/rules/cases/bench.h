// What every case starts from. A case breaks a rule when `faulty` is set, and is its own corrected twin otherwise.
//
// `// <- KIND BUFFER` marks the line of a finding, and `// <- other` the second line that it names. A comment after
// the case's opening brace holds options for the run, as TOML.
#pragma once

#include "kernel_operator.h"
using namespace AscendC;

constexpr int N = 256;

// Each holds N elements, but for `large`. x and large are inputs of 1, 2, 3, ...; zeros and words start as 0.
struct Gm {
    GlobalTensor<float> x, large, y, shown, zeros, work;
    GlobalTensor<int32_t> words;
    bool faulty;
    int block;

    __aicore__ void finish() {}
};

template <HardEvent kEvent>
__aicore__ inline void Order() {
    SetFlag<kEvent>(EVENT_ID3);
    WaitFlag<kEvent>(EVENT_ID3);
}

template <class T>
__aicore__ inline void Flush(const GlobalTensor<T>& tensor) {
    DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE>(tensor);
}

__aicore__ inline DataCopyExtParams Bytes(uint32_t bytes) { return {1, bytes, 0, 0, 0}; }

// Three neighbouring buffers: a holds x, b holds 2 and c holds -1. Block 0 ends by copying c to `shown`.
struct Ub : Gm {
    TPipe pipe;
    TBuf<TPosition::VECCALC> aBuf, bBuf, cBuf;
    LocalTensor<float> a, b, c;
    LocalTensor<int32_t> ai, bi, ci;
    LocalTensor<uint8_t> bits;

    __attribute__((noinline)) __aicore__ explicit Ub(const Gm& gm) : Gm(gm) {
        pipe.InitBuffer(aBuf, N * 4);
        pipe.InitBuffer(bBuf, N * 4);
        pipe.InitBuffer(cBuf, N * 4);
        a = aBuf.Get<float>(), b = bBuf.Get<float>(), c = cBuf.Get<float>();
        ai = aBuf.Get<int32_t>(), bi = bBuf.Get<int32_t>(), ci = cBuf.Get<int32_t>();
        bits = bBuf.Get<uint8_t>();
        DataCopy(a, x, N);
        Duplicate(b, 2.0f, N);
        Duplicate(c, -1.0f, N);
        PipeBarrier<PIPE_ALL>();
    }

    __attribute__((noinline)) __aicore__ void finish() {
        PipeBarrier<PIPE_ALL>();
        if (block == 0) DataCopy(shown, c, N);
    }
};

#define CASE_ON(Base, name)                                  \
    struct name : Base {                                     \
        __aicore__ explicit name(const Gm& gm) : Base(gm) {} \
        __aicore__ inline void run();                        \
    };                                                       \
    __aicore__ inline void name::run()
#define CASE(name) CASE_ON(Ub, name)
#define BARE_CASE(name) CASE_ON(Gm, name)

template <class Case>
__attribute__((noinline)) __aicore__ void Run(const Gm& gm) {
    Case chosen(gm);
    chosen.run();
    chosen.finish();
}
