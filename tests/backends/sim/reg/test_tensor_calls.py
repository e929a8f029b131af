"""The calls on tensors and the copies that only the 950 has, against NumPy."""

import ml_dtypes
import numpy as np
import pytest

from tests.backends.sim.calls.bench import Bench, random_values

pytestmark = pytest.mark.slow
rng = np.random.default_rng(0)
x, y, z = (random_values(rng, np.float32) for _ in range(3))
odd = np.resize(np.array([1.5, np.inf, np.nan, -np.inf, 0], np.float32), 100)
small, other = (random_values(rng, np.int8) for _ in range(2))
long = rng.integers(-(2**62), 2**62, 100)
grid = x[:1024].reshape(32, 32)
wide_offsets, byte_offsets = (rng.permutation(count).astype(np.uint32) for count in (100, 700))
pairs = x[:256].astype(ml_dtypes.bfloat16).reshape(16, 16)
factors = rng.integers(-(2**31), 2**31, (2, 104))
ND = "static constexpr NdDmaConfig kConfig = {{{}}}; DataCopy<float, 2, kConfig>(d, global, {{{{{}}}, 7}})"
BROADCAST = (
    "uint32_t to[] = {{{}}}, from[] = {{{}}}; BroadcastTiling t; GetBroadcastTilingInfo<float>(3, to, from, false, t); "
    "Broadcast(d, a, to, from, &t)"
)
LOOPS = "SetLoopModePara({2, 3, 128, 64, 512, 128}, DataCopyMVType::OUT_TO_UB); "

EXAMPLES = {
    "Subs(d, 2.0f, a, 100)": (2 - x[:100], x),
    "Divs(d, a, b, 100)": (x[:100] / y[0], x, y),
    "static constexpr BinaryConfig kFirst = {0}; Adds<float, true, kFirst>(d, a, b, 100)": (x[0] + y[:100], x, y),
    "Adds(d, a, 1, 100); Muls<float>(d, d, 2, 100)": (2 * (x[:100] + 1), x),
    "Gather(d@int64_t, a@int64_t, b@uint32_t, 0, 100)": (long[wide_offsets], long, 8 * wide_offsets),
    "Gather(d@int8_t, a@int8_t, b@uint32_t, 0, 700)": (small[byte_offsets], small, byte_offsets),
    "Scatter(d@int64_t, a@int64_t, b@uint32_t, 0, 100)": (long[wide_offsets.argsort()], long, 8 * wide_offsets),
    "Scatter(d@int8_t, a@int8_t, b@uint32_t, 0, 700)": (small[byte_offsets.argsort()], small, byte_offsets),
    "Brcb(d@int64_t, a@int64_t, 2, {1, 8})": (long[:16].repeat(4), long),
    "Brcb(d@int8_t, a@int8_t, 2, {1, 8})": (small[:16].repeat(32), small),
    "GatherMask(d@int8_t, a@int8_t, 2, false, 0, {1, 2, 8, 8}, kept)": (small[1:512:2], small),
    "LocalTensor<bfloat16_t> to[16], from[16]; for (int i = 0; i < 16; ++i) to[i] = d@bfloat16_t[16 * i], "
    "from[i] = a@bfloat16_t[16 * i]; TransDataTo5HD(to, from, {false, false, 1, 0, 0})": (pairs.T, pairs),
    "uint32_t to[] = {5, 7}, from[] = {1, 7}; Broadcast<float, 2, 0>(d, a, to, from)": (np.tile(x[:7], 5), x),
    "uint32_t to[] = {5, 7}, from[] = {5, 1}; Broadcast<float, 2, 1>(d, a, to, from)": (x[:5].repeat(7), x),
    ND.format("", "{1, 32}, {1, 8}, {8, 3}"): (grid[:3, :8], x),
    "DataCopyPad(d, global, {1, 12, 0, 0, 0}, {true, 0, 0, 7.f})": (np.r_[x[:3], [7] * 5].astype(x.dtype), x),
    "DataCopyPad(d, global, {1, 12, 0, 0, 0}, {false, 0, 0, 7.f})": (np.r_[x[:3], [x[0]] * 5], x),
    "Neg(d, a, 100)": (-x[:100], x),
    "Copy(d, a, 100)": (x[:100], x),
    "Select(d, b@uint8_t, 5.0f, a, SELMODE::VSEL_TENSOR_SCALAR_MODE, 100)": (
        np.where(np.unpackbits(small.view(np.uint8), bitorder="little")[:100], 5, x[:100]),
        x,
        small,
    ),
    "Interleave(d, d[200], a, b, 200)": (np.stack([x[:200], y[:200]], 1), x, y),
    "Interleave(c, d, a, b, 138)": (np.stack([x[69:138], y[69:138]], 1), x, y),
    "DeInterleave(c, d, a, b, 138)": (np.r_[x[:138], y[:138]][1::2], x, y),
    "DeInterleave(d@int8_t, c@int8_t, a@int8_t, 602)": (small[:602:2], small),
    "DeInterleave(c@int64_t, d@int64_t, a@int64_t, 100)": (long[1::2], long),
    "PRELOAD(2); Duplicate(d, ToFloat<bfloat16_t>(a@bfloat16_t.GetValue(0)), 3)": (
        np.full(3, 1.5, np.float32),
        odd.astype(ml_dtypes.bfloat16),
    ),
    "Compares(c@uint8_t, a, 0.f, CMPMODE::GT, 83); Select(d, c@uint8_t, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 83)": (
        np.where(x > 0, x, y)[:83],
        x,
        y,
    ),
    # On A2 this scratch would be far too small.
    "auto tiny = bytes(c); tiny.SetSize(1); Cos(d, a, tiny, 100)": (np.cos(x[:100].astype(float)).astype(x.dtype), x),
    "Floor(d, a, 100); Ceil(d[104], a, 100)": (np.r_[np.floor(x[:100]), np.zeros(4, x.dtype), np.ceil(x[:100])], x),
    "Rint(d, a, 100)": (np.rint(x[:100]), x),
    "Fma(d, a, b, c, 100)": ((x.astype(float) * y + z).astype(np.float32)[:100], x, y, z),
    "Duplicate(d, a, 100)": (np.full(100, x[0]), x),
    "static constexpr DivConfig kExact = {DivAlgo::PRECISION_0ULP_FTZ_FALSE}; Div<float, kExact>(d, a, b, 100)": (
        x[:100] / y[:100],
        x,
        y,
    ),
    "IsFinite(d@bool, a, 100)": (np.isfinite(odd), odd),
    "IsInf(d@bool, a, 100)": (np.isinf(odd), odd),
    "IsNan(d, a, 100)": (np.isnan(odd).astype(np.float32), odd),
    "LogicalNot(d@bool, a, 100)": (odd == 0, odd),
    "LogicalOr(d@bool, a@bool, b@bool, 300)": ((small[:300] > 0) | (other[:300] > 0), small > 0, other > 0),
    "LogicalAnds(d@bool, a, 2.f, 100)": (odd != 0, odd),
    "LogicalOrs(d@bool, false, a@bool, 300)": (small[:300] > 0, small > 0),
    "static constexpr LogicalOrsConfig kFirst = {false, 0}; LogicalOrs<kFirst>(d@bool, a, b, 100)": (
        odd != 0,
        odd[4:],
        odd,
    ),
    "Where(d, a, b, c@bool, 100)": (np.where(small[:100] > 0, x[:100], y[:100]), x, y, small > 0),
    "Where(d@int64_t, int64_t(-3), a@int64_t, b@bool, 100)": (np.where(small[:100] > 0, -3, long), long, small > 0),
    "Where(d@bool, a@bool, true, b@bool, 300)": ((small[:300] > 0) | (other[:300] <= 0), small > 0, other > 0),
    "Clamp(d, a, -1.f, b, 100)": (np.clip(x, -1, y)[:100], x, y),
    "Clamp(d@int8_t, a@int8_t, int8_t(-9), int8_t(40), 700)": (small[:700].clip(-9, 40), small),
    "Mull(d@int32_t, d@int32_t[104], a@int32_t, b@int32_t, 104)": (
        (factors[0] * factors[1]).view(np.int32).reshape(-1, 2).T,
        *factors.astype(np.int32),
    ),
    "SinCos(d, d[104], a, 104)": (np.stack([f(x[:104].astype(float)) for f in (np.sin, np.cos)]).astype(x.dtype), x),
    "BitwiseXor(d@int8_t, a@int8_t, b@int8_t, 300)": (small[:300] ^ other[:300], small, other),
    "Add(d@int8_t, a@int8_t, b@int8_t, 16001)": (small[:16001] + other[:16001], small, other),
    "ShiftRight(d@int8_t, a@int8_t, int8_t(2), 700)": (small[:700] >> 2, small),
    "Duplicate(d@uint8_t, uint8_t(9), 333)": (np.full(333, 9, np.uint8),),
    "Div(d@int64_t, a@int64_t, b@int64_t, 100)": (np.sign(long) * (abs(long) // 12345), long, np.full(100, 12345)),
    "Cast(d@fp8_e5m2_t, a, RoundMode::CAST_RINT, 100)": (x[:100].astype(ml_dtypes.float8_e5m2), x),
    "Cast(d, a@fp8_e4m3fn_t, RoundMode::CAST_NONE, 100)": (
        x[:100].astype(ml_dtypes.float8_e4m3fn).astype(np.float32),
        x.astype(ml_dtypes.float8_e4m3fn),
    ),
    "static constexpr SinConfig kWide = {SinAlgo::RADIAN_REDUCTION}; Sin<float, false, kWide>(d, a, 100)": (
        np.sin((x[:100] * 1e8).astype(float)).astype(np.float32),
        x * 1e8,
    ),
    "static constexpr PowerConfig kPlain; Power<int32_t, false, kPlain>(d@int32_t, a@int32_t, 3, 100)": (
        small[:100].astype(np.int32) ** 3,
        small[:100].astype(np.int32),
    ),
    BROADCAST.format("4, 3, 5", "4, 1, 5"): (np.broadcast_to(x[:20].reshape(4, 1, 5), (4, 3, 5)), x),
    BROADCAST.format("3, 2, 70", "1, 2, 70"): (np.tile(x[:140], 3), x),
    BROADCAST.format("3, 2, 70", "3, 1, 1"): (x[:3].repeat(140), x),
    "static constexpr SortConfig kDown = {SortType::RADIX_SORT, true}; Sort<float, false, kDown>(d, a, 300)": (
        np.sort(x[:300])[::-1],
        x,
    ),
    "Sort(c@int8_t, d@uint32_t, a@int8_t, 300)": (small[:300].argsort(kind="stable").astype(np.uint32), small),
    "Sort(c, d@int64_t, a, b@int64_t, 100)": (long[x[:100].argsort()], x, long),
    # The known answer of the algorithm's authors, for a counter and key of 0.
    "PhiloxRandom<10>(d@uint32_t, {0, 0}, {0, 0, 0, 0}, 4)": (
        np.array([0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8], np.uint32),
    ),
    "ReduceMax(d@int64_t, a@int64_t, c@int64_t, 100, true)": (np.array([long.max(), long.argmax()]), long),
    "ReduceSum(d@int64_t, a@int64_t, c@int64_t, 100)": (long.sum(keepdims=True), long),
    "Compares(d@uint8_t, a@int64_t, int64_t(0), CMPMODE::LT, 96)": (
        np.packbits(long[:96] < 0, bitorder="little"),
        long,
    ),
    "Select(d@int64_t, b@uint8_t, a@int64_t, int64_t(5), SELMODE::VSEL_TENSOR_SCALAR_MODE, 100)": (
        np.where(np.unpackbits(small.view(np.uint8), bitorder="little")[:100], long, 5),
        long,
        small,
    ),
    "half h, g; volatile half v; h = 2; v = h; g = v; h = 0.5f; v = g + h; h = v; Duplicate(d@half, h, 3)": (
        np.full(3, 2.5, np.float16),
    ),
    "NumericLimits<half>::Lowest(d@half, 3)": (np.full(3, np.finfo(np.float16).min),),
    "NumericLimits<float>::NegativeInfinity(d, 3)": (np.full(3, -np.inf, np.float32),),
    "DataCopyPad<float, PaddingMode::Compact>(d, global, {3, 20, 108, 0, 0}, {true, 0, 0, 7.f})": (
        np.append(grid[:3, :5], np.float32(7)),
        x,
    ),
    "DataCopyPad(d, global, DataCopyExtParams{3, 32, -32, 0, 0}, {})": (np.tile(x[:8], 3), x),
    LOOPS + "DataCopy(d, global, 16); ResetLoopModePara(DataCopyMVType::OUT_TO_UB)": (
        x[:384].reshape(3, 4, 32)[:, :2, :16],
        x,
    ),
    ND.format("", "{1, 32}, {20, 1}, {5, 20}"): (grid[:20, :5].T, x),
    ND.format("", "{0, 32}, {1, 6}, {6, 4}"): (grid[:4, :1].repeat(6, 1), x),
    ND.format("", "{1, 32}, {1, 8}, {5, 3}, {1, 2}, {2, 0}"): (
        np.pad(grid[:3, :5], ((2, 0), (1, 2)), constant_values=7),
        x,
    ),
    ND.format("true, 1, 1", "{1, 32}, {1, 7}, {5, 3}"): (np.pad(grid[:3, :5], 1, "edge"), x),
}


@pytest.mark.parametrize("statement", EXAMPLES)
def test_the_result_is_numpys(statement):
    expected, *inputs = EXAMPLES[statement]
    expected = np.ascontiguousarray(expected).reshape(-1).view(np.uint8)
    result = Bench({text: text for text in EXAMPLES})(statement, np.float32, *inputs, chip="950PR").view(np.uint8)
    np.testing.assert_array_equal(result[: expected.size], expected)
    assert not result[expected.size :].any(), "the call wrote past its result"


def test_a_vector_function_prints_ub_and_registers():
    statement = (
        "__VEC_SCOPE__ { Reg::RegTensor<int32_t> r; Reg::Arange(r, 4); asc_dump(r, 7, 3); "
        "asc_dump((__ubuf__ float*)a.GetPhyAddr(), 8, 2); }"
    )
    log = Bench({statement: statement}).launch(statement, np.float32, odd, chip="950PR").log
    assert "desc=7, position=register\n[4, 5, 6]\nasc_dump: desc=8, position=UB\n[1.5, inf]\n" in log
