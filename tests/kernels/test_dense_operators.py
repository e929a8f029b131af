"""Every dense operator on its workloads and chips, and on seeded random shapes and knob values."""

import numpy as np
import pytest

import workbench as wb
from workbench.hosts.precision import mismatch

CHIPS = {
    "fused_bias_softmax": ["910B3", "910_93"],
    "colonywise_scale": ["910_93", "310B"],
    "softmax": ["910B3", "910_93", "950PR", "310P"],
    "activations": ["910B3", "910_93", "950PR", "310P"],
}
PAIRS = [(name, chip) for name, chips in CHIPS.items() for chip in chips]
LENGTHS = [1, 2, 7, 8, 9, 63, 64, 65, 100, 128, 255, 511, 512, 520, 1000, 2040, 2049, 4096]


def assert_clean(run, *context):
    problems = [str(finding) for finding in run.findings if finding.severity != "advice"]
    assert (run.status, problems) == ("ok", []), context


def pick(rng, values):
    return values[rng.integers(len(values))]


def random_parameters(name, rng, step):
    """`step` is what a row's length has to be a multiple of."""
    if name == "activations":
        size = pick(rng, [*LENGTHS, 5121, 70_001, 200_000])
        return {"function": pick(rng, ["relu", "sigmoid", "tanh", "add"]), "size": -(-size // step) * step}
    if name == "softmax":
        columns = -(-pick(rng, [*LENGTHS, 16_384, 16_449, 23_000, 40_000, 70_001]) // step) * step
        return {"rows": min(pick(rng, [1, 2, 3, 39, 41, 300, 2500]), 2 + 50_000 // columns), "columns": columns}
    if name == "colonywise_scale":
        size, colonies = pick(rng, LENGTHS), pick(rng, [1, 2, 3, 8, 129, 1000, 20_001])
        colonies = min(colonies, 50_000 // size)
        outer = min(pick(rng, [1, 2, 5, 1000]), 1 + 50_000 // (colonies * size))
        return {"shape": [outer, colonies, size], "colony_dim": pick(rng, [1, 1, 1, -2, 0, -1])}
    columns = pick(rng, LENGTHS)
    queries = min(pick(rng, [1, 2, 3, 17, 64, 700]), 20_000 // columns)
    return {
        "shape": [pick(rng, [1, 2]), pick(rng, [1, 3]), queries, columns],
        "dtype": pick(rng, ["float32", "float16", "bfloat16"]),
        "bias1": pick(rng, ["broadcast", "broadcast", "full", "none"]),
        "bias2": pick(rng, ["full", "none"]),
    }


def random_config(space, rng):
    while True:
        knobs = {name: pick(rng, knob.values) for name, knob in space.knobs.items()}
        knobs["blocks"] = min(pick(rng, [1, 2, 3, knobs["blocks"], 255]), space.chip.vector_cores)
        config = space.grid.config(knobs)
        if not space.grid.broken_constraint(config):
            return config


def verified(space, inputs, **knobs):
    run = space.launch(space.plan(inputs, space.config(**knobs)), advice=False)
    assert_clean(run)
    assert mismatch(space.operator.precision(inputs), run.outputs[0], space.operator.reference(inputs)) is None
    return run.outputs[0]


@pytest.mark.parametrize("name", CHIPS)
def test_every_family_is_tested(name):
    assert {wb.chip(chip).family for chip in CHIPS[name]} == set(wb.Space.load(name).operator.chips)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "chip"), PAIRS)
def test_every_workload_is_clean(name, chip):
    space = wb.Space.load(name, chip)
    for workload in space.workloads:
        assert_clean(space.evaluate(workload, space.config(), advice=False), workload.name)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "chip"), PAIRS)
def test_random_shapes_and_knobs(name, chip):
    space, rng = wb.Space.load(name, chip), np.random.default_rng(PAIRS.index((name, chip)))
    for _ in range(120 // len(CHIPS[name])):
        workload = wb.Workload("random", random_parameters(name, rng, 8 if chip == "310P" else 1))
        config = random_config(space, rng)
        run = space.evaluate(workload, config, advice=False, schedule_seed=int(rng.integers(100)))
        assert_clean(run, dict(workload), config)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("activations", {"function": "add", "size": 1}),
        ("softmax", {"rows": 1, "columns": 1}),
        ("softmax", {"rows": 3, "columns": 150_001}),
        ("colonywise_scale", {"shape": [1], "colony_dim": 0}),
        ("colonywise_scale", {"shape": [4097, 513], "colony_dim": 0}),  # too many coefficients to hold
        ("fused_bias_softmax", {"shape": [1, 1, 1, 1]}),
    ],
)
def test_extreme_shapes(name, parameters):
    space = wb.Space.load(name)
    assert_clean(space.evaluate(wb.Workload("extreme", parameters), space.config(), advice=False))


@pytest.mark.parametrize(
    ("variant", "columns"), [("scalar", 9), ("vector", 99), ("tiled", 9), ("prefetch", 999), ("prefetch", 60_000)]
)
def test_softmax_takes_masked_and_distant_values(variant, columns):
    x = np.random.default_rng(0).standard_normal((3, columns), np.float32) + np.float32([[-1e4], [0], [1e4]])
    x[:, : columns // 2] = -np.inf
    x[1, -1] = -300
    assert not verified(wb.Space.load("softmax"), {"x": x}, variant=variant)[:, : columns // 2].any()


@pytest.mark.parametrize("divide", ["reciprocal", "div"])
@pytest.mark.parametrize("function", ["sigmoid", "tanh"])
def test_activations_saturate(function, divide):
    x = np.float32([-np.inf, -1e30, -200, -88, 0, 88, 200, np.inf])
    verified(wb.Space.load("activations"), {"function": function, "x": x}, divide=divide)


def floats(*shape, dtype=np.float32):
    return np.zeros(shape, dtype)


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("softmax", {"x": floats(2, 8, dtype=np.float64)}, "must be float32, not float64"),
        ("softmax", {"x": floats()}, "must have an axis"),
        ("softmax", {"x": floats(0, 8)}, "from 1 to"),
        ("activations", {"function": "gelu", "x": floats(8)}, "one of relu"),
        ("activations", {"function": "add", "x": floats(8), "y": floats(7)}, "of x's shape"),
        ("activations", {"function": "relu", "x": floats(0)}, "from 1 to"),
        ("colonywise_scale", {"x": floats(3, 2), "coeff": floats(2), "colony_dim": 0}, "each of the 3 colonies"),
        ("colonywise_scale", {"x": floats(3, 2), "coeff": floats(2), "colony_dim": 2}, "one of the 2 axes"),
        ("colonywise_scale", {"x": floats(3), "coeff": floats(3, dtype=int), "colony_dim": 0}, "coeff must be float32"),
        ("fused_bias_softmax", {"x": floats(1, 1, 1, 4097)}, "from 1 to 4096, not 4097"),
        ("fused_bias_softmax", {"x": floats(2, 8)}, "four axes"),
        ("fused_bias_softmax", {"x": floats(1, 1, 2, 8, dtype=np.float64)}, "float32, float16 or bfloat16"),
        ("fused_bias_softmax", {"x": floats(1, 1, 2, 8), "bias2": floats(1, 1, 1, 8)}, "bias2 must have the shape"),
        ("fused_bias_softmax", {"x": floats(1, 1, 1, 8), "bias1": floats(1, 1, 1, 8, dtype="f2")}, "as x is"),
    ],
)
def test_input_outside_the_limits_is_refused(name, inputs, message):
    space = wb.Space.load(name)
    with pytest.raises(wb.WorkbenchError, match=message):
        space.plan(inputs, space.config())


@pytest.mark.parametrize("name", ["softmax", "activations"])
def test_the_310p_refuses_partial_blocks(name):
    space = wb.Space.load(name, "310P")
    with pytest.raises(wb.WorkbenchError, match="multiple of 8"):
        space.plan({"function": "relu", "x": floats(7)}, space.config())
