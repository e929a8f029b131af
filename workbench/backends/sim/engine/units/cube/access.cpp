#include "units/cube/access.h"

#include "units/copy.h"

namespace wbsim::cube {
namespace {

// The page on architecture 2201, in the docs on hardware limits.
constexpr uint32_t alignment_in(Memory memory) {
    switch (memory) {
        case kL0a:
        case kL0b:
            return kFractalBytes;
        case kL0c:
        case kBias:
            return 64;
        case kFixbuf:
            return 128;
        default:
            return kBlockBytes;
    }
}

// The transfer that was issued last takes at least this long.
void pace_transfer(Core& core, double cycles) {
    Record& record = core.ring.records[core.ring.size - 1];
    record.flags |= Record::kPaced;
    record.least_cycles = float(cycles);
}

}  // namespace

bool Stretches::overlaps() {
    std::sort(all_.begin(), all_.end(), [](One a, One b) { return a.begin < b.begin; });
    return std::adjacent_find(all_.begin(), all_.end(), [](One a, One b) { return a.end > b.begin; }) != all_.end();
}

Core* enter(Site site, const char* call) {
    Core& core = at(site);
    if (!core.cube) return skip_call(core, call), nullptr;
    core.scalar_cycles += core.chip.call_cycles;
    return &core;
}

uint8_t* touch(Core& core, const char* call, Pipe pipe, Memory where, LocalRef ref, const Stretches& stretches,
               bool writes, uint32_t alignment) {
    int64_t begin = 0, end = 0;
    for (const Stretches::One& one : stretches.all()) begin = std::min(begin, one.begin), end = std::max(end, one.end);
    if (begin < -int64_t(ref.address)) {
        report({"crash", name_of(core, ref)}, "%s passes the start of %s, which faults the core", call,
               kMemoryPaths[where].name);
        stop();
    }
    // Whole fractals are moved, so a load may well carry nothing but padding.
    check_operand(core, where, call, ref, uint64_t(end), alignment ? alignment : alignment_in(where), writes,
                  where == kL1 && pipe == kMte1);
    for (const auto& one : stretches.all())
        check_hazards(core, where, pipe, ref, uint32_t(ref.address + one.begin), uint32_t(ref.address + one.end),
                      writes);
    for (const auto& one : stretches.all())
        mark_access(core, where, pipe, uint32_t(ref.address + one.begin), uint32_t(ref.address + one.end), writes);
    if (where == kL0a && writes) {
        auto& padded = core.cube->padded_transposes;
        padded.erase(std::remove(padded.begin(), padded.end(), ref.address), padded.end());
    }
    return core.memories[where].data() + ref.address;
}

Memory target_of(Core& core, const char* call, LocalRef dst, std::initializer_list<Memory> allowed) {
    const Memory where = Core::memory_of(dst.buffer);
    if (std::find(allowed.begin(), allowed.end(), where) != allowed.end()) return where;
    if (!dst.buffer) return *allowed.begin();  // the check of the operand reports it
    report({"parameter_range", name_of(core, dst)}, "%s has no path to {buffer}, which is in %s", call,
           kMemoryPaths[where].name);
    stop();
}

void require_at_most(const char* call, const char* field, uint64_t value, uint64_t most) {
    if (value > most) report({"parameter_range"}, "%s has %s = %lu, and the limit is %lu", call, field, value, most);
}

uint64_t setting_of(Core& core, Setting which, const char* call, const char* setter) {
    if (const std::optional<uint64_t> value = (*core.cube)[which]) return *value;
    report({"register_unset"}, "%s uses what %s sets, and this block has not called it", call, setter);
    stop();
}

void refuse(const char* what) {
    report({"unsupported_call"}, "%s is not simulated", what);
    stop();
}

void report_missing(const char* what) {
    report({"unsupported_on_chip"}, "%s is an empty stub on this chip, and moves nothing", what);
}

void time_work(Core& core, Pipe pipe, Work work, double cycles, double latency_cycles) {
    Record& record = emit(core, Record::kCompute, pipe);
    record.op = Op(work);
    record.compute = {float(cycles), float(latency_cycles)};
}

void time_load(Core& core, Work work, Memory target, uint64_t fractals) {
    const Chip& chip = core.chip;
    const double each = target == kL0b ? chip.l0b_fractal_cycles : chip.l0a_fractal_cycles;
    ++core.tally.cube_instructions[int(work)];
    time_work(core, target == kL1 ? kMte2 : kMte1, work, chip.cube_issue_cycles + each * double(fractals),
              chip.l0_load_latency_cycles);
}

void move_rows(Core& core, const char* call, Pipe pipe, Type type, Global first, uint32_t rows, uint32_t row_bytes,
               uint64_t pitch, uint8_t* local) {
    CopyCall copy{};
    copy.pipe = pipe;
    copy.type = type;
    copy.element_bytes = uint8_t(bytes_of(type));
    copy.bypass_l2 = first.bypass_l2;
    copy.bursts = rows;
    copy.burst_bytes = row_bytes;
    copy.gm_gap_bytes = pitch - row_bytes;
    copy.gm = first.ref;
    make_room(core);
    move_cube_bursts(core, copy, call, local, row_bytes);
    if (pipe == kFix) {
        const double sums = double(rows) * row_bytes / bytes_of(type);
        pace_transfer(core, sums / (kLines * kLines) * core.chip.fixpipe_gm_fractal_cycles);
    }
}

void time_as_nz(Core& core, uint32_t rows, uint32_t row_bytes) {
    Record& record = core.ring.records[core.ring.size - 1];
    Record::Transfer& transfer = record.transfer;
    // Each row is a burst of its own, even where they lie together.
    transfer.bursts = rows, transfer.burst_bytes = row_bytes;
    record.flags |= Record::kToNz;
    if ((transfer.address | transfer.pitch_bytes) % kBlockBytes == 0) return;
    uint32_t odd_rows = 0;
    for (uint32_t row = 0; row < rows; ++row)
        odd_rows += (transfer.address + row * transfer.pitch_bytes) % kBlockBytes != 0;
    pace_transfer(core, double(odd_rows * divide_up(row_bytes, kBlockBytes)) * core.chip.nz_odd_block_cycles);
}

void set(Setting which, uint64_t value, Site site) {
    Core& core = at(site);
    if (!core.cube) return skip_call(core, "A setting of the cube");
    core.scalar_cycles += core.chip.flag_cycles;
    if (which == Setting::kBoundary && is_newer(core)) return report_missing("SetLoadDataBoundary");
    if (which == Setting::kBoundary && value && value < 1024)
        report({"parameter_range"}, "SetLoadDataBoundary is given %lu B, and takes 0 or at least 1024", value);
    (*core.cube)[which] = value;
}

}  // namespace wbsim::cube
