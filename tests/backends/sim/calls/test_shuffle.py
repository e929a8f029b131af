"""Compare, Select, the calls that move elements within UB, and sorting."""

import operator

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.backends.sim.calls.bench import Bench, lane_indices, random_values

MODES = [operator.lt, operator.gt, operator.eq, operator.le, operator.ge, operator.ne]
CALLS = Bench(
    {
        "Compare": "Compare(bytes(d), a, b, CMPMODE(p[0]), 512)",
        "CompareScalar": "CompareScalar(bytes(d), a, T(1), CMPMODE(p[0]), 512)",
        "CompareRepeats": "Compare(bytes(d), a, b, CMPMODE::LT, 3, 2, {1, 1, 0, 8, 8, 0})",
        "CompareInt": "Compare(bytes(d), a.ReinterpretCast<int32_t>(), b.ReinterpretCast<int32_t>(), CMPMODE::EQ, 64)",
        "Select": "Select(d, bytes(c), a, b, SELMODE(p[0]), 300)",
        "SelectScalar": "Select(d, bytes(c), a, T(9), SELMODE::VSEL_TENSOR_SCALAR_MODE, 20, 2, {1, 1, 0, 8, 8, 0})",
        "Gather": "Gather(d, a, b.ReinterpretCast<uint32_t>(), 8, 300)",
        "GatherRepeats": "Gather(d, a, b.ReinterpretCast<uint32_t>(), 0, 10, 2, 4)",
        "Scatter": "Scatter(d, a, b.ReinterpretCast<uint32_t>(), 0, 300)",
        "Pattern": "GatherMask(d, a, uint8_t(p[0]), false, 0, {1, 3, 8, 0}, kept)",
        "Bits": "using U = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;"
        "GatherMask(d, a, c.ReinterpretCast<U>(), true, 300, {1, 2, 40, 2}, kept)",
        "Brcb": "Brcb(d, a, 3, {uint16_t(p[0]), uint16_t(p[1])})",
        "Transpose": "Transpose(d.ReinterpretCast<half>(), a.ReinterpretCast<half>())",
        "Move": "DataCopy(d, a, DataCopyParams{3, 2, 1, 4})",
        "Index": "CreateVecIndex(d, T(5), p[0])",
        "Progression": "ArithProgression(d, T(5), T(-2), p[0])",
        "Sort32": "Sort32(d, a, b.ReinterpretCast<uint32_t>(), 4)",
        "MrgSort": "Sort32(c, a, b.ReinterpretCast<uint32_t>(), 4); constexpr int n = 256 / sizeof(T);"
        "uint16_t lengths[] = {32, 32, 32, 32}, taken[4];"
        "MrgSort<T>(d, {c, c[n], c[2 * n], c[3 * n]}, {lengths, bool(p[0]), uint16_t(p[1]), 1});"
        "GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]); kept = taken[0] + taken[1] + taken[2] + taken[3]",
        "Scalars": "kept = ScalarGetSFFValue<1>(sbitset1(0, 40)) * 100 + ScalarGetSFFValue<0>(sbitset0(~0ul, 7))",
    }
)
pytestmark = pytest.mark.parametrize("dtype", [np.float32, np.float16])


def bits(values):
    return np.unpackbits(values.view(np.uint8), bitorder="little").astype(bool)


def tensors(dtype):
    rng = np.random.default_rng(0)
    return random_values(rng, dtype), random_values(rng, dtype), random_values(rng, np.uint8)


def test_compare(dtype):
    a, b = (np.rint(values / 4) for values in tensors(dtype)[:2])
    a[5] = np.nan
    for mode, relation in enumerate(MODES):
        assert_array_equal(bits(CALLS("Compare", dtype, a, b, p=[mode]))[:512], relation(a, b)[:512])
        assert_array_equal(bits(CALLS("CompareScalar", dtype, a, p=[mode]))[:512], relation(a, 1)[:512])
    wanted = (a[lane_indices(dtype, 2, 1, 8)] < b[lane_indices(dtype, 2, 0, 0)]).ravel()
    assert_array_equal(bits(CALLS("CompareRepeats", dtype, a, b))[: len(wanted)], wanted)
    whole = np.arange(64, dtype=np.int32)
    assert_array_equal(bits(CALLS("CompareInt", dtype, whole, whole // 3 * 3))[:64], whole % 3 == 0)


def test_select(dtype):
    a, b, c = tensors(dtype)
    lanes = 256 // a.itemsize
    assert_array_equal(
        CALLS("Select", dtype, a, b, c, p=[2])[:301], np.r_[np.where(bits(c)[:300], a[:300], b[:300]), 0]
    )
    assert_array_equal(
        CALLS("Select", dtype, a, b, c, p=[0])[:300], np.where(np.resize(bits(c)[:lanes], 300), a[:300], b[:300])
    )
    wanted = np.where(bits(c)[: 2 * lanes], a[: 2 * lanes], 9) * (np.arange(2 * lanes) % lanes < 20)
    assert_array_equal(CALLS("SelectScalar", dtype, a, c=c)[: 2 * lanes], wanted)


def test_gather_and_scatter(dtype):
    a = tensors(dtype)[0]
    index = np.random.default_rng(1).permutation(1000)[:300]
    offsets, lanes = (index * a.itemsize).astype(np.uint32), 256 // a.itemsize
    assert_array_equal(CALLS("Gather", dtype, a, offsets)[:300], a[index + 8 // a.itemsize])
    assert_array_equal(CALLS("GatherRepeats", dtype, a, offsets)[lanes // 2 :][:10], a[index[lanes:][:10]])
    assert_array_equal(CALLS("Scatter", dtype, a, offsets, chip="950PR")[index], a[:300])


def test_gather_mask(dtype):
    a, _, c = tensors(dtype)
    repeats = a[: 3 * 256 // a.itemsize]
    picked = [repeats[0::2], repeats[1::2], *(repeats[first::4] for first in range(4)), repeats]
    rows = [a[row * 1280 // a.itemsize :][:300][bits(c[64 * row :])[:300]] for row in range(2)]
    for name, p, wanted in [
        *(("Pattern", [i + 1], item) for i, item in enumerate(picked)),
        ("Bits", [], np.hstack(rows)),
    ]:
        run = CALLS.launch(name, dtype, a, c=c, p=p)
        assert (run.findings, int(run.log)) == ((), len(wanted))
        assert_array_equal(run.outputs[0].view(dtype)[: len(wanted)], wanted)


def test_broadcast_transpose_move_and_fills(dtype):
    a = tensors(dtype)[0]
    in_block = 32 // a.itemsize
    for strides in ([1, 8], [3, 1]):
        result = CALLS("Brcb", dtype, a, p=strides)[lane_indices(dtype, 3, *strides)]
        assert_array_equal(result.ravel(), np.repeat(a[:24], in_block))
    tile = np.arange(256, dtype=np.float16).reshape(16, 16)
    assert_array_equal(CALLS("Transpose", dtype, tile).view(np.float16)[:256], tile.T.ravel())
    moved = CALLS("Move", dtype, a)[: 18 * in_block].reshape(3, -1)
    assert_array_equal(moved[:, : 2 * in_block], a[: 9 * in_block].reshape(3, -1)[:, : 2 * in_block])
    for count in (3, 50, 700):
        assert_array_equal(CALLS("Index", dtype, p=[count])[: count + 1], np.r_[5 + np.arange(count), 0])
        assert_array_equal(CALLS("Progression", dtype, p=[count])[:count], 5 - 2 * np.arange(count))
    assert CALLS.launch("Scalars", dtype).log == "4007"


def test_sorting_is_descending_and_stable(dtype):
    scores, indices = np.rint(tensors(dtype)[0][:128]), np.arange(128, dtype=np.uint32)
    in_groups = np.argsort(-scores.reshape(4, 32), kind="stable") + 32 * np.arange(4)[:, None]
    records = CALLS("Sort32", dtype, scores, indices)
    assert_array_equal(records.view(np.uint32)[1:256:2], in_groups.ravel())
    assert_array_equal(records[:: 8 // scores.itemsize][:128], scores[in_groups.ravel()])
    for valid, count in {15: 128, 3: 64}.items():
        merged = CALLS("MrgSort", dtype, scores, indices, p=[0, valid]).view(np.uint32)[1::2]
        assert_array_equal(merged[:count], np.argsort(-scores[:count], kind="stable"))
    order = np.argsort(-scores, kind="stable")
    first_exhausted = min(np.flatnonzero(order // 32 == group)[-1] for group in range(4))
    assert int(CALLS.launch("MrgSort", dtype, scores, indices, p=[1, 15]).log) == first_exhausted + 1
