// Instructions that move elements within UB.
#include <vector>

#include "checks/local_access.h"
#include "machine/call.h"
#include "units/copy.h"
#include "units/vector/instruction.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

// The byte offsets of a Gather or Scatter, for each lane of each repeat, and the stretch of UB that they reach.
struct Offsets {
    Footprint list, reach;

    Offsets(Instruction& instruction, const VectorCall& call, const Shape& shape, LocalRef indexed, uint32_t size) {
        list = {call.b.ref, 4, kBlockBytes, std::min(kRepeatBytes / size, 128u) * 4, shape};
        instruction.reads(list);
        instruction.steered_by(list);
        uint64_t lowest = ~uint64_t(0), highest = 0, all_bits = call.scalar;
        list.for_each_span([&](uint32_t begin, uint32_t end) {
            for (uint32_t address = begin; address < end; address += 4) {
                const uint64_t offset = load<uint32_t>(instruction.ub + address);
                lowest = std::min(lowest, offset), highest = std::max(highest, offset), all_bits |= offset;
            }
        });
        check_operand(instruction.core, kUb, instruction.primitive.name, indexed, 1, kBlockBytes, true);
        if (all_bits % size) {
            report({"misaligned_offset", name_of(instruction.core, indexed)},
                   "%s has a byte offset into {buffer} that is not a multiple of %u", instruction.primitive.name, size);
        }
        const uint64_t start = std::min<uint64_t>(indexed.address + call.scalar + lowest, 1u << 30);
        reach = Footprint::bytes({uint32_t(start), indexed.buffer}, highest - lowest + size);
    }

    template <class Visit>
    void for_each(const uint8_t* ub, Visit visit) const {
        for (uint32_t repeat = 0; repeat < list.shape.repeats; ++repeat) {
            list.shape.for_each_run(repeat, [&](uint32_t first, uint32_t count) {
                for (uint32_t lane = first; lane < first + count; ++lane)
                    visit(repeat, lane, load<uint32_t>(ub + list.address(repeat, lane)));
            });
        }
    }
};

void move_element(uint8_t* to, const uint8_t* from, uint32_t size) {
    size == 4   ? store(to, load<uint32_t>(from))
    : size == 2 ? store(to, load<uint16_t>(from))
                : void(std::memmove(to, from, size));
}

// As ResetMask, which leaves counter mode as it is.
void fill_mask(Core& core) { core.mask.low = core.mask.high = ~uint64_t(0); }

// Patterns 1 and 2 keep one of every two lanes, 3 to 6 one of every four, and 7 all.
bool pattern_keeps(int pattern, uint32_t lane) {
    return pattern <= 2 ? lane % 2 == uint32_t(pattern - 1) : pattern <= 6 ? lane % 4 == uint32_t(pattern - 3) : true;
}

}  // namespace

uint64_t execute_gather(Instruction& instruction, const VectorCall& call) {
    const uint32_t size = bytes_of(call.code.type);
    const Shape shape = instruction.shape_of(call.lanes, size);
    if (shape.repeats == 0) return 0;
    const Offsets offsets(instruction, call, shape, call.a.ref, size);
    const Footprint dst = Footprint::of(call.dst, size, shape);
    instruction.reads(offsets.reach, 1);
    instruction.writes(dst);

    uint8_t* ub = instruction.ub;
    const uint32_t base = uint32_t(call.a.ref.address + call.scalar), begin = dst.ref.address,
                   extent = uint32_t(dst.extent());
    const bool is_apart = !may_overlap(dst, offsets.reach);
    bool overlaps = false;
    static std::vector<uint8_t> gathered;
    gathered.resize(size_t(shape.repeats) * kRepeatBytes);
    offsets.for_each(ub, [&](uint32_t repeat, uint32_t lane, uint32_t offset) {
        overlaps |= !is_apart && base + offset - begin < extent;
        move_element(&gathered[repeat * kRepeatBytes + lane * size], ub + base + offset, size);
    });
    for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) dst.write(ub, repeat, &gathered[repeat * kRepeatBytes]);
    if (overlaps)
        report({"overlap", name_of(instruction.core, dst.ref)}, "Gather reads from its own destination in {buffer}");
    instruction.finish(shape.repeats, size);
    return 0;
}

// Eight whole blocks in each repeat, each from a byte offset of its own.
uint64_t execute_gatherb(Instruction& instruction, const VectorCall& call) {
    fill_mask(instruction.core);
    const uint32_t repeats = call.lanes.repeats;
    if (repeats == 0) return 0;
    const Offsets offsets(instruction, call, {repeats, 8, 8}, call.a.ref, kBlockBytes);
    const Footprint dst = Footprint::of(
        {call.dst.ref, std::max<uint16_t>(call.dst.block_stride, 1), call.dst.repeat_stride}, 4, {repeats, 64, 64});
    instruction.reads(offsets.reach, 1);
    instruction.writes(dst);
    forbid_overlap(instruction, dst, offsets.reach);
    forbid_overlap(instruction, dst, offsets.list);
    std::vector<uint8_t> gathered(size_t(repeats) * kRepeatBytes);
    offsets.for_each(instruction.ub, [&](uint32_t repeat, uint32_t block, uint32_t offset) {
        std::memcpy(&gathered[repeat * kRepeatBytes + block * kBlockBytes],
                    instruction.ub + call.a.ref.address + offset, kBlockBytes);
    });
    for (uint32_t repeat = 0; repeat < repeats; ++repeat)
        dst.write(instruction.ub, repeat, &gathered[repeat * kRepeatBytes]);
    instruction.finish(repeats, 4);
    return 0;
}

uint64_t execute_scatter(Instruction& instruction, const VectorCall& call) {
    const uint32_t size = bytes_of(call.code.type);
    if (!instruction.core.chip.architecture.scatter) {
        report({"unsupported_on_chip"}, "Scatter does not exist on this chip: it compiles, and does nothing");
        return 0;
    }
    const Shape shape = instruction.shape_of(call.lanes, size);
    if (shape.repeats == 0) return 0;
    const Offsets offsets(instruction, call, shape, call.dst.ref, size);
    const Footprint source = Footprint::of(call.a, size, shape);
    instruction.reads(source);
    instruction.writes(offsets.reach, 1);
    forbid_overlap(instruction, offsets.reach, offsets.list);

    uint8_t* ub = instruction.ub;
    const uint32_t base = uint32_t(call.dst.ref.address + call.scalar), limit = instruction.core.ub().size;
    offsets.for_each(ub, [&](uint32_t repeat, uint32_t lane, uint32_t offset) {
        move_element(ub + std::min(base + offset, limit), ub + source.address(repeat, lane), size);
    });
    instruction.finish(shape.repeats, size);
    return 0;
}

// A count is of the elements in each repeat. Without one, repeats are whole. Mode 0 takes its pattern from `b`.
uint64_t execute_gather_mask(Instruction& instruction, const VectorCall& call) {
    const uint32_t size = bytes_of(call.code.type), lanes = kRepeatBytes / size, pattern = call.code.mode;
    const MaskRegister& mask = instruction.core.mask;
    const bool keeps_mask = call.lanes.form == Lanes::kState,
               is_counted = keeps_mask ? mask.is_counter : call.lanes.form == Lanes::kCount;
    const uint32_t width =
        is_counted ? uint32_t(std::min<uint64_t>(keeps_mask ? mask.low : call.lanes.low, 1u << 24)) : lanes;
    const uint32_t repeats =
        is_counted && instruction.core.chip.architecture.counts_gather_mask_in_total ? 1 : call.lanes.repeats;
    // The call leaves its `mask` argument in the register as bits, even where it is 0 and unused.
    if (!keeps_mask) instruction.core.mask = {false, call.lanes.low, 0};
    instruction.core.registers[Register::kKept] = 0;
    if (repeats == 0 || width == 0) return 0;

    const Footprint source = Footprint::of(call.a, size, {repeats, width, width});
    const Footprint bits =
        Footprint::rows(call.b.ref, repeats, uint32_t(divide_up(width, 8)), call.b.repeat_stride * kBlockBytes);
    instruction.reads(source);
    if (pattern == 0) instruction.reads(bits), instruction.steered_by(bits);

    static std::vector<uint8_t> kept;
    kept.clear();
    const uint8_t* ub = instruction.ub;
    for (uint32_t repeat = 0; repeat < repeats && kept.size() <= instruction.core.ub().size; ++repeat) {
        for (uint32_t lane = 0; lane < width; ++lane) {
            if (pattern ? !pattern_keeps(int(pattern), lane) : !(ub[bits.address(repeat, lane / 8)] >> lane % 8 & 1))
                continue;
            const uint8_t* element = ub + source.address(repeat, lane);
            kept.insert(kept.end(), element, element + size);
        }
    }
    const Footprint dst = Footprint::bytes(call.dst.ref, kept.size());
    if (!kept.empty()) {
        instruction.writes(dst);
        // How much each repeat keeps is even only under a fixed pattern.
        if (pattern) check_packed_results(instruction, dst, repeats, source);
        std::memcpy(instruction.ub + dst.ref.address, kept.data(), kept.size());
    }
    instruction.finish(double(repeats) * double(divide_up(width, lanes)), size);
    // The count of a fixed pattern is known beforehand, and kernels do not wait for it.
    if (pattern == 0 && !keeps_mask) drain(instruction.core, kV);
    return instruction.core.registers[Register::kKept] = kept.size() / size;
}

uint64_t execute_brcb(Instruction& instruction, const VectorCall& call) {
    const uint32_t size = bytes_of(call.code.type), lanes = kRepeatBytes / size, repeats = call.lanes.repeats;
    if (!instruction.core.chip.architecture.brcb) report({"unsupported_on_chip"}, "Brcb does not exist on this chip");
    fill_mask(instruction.core);
    if (repeats == 0) return 0;
    if (call.dst.block_stride == 0) report({"parameter_range"}, "Brcb has a destination block stride of 0");
    const Footprint source = Footprint::bytes(call.a.ref, 8 * repeats * size);
    const Footprint dst = Footprint::of(call.dst, size, {repeats, lanes, lanes});
    instruction.reads(source);
    instruction.writes(dst);
    forbid_overlap(instruction, dst, source);
    if (instruction.core.chip.architecture.brcb_in_scratch) use_select_scratch(instruction.core);

    const uint64_t ones = low_bits(8 * size), in_every_lane = ~uint64_t(0) / ones;
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
        alignas(64) uint64_t blocks[8][4];
        for (uint32_t block = 0; block < 8; ++block) {
            const uint8_t* element = instruction.ub + source.ref.address + (8 * repeat + block) * size;
            std::fill_n(blocks[block], 4, (load<uint64_t>(element) & ones) * in_every_lane);
        }
        dst.write(instruction.ub, repeat, blocks);
    }
    instruction.finish(repeats, size, bank_conflict(instruction.core.chip, dst, nullptr, nullptr));
    return 0;
}

void move_blocks(LocalRef to, LocalRef from, uint32_t bursts, uint32_t blocks, uint32_t source_gap, uint32_t dst_gap,
                 Site site) {
    if (Core::memory_of(to.buffer) != kUb || Core::memory_of(from.buffer) != kUb)
        return cube::move_table(to, from, bursts, blocks, source_gap, dst_gap, site);
    Core& core = at(site);
    if (core.cube) return skip_call(core, "DataCopy of UB");
    core.scalar_cycles += core.chip.call_cycles;
    if (bursts == 0 || blocks == 0) return;
    if (bursts > kMostBursts)
        report({"parameter_range"}, "DataCopy has a blockCount of %u, and the limit is %u", bursts, kMostBursts);
    Instruction instruction(core, Op::kMove);
    const uint32_t bytes = blocks * kBlockBytes;
    const Footprint source = Footprint::rows(from, bursts, bytes, bytes + source_gap * kBlockBytes);
    const Footprint dst = Footprint::rows(to, bursts, bytes, bytes + dst_gap * kBlockBytes);
    instruction.reads(source);
    instruction.writes(dst);
    // A copy towards lower addresses reads each block before it is overwritten.
    if (to.address > from.address) forbid_overlap(instruction, dst, source);
    for (uint32_t burst = 0; burst < bursts; ++burst) {
        std::memmove(instruction.ub + dst.address(burst, 0), instruction.ub + source.address(burst, 0), bytes);
    }
    instruction.finish(double(bursts) * double(divide_up(bytes, kRepeatBytes)), 4);
}

}  // namespace wbsim
