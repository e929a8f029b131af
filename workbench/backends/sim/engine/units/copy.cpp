// Transfers between GM and a local memory.
#include "units/copy.h"

#include "checks/gm_races.h"
#include "checks/local_access.h"
#include "checks/values.h"
#include "machine/call.h"
#include "memory/global_memory.h"
#include "units/vector/footprint.h"
#include "units/vector/primitives.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

constexpr uint32_t kMostBurstBytes = (1u << 21) - 1;

void check_atomic(const Core& core, const CopyCall& call, const GmBuffer& buffer) {
    const Type set = core.atomic.type;
    // Unsigned tensors add as the signed type of their width does.
    const bool is_unsigned_twin =
        core.atomic.mode == Atomic::kAdd && !is_real(set) && !is_real(call.type) && bytes_of(set) == call.element_bytes;
    if (set == call.type || is_unsigned_twin || call.type == Type::kOther) return;
    report({"atomic_type_mismatch", {0, buffer.index}, core.atomic.set_at},
           "this copy of %s to {buffer} is combined as %s, by the atomic mode set at {other}", name_of(call.type),
           name_of(set));
}

void check_cleared(const GmBuffer& buffer, uint64_t begin, uint64_t end) {
    // The bytes are looked at first, because that is quick, and shows what raw pointers have written.
    if (!buffer.unknown || !buffer.unknown->has_any(begin, end)) {
        const uint8_t first = buffer.data[begin];
        if ((first != kPoison && first != kIntegerPoison) || buffer.data[end - 1] != first) return;
    }
    if (buffer.writes->plain.has_any(begin, end) || buffer.writes->atomics.latest.has_any(begin, end)) return;
    report({"uninitialised_read", {0, buffer.index}},
           "this atomic copy combines with bytes %lu to %lu of {buffer}, which nothing has written", begin, end);
}

// The 950 takes isPad as the enable_constant_pad of asc_copy_gm2ub_align.
bool pads_with_first(const Core& core, const CopyCall& call) {
    return !call.left_padding && !call.right_padding && !(call.fill_padding && core.chip.architecture.pads_any_rest);
}

// Fills the rest of a burst's blocks, as DataCopyPad does.
void pad(Core& core, const CopyCall& call, uint8_t* burst, uint32_t left_bytes, uint32_t total_bytes) {
    const uint32_t size = call.element_bytes;
    uint64_t value = core.registers[Register::kPadValue];
    if (pads_with_first(core, call)) std::memcpy(&value, burst, std::min(size, 8u));
    const auto* pattern = reinterpret_cast<const uint8_t*>(&value);
    const uint32_t mask = std::min(size, 8u) - 1;
    for (uint32_t i = 0; i < left_bytes; ++i) burst[i] = pattern[i & mask];
    for (uint32_t i = left_bytes + call.burst_bytes; i < total_bytes; ++i) burst[i] = pattern[i & mask];
}

__attribute__((noinline)) void follow_padding(Core& core, const CopyCall& call, uint32_t burst, uint32_t left_bytes,
                                              uint32_t total_bytes) {
    const bool is_unknown = pads_with_first(core, call) && core.unknown.has_any(burst, burst + call.element_bytes);
    core.unknown.set(burst, burst + left_bytes, is_unknown);
    core.unknown.set(burst + left_bytes + call.burst_bytes, burst + total_bytes, is_unknown);
}

// Moves the part of a burst that lies inside the buffer. Outside it, reads give garbage and writes are lost.
void move_burst(Core& core, const CopyCall& call, GmBuffer& buffer, int64_t offset, uint8_t* local, GmUse use) {
    const int64_t begin = std::max<int64_t>(offset, 0),
                  end = std::min<int64_t>(offset + call.burst_bytes, int64_t(buffer.bytes));
    if (use == GmUse::kRead && end - begin < call.burst_bytes) std::memset(local, kPoison, call.burst_bytes);
    if (begin >= end) return;
    if (use == GmUse::kAtomic && buffer.is_poisoned) check_cleared(buffer, uint64_t(begin), uint64_t(end));
    uint8_t* gm = buffer.data + begin;
    local += begin - offset;
    const uint32_t bytes = uint32_t(end - begin);
    // A short copy of integers may set a flag for other cores, or look at theirs.
    const bool is_words = !buffer.is_input && !is_real(call.type);
    const bool may_look = is_words && use == GmUse::kRead && bytes <= Polling::kMostLookBytes;
    const bool polls = may_look && core.polling.polls(core, gm);
    const uint8_t* stored = use == GmUse::kWrite && core.has_values ? local : nullptr;
    const bool is_clean =
        buffer.is_input || (!polls && access_gm(core, buffer, uint64_t(begin), uint64_t(end), call.pipe, use, stored));
    if (use != GmUse::kRead) buffer.note_store(call.type, uint64_t(begin), uint64_t(end));
    if (is_words && use != GmUse::kRead && call.bursts == 1 && bytes <= Polling::kMostFlagBytes)
        core.polling.note_flag(core, gm, bytes, call.pipe);
    if (!core.has_values) {
        use == GmUse::kRead ? load_known(core, buffer, uint64_t(begin), uint64_t(end), local)
                            : store_known(core, buffer, uint64_t(begin), uint64_t(end), local);
    } else if (use == GmUse::kRead) {
        // A debug build does not show what a raw pointer reads. NDDMA fetches into a buffer of its own.
        const bool can_wait = buffer.is_input && bytes <= LateLoads::kMostBytes && bytes % kBlockBytes == 0 &&
                              !call.left_padding && !call.right_padding && bytes == call.burst_bytes && !core.cube &&
                              !core.ub().buffers.pointers_taken && core.is_near_ub(local);
        can_wait ? core.late_loads.add(core.ub().data(), uint32_t(local - core.ub().data()), gm, uint32_t(bytes))
                 : void(std::memcpy(local, gm, bytes));
    } else if (use == GmUse::kWrite) {
        std::memcpy(gm, local, bytes);
    } else {
        combine_atomically(core.atomic.mode, core.atomic.type, gm, local, bytes / bytes_of(core.atomic.type));
    }
    if (may_look && !is_clean)
        polls ? Polling::acquire(core, gm, bytes) : core.polling.show_old_value(core, gm, bytes, local);
}

// Where each copy starts at the end of the last, the host can fetch the next one's bytes meanwhile.
void prefetch(Core& core, const CopyCall& call) {
    const uint8_t* end = call.gm.pointer + call.burst_bytes;
    if (std::exchange(core.copied_to[call.pipe == kMte2], end) != call.gm.pointer) return;
    for (uint32_t byte = 0; byte < std::min(call.burst_bytes, LateLoads::kMostBytes); byte += 64)
        __builtin_prefetch(end + byte);
}

void time_copy(Core& core, const CopyCall& call, const GmBuffer& buffer, bool inside, GmUse use) {
    const uint64_t bytes = uint64_t(call.bursts) * call.burst_bytes;
    (use == GmUse::kRead ? core.tally.read_bytes : core.tally.written_bytes) += bytes;
    ++(use == GmUse::kRead ? core.tally.loads : use == GmUse::kWrite ? core.tally.stores : core.tally.atomic_stores);
    SiteUse& line = core.sites[core.site];
    ++line.transfers;
    line.transfer_bytes += bytes;

    Record& record = emit(core, Record::kTransfer, call.pipe);
    record.flags = (use != GmUse::kRead ? Record::kStore : 0) | (use == GmUse::kAtomic ? Record::kAtomic : 0) |
                   (call.bypass_l2 || !inside ? Record::kBypass : 0) |
                   (is_supposed(core, WhatIf::kWholeTransfers) ? Record::kCoalesced : 0);
    record.transfer = {buffer.address_of(call.gm.pointer), call.burst_bytes + call.gm_gap_bytes, call.burst_bytes,
                       call.bursts};
    if (call.gm_gap_bytes == 0) record.transfer.burst_bytes = uint32_t(bytes), record.transfer.bursts = 1;
}

}  // namespace

void check_parameters(const CopyCall& call, const char* name) {
    if (call.bursts > kMostBursts)
        report({"parameter_range"}, "%s has a blockCount of %u, and the limit is %u", name, call.bursts, kMostBursts);
    if (!call.is_pad) return;
    if (call.burst_bytes > kMostBurstBytes || call.burst_bytes % call.element_bytes) {
        report({"parameter_range"}, "%s has a blockLen of %u B, which must be whole elements and at most %u", name,
               call.burst_bytes, kMostBurstBytes);
    }
    if (std::max(call.left_padding, call.right_padding) * call.element_bytes > int(kBlockBytes)) {
        report({"parameter_range"}, "%s pads by %u and %u elements, and each side may be at most 32 B", name,
               call.left_padding, call.right_padding);
    }
    if (call.element_bytes == 8 && call.fill_padding && call.padding_value) {
        report({"parameter_range"}, "%s can pad a 64-bit type only with 0", name);
    }
}

WB_HOT void copy(const CopyCall& call, Site site) {
    prefetch(*running, call);
    if (Core::memory_of(call.local.buffer) != kUb) return cube::copy_blocks(call, site);
    if (call.is_compact || running->loop_modes[call.pipe == kMte2].is_on) return copy_nested(call, site);
    Core& core = at(site);
    if (core.cube) return skip_call(core, "DataCopy of UB");
    const char* name = call.is_pad ? "DataCopyPad" : "DataCopy";
    const bool loads = call.pipe == kMte2;
    core.scalar_cycles += core.chip.call_cycles;
    if (call.is_pad && !core.chip.architecture.copy_pad) {
        return report({"unsupported_on_chip"}, "DataCopyPad is an empty stub on this chip, and copies nothing");
    }
    // The value stays in a register, where a later copy without isPad finds it.
    if (call.fill_padding) core.registers[Register::kPadValue] = call.padding_value;
    if (call.bursts == 0 || call.burst_bytes == 0) return;
    check_parameters(call, name);

    const uint32_t left_bytes = call.left_padding * call.element_bytes;
    const uint64_t padded =
        round_up(uint64_t(call.burst_bytes) + left_bytes + call.right_padding * call.element_bytes, kBlockBytes);
    const uint64_t local_pitch = padded + call.local_gap_blocks * kBlockBytes,
                   gm_pitch = call.burst_bytes + call.gm_gap_bytes;
    const uint64_t local_touched = loads ? padded : call.burst_bytes, later = call.bursts - 1;
    constexpr Memory where = kUb;
    check_operand(core, where, name, call.local, later * local_pitch + local_touched, kBlockBytes, loads);

    GmBuffer& buffer = core.gm.buffer_of(call.gm, name);
    const int64_t offset = call.gm.pointer - buffer.data;
    const bool inside = core.gm.check_range(buffer, name, call.gm.pointer, later * gm_pitch + call.burst_bytes, !loads);
    if (!call.is_pad && offset & (call.element_bytes - 1)) {
        report({"misaligned", {0, buffer.index}}, "DataCopy starts at byte offset %ld of {buffer}, inside an element",
               offset);
    }
    const GmUse use = loads ? GmUse::kRead : core.atomic.mode == Atomic::kNone ? GmUse::kWrite : GmUse::kAtomic;
    if (use == GmUse::kAtomic) check_atomic(core, call, buffer);

    const bool is_dense = local_pitch == local_touched;
    for (uint32_t burst = 0; burst < (is_dense ? 1 : call.bursts); ++burst) {
        const uint32_t begin = uint32_t(call.local.address + burst * local_pitch);
        const uint32_t end = uint32_t(begin + local_touched * (is_dense ? call.bursts : 1));
        check_hazards(core, where, call.pipe, call.local, begin, end, loads);
        mark_access(core, where, call.pipe, begin, end, loads);
    }
    for (uint32_t burst = 0; burst < call.bursts; ++burst) {
        uint8_t* local = core.memories[where].data() + call.local.address + burst * local_pitch;
        move_burst(core, call, buffer, offset + int64_t(burst * gm_pitch), local + left_bytes, use);
        if (!loads || padded == call.burst_bytes) continue;
        pad(core, call, local, left_bytes, uint32_t(padded));
        if (!core.has_values)
            follow_padding(core, call, uint32_t(local - core.ub().data()), left_bytes, uint32_t(padded));
    }
    if (!loads) core.last_store = {core.order.epoch(), core.site};
    time_copy(core, call, buffer, inside, use);
}

void move_bursts(Core& core, const CopyCall& call, const char* name, uint8_t* local, uint64_t local_pitch) {
    const bool loads = call.pipe == kMte2;
    GmBuffer& buffer = core.gm.buffer_of(call.gm, name);
    const uint64_t gm_pitch = call.burst_bytes + call.gm_gap_bytes;
    const bool inside =
        core.gm.check_range(buffer, name, call.gm.pointer, (call.bursts - 1) * gm_pitch + call.burst_bytes, !loads);
    const GmUse use = loads ? GmUse::kRead : core.atomic.mode == Atomic::kNone ? GmUse::kWrite : GmUse::kAtomic;
    if (use == GmUse::kAtomic) check_atomic(core, call, buffer);
    const bool has_nothing_to_do = !core.has_values && loads && buffer.is_input && core.cube;
    for (uint32_t burst = 0; burst < call.bursts && !has_nothing_to_do; ++burst) {
        move_burst(core, call, buffer, call.gm.pointer - buffer.data + int64_t(burst * gm_pitch),
                   local + burst * local_pitch, use);
    }
    if (!loads) core.last_store = {core.order.epoch(), core.site, call.pipe};
    time_copy(core, call, buffer, inside, use);
}

void move_cube_bursts(Core& core, const CopyCall& call, const char* name, uint8_t* local, uint64_t local_pitch) {
    move_bursts(core, call, name, local, local_pitch);
    core.ring.records[core.ring.size - 1].flags |= Record::kCube;
}

uint32_t whole_bytes(uint64_t bytes, LocalRef tensor, Site site) {
    const uint64_t blocks = bytes / kBlockBytes;
    if (bytes % kBlockBytes) {
        report({"truncated_copy", name_of(at(site), tensor)},
               "DataCopy of %lu B copies only %lu B: the size is rounded down to a multiple of 32 B", bytes,
               blocks * kBlockBytes);
    }
    if (blocks > UINT16_MAX) report_wrapped(int64_t(blocks), uint16_t(blocks), 16, site);
    return uint16_t(blocks) * kBlockBytes;
}

void set_atomic(Atomic mode, Type type, Site site) {
    Core& core = at(site);
    core.scalar_cycles += core.chip.flag_cycles;
    const Architecture& architecture = core.chip.architecture;
    if (mode != Atomic::kNone &&
        (!(architecture.atomic_types & bit(type)) || (mode != Atomic::kAdd && !architecture.atomic_max))) {
        return report({"unsupported_on_chip"}, "this chip has no atomic %s for %s, so later copies just overwrite",
                      mode == Atomic::kAdd   ? "add"
                      : mode == Atomic::kMax ? "max"
                                             : "min",
                      name_of(type));
    }
    core.atomic = {mode, mode == Atomic::kNone ? core.atomic.type : type, core.site};
}

void set_atomic_type(Type type, Site site) {
    set_atomic(running->atomic.mode, type, site), running->atomic.type = type;
}
void set_atomic_mode(Atomic mode, Site site) { set_atomic(mode, running->atomic.type, site); }

}  // namespace wbsim
