// Names that production kernels for A2 use, and that the docs have dropped or never had. b is stored as n x k.
#include "kernel_operator.h"

// clang-format off
#define __aicore__ [aicore]
// clang-format on

using namespace AscendC;

constexpr uint32_t kM = 16, kN = 32, kK = 16, kTile = kM * kN;
static_assert(TrueType::value && !FalseType::Type::value && TOTAL_L0C_SIZE == 128 << 10 && SYNC_AIC_FLAG == 11);
constexpr int32_t ONE_BLOCK_SIZE = 32;  // which only the 950 has already

__BLOCK_LOCAL__ __inline__ uint32_t mine = 100;

template <class Unused>
__aicore__ void ForThe310P(LocalTensor<half> ub, LocalTensor<int32_t> sums) {
    DataCopy(ub, sums, DataCopyParams(), DataCopyEnhancedParams());
}

template <HardEvent kEvent>
__aicore__ inline void Then() {
    SetFlag<kEvent>(0);
    WaitFlag<kEvent>(0);
}

template <class T>
__aicore__ GlobalTensor<T> Gm(GM_ADDR address, uint32_t offset = 0) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address + offset);
    return tensor;
}

__global__ __mix__(1, 2) void older(GM_ADDR a, GM_ADDR b, GM_ADDR rows, GM_ADDR strips, GM_ADDR locals) {
    PRELOAD(2);
    ENABLE_DETERMINISTIC();
    InitDump(true, 0);
    TPipe pipe;
    TBuf<TPosition::TSCM> whole;
    pipe.InitBuffer(whole, TOTAL_L1_SIZE);
    mine += GetBlockIdx();
    if ASCEND_IS_AIC {
        LocalTensor<half> l1 = whole.Get<half>(), l0a(TPosition::A2, 0, kM * kK), l0b(TPosition::B2, 0, kN * kK);
        LocalTensor<float> sums(TPosition::CO1, 0, kTile);
        DataCopy(
            l1, Gm<half>(a), DataCopyParams(1, kM, 0, 0),
            DataCopyEnhancedParams(BlockMode::BLOCK_MODE_NORMAL, DeqScale::DEQ_NONE, 0, 0, false, pad_t::PAD_NONE, 0));
        LoadDataImpl(l0b, Gm<half>(b), LoadData2DParams(0, 2, 1, 0, 0, false, 0));
        Then<HardEvent::MTE2_MTE1>();
        LoadDataImpl(l0a, l1, LoadData2DParams(0, 1, 1, 0, 0, false, inc));
        DataCopy<float, float>(LocalTensor<float>(TPosition::C2, 0, 16), whole.Get<float>(),
                               DataCopyParams(1, 1, 0, 0));
        Then<HardEvent::MTE1_M>();
        MmadImpl(sums, l0a, l0b, MmadParams(kM, kN, kK, UFMode0, false, true));
        Then<HardEvent::M_FIX>();

        FixpipeParams<float> params(kN / 16, kM * 16 * sizeof(float) / ONE_BLOCK_SIZE, 0, 0);
        params.quantParams = {F322F16};
        Fixpipe(Gm<half>(strips, block_idx * kTile), sums, params);
        params.dstStride = kN, params.quantParams = {}, params.nz2ndParams = {true, 1, 0, 0, kN};
        Fixpipe(Gm<float>(rows, block_idx * kTile), sums, params);
        NotifyEvent<PIPE_FIX>(3);
    } else {
        WaitEvent(3);  // during which other cores set theirs
        Gm<uint32_t>(locals).SetValue(GetBlockIdx() * 16, mine + uint32_t(Gm<float>(rows, block_idx * kTile)(0)));
    }
}
