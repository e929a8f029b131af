import pytest

import workbench as wb


def test_the_winner_keeps_under_a_ub_cap(toy, script):
    toy.space(objective={"ub_cap_bytes": 2048})
    study = toy.tune(22)
    assert study.best.knobs == {"tile": 256, "blocks": 32, "buffers": 1}
    assert all("above the cap of 2,048 B" in trial.reason for trial in study.trials if trial.ub_bytes > 2048)


def test_a_search_finds_its_way_under_a_cap_that_few_configs_meet(toy, script):
    knobs = {"buffers": {"low": 1, "high": 200, "default": 150}, "blocks": {"low": 1, "high": 40}}
    script.latency_us = lambda call: 100 + 40 / call.blocks
    toy.space(knobs=knobs, constraints=[], objective={"ub_cap_bytes": 2 * 2048})
    assert toy.tune(18).best.knobs["buffers"] <= 2


def test_a_pareto_search_gives_the_front(toy, script):
    script.latency_us = lambda call: 1e6 / call.tile / call.buffers + abs(call.blocks - 4)
    toy.space(objective={"pareto": True})
    study = toy.tune(22)
    assert [(trial.ub_bytes, trial.knobs["blocks"]) for trial in study.pareto_front] == [
        (ub_bytes, 4) for ub_bytes in (16384, 8192, 4096, 2048)
    ]
    assert {trial.status for trial in study.trials} == {"ok"}


@pytest.mark.parametrize(("role", "blocks"), [("search", 8), ("confirm", 8), ("holdout", 32)])
def test_regression_is_forbidden_except_where_held_out(toy, script, role, blocks):
    script.latency_us = lambda call: 10 + 0.1 * (call.blocks > 8) if call.size == 1032 else 100 / call.blocks
    toy.edit("double.toml", '"confirm"', f'"{role}"')
    toy.space(objective={"max_regression": 0, "stop_early": False}, knobs={"blocks": [2, 8, 32]}, constraints=[])
    study = toy.tune(3)
    assert study.best.knobs == {"blocks": blocks}
    assert study.speedup_on("holdout") == (pytest.approx(10 / 10.1) if role == "holdout" else None)


def test_hopeless_trials_stop_early_and_the_winner_is_the_same(toy, script):
    study = toy.tune(22)
    pruned = [trial for trial in study.trials if trial.status == "pruned"]
    assert len(pruned) > 5
    assert all(list(trial.results) == ["small"] and trial.latency_us is None for trial in pruned)
    toy.space(objective={"stop_early": False})
    assert toy.tune(22, fresh=True).best.latency_us == study.best.latency_us


def test_an_earlier_studys_best_come_first_as_near_as_the_space_allows(toy, script):
    earlier = toy.tune(22)
    toy.edit("double.toml", "[256, 1024]", "[256, 512, 2048]")
    study = toy.tune(2, out=toy.folder / "next", start_from=toy.out)
    assert study.trials[1].knobs == {**earlier.best.knobs, "tile": 512}


def test_each_variant_is_tried_with_its_defaults(toy, script):
    knobs = {"variant": ["a", "b", "c"], "blocks": {"low": 1, "high": 40, "default": 7, "when": "variant != 'a'"}}
    toy.space(knobs=knobs, constraints=[])
    assert [trial.knobs for trial in toy.tune(3).trials[1:]] == [{"variant": name, "blocks": 7} for name in "bc"]


@pytest.mark.parametrize(("rival_us", "holds"), [(30.0, True), (12.0, False)])
def test_a_study_says_whether_its_winner_rests_on_assumed_costs(toy, script, rival_us, holds):
    atomic_ns = wb.chip("910B3").atomic_ns
    script.latency_us = lambda call: 10 * call.chip.atomic_ns / atomic_ns if call.blocks == 8 else rival_us
    toy.space(knobs={"blocks": [2, 8]}, constraints=[])
    toy.tune(2)
    sensitivity = wb.Study.open(toy.out).sensitivity
    assert sensitivity.holds == holds
    assert [rematch.latency_us[1] for rematch in sensitivity.rematches] == pytest.approx([5, 20])
    assert holds or "doubled, trial 0 is faster" in str(sensitivity)


def test_a_waiver_lets_a_config_win_and_shows_in_every_result(toy, cli):
    toy.edit("double.cpp", "loaded.EnQue(in);", "")
    toy.edit("double.cpp", "in = loaded.DeQue<float>();", "")
    space = toy.space(workloads=[{"name": "small", "size": 1024}])
    (kind,) = {finding.kind for finding in space.run("small").findings if finding.severity == "error"}
    toy.space(waive=[kind])
    assert f"waives or accepts: {kind}" in cli("tune", toy.file, "--trials", 1, "--jobs", 1, "--out", toy.out).out
    assert wb.Study.open(toy.out).table()["waived"].tolist() == [kind]
    assert f"{kind}, waived" in cli("run", toy.file).out
    assert cli("export", toy.out, "--out", toy.folder / "waived.json", "--json").json["waived"] == [kind]
