import ml_dtypes
import numpy as np
import pytest

import workbench as wb
from workbench.hosts.precision import ByType, mismatch
from workbench.hosts.tensors import Function, parse_tensor


def made(text):
    return parse_tensor(text).make(np.random.default_rng(0), 4)


@pytest.mark.parametrize("text", ["half[32, 8]", " FP16 [32x8] ", "torch.float16(32,8,)", "DT_FLOAT16[32\uff0c8]"])
def test_spellings(text):
    assert parse_tensor(text) == parse_tensor("float16[32,8]")


def test_values():
    assert (made("float[]").shape, made("float[]").dtype, made("int32_t[2]").dtype) == ((), np.float32, np.int32)
    assert set(made("int32[999]")) == {0, 1, 2, 3}
    assert set(made("int64[999] in [-1, 2)")) == set(made("int8[999] in [-1, 1]")) == {-1, 0, 1}
    assert (made("int8[9999]").min(), made("uint8[9999]").max()) == (-128, 255)
    assert 5 <= made("bf16[99] in [5, 6)").min() < made("bf16[99] in [5, 6)").max() <= 6
    assert made("int64[2,1] = [3, 4]").tolist() == [[3], [4]]
    assert made("bool[2] = true").tolist() == [True, True]
    assert parse_tensor("data\\make.py:ids") == Function("data/make.py", "ids")


def test_a_saved_array_keeps_its_type(tmp_path):
    np.save(tmp_path / "w.npy", np.arange(3).astype(ml_dtypes.bfloat16))
    array = parse_tensor("w.npy").load(tmp_path)
    assert (array.dtype, array.tolist()) == (ml_dtypes.bfloat16, [0, 1, 2])


def test_indices_follow_the_extent_that_they_index():
    assert parse_tensor("int32[32,4] in [0, 100)").following((32, 100), (7, 9)) == parse_tensor("int32[7,4] in [0, 9)")
    shapes = [
        parse_tensor(f"half[{one}]").following((1, 64, 64), (2, 3, 5)).shape for one in ("1,64,64", "64", "1", "1,1,64")
    ]
    assert shapes == [(2, 3, 5), (5,), (1,), (1, 1, 5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("flaot16[2]", "Did you mean 'float16'"),
        ("float16", "Write it like"),
        ("float16[-1,4]", "none negative"),
        ("int8[2] = 300", "Cannot use"),
        ("int8[2] = 1.5", "cannot hold"),
        ("int8[2] = [1, 2, 3]", "one value for all, or 2"),
        ("int8[2] in [0, 300)", "Cannot use"),
        ("float[2] in [1, 1)", "empty"),
        ("float[2] = print(1)", "Cannot use"),
        (3, "is text"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        parse_tensor(text)


def test_the_rule_by_type_allows_rounding_and_no_more():
    wanted = np.random.default_rng(0).standard_normal(1000) / 1000
    wanted[0] = -65504
    for dtype in (np.float16, ml_dtypes.bfloat16, np.float32):
        assert mismatch(ByType(), wanted.astype(dtype), wanted) is None
        assert "1 of 1,000" in mismatch(ByType(), np.append(wanted[:-1], wanted[-1] + 0.0002).astype(dtype), wanted)
    assert "differ" in mismatch(ByType(), np.int32([1000001]), np.int32([1000000]))
