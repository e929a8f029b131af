"""SpMM's variant for the 950's SIMT threads."""

import pytest

import workbench as wb
from tests.kernels.test_spmm import assert_precise, random_case

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def space():
    return wb.Space.load("spmm", "950PR")


def test_seeded_cases_meet_the_precision_rule(space):
    teams = space.knobs["threads_per_row"].values
    for seed in range(40):
        inputs, config, wanted = random_case(space, seed)
        knobs = {name: config[name] for name in ("algorithm", "long_row_cutoff")}
        config = space.config(
            **knobs, blocks=space.knobs["blocks"].values[-1], variant="simt", threads_per_row=teams[seed % len(teams)]
        )
        run = space.launch(space.plan(inputs, config), advice=False)
        assert (seed, run.status, run.findings) == (seed, "ok", ())
        assert_precise(run.outputs[0], wanted, inputs["a"].dtype)


def test_the_best_team_grows_with_the_columns(space):
    def latency_us(columns, team):
        workload = wb.Workload("graph", {"rows": 2000, "nnz": 12000, "columns": columns})
        run = space.evaluate(workload, space.config(variant="simt", threads_per_row=team), advice=False)
        assert run.status == "ok"
        return run.latency_us

    assert latency_us(8, 8) < latency_us(8, 256)
    assert latency_us(256, 64) < latency_us(256, 4)


def test_a_chip_without_threads_refuses_it():
    assert wb.Space.load("spmm", "910B3").run("wide", variant="simt").status == "infeasible"
