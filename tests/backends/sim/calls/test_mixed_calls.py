"""Calls that change the element type or the layout, and those that go through a special register."""

import numpy as np
import pytest

from tests.backends.sim.calls.bench import Examples

EXAMPLES = Examples()
add = EXAMPLES.add
f16, f32 = np.float16, np.float32
rng = np.random.default_rng(0)
A, B, D = (rng.integers(-200, 200, 512) / 8 for _ in range(3))
FLOATS, HALVES = ({"a": A.astype(kind), "b": B.astype(kind)} for kind in (f32, f16))
WHOLE = rng.integers(-3000, 3000, (2, 2200))
WORDS = np.arange(4096, dtype=np.uint32)


def rounded(values, kind):
    return np.rint(values).clip(np.iinfo(kind).min, np.iinfo(kind).max).astype(kind)


for name in ("MulAddRelu", "FusedMulAddRelu"):
    for extent in ("512", "64, 8, {}"):
        add(f"{name}(d, a, b, {extent})", f32(np.maximum(A * D + B, 0)), **FLOATS, d=f32(D))
add("MulAddDst(d, a@half, b@half, 512)", f32(A * B + D), **HALVES, d=f32(D))
add("Adds<T, T>(d, a, T(1), 512); Muls<T, T, true>(d, d, T(2), 64, 8, {})", f32(2 * A + 2), **FLOATS)
add("AddReluCast(d@half, a, b, 500)", f16(np.maximum(A + B, 0))[:500], **FLOATS)
add(
    "SubReluCast(d@int8_t, a@half, b@half, 128, 4, {1, 1, 1, 4, 8, 8})",
    rounded(np.maximum(A - B, 0), np.int8),
    **HALVES,
)
add(
    "AddReluCast(d@int8_t, a@int16_t, b@int16_t, 2200)",
    rounded(WHOLE.sum(0).clip(0), np.int8),
    a=np.int16(WHOLE[0]),
    b=np.int16(WHOLE[1]),
)
for kind in (np.int8, np.uint8):
    add(f"MulCast(d@{kind.__name__}_t, a@half, b@half, 512)", rounded(A * B, kind), **HALVES)

INTS = {"a": np.int32(WHOLE[0]), "b": np.int32(WHOLE[1])}
for extent, count in (("2200", 2200), ("64, 34, {1, 1, 1, 4, 8, 8}", 34 * 64)):
    add(
        f"SetDeqScale(half(0.25f)); AddDeqRelu(d@half, a@int32_t, b@int32_t, {extent})",
        f16(WHOLE.sum(0).clip(0) / 4)[:count],
        **INTS,
    )
add("SetDeqScale(half(0.5f)); CastDequant(d@half, a@int32_t, 2200)", f16(WHOLE[0] / 2), **INTS)
SHORTS = np.int16(WHOLE[0, :256].reshape(16, 16) // 16)
add(
    "SetDeqScale(0.5f, -3, true); CastDeq<int8_t, int16_t, false, false>(d@int8_t, a@int16_t, 256)",
    np.pad(rounded(np.rint(SHORTS / 2) - 3, np.int8), [(0, 0), (0, 16)]),
    a=SHORTS,
)
add(
    "VdeqInfo v; for (int i = 0; i < 16; ++i) v.vdeqScale[i] = i % 2, v.vdeqOffset[i] = i;"
    "SetDeqScale(c@uint64_t, v); CastDequant(d@uint8_t, a@int16_t, 128, 2, {})",
    np.pad(rounded(SHORTS * (np.arange(16) % 2) + np.arange(16), np.uint8), [(0, 0), (16, 0)]),
    a=SHORTS,
)
add("And(d@uint32_t, a@uint32_t, b@uint32_t, 2 * 4096)", WORDS & WORDS[::-1], a=WORDS, b=WORDS[::-1])

NIBBLES = np.floor(A).clip(-8, 7).astype(np.int8)
PACKED = NIBBLES[::2] & 15 | NIBBLES[1::2] << 4
add("Cast(d@int4b_t, a@half, RoundMode::CAST_FLOOR, 510)", PACKED[:255], **HALVES)
add("Cast(d@half, a@int4b_t[64], RoundMode::CAST_NONE, 128, 3, {1, 1, 8, 2})", f16(NIBBLES[64:448]), a=PACKED)
add("for (int i = 0; i < 6; ++i) d@int4b_t.SetValue(i, a@int4b_t.GetValue(i))", PACKED[:3], a=PACKED)

EDGES = f32([1e6, -np.inf, np.nan, 3])
SATURATE = "SetSaturationFlag<SaturationMode::FLOAT>(true);"
add("Cast(d@half, a, RoundMode::CAST_RINT, 4)", f16([np.inf, -np.inf, np.nan, 3]), a=EDGES)
add(SATURATE + "Cast(d@half, a, RoundMode::CAST_RINT, 4)", f16([65504, -65504, 0, 3]), a=EDGES)
add("SetCtrlSpr<48, 48>(0); Add(d@half, a@half, a@half, 1)", f16([65504]), a=f16([60000]))
# The example on the ReduceDataBlock page.
add(
    SATURATE + "BlockReduceSum(d@half, a@half, 1, 4, 1, 1, 8)",
    f16([65504]) + (f16(-30000) + f16(100)),
    a=f16([60000, 60000, -30000, 100]),
)
add(
    "SetSaturationFlag<SaturationMode::CAST>(false); Cast(d@int16_t, a@int32_t, RoundMode::CAST_NONE, 1)",
    np.int16([5]),
    a=np.int32([65541]),
)

LESS = np.packbits(A < B, bitorder="little")
add("Compare(a@half, b@half, CMPMODE::LT, 128, {}); GetCmpMask(d)", LESS[:16], **HALVES)
add(
    "Compare(a, b, CMPMODE::LT, 64, {}); Select<T, SELMODE::VSEL_CMPMASK_SPR>(d, a, b, 1, {})",
    f32(np.minimum(A, B))[:64],
    **FLOATS,
)
add("SetCmpMask(b); Select(d, c@uint8_t, a, 8, {})", f32(np.where(A < B, A, B[0])), **FLOATS, c=LESS)
add(
    "auto at = c@uint32_t[512]; Duplicate(at, uint32_t(c.GetPhyAddr()), 8); SetCmpMask(at);"
    "Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(d, a, b, 8, {})",
    f32(np.minimum(A, B)),
    **FLOATS,
    c=LESS,
)
add(
    "ReduceSum(c, a, b, 500); d(0) = GetAccVal<T>(); d(1) = GetReduceRepeatSumSpr<T>()",
    f32([A[:500].sum()] * 2),
    **FLOATS,
)
add(
    "WholeReduceMin(c, a, 64, 8, 1, 1, 8); T value, index; GetReduceRepeatMaxMinSpr(value, index); d(0) = value; "
    "d(1) = index",
    [f32(A.min()).view(np.uint32), np.uint32(A.argmin())],
    **FLOATS,
)
# The index counts elements of the tensor, skipped ones too.
SPACED = np.where(np.arange(512) % 128 < 64, A, -99)
add("ReduceMax(d, a, c, 64, 4, 16, true)", [f32(SPACED.max()).view(np.uint32), np.uint32(SPACED.argmax())], **FLOATS)
add("ReduceMax(c[64], a, d, 64)", [f32(A[:64].max()).view(np.uint32), np.uint32(A[:64].argmax())], **FLOATS)

add(
    "SetMaskCount(); SetVectorMask<T, MaskMode::COUNTER>(136); Copy<T, false>(d, a, 0, 3, {1, 1, 17, 1}); "
    "SetMaskNorm()",
    [WORDS[8 * row :][:136] for row in range(3)],
    a=WORDS,
)
BLOCKS = rng.integers(0, 512, 24, np.uint32)
add("Gatherb(d@uint32_t, a@uint32_t, b@uint32_t, 3, {})", WORDS.reshape(-1, 8)[BLOCKS], a=WORDS, b=32 * BLOCKS)
SMALL = f16(np.arange(2048) % 7)
GATHERED = SMALL.reshape(-1, 16)[BLOCKS.repeat(2)[:32] % 128].reshape(2, 2, 128)
add(
    "auto w = c@half; w.SetSize(8); "
    "BilinearInterpolation(d@half, a@half, b@uint32_t, w, 128, 2, false, 1, 128, 2, bytes(c)[256])",
    (GATHERED * f16([[[1], [2]], [[3], [4]]])).sum(1),
    a=SMALL,
    b=32 * (BLOCKS.repeat(2)[:32] % 128),
    c=f16([1, 2, 3, 4]),
)

ROWS = "for (int i = 0; i < 16; ++i) to[i] = d@{0}[{1}]{2}, from[i] = a@{0}[{3}]{2};"
TILES = WORDS[:512].astype(np.uint16).reshape(2, 16, 16)
LISTS = "LocalTensor<uint16_t> to[16], from[16];" + ROWS.format("uint16_t", "16 * i", "", "16 * i")
add(LISTS + "TransDataTo5HD(to, from, {false, false, 2, 16, 16})", TILES.transpose(0, 2, 1), a=TILES)
add(LISTS + "TransDataTo5HD(to, from, {false, false, 1, 0, 16})", TILES[1].T, a=TILES)
add(
    "uint64_t to[16], from[16];"
    + ROWS.format("T", "8 * i", ".GetPhyAddr()", "8 * i")
    + "TransDataTo5HD<T>(to, from, {})",
    WORDS[:128].reshape(16, 8).T,
    a=WORDS,
)
OCTETS = rng.integers(0, 256, (16, 32), np.uint8)
add(
    "auto to = b@uint64_t, from = c@uint64_t;"
    + ROWS.format("uint8_t", "32 * i", ".GetPhyAddr()", "32 * i")
    .replace("to[i]", "to(i)")
    .replace("from[i]", "from(i)")
    + "TransDataTo5HD<uint8_t>(to, from, {false, true, 1, 0, 0})",
    np.pad(OCTETS[:, 16:].T, [(0, 0), (0, 16)]),
    a=OCTETS,
)
for kind in (np.uint8, np.uint16, np.uint32):
    IMAGES = rng.integers(0, 256, (2, 3, 96)).astype(kind)
    for way, source in (("NCHW2NHWC", IMAGES), ("NHWC2NCHW", IMAGES.transpose(0, 2, 1))):
        name = f"{kind.__name__}_t"
        add(
            f"Transpose(d@{name}, a@{name}, bytes(c), {{2, 3, 8, 12, TransposeType::TRANSPOSE_{way}}})",
            source.transpose(0, 2, 1),
            a=source,
        )

GRID = WORDS[: 3 * 87].reshape(3, 87)
SLICES = "SliceInfo wide[] = {{16, 70, 7, 3, 87}, {0, 2, 1, 1, 3}}, tight[] = {{0, 47, 0, 3, 48}, {0, 1, 0, 1, 2}};"
add(SLICES + "DataCopy(d, global, tight, wide, 2)", GRID[::2, np.r_[16:40, 47:71]], a=WORDS)
SPREAD = np.zeros_like(GRID)
SPREAD[::2, np.r_[16:40, 47:71]] = WORDS[:96].reshape(2, 48)
MATRIX = np.arange(1, 121, dtype=np.uint16).reshape(5, 24)
add(
    "DataCopy(d@half, global@half, Nd2NzParams(1, 5, 24, 0, 24, 5, 1, 0))",
    np.pad(MATRIX, [(0, 0), (0, 8)]).reshape(5, 2, 16).transpose(1, 0, 2),
    a=MATRIX,
)
BACK = "PipeBarrier<PIPE_ALL>(); DataCopy(d, gm[0]@T, 64)"
add(
    "DataCopy(gm[0]@half, a@half, Nz2NdParamsFull(1, 4, 32, 1, 4, 32, 1));" + BACK,
    TILES[0, :8].reshape(2, 4, 16).transpose(1, 0, 2),
    a=TILES,
)
add("SetPadValue(7.0f); DataCopyPad(d, global, {1, 20, 0, 0, 0}, {false, 1, 2, 0})", f32([7, *A[:5], 7, 7]), **FLOATS)
add(
    "pipe.InitSpmBuffer(gm[0], BYTES); pipe.WriteSpmBuffer(a, 64, 8); pipe.ReadSpmBuffer(d, 32, 16)",
    f32(A[8:40]),
    **FLOATS,
)
add(
    "SetAtomicAdd<int32_t>(); SetAtomicType<T>(); DataCopy(gm[0]@T, a, 64); SetAtomicNone();" + BACK,
    f32(A + D)[:64],
    **FLOATS,
    d=f32(D[:64]),
)
add(
    SLICES + "DataCopy(gm[0]@T, a, wide, tight, 2); PipeBarrier<PIPE_ALL>(); DataCopy(d, gm[0]@T, 264)", SPREAD, a=WORDS
)

RAW = "auto *x = (T*)a.GetPhyAddr(), *y = (T*)b.GetPhyAddr(), *z = (T*)d.GetPhyAddr(), *t = (T*)c.GetPhyAddr();"
TWO, THREE = "8, 1, 1, 8, 8", "8, 1, 1, 1, 8, 8, 8"
for name, result in {"vadd": A + B, "vsub": A - B, "vmul": A * B, "vmax": np.maximum(A, B), "vmla": A * B}.items():
    add(RAW + f"{name}(z, x, y, {THREE})", f32(result), **FLOATS)
add(
    RAW + f"set_mask_count(); set_vector_mask(0, 99); vabs(z, x, {TWO}); vmuls(z, z, 2, {TWO}); set_mask_norm()",
    f32(2 * abs(A[:99])),
    **FLOATS,
)
add(RAW + f"vconv_f322s32f((int32_t*)z, x, {TWO})", np.int32(np.floor(A)), **FLOATS)
add(RAW + "vcmax(z, x, 8, 1, 1, 8, Order_t::ONLY_VALUE)", f32(A.reshape(8, 64).max(1)), **FLOATS)
add(
    RAW
    + f"vcmpv_lt((uint8_t*)t, x, y, {THREE}); vector_dup(t + 64, 9, 1, 1, 1, 8, 0);"
    + f"set_cmpmask(t + 64); vsel(z, x, t, {THREE}, 1)",
    f32(np.where(A < B, A, 9)),
    **FLOATS,
)
add(RAW + "vgather(z, (uint32_t*)y, uint32_t(a.GetPhyAddr()) + 4, 8, 1)", WORDS[1:][::2][:64], a=WORDS, b=8 * WORDS)
add(
    RAW + "vreducev2(z, x, x, 2, 1, 2, 8, 0); d@uint32_t(64) = get_rsvd_cnt()",
    np.uint32([*WORDS[1:128:2], 64]),
    a=WORDS,
)
add(
    RAW + "copy_gm_to_ubuf(t, aGm, 0, 2, 1, 1, 0); pipe_barrier(PIPE_ALL); copy_ubuf_to_ubuf(z, t, 0, 1, 2, 0, 0)",
    WORDS[np.r_[:8, 16:24]],
    a=WORDS,
)
add(
    RAW
    + "set_atomic_f32(); set_atomic_add(); copy_ubuf_to_gm_align_b32(dGm, x, 0, 1, 12, 0, 0, 0, 0); set_atomic_none();"
    + BACK,
    f32(A + D)[:3],
    **FLOATS,
    d=f32(D[:3]),
)
add(
    RAW + "DataCopyGM2UBImpl(t, aGm, {1, 1, 0, 0}); DuplicateImpl(z, 0.0f, 8); pipe_barrier(PIPE_ALL);"
    "DataCopyUB2GMImpl(dGm, t, {1, 1, 0, 0}); pipe_barrier(PIPE_ALL);"
    "DataCopyPadGm2UBImpl(z, dGm, DataCopyExtParams(1, 20, 0, 0, 0), {true, 0, 3, 0})",
    WORDS[1:6],
    a=WORDS + 1,
)
add(
    RAW + "T *to[16], *from[16]; for (int i = 0; i < 16; ++i) to[i] = z + 8 * i, from[i] = x + 8 * i;"
    "TransDataTo5HDImpl(to, from, {})",
    WORDS[:128].reshape(16, 8).T,
    a=WORDS,
)


@pytest.mark.slow
@pytest.mark.parametrize("statement", EXAMPLES.rows, ids=range(len(EXAMPLES.rows)))
def test_against_numpy(statement):
    EXAMPLES.check(statement)
