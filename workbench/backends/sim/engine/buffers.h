// How one block has divided its UB: buffers, queues and pools.
#pragma once

#include <vector>

#include "findings.h"
#include "types.h"

namespace wbsim {

// A flag that a queue call has set and a later one will wait for.
struct PendingEvent {
    PipePair pair{};
    int id = -1;
};

// A TBuf, or one slot of a queue.
struct UbBuffer {
    enum State : uint8_t { kPlain, kFree, kHeld, kEnqueued };

    uint32_t begin = 0, end = 0;
    SiteId site = 0, freed_at = 0, allocated_at = 0;
    State state = kPlain;
    BufferName name = {};
    uint32_t queue = 0;
    PendingEvent ready = {}, freed = {};
    uint64_t last_vector_write = 0, last_vector_read = 0;  // numbers of vector instructions
};

struct Queue {
    PipePair pair{};
    uint32_t pool = 0, depth = 0, first_slot = 0, slots = 0, next_slot = 0;
    std::vector<uint32_t> enqueued = {};
    bool is_live = false;
    uint32_t last_enqueued = 0;
};

struct Pool {
    uint32_t parent = 0;
    uint64_t begin = 0, end = 0, top = 0;
    uint32_t buffers = 0, most_buffers = 0;
    SiteId site = 0;
};

// One InitBuffer, for the report.
struct Allocation {
    SiteId site;
    uint64_t offset, slot_bytes;
    uint32_t slots;
};

struct UbUse {
    uint64_t declared_bytes = 0, scratch_bytes = 0;
    std::vector<Allocation> allocations;

    uint64_t total_bytes() const { return declared_bytes + scratch_bytes; }
};

struct Buffers {
    // Index 0 of `list` and `queues` stands for what was never initialised. Pool 0 is the TPipe.
    std::vector<UbBuffer> list;
    std::vector<Queue> queues;
    std::vector<Pool> pools;
    std::vector<Allocation> allocations;
    BufferName newest;  // of the last declaration
    uint64_t static_top = 0;
    void* pipe = nullptr;
    uint32_t pipes_open = 0;
    bool uses_select_scratch = false, overflowed = false;
    UbUse peak;
};

struct Core;
void reset_buffers(Core& core);
// Select in modes 1 and 2 works in the top of UB, and destroys whatever lies there.
void use_select_scratch(Core& core);
// Waits for a queue's pending events, and reports tensors that were never freed.
void retire_queue(Core& core, Queue& queue);

}  // namespace wbsim
