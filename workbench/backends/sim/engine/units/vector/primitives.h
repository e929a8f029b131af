// The table of primitive vector instructions. Their cycles are in chips/hardware.toml.
#pragma once

#include "machine/types.h"

namespace wbsim {

class Instruction;

struct Primitive {
    Op op;
    const char* name;
    // Checks, executes and times the call. Returns what it leaves in a scalar register. Null where the call has an
    // entry point of its own.
    uint64_t (*execute)(Instruction&, const VectorCall&);
    uint8_t sources;  // tensors that an elementwise instruction reads, apart from its destination
};

const Primitive& primitive_of(Op op);
constexpr bool reads_destination(Op op) {
    return op == Op::kAxpy || op == Op::kMulAddDst || op == Op::kFusedMulAdd || op == Op::kMulAddRelu;
}
// Its results are its sources' bytes or its scalar, so a run without values still has them.
constexpr bool only_moves(Op op) {
    return op == Op::kCopy || op == Op::kMove || op == Op::kDuplicate || op == Op::kBrcb || op == Op::kGather ||
           op == Op::kGatherb || op == Op::kGatherMask || op == Op::kTranspose || op == Op::kTransDataTo5HD;
}
constexpr bool is_shift(Op op) { return op == Op::kShiftLeft || op == Op::kShiftRight; }
constexpr bool ends_in_cast(Op op) { return op == Op::kAddReluCast || op == Op::kSubReluCast || op == Op::kMulCast; }

uint64_t execute_elementwise(Instruction&, const VectorCall&);
uint64_t execute_copy(Instruction&, const VectorCall&);
uint64_t execute_cast(Instruction&, const VectorCall&);
uint64_t execute_dequant(Instruction&, const VectorCall&);
uint64_t execute_gatherb(Instruction&, const VectorCall&);
uint64_t execute_set_cmp_mask(Instruction&, const VectorCall&);
uint64_t execute_get_cmp_mask(Instruction&, const VectorCall&);
uint64_t execute_compare(Instruction&, const VectorCall&);
uint64_t execute_select(Instruction&, const VectorCall&);
uint64_t execute_whole_reduce(Instruction&, const VectorCall&);
uint64_t execute_block_reduce(Instruction&, const VectorCall&);
uint64_t execute_gather(Instruction&, const VectorCall&);
uint64_t execute_scatter(Instruction&, const VectorCall&);
uint64_t execute_gather_mask(Instruction&, const VectorCall&);
uint64_t execute_brcb(Instruction&, const VectorCall&);
uint64_t execute_transpose(Instruction&, const VectorCall&);
uint64_t execute_sort32(Instruction&, const VectorCall&);

// The arithmetic of an elementwise instruction over packed lanes. `dst` is a source or lies apart from both.
void compute_lanes(Opcode code, uint8_t* dst, const uint8_t* a, const uint8_t* b, uint64_t scalar, size_t count);
void exponentials(float* dst, const float* values, size_t count);
// The result of each repeat of `count` packed floats. `results` lies apart from them.
void reduce_floats(Op op, const uint8_t* values, uint32_t count, float* results);
void combine_atomically(Atomic mode, Type type, uint8_t* gm, const uint8_t* ub, size_t count);

// Reports a cast that the chip does not have. Such a call emits no instruction.
bool check_cast(Opcode code);
void cast_lanes(Opcode code, uint8_t* dst, const uint8_t* source, size_t count);
void compute_and_cast(Opcode code, uint8_t* dst, const uint8_t* a, const uint8_t* b, size_t count);
// In saturation mode, a 16-bit float's infinities become its largest values, and NaN becomes 0.
void saturate(Type type, void* values, size_t count);

}  // namespace wbsim
