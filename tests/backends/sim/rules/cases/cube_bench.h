// What the cases of cube.h, cube_950.h and mixed.h run on. They have the form that bench.h describes.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

struct Gm {
    GlobalTensor<float> x, large, y, shown, zeros, work;
    GlobalTensor<int32_t> words;
    bool faulty;
    int64_t block;
};

template <HardEvent kEvent>
__aicore__ inline void Order() {
    SetFlag<kEvent>(3);
    WaitFlag<kEvent>(3);
}

struct Bench : Gm {
    __aicore__ inline explicit Bench(const Gm& gm) : Gm(gm) {
        LocalTensor<float> a1(TPosition::A1, 0, 4096);
        LocalTensor<float> a2(TPosition::A2, 0, 2048);
        LocalTensor<float> b2(TPosition::B2, 0, 2048);
        LocalTensor<float> sums(TPosition::CO1, 0, 4096);
        LocalTensor<float> bias(TPosition::C2, 0, 64);
        LocalTensor<float> ub(TPosition::VECCALC, 0, 256);
        l1 = a1, a = a2, b = b2, c = sums, table = bias, u = ub;
        if ASCEND_IS_AIC {
            Fill(l1, {1, 512, 0, 1.f});
#if __NPU_ARCH__ == 2201
            Fill(a, {1, 16, 0, 1.f});
            Fill(b, {1, 16, 0, 1.f});
#endif
        }
        PipeBarrier<PIPE_ALL>();
    }

    // One fractal of sums, ready to be drained.
    __aicore__ inline void Multiply() {
        Mmad(c, a, b, One());
        Order<HardEvent::M_FIX>();
    }
    __aicore__ static inline MmadParams One(uint8_t unitFlag = 0) { return {16, 16, 8, unitFlag, false, true}; }
    __aicore__ static inline FixpipeParamsV220 Out(uint8_t unitFlag = 0) {
        FixpipeParamsV220 params(16, 16, 16, 16, false);
        params.unitFlag = unitFlag;
        return params;
    }
    __aicore__ static inline LoadData2DParams Fractals(uint8_t count) { return {0, count, 1, 0, 0, false, 0}; }
    __aicore__ static inline LoadData3DParamsV2<float> Image(uint16_t rows, uint16_t columns) {
        LoadData3DParamsV2<float> params;
        params.l1H = 1;
        params.l1W = params.mExtension = rows;
        params.channelSize = params.kExtension = columns;
        return params;
    }

    LocalTensor<float> l1, a, b, c, table, u;
};

#define CASE(name)                    \
    struct name : Bench {             \
        using Bench::Bench;           \
        __aicore__ inline void Run(); \
    };                                \
    __aicore__ inline void name::Run()

template <class Case>
__aicore__ inline void Run(const Gm& gm) {
    Case(gm).Run();
    PipeBarrier<PIPE_ALL>();
}
