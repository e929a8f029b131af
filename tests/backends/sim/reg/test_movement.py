"""The register calls that load, store and rearrange, and those on masks, against NumPy."""

import numpy as np
import pytest

from tests.backends.sim.reg.bench import Examples, first

rng = np.random.default_rng(0)
examples = Examples()
add = examples.add
row = np.arange(1, 513, dtype=np.uint16)
x, y = row[:128], row[128:256]

for mode, expected in {
    "NORM": row[16:144],
    "BRC_B16": np.full(128, row[16]),
    "US_B16": row[16:80].repeat(2),
    "DS_B16": row[16:272:2],
    "UNPACK_B16": row[16:80].astype(np.uint32).view(np.uint16),
    "UNPACK4_B8": row[16:48].view(np.uint8).astype(np.uint32).view(np.uint16),
    "BLK": np.tile(row[16:32], 8),
    "E2B_B16": row[16:24].repeat(16),
}.items():
    add(f"LoadAlign<uint16_t, LoadDist::DIST_{mode}>(r, in + 16)", expected, row)
add("LoadAlign<uint16_t, LoadDist::DIST_DINTLV_B16>(x, r, in)", row[1:256:2], row)
add("DataCopy(r, in, CreateAddrReg<uint16_t>(2, 64, 3, 16))", row[176:304], row)
add("for (int i = 0; i < 3; ++i) LoadAlign<uint16_t, PostLiteral::POST_MODE_UPDATE>(r, in, 32)", row[64:192], row)
add("LoadAlign<uint16_t, DataCopyMode::DATA_BLOCK_COPY>(r, in, 2, all)", row.reshape(-1, 16)[:16:2], row)
add("UnalignReg u; LoadUnAlignPre(u, in += 3); LoadUnAlign(r, u, in, 50); LoadUnAlign(r, u, in, 50)", row[53:181], row)

for mode, expected in {
    "NORM": x[:20],
    "PACK_B32": x[:20:2],
    "PACK4_B32": np.ascontiguousarray(x.view(np.uint8)[:40:4]).view(np.uint16),
    "FIRST_ELEMENT_B16": x[:1],
}.items():
    add(f"StoreAlign<uint16_t, StoreDist::DIST_{mode}>(out, x, mask)", expected, x, lanes=20)
add("StoreAlign<uint16_t, StoreDist::DIST_INTLV_B16>(out, x, y, mask)", np.column_stack([x, y]), x, y, lanes=20)
add(
    "UnalignReg u; out += 3; StoreUnAlign(out, x, u, 21); StoreUnAlign(out, y, u, 5); StoreUnAlignPost(out, u, 0)",
    np.concatenate([np.zeros(3, np.uint16), x[:21], y[:5]]),
    x,
    y,
)

indices = rng.permutation(128).astype(np.uint16)
add("Gather(r, in, y, mask)", first(row[3 * indices], 100), row, 3 * indices, lanes=100)
add("Gather(r, x, y)", x[indices], x, indices)
add("Scatter(out, x, y, mask)", x[indices.argsort()], x, indices)
add("Interleave(x, r, x, y)", np.column_stack([x[64:], y[64:]]), x, y)
add("DeInterleave(r, x, x, y)", row[:256:2], x, y)
add("Pack<uint16_t, uint32_t, HighLowPart::HIGHEST>(r, x)", np.pad(x[::2], (64, 0)), x.view(np.uint32))
add("UnPack<uint32_t, uint16_t, HighLowPart::HIGHEST>(r, x)", x[64:].astype(np.uint32), x)
add("Duplicate(r, x, mask)", first(np.full(128, x[0]), 9), x, lanes=9)
add("Move(r, x, mask)", first(x, 9, y), x, before=y, lanes=9)

small = "Compares<uint16_t, CMPMODE::LT>(mask, y, 40, all); "
kept = indices < 40
add(small + "Squeeze(r, x, mask)", np.pad(x[kept], (0, 88)), x, indices)
add(small + "Unsqueeze(r, mask)", (kept.cumsum() - kept).astype(np.uint16), x, indices)
add(
    small + "UnalignReg u; ClearSpr<SpecialPurposeReg::AR>(); for (int i = 0; i < 2; ++i) "
    "Squeeze<uint16_t, Reg::GatherMaskMode::STORE_REG>(r, x, mask), StoreUnAlign(out, r, u); StoreUnAlignPost(out, u)",
    np.tile(x[kept], 2),
    x,
    indices,
)

# A mask has a bit for each byte.
lane = np.arange(128)
for statement, lanes in {
    "mask = CreateMask<uint16_t, MaskPattern::M3>()": lane % 3 == 0,
    "mask = CreateMask<uint16_t, MaskPattern::Q>()": lane < 32,
    "mask = CreateMask<uint32_t, MaskPattern::VL8>()": (lane < 16) & (lane % 2 == 0),
    "uint32_t left = 150; UpdateMask<uint16_t>(left); mask = UpdateMask<uint16_t>(left)": lane < 22,
    small + "Not(mask, mask, all)": ~kept,
    small + "MaskReg h = CreateMask<uint16_t, MaskPattern::H>(); Xor(mask, mask, h, all)": kept ^ (lane < 64),
    "LoadAlign<uint16_t, MaskDist::DIST_US>(mask, in)": np.unpackbits(x[:8].view(np.uint8), bitorder="little"),
    small + "MaskReg odd; DeInterleave<uint16_t>(mask, odd, mask, mask)": np.tile(kept[::2], 2),
}.items():
    add(f"{statement}; Duplicate(r, 1, mask)", lanes.astype(np.uint16), x, indices)
add(
    small + "StoreAlign<uint16_t, MaskDist::DIST_PACK>(out, mask)",
    np.packbits(kept, bitorder="little").view(np.uint16),
    x,
    indices,
)

# A pair of registers holds twice the lanes of a 64-bit type.
long = rng.integers(-(2**62), 2**62, 64)
add(
    "RegTensor<int64_t, RegTraitNumTwo> pair; LoadAlign(pair, in); mask = CreateMask<int64_t, MaskPattern::ALL, "
    "RegTraitNumTwo>(); Add(pair, pair, pair, mask); StoreAlign(out, pair, mask)",
    2 * long,
    long,
)


@pytest.mark.slow
@pytest.mark.parametrize("name", examples.rows)
def test_the_result_is_numpys(name):
    examples.check(name)
