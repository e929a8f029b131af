// Count forms over plain stretches of UB. They check, compute and cost exactly what the general code would.
#include "machine/call.h"
#include "units/vector/instruction.h"

namespace wbsim {
namespace {

constexpr uint32_t kMostPlainRepeats = 1024;
constexpr uint8_t kValuesOnly = 2;  // ReduceOrder::ORDER_ONLY_VALUE

bool lie_apart(LocalRef a, uint32_t a_bytes, LocalRef b, uint32_t b_bytes) {
    return uint64_t(a.address) + a_bytes <= b.address || uint64_t(b.address) + b_bytes <= a.address;
}

}  // namespace

WB_HOT bool execute_plain_elementwise(Instruction& instruction, Opcode code, LocalRef dst, LocalRef a,
                                      uint64_t b_or_scalar, uint64_t count) {
    const uint32_t size = bytes_of(code.type), sources = instruction.primitive.sources;
    if ((instruction.primitive.execute != execute_elementwise && code.op != Op::kCopy) ||
        code.type != code.source_type || reads_destination(code.op) || is_shift(code.op) || count == 0 ||
        count * size > kMostPlainRepeats * kRepeatBytes) {
        return false;
    }
    const uint32_t bytes = uint32_t(count * size), repeats = uint32_t(divide_up(bytes, kRepeatBytes));
    if (sources == 0) a = dst;
    const LocalRef b = sources > 1 ? bit_cast<LocalRef>(b_or_scalar) : a;
    const auto is_safe = [&](LocalRef source) {
        return source.address == dst.address || lie_apart(dst, bytes, source, bytes);
    };
    if (!is_safe(a) || !is_safe(b)) return false;

    instruction.core.mask = {};
    if (sources > 0) instruction.check_stretch(a, bytes, kBlockBytes, false);
    if (sources > 1) instruction.check_stretch(b, bytes, kBlockBytes, false);
    instruction.check_stretch(dst, bytes, kBlockBytes, true);
    instruction.start();
    if (sources > 0) instruction.mark_stretch(a, bytes, false);
    if (sources > 1) instruction.mark_stretch(b, bytes, false);
    instruction.mark_stretch(dst, bytes, true);
    instruction.charge(repeats, size,
                       bank_conflict(instruction.core.chip, dst.address, a.address, b.address,
                                     std::min(bytes, kRepeatBytes), repeats));
    uint8_t* ub = instruction.ub;
    if (instruction.has_results())
        compute_lanes(code, ub + dst.address, ub + a.address, ub + b.address, b_or_scalar, count);
    return true;
}

WB_HOT bool execute_plain_reduce(Instruction& instruction, const VectorCall& call, uint64_t& result) {
    const Op op = call.code.op;
    const uint64_t count = call.lanes.low;
    if (instruction.primitive.execute != execute_whole_reduce || call.code.type != Type::kF32 ||
        call.code.mode != kValuesOnly || call.lanes.form != Lanes::kCount || count == 0 ||
        4 * count > kMostPlainRepeats * kRepeatBytes || call.a.block_stride != 1 || call.a.repeat_stride != 8 ||
        call.dst.repeat_stride != 1) {
        return false;
    }
    const uint32_t bytes = uint32_t(4 * count), repeats = uint32_t(divide_up(bytes, kRepeatBytes));
    const LocalRef dst = call.dst.ref, source = call.a.ref;
    const bool writes = op != Op::kAccumulate;
    if (writes && !lie_apart(dst, 4 * repeats, source, bytes)) return false;

    instruction.core.mask = {};
    instruction.check_stretch(source, bytes, kBlockBytes, false);
    if (writes) instruction.check_stretch(dst, 4 * repeats, 4, true);
    float sums[kMostPlainRepeats], total = 0;
    reduce_floats(op, instruction.ub + source.address, uint32_t(count),
                  writes ? reinterpret_cast<float*>(instruction.ub + dst.address) : sums);
    instruction.start();
    instruction.mark_stretch(source, bytes, false);
    if (writes) instruction.mark_stretch(dst, 4 * repeats, true);
    instruction.charge(repeats, 4, 1);
    for (uint32_t repeat = 0; !writes && repeat < repeats; ++repeat) total += sums[repeat];
    result = bit_cast<uint32_t>(total);
    if (!writes) instruction.core.registers[Register::kSum] = result;
    return true;
}

}  // namespace wbsim
