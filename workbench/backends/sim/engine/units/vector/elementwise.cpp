// Instructions that compute each lane from the same lane of their sources.
#include "checks/local_access.h"
#include "machine/call.h"
#include "units/vector/instruction.h"

namespace wbsim {
namespace {

// The one overlap that the docs allow across repeats: a running result in the second source.
bool may_accumulate(Opcode code) {
    const Op op = code.op;
    return code.type != Type::kI16 && (op == Op::kAdd || op == Op::kSub || op == Op::kMul || op == Op::kMax ||
                                       op == Op::kMin || op == Op::kAddRelu || op == Op::kSubRelu);
}

bool is_same_lanes(const Footprint& a, const Footprint& b) {
    return a.ref.address == b.ref.address && a.element_bytes == b.element_bytes &&
           (a.block_pitch == b.block_pitch || (a.has_packed_repeats() && b.has_packed_repeats())) &&
           (a.repeat_pitch == b.repeat_pitch || a.shape.repeats == 1);
}

}  // namespace

bool check_source(Instruction& instruction, const Footprint& dst, const Footprint& source, bool may_accumulate) {
    const bool is_same = is_same_lanes(dst, source);
    const bool has_apart_repeats = dst.has_packed_repeats() && dst.repeat_pitch >= dst.shape.first * dst.element_bytes;
    if (is_same && (dst.shape.repeats == 1 || has_apart_repeats)) return false;
    if (!is_same && !may_overlap(dst, source)) return false;
    const bool stays = dst.ref.address == source.ref.address && (dst.repeat_pitch == 0 || source.repeat_pitch == 0);
    check_overlap(instruction, dst, source,
                  may_accumulate && stays ? Overlap::kReadingEarlierResults : Overlap::kNothing);
    return !is_same;
}

uint64_t execute_elementwise(Instruction& instruction, const VectorCall& call) {
    const Opcode code = call.code;
    const uint32_t dst_bytes = bytes_of(code.type), source_bytes = bytes_of(code.source_type);
    const uint32_t widest = std::max(dst_bytes, source_bytes);
    const Shape shape = instruction.shape_of(call.lanes, widest);
    if (shape.repeats == 0 || (code.op == Op::kCast && !check_cast(code))) return 0;

    const unsigned sources = instruction.primitive.sources;
    const Footprint dst = Footprint::of(call.dst, dst_bytes, shape);
    const Footprint a = sources > 0 ? Footprint::of(call.a, source_bytes, shape) : dst;
    const Footprint b = sources > 1 ? Footprint::of(call.b, source_bytes, shape) : a;
    if (sources > 0) instruction.reads(a);
    if (sources > 1) instruction.reads(b);
    if (reads_destination(code.op)) instruction.reads(dst);
    instruction.writes(dst);
    if (dst.block_pitch == 0 && !dst.has_packed_repeats()) {
        report({"parameter_range", name_of(instruction.core, dst.ref)}, "%s has a destination block stride of 0",
               instruction.primitive.name);
    }
    if (is_shift(code.op) && call.scalar > 8 * dst_bytes) {
        report({"parameter_range"}, "%s shifts by %ld, and the range is 0 to %u", instruction.primitive.name,
               load_integer(code.type, &call.scalar), 8 * dst_bytes);
    }
    bool needs_copies = sources > 0 && check_source(instruction, dst, a, false);
    needs_copies |= sources > 1 && check_source(instruction, dst, b, may_accumulate(code));

    uint8_t* ub = instruction.ub;
    const auto compute = [&](uint8_t* to, const uint8_t* first, const uint8_t* second, size_t count) {
        if (code.op == Op::kCast) return cast_lanes(code, to, first, count);
        if (ends_in_cast(code.op)) return compute_and_cast(code, to, first, second, count);
        compute_lanes(code, to, first, second, call.scalar, count);
    };
    if (!instruction.has_results()) {
        // Only the checks and the time are wanted.
    } else if (!needs_copies && dst.is_dense() && a.is_dense() && b.is_dense()) {
        compute(ub + dst.ref.address, ub + a.ref.address, ub + b.ref.address, shape.total());
    } else if (!needs_copies && !shape.has_holes && dst.has_packed_repeats() && a.has_packed_repeats() &&
               b.has_packed_repeats()) {
        for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
            compute(ub + dst.address(repeat, 0), ub + a.address(repeat, 0), ub + b.address(repeat, 0),
                    shape.width(repeat));
        }
    } else if (!needs_copies && !shape.has_holes && dst.has_packed_repeats() && a.has_packed_repeats() &&
               b.block_pitch == 0) {
        alignas(64) uint8_t spread[kRepeatBytes];
        for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
            for (uint32_t byte = 0; byte < kRepeatBytes; byte += kBlockBytes)
                std::memcpy(spread + byte, ub + b.address(repeat, 0), kBlockBytes);
            compute(ub + dst.address(repeat, 0), ub + a.address(repeat, 0), spread, shape.width(repeat));
        }
    } else {
        alignas(64) uint8_t result[kRepeatBytes] = {}, first[kRepeatBytes] = {}, second[kRepeatBytes] = {};
        for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
            if (sources > 0) a.read(ub, repeat, first);
            if (sources > 1) b.read(ub, repeat, second);
            if (reads_destination(code.op)) dst.read(ub, repeat, result);
            compute(result, first, second, shape.width(repeat));
            dst.write(ub, repeat, result);
        }
    }
    const Footprint* second = sources > 1 ? &b : reads_destination(code.op) ? &dst : nullptr;
    instruction.finish(shape.repeats, widest,
                       bank_conflict(instruction.core.chip, dst, sources > 0 ? &a : nullptr, second));
    return 0;
}

// In counter mode Copy alone runs all its repeats, and takes the count as the elements of each.
uint64_t execute_copy(Instruction& instruction, const VectorCall& call) {
    constexpr uint32_t kLongestStride = 4095;
    if (std::max(call.dst.repeat_stride, call.a.repeat_stride) > kLongestStride)
        report({"parameter_range"}, "Copy has a repeat stride above %u", kLongestStride);
    if (!instruction.core.mask.is_counter || call.lanes.form == Lanes::kCount)
        return execute_elementwise(instruction, call);

    const uint32_t size = bytes_of(call.code.type);
    const Shape each = instruction.shape_of(call.lanes, size);
    if (each.repeats == 0 || call.lanes.repeats == 0) return 0;
    const Shape shape{call.lanes.repeats, uint32_t(each.total()), uint32_t(each.total())};
    const Footprint dst = Footprint::of(call.dst, size, shape), source = Footprint::of(call.a, size, shape);
    instruction.reads(source);
    instruction.writes(dst);
    check_source(instruction, dst, source, false);
    std::vector<uint8_t> row(size_t(shape.first) * size);
    for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
        source.read(instruction.ub, repeat, row.data());
        dst.write(instruction.ub, repeat, row.data());
    }
    instruction.finish(double(shape.repeats) * each.repeats, size);
    return 0;
}

}  // namespace wbsim
