import linecache
from functools import cache

import numpy as np
import pytest

import workbench as wb
from workbench.hosts.precision import mismatch

SPACE = wb.Space.load("graph_softmax")
NAMES = [workload.name for workload in SPACE.workloads]
CORES = 40


@cache
def bundled_run(workload, **knobs):
    return SPACE.evaluate(workload, SPACE.config(**knobs), advice=False)


def problems(run):
    return [str(finding) for finding in run.findings if finding.severity != "advice"]


def inputs_for(index):
    index = np.asarray(index, np.int32)
    return {"src": np.random.default_rng(0).uniform(-3, 3, (len(index), 8)).astype(np.float32), "index": index}


def checked_run(index, **knobs):
    inputs = inputs_for(index)
    run = SPACE.launch(SPACE.plan(inputs, SPACE.config(**knobs)), advice=False)
    assert (run.status, problems(run)) == ("ok", [])
    assert mismatch(SPACE.operator.precision(inputs), run.outputs[0], SPACE.operator.reference(inputs)) is None
    return run


def atomics(run):
    return run.breakdown.instructions.get("AtomicStore", 0)


def calls(run, code):
    """How many instructions the kernel's lines that hold `code` issued."""
    return sum(line.calls for line in run.breakdown.lines if code in linecache.getline(line.file, line.line))


def test_reference_on_a_worked_example():
    src = np.log([[1.0], [5.0], [3.0]]).repeat(8, axis=1) + 490
    expected = SPACE.operator.reference({"src": src, "index": np.array([7, 2, 7])})
    np.testing.assert_allclose(expected, np.array([[0.25], [1.0], [0.75]]).repeat(8, axis=1))


def test_the_reference_set_is_complete():
    edges = [workload["edges"] for workload in SPACE.workloads if workload["graph"] == "reference"]
    assert edges == [*range(1, 50_000, 1111), 50_000]


@pytest.mark.parametrize("variant", SPACE.knobs["variant"].values)
@pytest.mark.parametrize("workload", NAMES)
def test_every_workload_is_right_and_clean(workload, variant):
    run = SPACE.evaluate(workload, SPACE.config(variant=variant), advice=False)
    assert (run.status, problems(run)) == ("ok", [])


def test_unique_path_touches_neither_src_nor_the_tables():
    run = bundled_run("reference_50000")
    assert atomics(run) == 0
    assert run.breakdown.read_bytes < 50_000 * 32 / 2
    assert run.breakdown.written_bytes == 50_000 * 32 + CORES * 32


@pytest.mark.parametrize(("edges", "expected"), [(5119, 2 * 5119), (5120, 0)])
def test_unique_path_starts_at_the_cutoff(edges, expected):
    assert atomics(checked_run(np.arange(edges))) == expected


@pytest.mark.parametrize("tile_rows", [128, 50_000])
@pytest.mark.parametrize("row", [2, 64, 128, 149, 150, 5999], ids=lambda row: f"row{row}")
def test_order_test_sees_one_falling_index(row, tile_rows):
    """Inside a repeat, and across the end of a repeat, a tile, a core's 150 rows and the input."""
    index = np.arange(6000)
    index[row] = row - 2
    assert atomics(checked_run(index, tile_rows=tile_rows)) == 2 * 6000


def test_order_test_sees_a_pair_across_two_cores():
    index = np.arange(6000)
    index[150] = 149
    assert atomics(checked_run(index)) == 2 * 6000


def test_run_wise_path_cuts_each_phase_to_one_transfer_a_run():
    for variant, transfers_a_phase in {"baseline": 30_000, "optimised": 10_000}.items():
        run = bundled_run("even3_dense", variant=variant)
        assert atomics(run) == 2 * transfers_a_phase
        assert 0 < run.breakdown.instructions["Load"] - 2 * transfers_a_phase <= 7 * CORES  # the rest are bulk loads


def test_runs_of_mean_3_need_a_lower_threshold_on_every_core():
    """About half the shares average just under 3."""
    assert 30_000 < atomics(bundled_run("runs3_dense")) < 50_000
    assert atomics(bundled_run("runs3_dense", run_threshold=2, large_task_cutoff=1)) == pytest.approx(20_000, rel=0.02)


def test_sums_go_edge_by_edge_where_run_groups_fall():
    assert atomics(checked_run(np.arange(6000)[::-1] // 3)) == 2000 + 6000


def test_edge_wise_path_loads_and_stores_each_row_once():
    run = bundled_run("shuffled_dense")
    assert atomics(run) == 2 * 30_000
    assert calls(run, "DataCopy(dst, src[span.first") == CORES
    assert run.breakdown.written_bytes < (3 * 30_000 + 2 * 10_500) * 32  # two atomics and a result an edge; the fills


def test_a_share_whose_sample_alone_has_runs_goes_edge_wise():
    share = np.maximum(np.arange(150), 63)
    assert atomics(checked_run(np.concatenate([share + 150 * core for core in range(CORES)]))) == 2 * 6000


@pytest.mark.parametrize(
    ("edges", "knobs", "tile_rows", "scratch_bytes"),
    [
        (1, {}, 1, 4096),
        (30_001, {}, 751, 4096),
        (50_000, {}, 1250, 4096),
        (50_000, {"tile_rows": 256, "blocks": 8}, 256, 4096),
        (30_000, {"reduce_rows": 32, "broadcast_rows": 16}, 750, 512),
    ],
)
def test_ub_use_equals_the_formula(edges, knobs, tile_rows, scratch_bytes):
    run = checked_run(np.arange(edges) // 100, **knobs)
    lists_bytes = 4 * 32 * -(-tile_rows // 8)
    assert run.ub_bytes == 2 * 32 * tile_rows + lists_bytes + scratch_bytes + 64 + 32 * knobs.get("blocks", CORES)
    assert run.scratch_bytes == 0


def test_run_threshold_and_cutoff_reach_the_kernel():
    knobs = {"run_threshold": 2, "large_task_cutoff": 1}
    pairs, distinct = np.arange(4000) // 2, np.arange(4000)
    assert (atomics(checked_run(pairs)), atomics(checked_run(pairs, **knobs))) == (8000, 4000)
    assert (atomics(checked_run(distinct)), atomics(checked_run(distinct, **knobs))) == (8000, 0)


def test_sample_rows_reach_the_kernel():
    share = np.minimum(np.arange(200), 19)  # 20 runs, all but one among the first 19 rows
    index = np.concatenate([share + 20 * core for core in range(CORES)])
    assert (atomics(checked_run(index)), atomics(checked_run(index, sample_rows=16))) == (2 * 800, 2 * 8000)


def test_reduce_and_broadcast_rows_reach_the_kernel():
    index = np.arange(CORES * 256) // 256
    default, small = checked_run(index), checked_run(index, reduce_rows=32, broadcast_rows=16)
    for code, counts in {"Max(args...)": (2, 8), "Div(rows, rows": (4, 16)}.items():
        assert (calls(default, code), calls(small, code)) == tuple(CORES * count for count in counts)


@pytest.mark.parametrize("workload", ["runs8_dense", "shuffled_dense", "reference_50000"])
def test_a_share_of_many_tiles(workload):
    run = bundled_run(workload, tile_rows=128, blocks=8)
    assert (run.status, problems(run), len(run.breakdown.cores)) == ("ok", [], 8)


def test_baseline_loops_over_tiles():
    assert calls(checked_run(np.arange(20_000) % 999, variant="baseline", blocks=8), "Exp(values_") == 2 * 8


def test_the_host_refuses_a_tiling_above_the_budget():
    refused = bundled_run("reference_50000", ub_budget=0.5)
    assert refused.status == "infeasible"
    assert "105,536 B" in refused.findings[0].message
    assert bundled_run("reference_50000", blocks=24).status == "infeasible"
    assert bundled_run("reference_50000", blocks=24, ub_budget=1.0).status == "ok"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (inputs_for([]), "1 to 50,000 edges"),
        (inputs_for(np.zeros(50_001)), "1 to 50,000 edges"),
        (inputs_for([0, -1]), r"\[0, 1,500,000\)"),
        (inputs_for([0, 1_500_000]), r"\[0, 1,500,000\)"),
        ({"index": np.zeros(3, np.int32)}, "one for each row"),
        ({"index": np.zeros(2, np.int64)}, "int32"),
        ({"src": np.zeros((2, 4), np.float32)}, r"\[E, 8\]"),
        ({"src": np.zeros((2, 8))}, "float32"),
        ({"src": np.full((2, 8), 501, np.float32)}, r"\[-500, 500\]"),
        ({"src": np.full((2, 8), np.nan, np.float32)}, r"\[-500, 500\]"),
    ],
)
def test_input_outside_the_limits_is_refused(change, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        SPACE.plan(inputs_for([0, 0]) | change, SPACE.config())


@pytest.mark.parametrize("change", [{"graph": "ring"}, {"ids": "wide"}, {"edges": 10**12}, {"mean_run": 0}])
def test_a_bad_workload_is_refused(change):
    with pytest.raises(wb.WorkbenchError, match=next(iter(change))):
        SPACE.operator.inputs({"graph": "sorted", "edges": 10} | change, np.random.default_rng(0))


@pytest.mark.parametrize("workload", ["runs3_sparse", "power_law_dense", "crossing_sparse", "reference_1112"])
def test_segmented_needs_no_tables_for_sorted_indices(workload):
    run = bundled_run(workload, variant="segmented")
    assert atomics(run) == 0
    assert run.breakdown.written_bytes == run.outputs[0].nbytes + len(run.breakdown.cores) * 160


def test_segmented_does_not_read_src_for_distinct_sorted_indices():
    assert calls(bundled_run("reference_50000", variant="segmented"), "DataCopy(dst, src[span.first") == 0


@pytest.mark.parametrize("row", [2, 149, 150, 5999], ids=lambda row: f"row{row}")
def test_segmented_sees_one_falling_index(row):
    index = np.arange(6000)
    index[row] = row - 2
    assert atomics(checked_run(index, variant="segmented")) == 2 * 6000


def test_segmented_folds_runs_in_any_order():
    assert atomics(checked_run(np.arange(6000) // 3 % 2, variant="segmented")) == 2 * 2000


def test_segmented_knobs_reach_the_kernel():
    short, long, unsorted = np.arange(6400) // 8, np.arange(6400) // 16, np.arange(6400) % 999
    for index, code, counts in [
        (short, "Select(spare[back]", (8, 2)),
        (long, "Select(spare[back]", (8, 0)),
        (unsorted, "Exp(part", (5, 10)),
    ]:
        default = checked_run(index, variant="segmented")
        changed = checked_run(index, variant="segmented", scan_steps=1, scan_run_rows=16, pipeline_rows=16)
        assert (calls(default, code), calls(changed, code)) == tuple(CORES * count for count in counts)


@pytest.mark.parametrize(("least_share", "blocks"), [(32, 32), (256, 4)])
def test_segmented_launches_fewer_blocks_for_a_small_graph(least_share, blocks):
    run = checked_run(np.arange(1000) // 3, variant="segmented", least_share=least_share)
    assert len(run.breakdown.cores) == blocks


def test_the_host_counts_the_ub_that_segmented_declares():
    declared_bytes = bundled_run("reference_50000", variant="segmented").ub_bytes
    cramped = wb.Space.load("graph_softmax", chip=wb.chip("910B3", ub_bytes_with_select=declared_bytes - 1))
    refused = cramped.run("reference_50000", variant="segmented")
    assert refused.status == "infeasible"
    assert f"needs {declared_bytes:,} B" in refused.findings[0].message


def test_segmented_repeats_to_the_bit_on_sorted_indices():
    config = SPACE.config(variant="segmented")
    first, second = (SPACE.evaluate("crossing_dense", config, advice=False, schedule_seed=seed) for seed in (0, 7))
    np.testing.assert_array_equal(first.outputs[0], second.outputs[0])
