// Three ways to synchronise the same loop over tiles: load (the MTE2 pipe), compute (V), store (MTE3).
//
// A job has Load(in, tile), Compute(out, in, tile) and Store(out, tile). Only the queues give it a separate `out`;
// the other two styles compute in place. The compiler's auto-sync, on by default, orders vector calls among themselves
// and scalar access against every pipe.
#pragma once

#include "tiles.h"

namespace dense {

enum Sync : uint32_t { QUEUES, BARRIERS, FLAGS };

struct Loop {
    uint32_t tiles;
    uint32_t inBytes;  // whole blocks, as is outBytes
    uint32_t outBytes;
    uint32_t buffers;  // at most 4
    // 1 issues each load before the previous tile's compute, and needs two buffers. With 0 a load still overlaps that
    // compute, but only if the scalar pipe gets to it in time: not after a GetValue, nor after a long run of calls.
    uint32_t ahead;
};

// Every queue call is a flag underneath: four a tile.
template <typename T, typename Job>
__aicore__ inline void RunWithQueues(TPipe& pipe, Job& job, const Loop& loop) {
    TQue<TPosition::VECIN, 2> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, loop.buffers, loop.inBytes);
    pipe.InitBuffer(outQueue, loop.buffers, loop.outBytes);
    for (uint32_t step = 0; step < loop.tiles + loop.ahead; ++step) {
        if (step < loop.tiles) {
            LocalTensor<T> in = inQueue.AllocTensor<T>();
            job.Load(in, step);
            inQueue.EnQue(in);
        }
        if (step >= loop.ahead) {
            LocalTensor<T> in = inQueue.DeQue<T>();
            LocalTensor<T> out = outQueue.AllocTensor<T>();
            job.Compute(out, in, step - loop.ahead);
            outQueue.EnQue(out);
            inQueue.FreeTensor(in);

            out = outQueue.DeQue<T>();
            job.Store(out, step - loop.ahead);
            outQueue.FreeTensor(out);
        }
    }
}

// The easiest to get right. Nothing overlaps, except a load that is issued ahead.
template <typename T, typename Job>
__aicore__ inline void RunWithBarriers(TPipe& pipe, Job& job, const Loop& loop) {
    TBuf<TPosition::VECCALC> tilesBuf;
    pipe.InitBuffer(tilesBuf, loop.buffers * loop.inBytes);
    const LocalTensor<T> slots = tilesBuf.Get<T>();
    const uint32_t slotSize = loop.inBytes / sizeof(T);
    for (uint32_t step = 0; step < loop.tiles + loop.ahead; ++step) {
        if (step < loop.tiles) {
            job.Load(slots[step % loop.buffers * slotSize], step);
        }
        if (step == 0 || loop.ahead == 0) {
            PipeBarrier<PIPE_ALL>();
        }
        if (step >= loop.ahead) {
            const uint32_t tile = step - loop.ahead;
            const LocalTensor<T> data = slots[tile % loop.buffers * slotSize];
            job.Compute(data, data, tile);
            PipeBarrier<PIPE_ALL>();
            job.Store(data, tile);
            PipeBarrier<PIPE_ALL>();
        }
    }
}

// Two flags a tile, and a third only where its buffer will be used again. Each buffer has its own event id, because a
// flag is one bit: it must not be set again before it has been waited for.
template <typename T, typename Job>
__aicore__ inline void RunWithFlags(TPipe& pipe, Job& job, const Loop& loop) {
    TBuf<TPosition::VECCALC> tilesBuf;
    pipe.InitBuffer(tilesBuf, loop.buffers * loop.inBytes);
    const LocalTensor<T> slots = tilesBuf.Get<T>();
    const uint32_t slotSize = loop.inBytes / sizeof(T);
    for (uint32_t step = 0; step < loop.tiles + loop.ahead; ++step) {
        if (step < loop.tiles) {
            const uint32_t slot = step % loop.buffers;
            if (step >= loop.buffers) {
                WaitFlag<HardEvent::MTE3_MTE2>(slot);
            }
            job.Load(slots[slot * slotSize], step);
            SetFlag<HardEvent::MTE2_V>(slot);
        }
        if (step >= loop.ahead) {
            const uint32_t tile = step - loop.ahead;
            const uint32_t slot = tile % loop.buffers;
            const LocalTensor<T> data = slots[slot * slotSize];
            WaitFlag<HardEvent::MTE2_V>(slot);
            job.Compute(data, data, tile);
            SetFlag<HardEvent::V_MTE3>(slot);
            WaitFlag<HardEvent::V_MTE3>(slot);
            job.Store(data, tile);
            if (tile + loop.buffers < loop.tiles) {
                SetFlag<HardEvent::MTE3_MTE2>(slot);
            }
        }
    }
}

template <typename T, typename Job>
__aicore__ inline void Run(uint32_t sync, TPipe& pipe, Job& job, const Loop& loop) {
    if (sync == QUEUES) {
        RunWithQueues<T>(pipe, job, loop);
    } else if (sync == BARRIERS) {
        RunWithBarriers<T>(pipe, job, loop);
    } else {
        RunWithFlags<T>(pipe, job, loop);
    }
}

}  // namespace dense
