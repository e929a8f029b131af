"""Seeded random graphs and knob values, the other chips, and the backward kernel."""

import numpy as np
import pytest

import workbench as wb
from workbench.hosts.operator import load_operator
from workbench.launch.kernel import run_plan

SPACE = wb.Space.load("graph_softmax")
GRAD = load_operator(SPACE.operator_file, "GraphSoftmaxGrad")
GRAPH_SETS = [workload.name for workload in SPACE.workloads if workload["graph"] != "reference"]
EDGES = [1, 2, 7, 39, 41, 63, 64, 65, 300, 511, 512, 1000, 2559, 2560, 6001]


def assert_clean(run):
    assert (run.status, [str(finding) for finding in run.findings if finding.severity != "advice"]) == ("ok", [])


def random_index(rng):
    edges = rng.choice(EDGES)
    index = np.cumsum(rng.random(edges) < rng.choice([0, 0.002, 0.02, 0.2, 0.5, 0.95, 1]))
    match rng.integers(6):
        case 0:
            rng.shuffle(index)
        case 1:  # whole runs out of order, and groups that come back
            index = rng.integers(0, rng.choice([2, 50]), edges + 1)[index]
        case 2:
            index[rng.integers(edges)] = rng.choice(index)
    return (index * rng.choice([1, 3]) + rng.choice([0, 5000])).astype(np.int32)


def random_knobs(rng, *, compile_time):
    chosen = [knob for knob in SPACE.knobs.values() if bool(knob.constant) == compile_time and knob.name != "variant"]
    return {knob.name: knob.values[rng.integers(len(knob.values))] for knob in chosen}


@pytest.mark.parametrize(
    ("variant", "seed"), [("baseline", 0), *(("optimised", n) for n in range(3)), *(("segmented", n) for n in range(4))]
)
def test_random_graphs_and_knobs(variant, seed):
    rng = np.random.default_rng(seed)
    constants = random_knobs(rng, compile_time=True)  # one build serves all of a seed's graphs
    for _ in range(40):
        index = random_index(rng)
        src = rng.uniform(-1, 1, (len(index), 8)) * [500, 500, 100, 30, 5, 1, 0, 0] + [0, 0, -400, 0, 0, 0, 500, -500]
        inputs = {"src": src.astype(np.float32), "index": index}
        knobs = constants | random_knobs(rng, compile_time=False) | {"variant": variant, "ub_budget": 1.0}
        config = SPACE.config(**{name: knobs[name] for name in SPACE.config(variant=variant).active})
        run = SPACE.launch(SPACE.plan(inputs, config), advice=False, schedule_seed=int(rng.integers(100)))
        assert_clean(run)
        # Tighter than the operator's rule, whose absolute 1e-4 would let a wrong sum of a large group pass.
        np.testing.assert_allclose(run.outputs[0], SPACE.operator.reference(inputs), rtol=2e-4, atol=1e-12)


@pytest.mark.parametrize("variant", SPACE.knobs["variant"].values)
@pytest.mark.parametrize("chip", ["910_9391", "950PR_9579"])
def test_other_chips(chip, variant):
    space = wb.Space.load("graph_softmax", chip=chip)
    dense = [name for name in GRAPH_SETS if name.endswith("dense")]
    for name in [*dense, "one_swap_sparse", "reference_1", "reference_1112", "reference_50000"]:
        assert_clean(space.evaluate(name, space.config(variant=variant), advice=False))


def checked_gradient(inputs, chip="910B3", **knobs):
    run = run_plan([GRAD.plan(inputs, knobs, wb.chip(chip))], chip=chip, advice=False)
    assert_clean(run)
    np.testing.assert_allclose(run.outputs[0], GRAD.reference(inputs), rtol=1e-4, atol=1e-5)


def test_gradient_reference_matches_finite_differences():
    rng = np.random.default_rng(0)
    index = np.array([4, 1, 4, 4, 0, 1], np.int32)
    src, dy, direction = rng.standard_normal((3, 6, 8))
    below, y, above = (SPACE.operator.reference({"src": src + h * direction, "index": index}) for h in (-1e-6, 0, 1e-6))
    dx = GRAD.reference({"y": y, "dy": dy, "index": index})
    assert (dx * direction).sum() == pytest.approx(((above - below) * dy).sum() / 2e-6, rel=1e-6)


@pytest.mark.parametrize("workload", [*GRAPH_SETS, "reference_1", "reference_1112", "reference_50000"])
def test_gradient_on_workloads(workload):
    checked_gradient(GRAD.inputs(SPACE.workload(workload), np.random.default_rng(0)))


@pytest.mark.parametrize("chip", ["910B3", "910_9391", "950PR_9579"])
def test_gradient_on_random_graphs(chip):
    rng = np.random.default_rng(1)
    for _ in range(15):
        index = random_index(rng)
        y = SPACE.operator.reference({"src": rng.standard_normal((len(index), 8)), "index": index})
        inputs = {"y": y.astype(np.float32), "dy": rng.standard_normal(y.shape, np.float32), "index": index}
        checked_gradient(inputs, chip, blocks=rng.choice([1, 3, 40]))


def test_gradient_refuses_mismatched_shapes():
    inputs = {"y": np.ones((2, 8), np.float32), "dy": np.ones((3, 8), np.float32), "index": np.zeros(2, np.int32)}
    with pytest.raises(wb.WorkbenchError, match="each row of dy"):
        GRAD.plan(inputs, {}, SPACE.chip)
