import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.backends.sim.calls.bench import Bench, random_values

# Stores go to the output in GM, which is then loaded back, since the bench ends by writing `d` over it.
STORED = "auto out = gm[0].ReinterpretCast<T>(); {}; PipeBarrier<PIPE_ALL>(); DataCopy(bytes(d), gm[0], BYTES)"
COPIES = Bench(
    {
        "load": "DataCopy(d, global[p[4]], DataCopyParams(p[0], p[1], p[2], p[3]))",
        "load_pad": "DataCopyPad(d, global[p[4]], DataCopyExtParams(p[0], p[1], p[2], p[3], 0),"
        "DataCopyPadExtParams<T>(true, p[5], p[6], T(7)))",
        "load_short": "DataCopyPad(d, global, DataCopyParams(1, sizeof(T), 0, 0), DataCopyPadParams(true, 0, 1, 0))",
        "store": STORED.format("DataCopy(out[p[4]], a, DataCopyParams(p[0], p[1], p[3], p[2]))"),
        "store_pad": STORED.format("DataCopyPad(out[p[4]], a, DataCopyExtParams(p[0], p[1], p[3], p[2], 0))"),
        **{
            mode: STORED.format(f"SetAtomic{mode}<T>(); DataCopy(out, a, 64); DataCopy(out, b, 64); SetAtomicNone()")
            for mode in ("Add", "Max", "Min")
        },
    }
)
FILLS = Bench(
    {
        "InitGlobalMemory": STORED.format("InitGlobalMemory(out, p[0], T(7))"),
        "InitOutput": STORED.format("InitOutput<T>(out, p[0], T(7))"),
    }
)


@pytest.mark.parametrize("dtype", [np.float32, np.int16])
@pytest.mark.parametrize("seed", range(8))
def test_random_bursts_gaps_and_padding(dtype, seed):
    rng = np.random.default_rng(seed)
    a, d = random_values(rng, dtype), random_values(rng, dtype)
    size, in_block = a.itemsize, 32 // a.itemsize
    bursts, ub_gap, start = rng.integers(1, 6), rng.integers(3), rng.integers(20)
    left, right = rng.integers(0, in_block + 1, 2) if seed % 2 else (0, 0)

    for suffix, unit in {"": in_block, "_pad": 1}.items():
        length, gm_gap = unit * rng.integers(1, 200 // unit), unit * rng.integers(4)
        in_units = [count // unit if unit > 1 else count * size for count in (length, gm_gap)]
        p = [bursts, *in_units, ub_gap, start, left, right]
        before, after = (left, right) if suffix else (0, 0)
        loaded, stored = d.copy(), d.copy()
        for burst in range(bursts):
            at = start + burst * (length + gm_gap)
            row = a[at : at + length]
            fill = after + -(before + length + after) % in_block
            row = np.pad(row, (before, fill), constant_values=7 if before or after else row[0])
            loaded[burst * (len(row) + ub_gap * in_block) :][: len(row)] = row
            stored[at : at + length] = a[burst * (length + -length % in_block + ub_gap * in_block) :][:length]
        assert_array_equal(COPIES(f"load{suffix}", dtype, a, d=d, p=p), loaded)
        assert_array_equal(COPIES(f"store{suffix}", dtype, a, d=d, p=p), stored)


def test_the_short_padding_struct():
    assert COPIES("load_short", np.float32, np.float32([5]), d=np.ones(9, np.float32))[:9].tolist() == [5, *[0] * 7, 1]


@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.int8, ml_dtypes.bfloat16])
def test_atomics_combine_with_gm(dtype):
    rng = np.random.default_rng(0)
    a, b, d = (random_values(rng, dtype, 64) for _ in range(3))
    for mode, function in {"Add": np.add, "Max": np.maximum, "Min": np.minimum}.items():
        assert_array_equal(COPIES(mode, dtype, a, b, d=d)[:64], function(function(d, a), b))


@pytest.mark.parametrize("name", FILLS.statements)
@pytest.mark.parametrize("count", [3, 4001])
def test_fills_write_exactly_their_count(name, count):
    assert_array_equal(FILLS(name, np.float32, p=[count]), 7 * (np.arange(4096) < count))


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [np.int8, np.int64])
def test_the_950_fills_with_narrow_and_wide_integers(dtype):
    filled = FILLS("InitGlobalMemory", dtype, p=[1001], chip="950PR")
    assert_array_equal(filled, 7 * (np.arange(filled.size) < 1001))
