"""What the exported configs achieve in simulated time."""

import pytest

import workbench as wb
from workbench import bundled


def tuned_run(space, workload, **changes):
    stem = space.name if space.chip.name == space.file.chip else f"{space.name}-{space.chip.name}"
    knobs = wb.TunedConfig.load(bundled.folder("results") / f"{stem}.json").knobs
    run = space.evaluate(workload, space.config(**knobs | changes), advice=False)
    assert (run.status, run.findings) == ("ok", ())
    return run


@pytest.mark.parametrize(
    ("name", "chip", "workload"),
    [
        *(("colonywise_scale", "910_93", workload) for workload in ("large", "last_axis")),
        *(("activations", "910B3", f"{function}_large") for function in ("relu", "sigmoid", "tanh", "add")),
    ],
)
def test_large_inputs_come_near_the_lower_bound(name, chip, workload):
    assert 1 <= tuned_run(wb.Space.load(name, chip), workload).over_lower_bound <= 1.15


@pytest.mark.parametrize("workload", ["large", "last_axis"])
def test_the_310b_misses_the_bound_only_by_the_cost_of_mixing_writes_with_reads(workload):
    without_that_cost = wb.Space.load("colonywise_scale", wb.chip("310B", hbm_write_cost=1))
    assert 1 <= tuned_run(without_that_cost, workload).over_lower_bound <= 1.15


def test_one_launch_beats_three_on_every_workload():
    """benchmarks/operators.py also tunes the three for each workload, which takes minutes."""
    space = wb.Space.load("fused_bias_softmax")
    for workload in space.workloads:
        assert tuned_run(space, workload).latency_us < tuned_run(space, workload, variant="three_launches").latency_us
