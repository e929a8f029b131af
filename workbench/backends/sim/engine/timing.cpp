#include "timing.h"

#include <algorithm>

#include "machine.h"
#include "primitives.h"

namespace wbsim {

Timing::Timing(const Job& job, uint64_t gm_bytes, Sites& sites)
    : memory(job.chip, gm_bytes),
      chip_(job.chip),
      cycle_ns_(1e3 / job.chip.clock_mhz),
      depth_(std::clamp(unsigned(job.chip.queue_depth), 1u, kDeepestQueue)),
      timeline_limit_(job.timeline_limit),
      sites_(sites) {}

bool Timing::run_launch(const std::vector<std::unique_ptr<Core>>& cores) {
    while (states_.size() < cores.size()) {
        Core* core = cores[states_.size()].get();
        states_.emplace_back(new CoreState)->core = core;
    }
    usage.resize(cores.size());
    dispatcher_ns_ = now_ns + chip_.launch_ns;
    at_sync_all_ = blocks_ended_ = 0;
    for (auto& state : states_) dispatch(*state, now_ns, 0);
    for (auto& state : states_) advance(*state);
    while (!machine->stopped) {
        if (at_sync_all_ == machine->launch->blocks) {
            leave_sync_all();
        } else if (events_.empty()) {
            break;
        } else {
            const Event event = events_.top();
            events_.pop();
            serve(event);
        }
    }
    return !machine->stopped && blocks_ended_ == machine->launch->blocks;
}

// One dispatcher hands out the blocks, each to a core that is free. The start-up of a core's first block is in
// launch_ns.
void Timing::dispatch(CoreState& state, double free_ns, double start_up_ns) {
    if (!start_next_block(*state.core)) return;
    dispatcher_ns_ = std::max(dispatcher_ns_, free_ns) + chip_.launch_per_block_ns;
    state.scalar_ns = dispatcher_ns_ + start_up_ns;
    state.is_parked = false;
    Usage& used = usage[state.core->index];
    if (used.start_ns < 0) used.start_ns = state.scalar_ns;
}

__attribute__((noinline)) void Timing::schedule(const CoreState& state, Pipe pipe, double at_ns) {
    events_.push({at_ns, events_made_++, uint16_t(state.core->index), pipe});
}

void Timing::occupy(CoreState& state, Pipe pipe, SiteId site, const char* name, double start_ns, double end_ns) {
    double& done_ns = state.pipes[pipe].done_ns;
    start_ns = std::max(start_ns, done_ns);
    if (end_ns <= start_ns) return;
    done_ns = end_ns;
    usage[state.core->index].busy_ns[pipe] += end_ns - start_ns;
    sites_[site].busy_ns[pipe] += end_ns - start_ns;
    if (timeline_limit_) keep({start_ns, end_ns, uint8_t(state.core->index), pipe, site, name});
}

__attribute__((noinline)) void Timing::keep(const Span& span) {
    if (timeline.size() < timeline_limit_) return timeline.push_back(span);
    timeline_truncated = true;
}

bool Timing::await_set(CoreState& state, const Record& wait, double& until_ns) const {
    const PipeState& setter = state.pipes[wait.other];
    if (setter.sets <= wait.ordinal) return false;
    // A set that has dropped out of the record is long past.
    if (setter.sets - wait.ordinal <= kRememberedSets) {
        until_ns =
            std::max(until_ns, setter.set_ns[wait.ordinal % kRememberedSets] + chip_.flag_latency_cycles * cycle_ns_);
    }
    return true;
}

// Starts the next instruction of a pipe, unless it needs memory or a flag that has not been set.
bool Timing::try_start(CoreState& state, const Record& record, double issued_ns) {
    PipeState& pipe = state.pipes[record.pipe];
    double start_ns = std::max(pipe.ready_ns, issued_ns);
    if (record.kind == Record::kTransfer) {
        // Only so many transfers are in flight at once.
        pipe.awaits_memory = true;
        schedule(state, record.pipe, std::max(start_ns, pipe.arrived_ns[(pipe.transfers - depth_) % kDeepestQueue]));
        return false;
    }
    if (record.kind == Record::kWait) {
        if (!await_set(state, record, start_ns)) return false;
    } else if (record.kind != Record::kVector || record.flags & Record::kDependent) {
        // A set holds up its pipe as a barrier does: published pipe times show no overlap across one.
        start_ns = std::max(start_ns, pipe.done_ns);
    }
    pipe.started_ns[pipe.started++ % kDeepestQueue] = pipe.ready_ns = start_ns;
    if (record.kind == Record::kSet) pipe.set_ns[pipe.sets++ % kRememberedSets] = start_ns;
    if (record.kind == Record::kVector) {
        pipe.ready_ns += record.vector.cycles * cycle_ns_;
        const double latency_ns = (chip_.vector_latency_cycles + record.vector.extra_latency_cycles) * cycle_ns_;
        occupy(state, kV, record.site, timeline_limit_ ? primitive_of(record.op).name : nullptr, start_ns,
               pipe.ready_ns + latency_ns);
    }
    return true;
}

// Starts what a pipe has queued. Returns whether it started anything.
bool Timing::work_through(CoreState& state, Pipe which) {
    PipeState& pipe = state.pipes[which];
    const uint64_t before = pipe.started;
    while (!pipe.is_idle() && !pipe.awaits_memory && try_start(state, pipe.head().record, pipe.head().issued_ns))
        pipe.pop();
    return pipe.started != before;
}

// The scalar pipe's part in one record. Returns false where it has to wait for something whose time is not yet known.
bool Timing::issue(CoreState& state, const Record& record) {
    if (!state.is_charged) {
        const double start_ns = state.scalar_ns;
        state.scalar_ns += record.scalar_cycles * cycle_ns_;
        occupy(state, kS, record.site, "Scalar", start_ns, state.scalar_ns);
        state.is_charged = true;
    }
    if (record.kind == Record::kDrain) {
        for (int which = 0; which < kPipes; ++which) {
            if (record.pipe != which && record.pipe != kPipes) continue;
            const PipeState& pipe = state.pipes[which];
            if (!pipe.is_idle()) return false;
            const double flag_ns = which == kS ? 0 : chip_.flag_latency_cycles * cycle_ns_;
            state.scalar_ns = std::max(state.scalar_ns, std::max(pipe.done_ns, pipe.ready_ns) + flag_ns);
        }
    } else if (record.kind == Record::kSyncAll) {
        state.is_parked = true;
        ++at_sync_all_;
    } else if (record.kind == Record::kEnd) {
        state.is_parked = true;
        schedule(state, kPipes, state.scalar_ns);
    } else if (record.pipe == kS && record.kind == Record::kWait) {
        if (!await_set(state, record, state.scalar_ns)) return false;
    } else {
        PipeState& pipe = state.pipes[record.pipe];
        if (pipe.waiting == depth_) return false;
        state.scalar_ns =
            std::max(state.scalar_ns, pipe.started_ns[(pipe.started + pipe.waiting - depth_) % kDeepestQueue]);
        if (!pipe.is_idle() || !try_start(state, record, state.scalar_ns)) {
            pipe.queue[(pipe.front + pipe.waiting++) % kDeepestQueue] = {record, state.scalar_ns};
        }
    }
    state.is_charged = false;
    return true;
}

WB_HOT void Timing::advance(CoreState& state) {
    Ring& ring = state.core->ring;
    for (bool moved = true; moved;) {
        while (!state.is_parked && !machine->stopped) {
            if (ring.next == ring.size) {
                resume(*state.core);
            } else if (issue(state, ring.records[ring.next])) {
                ++ring.next;
            } else {
                break;
            }
        }
        moved = false;
        for (Pipe pipe : {kV, kMte2, kMte3}) moved |= work_through(state, pipe);
    }
}

void Timing::serve(const Event& event) {
    CoreState& state = *states_[event.core];
    if (event.pipe == kPipes) {
        end_block(*state.core);
        ++blocks_ended_;
        usage[event.core].end_ns = event.at_ns;
        now_ns = std::max(now_ns, event.at_ns);
        dispatch(state, event.at_ns, chip_.block_restart_ns);
        return advance(state);
    }
    // The other cores have pushed this one's next records out of the host's cache.
    const Ring& ring = state.core->ring;
    for (unsigned ahead = 0; ahead < 16; ++ahead) __builtin_prefetch(ring.records + ring.next + ahead);
    PipeState& pipe = state.pipes[event.pipe];
    Issued& transfer = pipe.head();
    const unsigned flags = transfer.record.flags;
    MemorySystem::Served served = memory.serve(event.core, transfer.record, event.at_ns);
    if (event.pipe == kS) {
        served.done_ns += chip_.gm_miss_ns;
        scalar_miss_ns += chip_.gm_miss_ns;
    }
    atomic_ns += served.atomic_ns;
    pipe.started_ns[pipe.started++ % kDeepestQueue] = event.at_ns;
    pipe.arrived_ns[pipe.transfers++ % kDeepestQueue] = served.done_ns;
    pipe.ready_ns = served.released_ns;
    const char* name = event.pipe == kS          ? "Cache line"
                       : flags & Record::kAtomic ? "AtomicStore"
                       : flags & Record::kStore  ? "Store"
                                                 : "Load";
    occupy(state, event.pipe, transfer.record.site, name, event.at_ns, served.done_ns);
    pipe.pop();
    pipe.awaits_memory = false;
    work_through(state, event.pipe);
    advance(state);
}

void Timing::leave_sync_all() {
    at_sync_all_ = 0;
    double last_ns = 0;
    for (auto& state : states_) {
        if (state->core->state == Core::kAtBarrier) last_ns = std::max(last_ns, state->scalar_ns);
    }
    settle_all_cores();
    for (auto& state : states_) {
        if (state->core->state != Core::kAtBarrier) continue;
        state->scalar_ns = last_ns + chip_.sync_all_ns;
        occupy(*state, kS, state->core->site, "SyncAll", last_ns, state->scalar_ns);
        sync_all_ns += chip_.sync_all_ns;
        state->is_parked = false;
        state->core->state = Core::kRunning;
    }
    for (auto& state : states_) advance(*state);
}

}  // namespace wbsim
