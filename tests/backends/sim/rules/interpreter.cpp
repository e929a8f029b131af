// Runs a program of accesses and synchronisation that test_race_model.py has drawn. The program is read through a raw
// pointer, which the checks do not see. `// op: NAME` marks the line of each operation.
#include "kernel_operator.h"
using namespace AscendC;

struct Step {
    int32_t op, block, ub, gm, bytes, bursts, ub_gap, gm_gap, source, mask;
};

extern "C" __global__ __aicore__ void interpret(GM_ADDR steps, uint32_t count, GM_ADDR memory, GM_ADDR signals) {
    GlobalTensor<int8_t> gm;
    GlobalTensor<int32_t> words;
    gm.SetGlobalBuffer((__gm__ int8_t*)memory);
    words.SetGlobalBuffer((__gm__ int32_t*)signals);
    TPipe pipe;
    TBuf<TPosition::VECCALC> dataBuf, syncBuf;
    pipe.InitBuffer(dataBuf, 2048);
    pipe.InitBuffer(syncBuf, 256);
    const LocalTensor<int8_t> ub = dataBuf.Get<int8_t>();
    const LocalTensor<int16_t> lanes = dataBuf.Get<int16_t>();
    const LocalTensor<int32_t> sync = syncBuf.Get<int32_t>();
    Duplicate(lanes, int16_t(1), 1024);
    PipeBarrier<PIPE_ALL>();
    for (uint32_t i = 0; i < count; ++i) {
        const Step s = ((__gm__ Step*)steps)[i];
        if (s.block >= 0 && s.block != GetBlockIdx()) continue;
        const DataCopyExtParams in(s.bursts, s.bytes, s.gm_gap, s.ub_gap, 0);
        const DataCopyExtParams out(s.bursts, s.bytes, s.ub_gap, s.gm_gap, 0);
        const uint64_t mask[2] = {uint32_t(s.mask), 0};
        const UnaryRepeatParams strides(1 + s.ub_gap, 1, 4, 2);
        if (s.op == 0) DataCopyPad(ub[s.ub], gm[s.gm], in, {});                                        // op: load
        if (s.op == 1) DataCopyPad(gm[s.gm], ub[s.ub], out);                                           // op: store
        if (s.op == 2) SetAtomicAdd<int8_t>(), DataCopyPad(gm[s.gm], ub[s.ub], out), SetAtomicNone();  // op: atomic
        if (s.op == 3) Not(lanes[s.ub / 2], lanes[s.source / 2], mask, s.bursts, strides);             // op: vector
        if (s.op == 4) ub.GetValue(s.ub);                                                              // op: ub_get
        if (s.op == 5) ub.SetValue(s.ub, 2);                                                           // op: ub_set
        if (s.op == 6) gm.GetValue(s.gm);                                                              // op: gm_get
        if (s.op == 7) gm.SetValue(s.gm, 3);                                                           // op: gm_set
        if (s.op == 6 || s.op == 7) DataCacheCleanAndInvalid<int8_t, CacheLine::ENTIRE_DATA_CACHE>(gm);
        if (s.op == 8) set_flag(pipe_t(s.ub), pipe_t(s.gm), 0);      // op: set
        if (s.op == 9) wait_flag(pipe_t(s.ub), pipe_t(s.gm), 0);     // op: wait
        if (s.op == 10) pipe_barrier(pipe_t(s.ub));                  // op: barrier
        if (s.op == 11) SyncAll();                                   // op: sync_all
        if (s.op == 12) SyncAll(words, sync);                        // op: software_sync_all
        if (s.op == 13) IBSet(words, sync, s.block, s.source);       // op: signal
        if (s.op == 14) IBWait(words, sync, 1 - s.block, s.source);  // op: await
    }
}
