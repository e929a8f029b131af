#include "units/vector/instruction.h"

#include "checks/local_access.h"
#include "checks/values.h"
#include "machine/call.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

constexpr uint32_t kFewRepeats = 4;

Shape counted(uint64_t count, uint32_t lanes) {
    if (count == 0) return {};
    // Anything near this bound passes the end of UB, and is stopped there.
    count = std::min<uint64_t>(count, 1u << 26);
    const uint32_t shift = uint32_t(__builtin_ctz(lanes)), repeats = uint32_t((count + lanes - 1) >> shift);
    const uint32_t last = uint32_t(count - (uint64_t(repeats - 1) << shift));
    return {repeats, repeats > 1 ? lanes : last, last};
}

Shape masked(const MaskRegister& mask, uint32_t repeats, uint32_t lanes) {
    const uint64_t low = mask.low & low_bits(lanes), high = lanes > 64 ? mask.high : 0;
    if (!low && !high) return {};
    const uint32_t width = uint32_t(high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll(low));
    const bool has_holes = uint32_t(__builtin_popcountll(low) + __builtin_popcountll(high)) != width;
    return {repeats, width, width, has_holes, {low, high}};
}

void load_mask(MaskRegister& mask, const Lanes& lanes, uint32_t element_bytes) {
    if (lanes.form == Lanes::kBits) {
        mask.low = lanes.low;
        mask.high = lanes.high;
    } else {
        const uint32_t count = lanes.low >= kRepeatBytes / element_bytes && element_bytes <= 2
                                   ? 128
                                   : uint32_t(std::min<uint64_t>(lanes.low, 128));
        mask.low = low_bits(count);
        mask.high = count > 64 ? low_bits(count - 64) : 0;
    }
}

__attribute__((cold, noinline)) void check_length(const Instruction& instruction, uint64_t length, uint32_t lanes) {
    if (instruction.core.mask.is_counter) {
        if (length < 2) return;
        report({"parameter_range"},
               "%s turns its mask of %lu into that many bits, which counter mode takes for a count. Give the count as "
               "an array of n and 0, or call SetMaskNorm first",
               instruction.primitive.name, length);
    } else if (!instruction.core.composite_depth) {
        report({"not_promised"}, "%s has a mask of %d, and a repeat has only %u such elements",
               instruction.primitive.name, int32_t(length), lanes);
    }
}

Core& begin_call(LocalRef dst, Site site) {
    Core& core = at(site);
    core.scalar_cycles += core.chip.call_cycles;
    core.destination = dst.buffer;
    return core;
}

VectorCall counted_call(Opcode code, LocalRef dst, LocalRef a, uint64_t b_or_scalar, uint64_t count) {
    const uint32_t widest = std::max({bytes_of(code.type), bytes_of(code.source_type), 2u});
    const auto dense = [&](LocalRef ref, Type type) {
        return Operand{ref, 1,
                       uint16_t(type == Type::kI4             ? 2
                                : code.op == Op::kCastDequant ? 8
                                                              : 8 * bytes_of(type) / widest)};
    };
    const Operand b = dense(bit_cast<LocalRef>(b_or_scalar), code.source_type);
    return {code, {Lanes::kCount, 0, count, 0}, dense(dst, code.type), dense(a, code.source_type), b, {}, b_or_scalar};
}

// A bit for each byte of a block that a piece covers, for each block in turn.
template <class Visit>
void for_each_block(const Footprint& footprint, uint32_t repeat, Visit visit) {
    footprint.for_each_piece(repeat, [&](uint32_t lane, uint32_t count) {
        uint32_t byte = lane * footprint.element_bytes, address = footprint.address(repeat, lane);
        for (uint32_t left = count * footprint.element_bytes; left;) {
            const uint32_t start = address % kBlockBytes, length = std::min(left, kBlockBytes - start);
            visit(byte / kBlockBytes, address / kBlockBytes, uint32_t(low_bits(length) << start));
            byte += length, address += length, left -= length;
        }
    });
}

}  // namespace

Shape Instruction::shape_of(const Lanes& lanes, uint32_t widest_bytes) {
    const uint32_t per_repeat = std::min(128u, kRepeatBytes >> __builtin_ctz(widest_bytes));
    MaskRegister& mask = core.mask;
    if (lanes.form == Lanes::kCount) {
        if (lanes.low == 0 && !core.chip.architecture.promises_empty_calls && !core.composite_depth)
            report({"not_promised"}, "%s has a count of 0, which this chip may not treat as nothing to do",
                   primitive.name);
        mask = {};
        return counted(lanes.low, per_repeat);
    }
    if (lanes.form == Lanes::kFirst && (lanes.low > per_repeat || mask.is_counter))
        check_length(*this, lanes.low, per_repeat);
    if (lanes.form != Lanes::kState) load_mask(mask, lanes, widest_bytes);
    return mask.is_counter ? counted(mask.low, per_repeat) : masked(mask, lanes.repeats, per_repeat);
}

WB_HOT void Instruction::add(const Footprint& footprint, uint32_t alignment, bool writes) {
    check_operand(core, kUb, primitive.name, footprint.ref, footprint.extent(), alignment, writes);
    check_spans(footprint, writes);
    accesses_[count_++] = {&footprint, writes};
}

void Instruction::steered_by(const Footprint& source) const {
    if (core.has_values) return;
    source.for_each_span(
        [&](uint32_t begin, uint32_t end) { require_values(core, primitive.name, source.ref, begin, end); });
}

void Instruction::check_span(LocalRef ref, uint32_t begin, uint32_t end, bool writes) {
    check_hazards(core, kUb, kV, ref, begin, end, writes);
    if (!core.has_values && !writes && has_results()) reads_unknown_ = core.unknown.has_any(begin, end);
}

void Instruction::mark_span(uint32_t begin, uint32_t end, bool writes) {
    mark_access(core, kUb, kV, begin, end, writes);
    if (!core.has_values && writes) core.unknown.set(begin, end, !has_results());
}

void Instruction::check_spans(const Footprint& footprint, bool writes) {
    const uint32_t first = footprint.ref.address;
    // One look at the whole range usually clears every span in it.
    if (footprint.is_dense() || !core.has_values ||
        may_race(core, kUb, kV, first, first + uint32_t(footprint.extent()), writes))
        footprint.for_each_span([&](uint32_t begin, uint32_t end) { check_span(footprint.ref, begin, end, writes); });
    note_dependency(footprint.ref, writes);
}

void Instruction::mark_spans(const Footprint& footprint, bool writes) {
    if (footprint.is_dense() || footprint.shape.repeats <= kFewRepeats || !core.has_values ||
        !core.registers.watches.empty()) {
        footprint.for_each_span([&](uint32_t begin, uint32_t end) { mark_span(begin, end, writes); });
    } else {
        LocalShadow& shadow = core.ub().shadow;
        shadow.of(kV, writes).mark_many(StampMap::stamp(core.order.epoch(), core.site), [&](auto mark) {
            footprint.for_each_span([&](uint32_t begin, uint32_t end) {
                if (writes) shadow.note_written(begin, end);
                mark(begin, end);
            });
        });
    }
    note_use(footprint.ref, writes);
}

void Instruction::check_stretch(LocalRef ref, uint32_t bytes, uint32_t alignment, bool writes) {
    check_operand(core, kUb, primitive.name, ref, bytes, alignment, writes);
    check_span(ref, ref.address, ref.address + bytes, writes);
    note_dependency(ref, writes);
}

// The compiler's pass is static, so it orders two instructions that share a buffer, whatever their offsets.
void Instruction::note_dependency(LocalRef ref, bool writes) {
    const LocalBuffer& buffer = core.ub().buffers.list[ref.buffer];
    is_dependent_ |= std::max(buffer.last_vector_write, writes ? buffer.last_vector_read : 0) > core.vectors_finished;
}

void Instruction::start() {
    is_dependent_ &= core.orders_vectors() || core.composite_depth;
    if (is_dependent_) core.vectors_finished = core.vectors_issued;
    ++core.vectors_issued;
}

void Instruction::note_use(LocalRef ref, bool writes) {
    LocalBuffer& buffer = core.ub().buffers.list[ref.buffer];
    (writes ? buffer.last_vector_write : buffer.last_vector_read) = core.vectors_issued;
    if (writes && buffer.queue) core.last_queue_write = core.vectors_issued;
}

void Instruction::mark_stretch(LocalRef ref, uint32_t bytes, bool writes) {
    mark_span(ref.address, ref.address + bytes, writes);
    note_use(ref, writes);
}

void Instruction::start_with(const std::vector<Stretch>& stretches) {
    for (const Stretch& one : stretches) {
        core.site = one.site;
        check_stretch(one.ref, one.end - one.ref.address, 1, one.writes);
    }
    start();
    for (const Stretch& one : stretches) {
        core.site = one.site;
        mark_stretch(one.ref, one.end - one.ref.address, one.writes);
    }
}

WB_HOT void Instruction::finish(double repeats, uint32_t element_bytes, double conflict) {
    start();
    for (unsigned i = 0; i < count_; ++i) mark_spans(*accesses_[i].footprint, accesses_[i].writes);
    charge(repeats, element_bytes, conflict);
}

void Instruction::charge(double repeats, uint32_t element_bytes, double conflict) {
    const Chip& chip = core.chip;
    const OpCycles& cost = chip.architecture.cycles[int(primitive.op)];
    const double cycles = repeats * (element_bytes > 2 ? cost.wide : cost.narrow) * chip.vector_repeat_cycles;
    // The slowest instructions read their operands at half the rate, which hides a conflict between two.
    if (cycles >= 4 * repeats * chip.vector_repeat_cycles) conflict = std::max(1.0, conflict / 2);
    // With fewer groups than two operands have blocks, no layout avoids the conflict.
    if (conflict > 1 && chip.ub_bank_groups >= 16 && !core.composite_depth) {
        core.sites[core.site].conflict_cycles += cycles * (conflict - 1);
        if (is_supposed(core, WhatIf::kNoBankConflict)) conflict = 1;
    }
    charge_cycles(std::max(cycles * conflict, chip.vector_issue_cycles),
                  chip.vector_latency_cycles + cost.extra_latency);
}

void Instruction::charge_cycles(double cycles, double latency_cycles) {
    if (core.composite_depth && !core.orders_vectors()) core.order.learn(kV, core.order.signal(kV));
    ++core.tally.instructions[int(primitive.op)];
    Record& record = emit(core, Record::kCompute, kV);
    record.op = primitive.op;
    record.flags = is_dependent_ ? Record::kDependent : 0;
    record.compute = {float(cycles), float(latency_cycles)};
}

void Instruction::barrier() {
    core.scalar_cycles += core.chip.flag_cycles;
    order_pipe(core, kV);
}

__attribute__((noinline)) void check_overlap(Instruction& instruction, const Footprint& dst, const Footprint& source,
                                             Overlap allowed) {
    static std::vector<uint32_t> written;
    written.assign(divide_up(dst.ref.address % kBlockBytes + dst.extent(), kBlockBytes), 0);
    const uint32_t base = dst.ref.address / kBlockBytes;
    // Blocks of different widths cannot be the same lanes. They do harm where a result lands on lanes that come later.
    const auto clashes = [&](uint32_t dst_position, uint32_t position) {
        if (dst.element_bytes == source.element_bytes) return position != dst_position;
        return position * dst.element_bytes >= (dst_position + 1) * source.element_bytes;
    };
    const char* fault = nullptr;
    for (uint32_t repeat = 0; repeat < dst.shape.repeats && !fault; ++repeat) {
        for_each_block(source, repeat, [&](uint32_t position, uint32_t block, uint32_t bytes) {
            if (block - base >= written.size()) return;
            if (written[block - base] & bytes && allowed != Overlap::kReadingEarlierResults)
                fault = "a repeat reads what an earlier one wrote";
            if (allowed == Overlap::kAnyWithinRepeat) return;
            for_each_block(dst, repeat, [&](uint32_t dst_position, uint32_t dst_block, uint32_t dst_bytes) {
                if (block == dst_block && bytes & dst_bytes && clashes(dst_position, position)) {
                    fault = "within a repeat they are neither the same nor apart";
                }
            });
        });
        for_each_block(dst, repeat, [&](uint32_t, uint32_t block, uint32_t bytes) { written[block - base] |= bytes; });
    }
    if (!fault) return;
    report({"overlap", name_of(instruction.core, dst.ref)},
           "the destination and a source of %s overlap in {buffer}: %s", instruction.primitive.name, fault);
}

void check_packed_results(Instruction& instruction, const Footprint& dst, uint32_t repeats, const Footprint& source) {
    if (repeats < 2 || !may_overlap(dst, source)) return;
    bool is_overwritten = false;
    for (uint32_t repeat = 1; repeat < repeats; ++repeat) {
        const uint64_t written_end = dst.ref.address + dst.extent() * repeat / repeats;
        for_each_block(source, repeat, [&](uint32_t, uint32_t block, uint32_t) {
            is_overwritten |= block * kBlockBytes < written_end && dst.ref.address < (block + 1) * kBlockBytes;
        });
    }
    if (!is_overwritten) return;
    report({"overlap", name_of(instruction.core, dst.ref)},
           "the destination and a source of %s overlap in {buffer}: a repeat reads what an earlier one wrote",
           instruction.primitive.name);
}

void forbid_overlap(Instruction& instruction, const Footprint& dst, const Footprint& source) {
    if (!may_overlap(dst, source)) return;
    bool shares = false;
    dst.for_each_span([&](uint32_t begin, uint32_t end) {
        source.for_each_span([&](uint32_t from, uint32_t to) { shares |= begin < to && from < end; });
    });
    if (!shares) return;
    report({"overlap", name_of(instruction.core, dst.ref)},
           "the destination and the source of %s share memory in {buffer}", instruction.primitive.name);
}

uint64_t vector(const VectorCall& call, Site site) {
    if (running->cube) return skip_call(at(site), "A vector call"), 0;
    Instruction instruction(begin_call(call.dst.ref, site), call.code.op);
    uint64_t result = 0;
    if (!execute_plain_reduce(instruction, call, result)) result = instruction.primitive.execute(instruction, call);
    instruction.core.destination = 0;
    return result;
}

void vector_count(Opcode code, LocalRef dst, LocalRef a, uint64_t b_or_scalar, int64_t count, const char* file,
                  int line) {
    const Site site(file, line);
    if (running->cube) return skip_call(at(site), "A vector call");
    if (count < 0) return report_parameter("the count is negative", site);
    Instruction instruction(begin_call(dst, site), code.op);
    if (!execute_plain_elementwise(instruction, code, dst, a, b_or_scalar, uint64_t(count))) {
        instruction.primitive.execute(instruction, counted_call(code, dst, a, b_or_scalar, uint64_t(count)));
    }
    instruction.core.destination = 0;
}

void set_mask(Lanes lanes, uint32_t element_bytes) {
    running->scalar_cycles += running->chip.flag_cycles;
    load_mask(running->mask, lanes, element_bytes);
}

void set_counter_mode(bool counter, Site site) {
    Core& core = at(site);
    core.scalar_cycles += core.chip.flag_cycles;
    core.mask.is_counter = counter;
    core.mask.counter_set_at = core.site;
}

}  // namespace wbsim
