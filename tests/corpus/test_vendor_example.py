"""Huawei's graph_softmax.cpp, as examples/vendor_graph_softmax tunes it."""

from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from examples.vendor_graph_softmax import host, wheel
from tests.frozen.figures import hold
from workbench.launch.kernel import run_plan

SPACE = Path(host.__file__).with_name("space.toml")
COMPARE_LINE = 215


@pytest.mark.parametrize("workload", ["runs3_dense", "crossing_dense", "shuffled_dense", "reference_50000"])
def test_it_is_right_and_its_one_finding_is_waived(workload):
    run = hold(f"mx-driving graph_softmax, {workload}", wb.Space.load(SPACE).run(workload))
    assert run.status == "ok"
    assert {finding.kind for finding in run.findings if finding.severity != "advice"} <= {"illegal_compare"}


def test_all_five_constants_are_tuned_in_a_copy():
    source = wheel.sources() / "graph_softmax.cpp"
    before, space = source.read_bytes(), wb.Space.load(SPACE)
    knobs = {"run_threshold": 2, "sample_rows": 16, "reduce_rows": 512, "broadcast_rows": 255, "order_test_rows": 1}
    for workload in ("reference_3334", "crossing_dense"):
        default, tuned = space.run(workload), space.run(workload, **knobs)
        assert (default.status, tuned.status) == ("ok", "ok")
        assert tuned.latency_us != default.latency_us
    assert source.read_bytes() == before


@pytest.mark.parametrize("chip", ["910B3", "910B2"])
def test_the_int32_compare_misses_a_descent_and_the_output_is_wrong(chip):
    index = np.arange(5120, dtype=np.int32)
    index[2] = 0
    src = np.random.default_rng(0).standard_normal((5120, 8), np.float32)
    run = run_plan(host.launch(src, index, wb.chip(chip).vector_cores, {}), chip=chip, advice=False)

    (finding,) = run.findings
    assert (run.status, finding.kind) == ("illegal", "illegal_compare")
    assert (Path(finding.file).name, finding.line) == ("graph_softmax.cpp", COMPARE_LINE)
    # Rows 0 and 2 share a group, so they should add up to 1. The kernel takes every group for a single edge.
    np.testing.assert_allclose(host.BUNDLED.reference({"src": src, "index": index})[[0, 2]].sum(axis=0), 1)
    np.testing.assert_array_equal(run.outputs[0], 1)
