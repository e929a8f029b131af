"""An interrupted study's leader is confirmed before it is exported, and marked everywhere else."""

import pytest

import workbench as wb
from workbench import views
from workbench.export.writing import prepare
from workbench.views import cards
from workbench.views.table import trial_rows


@pytest.fixture
def interrupted(toy, script):
    """The large tile leads, and the middle one is next."""
    knobs = {"tile": {"values": [256, 512, 1024], "constant": "TILE"}}
    space = toy.space(knobs=knobs, constraints=[], objective={"max_regression": 0, "stop_early": False})
    search = wb.Search(space, 3, jobs=1, out=toy.out, on_trial=lambda trial: trial.number == 2 and search.stop())
    study = search.run()
    assert (study.best.knobs, study.best.confirmed) == ({"tile": 1024}, False)
    return study


@pytest.mark.parametrize(("fault", "format"), [("slower", "json"), ("wrong", "header"), ("flaky", "patch")])
def test_a_leader_that_falls_gives_way_to_the_next(interrupted, script, fault, format):
    usual = script.latency_us
    script.latency_us = lambda call: usual(call) * (2 if (fault, call.tile, call.size) == ("slower", 1024, 1032) else 1)
    fails = {"slower": lambda call: False, "wrong": lambda call: call.size == 1032, "flaky": lambda c: c.schedule_seed}
    script.status = lambda call: "crash" if call.tile == 1024 and fails[fault](call) else "ok"
    config = prepare(interrupted, format).config
    assert {one.knobs["tile"] for one in (config, *config.ranges)} == {512}
    assert any("leader was unconfirmed" in note for note in config.notes)
    assert all(one.latency_us < one.default_latency_us for one in config.workloads)


@pytest.mark.slow
def test_a_trial_that_is_asked_for_is_exported_with_its_regression_noted(interrupted, script):
    script.latency_us = lambda call: call.tile
    assert "300.00% slower" in prepare(interrupted, trial=interrupted.best).config.notes[0]


@pytest.mark.slow
def test_the_leader_is_marked_wherever_it_is_shown(interrupted, toy, cli, caplog, capsys):
    from workbench.cli.summary import print_summary, summary

    def shown(study):
        print_summary(study, 0)
        texts = [capsys.readouterr().out, cli("trials", toy.out).out, str(trial_rows(study))]
        texts += [cards.study_card(study), cards.study_stats(study), cards.trial_card(study.best, study)]
        figures = [draw(study) for draw in (views.latency_vs_ub, views.best_so_far, views.speedups)]
        texts += [figure.to_json() for figure in (*figures, views.compare_studies(study, study))]
        flags = [summary(study, 0)["best"]["confirmed"], study.table()["confirmed"][study.best.number]]
        flags.append(cli("trials", toy.out, "--json").json["trials"][study.best.number]["confirmed"])
        return {"unconfirmed" in text.lower() for text in texts} | {not flag for flag in flags}

    assert shown(interrupted) == {True}
    toy.tune(2, out=toy.folder / "next", start_from=interrupted)
    assert "is unconfirmed" in caplog.text
    assert shown(toy.tune(3)) == {False}
