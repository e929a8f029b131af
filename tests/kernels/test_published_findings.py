"""What ascend-rs measured on real cards, in direction. docs/operators.md lists the findings."""

from dataclasses import replace

import numpy as np
import pytest

import workbench as wb

SOFTMAX_310P = wb.Space.load("softmax", "310P")
SOFTMAX_910B2 = wb.Space.load("softmax", "910B2")
ACTIVATIONS_310P = wb.Space.load("activations", "310P")
SIGMOID = ACTIVATIONS_310P.workload("sigmoid_small")
SYNC_STYLES = ("queues", "barriers", "flags")


def passed(space, workload, **knobs):
    run = space.evaluate(workload, space.config(**knobs), advice=False)
    assert run.status == "ok", run.findings
    return run


def matrix(rows, columns):
    return wb.Workload("matrix", {"rows": rows, "columns": columns})


def test_vector_softmax_beats_scalar_by_more_on_longer_rows():
    gains = [
        passed(SOFTMAX_310P, name, variant="scalar").latency_us
        / passed(SOFTMAX_310P, name, variant="vector").latency_us
        for name in ("1x256", "1x1024", "1x4096", "1x16384")
    ]
    assert 1 < gains[0] < gains[1] < gains[2] < gains[3]


@pytest.mark.parametrize("name", ["1x256", "1x16384"])
def test_queues_and_barriers_tie_on_one_row(name):
    queues, barriers = (passed(SOFTMAX_310P, name, variant="vector", sync=sync) for sync in ("queues", "barriers"))
    assert queues.latency_us == pytest.approx(barriers.latency_us, rel=0.05)


@pytest.mark.parametrize("variant", ["scalar", "vector", "tiled", "prefetch"])
def test_softmax_sync_styles_agree_bit_for_bit(variant):
    knobs = {"variant": variant, "blocks": 1, "tile_rows": 3}
    assert len({passed(SOFTMAX_310P, "16x256", sync=sync, **knobs).outputs[0].tobytes() for sync in SYNC_STYLES}) == 1


@pytest.mark.parametrize("function", ["relu", "sigmoid", "tanh", "add"])
def test_activation_sync_styles_agree_bit_for_bit(function):
    workload = wb.Workload("tiles", {"function": function, "size": 5000})
    runs = [passed(ACTIVATIONS_310P, workload, sync=sync, blocks=1) for sync in SYNC_STYLES]
    assert len({run.outputs[0].tobytes() for run in runs}) == 1


def test_reciprocal_is_the_faster_and_the_tolerance_decides():
    def run(tolerance, divide):
        workload = replace(SIGMOID, parameters={**SIGMOID, "tolerance": tolerance})
        return ACTIVATIONS_310P.run(workload, divide=divide)

    assert [run(limit, "reciprocal").status for limit in (3e-3, 5e-4, 1e-5)] == ["ok", "wrong_result", "wrong_result"]
    assert run(1e-5, "div").status == "ok"  # with the same Exp
    assert run(3e-3, "reciprocal").latency_us < run(3e-3, "div").latency_us


def test_chained_in_place_calls_race_without_auto_sync():
    (launch,) = ACTIVATIONS_310P.plan({"function": "sigmoid", "x": np.ones(256, np.float32)}, ACTIVATIONS_310P.config())
    source = ACTIVATIONS_310P.operator_file.with_name("activations.cpp")
    run = wb.Kernel(source, auto_sync=False).run(*launch.args, chip="310P")
    assert run.status == "race"
    assert source.read_text().splitlines()[run.findings[0].line - 1].strip().startswith("Exp(out, out")


@pytest.mark.parametrize(("tile", "row"), [("16x256", "1x4096"), ("16x512", "1x8192")])
def test_a_tile_of_rows_beats_the_vector_variant_on_one_long_row(tile, row):
    tiled = passed(SOFTMAX_910B2, tile, variant="tiled", blocks=1)
    assert tiled.latency_us < passed(SOFTMAX_910B2, row, variant="vector", blocks=1).latency_us


def test_prefetching_the_second_tile_pays():
    knobs = {"blocks": 1, "tile_rows": 1, "sync": "flags"}
    one = passed(SOFTMAX_910B2, matrix(1, 1024), variant="tiled", **knobs).latency_us
    in_turn = passed(SOFTMAX_910B2, matrix(2, 1024), variant="tiled", buffers=1, **knobs).latency_us
    prefetched = passed(SOFTMAX_910B2, matrix(2, 1024), variant="prefetch", **knobs).latency_us
    assert one < prefetched < in_turn < 2 * one
