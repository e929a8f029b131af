// Into L1 and from there into the two small tables, and fills.
#include "units/copy.h"
#include "units/cube/access.h"

namespace wbsim::cube {
namespace {

constexpr uint32_t kScaleBytes = 2048;  // the part of the fixpipe buffer that holds scales

void check_nz_parameters(const NzCall& call) {
    require_at_most("DataCopy", "ndNum", call.matrices, 4095);
    require_at_most("DataCopy", "nValue", call.rows, 16384);
    if (call.row_bytes > kBlockBytes) require_at_most("DataCopy", "dstNzC0Stride", call.dst_strip_pitch, 16384);
    if (call.rows > 1) require_at_most("DataCopy", "dstNzNStride", call.dst_row_pitch, 16384);
}

}  // namespace

void load_as_nz(const NzCall& call, Site site) {
    Core* core = enter(site, "DataCopy into L1");
    if (!core || !call.matrices || !call.rows || !call.row_bytes) return;
    check_nz_parameters(call);
    const uint32_t whole = call.row_bytes / kBlockBytes, rest = call.row_bytes % kBlockBytes, strips = whole + !!rest;
    const auto place = [&](uint64_t matrix, uint64_t strip, uint64_t row) {
        return int64_t(matrix * call.dst_matrix_pitch +
                       (strip * call.dst_strip_pitch + row * call.dst_row_pitch) * kBlockBytes);
    };
    // This comes first, so that wild sizes stop the run before they cost memory.
    check_operand(*core, kL1, "DataCopy", call.dst,
                  uint64_t(place(call.matrices - 1, strips - 1, call.rows - 1)) + kBlockBytes, kBlockBytes, true);

    Stretches written;
    const uint32_t together = call.dst_row_pitch == 1 ? call.rows : 1;
    const bool is_too_much = uint64_t(call.matrices) * strips * call.rows * kBlockBytes > core->memories[kL1].size;
    for (uint32_t matrix = 0; matrix < call.matrices && !is_too_much; ++matrix) {
        for (uint32_t strip = 0; strip < strips; ++strip) {
            for (uint32_t row = 0; row < call.rows; row += together)
                written.add(place(matrix, strip, row), together * kBlockBytes);
        }
    }
    if (is_too_much || written.overlaps()) {
        report({"overlap", name_of(*core, call.dst)},
               "DataCopy writes some blocks of {buffer} twice, in no set order: its strides in L1 are too small");
        if (is_too_much) stop();
    }
    uint8_t* l1 = touch(*core, "DataCopy", kMte2, kL1, call.dst, written, true);

    std::vector<uint8_t>& staged = core->cube->staged;
    staged.resize(size_t(call.rows) * call.row_bytes);
    for (uint32_t matrix = 0; matrix < call.matrices; ++matrix) {
        move_rows(*core, "DataCopy", kMte2, call.type,
                  offset_by(call.source, int64_t(matrix) * call.source_matrix_pitch), call.rows, call.row_bytes,
                  call.source_row_pitch, staged.data());
        time_as_nz(*core, call.rows, call.row_bytes);
        for (uint32_t row = 0; core->has_values && row < call.rows; ++row) {
            const uint8_t* from = staged.data() + size_t(row) * call.row_bytes;
            for (uint32_t strip = 0; strip < whole; ++strip)
                std::memcpy(l1 + place(matrix, strip, row), from + strip * kBlockBytes, kBlockBytes);
            if (!rest) continue;
            std::memset(l1 + place(matrix, whole, row), 0, kBlockBytes);
            std::memcpy(l1 + place(matrix, whole, row), from + whole * kBlockBytes, rest);
        }
    }
}

void copy_blocks(const CopyCall& call, Site site) {
    Core* core = enter(site, "DataCopy of L1");
    if (!core || !call.bursts || !call.burst_bytes) return;
    if (is_newer(*core) && call.pipe != kMte2) return report_missing("DataCopy from L1 to GM");
    if (call.is_pad)
        return is_newer(*core) ? refuse("DataCopyPad into L1") : report_missing("DataCopyPad between GM and L1");
    if (core->loop_modes[true].is_on) refuse("Loop mode for a copy into L1");
    require_at_most("DataCopy", "blockCount", call.bursts, 4095);
    const uint64_t pitch = call.burst_bytes + call.local_gap_blocks * kBlockBytes;
    uint8_t* l1 = touch(*core, "DataCopy", call.pipe, kL1, call.local, {call.bursts, call.burst_bytes, int64_t(pitch)},
                        call.pipe == kMte2);
    move_cube_bursts(*core, call, "DataCopy", l1, pitch);
}

void fill(LocalRef dst, uint32_t repeats, uint32_t blocks, uint32_t gap, uint32_t pattern, Site site) {
    Core* core = enter(site, "Fill");
    if (!core || !repeats || !blocks) return;
    require_at_most("Fill", "the largest of repeatTimes, blockNum and dstGap", std::max({repeats, blocks, gap}), 32767);
    const Memory where = target_of(*core, "Fill", dst, {kL1, kL0a, kL0b});
    if (where != kL1 && is_newer(*core)) return report_missing("Fill of L0A or L0B");
    const uint64_t unit = where == kL1 ? kBlockBytes : kFractalBytes;
    const Stretches written(repeats, blocks * unit, int64_t((blocks + gap) * unit));
    uint8_t* bytes = touch(*core, "Fill", where == kL1 ? kMte2 : kMte1, where, dst, written, true);
    for (const Stretches::One& one : written.all()) {
        for (int64_t at = one.begin; at < one.end; at += sizeof pattern) store(bytes + at, pattern);
    }
    time_load(*core, Work::kFill, where, divide_up(repeats * blocks * unit, kFractalBytes));
}

void load_table(LocalRef dst, LocalRef source, bool widens, uint32_t bursts, uint32_t length, uint32_t source_gap,
                uint32_t dst_gap, Site site) {
    Core* core = enter(site, "DataCopy out of L1");
    if (!core || !bursts || !length) return;
    const Memory where =
        widens ? target_of(*core, "DataCopy", dst, {kBias}) : target_of(*core, "DataCopy", dst, {kBias, kFixbuf});
    const Pipe pipe = where == kBias ? kMte1 : kFix;
    const uint32_t unit = (where == kBias ? 64 : 128) >> is_newer(*core), read = length * unit, bytes = read << widens;
    const int64_t source_pitch = read + source_gap * kBlockBytes, dst_pitch = bytes + dst_gap * unit;
    const uint8_t* from = touch(*core, "DataCopy", pipe, kL1, source, {bursts, read, source_pitch}, false);
    uint8_t* to = touch(*core, "DataCopy", pipe, where, dst, {bursts, bytes, dst_pitch}, true);
    if (where == kFixbuf && dst.address + (bursts - 1) * dst_pitch + bytes > kScaleBytes && !is_newer(*core)) {
        report({"crash", name_of(*core, dst)}, "DataCopy passes the %u B that hold scales, which faults the core",
               kScaleBytes);
        stop();
    }
    for (uint32_t burst = 0; burst < bursts; ++burst, from += source_pitch, to += dst_pitch) {
        if (widens) {
            widen(Type::kF16, from, reinterpret_cast<float*>(to), read / 2);
        } else {
            std::memcpy(to, from, bytes);
        }
    }
    ++core->tally.cube_instructions[int(Work::kLoadTable)];
    time_work(*core, pipe, Work::kLoadTable, core->chip.cube_issue_cycles + double(bursts) * read / kBlockBytes,
              core->chip.l0_load_latency_cycles);
}

void move_table(LocalRef dst, LocalRef source, uint32_t bursts, uint32_t length, uint32_t source_gap, uint32_t dst_gap,
                Site site) {
    const bool has_ub = Core::memory_of(dst.buffer) == kUb || Core::memory_of(source.buffer) == kUb;
    if (has_ub && is_newer(*running)) at(site), refuse("A copy between UB and L1");
    if (Core::memory_of(dst.buffer) == kUb) return at(site), report_missing("DataCopy from a cube core's memory to UB");
    if (Core::memory_of(source.buffer) == kUb) {
        at(site);
        refuse("A copy from UB to L1, which on this chip goes by way of GM,");
    }
    load_table(dst, source, false, bursts, length, source_gap, dst_gap, site);
}

}  // namespace wbsim::cube
