// How one block has divided a local memory into buffers and pools.
#pragma once

#include <algorithm>
#include <vector>

#include "checks/findings.h"
#include "machine/types.h"
#include "wbsim/engine.h"

namespace wbsim {

// A flag that a queue call has set and a later one will wait for.
struct PendingEvent {
    PipePair pair{};
    int id = -1;
};

// A TBuf, or one slot of a queue.
struct LocalBuffer {
    enum State : uint8_t { kPlain, kFree, kHeld, kEnqueued };

    uint32_t begin = 0, end = 0;
    SiteId site = 0, freed_at = 0, allocated_at = 0;
    State state = kPlain;
    bool is_static = false, is_doubted = false;  // placed by the kernel itself; and its size then taken back
    BufferName name = {};
    uint32_t queue = 0;
    BufferNotes notes = {kDefaultPosition, -1};
    PendingEvent ready = {}, freed = {};
    uint64_t pointer_taken = 0;  // when a raw pointer to it was last made, by Buffers::pointers_taken
    uint64_t last_vector_write = 0, last_vector_read = 0;  // numbers of vector instructions
};

struct Pool {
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

struct MemoryUse {
    uint64_t declared_bytes = 0, scratch_bytes = 0;
    std::vector<Allocation> allocations;

    uint64_t total_bytes() const { return declared_bytes + scratch_bytes; }
};

struct Buffers {
    explicit Buffers(uint64_t capacity_bytes) : list(1), pools(1), capacity(capacity_bytes) {}

    uint64_t declared_bytes() const { return std::max(pools[0].top, static_top) + array_bytes; }

    // The first buffer stands for one that was never initialised. The first pool is the TPipe's part of the memory.
    std::vector<LocalBuffer> list;
    std::vector<Pool> pools;
    std::vector<Allocation> allocations;
    uint64_t capacity;  // for declared buffers: it shrinks when Select takes the top
    uint64_t static_top = 0, pointers_taken = 0;
    // The `__ubuf__` arrays that the block has reached, which lie from the top down: each one's declaration and
    // address.
    std::vector<std::pair<const void*, uint32_t>> arrays;
    uint64_t array_bytes = 0;
    bool overflowed = false, is_claimed_whole = false;
    MemoryUse peak;
};

// What a block's declarations share, over all the memories of its core.
struct Declarations {
    BufferName newest;
    void* pipe = nullptr;
    uint32_t pipes_open = 0;
    uint32_t closed_epoch = 0;  // when a TPipe last drained the pipes
    uint32_t pipe_buffers = 0;
};

struct Core;
// Select in modes 1 and 2 works in the top of UB, and destroys whatever lies there. Hidden scratch reaches that far
// too, as no two calls hold it at once.
void use_select_scratch(Core& core);
// The buffer that holds an address, or else the nearest below it. Where buffers overlap, the one whose pointer was
// taken last.
uint32_t buffer_at(const Buffers& buffers, uint32_t address);

}  // namespace wbsim
