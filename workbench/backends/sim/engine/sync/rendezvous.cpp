#include "sync/rendezvous.h"

#include "machine/call.h"
#include "memory/global_memory.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

// Times one look at the words, and lets the other cores catch up to that moment.
const uint8_t* look_at(Core& core, GmRef first, uint32_t count, bool stores) {
    const GmBuffer& buffer = core.gm.buffer_of(first, "Synchronisation");
    if (!core.gm.check_range(buffer, "Synchronisation", first.pointer, uint64_t(count) * kBlockBytes, true)) stop();
    Record& record = emit(core, Record::kTransfer, stores ? kMte3 : kMte2);
    record.flags = stores ? Record::kStore : 0;
    record.transfer = {buffer.address_of(first.pointer), 0, count * kBlockBytes, 1};
    settle(core);
    core.fibre.yield();
    return first.pointer;
}

// Times a signal between cores, and lets the other cores catch up to that moment.
void pass_signal(Core& core) {
    Record& record = emit(core, Record::kTransfer, kS);
    record.transfer = {0, 0, kBlockBytes, 1};
    drain(core, kS);
    core.fibre.yield();
}

void merge(CoreClock& into, const CoreClock& other) {
    into.resize(std::max(into.size(), other.size()));
    for (size_t core = 0; core < other.size(); ++core) into[core] = std::max(into[core], other[core]);
}

// The constraints on the SyncAll and CrossCoreSetFlag pages of the API docs. Some of Huawei's examples break it.
void require_signals(Core& core, const char* call) {
    if (!core.task.is_vector_only) return;
    report({"missing_scheduler"},
           "%s may hang: the docs say that the cores of a __vector__ kernel cannot signal each other", call);
}

}  // namespace

void Rendezvous::settle_all() {
    ++phase_;
    for (Core* core : cores_) {
        settled_[core->index] = core->order.epoch();
        core->order.settle();
    }
}

void Rendezvous::leave_sync_all() {
    settle_all();
    for (Core* core : cores_) {
        if (core->state == Core::kAtBarrier) core->state = Core::kRunning;
    }
}

void Rendezvous::end_launch() {
    settle_all();
    words_.clear();
    rounds_.clear();
}

void Rendezvous::post(Core& core, const uint8_t* word) {
    Word& posted = words_[word];
    core.acquired.resize(cores_.size());
    posted.previous.swap(posted.clock);
    posted.clock = core.acquired;
    posted.clock[core.index] = core.order.epoch() - 1;
    ++posts_;
}

void Rendezvous::acquire(Core& core, const uint8_t* word, int32_t arrivals_awaited) {
    // A quick core may have reached the next barrier already, and what it did on the way is not ordered by this one.
    const Word& seen = words_[word];
    merge(core.acquired, seen.arrivals > arrivals_awaited ? seen.previous : seen.clock);
}

void Rendezvous::add_to(Word& word, Core& core) {
    core.acquired.resize(cores_.size());
    merge(word.clock, core.acquired);
    word.clock[core.index] = core.order.epoch() - 1;
    ++posts_;
}

void Rendezvous::add(Core& core, const uint8_t* word) { add_to(words_[word], core); }

void Rendezvous::join_round(Core& core, uint32_t id, uint32_t nth) {
    Word& round = rounds_[{id, nth}];
    add_to(round, core);
    ++round.arrivals;
}

bool Rendezvous::try_leave_round(Core& core, uint32_t id, uint32_t nth) {
    const Word& round = rounds_[{id, nth}];
    if (unsigned(round.arrivals) < core.task.blocks * core.task.sub_blocks) return false;
    merge(core.acquired, round.clock);
    return true;
}

bool Rendezvous::note_poll(Core& core, bool succeeded) {
    core.failed_poll_at = succeeded ? 0 : posts_ + 1;
    return std::any_of(cores_.begin(), cores_.end(), [&](const Core* other) {
        return other->state == Core::kFinishing ||
               (other->state == Core::kRunning && other->failed_poll_at != posts_ + 1);
    });
}

void set_cross_flag(Pipe pipe, uint32_t id, Site site) {
    Core& core = at(site);
    require_signals(core, "CrossCoreSetFlag");
    if (id >= CrossFlags::kIds) report_wrapped(id, id % CrossFlags::kIds, 4, site);
    id %= CrossFlags::kIds;
    drain(core, pipe);
    core.order.signal(pipe);
    pass_signal(core);
    CrossFlags& flags = core.cross_flags;
    if (flags.sets[id] - flags.waits[id] == CrossFlags::kMostPending)
        report({"event_misuse"}, "flag %u between cores is set more than %u times with no wait", id,
               CrossFlags::kMostPending);
    core.rendezvous.join_round(core, id, flags.sets[id]++);
}

void wait_cross_flag(uint32_t id, Site site) {
    Core& core = at(site);
    id %= CrossFlags::kIds;
    const uint32_t nth = core.cross_flags.waits[id]++;
    for (bool is_raised = false; !is_raised;) {
        pass_signal(core);
        is_raised = core.rendezvous.try_leave_round(core, id, nth);
        if (core.rendezvous.note_poll(core, is_raised)) continue;
        report({"barrier_deadlock"}, "block %u waits for flag %u, which not every block sets as often", core.task.block,
               id);
        stop();
    }
}

void sync_all(bool with_cube, Site site) {
    Core& core = at(site);
    require_signals(core, "SyncAll");
    if (with_cube && core.chip.architecture.cores[0].in_group > 1) {
        report({"barrier_deadlock"},
               "SyncAll<false> waits for the cube cores, and a vector kernel has none. Call SyncAll<true>");
        stop();
    }
    if (!core.chip.architecture.hardware_sync_all) report_unsupported("SyncAll without a workspace", site);
    settle(core);
    emit(core, Record::kSyncAll, kS);
    core.state = Core::kAtBarrier;
    core.fibre.yield();
}

void await_words(GmRef first, uint32_t count, int32_t at_least, int32_t at_most, Site site) {
    Core& core = at(site);
    for (uint32_t seen = 0; seen < count;) {
        const uint8_t* words = look_at(core, first, count, false);
        for (seen = 0; seen < count; ++seen) {
            const int32_t value = load<int32_t>(words + seen * kBlockBytes);
            if (value < at_least || value > at_most) break;
        }
        if (!core.rendezvous.note_poll(core, seen == count)) {
            report({"barrier_deadlock", {0, core.gm.buffer_of(first, "").index}},
                   "block %u polls {buffer} for ever: the word holds %d, and no block is left to change it",
                   core.task.block, load<int32_t>(words + seen * kBlockBytes));
            stop();
        }
    }
    for (uint32_t i = 0; i < count; ++i) core.rendezvous.acquire(core, first.pointer + i * kBlockBytes, at_least);
}

void post_words(GmRef first, uint32_t count, int32_t value, Site site) {
    Core& core = at(site);
    look_at(core, first, count, true);
    for (uint32_t i = 0; i < count; ++i) {
        store(first.pointer + i * kBlockBytes, value);
        core.rendezvous.post(core, first.pointer + i * kBlockBytes);
    }
}

void add_to_word(GmRef word, Site site) {
    Core& core = at(site);
    store(word.pointer, load<int32_t>(look_at(core, word, 1, true)) + 1);
    core.rendezvous.add(core, word.pointer);
}

int32_t count_arrival(GmRef word, Site site) {
    Core& core = at(site);
    const int32_t held = load<int32_t>(look_at(core, word, 1, false));
    int32_t& arrivals = core.rendezvous.arrivals_at(word.pointer);
    if (held != 0 && held != arrivals) {
        report({"dirty_sync_workspace", {0, core.gm.buffer_of(word, "").index}},
               "SyncAll counts arrivals in {buffer}, which must start as zeros but holds %d", held);
    }
    post_words(word, 1, held + 1, site);
    return arrivals = held + 1;
}

}  // namespace wbsim
