import ml_dtypes
import numpy as np
import pytest

from workbench.hosts.precision import ErrorThreshold, Exact, Rule, Tolerance, mismatch


class Anything(Rule):
    def check(self, actual, expected):
        return None


LENIENT = [Tolerance(atol=1e9, pass_rate=0.5), ErrorThreshold(1e-4, pass_rate=0.5), Anything()]
BUILT_IN = [Exact(), Tolerance(atol=1e-3, rtol=1e-3), ErrorThreshold()]


@pytest.mark.parametrize("rule", [Exact(), *LENIENT])
@pytest.mark.parametrize("stray", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16, np.complex64])
def test_one_inf_or_nan_fails_any_rule_where_the_reference_is_finite(rule, stray, dtype):
    actual = np.ones((20, 50), dtype)
    assert mismatch(rule, actual, np.ones((20, 50))) is None
    actual[3, 7] = stray
    assert "1 of 1,000 elements are inf or NaN" in mismatch(rule, actual, np.ones((20, 50)))


@pytest.mark.parametrize("rule", BUILT_IN)
def test_a_reference_that_is_not_finite_must_be_matched(rule):
    expected = np.array([np.nan, np.inf, -np.inf, 1], np.float32)
    assert mismatch(rule, expected.copy(), expected) is None
    for index, other in [(0, 0.0), (1, -np.inf), (1, 3e38), (2, np.nan)]:
        actual = expected.copy()
        actual[index] = other
        assert f"at [{index}]" in mismatch(rule, actual, expected)


@pytest.mark.parametrize("rule", BUILT_IN)
def test_empty_outputs_pass(rule):
    assert mismatch(rule, np.zeros((0, 8), np.float32), np.zeros((0, 8))) is None


def test_exact_rounds_the_reference_to_a_float_output_but_not_to_an_integer_one():
    assert mismatch(Exact(), np.float32([0.1]), np.float64([0.1])) is None
    assert mismatch(Exact(), np.nextafter(np.float32([0.1]), np.float32(1)), np.float64([0.1]))
    assert mismatch(Exact(), np.int8([44]), np.int32([300]))


def test_tolerance_is_atol_plus_rtol_of_the_reference_and_names_the_first_failure():
    rule, expected = Tolerance(atol=0.5, rtol=0.01), np.full((300, 1000), 100.0)
    assert mismatch(rule, expected + 1.49, expected) is None
    actual = expected.copy()
    actual[200, 5] = actual[299, 999] = 101.51
    assert mismatch(rule, actual, expected) == (
        "2 of 300,000 elements are outside atol 0.5 + rtol 0.01. "
        "The first, at [200, 5], is 101.51; the reference is 100.0."
    )


@pytest.mark.parametrize(
    ("reference", "values", "passes"),
    [
        (1e-6, [9e-5] * 50, True),
        (1000.0, [1000.09] * 50, True),
        (1.0, [1.001] * 2, True),
        (1.0, [1.001] * 3, False),
        (1.0, [1.2], False),
    ],
)
def test_error_threshold_allows_one_in_ten_thousand_unless_it_is_gross(reference, values, passes):
    expected = np.full(20_000, reference)
    actual = np.r_[values, expected[len(values) :]]
    assert (mismatch(ErrorThreshold(threshold=1e-4, pass_rate=0.9999), actual, expected) is None) == passes
