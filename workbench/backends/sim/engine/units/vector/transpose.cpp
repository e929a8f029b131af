// Transpose and TransDataTo5HD.
#include "checks/local_access.h"
#include "machine/call.h"
#include "units/vector/instruction.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

constexpr uint32_t kTileRows = 16;

// Element j of row i goes to place i of column j. A column of 32-bit elements fills two blocks, and one of 8-bit
// elements half of one.
template <class T>
void turn(uint8_t* ub, const TileCall& call, uint32_t dst_offset, uint32_t source_offset) {
    constexpr uint32_t kColumns = sizeof(T) == 4 ? 8 : 16, kBytes = kColumns * sizeof(T);
    T rows[kTileRows][kColumns], columns[kColumns][kTileRows];
    for (uint32_t i = 0; i < kTileRows; ++i) std::memcpy(rows[i], ub + call.sources[i].address + source_offset, kBytes);
    for (uint32_t i = 0; i < kTileRows; ++i) {
        for (uint32_t j = 0; j < kColumns; ++j) columns[j][i] = rows[i][j];
    }
    for (uint32_t i = 0; i < kTileRows; ++i)
        std::memcpy(ub + call.dst[i].address + dst_offset, reinterpret_cast<uint8_t*>(columns) + i * kBytes, kBytes);
}

}  // namespace

// One 16 x 16 tile of 16-bit elements.
uint64_t execute_transpose(Instruction& instruction, const VectorCall& call) {
    uint16_t tile[16][16], turned[16][16];
    const Footprint source = Footprint::bytes(call.a.ref, sizeof tile),
                    dst = Footprint::bytes(call.dst.ref, sizeof tile);
    instruction.reads(source);
    instruction.writes(dst);
    if (dst.ref.address != source.ref.address) forbid_overlap(instruction, dst, source);
    std::memcpy(tile, instruction.ub + source.ref.address, sizeof tile);
    for (int row = 0; row < 16; ++row) {
        for (int column = 0; column < 16; ++column) turned[column][row] = tile[row][column];
    }
    std::memcpy(instruction.ub + dst.ref.address, turned, sizeof tile);
    instruction.finish(sizeof tile / kRepeatBytes, 2);
    return 0;
}

void turn_tiles(const TileCall& call, Site site) {
    Core& core = at(site);
    if (core.cube) return skip_call(core, "TransDataTo5HD");
    core.scalar_cycles += 5 * core.chip.call_cycles;  // the addresses go into four registers first
    if (call.repeats == 0) return;
    const uint32_t size = bytes_of(call.type), bytes = size == 1 ? kBlockBytes / 2 : kBlockBytes;
    if (size > 1 && (call.to_upper_half || call.from_upper_half))
        report({"not_promised"}, "TransDataTo5HD takes dstHighHalf and srcHighHalf for 8-bit types only");
    // A single repeat starts one stride on (the TransDataTo5HD page of the API docs).
    const auto offset = [&](bool writes, uint32_t repeat) {
        const bool is_upper = size == 1 && (writes ? call.to_upper_half : call.from_upper_half);
        return (repeat + (call.repeats == 1)) * (writes ? call.dst_stride : call.source_stride) * kBlockBytes +
               is_upper * bytes;
    };
    const auto for_each_row = [&](auto visit) {
        for (const bool writes : {false, true}) {
            for (const LocalRef& row : writes ? call.dst : call.sources) {
                const uint32_t pitch = offset(writes, 1) - offset(writes, 0);
                visit(row, Footprint::rows({row.address + offset(writes, 0), row.buffer}, call.repeats, bytes, pitch),
                      writes);
            }
        }
    };
    Instruction instruction(core, Op::kTransDataTo5HD);
    for_each_row([&](LocalRef row, const Footprint& footprint, bool writes) {
        // Kernels fill a tile's spare rows with whatever lies there, so rows are not held to have been written.
        check_operand(core, kUb, "TransDataTo5HD", row, footprint.ref.address - row.address + footprint.extent(),
                      kBlockBytes, writes, true);
        instruction.check_spans(footprint, writes);
    });
    instruction.start();
    for_each_row([&](LocalRef, const Footprint& footprint, bool writes) { instruction.mark_spans(footprint, writes); });
    instruction.charge(call.repeats * kTileRows * bytes / kRepeatBytes, size, 1);
    for (uint32_t repeat = 0; repeat < call.repeats; ++repeat) {
        (size == 1   ? turn<uint8_t>
         : size == 2 ? turn<uint16_t>
                     : turn<uint32_t>)(instruction.ub, call, offset(true, repeat), offset(false, repeat));
    }
}

}  // namespace wbsim
