import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.backends.sim.calls.bench import Bench, lane_indices, random_mask, random_values

WORDS = "{}.template ReinterpretCast<{}32_t>()".format
SHAPES = "uint32_t to[] = {uint32_t(p[0]), uint32_t(p[1])}, from[] = {uint32_t(p[2]), uint32_t(p[3])};"
BROADCASTS = {
    **{f"axis {axis}": f"{SHAPES} BroadCast<T, 2, {axis}>(d, a, to, from)" for axis in (0, 1)},
    "least": f"{SHAPES} auto tmp = bytes(c); tmp.SetSize(p[4]); Broadcast<T, 2, 1>(d, a, to, from, tmp)",
    "flat": f"{SHAPES} Broadcast<T, 1, 0>(d, a, to, from)",
}
# Values go to the first half of `d`, and indices to the second.
INDICES = "d[BYTES / 2 / sizeof(T)]"
TOP_K = (
    f"(d, {WORDS(INDICES, 'int')}, a, {WORDS('b', 'int')}, c.template ReinterpretCast<bool>(), p[0], TopkTiling(), "
    "{int(p[1]), int(p[2]), int(p[2])}, bool(p[3]))"
)
BENCH = Bench(
    {
        **BROADCASTS,
        "UnPad": "UnPadTiling t; t.srcHeight = p[0]; t.srcWidth = p[1]; UnPad(d, a, {0, p[2]}, t)",
        "Sum": "Sum(d, a, {uint32_t(p[0]), uint32_t(p[1]), uint32_t(p[2])})",
        "Sort": f"LocalTensor<T> s; Concat(s, a, c, p[0]); Sort<T, true>(d, s, {WORDS('b', 'uint')}, c, p[0]);"
        f"DataCopy(c, d, GetSortLen<T>(32 * p[0])); Extract(d, {WORDS(INDICES, 'uint')}, c, p[0])",
        "merge": f"Sort32(c, a, {WORDS('b', 'uint')}, 2); uint16_t n[4] = {{32, 32}}; uint32_t taken[4];"
        "MrgSort<T, true>(d, {c, c[GetSortOffset<T>(32)], c, c}, n, taken, 3, 1); kept = taken[0] * 100 + taken[1]",
        "TopK": f"TopK<T>{TOP_K}",
        "TopK indexed": f"TopK<T, true, true>{TOP_K}",
        "TopK small": f"TopK<T, false, false, false, TopKMode::TOPK_NSMALL>{TOP_K}",
        "index bits": "CreateVecIndex(d, T(5), p, 3, 2, 16)",
        "index first": "CreateVecIndex(d, T(5), p[0], 3, 2, 16)",
        "ReduceRepeat": "ReduceRepeat<ReduceType::MIN>(d, a, 16, 4, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)",
        "ReduceDataBlock": "ReduceDataBlock<ReduceType::MAX>(d, a, 256 / sizeof(T), 2, 1, 1, 8)",
        "ReducePairElem": "ReducePairElem<ReduceType::SUM>(d, a, 256 / sizeof(T), 2, 1, 1, 8)",
        "bits": "kept = GetSFFValue<1>(p[0]) * 10000 + GetBitCount<1>(p[0]) * 100 + CountLeadingZero(p[0])",
        "elements": "float f = a(0); T t = a(1); d(0) = f + static_cast<float>(a(1)); d(1) = a(0); d(1) *= T(a(1));"
        "d(1) -= t; d(1) /= T(2); d(1) += T(1)",
        "bfloat16": "d.SetValue(0, Cast(Cast(float(a.GetValue(0)))))",
    }
)
both_reals = pytest.mark.parametrize("dtype", [np.float32, np.float16])


def values(dtype, *shape):
    return random_values(np.random.default_rng(shape), dtype, shape)


def padded_to_blocks(count, dtype):
    return count + -count % (32 // np.dtype(dtype).itemsize)


def assert_holds(d, expected):
    assert_array_equal(d, np.pad(expected.ravel(), (0, d.size - expected.size)))


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int8])
@pytest.mark.parametrize(
    ("form", "source", "shape"),
    [
        ("axis 0", (1, 96), (21, 96)),
        ("axis 0", (1, 1024), (3, 1024)),
        ("axis 1", (37, 1), (37, 96)),
        ("axis 1", (700, 1), (700, 5)),
        ("axis 1", (3, 1), (3, 1001)),
        ("axis 1", (9, 1), (9, 1)),
        ("flat", (1, 1), (77, 1)),
    ],
)
def test_broadcast(dtype, form, source, shape):
    x, bench = values(dtype, *source), Bench(BROADCASTS) if dtype is np.int8 else BENCH
    assert_holds(bench(form, dtype, a=x, p=(*shape, *source)), np.broadcast_to(x, shape))


@pytest.mark.parametrize(("columns", "least_bytes"), [(16, 256), (13, 768)])
def test_broadcast_in_its_least_scratch(columns, least_bytes):
    x = values(np.float32, 50, 1)
    assert_holds(BENCH("least", np.float32, a=x, p=(50, columns, 50, 1, least_bytes)), x.repeat(columns))


@pytest.mark.parametrize(
    ("form", "numbers"),
    [
        ("axis 0", (4, 5, 1, 5)),
        ("axis 1", (4, 8, 3, 1)),
        ("UnPad", (2, 9, 1)),
        ("Sum", (2, 9, 9)),
        ("TopK", (1, 1, 40)),
    ],
)
def test_a_shape_outside_the_documented_limits_is_reported(form, numbers):
    assert [finding.kind for finding in BENCH.launch(form, np.float32, p=numbers).findings] == ["parameter_range"]


@both_reals
def test_unpad(dtype):
    x = values(dtype, 19, 80)
    assert_holds(BENCH("UnPad", dtype, a=x, p=(19, 80, 3)), x[:, :77])


@both_reals
@pytest.mark.parametrize(("rows", "count"), [(1, 1), (300, 5), (9, 64), (5, 301), (1, 4090)])
def test_sum(dtype, rows, count):
    x = np.random.default_rng(rows).integers(-3, 4, (rows, padded_to_blocks(count, dtype))).astype(dtype)
    assert_holds(BENCH("Sum", dtype, a=x, p=(*x.shape, count)), x[:, :count].sum(axis=1, dtype=float))


@both_reals
@pytest.mark.parametrize("repeats", [1, 2, 5, 16, 23, 64])
def test_sort_is_descending_and_stable(dtype, repeats):
    x = values(dtype, 32 * repeats).round() + 0
    d, order = (
        BENCH("Sort", dtype, a=x, b=np.arange(x.size, dtype=np.uint32), p=[repeats]),
        np.argsort(-x, kind="stable"),
    )
    assert_array_equal(d[: x.size], x[order])
    assert_array_equal(d.view(np.uint32)[2048:][: x.size], order)


def test_a_merge_that_stops_says_what_it_took():
    x = values(np.float32, 2, 32)
    taken = (x >= x.min(axis=1).max()).sum(axis=1)
    assert BENCH.launch("merge", np.float32, a=x).log.strip() == str(taken[0] * 100 + taken[1])


@both_reals
@pytest.mark.parametrize("is_largest", [True, False])
@pytest.mark.parametrize(("form", "rows", "inner"), [("TopK", 3, 672), ("TopK indexed", 4, 32), ("TopK small", 9, 32)])
def test_top_k(dtype, is_largest, form, rows, inner):
    x, k, labels, finished = values(dtype, rows, inner), 5, np.arange(inner, dtype=np.int32) + 100, np.arange(rows) == 1
    d = BENCH(form, dtype, a=x, b=labels, c=finished, p=(k, rows, inner, is_largest))
    order = np.argsort(-x if is_largest else x, kind="stable")[:, :k]
    indices = np.where(finished[:, None], inner, labels[order]) if form == "TopK indexed" else order
    for result, expected in [(d, np.take_along_axis(x, order, 1)), (d.view(np.int32)[2048:], indices)]:
        pitch = k if form == "TopK small" else padded_to_blocks(k, result.dtype)
        assert_array_equal(result[: rows * pitch].reshape(rows, pitch)[:, :k], expected)


@both_reals
def test_the_repeat_form_of_create_vec_index(dtype):
    lanes = lane_indices(dtype, 3, 2, 16)
    chosen, words = random_mask(np.random.default_rng(4), lanes.shape[1])
    for form, active, mask in [("index bits", chosen, words), ("index first", np.arange(chosen.size) < 43, [43])]:
        expected = np.zeros(lanes.max() + 1)
        expected[lanes[:, active]] = (5 + np.arange(lanes.size).reshape(lanes.shape))[:, active]
        assert_holds(BENCH(form, dtype, p=mask), expected)


def test_the_newer_names():
    x = values(np.float32, 4, 64)
    assert_holds(BENCH("ReduceRepeat", np.float32, a=x), x[:, :16].min(axis=1))
    assert_holds(BENCH("ReduceDataBlock", np.float32, a=x), x[:2].reshape(-1, 8).max(axis=1))
    assert_holds(BENCH("ReducePairElem", np.float32, a=x), x[:2].reshape(-1, 2).sum(axis=1))
    assert BENCH.launch("bits", np.float32, p=[0b1011000]).log.strip() == "30357"
    assert_allclose(BENCH("bfloat16", np.float32, a=np.float32([1.01]))[0], 1.0078125)


@both_reals
def test_elements_read_and_assign_like_references(dtype):
    assert_holds(BENCH("elements", dtype, a=np.array([3, 5], dtype)), np.array([8, 6]))


@pytest.mark.parametrize("chip", ["310P", "310B"])
def test_broadcast_on_chips_that_lack_an_instruction(chip):
    x = values(np.float32, 9, 1)
    assert_holds(Bench(BROADCASTS)("axis 1", np.float32, a=x, p=(9, 13, 9, 1), chip=chip), x.repeat(13))
