"""A search that is narrowed past the default is still held against it."""

import json

import pytest

import workbench as wb

DEFAULT = {"tile": 256, "blocks": 2, "buffers": 1}
SLOW = {"tile": 256, "blocks": 1, "buffers": 1}


def tune(toy, knobs, **objective):
    return wb.tune(wb.Space.load(toy.file).narrow(knobs, **objective), 20, jobs=1, out=toy.out)


def test_the_speed_up_is_against_the_real_default(toy, script):
    script.latency_us = lambda call: 100 / call.blocks + (call.tile == 256)
    searched = tune(toy, {"blocks": 1, "buffers": 1})
    for study in (searched, wb.Study.open(toy.out)):
        assert [trial.knobs["blocks"] for trial in study.trials] == [1, 1]
        assert (study.default.knobs, study.default.can_win, study.default.confirmed) == (DEFAULT, False, True)
        assert study.speedup == study.speedup_on("confirm") == pytest.approx(51 / 100)
        assert "slower than the default" in study.remarks[0]
        assert study.rerun(study.default).latency_us == 51
        forced = next(change for change in study.gains.changes if change.knob == "blocks")
        assert (forced.before, forced.speedup, study.gains.least["blocks"]) == (2, pytest.approx(0.5), 1)
    assert json.loads(study.export(toy.folder / "out.json").read_text())["speedup"] == pytest.approx(0.51)
    script.calls.clear()
    assert (tune(toy, {"blocks": 1, "buffers": 1}).speedup, script.calls) == (study.speedup, [])


def test_a_regression_is_against_the_real_default(toy, script):
    study = tune(toy, SLOW, max_regression=0.1)
    assert (study.best, study.trials[0].outcome) == (None, "ruled out")


def test_a_default_that_fails_gives_no_speed_up(toy, script):
    script.status = lambda call: "crash" if call.blocks == 2 else "ok"
    study = tune(toy, SLOW)
    assert (study.default.status, study.best.number, study.speedup) == ("crash", 0, None)


def test_a_named_value_keeps_its_code_on_disk(toy, script):
    toy.space(knobs={"tile": {"values": {"small": 512, "big": 1024}, "constant": "TILE"}}, constraints=[])
    tune(toy, {"tile": "big"})
    study = wb.Study.open(toy.out)
    study.rerun(study.default)
    assert script.calls[-1].tile == 512


def test_the_command_line_says_so_and_calls_no_loser_ok(toy, script, cli):
    done = cli("tune", toy.file, "--out", toy.out, "--set", "blocks=1", "--set", "buffers=1", "--ub-cap", 4096)
    assert "slower than the default" in done.out
    assert [one["outcome"] for one in cli("trials", toy.out, "--json").json["trials"]] == ["ok", "pruned"]
    script.latency_us = lambda call: 100 / call.tile
    cli("tune", toy.file, "--out", toy.out, "--fresh", "--workload", "small", "--ub-cap", 4096, "--set", "blocks=2")
    assert "ruled out" in cli("trials", toy.out).out
