"""What each basic vector call does beside its result on A2, and where that was confirmed.

test_behaviour.py runs every row, and table.py writes the rows into docs/calls.md.
"""

from typing import NamedTuple

KEPT, FULL, GIVEN = "as it was", "full", "its own"


class Row(NamedTuple):
    calls: str
    form: str
    example: str
    """`n` is its count, mask or repeats."""
    n: int
    mask: str
    lanes: int
    """The float lanes that the mask then covers, having covered 5."""
    steps: int
    """Vector instructions."""
    notes: str
    source: str
    """Under impl/basic_api/dav_c220/kernel_operator_, or with `intf_` one folder up."""


ELEMENTWISE = (
    "Abs Add AddRelu AddReluCast Adds And Axpy Cast CastDeq CastDequant Div Duplicate Exp FusedMulAdd FusedMulAddRelu "
    "LeakyRelu Ln Max Maxs Min Mins Mul MulAddDst MulAddRelu MulCast Muls Not Or Reciprocal Relu Rsqrt ShiftLeft "
    "ShiftRight Sqrt Sub SubRelu SubReluCast"
)
IN_REPEATS = (
    "BlockReduceMax BlockReduceMin BlockReduceSum PairReduceSum ReduceDataBlock ReducePairElem ReduceRepeat "
    "RepeatReduceSum WholeReduceMax WholeReduceMin WholeReduceSum"
)
SOURCES = "vec_binary vec_binary_scalar vec_unary vec_vconv vec_mulcast vec_duplicate vec_ternary_scalar"
TWO_TENSORS = "Select(d, bytes(c), a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, "
# fmt: off
ROWS = (
    Row(ELEMENTWISE, "count", "Adds(d, a, T(1), n)", 70, FULL, 64, 1,
        "Ends counter mode. Shifts go up to the element's width. An int4 count is even", SOURCES),
    Row(ELEMENTWISE, "repeat", "Adds(d, a, T(1), n, 2, {})", 9, GIVEN, 9, 1,
        "In counter mode, a mask given as a number becomes that many bits, and so a huge count", SOURCES),
    Row("Copy", "", "Copy(d, a, n, 2, {1, 1, 8, 8})", 9, GIVEN, 9, 1,
        "In counter mode it runs every repeat, each of the whole count. Repeat strides go up to 4095", "data_copy"),
    Row("DataCopy", "within UB", "DataCopy(d, a, n)", 64, KEPT, 5, 1, "Runs on the vector pipe", "data_copy"),
    Row("AddDeqRelu", "count", "SetDeqScale(half(1)); AddDeqRelu(d@half, a@int32_t, b@int32_t, n)", 2049, FULL, 64, 16,
        "Eight instructions for each 2048 elements. Uses the top of UB, and overwrites both sources", "vec_binary"),
    Row("Compare CompareScalar Compares", "into UB", "Compare(bytes(d), a, b, CMPMODE::LE, n)", 128, KEPT, 5, 1,
        "Ignores the mask's bits. A count is cut to whole repeats, and takes an instruction for each 252", "vec_cmp"),
    Row("Compare GetCmpMask", "into the register", "if (n) Compare(a, b, CMPMODE::LE, n, {}), GetCmpMask(d)", 9, GIVEN,
        9, 2, "One repeat", "vec_cmp"),
    Row("Select", "count", TWO_TENSORS + "n)", 70, FULL, 64, 3,
        "First loads the compare register: in modes 1 and 2 by a `Duplicate` in the top of UB, with two barriers",
        "vec_cmpsel"),
    Row("Select", "repeat", TWO_TENSORS.replace("Select", "Select<T, uint8_t, false>") + "n, 1, {})", 9, GIVEN, 9, 3,
        "The same steps. It sets the mask even with `isSetMask` false", "vec_cmpsel"),
    Row("Select SetCmpMask", "from the register", "SetCmpMask(a); Select(d, bytes(c), a, n, {})", 1, KEPT, 5, 2,
        "One instruction each", "vec_cmpsel"),
    Row(IN_REPEATS, "", "WholeReduceMax(d, a, n, 2, 1, 1, 8)", 9, GIVEN, 9, 1,
        "Strides go up to 65535. A maximum or minimum also goes to a register, with its index", "vec_reduce"),
    Row("ReduceSum", "count", "ReduceSum(d, a, c, n)", 200, FULL, 64, 1,
        "Sums in a register, and needs no scratch. The scalar pipe waits, to store the result", "vec_reduce"),
    Row("ReduceSum", "repeat", "ReduceSum(d, a, c, n, 3, 8)", 9, "the last round's", 2, 2,
        "Two rounds through the scratch, and a third above 256 B of sums. Without a third, the scalar pipe waits",
        "vec_reduce"),
    Row("ReduceMax ReduceMin", "", "ReduceMax(d, a, c, n)", 130, "the last round's", 2, 5,
        "Rounds of (value, index) pairs in the scratch, even for one repeat. The scalar pipe waits for the result. "
        "A count with a tail is three reductions. The index counts skipped elements too", "vec_reduce intf_vec_reduce"),
    Row("Gather", "count", "Gather(d, a, c@uint32_t, 0, n)", 70, "its tail's, or full", 6, 2,
        "Whole repeats, then the tail. The repeats wrap, so 16384 floats gather nothing", "intf_vec_gather"),
    Row("Gather", "repeat", "Gather(d, a, c@uint32_t, 0, n, 1, 8)", 9, GIVEN, 9, 1, "", "vec_gather"),
    Row("Gatherb", "", "Gatherb(d, a, c@uint32_t, n, {})", 2, FULL, 64, 1,
        "Offsets are multiples of 32 B. A block stride of 0 means 1", "vec_gather"),
    Row("GatherMask", "", "GatherMask(d, a, 1, false, 0, {1, uint16_t(n), 8, 0}, kept)", 2,
        "its `mask` argument as bits, so often empty", 0, 1,
        "Ends counter mode. With a pattern tensor, the scalar pipe waits for the count", "vec_gather_mask"),
    Row("Brcb", "", "Brcb(d, a, n, {})", 2, FULL, 64, 1, "The block stride is not 0", "vec_brcb"),
    Row("CreateVecIndex", "", "CreateVecIndex(d, T(1), n)", 70, "its last `Adds`'s", 6, 8,
        "The scalar pipe writes one block. An `Adds` and a barrier follow for each block of the first repeat, and for "
        "each later repeat", "vec_createvecindex"),
    Row("BilinearInterpolation", "",
        "auto w = b@half; w.SetSize(8); BilinearInterpolation(d@half, a@half, c@uint32_t, w, n, 2, false, 1, 128, 1, "
        "bytes(c)[256])", 9, GIVEN, 9, 5,
        "`Gatherb`, `Brcb`, `Mul`, an `Add` for each row, and `Adds`", "vec_bilinearinterpolation"),
    Row("Transpose TransDataTo5HD", "",
        "uint64_t to[16], from[16]; for (int i = 0; i < 16; ++i) to[i] = d[8 * i].GetPhyAddr(), "
        "from[i] = a.GetPhyAddr(); TransDataTo5HD<T>(to, from, {false, false, uint8_t(n), 16, 0})", 2, KEPT, 5, 1,
        "A single repeat starts one stride on. Lists in UB are overwritten. Moving the C axis takes a copy for each "
        "element", "vec_transpose intf_vec_transpose"),
    Row("Sort32", "", "Sort32(d, a, c@uint32_t, n)", 2, KEPT, 5, 1, "", "proposal"),
    Row("MrgSort", "", "uint16_t each[4] = {4, 4}; MrgSort(d, {a, b, a, a}, {each, false, 3, uint8_t(n)})", 1,
        KEPT, 5, 1,
        "`validBit` is 3, 7 or 15, and a list holds up to 4095. It repeats only over four equal lists in a row",
        "proposal intf_proposal"),
)
# fmt: on
