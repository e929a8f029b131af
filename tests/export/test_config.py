import json

import pytest

import workbench as wb


def test_json_says_what_won_where_and_how_it_was_timed(toy, script):
    study = toy.tune(6)
    config = json.loads(study.export(toy.folder / "results/double.json").read_text())
    assert (config["knobs"], config["constants"]) == (study.best.knobs, {"TILE": study.best.knobs["tile"]})
    assert (config["chip"], config["backend"], config["measured"], config["timing"]) == (
        "910B3",
        "sim",
        False,
        "simulated",
    )
    assert (config["latency_us"], config["speedup"]) == (study.best.latency_us, study.speedup)
    assert [workload["parameters"] for workload in config["workloads"]] == [{"size": n} for n in (4096, 65536, 1032)]


def test_a_trial_that_was_never_confirmed_is_verified_first(toy, script):
    study = toy.tune(6)
    other = next(trial for trial in study.trials if trial.can_win and not trial.confirmed)
    script.status = lambda call: "wrong_result"
    with pytest.raises(wb.WorkbenchError, match="wrong_result on tail"):
        study.export(toy.folder / "double.json", trial=other)
    assert not (toy.folder / "double.json").exists()


def test_a_stale_study_is_not_exported(toy, script):
    study = toy.tune(2)
    toy.edit("double.h", "2.0f", "2.5f")
    with pytest.raises(wb.WorkbenchError, match=r"double.h was edited"):
        study.export(toy.folder / "double.json")
