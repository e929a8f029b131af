// One product that fits the cube's memories, by any of the ways in and out.
#include "kernel_operator.h"

using namespace AscendC;

enum Load : uint32_t { kPlain, kTransposing, kImage };

struct TileShape {
    uint32_t type, out, m, n, k;
    uint32_t loadA, loadB;  // all but kPlain take the operand stored the other way round, except kImage for A
    uint32_t hasBias, hf32, steps;
    uint32_t mode, relu, isNz, splits;
    uint64_t scale;
};

template <HardEvent kEvent>
__aicore__ inline void Order() {
    SetFlag<kEvent>(0);
    WaitFlag<kEvent>(0);
}

template <class T>
constexpr uint32_t kLine = IsSameType<T, int4b_t>::value ? 64 : 32 / sizeof(T);

// As Nz, with its rows padded to `padded`.
template <class T>
__aicore__ void ToL1(const LocalTensor<T>& l1, GM_ADDR from, uint32_t rows, uint32_t columns, uint32_t padded) {
    GlobalTensor<uint8_t> gm;
    gm.SetGlobalBuffer(from);
    const uint32_t bytes = columns * 32 / kLine<T>;
    DataCopy(l1.template ReinterpretCast<uint8_t>(), gm, Nd2NzParams(1, rows, bytes, 0, bytes, padded, 1, 0));
}

template <class T>
__aicore__ LoadData3DParamsV2<T> Whole(uint32_t rows, uint32_t columns) {
    LoadData3DParamsV2<T> params;
    params.l1H = 1;
    params.l1W = params.mExtension = AlignUp(rows, 16);
    params.channelSize = params.kExtension = AlignUp(columns, kLine<T>);
    return params;
}

template <class T>
__aicore__ void LoadA(const LocalTensor<T>& a, GM_ADDR gm, const TileShape& s) {
    LocalTensor<T> l1(TPosition::A1, 0, 2048 * kLine<T>);
    const bool isTurned = s.loadA == kTransposing;
    const uint32_t rows = isTurned ? s.k : s.m, down = DivCeil(rows, 16), across = DivCeil(s.k, kLine<T>);
    ToL1(l1, gm, rows, isTurned ? s.m : s.k, 16 * down);
    Order<HardEvent::MTE2_MTE1>();
    if (s.loadA == kPlain) {
        for (uint32_t i = 0; i < down; ++i)
            LoadData(a[i * across * 16 * kLine<T>], l1, LoadData2DParams(i, across, down, 0, 0, false, 0));
        return;
    }
    auto params = Whole<T>(rows, isTurned ? s.m : s.k);
    params.enTranspose = isTurned;
    LoadData(a, l1, params);
}

template <class T>
__aicore__ void LoadB(const LocalTensor<T>& b, GM_ADDR gm, const TileShape& s) {
    LocalTensor<T> l1(TPosition::B1, 262144, 2048 * kLine<T>);
    const uint32_t side = kLine<T> < 16 ? 16 : kLine<T>;
    if (s.loadB == kPlain) {
        ToL1(l1, gm, s.n, s.k, AlignUp(s.n, 16));
    } else {
        ToL1(l1, gm, s.k, s.n, AlignUp(s.k, s.loadB == kImage ? 16 : side));
    }
    Order<HardEvent::MTE2_MTE1>();
    const uint32_t strips = DivCeil(s.n, 16), down = DivCeil(s.k, side);
    if (s.loadB == kPlain) {
        LoadData(b, l1, LoadData2DParams(0, strips * DivCeil(s.k, kLine<T>), 1, 0, 0, false, 0));
    } else if (s.loadB == kImage) {
        LoadData(b, l1, Whole<T>(s.k, s.n));
    } else if constexpr (sizeof(T) == 4) {  // k is at most 16 here
        LoadDataWithTranspose(b, l1, LoadData2dTransposeParams(0, strips, 1, 0, strips - 1));
    } else {
        for (uint32_t i = 0; i < down; ++i) {
            LoadDataWithTranspose(b[i * strips * 16 * kLine<T>], l1,
                                  LoadData2dTransposeParams(i, s.n / side, down, side / 16 - 1, 0));
        }
    }
}

template <class Out, class Sum>
__aicore__ void Drain(GM_ADDR to, const LocalTensor<Sum>& c, GM_ADDR scales, const TileShape& s) {
    GlobalTensor<Out> gm;
    gm.SetGlobalBuffer((__gm__ Out*)to);
    GlobalTensor<uint64_t> words;
    words.SetGlobalBuffer((__gm__ uint64_t*)scales);
    LocalTensor<uint64_t> l1(TPosition::C1, 200000, 256);
    DataCopy(l1, words, 256);
    Order<HardEvent::MTE2_FIX>();

    FixpipeParamsV220 params(s.n, s.m, AlignUp(s.m, 16), s.n, s.relu);
    params.quantPre = QuantMode_t(s.mode);
    params.deqScalar = s.scale;
    params.isChannelSplit = s.splits;
    if (!s.isNz) return Fixpipe(gm, c, l1, params);
    params.dstStride = s.m * (s.splits ? 1 : DivCeil(sizeof(Out), 2));
    Fixpipe<Out, Sum, CFG_NZ>(gm, c, l1, params);
}

template <class T, class Sum>
__aicore__ void Multiply(GM_ADDR left, GM_ADDR right, GM_ADDR biases, GM_ADDR scales, GM_ADDR out, const TileShape& s) {
    LocalTensor<T> a(TPosition::A2, 0, 2048 * kLine<T>);
    LocalTensor<T> b(TPosition::B2, 0, 2048 * kLine<T>);
    LocalTensor<Sum> c(TPosition::CO1, 0, 32768);
    LocalTensor<Sum> bias(TPosition::C2, 0, 256);
    if (s.hasBias) {
        GlobalTensor<Sum> gm;
        gm.SetGlobalBuffer((__gm__ Sum*)biases);
        LocalTensor<Sum> l1(TPosition::C1, 480000, 256);
        DataCopy(l1, gm, 256);
        Order<HardEvent::MTE2_MTE1>();
        DataCopy(bias, l1, DataCopyParams(1, 16, 0, 0));
    }
    Order<HardEvent::MTE1_MTE2>();
    LoadA(a, left, s);
    LoadB(b, right, s);
    Order<HardEvent::MTE1_M>();
    SetHF32Mode(s.hf32 != 0);
    for (uint32_t step = 0; step < s.steps; ++step) {
        MmadParams params(s.m, s.n, s.k, 0, false, step == 0 && !s.hasBias);
        params.kDirectionAlign = sizeof(T) == 4 && s.loadA == kTransposing;
        step == 0 && s.hasBias ? Mmad(c, a, b, bias, params) : Mmad(c, a, b, params);
        PipeBarrier<PIPE_M>();
    }
    Order<HardEvent::M_FIX>();
    if (s.out == 0) Drain<Sum>(out, c, scales, s);
    if (s.out == 1) Drain<half>(out, c, scales, s);
    if (s.out == 2) Drain<int8_t>(out, c, scales, s);
    if constexpr (IsSameType<Sum, float>::value) {
        if (s.out == 3) Drain<bfloat16_t>(out, c, scales, s);
    }
    PipeBarrier<PIPE_ALL>();
}

__global__ __cube__ void tile(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR scales, GM_ADDR c, TileShape s) {
    if (s.type == 0) Multiply<half, float>(a, b, bias, scales, c, s);
    if (s.type == 1) Multiply<bfloat16_t, float>(a, b, bias, scales, c, s);
    if (s.type == 2) Multiply<float, float>(a, b, bias, scales, c, s);
    if (s.type == 3) Multiply<int8_t, int32_t>(a, b, bias, scales, c, s);
    if (s.type == 4) Multiply<int4b_t, int32_t>(a, b, bias, scales, c, s);
}
