#include "rendezvous.h"

#include "gm_access.h"
#include "machine.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

// Times one look at the words, and lets the other cores catch up to that moment.
const uint8_t* look_at(Core& core, GmRef first, uint32_t count, bool stores) {
    const GmBuffer& buffer = gm_buffer_of(first, "Synchronisation");
    if (!check_gm_range(buffer, "Synchronisation", first.pointer, uint64_t(count) * kBlockBytes, true)) stop();
    Record& record = emit(core, Record::kTransfer, stores ? kMte3 : kMte2);
    record.flags = stores ? Record::kStore : 0;
    record.transfer = {buffer.address_of(first.pointer), 0, count * kBlockBytes, 1};
    settle(core);
    core.fibre.yield();
    return first.pointer;
}

bool is_everyone_stuck() {
    for (const auto& core : machine->cores) {
        if (core->state == Core::kRunning && core->failed_poll_at != machine->rendezvous.posts + 1) return false;
        if (core->state == Core::kIdle && machine->next_block < machine->launch->blocks) return false;
        if (core->state == Core::kFinishing) return false;
    }
    return true;
}

}  // namespace

void settle_all_cores() {
    ++machine->rendezvous.phase;
    for (const auto& core : machine->cores) {
        machine->rendezvous.settled[core->index] = core->order.epoch();
        core->order.settle();
    }
}

void report_barrier_deadlock() {
    unsigned waiting = 0;
    for (const auto& core : machine->cores) {
        if (core->state != Core::kAtBarrier) continue;
        if (!waiting++) running = core.get();
    }
    const unsigned blocks = machine->launch->blocks, cores = unsigned(machine->chip.vector_cores);
    if (blocks > cores) {
        report({"barrier_deadlock"}, "SyncAll waits for all %u blocks, but the chip runs only %u at a time", blocks,
               cores);
    } else {
        report({"barrier_deadlock"},
               "%u of %u blocks wait at SyncAll, and the others have ended without calling it as often", waiting,
               blocks);
    }
}

void sync_all(Site site) {
    Core& core = at(site);
    if (!machine->architecture.hardware_sync_all) report_unsupported("SyncAll without a workspace", site);
    settle(core);
    emit(core, Record::kSyncAll, kS);
    core.state = Core::kAtBarrier;
    core.fibre.yield();
}

void await_words(GmRef first, uint32_t count, int32_t at_least, int32_t at_most, Site site) {
    Core& core = at(site);
    Rendezvous& rendezvous = machine->rendezvous;
    for (uint32_t seen = 0; seen < count;) {
        const uint8_t* words = look_at(core, first, count, false);
        for (seen = 0; seen < count; ++seen) {
            const int32_t value = load<int32_t>(words + seen * kBlockBytes);
            if (value < at_least || value > at_most) break;
        }
        core.failed_poll_at = seen < count ? rendezvous.posts + 1 : 0;
        if (seen < count && is_everyone_stuck()) {
            report({"barrier_deadlock", {0, gm_buffer_of(first, "").index}},
                   "block %u polls {buffer} for ever: the word holds %d, and no block is left to change it", core.block,
                   load<int32_t>(words + seen * kBlockBytes));
            stop();
        }
    }
    for (uint32_t i = 0; i < count; ++i) {
        // A quick core may have reached the next barrier already, and what it did on the way is not ordered by this
        // one.
        const Rendezvous::Word& word = rendezvous.words[first.pointer + i * kBlockBytes];
        const CoreClock& posted = word.arrivals > at_least ? word.previous : word.clock;
        core.acquired.resize(std::max(core.acquired.size(), posted.size()));
        for (size_t other = 0; other < posted.size(); ++other)
            core.acquired[other] = std::max(core.acquired[other], posted[other]);
    }
}

void post_word(GmRef word, int32_t value, Site site) {
    Core& core = at(site);
    look_at(core, word, 1, true);
    store(word.pointer, value);
    Rendezvous::Word& posted = machine->rendezvous.words[word.pointer];
    core.acquired.resize(machine->rendezvous.settled.size());
    posted.previous.swap(posted.clock);
    posted.clock = core.acquired;
    posted.clock[core.index] = core.order.epoch() - 1;
    ++machine->rendezvous.posts;
}

int32_t count_arrival(GmRef word, Site site) {
    Core& core = at(site);
    const int32_t held = load<int32_t>(look_at(core, word, 1, false));
    int32_t& arrivals = machine->rendezvous.words[word.pointer].arrivals;
    if (held != 0 && held != arrivals) {
        report({"dirty_sync_workspace", {0, gm_buffer_of(word, "").index}},
               "SyncAll counts arrivals in {buffer}, which must start as zeros but holds %d", held);
    }
    post_word(word, held + 1, site);
    return arrivals = held + 1;
}

}  // namespace wbsim
