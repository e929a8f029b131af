// Ways in which a number reaches the scalar pipe or an address. It decides how many times the kernel writes.
#include "kernel_operator.h"
using namespace AscendC;

enum Way {
    kInput,
    kThroughUb,
    kThroughGm,
    kFilled,
    kOverwritten,
    kReduces,
    kSum,
    kSumInGm,
    kRaw,
    kOffsets,
    kMoved,
    kAtomic,
    kRegister
};

__global__ __aicore__ void steered(GM_ADDR counts, GM_ADDR scratch, GM_ADDR y, uint32_t way) {
    TPipe pipe;
    TBuf<> first, second, third;
    pipe.InitBuffer(first, 1024);
    pipe.InitBuffer(second, 1024);
    pipe.InitBuffer(third, 1024);
    const auto a = first.Get<int32_t>(), b = second.Get<int32_t>();
    const auto reals = third.Get<float>();
    GlobalTensor<int32_t> in, work, out;
    in.SetGlobalBuffer((__gm__ int32_t*)counts);
    work.SetGlobalBuffer((__gm__ int32_t*)scratch);
    out.SetGlobalBuffer((__gm__ int32_t*)y);
    DataCopy(a, in, 64);
    Duplicate(reals, 1.0f, 256);
    PipeBarrier<PIPE_ALL>();
    Add(b, a, a, 9);
    if (way == kThroughGm) DataCopy(b[16], a, 16);
    PipeBarrier<PIPE_ALL>();
    if (way == kAtomic) DataCopy(work, a, 32), PipeBarrier<PIPE_ALL>(), SetAtomicAdd<int32_t>();
    DataCopy(work, way == kAtomic ? a : b, 32);
    SetAtomicNone();
    PipeBarrier<PIPE_ALL>();

    int32_t count = 1;
    if (way == kInput) count = in.GetValue(1);
    if (way == kThroughUb) count = a.GetValue(1);
    if (way == kThroughGm) count = work.GetValue(17);
    if (way == kFilled) Duplicate(b, 3, 8), count = b.GetValue(7);
    if (way == kOverwritten) b.SetValue(2, 5), count = b.GetValue(2);
    if (way == kReduces)
        ReduceMax(reals, reals, a.ReinterpretCast<float>(), 200, true), ReduceSum(reals, reals, reals, 64);
    if (way == kSum) count = b.GetValue(8);                                                // kSum
    if (way == kSumInGm) count = work.GetValue(1);                                         // kSumInGm
    if (way == kRaw) count = ((__ubuf__ int32_t*)b.GetPhyAddr())[1];                       // kRaw
    if (way == kOffsets) Gather(a[64], a, b.ReinterpretCast<uint32_t>(), 0, 8);            // kOffsets
    if (way == kMoved) DataCopy(a, b, 8), count = a.GetValue(1);                           // kMoved
    if (way == kAtomic) count = work.GetValue(1);                                          // kAtomic
    if (way == kRegister) ReduceSum(reals, reals, reals, 64), count = GetAccVal<float>();  // kRegister
    PipeBarrier<PIPE_ALL>();
    for (int32_t turn = 0; turn < count; ++turn) DataCopy(out[8 * turn], b, 8);
}
