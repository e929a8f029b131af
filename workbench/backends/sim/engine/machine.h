// The simulated chip during one job, and the helpers with which every call starts and ends.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core.h"
#include "gm_buffer.h"
#include "job.h"
#include "sites.h"
#include "timing.h"

namespace wbsim {

struct Machine {
    // The Python side leaves at least this much poison between buffers.
    static constexpr size_t kGuardBytes = 4096;

    // A rehearsal works on a private copy of the buffers.
    Machine(const Job& described, bool is_rehearsal);
    ~Machine();

    void run();
    void unprotect_inputs();

    const Job job;
    const Parameters& chip;
    const Architecture& architecture;
    uint8_t* arena;
    bool inputs_protected = false;
    std::vector<GmBuffer> gm;
    std::vector<std::unique_ptr<Core>> cores;
    Rendezvous rendezvous;
    Sites sites;
    Timing timing;

    // The launch in progress.
    const Job::Launch* launch = nullptr;
    std::vector<GmBuffer*> arguments;
    std::vector<uint8_t*> pointers;
    void (*entry)(uint8_t* const*) = nullptr;
    uint64_t* scalar_ops = nullptr;  // the kernel adds to it in every basic block
    std::vector<unsigned> block_order;
    unsigned next_block = 0;

    // For the report.
    bool stopped = false, finished = false, overflow_reported = false, uses_select_scratch = false;
    std::vector<Finding> findings;
    const char* last_fault = "";
    UbUse ub_use;
    uint64_t vector_counts[int(Op::kCount)] = {}, loads = 0, stores = 0, atomic_stores = 0;
    uint64_t read_bytes = 0, written_bytes = 0;
    std::string log;

  private:
    void map_arena(bool is_private);
    void prepare(const Job::Launch& next);
    void check_guards();
};

extern Machine* machine;
extern Core* running;

// Timing drives the cores through these.
bool start_next_block(Core& core);
void resume(Core& core);
void end_block(Core& core);
void note_ub_use(const Core& core);

inline Record& emit(Core& core, Record::Kind kind, Pipe pipe) {
    Record& record = core.ring.records[core.ring.size++];
    record.kind = kind;
    record.pipe = pipe;
    record.flags = 0;
    record.site = core.site;
    record.scalar_cycles = float(core.scalar_cycles);
    core.scalar_cycles = 0;
    return record;
}

inline void make_room(Core& core) {
    if (core.ring.size >= Ring::kCapacity) core.fibre.yield();
}

inline void drain(Core& core, Pipe pipe) {
    emit(core, Record::kDrain, pipe);
    if (pipe == kV || pipe == kPipes) core.vectors_finished = core.vectors_seen_by_scalar = core.vectors_issued;
}

// Starts a call: charges the plain C++ since the last one, and lets timing catch up when the ring is full.
inline Core& at_same_site() {
    Core& core = *running;
    const uint64_t ops = *machine->scalar_ops;
    *machine->scalar_ops = 0;
    core.scalar_cycles += double(ops) * machine->chip.scalar_op_cycles;
    make_room(core);
    return core;
}

inline Core& at(Site site) {
    Core& core = at_same_site();
    if (core.composite_depth) return core;
    const SiteId id = machine->sites.intern(site);
    SiteUse& use = machine->sites[id];
    ++use.calls;
    core.site = id;
    return core;
}

// Whether the job asks what the time would be with this line changed.
inline bool is_supposed(WhatIf::Kind kind, SiteId site) {
    const WhatIf& what_if = machine->job.what_if;
    return what_if.kind == kind && what_if.line == machine->sites[site].line &&
           what_if.file == machine->sites[site].file;
}

}  // namespace wbsim
