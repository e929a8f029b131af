#include "units/vector/primitives.h"

#include "machine/parts.h"

namespace wbsim {
namespace {

// clang-format off
constexpr Primitive kPrimitives[] = {
    {Op::kAdd,            "Add",            execute_elementwise,  2},
    {Op::kSub,            "Sub",            execute_elementwise,  2},
    {Op::kMul,            "Mul",            execute_elementwise,  2},
    {Op::kDiv,            "Div",            execute_elementwise,  2},
    {Op::kMax,            "Max",            execute_elementwise,  2},
    {Op::kMin,            "Min",            execute_elementwise,  2},
    {Op::kAnd,            "And",            execute_elementwise,  2},
    {Op::kOr,             "Or",             execute_elementwise,  2},
    {Op::kAddRelu,        "AddRelu",        execute_elementwise,  2},
    {Op::kSubRelu,        "SubRelu",        execute_elementwise,  2},
    {Op::kMulAddDst,      "MulAddDst",      execute_elementwise,  2},
    {Op::kFusedMulAdd,    "FusedMulAdd",    execute_elementwise,  2},
    {Op::kMulAddRelu,     "MulAddRelu",     execute_elementwise,  2},
    {Op::kAdds,           "Adds",           execute_elementwise,  1},
    {Op::kMuls,           "Muls",           execute_elementwise,  1},
    {Op::kMaxs,           "Maxs",           execute_elementwise,  1},
    {Op::kMins,           "Mins",           execute_elementwise,  1},
    {Op::kLeakyRelu,      "LeakyRelu",      execute_elementwise,  1},
    {Op::kAxpy,           "Axpy",           execute_elementwise,  1},
    {Op::kShiftLeft,      "ShiftLeft",      execute_elementwise,  1},
    {Op::kShiftRight,     "ShiftRight",     execute_elementwise,  1},
    {Op::kAbs,            "Abs",            execute_elementwise,  1},
    {Op::kExp,            "Exp",            execute_elementwise,  1},
    {Op::kLn,             "Ln",             execute_elementwise,  1},
    {Op::kSqrt,           "Sqrt",           execute_elementwise,  1},
    {Op::kRsqrt,          "Rsqrt",          execute_elementwise,  1},
    {Op::kReciprocal,     "Reciprocal",     execute_elementwise,  1},
    {Op::kRelu,           "Relu",           execute_elementwise,  1},
    {Op::kNot,            "Not",            execute_elementwise,  1},
    {Op::kCopy,           "Copy",           execute_copy,         1},
    {Op::kDuplicate,      "Duplicate",      execute_elementwise,  0},
    {Op::kCast,           "Cast",           execute_cast,         1},
    {Op::kAddReluCast,    "AddReluCast",    execute_elementwise,  2},
    {Op::kSubReluCast,    "SubReluCast",    execute_elementwise,  2},
    {Op::kMulCast,        "MulCast",        execute_elementwise,  2},
    {Op::kCastDequant,    "CastDequant",    execute_dequant,      1},
    {Op::kCompare,        "Compare",        execute_compare,      2},
    {Op::kCompareScalar,  "CompareScalar",  execute_compare,      1},
    {Op::kSelect,         "Select",         execute_select,       2},
    {Op::kSelectScalar,   "Select",         execute_select,       1},
    {Op::kSetCmpMask,     "SetCmpMask",     execute_set_cmp_mask, 1},
    {Op::kGetCmpMask,     "GetCmpMask",     execute_get_cmp_mask, 0},
    {Op::kWholeReduceSum, "WholeReduceSum", execute_whole_reduce, 1},
    {Op::kWholeReduceMax, "WholeReduceMax", execute_whole_reduce, 1},
    {Op::kWholeReduceMin, "WholeReduceMin", execute_whole_reduce, 1},
    {Op::kAccumulate,     "ReduceSum",      execute_whole_reduce, 1},
    {Op::kBlockReduceSum, "BlockReduceSum", execute_block_reduce, 1},
    {Op::kBlockReduceMax, "BlockReduceMax", execute_block_reduce, 1},
    {Op::kBlockReduceMin, "BlockReduceMin", execute_block_reduce, 1},
    {Op::kPairReduceSum,  "PairReduceSum",  execute_block_reduce, 1},
    {Op::kGather,         "Gather",         execute_gather,       1},
    {Op::kGatherb,        "Gatherb",        execute_gatherb,      1},
    {Op::kScatter,        "Scatter",        execute_scatter,      1},
    {Op::kGatherMask,     "GatherMask",     execute_gather_mask,  1},
    {Op::kBrcb,           "Brcb",           execute_brcb,         1},
    {Op::kTranspose,      "Transpose",      execute_transpose,    1},
    {Op::kTransDataTo5HD, "TransDataTo5HD", nullptr,              1},
    {Op::kSort32,         "Sort32",         execute_sort32,       1},
    {Op::kMrgSort,        "MrgSort",        nullptr,              4},
    {Op::kMove,           "DataCopy",       nullptr,              1},
    {Op::kFunction,       "VectorFunction", nullptr,              0},
};
// clang-format on
static_assert(has_every_op(kPrimitives), "the table must follow enum Op");

}  // namespace

const Primitive& primitive_of(Op op) { return kPrimitives[int(op)]; }

}  // namespace wbsim
