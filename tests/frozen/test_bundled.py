"""Every bundled space on small workloads: its default config, its tuned one and each of its variants."""

import pytest

import workbench as wb
from tests.frozen.figures import hold
from workbench import bundled
from workbench.space.space import bundled_names

# The workloads, and the knobs whose every value is run.
SPACES = {
    ("activations", "910B3"): (["sigmoid_small", "tanh_small"], ["sync"]),
    ("colonywise_scale", "910_93"): (["batched", "odd_slices"], ["variant"]),
    ("colonywise_scale", "310B"): (["odd_slices"], []),
    ("fused_bias_softmax", "910B3"): (["small", "s100"], ["variant", "softmax"]),
    ("graph_softmax", "910B3"): (["reference_3334", "runs64_dense", "shuffled_dense"], ["variant"]),
    ("matmul", "910B3"): (["ragged", "heads"], ["unit_flag"]),
    ("softmax", "910B3"): (["1x1024", "16x512"], ["variant"]),
    ("softmax", "950PR"): (["16x512"], ["variant"]),
    ("softmax", "310P"): (["16x512"], []),
    ("spmm", "950PR"): (["mostly_empty"], ["algorithm"]),
}


def test_no_space_is_left_out():
    assert {name for name, _ in SPACES} == set(bundled_names())


@pytest.mark.parametrize(("name", "chip"), SPACES)
def test_the_figures_hold(name, chip):
    space, (workloads, varied) = wb.Space.load(name, chip), SPACES[name, chip]
    configs = {"default": {}}
    for knob in varied:
        others = [value for value in space.knobs[knob].values if value != space.config()[knob]]
        others = [value for value in others if not space.grid.broken_constraint(space.grid.config({knob: value}))]
        configs |= {f"{knob}={value}": {knob: value} for value in others}
    tuned = bundled.folder("results") / (f"{name}.json" if chip == space.file.chip else f"{name}-{chip}.json")
    if tuned.exists():
        configs["tuned"] = wb.TunedConfig.load(tuned).knobs
    for label, knobs in configs.items():
        for workload in workloads:
            hold(f"{name} on {chip}, {workload}, {label}", space.run(workload, **knobs))
