#include "sync/rendezvous.h"

#include "checks/values.h"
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

int32_t read_word(Core& core, GmRef first, const uint8_t* word) {
    if (!core.has_values) require_values(core.gm.buffer_of(first, ""), "Synchronisation", word, sizeof(int32_t));
    return load<int32_t>(word);
}

void note_settled(CoreClock& clock, const Core& core) {
    std::fill_n(clock.begin() + ptrdiff_t(place_in_clock(core.index, kS)), kPipes, core.order.epoch() - 1);
}

}  // namespace

void merge(CoreClock& into, const CoreClock& other) {
    into.resize(std::max(into.size(), other.size()));
    for (size_t core = 0; core < other.size(); ++core) into[core] = std::max(into[core], other[core]);
}

// The constraints on the SyncAll and CrossCoreSetFlag pages of the API docs. Some of Huawei's examples break it.
void require_scheduler(const Core& core, const char* call) {
    if (core.task.has_scheduler) return;
    report({"missing_scheduler"},
           "%s may hang: the docs say that the cores of a __%s__ kernel cannot signal each other", call,
           core.kind.name);
}

void Release::take(Core& core, Pipe pipe) {
    core_ = core.index;
    pipe_ = pipe;
    barrier_ = core.order.last_full_barrier();
    known_ = core.order.signal(pipe);
    acquired_ = core.acquired;
}

CoreClock Release::clock(Sites& sites) const {
    CoreClock clock = acquired_;
    clock.resize(std::max(clock.size(), place_in_clock(core_ + 1, kS)));
    for (int other = 0; other < kPipes; ++other) {
        clock[place_in_clock(core_, Pipe(other))] = other == kS ? known_.done[pipe_] : known_.done[other];
        if (known_.done[other] > known_.needed[other]) sites[barrier_].orders_cores = true;
    }
    return clock;
}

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
}

void Rendezvous::post(Core& core, const uint8_t* word) {
    Word& posted = words_[word];
    core.acquired.resize(cores_.size() * kPipes);
    posted.previous.swap(posted.clock);
    posted.clock = core.acquired;
    note_settled(posted.clock, core);
    ++posts_;
}

void Rendezvous::acquire(Core& core, const uint8_t* word, int32_t arrivals_awaited) {
    // A quick core may have reached the next barrier already, and what it did on the way is not ordered by this one.
    const Word& seen = words_[word];
    merge(core.acquired, seen.arrivals > arrivals_awaited ? seen.previous : seen.clock);
}

void Rendezvous::add_to(Word& word, Core& core) {
    core.acquired.resize(cores_.size() * kPipes);
    merge(word.clock, core.acquired);
    note_settled(word.clock, core);
    ++posts_;
}

void Rendezvous::add(Core& core, const uint8_t* word) { add_to(words_[word], core); }

bool Rendezvous::note_poll(Core& core, bool succeeded) {
    core.failed_poll_at = succeeded ? 0 : posts_ + 1;
    return std::any_of(cores_.begin(), cores_.end(), [&](const Core* other) {
        return other->state == Core::kFinishing ||
               (other->state == Core::kAtFlag && other->signals.may_wake(other->index, other->awaited_flag)) ||
               (other->state == Core::kRunning && other->failed_poll_at != posts_ + 1);
    });
}

void sync_all(bool with_other_kind, Site site) {
    Core& core = at(site);
    require_scheduler(core, "SyncAll");
    if (with_other_kind && !core.task.is_mixed && core.chip.architecture.cores[0].in_group > 1) {
        report({"barrier_deadlock"},
               "SyncAll<false> waits for both kinds of core, and this kernel has only %s cores. Call SyncAll<true>",
               core.kind.name);
        stop();
    }
    if (core.task.is_mixed && !with_other_kind) {
        constexpr uint32_t kOwnFlag = 14;
        settle(core);
        signal_cores(core, Signals::kAllOfKind, kMte3, kOwnFlag);
        await_cores(core, kOwnFlag);
        return;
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
            const int32_t value = read_word(core, first, words + seen * kBlockBytes);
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
        if (!core.has_values)
            follow_scalar(core.gm.buffer_of(first, ""), "", first.pointer + i * kBlockBytes, sizeof value, true);
        core.rendezvous.post(core, first.pointer + i * kBlockBytes);
    }
}

void add_to_word(GmRef word, Site site) {
    Core& core = at(site);
    store(word.pointer, read_word(core, word, look_at(core, word, 1, true)) + 1);
    core.rendezvous.add(core, word.pointer);
}

int32_t count_arrival(GmRef word, Site site) {
    Core& core = at(site);
    const int32_t held = read_word(core, word, look_at(core, word, 1, false));
    int32_t& arrivals = core.rendezvous.arrivals_at(word.pointer);
    if (held != 0 && held != arrivals) {
        report({"dirty_sync_workspace", {0, core.gm.buffer_of(word, "").index}},
               "SyncAll counts arrivals in {buffer}, which must start as zeros but holds %d", held);
    }
    post_words(word, 1, held + 1, site);
    return arrivals = held + 1;
}

}  // namespace wbsim
