import pytest
from pytest import approx

import workbench as wb
from workbench.calibration.cases import TimedCase, card_cases
from workbench.calibration.fitting import calibrated

CHIP = wb.chip("910B3")
CASES = {case.name: case for case in card_cases()}


def test_every_card_case_runs_and_is_short_enough_to_repeat():
    assert all(0.5 < case.simulate_us([CHIP])[0] < 1000 for case in CASES.values())


@pytest.mark.slow
def test_a_planted_profile_is_recovered():
    planted = {"launch_ns": 2000, "sync_all_ns": 700, "atomic_ns": 40, "gm_miss_ns": 90, "gm_hit_cycles": 12}
    card = wb.chip(CHIP, **planted)
    names = ("empty_one", "sync_all", "atomic_own_lines", "scalar_read_cached", "scalar_read_random", "load_small")
    rows = [TimedCase(CASES[name], CHIP, CASES[name].simulate_us([card])[0]) for name in names]
    chip = calibrated(rows, name="ours")
    assert {key: getattr(chip, key) for key in planted} == approx(planted, rel=0.15)
    assert (chip.name, chip.origins["atomic_ns"].basis) == ("ours", "fitted")
    for unseen in ("hbm_gb_s", "shared_line_write_ns"):
        assert (getattr(chip, unseen), chip.origins[unseen]) == (getattr(CHIP, unseen), CHIP.origins[unseen])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "at least one"),
        ([("910B3", 1.0), ("910B4", 1.0)], "one chip"),
        ([("910B3", 0.0)], "cannot be right"),
        ([("910B3", float("nan"))], "cannot be right"),
    ],
)
def test_impossible_measurements_are_refused(rows, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        calibrated(TimedCase(CASES["empty_one"], wb.chip(name), time_us) for name, time_us in rows)
