"""SpMM's variant for cube and vector cores together."""

import json

import numpy as np
import pytest
import scipy.sparse

import workbench as wb
from tests.kernels.test_spmm import assert_precise, random_case
from workbench import bundled

GRAPH = {"pattern": "communities", "rows": 1000, "nnz": 40_000, "columns": 128, "dtype": "float16"}


@pytest.fixture(scope="module")
def space():
    return wb.Space.load("spmm", "910B3")


def run(space, knobs, seed=0, **changes):
    result = space.evaluate(
        wb.Workload("graph", GRAPH | changes), space.config(**knobs), advice=False, schedule_seed=seed
    )
    assert (result.status, result.findings) == ("ok", ())
    return result


def uses_cube(result):
    return "Mmad" in result.breakdown.instructions


@pytest.mark.slow
def test_the_cutoff_decides_between_too_much_and_too_little_for_the_cube(space):
    plain = run(space, {})
    loose, right, strict = (run(space, {"variant": "cube", "density_cutoff": one}) for one in (0.005, 0.1, 0.6))
    assert list(map(uses_cube, (plain, loose, right, strict))) == [False, True, True, False]
    assert right.latency_us < min(loose.latency_us, plain.latency_us)
    assert strict.latency_us == plain.latency_us
    # The shuffled communities were found, so only about the tenth of the non-zeros outside them is gathered singly.
    assert right.breakdown.read_bytes < 0.25 * plain.breakdown.read_bytes


@pytest.mark.slow
def test_results_repeat_to_the_bit_with_split_rows_and_several_tiles_of_columns(space):
    knobs = {"variant": "cube", "long_row_cutoff": 64, "density_cutoff": 0.6}
    shape = {"pattern": "power_law", "rows": 300, "inner": 40, "nnz": 20_000, "columns": 300, "beta": 1}
    first, second = (run(space, knobs, seed, **shape) for seed in (0, 1))
    assert uses_cube(first)
    assert first.outputs[0].tobytes() == second.outputs[0].tobytes()


@pytest.mark.slow
def test_seeded_cases_of_every_type_and_layout_meet_the_precision_rule(space):
    on_cube = set()
    for seed in range(100):
        inputs, config, wanted = random_case(space, seed)
        knobs = {**config.active, "variant": "cube", "density_cutoff": (0.005, 0.05)[seed % 3 == 0]}
        result = space.launch(space.plan(inputs, space.config(**knobs)), advice=False)
        assert (seed, result.status, result.findings) == (seed, "ok", ())
        assert_precise(result.outputs[0], wanted, inputs["a"].dtype)
        if uses_cube(result):
            on_cube |= {inputs["a"].dtype.name, inputs["op_a"], config["bucket_edges"]}
    assert on_cube == {"float16", "bfloat16", "float32", *"NTH", "nonzeros", "rows", "given"}


def test_a_config_for_the_cube_reaches_ops_and_falls_back_where_there_is_none(tmp_path):
    exported = json.loads((bundled.folder("results") / "spmm.json").read_text())
    (own := tmp_path / "own.json").write_text(json.dumps(exported | {"ranges": [], "knobs": {"variant": "cube"}}))
    a, b = scipy.sparse.csr_array(np.tri(40, dtype=np.float32)), np.ones((40, 3), np.float32)
    sizes = [wb.ops.Spmm(a, b, chip=chip, config=own).buffer_size() for chip in ("910B3", "950PR")]
    (plain := tmp_path / "plain.json").write_text(json.dumps(exported | {"ranges": [], "knobs": {}}))
    unchanged = [wb.ops.Spmm(a, b, chip=chip, config=plain).buffer_size() for chip in ("910B3", "950PR")]
    assert (sizes[0] == unchanged[0], sizes[1] == unchanged[1]) == (False, True)
    assert wb.Space.load("spmm").run("wide", variant="cube").status == "infeasible"
