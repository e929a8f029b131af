import itertools
import math
from unittest import mock

import numpy as np
import optuna

from workbench.space.expressions import Expression
from workbench.space.grid import Grid
from workbench.space.knobs import Knob
from workbench.tuning.sampler import bayesian
from workbench.tuning.sampler.bayesian import LegalSampler
from workbench.tuning.sampler.proposer import Proposer


def grid_of(knobs, *constraints):
    made = {name: Knob(name, tuple(values), values[0]) for name, values in knobs.items()}
    return Grid(made, tuple(Expression.parse(text, knobs, {}) for text in constraints))


def search(grid, cost, trials, objectives=1):
    proposer, tried = Proposer(grid, objectives, seed=0), {}
    for _ in range(trials):
        config = proposer.ask()
        assert config not in tried
        assert grid.is_legal(config)
        tried[config] = cost(config)
        proposer.tell(config.active, tried[config])
    return tried


TILING = {"tile": [2**n for n in range(5, 15)], "blocks": range(1, 41), "depth": [1, 2, 4], "style": ["a", "b", "c"]}


def latency(config):
    """Its optimum lies against a cliff of failures."""
    if config["tile"] * config["depth"] > 8192:
        return None
    moving = (1 + 512 / config["tile"]) * (1 + 1 / config["depth"]) * 100 / config["blocks"]
    return [(moving + 0.2 * config["blocks"]) * {"a": 1.3, "b": 1.0, "c": 1.1}[config["style"]]]


def test_it_gets_within_3_percent_of_the_optimum_in_1_percent_of_the_space():
    every = (dict(zip(TILING, values, strict=True)) for values in itertools.product(*TILING.values()))
    optimum = min(filter(None, map(latency, every)))[0]
    assert min(filter(None, search(grid_of(TILING), latency, 36).values()))[0] < 1.03 * optimum


def test_it_improves_on_a_space_too_large_to_list():
    grid = grid_of({f"k{n}": range(20) for n in range(7)}, "k0 + k1 <= 20", "k2 != k3")
    assert grid.points is None
    costs = [cost for (cost,) in search(grid, lambda c: [10 + sum(abs(v - 7) for v in c.values())], 35).values()]
    assert np.median(costs[-10:]) < min(costs[:10])


def test_it_copes_with_costs_that_are_not_positive_and_with_two_objectives():
    grid = grid_of({"x": range(30), "y": range(30)})
    assert min(search(grid, lambda c: [math.hypot(c["x"] - 20, c["y"] - 5) - 3], 30).values())[0] < -1.5
    on_front = [
        config
        for config in search(grid, lambda c: [31 - c["x"] + c["y"], 1 + c["x"] + c["y"]], 30, 2)
        if not config["y"]
    ]
    assert len(on_front) >= 8


def test_it_is_an_optuna_sampler():
    grid = grid_of({"x": range(6), "y": range(6)}, "x < y")
    study = optuna.create_study(sampler=LegalSampler(grid))
    study.optimize(lambda trial: 1 + sum(trial.suggest_categorical(name, range(6)) for name in "xy"), n_trials=15)
    assert sorted(tuple(trial.params.values()) for trial in study.trials) == grid.points


def test_a_model_serves_a_batch_and_a_resumed_study_goes_on_within_it(monkeypatch):
    monkeypatch.setattr(bayesian, "BATCHES", ((20, 5), (0, 1)))
    models = mock.Mock(wraps=bayesian.Surrogate)
    monkeypatch.setattr(bayesian, "Surrogate", models)
    grid = grid_of(TILING)
    tried = list(search(grid, latency, 30).items())
    assert models.call_count == 10 + 2
    resumed = Proposer(grid, 1, seed=0)
    for config, values in tried[:23]:
        resumed.tell(config.active, values)
    assert resumed.ask() == tried[23][0]


def test_batches_reach_the_last_config(monkeypatch):
    monkeypatch.setattr(bayesian, "BATCHES", ((0, 7),))
    assert len(search(grid_of({"x": range(6), "y": range(5)}), lambda config: [1 + config["x"]], 30)) == 30
