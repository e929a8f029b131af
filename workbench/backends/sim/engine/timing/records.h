// The instruction stream as timing sees it: a pipe, a cost and a footprint in GM.
#pragma once

#include "machine/types.h"

namespace wbsim {

struct ThreadWork;

struct Record {
    enum Kind : uint8_t {
        kCompute,
        kTransfer,  // on pipe S, the fill of a scalar cache line; on pipe V, `threads`
        kSet,
        kWait,     // for set number `ordinal` of pipe `other`
        kBarrier,  // `pipe` finishes its work before it starts more
        kDrain,    // the scalar pipe waits for `pipe`, or for all with kPipes
        kSignal,   // `pipe` sets a flag between cores, whose ticket is `ordinal`
        kAwait,    // the scalar pipe waits for flag `ordinal` from other cores
        kSyncAll,
        kEnd,
    };
    // kCube: a transfer of a cube core, or a set on one of its own pipes, which later work does not wait for.
    // kToNz: a load that turns rows into fractals. kPaced: a transfer that takes at least `least_cycles`.
    enum Flag : uint8_t {
        kDependent = 1,
        kStore = 2,
        kAtomic = 4,
        kBypass = 8,
        kCoalesced = 16,
        kCube = 32,
        kToNz = 64,
        kPaced = 128,
    };

    struct Compute {
        float cycles;          // until the pipe can start the next
        float latency_cycles;  // from then until the result is there
    };
    struct Transfer {
        uint64_t address;  // in one space for all GM buffers
        uint64_t pitch_bytes;
        uint32_t burst_bytes, bursts;
    };

    Kind kind;
    Pipe pipe;
    Pipe other;
    uint8_t flags;
    SiteId site;
    Op op;
    float scalar_cycles;  // spent since the previous record
    float least_cycles;
    union {
        Compute compute;
        Transfer transfer;
        uint64_t ordinal;
        const ThreadWork* threads;  // timing deletes it
    };
};

// What a fibre has executed and timing has not yet read.
struct Ring {
    static constexpr unsigned kCapacity = 256;
    // One call emits a few records and yields only before the first.
    static constexpr unsigned kSlack = 64;

    Record records[kCapacity + kSlack];
    unsigned size = 0, next = 0;
    double scalar_ns = 0;  // where timing had got to when it asked for more
};

}  // namespace wbsim
