// Compare and Select, which pass one bit for each lane, lowest first.
#include "checks/local_access.h"
#include "machine/call.h"
#include "units/vector/instruction.h"

namespace wbsim {
namespace {

enum Comparison { kLess, kGreater, kEqual, kLessOrEqual, kGreaterOrEqual, kNotEqual };
constexpr const char* kComparisonNames[] = {"LT", "GT", "EQ", "LE", "GE", "NE"};
constexpr int kFirstRepeatsBits = 0;  // SELMODE::VSEL_CMPMASK_SPR

template <class T>
void compare_lanes(int mode, const T* a, const T* b, uint32_t count, uint8_t* bits) {
    // Which of less, equal, greater and unordered satisfy each mode.
    constexpr uint8_t kAccepts[] = {0b0001, 0b0100, 0b0010, 0b0011, 0b0110, 0b1101};
    uint8_t truths[128];
    for (uint32_t i = 0; i < count; ++i) {
        truths[i] = ((a[i] < b[i] ? 1 : a[i] == b[i] ? 2 : a[i] > b[i] ? 4 : 8) & kAccepts[mode]) != 0;
    }
    // The product moves the low bit of each of eight bytes into the top byte.
    for (uint32_t i = 0; i < count / 8; ++i)
        bits[i] = uint8_t(load<uint64_t>(truths + 8 * i) * 0x0102040810204080u >> 56);
}

int checked_mode(const Instruction& instruction, Opcode code) {
    const Architecture& architecture = instruction.core.chip.architecture;
    if (is_real(code.type) || architecture.int_ordering) return code.mode;
    if (!architecture.int_equality) {
        report({"illegal_compare"}, "%s on int32 does not exist on this chip", instruction.primitive.name);
    } else if (code.mode != kEqual) {
        report({"illegal_compare"}, "%s on int32 supports only EQ on this chip: CMPMODE::%s compiles, and runs as EQ",
               instruction.primitive.name, kComparisonNames[code.mode]);
    }
    return kEqual;
}

}  // namespace

uint64_t execute_compare(Instruction& instruction, const VectorCall& call) {
    const Type type = call.code.type;
    const uint32_t size = bytes_of(type), lanes = kRepeatBytes / size;
    const bool has_tensor = instruction.primitive.sources > 1;
    Shape shape = instruction.shape_of(call.lanes, size);
    if (call.lanes.form == Lanes::kCount && call.lanes.low % lanes) {
        report(
            {"truncated_compare", name_of(instruction.core, call.a.ref)},
            "%s of %lu elements covers only %lu: the size must be a multiple of 256 B, and the other bits stay stale",
            instruction.primitive.name, call.lanes.low, call.lanes.low / lanes * lanes);
        --shape.repeats;
    } else if (call.lanes.form != Lanes::kCount && !instruction.core.mask.is_counter) {
        shape.repeats = call.lanes.repeats;
    }
    if (shape.repeats == 0) return 0;
    shape = {shape.repeats, lanes, lanes};  // the mask is ignored

    const Footprint a = Footprint::of(call.a, size, shape), b = Footprint::of(call.b, size, shape);
    const Footprint bits = Footprint::bytes(call.dst.ref, shape.total() / 8);
    instruction.reads(a);
    if (has_tensor) instruction.reads(b);
    instruction.writes(bits);
    check_packed_results(instruction, bits, shape.repeats, a);
    if (has_tensor) check_packed_results(instruction, bits, shape.repeats, b);
    const int mode = checked_mode(instruction, call.code);

    alignas(64) uint8_t first[kRepeatBytes], second[kRepeatBytes];
    alignas(64) float left[128], right[128];
    for (uint32_t lane = 0; !has_tensor && lane < lanes; ++lane) std::memcpy(second + lane * size, &call.scalar, size);
    for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
        a.read(instruction.ub, repeat, first);
        if (has_tensor) b.read(instruction.ub, repeat, second);
        uint8_t* to = instruction.ub + bits.ref.address + repeat * lanes / 8;
        if (is_real(type)) {
            widen(type, first, left, lanes);
            widen(type, second, right, lanes);
            compare_lanes(mode, left, right, lanes, to);
        } else {
            compare_lanes(mode, reinterpret_cast<int32_t*>(first), reinterpret_cast<int32_t*>(second), lanes, to);
        }
    }
    instruction.finish(shape.repeats, size, bank_conflict(instruction.core.chip, a, &a, has_tensor ? &b : nullptr));
    return 0;
}

uint64_t execute_select(Instruction& instruction, const VectorCall& call) {
    const uint32_t size = bytes_of(call.code.type), lanes = kRepeatBytes / size;
    const bool has_tensor = instruction.primitive.sources > 1, advances = call.code.mode != kFirstRepeatsBits;
    const Shape shape = instruction.shape_of(call.lanes, size);
    if (shape.repeats == 0) return 0;
    if (!is_real(call.code.type) && !instruction.core.chip.architecture.int_ordering) {
        report({"unsupported_type"}, "Select takes half and float only, not %s", name_of(call.code.type));
    }

    const Footprint dst = Footprint::of(call.dst, size, shape), a = Footprint::of(call.a, size, shape);
    const Footprint b = Footprint::of(call.b, size, shape);
    const Footprint bits = Footprint::bytes(
        call.extra, divide_up(advances ? uint64_t(shape.repeats - 1) * lanes + shape.last : shape.first, 8));
    instruction.reads(bits);
    instruction.reads(a);
    if (has_tensor) instruction.reads(b);
    instruction.writes(dst);
    check_source(instruction, dst, a, false);
    if (has_tensor) check_source(instruction, dst, b, false);
    if (advances) use_select_scratch(instruction.core);

    alignas(64) uint8_t result[kRepeatBytes] = {}, first[kRepeatBytes] = {}, second[kRepeatBytes] = {};
    for (uint32_t lane = 0; !has_tensor && lane < lanes; ++lane) std::memcpy(second + lane * size, &call.scalar, size);
    for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
        a.read(instruction.ub, repeat, first);
        if (has_tensor) b.read(instruction.ub, repeat, second);
        const uint8_t* chosen = instruction.ub + bits.ref.address + (advances ? repeat * lanes / 8 : 0);
        for (uint32_t lane = 0, width = shape.width(repeat); lane < width; ++lane) {
            const uint8_t* from = (chosen[lane / 8] >> lane % 8 & 1 ? first : second) + lane * size;
            size == 4 ? store(result + lane * 4, load<uint32_t>(from)) : store(result + lane * 2, load<uint16_t>(from));
        }
        dst.write(instruction.ub, repeat, result);
    }
    instruction.finish(shape.repeats, size);
    return 0;
}

}  // namespace wbsim
