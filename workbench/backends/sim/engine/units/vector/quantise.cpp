// Casts whose narrow side is not packed as its lanes are: int4, and CastDequant's half blocks.
#include <cmath>

#include "checks/local_access.h"
#include "machine/call.h"
#include "units/vector/instruction.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

constexpr uint32_t kHalfLanes = 128;

// The shape in which each lane stands for two of `shape`, at `position(pair)`.
template <class Position>
Shape pairs_of(const Shape& shape, bool has_gaps, Position position) {
    const auto width = [&](uint32_t lanes) { return position((lanes - 1) / 2) + 1; };
    Shape pairs{shape.repeats, width(shape.first), width(shape.last), shape.has_holes || has_gaps};
    for (uint32_t lane = 0; pairs.has_holes && lane < shape.first; ++lane) {
        const uint32_t bit = position(lane / 2);
        pairs.bits[bit / 64] |= uint64_t(shape.is_active(lane)) << bit % 64;
    }
    return pairs;
}

void cast_int4(Instruction& instruction, const VectorCall& call) {
    const Shape shape = instruction.shape_of(call.lanes, 2);
    if (shape.repeats == 0 || !check_cast(call.code)) return;
    constexpr uint64_t kEven = 0x5555555555555555;
    if ((shape.first | shape.last) % 2 ||
        ((shape.bits[0] ^ shape.bits[0] >> 1) | (shape.bits[1] ^ shape.bits[1] >> 1)) & kEven)
        report({"parameter_range"},
               "a Cast of int4 takes whole bytes: an even count, or a mask whose bits come in pairs");

    const bool packs = call.code.type == Type::kI4;
    const Footprint wide = Footprint::of(packs ? call.a : call.dst, 2, shape);
    const Footprint packed =
        Footprint::of(packs ? call.dst : call.a, 1, pairs_of(shape, false, [](uint32_t pair) { return pair; }));
    instruction.reads(packs ? wide : packed);
    instruction.writes(packs ? packed : wide);
    packs ? check_packed_results(instruction, packed, shape.repeats, wide) : forbid_overlap(instruction, wide, packed);
    for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
        alignas(64) uint8_t halves[kRepeatBytes] = {}, values[kHalfLanes] = {}, bytes[kHalfLanes / 2] = {};
        if (packs) {
            wide.read(instruction.ub, repeat, halves);
            cast_lanes(call.code, values, halves, kHalfLanes);
            for (uint32_t i = 0; i < kHalfLanes; ++i) bytes[i / 2] |= uint8_t((values[i] & 15) << i % 2 * 4);
            packed.write(instruction.ub, repeat, bytes);
        } else {
            packed.read(instruction.ub, repeat, bytes);
            for (uint32_t i = 0; i < kHalfLanes; ++i) values[i] = uint8_t(((bytes[i / 2] >> i % 2 * 4 & 15) ^ 8) - 8);
            cast_lanes({Op::kCast, Type::kF16, Type::kI8, 0}, halves, values, kHalfLanes);
            wide.write(instruction.ub, repeat, halves);
        }
    }
    instruction.finish(shape.repeats, 2);
}

// A word of SetDeqScale: a scale of which 10 bits of fraction count, a 9-bit offset, and whether the result is signed.
uint8_t quantised(int16_t value, uint64_t word) {
    const float scale = bit_cast<float>(uint32_t(word) & ~0x1fffu);
    const float offset = float(int32_t((word >> 37 & 0x1ff) ^ 0x100) - 0x100), least = word >> 46 & 1 ? -128 : 0;
    const float scaled = std::fmin(std::fmax(std::nearbyint(value * scale), -256.f), 255.f);
    return uint8_t(int32_t(std::clamp(scaled + offset, least, least + 255)));
}

}  // namespace

uint64_t execute_cast(Instruction& instruction, const VectorCall& call) {
    const Opcode code = call.code;
    if (code.source_type == Type::kI32 && code.type == Type::kF16 && !instruction.core.registers.has_deq_scale &&
        !instruction.core.chip.architecture.any_cast) {
        report({"not_promised"},
               "Cast from int32 to half multiplies by the scale of SetDeqScale, which this block has not set");
    }
    if (code.type != Type::kI4 && code.source_type != Type::kI4) return execute_elementwise(instruction, call);
    cast_int4(instruction, call);
    return 0;
}

// Each block of int16 fills one half of a block of bytes.
uint64_t execute_dequant(Instruction& instruction, const VectorCall& call) {
    const Shape shape = instruction.shape_of(call.lanes, 2);
    if (shape.repeats == 0) return 0;
    Core& core = instruction.core;
    if (!core.registers.has_deq_scale)
        report({"parameter_range"}, "CastDequant needs SetDeqScale, which this block has not called");
    const uint32_t half = call.code.mode & kToUpperHalves ? 16 : 0;
    const Footprint source = Footprint::of(call.a, 2, shape);
    const Footprint dst = Footprint::of(
        call.dst, 2, pairs_of(shape, true, [&](uint32_t pair) { return pair / 8 * 16 + half / 2 + pair % 8; }));
    uint64_t words[16];
    std::fill_n(words, 16, core.registers[Register::kDeqScale]);
    const Footprint table = Footprint::bytes(span_at((words[0] & 0x3fff) * kBlockBytes).ref, sizeof words);
    if (call.code.mode & kScaleForEachLane) {
        instruction.reads(table);
        std::memcpy(words, instruction.ub + table.ref.address, sizeof words);
    }
    instruction.reads(source);
    instruction.writes(dst);
    for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
        int16_t values[kHalfLanes] = {};
        source.read(instruction.ub, repeat, values);
        shape.for_each_run(repeat, [&](uint32_t first, uint32_t count) {
            for (uint32_t lane = first; lane < first + count; ++lane)
                instruction.ub[dst.address(repeat, lane / 16 * 16) + half + lane % 16] =
                    quantised(values[lane], words[lane % 16]);
        });
    }
    instruction.finish(shape.repeats, 2);
    return 0;
}

}  // namespace wbsim
