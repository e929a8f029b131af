#include "timing/timing.h"

#include <algorithm>

namespace wbsim {
namespace {

// Cores do not get going in the order of their blocks: on a card, more blocks cost as much more where the last ones
// have less to do. The real order is unpublished, so this scatters them evenly, by multiples of the golden ratio.
unsigned turn_of(unsigned group, size_t groups) {
    constexpr uint32_t kGolden = 0x9e3779b9;
    unsigned earlier = 0;
    for (uint32_t other = 0; other < groups; ++other) earlier += other * kGolden < group * kGolden;
    return earlier;
}

}  // namespace

Timing::Timing(const Parameters& chip, uint64_t gm_bytes, Sites& sites, size_t timeline_limit)
    : chip_(chip),
      cycle_ns_(1e3 / chip.clock_mhz),
      depth_(std::clamp(unsigned(chip.queue_depth), 1u, kDeepestQueue)),
      timeline_limit_(timeline_limit),
      sites_(sites),
      memory_(chip, gm_bytes) {}

Timing::End Timing::run(Work& work) {
    work_ = &work;
    const std::vector<Group>& groups = work.groups();
    for (unsigned group = 0; group < groups.size(); ++group) {
        for (unsigned core : groups[group]) {
            while (states_.size() <= core) states_.emplace_back(new CoreState);
            CoreState& state = *states_[core];
            state.index = core, state.group = group, state.ring = &work.ring_of(core);
        }
    }
    times_.cores.resize(states_.size());
    unfinished_.assign(groups.size(), 0);
    const double launched_ns = times_.end_ns + chip_.launch_ns;
    dispatcher_ns_ = launched_ns + double(groups.size()) * chip_.launch_per_block_ns;
    at_sync_all_ = blocks_ended_ = 0;
    for (unsigned group = 0; group < groups.size(); ++group)
        dispatch(group, launched_ns + (turn_of(group, groups.size()) + 1) * chip_.launch_per_block_ns);
    for (auto& state : states_) advance(*state);
    const size_t everyone = work.blocks() * groups[0].size();
    while (!is_stopped_) {
        if (has_new_signals_) {
            wake_waiters();
        } else if (at_sync_all_ == everyone) {
            leave_sync_all();
        } else if (events_.empty()) {
            return blocks_ended_ == work.blocks() ? End::kFinished : End::kDeadlocked;
        } else {
            const auto [at_ns, what] = events_.pop();
            serve({at_ns, uint16_t(what >> 8), Pipe(what & 0xff)});
        }
    }
    return End::kStopped;
}

// Gives the next block, if there is one, to a group whose cores are all free.
void Timing::dispatch(unsigned group, double start_ns) {
    const Group& cores = work_->groups()[group];
    if (!work_->start_block(cores)) return;
    unfinished_[group] = cores.size();
    for (unsigned core : cores) {
        CoreState& state = *states_[core];
        state.scalar_ns = start_ns;
        state.is_parked = false;
        if (times_.cores[core].start_ns < 0) times_.cores[core].start_ns = state.scalar_ns;
    }
}

__attribute__((noinline)) void Timing::schedule(const CoreState& state, Pipe pipe, double at_ns) {
    events_.push({at_ns, state.index << 8 | pipe});
}

void Timing::occupy(CoreState& state, Pipe pipe, SiteId site, const char* name, double start_ns, double end_ns, Op op) {
    double& done_ns = state.pipes[pipe].done_ns;
    start_ns = std::max(start_ns, done_ns);
    if (end_ns <= start_ns) return;
    done_ns = end_ns;
    times_.cores[state.index].busy_ns[pipe] += end_ns - start_ns;
    sites_[site].busy_ns[pipe] += end_ns - start_ns;
    if (timeline_limit_) keep({start_ns, end_ns, uint8_t(state.index), pipe, site, op, name});
}

__attribute__((noinline)) void Timing::keep(const Times::Span& span) {
    if (times_.timeline.size() < timeline_limit_) return times_.timeline.push_back(span);
    times_.timeline_truncated = true;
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

__attribute__((noinline)) void Timing::send_signal(const Record& record, double at_ns) {
    work_->signal(record.ordinal, at_ns + chip_.cross_flag_ns);
    has_new_signals_ = true;
}

void Timing::wake_waiters() {
    has_new_signals_ = false;
    for (auto& state : states_) {
        if (state->is_at_flag) advance(*state);
    }
}

// Starts the next instruction of a pipe, unless it needs memory or a flag that has not been set.
bool Timing::try_start(CoreState& state, const Record& record, double issued_ns) {
    PipeState& pipe = state.pipes[record.pipe];
    double start_ns = std::max(pipe.ready_ns, issued_ns);
    if (record.kind == Record::kTransfer) {
        // Only so many transfers are in flight at once.
        pipe.awaits_memory = true;
        if (record.pipe != kV) memory_.expect(record.transfer);
        schedule(state, record.pipe, std::max(start_ns, pipe.arrived_ns[(pipe.transfers - depth_) % kDeepestQueue]));
        return false;
    }
    if (record.kind == Record::kSignal || record.flags & Record::kCube) {
        // These follow the pipe's work, and do not hold it up.
        pipe.started_ns[pipe.started++ % kDeepestQueue] = pipe.ready_ns = start_ns;
        const double set_ns = std::max(start_ns, pipe.done_ns);
        record.kind == Record::kSet ? void(pipe.set_ns[pipe.sets++ % kRememberedSets] = set_ns)
                                    : send_signal(record, set_ns);
        return true;
    }
    // A flag is set when the transfers before it have arrived, and those after it need not wait for that.
    const bool follows_transfers = record.kind == Record::kSet && pipe.transfers;
    if (record.kind == Record::kWait) {
        if (!await_set(state, record, start_ns)) return false;
    } else if (record.kind == Record::kCompute ? record.flags & Record::kDependent : !follows_transfers) {
        start_ns = std::max(start_ns, pipe.done_ns);
    }
    pipe.started_ns[pipe.started++ % kDeepestQueue] = pipe.ready_ns = start_ns;
    if (record.kind == Record::kSet) pipe.set_ns[pipe.sets++ % kRememberedSets] = std::max(start_ns, pipe.done_ns);
    if (record.kind == Record::kCompute) {
        pipe.ready_ns += record.compute.cycles * cycle_ns_;
        occupy(state, record.pipe, record.site, nullptr, start_ns,
               pipe.ready_ns + record.compute.latency_cycles * cycle_ns_, record.op);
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
        for (int which = 0; which < state.pipes_used; ++which) {
            if (record.pipe != which && record.pipe != kPipes) continue;
            const PipeState& pipe = state.pipes[which];
            if (!pipe.is_idle()) return false;
            const double flag_ns = which == kS ? 0 : chip_.flag_latency_cycles * cycle_ns_;
            state.scalar_ns = std::max(state.scalar_ns, std::max(pipe.done_ns, pipe.ready_ns) + flag_ns);
        }
    } else if (record.kind == Record::kAwait) {
        const double since_ns = state.scalar_ns;
        state.is_at_flag = !work_->await_signal(state.index, record.ordinal, state.scalar_ns);
        if (state.is_at_flag) return false;
        times_.cross_flag_ns += std::min(state.scalar_ns - since_ns, chip_.cross_flag_ns);
    } else if (record.kind == Record::kSyncAll) {
        state.is_parked = state.is_at_sync_all = true;
        state.sync_all_site = record.site;
        ++at_sync_all_;
    } else if (record.kind == Record::kEnd) {
        state.is_parked = true;
        schedule(state, kPipes, state.scalar_ns);
    } else if (record.pipe == kS && record.kind == Record::kWait) {
        if (!await_set(state, record, state.scalar_ns)) return false;
    } else {
        PipeState& pipe = state.pipes[record.pipe];
        state.pipes_used = std::max(state.pipes_used, record.pipe + 1);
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
    Ring* ring = state.ring;
    for (bool moved = true; moved;) {
        while (!state.is_parked && !is_stopped_) {
            if (ring->next == ring->size) {
                ring->scalar_ns = state.scalar_ns;
                is_stopped_ = !work_->resume(state.index);
            } else if (issue(state, ring->records[ring->next])) {
                ++ring->next;
            } else {
                break;
            }
        }
        moved = false;
        for (int pipe = kS + 1; pipe < state.pipes_used; ++pipe) moved |= work_through(state, Pipe(pipe));
    }
}

void Timing::end_part(CoreState& state, double at_ns) {
    work_->end(state.index);
    times_.cores[state.index].end_ns = at_ns;
    times_.end_ns = std::max(times_.end_ns, at_ns);
    if (--unfinished_[state.group]) return;
    ++blocks_ended_;
    // One dispatcher hands out the blocks. The start-up of a group's first block is in launch_ns.
    dispatcher_ns_ = std::max(dispatcher_ns_, at_ns) + chip_.launch_per_block_ns;
    dispatch(state.group, dispatcher_ns_ + chip_.block_restart_ns);
    for (unsigned core : work_->groups()[state.group]) advance(*states_[core]);
}

void Timing::serve(const Event& event) {
    CoreState& state = *states_[event.core];
    if (event.pipe == kPipes) return end_part(state, event.at_ns);
    PipeState& pipe = state.pipes[event.pipe];
    Issued& transfer = pipe.head();
    const unsigned flags = transfer.record.flags;
    const std::unique_ptr<const ThreadWork> threads(event.pipe == kV ? transfer.record.threads : nullptr);
    MemorySystem::Served served = threads ? memory_.serve_threads(*threads, event.at_ns)
                                          : memory_.serve(event.core, transfer.record, event.at_ns);
    if (event.pipe == kS) {
        served.done_ns += chip_.gm_miss_ns;
        times_.scalar_miss_ns += chip_.gm_miss_ns;
    }
    if (threads) times_.threads_ns += served.done_ns - event.at_ns;
    times_.atomic_ns += served.atomic_ns;
    pipe.started_ns[pipe.started++ % kDeepestQueue] = event.at_ns;
    pipe.arrived_ns[pipe.transfers++ % kDeepestQueue] = served.done_ns;
    pipe.ready_ns = served.released_ns;
    const char* name = event.pipe == kS          ? "Cache line"
                       : threads                 ? "Threads"
                       : flags & Record::kAtomic ? "AtomicStore"
                       : flags & Record::kStore  ? "Store"
                                                 : "Load";
    occupy(state, event.pipe, transfer.record.site, name, event.at_ns, served.done_ns);
    pipe.pop();
    pipe.awaits_memory = false;
    work_through(state, event.pipe);
    advance(state);
    // The host can fetch what this pipe's next turn needs while the other cores have theirs.
    __builtin_prefetch(&pipe.queue[(pipe.front + 1) % kDeepestQueue].issued_ns);
    __builtin_prefetch(&pipe.queue[(pipe.front + pipe.waiting + 1) % kDeepestQueue]);
    __builtin_prefetch(&pipe.arrived_ns[(pipe.transfers + 2 - depth_) % kDeepestQueue]);
    __builtin_prefetch(&pipe.arrived_ns[(pipe.transfers + 2) % kDeepestQueue]);
    __builtin_prefetch(&pipe.started_ns[(pipe.started + 2) % kDeepestQueue]);
    for (unsigned ahead = 1; ahead < 5; ++ahead) __builtin_prefetch(state.ring->records + state.ring->next + ahead);
}

void Timing::leave_sync_all() {
    at_sync_all_ = 0;
    double last_ns = 0;
    for (auto& state : states_) {
        if (state->is_at_sync_all) last_ns = std::max(last_ns, state->scalar_ns);
    }
    work_->leave_sync_all();
    for (auto& state : states_) {
        if (!state->is_at_sync_all) continue;
        state->scalar_ns = last_ns + chip_.sync_all_ns;
        occupy(*state, kS, state->sync_all_site, "SyncAll", last_ns, state->scalar_ns);
        times_.sync_all_ns += chip_.sync_all_ns;
        state->is_parked = state->is_at_sync_all = false;
    }
    for (auto& state : states_) advance(*state);
}

}  // namespace wbsim
