import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.backends.sim.calls.bench import Bench, lane_indices, random_mask, random_values

EXTREMES = {"Max": (np.max, np.argmax, -np.inf), "Min": (np.min, np.argmin, np.inf)}
KINDS = ("Sum", *EXTREMES)
BASIC = Bench(
    {
        **{f"Whole{k}": f"WholeReduce{k}(d, a, p, p[2], p[3], p[4], p[5], ReduceOrder(p[6]))" for k in KINDS},
        **{f"Block{k}": f"BlockReduce{k}(d, a, p[2], p, 1, p[4], p[5])" for k in KINDS},
        **{k: f"Reduce{k}(d, a, c, p[0], bool(p[1]))" for k in EXTREMES},
        **{f"Repeated{k}": f"Reduce{k}(d, a, c, p[0], 40, 3)" for k in KINDS},
        "Sum": "ReduceSum(d, a, c, p[0])",
        "Pair": "PairReduceSum(d, a, 3, p[0], 1, 1, 8)",
        "Repeat": "RepeatReduceSum(d, a, 5, 20, 0, 1, 2, 3)",
    }
)
AXES = Bench(
    {
        (kind, axes, form): f"uint32_t shape[] = {{uint32_t(p[0]), uint32_t(p[1])}};"
        f"Reduce{kind}<T, Pattern::Reduce::{axes}, {str(form == 'reuse').lower()}>"
        f"(d, a, {'bytes(c), ' * (form == 'given')}shape, true)"
        for kind in KINDS
        for axes in ("RA", "AR")
        for form in ("given", "hidden", "reuse")
    }
)
REALS = [np.float32, np.float16]


def tree_sum(values):
    while values.shape[-1] > 1:
        values = values[..., 0::2] + values[..., 1::2]
    return values[..., 0]


def as_index(values):
    return values.view(f"uint{8 * values.itemsize}")


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("seed", range(4))
def test_reductions_within_repeats_under_random_masks_and_strides(dtype, seed):
    rng = np.random.default_rng(seed)
    a = random_values(rng, dtype)
    lanes, repeats, gap = 256 // a.itemsize, rng.integers(1, 12), rng.integers(1, 4)
    active, words = random_mask(rng, lanes) if seed else (np.ones(lanes, bool), [2**64 - 1] * 2)
    strides = [rng.integers(1, 3), rng.integers(0, 20)] if seed else [1, 8]
    rows, p = a[lane_indices(dtype, repeats, *strides)], [*words, repeats, gap, *strides]
    has_lanes = active.reshape(8, -1).any(1)

    def blocks(name):
        return BASIC(name, dtype, a, p=p)[: 8 * repeats].reshape(-1, 8)

    summed = np.where(active, rows, 0)
    assert_array_equal(BASIC("WholeSum", dtype, a, p=[*p, 0])[::gap][:repeats], tree_sum(summed))
    assert_array_equal(blocks("BlockSum"), tree_sum(summed.reshape(repeats, 8, -1)))
    for kind, (extreme, position, neutral) in EXTREMES.items():
        masked = np.where(active, rows, neutral)
        pairs = BASIC(f"Whole{kind}", dtype, a, p=[*p, 0]).reshape(-1, 2)[::gap][:repeats]
        assert_array_equal(pairs[:, 0], extreme(masked, 1))
        assert_array_equal(as_index(pairs)[:, 1], position(masked, 1))
        assert_array_equal(BASIC(f"Whole{kind}", dtype, a, p=[*p, 2])[::gap][:repeats], extreme(masked, 1))
        assert_array_equal(blocks(f"Block{kind}"), np.where(has_lanes, extreme(masked.reshape(repeats, 8, -1), 2), 0))


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("count", [1, 7, 65, 1000, 4096])
def test_whole_tensor_reductions(dtype, count):
    a = random_values(np.random.default_rng(count), dtype)
    lanes = 256 // a.itemsize
    repeats = tree_sum(np.pad(a[:count], (0, -count % lanes)).reshape(-1, lanes))
    assert BASIC("Sum", dtype, a, p=[count])[0] == np.cumsum(repeats, dtype=dtype)[-1]
    for kind, (extreme, position, _) in EXTREMES.items():
        assert BASIC(kind, dtype, a, p=[count, 0])[0] == extreme(a[:count])
        result = BASIC(kind, dtype, a, p=[count, 1])
        assert (result[0], as_index(result)[1]) == (extreme(a[:count]), position(a[:count]))


def test_other_forms_and_nan():
    a = random_values(np.random.default_rng(0), np.float32)
    rows = a[lane_indices(np.float32, 40, 1, 3)][:, :20]
    for kind, function in {"Sum": np.sum, "Max": np.max, "Min": np.min}.items():
        assert BASIC(f"Repeated{kind}", np.float32, a, p=[20])[0] == pytest.approx(function(rows), rel=1e-5)
    assert_allclose(BASIC("Repeat", np.float32, a)[:10:2], rows[:5].sum(1), rtol=1e-5)
    assert_array_equal(BASIC("Pair", np.float32, a, p=[64])[:96], a[:192:2] + a[1:192:2])
    a[77] = np.nan
    assert np.isnan(BASIC("Max", np.float32, a, p=[256, 0])[0])


@pytest.mark.parametrize("shape", [(1, 8), (2, 5), (255, 8), (7, 64), (5, 100), (2, 1000), (16, 129)])
@pytest.mark.parametrize("axes", ["RA", "AR"])
def test_reducing_one_axis(shape, axes):
    rows, columns = shape
    padded = np.full((rows, columns + -columns % 8), np.nan, np.float32)
    values = padded[:, :columns] = np.random.default_rng(0).standard_normal(shape, np.float32)
    forms = np.roll(["given", "hidden", "reuse"], rows)
    for (kind, function), form in zip({"Sum": np.sum, "Max": np.max, "Min": np.min}.items(), forms, strict=True):
        wanted = function(values.astype(float), axis=axes.index("R"))
        assert_allclose(AXES((kind, axes, form), np.float32, padded, p=shape)[: len(wanted)], wanted, atol=2e-5)


def test_hidden_scratch_is_the_documented_least():
    assert AXES.launch(("Max", "RA", "hidden"), np.float32, p=(255, 8)).scratch_bytes == 4096
    assert AXES.launch(("Sum", "AR", "hidden"), np.float32, p=(3, 100)).scratch_bytes == 3 * 64 * 4
    assert AXES.launch(("Max", "RA", "given"), np.float32, p=(255, 8)).scratch_bytes == 0
