import math

import pytest

import workbench as wb
from workbench.chips.accuracy import past_error
from workbench.tuning.judging import scoring
from workbench.tuning.judging.doubt import doubt
from workbench.tuning.trial import Result, Trial


def judged(speedup, before="scalar", after="transfers", chip="910B3", **used):
    space = wb.Space.load("softmax", chip)
    default, winner = (
        Trial(0, {}, "ok", False, results=dict.fromkeys(scoring.weights(space), Result("ok", bound=bound, **used)))
        for bound in (before, after)
    )
    return doubt(space, default, winner, speedup)


def test_a_gain_has_to_pass_what_both_errors_could_give():
    margin = 1 + math.hypot(past_error("A2", "scalar").p90, past_error("A2", "transfers").p90)
    under, over = judged(margin - 0.01), judged(margin + 0.01)
    assert (under.is_beyond, over.is_beyond, over.margin) == (False, True, pytest.approx(margin))
    assert "is in doubt" in str(under)
    assert "beyond doubt" in str(over)
    assert "transfers or scalar work" in str(over)


def test_any_gain_is_in_doubt_on_a_chip_that_nobody_has_timed():
    found = judged(10, chip="310P")
    assert (found.is_beyond, found.margin) == (False, None)
    assert "not known" in str(found)


def test_nothing_is_said_of_trials_stored_without_bounds():
    assert judged(10, before=None) is None


@pytest.mark.parametrize(("cores", "ub_bytes"), [("cube", 0), ("mixed", 1024)])
def test_a_kernel_with_cube_cores_is_judged_by_its_own_kind(cores, ub_bytes):
    margin = judged(2, "transfers", "cube", ub_bytes=ub_bytes, cube_bytes={"L1": 1024}).margin
    errors = (past_error("A2", bound, cores).p90 for bound in ("transfers", "cube"))
    assert margin == pytest.approx(1 + math.hypot(*errors))
