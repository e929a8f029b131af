from dataclasses import replace

import pytest

from tests.views import studies
from workbench.tuning.trial import Result
from workbench.views import compare_studies, latency_vs_ub
from workbench.views.tradeoff import Tradeoff


def numbers(trials):
    return [trial.number for trial in trials]


def test_each_trial_is_drawn_as_what_it_is():
    outcomes = [
        {"latency_us": 30, "ub_bytes": 4096},
        {"latency_us": 10, "ub_bytes": 8192},
        {"latency_us": 20, "ub_bytes": 1024},
        {"latency_us": 5, "ub_bytes": 90_000, "reason": "above the cap"},
        {"status": "pruned"},
        {"status": "ub_overflow", "ub_bytes": 200_000},
        {"status": "compile_error", "ub_bytes": 0},
    ]
    data = Tradeoff.of(studies.study(studies.trial(n, {}, **outcome) for n, outcome in enumerate(outcomes)))
    groups = (data.passed, data.ruled_out, data.pruned, data.failed, data.front, data.default, data.best)
    assert [numbers(group) for group in groups] == [[0, 1, 2], [3], [4], [5], [1, 2], [0], [1]]
    assert data.limits_bytes == {"UB capacity": 196_352}


@pytest.mark.parametrize(("measured", "label"), [(False, "simulated"), (True, "measured")])
def test_axes_carry_units_and_where_the_times_come_from(measured, label):
    figure = latency_vs_ub(studies.swept(measured))
    assert figure.layout.yaxis.title.text == f"Latency (µs, {label})"
    assert figure.layout.xaxis.title.text == "UB use (KiB)"
    (best,) = figure.select_traces({"name": "Best"})
    assert (list(best.x), list(best.y)) == ([8], [11])


def test_a_knobs_value_is_not_markup():
    figure = latency_vs_ub(studies.study([studies.trial(0, {"spare": "<a href=x>"}, 1)]))
    assert figure.data[0].text == ("spare = &lt;a href=x&gt;",)


def test_two_studies_each_keep_their_label():
    figure = compare_studies(studies.swept(), studies.swept(measured=True))
    assert figure.layout.yaxis.title.text == "Latency (µs; A simulated, B measured)"
    assert {trace.name for trace in figure.data} == {"A: study (simulated)", "B: study (measured)"}


def test_points_with_no_latency_do_not_hide_each_other():
    trials = [studies.trial(0, {}, 5), *(studies.trial(n, {}, status=("pruned", "crash")[n % 2]) for n in range(1, 12))]
    strip = list(latency_vs_ub(studies.study(trials)).select_traces({"yaxis": "y2"}))
    assert len({point for trace in strip for point in zip(trace.x, trace.y, strict=True)}) == 11


def test_a_trial_that_a_cap_rules_out_is_drawn_over_it():
    trial = studies.trial(1, {}, 5, reason="tail: above the cap")
    trial = replace(trial, results={**trial.results, "tail": Result("ok", 1, ub_bytes=160 * 1024)})
    (trace,) = latency_vs_ub(studies.study([studies.trial(0, {}, 9), trial])).select_traces({"name": "Ruled out"})
    assert (list(trace.x), "above the cap" in trace.text[0]) == ([160], True)
