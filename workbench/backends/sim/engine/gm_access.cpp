#include "gm_access.h"

#include <unistd.h>

#include "machine.h"
#include "ub_access.h"

namespace wbsim {
namespace {

constexpr uint64_t kFarthestBytes = uint64_t(1) << 36;

Pipe pipe_of(GmStamp::Kind kind) { return kind == GmStamp::kLoad ? kMte2 : kind == GmStamp::kScalar ? kS : kMte3; }

const char* verb_of(GmStamp::Kind kind, bool writes) {
    return kind == GmStamp::kAtomicStore       ? "atomically updates"
           : writes || kind == GmStamp::kStore ? "writes"
                                               : "reads";
}

struct Access {
    Core& core;
    GmBuffer& buffer;
    GmStamp::Kind kind;
    bool writes;

    // Two accesses conflict; reports them unless something orders them.
    __attribute__((noinline)) void require_order(GmStamp earlier, bool wrote, uint64_t offset) const {
        if (earlier.epoch <= machine->rendezvous.settled[earlier.core]) return;
        const Fault across{"core_race", {0, buffer.index}, earlier.site};
        if (!is_own(core, earlier)) {
            if (is_settled(core, earlier)) return;
            return report(
                across,
                "block %u %s byte %lu of {buffer}, which a block on core %u %s at {other}, with no barrier between",
                core.block, verb_of(kind, writes), offset, earlier.core, verb_of(earlier.kind, wrote));
        }
        if (earlier.shared && core.acquired.empty()) {
            return report(
                across, "block %u %s byte %lu of {buffer}, which another block %s at {other}, with no barrier between",
                core.block, verb_of(kind, writes), offset, verb_of(earlier.kind, wrote));
        }
        const Pipe from = pipe_of(earlier.kind), to = pipe_of(kind);
        if (from == kS && (to == kS || !wrote)) return;
        if (is_ordered(core, from, earlier.epoch, to)) return;
        report({"pipe_race", {0, buffer.index}, earlier.site},
               "%s %s byte %lu of {buffer}, which %s %s at {other}: nothing orders them (%s%s%s%s)", kPipeNames[to],
               verb_of(kind, writes), offset, kPipeNames[from], verb_of(earlier.kind, wrote),
               from == to ? "PipeBarrier<PIPE_" : "HardEvent::", kPipeNames[from], from == to ? ">" : "_",
               from == to ? "" : kPipeNames[to]);
    }

    // A scalar write sits in its core's cache, out of sight of transfers and of other cores, until it is flushed.
    void require_flushed(GmStamp earlier, uint64_t offset) const {
        if (kind == GmStamp::kScalar && is_own(core, earlier)) return;
        if (!machine->cores[earlier.core]->cache.is_dirty(buffer.address + offset)) return;
        report({"stale_cache", {0, buffer.index}, earlier.site},
               "block %u %s byte %lu of {buffer}, but the SetValue at {other} is still in the scalar cache of core %u",
               core.block, verb_of(kind, writes), offset, earlier.core);
    }

    // Whether an earlier access that does not conflict with this one could still conflict with a later one.
    bool is_concurrent(GmStamp earlier) const {
        if (earlier.epoch <= machine->rendezvous.settled[earlier.core]) return false;
        return is_own(core, earlier) ? earlier.shared : !is_settled(core, earlier);
    }
};

}  // namespace

bool is_own(const Core& core, GmStamp stamp) { return stamp.core == core.index && stamp.epoch >= core.first_epoch; }

bool is_settled(const Core& core, GmStamp stamp) {
    return stamp.epoch <= machine->rendezvous.settled[stamp.core] ||
           (stamp.core < core.acquired.size() && stamp.epoch <= core.acquired[stamp.core]);
}

GmBuffer& gm_buffer_of(GmRef ref, const char* call) {
    GmBuffer* nearest = nullptr;
    uint64_t least = kFarthestBytes;
    for (GmBuffer* buffer : machine->arguments) {
        const uint64_t past = uint64_t(ref.base - buffer->data);
        if (past <= buffer->bytes) return *buffer;
        const uint64_t distance = ref.base < buffer->data ? -past : past - buffer->bytes;
        if (distance < least) least = distance, nearest = buffer;
    }
    // A base beyond its buffer is usually an offset too large, so the buffer before it is the one that was meant.
    for (GmBuffer* buffer : machine->arguments) {
        if (nearest && nearest->data > ref.base && buffer->data < ref.base &&
            uint64_t(nearest->data - ref.base) > kLineBytes &&
            uint64_t(ref.base - buffer->data) < 2 * buffer->bytes + machine->kGuardBytes) {
            return *buffer;
        }
    }
    if (nearest && reinterpret_cast<uintptr_t>(ref.base) > kFarthestBytes / 16) return *nearest;
    report({"unassigned_tensor"}, "%s is given a GlobalTensor that is null or does not point into any argument", call);
    stop();
}

bool check_gm_range(const GmBuffer& buffer, const char* call, const uint8_t* pointer, uint64_t bytes, bool writes) {
    const int64_t offset = pointer - buffer.data;
    const bool inside = offset >= 0 && uint64_t(offset) + bytes <= buffer.bytes;
    if (!inside) {
        report({writes ? "gm_write_out_of_bounds" : "gm_read_out_of_bounds", {0, buffer.index}},
               "%s in block %u %s bytes %ld to %ld of {buffer}, which holds %lu B", call, running->block,
               writes ? "writes" : "reads", offset, offset + int64_t(bytes), buffer.bytes);
    }
    if (writes && buffer.is_input) {
        report({"input_write", {0, buffer.index}}, "%s writes to {buffer}, which is an input", call);
        machine->unprotect_inputs();
    }
    return inside;
}

__attribute__((noinline)) void access_gm(Core& core, GmBuffer& buffer, uint64_t begin, uint64_t end, GmStamp::Kind kind,
                                         bool writes) {
    const Access access{core, buffer, kind, writes};
    const bool is_atomic = kind == GmStamp::kAtomicStore;
    struct Piece {
        uint64_t stamp, begin, end;
    };
    static std::vector<Piece> shared, covered;
    shared.clear();
    covered.clear();
    GmStamp stamp{core.order.epoch(), uint8_t(core.index), core.site, kind, false};
    if (stamp.epoch > GmStamp::kLastEpoch) {
        report({"timeout"}, "one core has passed the simulator's limit of %u flags and barriers", GmStamp::kLastEpoch);
        stop();
    }

    buffer.writes->for_each(begin, end, [&](uint64_t packed, uint64_t from, uint64_t to) {
        const GmStamp earlier = GmStamp::unpack(packed);
        if (is_atomic && earlier.kind == GmStamp::kAtomicStore) {
            if (access.is_concurrent(earlier)) shared.push_back({packed, from, to});
            return;
        }
        access.require_order(earlier, true, from);
        if (earlier.kind == GmStamp::kScalar) access.require_flushed(earlier, from);
        // Another core's atomic update still has to be ordered after this plain store, as it would after a read.
        if (is_atomic && earlier.epoch > machine->rendezvous.settled[earlier.core])
            covered.push_back({packed, from, to});
    });
    buffer.reads->for_each(begin, end, [&](uint64_t packed, uint64_t from, uint64_t to) {
        const GmStamp earlier = GmStamp::unpack(packed);
        if (writes) return access.require_order(earlier, false, from);
        if (access.is_concurrent(earlier)) shared.push_back({packed, from, to});
        // A scalar read ends at once, so an unfinished load remains the one to wait for.
        if (kind == GmStamp::kScalar && earlier.kind == GmStamp::kLoad && is_own(core, earlier) && !earlier.shared) {
            covered.push_back({packed, from, to});
        }
    });

    RunMap& own = writes ? *buffer.writes : *buffer.reads;
    if (shared.size() == 1 && shared[0].begin == begin && shared[0].end == end) {
        if (!(shared[0].stamp & 1)) own.assign(begin, end, shared[0].stamp | 1);
        return;
    }
    own.assign(begin, end, stamp.pack());
    for (const Piece& piece : shared) own.assign(piece.begin, piece.end, piece.stamp | 1);
    for (const Piece& piece : covered) buffer.reads->assign(piece.begin, piece.end, piece.stamp);
}

}  // namespace wbsim
