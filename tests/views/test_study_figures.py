import random
from dataclasses import replace

import pytest

import workbench as wb
from tests.views import studies
from workbench import views
from workbench.views import cards
from workbench.views.heatmap import Heat
from workbench.views.history import losers, records
from workbench.views.importance import effects
from workbench.views.table import trial_rows
from workbench.views.workloads import by_workload

FIGURES = [
    views.latency_vs_ub,
    views.best_so_far,
    views.failures,
    views.knob_importance,
    views.parallel_coordinates,
    views.knob_heatmap,
    views.speedups,
    lambda study: views.compare_studies(study, study),
]
DEFAULTS = {"tile": 256, "blocks": 1, "spare": "a"}


def large():
    rng, wide = random.Random(0), {"values": list(range(1, 1001))}
    space = studies.space(knobs={"tile": wide, "blocks": wide}, constraints=[])
    knobs = [{"tile": rng.randint(1, 1000), "blocks": rng.randint(1, 1000)} for _ in range(5000)]
    return studies.study(
        (studies.trial(n, k, 1 + k["tile"] / 100, 32 * k["blocks"]) for n, k in enumerate(knobs)), space
    )


STUDIES = {
    "empty": lambda: studies.study([]),
    "interrupted": lambda: studies.study([studies.trial(0, DEFAULTS, 5)]),
    "all failed": lambda: studies.study(studies.trial(n, DEFAULTS, status="crash", reason="boom") for n in range(5)),
    "default failed": lambda: studies.study([studies.trial(0, DEFAULTS, status="race"), studies.trial(1, DEFAULTS, 5)]),
    "no knobs": lambda: studies.study([studies.trial(0, {}, 5)], studies.space(knobs={}, constraints=[])),
    "swept": studies.swept,
    "5000 trials": large,
}


@pytest.mark.parametrize("name", STUDIES)
def test_every_figure_draws_something_or_says_why_not(name):
    study = STUDIES[name]()
    for draw in FIGURES:
        figure = draw(study)
        assert figure.data or figure.layout.annotations[0].text
        assert "sendChartToCloud" in figure.layout.modebar.remove
        assert len(figure.to_json()) < 500_000
    assert "simulated" in cards.study_card(study)
    assert len(trial_rows(study)["rows"]) == len(study.trials)


@pytest.mark.parametrize("draw", FIGURES)
def test_measured_times_are_never_called_simulated(draw):
    text = draw(studies.swept(measured=True)).to_json()
    assert "measured" in text
    assert "simulated" not in text


def test_records_and_losers():
    outcomes = [
        (9, "ok", ""),
        (12, "ok", ""),
        (1, "ok", "over the cap"),
        (None, "race", "x"),
        (None, "race", "y"),
        (7, "ok", ""),
    ]
    study = studies.study(studies.trial(n, DEFAULTS, us, status=s, reason=r) for n, (us, s, r) in enumerate(outcomes))
    assert [trial.number for trial in records(study)] == [0, 5]
    assert [(reason, len(trials)) for reason, trials in losers(study).items()] == [("race", 2), ("ruled out", 1)]


def product_study(prune_above_us=float("inf")):
    """Latency is 3x worse at one block, 1.5x worse at the smallest tile, and does not depend on `spare`."""
    trials = []
    for old in studies.swept().trials:
        latency_us = 10 * (3 if old.knobs["blocks"] == 1 else 1) * (1.5 if old.knobs["tile"] == 256 else 1)
        trial = studies.trial(old.number, old.knobs, latency_us)
        trials.append(replace(trial, status="pruned", latency_us=None) if latency_us > prune_above_us else trial)
    return studies.study(trials)


@pytest.mark.parametrize("prune_above_us", [100, 20])
def test_importance_recovers_planted_effects_even_from_pruned_trials(prune_above_us):
    found = effects(product_study(prune_above_us))
    assert [effect.knob for effect in found] == ["blocks", "tile", "spare"]
    assert [effect.slowdown for effect in found] == pytest.approx([2, 0.5, 0], abs=0.03)
    assert [effect.worst for effect in found[:2]] == ["1", "256"]


def test_importance_states_no_more_than_the_trials_show():
    """Noise, and one very slow trial that is alone at its value of `blocks`."""
    rng, wide = random.Random(0), {name: list(range(4)) for name in ("tile", "blocks", "spare")}
    knobs = [{"tile": rng.randrange(4), "blocks": rng.randrange(3), "spare": rng.randrange(4)} for _ in range(29)]
    trials = [studies.trial(n, k, (20 if k["tile"] else 10) * rng.lognormvariate(0, 0.1)) for n, k in enumerate(knobs)]
    trials.append(studies.trial(29, {"tile": 1, "blocks": 3, "spare": 0}, 60))
    space = studies.space(knobs=wide, constraints=[])
    tile, *others = effects(studies.study(trials, space))
    assert (tile.knob, 0.5 < tile.low < 1 < tile.high) == ("tile", True)
    assert [(one.is_clear, one.slowdown < 0.15) for one in others] == [(False, True)] * 2
    assert not effects(studies.study(trials[:10], space))


def test_parallel_axes_show_values_as_typed_and_only_knobs_that_applied():
    knobs = {"spare": ["a<b", "c"], "tile": {"values": [1, 2], "when": "spare == 'c'"}}
    study = studies.study([studies.trial(0, {"spare": "a<b"}, 5)], studies.space(knobs=knobs, constraints=[]))
    axes = {axis.label: axis.ticktext for axis in views.parallel_coordinates(study).data[0].dimensions}
    assert ("a<b" in axes["spare"], "tile" in axes) == (True, False)


def test_heat_map_marks_the_best_cell():
    (frame,) = views.knob_heatmap(studies.swept(), "tile", "blocks").select_traces({"mode": "lines"})
    assert {(round(x), round(y)) for x, y in zip(frame.x, frame.y, strict=True)} == {(2, 4)}


def test_heat_map_tells_best_failed_and_illegal_apart():
    heat = Heat.of(studies.swept(), "tile", "blocks")
    assert heat.illegal == {(3, 4)}
    assert set(heat.lost) == {(3, row) for row in range(4)}
    assert heat.best[2, 4].latency_us == 11
    assert "Illegal" in [trace.name for trace in views.knob_heatmap(studies.swept(), "tile", "blocks").data]


def test_a_pair_is_illegal_only_if_no_third_knob_can_save_it():
    space = studies.space(constraints=["tile <= 256 * blocks", "spare == 'a' or blocks <= 2"])
    assert Heat.of(studies.study([], space), "tile", "spare").illegal == {(2, 1), (3, 1)}


def test_a_knob_that_does_not_apply_has_its_own_row():
    knobs = {"spare": ["a", "b"], "tile": {"values": [1, 2], "when": "spare == 'b'"}}
    study = studies.study([studies.trial(0, {"spare": "a"}, 5)], studies.space(knobs=knobs, constraints=[]))
    heat = Heat.of(study, "spare", "tile")
    assert (heat.y.labels, list(heat.best)) == (["1", "2", "n/a"], [(0, 2)])
    assert heat.illegal == {(0, 0), (0, 1), (1, 2)}


def test_heat_map_names_a_wrong_knob():
    with pytest.raises(wb.WorkbenchError, match="Did you mean 'blocks'"):
        views.knob_heatmap(studies.swept(), "block", "tile")
    with pytest.raises(wb.WorkbenchError, match="two different knobs"):
        views.knob_heatmap(studies.swept(), "tile", "tile")


def test_speedups_by_workload():
    study = studies.swept()
    rows = by_workload(study, study.best, study.default)
    assert {row.workload: row.ratio for row in rows} == pytest.approx({"small": 164 / 11, "large": 164 / 11})
