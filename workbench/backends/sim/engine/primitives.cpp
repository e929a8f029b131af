#include "primitives.h"

namespace wbsim {
namespace {

// Cycles a repeat: the vendor's peak rates (asc-devkit, API appendix on vector performance), and msKPP's measured
// tables for Compare, Select and Gather. Extra latencies: pto-isa's line fits on a 910B3 and tilesim's constants, less
// those of Add.
// clang-format off
constexpr Primitive kPrimitives[] = {
    //                                                              sources 16-bit 32-bit latency
    {Op::kAdd,            "Add",            execute_elementwise,  2,      1,     1,     0},
    {Op::kSub,            "Sub",            execute_elementwise,  2,      1,     1,     0},
    {Op::kMul,            "Mul",            execute_elementwise,  2,      1,     1,     1},
    {Op::kDiv,            "Div",            execute_elementwise,  2,      4,     2,     7},
    {Op::kMax,            "Max",            execute_elementwise,  2,      1,     1,     0},
    {Op::kMin,            "Min",            execute_elementwise,  2,      1,     1,     0},
    {Op::kAnd,            "And",            execute_elementwise,  2,      1,     1,     0},
    {Op::kOr,             "Or",             execute_elementwise,  2,      1,     1,     0},
    {Op::kAddRelu,        "AddRelu",        execute_elementwise,  2,      1,     1,     0},
    {Op::kSubRelu,        "SubRelu",        execute_elementwise,  2,      1,     1,     0},
    {Op::kMulAddDst,      "MulAddDst",      execute_elementwise,  2,      3,     3,     1},
    {Op::kFusedMulAdd,    "FusedMulAdd",    execute_elementwise,  2,      3,     3,     1},
    {Op::kAdds,           "Adds",           execute_elementwise,  1,      1,     1,     0},
    {Op::kMuls,           "Muls",           execute_elementwise,  1,      1,     1,     2},
    {Op::kMaxs,           "Maxs",           execute_elementwise,  1,      1,     1,     0},
    {Op::kMins,           "Mins",           execute_elementwise,  1,      1,     1,     0},
    {Op::kLeakyRelu,      "LeakyRelu",      execute_elementwise,  1,      1,     1,     2},
    {Op::kAxpy,           "Axpy",           execute_elementwise,  1,      1,     1,     2},
    {Op::kShiftLeft,      "ShiftLeft",      execute_elementwise,  1,      1,     1,     0},
    {Op::kShiftRight,     "ShiftRight",     execute_elementwise,  1,      1,     1,     0},
    {Op::kAbs,            "Abs",            execute_elementwise,  1,      1,     1,     0},
    {Op::kExp,            "Exp",            execute_elementwise,  1,      4,     2,     7},
    {Op::kLn,             "Ln",             execute_elementwise,  1,      4,     2,     9},
    {Op::kSqrt,           "Sqrt",           execute_elementwise,  1,      4,     2,     8},
    {Op::kRsqrt,          "Rsqrt",          execute_elementwise,  1,      1,     1,     0},
    {Op::kReciprocal,     "Reciprocal",     execute_elementwise,  1,      1,     1,     0},
    {Op::kRelu,           "Relu",           execute_elementwise,  1,      1,     1,     0},
    {Op::kNot,            "Not",            execute_elementwise,  1,      1,     1,     0},
    {Op::kCopy,           "Copy",           execute_elementwise,  1,      1,     1,     0},
    {Op::kDuplicate,      "Duplicate",      execute_elementwise,  0,      1,     1,     0},
    {Op::kCast,           "Cast",           execute_elementwise,  1,      1,     1,     0},
    {Op::kCompare,        "Compare",        execute_compare,      2,      1,     1,     0},
    {Op::kCompareScalar,  "CompareScalar",  execute_compare,      1,      1,     1,     0},
    {Op::kSelect,         "Select",         execute_select,       2,      2,     2,     0},
    {Op::kSelectScalar,   "Select",         execute_select,       1,      2,     2,     0},
    {Op::kWholeReduceSum, "WholeReduceSum", execute_whole_reduce, 1,      7,     7,     15},
    {Op::kWholeReduceMax, "WholeReduceMax", execute_whole_reduce, 1,      7,     7,     4},
    {Op::kWholeReduceMin, "WholeReduceMin", execute_whole_reduce, 1,      7,     7,     4},
    {Op::kAccumulate,     "ReduceSum",      execute_whole_reduce, 1,      7,     7,     15},
    {Op::kBlockReduceSum, "BlockReduceSum", execute_block_reduce, 1,      7,     1,     7},
    {Op::kBlockReduceMax, "BlockReduceMax", execute_block_reduce, 1,      7,     1,     0},
    {Op::kBlockReduceMin, "BlockReduceMin", execute_block_reduce, 1,      7,     1,     0},
    {Op::kPairReduceSum,  "PairReduceSum",  execute_block_reduce, 1,      1,     1,     0},
    {Op::kGather,         "Gather",         execute_gather,       1,      24,    12,    0},
    {Op::kScatter,        "Scatter",        execute_scatter,      1,      24,    12,    0},
    {Op::kGatherMask,     "GatherMask",     execute_gather_mask,  1,      2,     2,     0},
    {Op::kBrcb,           "Brcb",           execute_brcb,         1,      1,     1,     0},
    {Op::kTranspose,      "Transpose",      execute_transpose,    1,      1,     1,     0},
    {Op::kSort32,         "Sort32",         execute_sort32,       1,      16,    16,    0},
    // These two have entry points of their own. A repeat of MrgSort is 32 records.
    {Op::kMrgSort,        "MrgSort",        nullptr,              4,      16,    16,    0},
    {Op::kMove,           "DataCopy",       nullptr,              1,      1,     1,     0},
};
// clang-format on

constexpr bool is_in_order() {
    int index = 0;
    for (const Primitive& primitive : kPrimitives) {
        if (int(primitive.op) != index++) return false;
    }
    return index == int(Op::kCount);
}
static_assert(is_in_order(), "the table must follow enum Op");

}  // namespace

const Primitive& primitive_of(Op op) { return kPrimitives[int(op)]; }

}  // namespace wbsim
