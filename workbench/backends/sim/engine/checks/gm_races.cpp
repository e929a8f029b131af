#include "checks/gm_races.h"

#include <cstring>

#include "checks/local_access.h"
#include "machine/call.h"

namespace wbsim {
namespace {

const char* verb_of(GmStamp stamp, bool writes) {
    return stamp.is_atomic ? "atomically updates" : writes ? "writes" : "reads";
}

bool is_own(const Core& core, GmStamp stamp) { return stamp.core == core.index && stamp.epoch >= core.first_epoch; }

struct GmAccess {
    Core& core;
    GmBuffer& buffer;
    uint64_t begin, end;
    GmStamp stamp;
    bool writes;
    const uint8_t* stored = nullptr;
    bool is_clean = true;

    bool is_settled(GmStamp earlier) const { return core.rendezvous.is_settled(earlier.core, earlier.epoch); }
    bool has_unsettled(const RunMap& map) const { return map.phase == core.rendezvous.phase(); }

    // Two accesses conflict; reports them unless something orders them.
    __attribute__((noinline)) bool require_order(GmStamp earlier, bool wrote, uint64_t offset) {
        if (!wrote && core.sites[earlier.site].polls) return true;
        const char *verb = verb_of(stamp, writes), *other_verb = verb_of(earlier, wrote);
        const Pipe from = earlier.pipe, to = stamp.pipe;
        if (is_concurrent(core, earlier) && core.task.is_mixed) {
            report({"core_race", {0, buffer.index}, earlier.site},
                   "a %s core of block %u %s byte %lu of {buffer}, which a %s core (core %u) %s at {other} on %s, with "
                   "no barrier or flag from that pipe between",
                   core.kind.name, core.task.block, verb, offset, core.rendezvous.core(earlier.core).kind.name,
                   earlier.core, other_verb, kPipeNames[from]);
            return is_clean = false;
        }
        if (is_concurrent(core, earlier)) {
            report({"core_race", {0, buffer.index}, earlier.site},
                   "block %u %s byte %lu of {buffer}, which another block (on core %u) %s at {other}, with no barrier "
                   "between",
                   core.task.block, verb, offset, earlier.core, other_verb);
            return is_clean = false;
        }
        if (is_settled(earlier) || !is_own(core, earlier) ||
            (from == kS && (to == kS || !wrote || core.task.auto_sync)))
            return true;
        if (is_ordered(core, from, earlier.epoch, to)) return true;
        report({"pipe_race", {0, buffer.index}, earlier.site},
               "%s %s byte %lu of {buffer}, which %s %s at {other}: nothing orders them (%s)", kPipeNames[to], verb,
               offset, kPipeNames[from], other_verb, missing_order(from, to).c_str());
        return is_clean = false;
    }

    // A scalar write sits in its core's cache, out of sight of transfers and of other cores, until it is flushed.
    __attribute__((noinline)) void require_flushed(GmStamp earlier, uint64_t from, uint64_t to) {
        if (stamp.pipe == kS && is_own(core, earlier)) return;
        bool is_late = core.rendezvous.core(earlier.core).cache.is_dirty(buffer.address + from);
        buffer.writes->write_backs.for_each(from, to, [&](GmStamp flush, uint64_t, uint64_t) {
            is_late |= flush.pipe == kS && is_concurrent(core, flush);
        });
        if (!is_late) return;
        report({"stale_cache", {0, buffer.index}, earlier.site},
               "block %u %s byte %lu of {buffer}, but the scalar write at {other} may still be in the scalar cache of "
               "core %u",
               core.task.block, verb_of(stamp, writes), from, earlier.core);
        is_clean = false;
    }

    // GM serves transfers to one address in turn, so two of the same bytes leave the same result in either order.
    __attribute__((noinline)) bool repeats(GmStamp earlier, uint64_t from, uint64_t to) const {
        if (!stored || earlier.pipe == kS || !is_concurrent(core, earlier) ||
            std::memcmp(stored + (from - begin), buffer.data + from, to - from))
            return false;
        report({"repeated_store", {0, buffer.index}, earlier.site},
               "block %u writes bytes %lu to %lu of {buffer}, which another core (core %u) writes at {other} with no "
               "barrier between. The values are equal in this run",
               core.task.block, from, to, earlier.core);
        return true;
    }

    __attribute__((noinline)) void check_repeated() {
        for (const auto& of_core : buffer.writes->repeated) {
            if (!has_unsettled(of_core.second)) continue;
            of_core.second.for_each(begin, end, [&](GmStamp earlier, uint64_t from, uint64_t to) {
                if (!is_settled(earlier) && !repeats(earlier, from, to)) require_order(earlier, true, from);
            });
        }
    }

    __attribute__((noinline)) void keep_repeated(GmStamp earlier, uint64_t from, uint64_t to) const {
        RunMap& runs = buffer.writes->repeated.try_emplace(earlier.core, buffer.bytes).first->second;
        runs.assign(from, to, earlier);
        runs.phase = core.rendezvous.phase();
    }

    void check_writes() {
        const Writes& written = *buffer.writes;
        if (!has_unsettled(written.plain) && !written.has_scalars) return;
        if (!written.repeated.empty()) check_repeated();
        written.plain.for_each(begin, end, [&](GmStamp earlier, uint64_t from, uint64_t to) {
            if (!is_settled(earlier) && repeats(earlier, from, to)) return keep_repeated(earlier, from, to);
            const bool is_after = is_settled(earlier) || require_order(earlier, true, from);
            if (is_after && earlier.pipe == kS) require_flushed(earlier, from, to);
        });
    }

    void check(const SharedRuns& runs, bool wrote) {
        if (!has_unsettled(runs.latest)) return;
        runs.latest.for_each(begin, end, [&](GmStamp earlier, uint64_t from, uint64_t to) {
            if (is_settled(earlier)) return;
            require_order(earlier, wrote, from);
            if (!earlier.has_rival) return;
            runs.rivals.for_each(from, to,
                                 [&](GmStamp rival, uint64_t at, uint64_t) { require_order(rival, wrote, at); });
        });
    }

    // Another core's line may have been filled before this write and written back after it.
    void check_write_backs() const {
        if (!has_unsettled(buffer.writes->write_backs)) return;
        buffer.writes->write_backs.for_each(begin, end, [&](GmStamp flush, uint64_t from, uint64_t) {
            if (flush.pipe != kS && is_concurrent(core, flush)) report_line_conflict(buffer, from, flush, stamp);
        });
    }

    __attribute__((noinline)) void check_threads() {
        buffer.threads->for_each(core.rendezvous, begin, end, writes, [&](GmStamp earlier, bool wrote, uint64_t at) {
            if (!earlier.is_atomic || !stamp.is_atomic) require_order(earlier, wrote, at);
        });
    }

    void record_shared(SharedRuns& runs) const {
        struct Piece {
            GmStamp stamp;
            uint64_t begin, end;
        };
        static std::vector<Piece> pieces;
        pieces.clear();
        GmStamp rivalled = stamp;
        rivalled.has_rival = true;
        if (has_unsettled(runs.latest)) {
            runs.latest.for_each(begin, end, [&](GmStamp earlier, uint64_t from, uint64_t to) {
                if (is_settled(earlier)) return;
                if (stays_latest(earlier)) return pieces.push_back({earlier, from, to});
                const bool is_rival = is_concurrent(core, earlier);
                if (is_rival) runs.rivals.assign(from, to, earlier);
                if (is_rival || earlier.has_rival) pieces.push_back({rivalled, from, to});
            });
        }
        uint64_t done = begin;
        for (const Piece& piece : pieces) {
            if (piece.begin > done) runs.latest.assign(done, piece.begin, stamp);
            if (piece.stamp.pack() == rivalled.pack()) runs.latest.assign(piece.begin, piece.end, rivalled);
            done = piece.end;
        }
        if (done < end) runs.latest.assign(done, end, stamp);
        runs.latest.phase = core.rendezvous.phase();
    }

    // Whether recording this access would tell no more than the earlier one does.
    bool stays_latest(GmStamp earlier) const {
        // Until a block signals another, only SyncAll orders it, and any two blocks stand for all.
        if (!is_own(core, earlier)) return earlier.has_rival && core.acquired.empty();
        // A scalar read ends at once, so an unfinished load remains the one to wait for.
        return stamp.pipe == kS && earlier.pipe != kS && earlier.epoch > core.order.known_to(kS).done[earlier.pipe];
    }
};

}  // namespace

bool is_concurrent(const Core& core, GmStamp stamp) {
    if (core.rendezvous.is_settled(stamp.core, stamp.epoch) || is_own(core, stamp)) return false;
    const size_t place = place_in_clock(stamp.core, stamp.pipe);
    return place >= core.acquired.size() || stamp.epoch > core.acquired[place];
}

bool may_race_with_threads(const Core& core, const GmBuffer& buffer) {
    const Writes& written = *buffer.writes;
    const uint64_t newest = std::max({written.plain.phase, written.atomics.latest.phase, buffer.reads->latest.phase});
    return newest == core.rendezvous.phase() || written.has_scalars;
}

void check_for_thread(Core& core, GmBuffer& buffer, uint64_t begin, uint64_t end, GmUse use) {
    const bool writes = use != GmUse::kRead, is_atomic = use == GmUse::kAtomic;
    GmAccess access{core,  buffer, begin, end, {core.order.epoch(), uint8_t(core.index), core.site, kV, is_atomic},
                    writes};
    access.check_writes();
    if (!is_atomic) access.check(buffer.writes->atomics, true);
    if (writes) access.check(*buffer.reads, false);
}

__attribute__((noinline)) bool access_gm(Core& core, GmBuffer& buffer, uint64_t begin, uint64_t end, Pipe pipe,
                                         GmUse use, const uint8_t* stored) {
    const bool writes = use != GmUse::kRead, is_atomic = use == GmUse::kAtomic;
    Writes& written = *buffer.writes;
    GmAccess access{core,   buffer, begin, end, {core.order.epoch(), uint8_t(core.index), core.site, pipe, is_atomic},
                    writes, stored};
    if (access.stamp.epoch > GmStamp::kLastEpoch) {
        report({"timeout"}, "one core has passed the simulator's limit of %u flags and barriers", GmStamp::kLastEpoch);
        stop();
    }
    access.check_writes();
    if (buffer.threads) access.check_threads();
    if (!is_atomic) access.check(written.atomics, true);
    if (writes) access.check(*buffer.reads, false), access.check_write_backs(), core.polling.note_store();

    if (!writes || is_atomic) {
        access.record_shared(writes ? written.atomics : *buffer.reads);
    } else {
        written.plain.assign(begin, end, access.stamp);
        written.plain.phase = core.rendezvous.phase();
        written.has_scalars |= pipe == kS;
    }
    return access.is_clean;
}

}  // namespace wbsim
