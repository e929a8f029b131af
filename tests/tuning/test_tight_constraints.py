"""Spaces too large to list, in which a random config is almost never legal."""

import itertools

import optuna
import pytest

import workbench as wb
from workbench.space.expressions import Expression
from workbench.space.grid import Grid
from workbench.space.knobs import Knob
from workbench.tuning.sampler import candidates
from workbench.tuning.sampler.proposer import Proposer


@pytest.fixture(autouse=True)
def _less_patience(monkeypatch):
    for name, value in {"DRAW_STEPS": 100, "SHORT_WALK": 100, "LONG_WALK": 100, "MOVES": 150}.items():
        monkeypatch.setattr(candidates, name, value)
    monkeypatch.setattr(candidates, "LAST_TRIES", 5000)


def propose(constraints, defaults, most, sampler=None):
    knobs = {name: Knob(name, tuple(range(1, 257)), value) for name, value in zip("abcdef", defaults, strict=True)}
    grid = Grid(knobs, tuple(Expression.parse(text, knobs, {}) for text in constraints))
    proposer, found = Proposer(grid, 1, 0, sampler), []
    config = proposer.insist({})
    while config is not None and len(found) < most:
        assert grid.is_legal(config)
        assert config not in found
        found.append(config)
        proposer.tell(config.active, [config["a"]])
        config = proposer.ask()
    assert not proposer.is_exhausted()
    return found


@pytest.mark.parametrize(
    ("constraints", "defaults"),
    [
        (["a + b + c + d + e + f == 60"], [10] * 6),
        (["a * b * c * d * e * f == 3 ** 6 * 64"], [6] * 6),
        (["3 * a + 5 * b + 7 * c + 11 * d + 13 * e + 64 * f == 1030"], [10] * 6),
        (["a + b + c + d + e + f == 60", "a * f == 100"], [10] * 6),
    ],
)
def test_equalities_are_kept_by_moving_two_knobs(constraints, defaults):
    assert len(propose(constraints, defaults, 13)) == 13


def test_another_sampler_gets_the_same_help():
    assert len(propose(["a + b + c + d + e + f == 60"], [10] * 6, 3, optuna.samplers.RandomSampler(0))) == 3


def test_all_of_a_small_region_is_found():
    found = propose(["a + b + c + d + e + f == 8"], [3, 1, 1, 1, 1, 1], 100)
    assert len(found) == sum(sum(values) == 8 for values in itertools.product([1, 2, 3], repeat=6))


def tight(toy):
    knobs = {"blocks": [2, 4]} | {name: {"low": 1, "high": 4096} for name in "abcdef"}
    return toy.space(knobs=knobs, constraints=["a + b + c + d + e + f <= 6"])


def test_giving_up_is_not_called_exhaustion(toy, script, cli):
    tight(toy)
    assert "No more legal configs were found" in cli("tune", toy.file, "--out", toy.out).out
    study = wb.Study.open(toy.out)
    assert (len(study.trials), study.exhausted, study.none_found) == (2, False, True)


@pytest.mark.parametrize("ending", ["time", "stop"])
def test_the_time_budget_and_stop_hold_while_proposing(toy, script, monkeypatch, ending):
    search = wb.Search(tight(toy), time_s=3600, jobs=1, out=toy.out)
    holds, calls = Expression.holds, itertools.count()

    def watched(self, knobs):
        if next(calls) == 3000:
            search.stop() if ending == "stop" else setattr(search, "time_s", 1e-9)
        return holds(self, knobs)

    monkeypatch.setattr(Expression, "holds", watched)
    study = search.run()
    assert 3000 < next(calls) < 3100
    assert (study.exhausted, study.none_found) == (False, False)
    assert search.progress.phase == {"time": "done", "stop": "stopped"}[ending]
