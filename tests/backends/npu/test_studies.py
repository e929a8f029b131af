"""Searches on the stand-in card. The toy's `blocks` knob picks each config's fault or speed."""

from itertools import groupby

import pytest

import workbench as wb
from workbench.errors import BackendError
from workbench.tuning.judging.finals import Finals
from workbench.views import cards

pytestmark = pytest.mark.slow


def space_of(toy, blocks, backend="npu", **knobs):
    toy.space(knobs={"blocks": blocks, **knobs}, constraints=[], workloads=[{"name": "small", "size": 8192}])
    return wb.Space.load(toy.file, backend=backend)


def measured_blocks(card):
    return [blocks for blocks, _ in groupby(entry["blocks"] for entry in card.launches("twice"))]


def test_a_simulated_study_is_confirmed_by_measuring_its_best_few(card, toy, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.tuning.judging.finals.ROUNDS", 1)
    laptop = wb.tune(space_of(toy, [1, 2, 4, 8, 16], "sim"), 5, jobs=1, out=tmp_path / "laptop")
    assert (laptop.best.knobs["blocks"], laptop.ties, laptop.rank_correlation) == (16, [], None)
    card.behave(scales={16: 2})
    arguments = ("tune", toy.file, "--backend", "npu", "--confirm", laptop.path, "--trials", 3, "--out", toy.out)
    found = cli(*arguments, "--json").json
    assert (found["measured"], found["best"]["knobs"], found["exhausted"]) == (True, {"blocks": 8}, False)
    assert (found["rank_correlation"], found["versions"]["timer"]) == (pytest.approx(0.5), "profiler")
    assert set(measured_blocks(card)) == {1, 8, 16}

    figure = wb.views.simulated_vs_measured(wb.Study.open(toy.out))
    assert "rank correlation 0.50 over 3 trials" in figure.layout.title.text
    assert (figure.data[1].x[1], figure.data[1].y[1] / 2) == pytest.approx([laptop.best.latency_us] * 2, rel=0.05)
    card.forget()
    assert "rank correlation" in cli(*arguments).out
    assert measured_blocks(card) == []

    guided = wb.tune(wb.Space.load(toy.file, backend="npu"), 5, guide=laptop, jobs=1, out=tmp_path / "guided")
    hopeless = {one.knobs["blocks"] for one in laptop.trials[1:] if one.latency_us > 2 * laptop.best.latency_us}
    assert hopeless
    assert {trial.knobs["blocks"] for trial in guided.trials} == {1, 2, 4, 8, 16} - hopeless
    assert guided.trials[1].knobs == laptop.best.knobs


def test_finalists_take_turns_and_equals_tie_whatever_the_noise(card, toy):
    space = space_of(toy, [1, 2, 4])
    simulated = {blocks: space.run("small", blocks=blocks).latency_us for blocks in (2, 4)}
    card.behave(scales={4: simulated[2] / simulated[4]}, noise=0.005, ramp=6, outliers=5)
    card.forget()
    study = wb.tune(space, 3, jobs=1, out=toy.out)
    assert {trial.knobs["blocks"] for trial in (study.best, *study.ties)} == {2, 4}
    assert "A tie" in cards.study_stats(wb.Study.open(toy.out))
    assert "90th percentile" in cards.run_card(study.rerun())
    assert study.best.latency_us == pytest.approx(simulated[2], rel=0.01)
    assert study.best.results["small"].p90_us > 3 * study.best.latency_us
    assert all(measured_blocks(card).count(blocks) >= 5 for blocks in (1, 2, 4))


def test_trials_share_a_profiler_session_and_so_do_the_finals(card, toy):
    space, sessions = space_of(toy, [1, 2, 4, 8, 16]), []
    card.forget()
    study = wb.tune(space, 5, jobs=1, out=toy.out, on_trial=lambda _: sessions.append(card.sessions))
    assert sessions == [1, 2, 2, 2, 2]
    assert len(study.finals.rounds_us) == 5
    # The repeats that confirm the default, those of the leader, and the 25 runs of the finals.
    assert card.sessions == 2 + 3


def test_the_runs_that_verify_an_export_share_profiler_sessions(card, toy):
    toy.edit("host.py", 'x = inputs["x"]', 'if (x := inputs["x"]).size % 256: raise wb.WorkbenchError("unaligned")')
    toy.space(knobs={"blocks": [2]}, constraints=[], workloads=[{"name": str(n), "size": n} for n in (2048, 4096)])
    study = wb.tune(wb.Space.load(toy.file, backend="npu"), 1, jobs=1, out=toy.out)
    card.forget()
    (verified,) = wb.TunedConfig.load(study.export(toy.folder / "tuned.json")).ranges
    assert len(verified.verified) > 4
    assert card.sessions == 2  # The workloads, and then the untuned shapes.
    study.export(toy.folder / "tuned.patch", "patch")
    assert card.sessions == 2 + 2  # The shapes below the smallest tuned one, and then the patched copy.


def test_a_rival_ties_unless_it_loses_every_round_by_a_margin():
    rounds = {0: (10, 10, 10), 1: (12, 9, 12), 2: (10.05, 10.05, 10.05), 3: (10.2, 11, 10.3)}
    assert Finals(4, rounds).ties(0) == [1, 2]


def test_the_flaky_the_faulting_and_the_impossible_never_win(card, toy):
    card.behave(faults={8: "flaky", 16: "exception", 32: "instant"})
    study = wb.tune(space_of(toy, [1, 8, 16, 32]), 4, jobs=2, out=toy.out)
    by_blocks = {trial.knobs["blocks"]: trial for trial in study.trials}
    assert (by_blocks[8].flaky, by_blocks[16].status, by_blocks[32].status) == (True, "crash", "crash")
    assert study.best == by_blocks[1]
    assert wb.TunedConfig.load(study.export(toy.folder / "best.json")).timing == "measured"
    with pytest.raises(wb.WorkbenchError, match=r"[Ff]laky"):
        study.export(toy.folder / "flaky.json", trial=by_blocks[8])


def test_a_lost_device_stops_the_search_and_blames_no_later_config(card, toy):
    card.behave(faults={2: "brick"})
    with pytest.raises(BackendError, match="has not recovered"):
        wb.tune(space_of(toy, [1, 2]), 2, jobs=1, out=toy.out)
    assert [trial.status for trial in wb.Study.open(toy.out).trials] == ["ok", "crash"]


def test_a_space_is_planned_for_the_card_that_is_there(card, toy):
    toy.space(chip="910B1")
    assert wb.Space.load(toy.file, backend="npu").chip.name == "910B3"
    with pytest.raises(wb.WorkbenchError, match="The card is a 910B3"):
        wb.Space.load(toy.file, "910B1", "npu")


def test_only_a_card_confirms(toy):
    with pytest.raises(wb.WorkbenchError, match="--backend npu"):
        toy.tune(3, confirm=toy.out)
