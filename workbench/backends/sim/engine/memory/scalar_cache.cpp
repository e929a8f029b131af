#include "memory/scalar_cache.h"

#include <utility>

#include "checks/gm_races.h"
#include "checks/values.h"
#include "machine/call.h"
#include "memory/global_memory.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

constexpr uint32_t kLineSize = ScalarCache::kLineSize;

void time_line(Core& core, uint64_t address, bool stores) {
    make_room(core);
    Record& record = emit(core, Record::kTransfer, kS);
    record.flags = stores ? Record::kStore : 0;
    record.transfer = {address, 0, kLineSize, 1};
    emit(core, Record::kDrain, kS);
}

// Calls visit(stamp, first byte in the line, length) for the latest plain and atomic writes.
template <class Visit>
void for_each_write(const GmBuffer& buffer, uint64_t offset, uint32_t bytes, Visit visit) {
    const auto in_line = [&](GmStamp stamp, uint64_t from, uint64_t to) {
        visit(stamp, uint32_t(from - offset), uint32_t(to - from));
    };
    const SharedRuns& atomics = buffer.writes->atomics;
    buffer.writes->plain.for_each(offset, offset + bytes, in_line);
    atomics.latest.for_each(offset, offset + bytes, [&](GmStamp stamp, uint64_t from, uint64_t to) {
        in_line(stamp, from, to);
        if (stamp.has_rival) atomics.rivals.for_each(from, to, in_line);
    });
}

// Writing a line back also writes the bytes that this core never changed, over whatever others have put there.
void check_write_back(Core& core, const ScalarCache::Line& line, uint64_t offset, uint32_t bytes) {
    const GmBuffer& buffer = *line.buffer;
    GmStamp stamp{core.order.epoch(), uint8_t(core.index), line.written_at, kS};
    uint64_t blamed = line.dirty;
    const auto blame = [&](auto is_undone) {
        for_each_write(buffer, offset, bytes, [&](GmStamp other, uint32_t first, uint32_t length) {
            const uint64_t clean = low_bits(length) << first & ~blamed;
            if (!clean || !is_undone(other, first, length)) return;
            report_line_conflict(buffer, offset + uint32_t(__builtin_ctzll(clean)), stamp, other);
            blamed |= clean;
        });
    };
    // First the writes that nothing orders, then those that are ordered before now but not before the fill.
    blame([&](GmStamp other, uint32_t, uint32_t) { return is_concurrent(core, other); });
    blame([&](GmStamp, uint32_t first, uint32_t length) {
        return low_bits(length) << first & line.unsure & ~blamed ||
               std::memcmp(buffer.data + offset + first, line.as_filled + first, length) != 0;
    });
    // Writes that come later in the simulation may come earlier on the device.
    RunMap& write_backs = buffer.writes->write_backs;
    for (uint32_t first = 0, last; first < bytes; first = last) {
        const bool is_dirty = line.dirty >> first & 1;
        const uint64_t others = (is_dirty ? ~line.dirty : line.dirty) >> first;
        last = others ? std::min(bytes, first + uint32_t(__builtin_ctzll(others))) : bytes;
        stamp.pipe = is_dirty ? kS : kMte3;
        write_backs.assign(offset + first, offset + last, stamp);
    }
    write_backs.phase = core.rendezvous.phase();
}

uint8_t* garbage() {
    alignas(kLineSize) static uint8_t bytes[kLineSize];
    return static_cast<uint8_t*>(std::memset(bytes, kPoison, sizeof bytes));
}

uint8_t* element_bytes(Core& core, const char* call, GmRef ref, uint32_t bytes, bool writes) {
    if (uintptr_t(ref.pointer) % bytes == 0) return cached_bytes(core, call, ref, bytes, writes);
    const GmBuffer& buffer = core.gm.buffer_of(ref, call);
    report({"misaligned", {0, buffer.index}}, "%s of %u B at byte offset %ld of {buffer}", call, bytes,
           ref.pointer - buffer.data);
    return garbage();
}

// Such accesses are how cores signal each other, so they are checked for bounds and not for races.
bool reach_past_cache(Core& core, const char* call, GmRef ref, uint32_t bytes, bool writes) {
    GmBuffer& buffer = core.gm.buffer_of(ref, call);
    if (!core.gm.check_range(buffer, call, ref.pointer, bytes, writes)) return false;
    time_line(core, buffer.address_of(ref.pointer) / kLineSize * kLineSize, writes);
    core.fibre.yield();
    if (!core.has_values) follow_scalar(buffer, call, ref.pointer, bytes, writes);
    return true;
}

}  // namespace

void report_line_conflict(const GmBuffer& buffer, uint64_t offset, GmStamp dirtied, GmStamp other) {
    running->findings.add(
        dirtied.site, {"cache_line_conflict", {0, buffer.index}, other.site},
        "a scalar write on core %u dirties the 64 B line at byte %lu of {buffer}, and writing it back can undo what "
        "core %u writes to byte %lu at {other}",
        dirtied.core, offset - offset % kLineSize, other.core, offset);
}

ScalarCache::Line& ScalarCache::fetch(Core& core, GmBuffer& buffer, uint64_t offset) {
    const uint64_t start = offset - offset % kLineSize, address = buffer.address + start;
    if (Line* hit = find(address)) return *hit;
    const uint32_t set = address / kLineSize % kSets;
    used_sets_[set / 64] |= uint64_t(1) << set % 64;
    Line& line = lines_[set * kWays + next_way_[set]++ % kWays];
    evict(core, line, kReplaced);
    time_line(core, address, false);
    line.tag = address / kLineSize + 1;
    line.buffer = &buffer;
    line.filled_at = core.site;
    const uint32_t bytes = uint32_t(std::min<uint64_t>(kLineSize, buffer.bytes - start));
    std::memcpy(line.data, buffer.data + start, bytes);
    if (buffer.is_input) return line;
    std::memcpy(line.as_filled, line.data, kLineSize);
    line.unsure = 0;
    for_each_write(buffer, start, bytes, [&](GmStamp other, uint32_t first, uint32_t length) {
        if (is_concurrent(core, other)) line.unsure |= low_bits(length) << first;
    });
    return line;
}

void ScalarCache::evict(Core& core, Line& line, Cause cause) {
    if (line.tag && line.dirty) {
        const uint64_t address = (line.tag - 1) * kLineSize, offset = address - line.buffer->address;
        const uint32_t bytes = uint32_t(std::min<uint64_t>(kLineSize, line.buffer->bytes - offset));
        if (cause != kBlockEnded) time_line(core, address, true);
        if (!line.buffer->is_input) check_write_back(core, line, offset, bytes);
        if (cause == kFlushed) core.polling.note_flag(core, line.buffer->data + offset, bytes, kS);
        std::memcpy(line.buffer->data + offset, line.data, bytes);
    }
    line.tag = line.dirty = 0;
}

void ScalarCache::flush_line(Core& core, uint64_t address) {
    if (Line* line = find(address)) evict(core, *line, kFlushed);
}

void ScalarCache::flush_all(Core& core, bool is_asked) {
    for (uint32_t set = 0; set < kSets; ++set) {
        if (!(used_sets_[set / 64] >> set % 64 & 1)) continue;
        for (uint32_t way = 0; way < kWays; ++way)
            evict(core, lines_[set * kWays + way], is_asked ? kFlushed : kBlockEnded);
    }
    std::memset(used_sets_, 0, sizeof used_sets_);
    stack_lines_.clear();
}

uint32_t ScalarCache::fetch_stack(uintptr_t address, uint64_t bytes) {
    stack_lines_.resize(kSets * kWays);
    uint32_t misses = 0;
    for (uintptr_t line = address / kLineSize; line * kLineSize < address + bytes; ++line)
        misses += std::exchange(stack_lines_[line % (kSets * kWays)], line) != line;
    return misses;
}

// Each miss is timed as a load that hits L2.
void touch_stack(const void* address, uint64_t bytes) {
    if (!running) return;  // a constructor of a global
    Core& core = *running;
    const double miss_ns = core.chip.transfer_issue_ns + core.chip.load_latency_ns + core.chip.gm_miss_ns;
    core.scalar_cycles += core.cache.fetch_stack(uintptr_t(address), bytes) * miss_ns * core.chip.clock_mhz / 1e3;
}

uint8_t* cached_bytes(Core& core, const char* call, GmRef ref, uint32_t bytes, bool writes) {
    GmBuffer& buffer = core.gm.buffer_of(ref, call);
    // The device's compiler keeps a tiling's fields in registers, where the host's reads them again after every call.
    if (!buffer.is_tiling) core.scalar_cycles += core.chip.gm_hit_cycles;
    if (!core.gm.check_range(buffer, call, ref.pointer, bytes, writes)) return garbage();
    const uint64_t offset = uint64_t(ref.pointer - buffer.data);
    const uint32_t start = offset % kLineSize;
    const bool is_fresh = !writes && !buffer.is_input && !core.cache.holds(buffer.address + offset);
    const bool polls = is_fresh ? core.polling.polls(core, ref.pointer) : !writes && core.sites[core.site].polls;
    const bool is_clean = buffer.is_input || (!polls && access_gm(core, buffer, offset, offset + bytes, kS,
                                                                  writes ? GmUse::kWrite : GmUse::kRead));
    if (!core.has_values) follow_scalar(buffer, call, ref.pointer, bytes, writes);
    if (start + bytes > kLineSize) {  // the host's compiler has joined two accesses
        core.cache.flush_line(core, buffer.address + offset);
        core.cache.flush_line(core, buffer.address + offset + bytes - 1);
        return ref.pointer;
    }
    ScalarCache::Line& line = core.cache.fetch(core, buffer, offset);
    if (writes) {
        line.dirty |= low_bits(bytes) << start;
        line.written_at = core.site;
    } else if (is_fresh && !is_clean) {
        polls ? Polling::acquire(core, ref.pointer - start, kLineSize)
              : core.polling.show_old_value(core, ref.pointer, bytes, line.data + start);
    } else if (!buffer.is_input && is_clean && !(line.dirty >> start & 1) &&
               (line.unsure >> start & low_bits(bytes) || std::memcmp(line.data + start, ref.pointer, bytes) != 0)) {
        report(
            {"stale_cache", {0, buffer.index}, line.filled_at},
            "%s in block %u can return an old value of byte %lu of {buffer}, from the line that it cached at {other}",
            call, core.task.block, offset);
    }
    return line.data + start;
}

uint64_t gm_read(GmRef ref, uint32_t bytes, Site site) {
    uint64_t value = 0;
    std::memcpy(&value, element_bytes(at(site), "GetValue", ref, bytes, false), bytes);
    return value;
}

void gm_write(GmRef ref, Type type, uint32_t bytes, uint64_t value, Site site) {
    std::memcpy(element_bytes(at(site), "SetValue", ref, bytes, true), &value, bytes);
    GmBuffer& buffer = running->gm.buffer_of(ref, "SetValue");
    if (const uint64_t offset = uint64_t(ref.pointer - buffer.data); offset < buffer.bytes)
        buffer.note_store(type, offset, offset + bytes);
}

void read_tiling(void* into, const void* tiling, uint64_t bytes, Site site) {
    Core& core = at(site);
    auto* pointer = static_cast<uint8_t*>(const_cast<void*>(tiling));
    GmBuffer& buffer = core.gm.buffer_of({pointer, pointer}, "GET_TILING_DATA");
    if (!core.gm.check_range(buffer, "GET_TILING_DATA", pointer, bytes, false)) stop();
    if (!core.has_values) require_values(buffer, "GET_TILING_DATA", pointer, bytes);
    const uint64_t offset = uint64_t(pointer - buffer.data);
    for (uint64_t done = 0; done < bytes; done += kLineSize) core.cache.fetch(core, buffer, offset + done);
    std::memcpy(into, tiling, bytes);
}

void preload_line(GmRef ref, Site site) {
    Core& core = at(site);
    GmBuffer& buffer = core.gm.buffer_of(ref, "DataCachePreload");
    if (const uint64_t offset = uint64_t(ref.pointer - buffer.data); offset < buffer.bytes)
        core.cache.fetch(core, buffer, offset);
}

uint64_t read_past_cache(GmRef ref, uint32_t bytes, Site site) {
    Core& core = at(site);
    uint64_t value = low_bits(8 * bytes);
    if (!reach_past_cache(core, "ReadGmByPassDCache", ref, bytes, false)) return value;
    std::memcpy(&value, ref.pointer, bytes);
    core.rendezvous.acquire(core, ref.pointer, INT32_MAX);
    return value;
}

void write_past_cache(GmRef ref, uint32_t bytes, uint64_t value, Site site) {
    Core& core = at(site);
    if (!reach_past_cache(core, "WriteGmByPassDCache", ref, bytes, true)) return;
    std::memcpy(ref.pointer, &value, bytes);
    core.order.signal(kS);
    core.rendezvous.add(core, ref.pointer);
}

void* update_past_cache(GmRef ref, uint32_t bytes, Site site) {
    Core& core = at(site);
    static uint64_t garbage;
    if (!core.has_values) refuse_computed("A scalar atomic", "the value in GM");
    if (!reach_past_cache(core, "A scalar atomic", ref, bytes, true)) return &(garbage = ~uint64_t(0));
    core.rendezvous.acquire(core, ref.pointer, INT32_MAX);
    core.order.signal(kS);
    core.rendezvous.add(core, ref.pointer);
    return ref.pointer;
}

void flush_scalar_cache(GmRef ref, bool entire, Site site) {
    Core& core = at(site);
    core.scalar_cycles += core.chip.gm_hit_cycles;
    if (entire) return core.cache.flush_all(core, true);
    core.cache.flush_line(core, core.gm.buffer_of(ref, "DataCacheCleanAndInvalid").address_of(ref.pointer));
}

}  // namespace wbsim
