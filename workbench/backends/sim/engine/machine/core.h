// One simulated core, of any kind: the state that its running block can see.
#pragma once

#include "checks/findings.h"
#include "checks/unknown_bytes.h"
#include "machine/chip.h"
#include "machine/fibre.h"
#include "machine/launch_shape.h"
#include "machine/registers.h"
#include "machine/sites.h"
#include "machine/tally.h"
#include "machine/what_if.h"
#include "memory/late_loads.h"
#include "memory/local_memory.h"
#include "memory/scalar_cache.h"
#include "sync/flags.h"
#include "sync/order.h"
#include "sync/polling.h"
#include "sync/queues.h"
#include "sync/signals.h"
#include "timing/records.h"
#include "units/cube/state.h"
#include "wbsim/scalar_work.h"

namespace wbsim {

class GlobalMemory;
namespace simt {
class Block;
}

// The parts of the machine that every core reaches.
struct Shared {
    const Chip& chip;
    const WhatIf& what_if;
    Sites& sites;
    Tally& tally;
    GlobalMemory& gm;
    Rendezvous& rendezvous;
    Signals& signals;
    Findings& findings;
    bool has_values = true;  // see checks/values.h
};

// One core's part in one block.
struct Task {
    ScalarWork* scalar_work;
    bool auto_sync;
    bool has_scheduler;  // without which cores cannot signal each other
    bool is_mixed;       // the block has cores of both kinds
    unsigned block, blocks;
    unsigned group;                  // of cores, which runs the block
    unsigned sub_block, sub_blocks;  // among the block's cores of this kind
    void (*entry)(uint8_t* const*);
    uint8_t* last_argument;  // the system workspace, for a kernel that uses it
    LaunchShape shape;
    char* block_locals[2];  // where the kernel's __BLOCK_LOCAL__ variables begin and end
};

struct Core : Shared {
    enum State { kIdle, kRunning, kAtBarrier, kAtFlag, kFinishing, kStopped };

    Core(const Shared& shared, unsigned core_index, const CoreKind& core_kind);

    void start(const Task& next);
    // Runs the kernel until it has filled the ring, or has to wait.
    void resume();
    // Once timing has finished with the task.
    void end();

    LocalMemory& ub() { return memories[kUb]; }
    // Also a pointer that has run past UB's end.
    bool is_near_ub(const void* pointer) { return uintptr_t(pointer) - uintptr_t(ub().data()) < 2 * ub().size; }
    bool orders_vectors() const { return task.auto_sync || chip.architecture.orders_vectors; }
    // Any handle may be given: one that names no memory is taken for UB's, where it names no buffer.
    static Memory memory_of(uint32_t handle) { return memory_in(handle) < kMemories ? memory_in(handle) : kUb; }
    LocalMemory& holder_of(uint32_t handle) { return memories[memory_of(handle)]; }
    // These two take only a handle that the engine made.
    LocalBuffer& buffer(uint32_t handle) { return holder_of(handle).buffers.list[number_in(handle)]; }
    LocalSpan span_of(uint32_t handle) {
        return {{buffer(handle).begin, handle}, buffer(handle).end - buffer(handle).begin};
    }

    Task task{};
    SiteId site = 0;           // of the call in progress
    uint32_t destination = 0;  // the buffer that the vector call in progress writes
    unsigned composite_depth = 0;
    bool is_reducing = false;  // in a composite call whose scalar pipe only passes results on
    bool is_in_vector_function = false;
    double scalar_cycles = 0;  // not yet in a record
    const unsigned index;
    State state = kIdle;
    const CoreKind& kind;

    // Numbers of vector instructions, for the stalls that auto-sync adds.
    uint64_t vectors_issued = 0, vectors_finished = 0, vectors_seen_by_scalar = 0, last_queue_write = 0;
    MaskRegister mask;
    AtomicRegister atomic;
    LoopMode loop_modes[2];  // of stores, and of loads
    Registers registers;

    LateLoads late_loads;
    const uint8_t* copied_to[2] = {};  // where the last store and the last load ended in GM
    std::array<LocalMemory, kMemories> memories;
    UnknownInUb unknown{has_values ? 0 : ub().size};
    Declarations declared;
    std::vector<Queue> queues;  // the first stands for one that was never initialised

    Order order;
    uint32_t first_epoch = 0;  // of the running block
    struct {
        uint32_t epoch;
        SiteId site;
        Pipe pipe = kMte3;
    } last_store{};  // to GM
    Events events;
    ScalarCache cache;
    CoreClock acquired;
    Polling polling;
    uint32_t awaited_flag = 0;
    uint64_t failed_poll_at = 0;
    const std::unique_ptr<cube::State> cube;  // null on a vector core
    std::shared_ptr<simt::Block> threads;     // null until it runs SIMT code

    std::vector<char> block_locals;  // this core's, or their first values while it runs
    Fibre fibre;
    Ring ring;
};

// A call meant for the other kind of core compiles to nothing. That is a fault where the block has no such core.
__attribute__((cold, noinline)) void skip_call(Core& core, const char* call);

__attribute__((noinline)) void let_timing_catch_up(Core& core);

// The core whose kernel is calling the engine. A kernel's calls carry no context, so this one global stands for it.
extern Core* running;

}  // namespace wbsim
