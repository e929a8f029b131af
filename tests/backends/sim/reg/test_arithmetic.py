"""The register calls that compute, against NumPy."""

import ml_dtypes
import numpy as np
import pytest

from tests.backends.sim.calls.bench import random_values
from tests.backends.sim.reg.bench import Examples, first

pytestmark = pytest.mark.slow
rng = np.random.default_rng(0)
examples = Examples()
add = examples.add
BF16 = ml_dtypes.bfloat16


def register(dtype):
    return random_values(rng, dtype, 256 // np.dtype(dtype).itemsize)


def wide(values):
    return values.astype(np.float64)


for dtype in (np.float32, np.float16, BF16, np.int16, np.uint32, np.int64):
    x, y, old = register(dtype), register(dtype), register(dtype)
    for name, function in {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Max": np.maximum}.items():
        add(f"{name}(r, x, y, mask)", first(function(x, y), 21), x, y, old, 21)
    add("Mins(r, x, 3, mask)", np.minimum(x, dtype(3)), x)
    add("Add<DefaultType, MaskMergeMode::MERGING>(r, x, y, mask)", first(x + y, 5, old), x, y, old, 5)
    add("Compare<DefaultType, CMPMODE::LT>(mask, x, y, all); Select(r, x, y, mask)", np.minimum(x, y), x, y)
    add("Duplicate(r, 7, mask)", first(np.full_like(x, 7), 3), x, lanes=3)

for dtype, rtol in ((np.float32, 2e-6), (np.float16, 2e-3)):
    x, y, old = register(dtype) / dtype(4), register(dtype), register(dtype)
    positive = np.abs(y) + dtype(2)
    for name, function in {"Ln": np.log, "Log2": np.log2, "Log10": np.log10, "Sqrt": np.sqrt}.items():
        add(f"{name}(r, x, mask)", function(wide(positive)).astype(dtype), positive, rtol=rtol)
    add("Exp(r, x, mask)", np.exp(wide(x)).astype(dtype), x, rtol=rtol)
    add("Div(r, x, y, mask)", x / positive, x, positive, rtol=rtol)
    add("Abs(r, x, mask)", np.abs(x), x)
    add("Neg(r, x, mask)", -x, x)
    add("Relu(r, x, mask)", np.maximum(x, 0), x)
    add("AbsSub(r, x, y, mask)", np.abs(x - y), x, y)
    add("LeakyRelu(r, x, 0.5, mask)", np.where(x > 0, x, x / 2), x)
    add("Prelu(r, x, y, mask)", np.where(x > 0, x, x * y), x, y)
    add("MulAddDst(r, x, y, mask)", (wide(x) * wide(y) + wide(old)).astype(dtype), x, y, old, rtol=rtol)
    add("MulDstAdd(r, x, y, mask)", (wide(old) * wide(x) + wide(y)).astype(dtype), x, y, old, rtol=rtol)
    add("Axpy(r, x, 2, mask)", 2 * x + old, x, before=old)
    add("Truncate<DefaultType, RoundMode::CAST_FLOOR>(r, x, mask)", np.floor(y), y)
    add("Arange(r, 5)", np.arange(5, 5 + x.size).astype(dtype), x)

x, y = register(np.float32), register(np.float32)
add("ExpSub(r, x, y, mask)", np.exp(x - y), x, y, rtol=2e-6)
tiny = np.full(64, -100, np.float32)
add("Exp(r, x, mask)", np.zeros(64, np.float32), tiny, lanes=64)
add(
    "static constexpr ExpSpecificMode kExact = {MaskMergeMode::ZEROING, ExpAlgo::PRECISION_1ULP_FTZ_FALSE};"
    "Exp<float, &kExact>(r, x, mask)",
    np.exp(tiny),
    tiny,
    rtol=0.05,
)
add("Mul(r, x, y, mask)", x.view(np.complex64) * y.view(np.complex64), x.view(np.complex64), y, rtol=1e-5)

x, y = register(np.int32), register(np.int32)
for name, function in {"And": np.bitwise_and, "Or": np.bitwise_or, "Xor": np.bitwise_xor}.items():
    add(f"{name}(r, x, y, mask)", function(x, y), x, y)
add("Not(r, x, mask)", ~x, x)
add("ShiftRights(r, x, int16_t(5), mask)", x >> 5, x)
add("ShiftLeft(r, x, y, mask)", x << (y & 31), x, y & 31)
add("Div(r, x, y, mask)", np.trunc(x / (y >> 20 | 1)).astype(np.int32), x, y >> 20 | 1)
add("Mull(x, r, x, y, mask)", (x.astype(np.int64) * y >> 32).astype(np.int32), x, y)
add("Arange<int32_t, IndexOrder::DECREASE_ORDER>(r, 5)", np.arange(68, 4, -1, np.int32), x)
x, y = x.view(np.uint32), y.view(np.uint32)
add("Add(mask, r, x, y, all); Duplicate(r, 1, mask)", (x + y < x).astype(np.uint32), x, y)

# The narrow type has one slot in each wide lane. The mask goes by the source.
x, h = register(np.float32), register(np.float16)
for slot, layout in enumerate(("ZERO", "ONE")):
    spread = np.zeros((64, 2), np.float16)
    spread[:, slot] = x
    add(f"Cast<half, float, kCast<RegLayout::{layout}, RoundMode::CAST_RINT>>(r, x, mask)", spread, x)
    add(f"Cast<float, half, kCast<RegLayout::{layout}>>(r, x, all)", h[slot::2].astype(np.float32), h)
for mode, function in {"RINT": np.rint, "FLOOR": np.floor, "CEIL": np.ceil, "TRUNC": np.trunc}.items():
    trait = f"kCast<RegLayout::UNKNOWN, RoundMode::CAST_{mode}>"
    add(f"Cast<int32_t, float, {trait}>(r, x, mask)", function(x).astype(np.int32), x)
i = register(np.int32) >> 15
saturated = np.column_stack([i.clip(-32768, 32767), np.zeros(64)]).astype(np.int16)
add("Cast<int16_t, int32_t, kCast<RegLayout::ZERO, RoundMode::UNKNOWN, SatMode::SAT>>(r, x, mask)", saturated, i)
for dtype, name in ((ml_dtypes.float8_e4m3fn, "fp8_e4m3fn_t"), (ml_dtypes.float8_e5m2, "fp8_e5m2_t")):
    spread = np.zeros((64, 4), dtype)
    spread[:, 2] = x.astype(dtype)
    add(f"Cast<{name}, float, kCast<RegLayout::TWO, RoundMode::CAST_RINT>>(r, x, mask)", spread, x)
    add(f"Cast<float, {name}, kCast<RegLayout::TWO>>(r, x, all)", spread[:, 2].astype(np.float32), spread)
# Two 4-bit floats share the first of every four bytes.
b = (register(BF16) / 2).astype(BF16)
nibbles = b.astype(np.float32).clip(-6, 6).astype(ml_dtypes.float4_e2m1fn)
spread = np.zeros((64, 4), np.uint8)
spread[:, 0] = nibbles.view(np.uint8)[::2] | nibbles.view(np.uint8)[1::2] << 4
fp4 = "fp4x2_e2m1_t"
add(f"Cast<{fp4}, bfloat16_t, kCast<RegLayout::ZERO, RoundMode::CAST_RINT>>(r, x, mask)", spread, b, to=fp4)
add(
    f"Cast<bfloat16_t, {fp4}, kCast<RegLayout::ZERO>>(r, x, mask)",
    nibbles.astype(np.float32).astype(BF16),
    spread,
    of=fp4,
)

x = rng.permutation(64).astype(np.float32) - 20
zeros = np.zeros(64, np.float32)
add("Reduce<Reg::ReduceType::SUM>(r, x, mask)", first(zeros + x[:40].sum(), 1), x, lanes=40)
with_index = first(zeros + x[:40].max(), 1)
with_index.view(np.uint32)[1] = x[:40].argmax()
add("Reduce<Reg::ReduceType::MAX>(r, x, mask)", with_index, x, lanes=40)
add("ReduceDataBlock<Reg::ReduceType::MIN>(r, x, mask)", np.pad(x.reshape(8, 8).min(1), (0, 56)), x)
add("PairReduceElem(r, x, mask)", np.pad(x.reshape(32, 2).sum(1), (0, 32)), x)
u = register(np.uint8)
counts = np.bincount(u, minlength=256).astype(np.uint16)
histogram = "Histograms<uint8_t, uint16_t, HistogramsBinType::{}, HistogramsType::{}>(r, x, all)"
add(histogram.format("BIN1", "FREQUENCY"), counts[128:], u)
add(histogram.format("BIN0", "ACCUMULATE"), counts.cumsum(dtype=np.uint16)[:128], u)


@pytest.mark.parametrize("name", examples.rows)
def test_the_result_is_numpys(name):
    examples.check(name)
