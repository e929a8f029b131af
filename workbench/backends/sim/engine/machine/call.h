// The helpers with which every call of a kernel starts and ends.
#pragma once

#include "machine/core.h"

namespace wbsim {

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
    if (core.ring.size >= Ring::kCapacity) let_timing_catch_up(core);
}

inline void drain(Core& core, Pipe pipe) {
    emit(core, Record::kDrain, pipe);
    if (pipe == kV || pipe == kPipes) core.vectors_finished = core.vectors_seen_by_scalar = core.vectors_issued;
}

// Starts a call: charges the plain C++ since the last one, and lets timing catch up when the ring is full.
inline Core& at_same_site() {
    Core& core = *running;
    ScalarWork& work = *core.task.scalar_work;
    core.scalar_cycles += work.cycles * core.chip.scalar_op_cycles +
                          work.load_waits * core.chip.ub_load_latency_cycles +
                          work.divisions * core.chip.scalar_divide_cycles;
    work = {};
    make_room(core);
    return core;
}

inline Core& at(Site site) {
    Core& core = at_same_site();
    if (core.composite_depth) return core;
    const SiteId id = core.sites.intern(site);
    SiteUse& use = core.sites[id];
    ++use.calls;
    core.site = id;
    return core;
}

// Whether the job asks what the time would be with the line of this call changed.
inline bool is_supposed(const Core& core, WhatIf::Kind kind) {
    return core.what_if.is_for(kind, core.sites[core.site].file, core.sites[core.site].line);
}

}  // namespace wbsim
