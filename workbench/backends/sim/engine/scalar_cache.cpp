#include "scalar_cache.h"

#include "gm_access.h"
#include "machine.h"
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

// Writing a line back also writes the bytes that this core never changed, over whatever others have put there.
void check_write_back(Core& core, const ScalarCache::Line& line, uint64_t offset, uint32_t bytes) {
    const GmBuffer& buffer = *line.buffer;
    buffer.writes->for_each(offset, offset + bytes, [&](uint64_t packed, uint64_t from, uint64_t to) {
        const GmStamp other = GmStamp::unpack(packed);
        const uint32_t start = uint32_t(from - offset), length = uint32_t(to - from);
        if (!(low_bits(length) << start & ~line.dirty)) return;
        const bool is_changed = std::memcmp(buffer.data + from, line.as_filled + start, length) != 0;
        if (!is_changed && (is_own(core, other) || is_settled(core, other))) return;
        const SiteId site = core.site;
        core.site = line.written_at;
        report({"cache_line_conflict", {0, buffer.index}, other.site},
               "SetValue in block %u dirties the 64 B line at byte %lu of {buffer}, and writing it back can undo what "
               "core %u writes to byte %lu at {other}",
               core.block, offset, other.core, from);
        core.site = site;
    });
}

struct Place {
    GmBuffer* buffer;  // null where the access is out of bounds
    uint64_t offset;
};

Place place_of(Core& core, const char* call, GmRef ref, uint32_t bytes, bool writes) {
    core.scalar_cycles += machine->chip.gm_hit_cycles;
    GmBuffer& buffer = gm_buffer_of(ref, call);
    if (!check_gm_range(buffer, call, ref.pointer, bytes, writes)) return {};
    const uint64_t offset = uint64_t(ref.pointer - buffer.data);
    if (offset % bytes) {
        report({"misaligned", {0, buffer.index}}, "%s of %u B at byte offset %lu of {buffer}", call, bytes, offset);
        return {};
    }
    if (!buffer.is_input) access_gm(core, buffer, offset, offset + bytes, GmStamp::kScalar, writes);
    return {&buffer, offset};
}

}  // namespace

ScalarCache::Line& ScalarCache::fetch(Core& core, GmBuffer& buffer, uint64_t offset) {
    const uint64_t start = offset - offset % kLineSize, address = buffer.address + start;
    if (Line* hit = find(address)) return *hit;
    const uint32_t set = address / kLineSize % kSets;
    used_sets_[set / 64] |= uint64_t(1) << set % 64;
    Line& line = lines_[set * kWays + next_way_[set]++ % kWays];
    evict(core, line, true);
    time_line(core, address, false);
    line.tag = address / kLineSize + 1;
    line.buffer = &buffer;
    line.filled_at = core.site;
    std::memcpy(line.data, buffer.data + start, std::min<uint64_t>(kLineSize, buffer.bytes - start));
    if (!buffer.is_input) std::memcpy(line.as_filled, line.data, kLineSize);
    return line;
}

void ScalarCache::evict(Core& core, Line& line, bool timed) {
    if (line.tag && line.dirty) {
        const uint64_t address = (line.tag - 1) * kLineSize, offset = address - line.buffer->address;
        const uint32_t bytes = uint32_t(std::min<uint64_t>(kLineSize, line.buffer->bytes - offset));
        if (timed) time_line(core, address, true);
        if (!line.buffer->is_input) check_write_back(core, line, offset, bytes);
        std::memcpy(line.buffer->data + offset, line.data, bytes);
    }
    line.tag = line.dirty = 0;
}

void ScalarCache::flush_line(Core& core, uint64_t address) {
    if (Line* line = find(address)) evict(core, *line, true);
}

void ScalarCache::flush_all(Core& core, bool timed) {
    for (uint32_t set = 0; set < kSets; ++set) {
        if (!(used_sets_[set / 64] >> set % 64 & 1)) continue;
        for (uint32_t way = 0; way < kWays; ++way) evict(core, lines_[set * kWays + way], timed);
    }
    std::memset(used_sets_, 0, sizeof used_sets_);
}

uint64_t gm_read(GmRef ref, uint32_t bytes, Site site) {
    Core& core = at(site);
    const auto [buffer, offset] = place_of(core, "GetValue", ref, bytes, false);
    if (!buffer) return low_bits(8 * bytes);
    const ScalarCache::Line& line = core.cache.fetch(core, *buffer, offset);
    const uint32_t start = offset % kLineSize;
    if (!buffer->is_input && !(line.dirty >> start & 1) && std::memcmp(line.data + start, ref.pointer, bytes) != 0) {
        report({"stale_cache", {0, buffer->index}, line.filled_at},
               "GetValue in block %u returns an old value of byte %lu of {buffer}, from the line that it cached at "
               "{other}",
               core.block, offset);
    }
    return load<uint64_t>(line.data + start) & low_bits(8 * bytes);
}

void gm_write(GmRef ref, uint32_t bytes, uint64_t value, Site site) {
    Core& core = at(site);
    const auto [buffer, offset] = place_of(core, "SetValue", ref, bytes, true);
    if (!buffer) return;
    ScalarCache::Line& line = core.cache.fetch(core, *buffer, offset);
    std::memcpy(line.data + offset % kLineSize, &value, bytes);
    line.dirty |= low_bits(bytes) << offset % kLineSize;
    line.written_at = core.site;
}

void read_tiling(void* into, const void* tiling, uint64_t bytes, Site site) {
    Core& core = at(site);
    auto* pointer = static_cast<uint8_t*>(const_cast<void*>(tiling));
    GmBuffer& buffer = gm_buffer_of({pointer, pointer}, "GET_TILING_DATA");
    if (!check_gm_range(buffer, "GET_TILING_DATA", pointer, bytes, false)) stop();
    const uint64_t offset = uint64_t(pointer - buffer.data);
    for (uint64_t done = 0; done < bytes; done += kLineSize) core.cache.fetch(core, buffer, offset + done);
    std::memcpy(into, tiling, bytes);
}

void flush_scalar_cache(GmRef ref, bool entire, Site site) {
    Core& core = at(site);
    core.scalar_cycles += machine->chip.gm_hit_cycles;
    if (entire) return core.cache.flush_all(core, true);
    core.cache.flush_line(core, gm_buffer_of(ref, "DataCacheCleanAndInvalid").address_of(ref.pointer));
}

}  // namespace wbsim
