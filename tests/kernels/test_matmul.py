"""The bundled matrix product, against NumPy."""

import itertools

import numpy as np
import pytest

import workbench as wb


@pytest.fixture(scope="module")
def space():
    return wb.Space.load("matmul")


def run(space, knobs=(), **parameters):
    result = space.evaluate(wb.Workload("case", parameters), space.config(**dict(knobs)), advice=False)
    assert (result.status, result.findings) == ("ok", ()), (parameters, knobs)
    return result


def legal_configs(space, rng):
    while True:
        knobs = {name: knob.values[rng.integers(len(knob.values))] for name, knob in space.knobs.items()}
        if space.grid.is_legal(space.config(**knobs)):
            yield knobs


@pytest.mark.parametrize("dtype", ["float16", "float32", pytest.param("bfloat16", marks=pytest.mark.slow)])
def test_any_config_is_right_on_ragged_shapes_in_every_layout(space, dtype):
    rng = np.random.default_rng(0)
    configs = legal_configs(space, rng)
    shapes = [(1, 1, 1), (1, 70, 264), (300, 1, 9), (17, 24, 40), (270, 263, 520), (97, 290, 135)]
    for (m, n, k), turns_a, turns_b in itertools.product(shapes, (False, True), (False, True)):
        run(space, next(configs), m=m, n=n, k=k, dtype=dtype, transpose_a=turns_a, transpose_b=turns_b)


@pytest.mark.parametrize("swizzle", [1, 3, 8])
def test_cores_that_take_many_tiles_of_a_batch_cover_each_once(space, swizzle):
    knobs = {"tile_m": 32, "tile_n": 32, "l1_k": 64, "swizzle": swizzle, "l1_buffers": 3, "shuffle_k": True}
    result = run(space, knobs, batch=3, m=220, n=130, k=150)
    assert result.breakdown.written_bytes == result.outputs[0].nbytes


def test_rows_too_far_apart_for_one_copy_are_copied_one_by_one(space):
    run(space, m=3, n=2, k=65_540, transpose_b=True)


def test_the_constraints_count_the_bytes_that_the_kernel_declares(space):
    for dtype in ("float16", "float32"):
        memories = run(space, m=128, n=256, k=256, dtype=dtype).memories
        used = {name: memories[name].declared_bytes >> 10 for name in ("L1", "L0A", "L0B", "L0C")}
        assert used == {"L1": 384, "L0A": 32, "L0B": 64, "L0C": 128}
    assert space.run("ragged", tile_m=256).status == "infeasible"


@pytest.mark.parametrize(("dtype", "each_cycle"), [("float16", 4096), ("float32", 1024)])
def test_the_lower_bound_of_a_large_product_is_its_multiply_adds(space, dtype, each_cycle):
    chip, side = space.chip, 2048
    square = np.zeros((side, side), dtype)
    result = space.launch(space.plan({"a": square, "b": square}, space.config()), values=False, advice=False)
    multiplying_us = side**3 / each_cycle * chip.mmad_fractal_cycles / chip.cube_cores / chip.clock_mhz
    assert result.lower_bound_us == pytest.approx(chip.launch_ns / 1e3 + multiplying_us)
    assert result.lower_bound_us < result.latency_us
    assert result.bound == "cube" or dtype == "float16"


@pytest.mark.parametrize("knobs", [{"l1_buffers": 1}, {"l0_buffers": 1}, {"unit_flag": False}])
def test_each_kind_of_overlap_saves_time(space, knobs):
    shape, few = {"m": 1024, "n": 768, "k": 512}, {"blocks": 10}
    assert run(space, few | knobs, **shape).latency_us > run(space, few, **shape).latency_us


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (np.ones((2, 3)), np.ones((3, 2)), "one type, of float16"),
        (np.ones((2, 3), "f2"), np.ones((3, 2), "f4"), "float16 and float32"),
        (np.ones((2, 3), "f2"), np.ones((2, 3), "f2"), r"op\(a\) is 2x3, and op\(b\) 2x3"),
        (np.ones((2, 0), "f2"), np.ones((0, 3), "f2"), "sizes from 1"),
        (np.ones((2, 2, 3), "f2"), np.ones((3, 3, 2), "f2"), "batches must be equal"),
    ],
)
def test_bad_operands_are_refused(space, a, b, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        space.plan({"a": a, "b": b}, space.config())


def test_a_chip_whose_cube_is_not_simulated_is_refused_by_its_family():
    with pytest.raises(wb.WorkbenchError, match="matmul runs on A2, A3 chips"):
        wb.Space.load("matmul", "950PR")
