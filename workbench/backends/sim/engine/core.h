// One simulated vector core: the state that its running block can see.
#pragma once

#include "buffers.h"
#include "fibre.h"
#include "findings.h"
#include "order.h"
#include "records.h"
#include "rendezvous.h"
#include "scalar_cache.h"
#include "sync.h"
#include "ub_shadow.h"

namespace wbsim {

struct MaskRegister {
    bool is_counter = false;
    uint64_t low = ~uint64_t(0), high = ~uint64_t(0);
    SiteId counter_set_at = 0;
};

struct AtomicRegister {
    Atomic mode = Atomic::kNone;
    Type type = Type::kF32;
    SiteId set_at = 0;
};

struct Core {
    enum State { kIdle, kRunning, kAtBarrier, kFinishing };

    Core(unsigned core_index, uint32_t ub_bytes)
        : index(core_index), ub_size(ub_bytes), ub(ub_bytes + kRepeatBytes), shadow(ub_bytes) {}

    const unsigned index;
    const uint32_t ub_size;
    State state = kIdle;
    unsigned block = 0;
    bool auto_sync = true;
    SiteId site = 0;           // of the call in progress
    uint32_t destination = 0;  // the buffer that the vector call in progress writes
    unsigned composite_depth = 0;
    double scalar_cycles = 0;  // not yet in a record

    Pages<uint8_t> ub;
    uint32_t poisoned_to = 0;  // UB is poisoned as a block reaches into it
    Buffers buffers;
    MaskRegister mask;
    AtomicRegister atomic;
    float deq_scale = 1;
    uint64_t merge_result = 0;

    Order order;
    uint32_t first_epoch = 0;  // of the running block
    Events events;
    UbShadow shadow;
    ScalarCache cache;
    CoreClock acquired;
    uint64_t failed_poll_at = 0;

    // Numbers of vector instructions, for the stalls that auto-sync adds.
    uint64_t vectors_issued = 0, vectors_finished = 0, vectors_seen_by_scalar = 0, last_queue_write = 0;

    Fibre fibre;
    Ring ring;
};

inline LocalSpan span_of(const Core& core, uint32_t id) {
    const UbBuffer& buffer = core.buffers.list[id];
    return {{buffer.begin, id}, buffer.end - buffer.begin};
}

inline void poison_to(Core& core, uint32_t end) {
    end = std::min(core.ub_size, uint32_t(round_up(end, 4096)));
    if (end <= core.poisoned_to) return;
    std::memset(core.ub.data() + core.poisoned_to, kPoison, end - core.poisoned_to);
    core.poisoned_to = end;
}

}  // namespace wbsim
