// Compare and Select, which pass one bit for each lane, lowest first.
#include "checks/local_access.h"
#include "machine/call.h"
#include "units/vector/instruction.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

enum Comparison { kLess, kGreater, kEqual, kLessOrEqual, kGreaterOrEqual, kNotEqual };
constexpr const char* kComparisonNames[] = {"LT", "GT", "EQ", "LE", "GE", "NE"};
enum SelectMode { kFirstRepeatsBits, kTensorAndScalar, kTwoTensors };
constexpr uint32_t kRepeatsAtOnce = 252;  // of the count form, so that each instruction's bits end on a block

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
    code.mode &= uint8_t(~kInRegister);
    if (code.mode > kNotEqual) {
        report({"parameter_range"}, "%s has a mode of %d, which is no CMPMODE", instruction.primitive.name, code.mode);
        return kEqual;
    }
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

// Compare into UB neither sets the mask nor heeds its bits, but counter mode gives it its length.
Shape compared_shape(Instruction& instruction, const VectorCall& call, uint32_t size) {
    const uint32_t lanes = kRepeatBytes / size;
    if (call.code.mode & kInRegister) return instruction.shape_of(call.lanes, size);
    if (instruction.core.mask.is_counter) return instruction.shape_of({Lanes::kState, 0, 0, 0}, size);
    if (call.lanes.form != Lanes::kCount) return {call.lanes.repeats, lanes, lanes};
    const uint32_t count = uint32_t(std::min<uint64_t>(call.lanes.low, 1u << 26)), rest = count % lanes;
    // Composite calls compare in counter mode, which takes any length.
    const bool takes_any = instruction.core.composite_depth || instruction.core.chip.architecture.compares_any_count;
    if (rest && takes_any) return {count / lanes + 1, count > lanes ? lanes : rest, rest};
    if (rest) {
        report({"truncated_compare", name_of(instruction.core, call.a.ref)},
               "%s of %u elements covers only %u: the size must be a multiple of 256 B, and the other bits stay stale",
               instruction.primitive.name, count, count - rest);
    }
    return {count / lanes, lanes, lanes};
}

// The steps before a Select. The compare register takes the bits, or else the scalar or the bits' address, which a
// Duplicate first puts in the top of UB.
void prepare_select(Core& core, const VectorCall& call, int mode) {
    const auto step = [&](Op op) {
        Instruction instruction(core, op);
        core.scalar_cycles += core.chip.call_cycles;
        instruction.finish(1, 4);
        instruction.barrier();
    };
    if (mode != kFirstRepeatsBits) use_select_scratch(core), step(Op::kDuplicate);
    step(Op::kSetCmpMask);
    auto& held = core.registers.compare;
    if (mode != kFirstRepeatsBits) {
        store(held.data(), mode == kTwoTensors ? call.extra.address : call.scalar);
    } else if (call.extra.address < core.ub().size) {
        core.late_loads.land();
        core.ub().reach(call.extra.address + held.size());
        std::memcpy(held.data(), core.ub().data() + call.extra.address, held.size());
    }
}

}  // namespace

uint64_t execute_compare(Instruction& instruction, const VectorCall& call) {
    const Type type = call.code.type;
    const uint32_t size = bytes_of(type), lanes = kRepeatBytes / size;
    const bool has_tensor = instruction.primitive.sources > 1, to_register = call.code.mode & kInRegister;
    const Shape shape = compared_shape(instruction, call, size);
    if (shape.repeats == 0) return 0;

    const Footprint a = Footprint::of(call.a, size, shape), b = Footprint::of(call.b, size, shape);
    const Footprint bits = Footprint::bytes(call.dst.ref, divide_up(shape.total(), 8));
    instruction.reads(a);
    if (has_tensor) instruction.reads(b);
    if (!to_register) {
        instruction.writes(bits);
        check_packed_results(instruction, bits, shape.repeats, a);
        if (has_tensor) check_packed_results(instruction, bits, shape.repeats, b);
    }
    const int mode = checked_mode(instruction, call.code);

    alignas(64) uint8_t first[kRepeatBytes] = {}, second[kRepeatBytes] = {};
    alignas(64) float left[128], right[128];
    for (uint32_t lane = 0; !has_tensor && lane < lanes; ++lane) std::memcpy(second + lane * size, &call.scalar, size);
    for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
        a.read(instruction.ub, repeat, first);
        if (has_tensor) b.read(instruction.ub, repeat, second);
        uint8_t to[16] = {};
        if (is_real(type)) {
            widen(type, first, left, lanes);
            widen(type, second, right, lanes);
            compare_lanes(mode, left, right, lanes, to);
        } else {
            compare_lanes(mode, reinterpret_cast<int32_t*>(first), reinterpret_cast<int32_t*>(second), lanes, to);
        }
        if (to_register) {
            for (uint32_t lane = 0; lane < lanes; ++lane) {
                if (lane >= shape.width(repeat) || !shape.is_active(lane)) to[lane / 8] &= uint8_t(~(1 << lane % 8));
            }
            std::memcpy(instruction.core.registers.compare.data(), to, sizeof to);
        } else {
            std::memcpy(instruction.ub + bits.ref.address + repeat * lanes / 8, to, divide_up(shape.width(repeat), 8));
        }
    }
    const double conflict = bank_conflict(instruction.core.chip, a, &a, has_tensor ? &b : nullptr);
    const bool is_cut = call.lanes.form == Lanes::kCount && !instruction.core.composite_depth;
    uint32_t rest = shape.repeats;
    for (; is_cut && rest > kRepeatsAtOnce; rest -= kRepeatsAtOnce) instruction.charge(kRepeatsAtOnce, size, conflict);
    instruction.finish(rest, size, conflict);
    return 0;
}

uint64_t execute_select(Instruction& instruction, const VectorCall& call) {
    const uint32_t size = bytes_of(call.code.type), lanes = kRepeatBytes / size;
    const bool has_tensor = instruction.primitive.sources > 1, is_prepared = call.code.mode & kInRegister;
    const int mode = call.code.mode & ~kInRegister;
    const bool advances = mode != kFirstRepeatsBits;
    const Shape shape = instruction.shape_of(call.lanes, size);
    if (has_tensor ? mode != kFirstRepeatsBits && mode != kTwoTensors : mode != kTensorAndScalar) {
        report({"parameter_range"}, has_tensor ? "Select between two tensors emits no instruction in this mode"
                                               : "Select with a scalar takes only VSEL_TENSOR_SCALAR_MODE");
        if (has_tensor) return 0;
    }
    if (shape.repeats == 0) return 0;
    if (!is_prepared) prepare_select(instruction.core, call, mode);
    const uint8_t* held = instruction.core.registers.compare.data();
    const uint64_t scalar = is_prepared ? load<uint64_t>(held) : call.scalar;
    const bool reads_bits = advances || !is_prepared;
    if (!is_real(call.code.type) && !instruction.core.chip.architecture.int_ordering) {
        report({"unsupported_type"}, "Select takes half and float only, not %s", name_of(call.code.type));
    }

    const Footprint dst = Footprint::of(call.dst, size, shape), a = Footprint::of(call.a, size, shape);
    const Footprint b = Footprint::of(call.b, size, shape);
    const Footprint bits =
        Footprint::bytes(is_prepared && mode == kTwoTensors ? span_at(load<uint32_t>(held)).ref : call.extra,
                         divide_up(advances ? uint64_t(shape.repeats - 1) * lanes + shape.last : shape.first, 8));
    if (reads_bits) instruction.reads(bits);
    instruction.reads(a);
    if (has_tensor) instruction.reads(b);
    instruction.writes(dst);
    check_source(instruction, dst, a, false);
    if (has_tensor) check_source(instruction, dst, b, false);

    alignas(64) uint8_t result[kRepeatBytes] = {}, first[kRepeatBytes] = {}, second[kRepeatBytes] = {};
    for (uint32_t lane = 0; !has_tensor && lane < lanes; ++lane) std::memcpy(second + lane * size, &scalar, size);
    for (uint32_t repeat = 0; repeat < shape.repeats; ++repeat) {
        a.read(instruction.ub, repeat, first);
        if (has_tensor) b.read(instruction.ub, repeat, second);
        const uint8_t* chosen = advances ? instruction.ub + bits.ref.address + repeat * lanes / 8 : held;
        for (uint32_t lane = 0, width = shape.width(repeat); lane < width; ++lane) {
            const uint8_t* from = (chosen[lane / 8] >> lane % 8 & 1 ? first : second) + lane * size;
            size == 4 ? store(result + lane * 4, load<uint32_t>(from)) : store(result + lane * 2, load<uint16_t>(from));
        }
        dst.write(instruction.ub, repeat, result);
    }
    instruction.finish(shape.repeats, size);
    if (has_tensor && call.lanes.form == Lanes::kCount) instruction.barrier();
    return 0;
}

uint64_t execute_set_cmp_mask(Instruction& instruction, const VectorCall& call) {
    auto& held = instruction.core.registers.compare;
    const Footprint source = Footprint::bytes(call.a.ref, held.size());
    instruction.reads(source, held.size());
    std::memcpy(held.data(), instruction.ub + source.ref.address, held.size());
    instruction.finish(1, 4);
    return 0;
}

uint64_t execute_get_cmp_mask(Instruction& instruction, const VectorCall& call) {
    const auto& held = instruction.core.registers.compare;
    const Footprint dst = Footprint::bytes(call.dst.ref, held.size());
    instruction.writes(dst, held.size());
    std::memcpy(instruction.ub + dst.ref.address, held.data(), held.size());
    instruction.finish(1, 4);
    return 0;
}

}  // namespace wbsim
