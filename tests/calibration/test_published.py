"""The bundled profiles against the published timings. After a change to the model, refit: see docs/fidelity.md."""

from dataclasses import replace
from statistics import median

import pytest
from pytest import approx

from workbench.calibration.published import published
from workbench.calibration.scores import score

ROWS = {row.case.name: row for row in published()}


def test_the_profiles_meet_the_targets_on_the_rows_that_are_quick_to_simulate():
    larger = ("add_01", "add_02", "add_03", "add_06", "add_07", "strided_read_02", "strided_read_03", "strided_read_04")
    rows = [row for name, row in ROWS.items() if row.measured_us < 30 or name in larger]
    rows += [ROWS["layernorm_tile_01"], ROWS["where_scalar_01"]]
    simulated_us = {row.case.name: row.case.simulate_us([row.chip])[0] for row in rows}
    scores = score(rows, simulated_us)
    assert len(ROWS) == 138
    assert scores.error_at(50) < 0.05
    assert scores.error_at(90) < 0.15
    assert scores.error_at(100) < 0.25
    assert abs(scores.errors["add_02"]) < 0.05  # the one row that shows an idle memory's latency
    assert scores.share_ordered >= 0.9
    assert max(scores.regrets.values()) <= 0.05


@pytest.mark.slow
def test_the_profiles_pick_well_among_the_cube_rows_that_are_quick_to_simulate():
    rows = [row for row in published(unit="cube") if row.grade == "A" and row.case.family.startswith("catlass")]
    scores = score(rows, {row.case.name: row.case.simulate_us([row.chip])[0] for row in rows})
    assert max(scores.regrets.values()) <= 0.07
    assert {"padded_910b4", "grouped_910b4", "thin_nz", "thin_row"} <= set(scores.regrets)
    # docs/cube-fidelity.md says how far off the padded ones are.
    assert median(abs(error) for name, error in scores.errors.items() if "padded" not in name) <= 0.12


@pytest.mark.slow
def test_the_950_meets_its_targets_on_the_rows_that_are_quick_to_simulate():
    rows = [row for row in published(unit="950") if row.measured_us < 30 or row.case.family == "simt_atomic"]
    scores = score(rows, {row.case.name: row.case.simulate_us([row.chip])[0] for row in rows})
    assert scores.error_at(50) <= 0.2
    assert scores.share_ordered >= 0.85
    assert {"reg_softmax_1core", "transpose", "gather_small_simt"} <= set(scores.regrets)


def test_scaling_a_case_down_keeps_its_time():
    row = ROWS["row_sum_07"]
    assert row.case.simulate_us([row.chip], 2) == approx(row.case.simulate_us([row.chip]), rel=0.02)


def test_scores_leave_ties_out_and_charge_for_a_wrong_pick():
    names = ("add_03", "add_04", "add_05")
    rows = [replace(ROWS[name], measured_us=time_us) for name, time_us in zip(names, (100, 104, 120), strict=True)]
    scores = score(rows, dict(zip(names, (110, 90, 108), strict=True)))
    assert scores.errors["add_03"] == approx(0.1)
    assert scores.ordered == {"add_a2": 0.5}
    assert scores.regrets == {"add_a2": approx(0.04)}


def test_a_sweep_with_no_loser_is_not_scored():
    rows = [replace(ROWS[name], measured_us=time_us) for name, time_us in (("add_03", 100), ("add_04", 102))]
    scores = score(rows, {"add_03": 110, "add_04": 90})
    assert (scores.ordered, scores.regrets) == ({}, {})
