// y = relu(a b) for 16 rows at a time. The cube core multiplies, and hands each tile to its vector cores through a ring
// of two slots in GM. b is stored as n x k.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kSide = 16, kTile = kSide * kSide, kSlots = 2;
constexpr uint16_t kFilled = 0, kEmptied = 1;

template <HardEvent kEvent>
__aicore__ inline void Then() {
    SetFlag<kEvent>(0);
    WaitFlag<kEvent>(0);
}

__global__ __aicore__ void relu_of_product(GM_ADDR a, GM_ADDR b, GM_ADDR y, GM_ADDR workspace, uint32_t tiles) {
    GlobalTensor<half> left, right;
    GlobalTensor<float> out, ring;
    left.SetGlobalBuffer((__gm__ half*)a + block_idx * tiles * kTile);
    right.SetGlobalBuffer((__gm__ half*)b);
    out.SetGlobalBuffer((__gm__ float*)y + block_idx * tiles * kTile);
    ring.SetGlobalBuffer((__gm__ float*)workspace + block_idx * kSlots * kTile);
    LocalTensor<half> l0a(TPosition::A2, 0, kTile), l0b(TPosition::B2, 0, kTile);
    LocalTensor<float> sums(TPosition::CO1, 0, kTile), rows(TPosition::VECCALC, 0, kTile);
    const LoadData2DParams fractal(0, 1, 1, 0, 0, false, 0);
    const uint32_t share = kTile / GetSubBlockNum(), first = GetSubBlockIdx() * share;

    for (uint32_t tile = 0; tile < tiles; ++tile) {
        const GlobalTensor<float> slot = ring[tile % kSlots * kTile];
        if ASCEND_IS_AIC {
            LoadData(l0a, left[tile * kTile], fractal);
            LoadData(l0b, right, fractal);
            Then<HardEvent::MTE2_M>();
            Mmad(sums, l0a, l0b, MmadParams(kSide, kSide, kSide, 3, false, true));
            Then<HardEvent::M_MTE2>();
            if (tile >= kSlots) CrossCoreWaitFlag(kEmptied);
            FixpipeParamsV220 params(kSide, kSide, kSide, kSide, false);
            params.unitFlag = 3;
            Fixpipe(slot, sums, params);
            CrossCoreSetFlag<2, PIPE_FIX>(kFilled);
        } else {
            CrossCoreWaitFlag(kFilled);
            DataCopy(rows, slot[first], share);
            CrossCoreSetFlag<2, PIPE_MTE2>(kEmptied);
            Then<HardEvent::MTE2_V>();
            Relu(rows, rows, share);
            Then<HardEvent::V_MTE3>();
            DataCopy(out[tile * kTile + first], rows, share);
            Then<HardEvent::MTE3_MTE2>();
        }
    }
    PipeBarrier<PIPE_ALL>();
}
