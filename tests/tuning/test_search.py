import math
from types import SimpleNamespace

import optuna
import pytest

import workbench as wb
from workbench.sweep.search import Search

LEGAL_CONFIGS = 22


def configs(study):
    return [tuple(trial.knobs.values()) for trial in study.trials]


def test_the_default_is_first_and_the_score_is_a_weighted_geometric_mean(toy, script):
    toy.edit("double.toml", "size = 65536", "size = 65536\nweight = 3")
    study = toy.tune(4)
    assert study.default.knobs == {"tile": 256, "blocks": 2, "buffers": 1}
    assert study.default.latency_us == pytest.approx((21.48 * 328.68**3) ** 0.25)
    assert study.speedup == pytest.approx(study.default.latency_us / study.best.latency_us)
    assert not study.measured
    assert not study.best.measured


@pytest.mark.parametrize("jobs", [1, 3])
def test_an_exhausted_space_stops_and_has_tried_each_legal_config_once(toy, script, jobs):
    study = toy.tune(100, jobs=jobs)
    assert len(study.trials) == len(set(configs(study))) == LEGAL_CONFIGS
    assert study.exhausted
    assert study.best.knobs["tile"] == 1024
    assert study.best.knobs["blocks"] * study.best.knobs["buffers"] == 32
    assert len(script.calls) == len(set(script.calls))


@pytest.mark.slow
def test_resuming_repeats_nothing_and_gives_the_study_of_one_sitting(toy, script):
    toy.tune(12, seed=5)
    resumed = toy.tune(16, seed=5)
    calls = [call for call in script.calls if call.chip == resumed.space.chip]
    assert len(calls) == len(set(calls))
    script.calls.clear()
    assert toy.tune(16, seed=5).trials == resumed.trials == wb.Study.open(toy.out).trials
    assert script.calls == []
    assert configs(toy.tune(16, seed=5, out=toy.folder / "again")) == configs(resumed)
    assert configs(toy.tune(16, seed=6, out=toy.folder / "other")) != configs(resumed)


def test_only_the_default_and_the_winner_run_the_other_workloads(toy, script):
    study = toy.tune(10)
    assert [trial for trial in study.trials if "tail" in trial.results] == [study.default, study.best]


def test_a_leader_that_fails_confirmation_gives_way(toy, script):
    script.status = lambda call: "wrong_result" if (call.size, call.tile) == (1032, 1024) else "ok"
    toy.tune(100)
    study = wb.Study.open(toy.out)
    assert (study.best.knobs["tile"], study.best.confirmed) == (256, True)
    assert {trial.reason for trial in study.trials if trial.status == "wrong_result"} == {"tail: As scripted."}


def test_a_workload_that_felled_one_leader_is_the_next_ones_first_check(toy, script):
    toy.edit("double.toml", "size = 1032", 'size = 1032\n[[workloads]]\nname = "other"\nrole = "confirm"\nsize = 8')
    script.status = lambda call: "wrong_result" if call.size == 8 and call.blocks > 2 else "ok"
    toy.space(knobs={"blocks": [2, 4, 8]}, constraints=[], objective={"stop_early": False})
    assert toy.tune(3).best.number == 0
    assert [call.blocks for call in script.calls if call.size == 1032] == [2, 8]


def test_a_config_that_fails_one_run_in_three_is_flaky_and_never_wins(toy, script):
    script.status = lambda call: "wrong_result" if call.blocks > 8 and call.schedule_seed == 2 else "ok"
    study = toy.tune(100)
    assert study.best.knobs["blocks"] == 8
    flaky = next(trial for trial in study.trials if trial.flaky)
    with pytest.raises(wb.WorkbenchError, match=r"not exported. Flaky"):
        study.export(toy.folder / "flaky.json", trial=flaky)


@pytest.mark.parametrize("impossible", [0.0, math.nan])
def test_an_impossible_time_never_ranks(toy, script, impossible):
    script.latency_us = lambda call: impossible if call.blocks == 8 else 5.0
    study = toy.tune(100)
    assert {trial.status for trial in study.trials if trial.knobs["blocks"] == 8} == {"crash"}


def test_a_study_in_which_everything_fails_has_no_best(toy, script):
    script.status = lambda call: "crash"
    study = toy.tune(13)
    assert (len(study.trials), study.best, study.speedup, study.pareto_front) == (13, None, None, [])


def test_a_fault_of_the_space_ends_the_search_and_blocks_no_later_one(toy, script):
    toy.edit("host.py", "constants=config.constants", "constants={}")
    with pytest.raises(wb.WorkbenchError, match="reaches no launch"):
        toy.tune(3)
    toy.edit("host.py", "constants={}", "constants=config.constants")
    assert len(toy.tune(3).trials) == 3


@pytest.mark.parametrize("sampler", ["TPESampler", "RandomSampler", "NSGAIISampler", "BruteForceSampler"])
@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_any_optuna_sampler_gives_distinct_legal_configs(toy, script, sampler):
    study = toy.tune(18, sampler=getattr(optuna.samplers, sampler)(seed=1))
    assert len(set(configs(study))) == 18
    assert all(blocks * buffers <= 40 for _, blocks, buffers in configs(study))
    assert study.manifest.sweeps[0].sampler == sampler


def test_a_background_search_reports_stops_and_resumes(toy, script):
    seen = []

    def on_trial(trial):
        seen.append((trial.number, search.progress.finished, search.running))
        if trial.number == 2:
            search.stop()

    search = Search(toy.space(), trials=6, jobs=1, out=toy.out, on_trial=on_trial)
    assert len(search.start().wait().trials) == 3
    assert (search.progress.phase, search.running) == ("stopped", False)
    assert search.start().wait().best.confirmed
    assert (search.progress.phase, search.progress.reused) == ("done", 3)
    assert seen == [(number, number + 1, True) for number in range(6)]


def test_a_background_search_hands_its_error_to_wait(toy, script):
    search = Search(toy.space(), trials=6, out=toy.out, on_trial=lambda trial: 1 / 0).start()
    with pytest.raises(ZeroDivisionError):
        search.wait()
    assert (search.progress.phase, len(search.study.trials)) == ("failed", 1)


def test_a_time_budget_always_runs_the_default(toy, script):
    assert [trial.confirmed for trial in toy.tune(None, time_s=1e-9).trials] == [True]


def test_the_defaults_builds_do_not_use_up_a_time_budget(toy, script, monkeypatch):
    def monotonic():
        """The first run takes ten minutes, and each later config ten seconds."""
        configs = {(call.tile, call.blocks, call.buffers) for call in script.calls}
        return 1 + 600 * bool(configs) + 10 * len(configs)

    monkeypatch.setattr("workbench.sweep.search.time", SimpleNamespace(monotonic=monotonic))
    assert len(toy.tune(None, time_s=25).trials) == 4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"trials": 0}, "at least 1"),
        ({"trials": 10**9}, "limit is 20,000"),
        ({"jobs": -1}, "jobs"),
        ({"time_s": 0}, "time"),
    ],
)
def test_bad_budgets_are_refused(toy, settings, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        Search(toy.space(), **settings)
