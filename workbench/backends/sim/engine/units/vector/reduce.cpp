// Reductions within a repeat. Sums are a pairwise tree in the element type.
#include <cmath>

#include "machine/call.h"
#include "units/vector/instruction.h"

namespace wbsim {
namespace {

enum ResultOrder { kValueIndex, kIndexValue, kOnlyValue, kOnlyIndex };

bool is_sum(Op op) {
    return op == Op::kWholeReduceSum || op == Op::kAccumulate || op == Op::kBlockReduceSum || op == Op::kPairReduceSum;
}
bool is_max(Op op) { return op == Op::kWholeReduceMax || op == Op::kBlockReduceMax; }

float neutral_of(Op op) { return is_sum(op) ? 0.f : is_max(op) ? -INFINITY : INFINITY; }

void round_to(Type type, float* values, uint32_t count) {
    if (type == Type::kF32) return;
    uint16_t bits[128];
    narrow(type, values, bits, count);
    saturate(type, bits, count);
    widen(type, bits, values, count);
}

// One repeat as floats. Inactive lanes hold a value that cannot change the result.
void read_repeat(const Instruction& instruction, Type type, const Footprint& source, uint32_t repeat, float* values) {
    const Shape& shape = source.shape;
    const uint32_t lanes = kRepeatBytes / source.element_bytes, width = shape.width(repeat);
    if (source.has_packed_repeats()) {
        widen(type, instruction.ub + source.address(repeat, 0), values, width);
    } else {
        alignas(64) uint8_t packed[kRepeatBytes] = {};
        source.read(instruction.ub, repeat, packed);
        widen(type, packed, values, width);
    }
    const float neutral = neutral_of(instruction.primitive.op);
    std::fill(values + width, values + lanes, neutral);
    for (uint32_t first = 0; shape.has_holes && first < width; first += 32) {
        const uint32_t active = uint32_t(shape.bits[first / 64] >> first % 64);
        float* some = values + first;
        for (uint32_t lane = 0; lane < 32; ++lane) some[lane] = active >> lane & 1 ? some[lane] : neutral;
    }
}

// Combines neighbours until `results` are left at the front. Fixed sizes let the host compiler use shuffles.
template <uint32_t kCount>
void fold(Op op, Type type, const float* values, uint32_t results, float* out) {
    alignas(64) float next[kCount / 2];
    if (is_sum(op)) {
        for (uint32_t i = 0; i < kCount / 2; ++i) next[i] = values[2 * i] + values[2 * i + 1];
        round_to(type, next, kCount / 2);
    } else if (is_max(op)) {
        for (uint32_t i = 0; i < kCount / 2; ++i) {
            const float a = values[2 * i], b = values[2 * i + 1];
            next[i] = (a > b) | (a != a) ? a : b;
        }
    } else {
        for (uint32_t i = 0; i < kCount / 2; ++i) {
            const float a = values[2 * i], b = values[2 * i + 1];
            next[i] = (a < b) | (a != a) ? a : b;
        }
    }
    if constexpr (kCount > 2) {
        if (results < kCount / 2) return fold<kCount / 2>(op, type, next, results, out);
    }
    std::memcpy(out, next, sizeof next);
}

void fold_repeat(Op op, Type type, const float* values, uint32_t results, float* out) {
    type == Type::kF32 ? fold<64>(op, type, values, results, out) : fold<128>(op, type, values, results, out);
}

// The common case, a whole repeat of floats, with the same tree as `fold`.
float fold_floats(Op op, const uint8_t* repeat) {
    using Eight = float __attribute__((vector_size(32)));
    const auto tree = [&](auto combine) {
        const auto pairs = [&](Eight a, Eight b) {
            return combine(__builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14),
                           __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15));
        };
        const auto block = [&](int index) { return load<Eight>(repeat + index * kBlockBytes); };
        // Each holds the lower halves of four blocks, and then their upper halves.
        const Eight low = pairs(pairs(block(0), block(1)), pairs(block(2), block(3)));
        const Eight high = pairs(pairs(block(4), block(5)), pairs(block(6), block(7)));
        Eight all = combine(__builtin_shufflevector(low, high, 0, 1, 2, 3, 8, 9, 10, 11),
                            __builtin_shufflevector(low, high, 4, 5, 6, 7, 12, 13, 14, 15));
        all = pairs(all, all);
        all = pairs(all, all);
        return combine(all, __builtin_shufflevector(all, all, 4, 5, 6, 7, 0, 1, 2, 3))[0];
    };
    if (is_sum(op)) return tree([](Eight a, Eight b) { return a + b; });
    if (is_max(op)) return tree([](Eight a, Eight b) { return (a > b) | (a != a) ? a : b; });
    return tree([](Eight a, Eight b) { return (a < b) | (a != a) ? a : b; });
}

// Results are shorter than their repeats, so a reduction in place stays behind what it has still to read.
void check_results(Instruction& instruction, const Footprint& dst, const Footprint& source) {
    const bool stays_behind = dst.ref.address <= source.ref.address && source.is_dense() &&
                              dst.repeat_pitch <= source.repeat_pitch &&
                              dst.shape.first * dst.element_bytes <= source.repeat_pitch;
    if (source.shape.repeats > 1 && !stays_behind && may_overlap(dst, source))
        check_overlap(instruction, dst, source, Overlap::kAnyWithinRepeat);
}

// Ties give the lowest lane.
uint32_t lane_of(const Shape& shape, uint32_t width, const float* values, float result) {
    if (!shape.has_holes) {
        int32_t lowest = int32_t(width);  // With no early exit, the host compiler takes many lanes at once.
        for (int32_t lane = 0; lane < int32_t(width); ++lane)
            lowest = std::min(lowest, lane | ((values[lane] != result) & (values[lane] == values[lane])) << 8);
        return uint32_t(lowest);
    }
    uint32_t lane = 0;
    while (!shape.is_active(lane) || (values[lane] != result && values[lane] == values[lane])) ++lane;
    return lane;
}

}  // namespace

WB_HOT void reduce_floats(Op op, const uint8_t* values, uint32_t count, float* results) {
    for (; count >= 64; count -= 64, values += kRepeatBytes) *results++ = fold_floats(op, values);
    if (count == 0) return;
    const float neutral = neutral_of(op);
    const auto lane = [&](uint32_t index) { return index < count ? load<float>(values + 4 * index) : neutral; };
    if (count > 8) {
        alignas(64) float padded[64];
        for (uint32_t index = 0; index < 64; ++index) padded[index] = lane(index);
        *results = fold_floats(op, reinterpret_cast<const uint8_t*>(padded));
        return;
    }
    const auto pair = [&](float a, float b) {
        return is_sum(op) ? a + b : (is_max(op) ? a > b : a < b) | (a != a) ? a : b;
    };
    *results = pair(pair(pair(lane(0), lane(1)), pair(lane(2), lane(3))),
                    pair(pair(lane(4), lane(5)), pair(lane(6), lane(7))));
}

uint64_t execute_whole_reduce(Instruction& instruction, const VectorCall& call) {
    const Op op = call.code.op;
    const Type type = call.code.type;
    const uint32_t size = bytes_of(type);
    const Shape shape = instruction.shape_of(call.lanes, size);
    if (shape.repeats == 0) return 0;

    const int order = is_sum(op) ? int(kOnlyValue) : call.code.mode;
    const uint32_t result_bytes = order <= kIndexValue ? 2 * size : order == kOnlyIndex ? 4 : size;
    const Footprint source = Footprint::of(call.a, size, shape);
    const Footprint dst =
        Footprint::rows(call.dst.ref, shape.repeats, result_bytes, call.dst.repeat_stride * result_bytes);
    instruction.reads(source);
    if (op != Op::kAccumulate) instruction.writes(dst, result_bytes), check_results(instruction, dst, source);

    alignas(64) float values[128];
    float total = 0, best = 0;
    uint64_t best_index = 0;
    for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
        float result;
        const bool is_plain = type == Type::kF32 && source.has_packed_repeats() && !shape.has_holes;
        if (is_plain) {
            reduce_floats(op, instruction.ub + source.address(repeat, 0), shape.width(repeat), &result);
        } else {
            read_repeat(instruction, type, source, repeat, values);
            type == Type::kF32 ? reduce_floats(op, reinterpret_cast<uint8_t*>(values), 64, &result)
                               : fold_repeat(op, type, values, 1, &result);
        }
        const bool is_best =
            !is_sum(op) && (repeat == 0 || (best == best && !(is_max(op) ? result <= best : result >= best)));
        uint32_t lane = 0;
        if (order != kOnlyValue || is_best)
            lane = lane_of(shape, shape.width(repeat),
                           is_plain ? reinterpret_cast<float*>(instruction.ub + source.address(repeat, 0)) : values,
                           result);
        if (is_best) best = result, best_index = repeat * (kRepeatBytes / size) + lane;
        if (op == Op::kAccumulate) {
            total += result;
            round_to(type, &total, 1);
            continue;
        }
        uint8_t* to = instruction.ub + dst.address(repeat, 0);
        if (order != kOnlyIndex) store_real(type, to + (order == kIndexValue ? size : 0), result);
        if (order == kValueIndex) to += size;
        if (order != kOnlyValue) order == kOnlyIndex || size == 4 ? store(to, lane) : store(to, uint16_t(lane));
    }
    instruction.finish(shape.repeats, size);
    uint32_t bits = 0;
    store_real(type, &bits, is_sum(op) ? total : best);
    if (op == Op::kAccumulate) instruction.core.registers[Register::kSum] = bits;
    if (!is_sum(op)) instruction.core.registers[Register::kExtreme] = best_index << 32 | bits;
    return bits;
}

uint64_t execute_block_reduce(Instruction& instruction, const VectorCall& call) {
    const Op op = call.code.op;
    const Type type = call.code.type;
    const uint32_t size = bytes_of(type), lanes = kRepeatBytes / size;
    const Shape shape = instruction.shape_of(call.lanes, size);
    if (shape.repeats == 0) return 0;

    // A group with no active lane writes nothing.
    const uint32_t results = op == Op::kPairReduceSum ? lanes / 2 : 8, group = lanes / results;
    Shape written{shape.repeats, uint32_t(divide_up(shape.first, group)), uint32_t(divide_up(shape.last, group)),
                  shape.has_holes};
    for (uint32_t lane = 0; shape.has_holes && lane < shape.first; ++lane) {
        written.bits[0] |= uint64_t(shape.is_active(lane)) << lane / group;
    }
    const Footprint source = Footprint::of(call.a, size, shape);
    const Footprint dst{call.dst.ref, size, kBlockBytes, call.dst.repeat_stride * results * size, written};
    instruction.reads(source);
    instruction.writes(dst, std::min(kBlockBytes, results * size));
    check_results(instruction, dst, source);

    alignas(64) float values[128], folded[64], packed[64];
    for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
        read_repeat(instruction, type, source, repeat, values);
        fold_repeat(op, type, values, results, folded);
        narrow(type, folded, packed, results);
        dst.write(instruction.ub, repeat, packed);
    }
    instruction.finish(shape.repeats, size);
    return 0;
}

}  // namespace wbsim
