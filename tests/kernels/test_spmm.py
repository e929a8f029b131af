import itertools

import ml_dtypes
import numpy as np
import pytest
import scipy.io
import scipy.sparse

import workbench as wb
from workbench import bundled

DTYPES = [np.float32, np.float16, ml_dtypes.bfloat16, np.complex64, np.int8]
PATTERNS = ["uniform", "power_law", "banded", "giant_row", "mostly_empty"]
# rtol, atol and the limit on any one element, by type.
RULES = {"float16": (2**-9, 2**-9, 0.1), "bfloat16": (2**-6, 2**-6, 1), "int8": (0, 0, 0)}


@pytest.fixture(scope="module")
def space():
    return wb.Space.load("spmm")


def values(rng, shape, dtype):
    if np.issubdtype(dtype, np.integer):
        return rng.integers(-128, 128, shape).astype(dtype)
    return (rng.uniform(-1, 1, shape) + (1j * rng.uniform(-1, 1, shape) if dtype is np.complex64 else 0)).astype(dtype)


def laid_out(rng, array):
    """The same matrix in a random layout: either order, with or without a gap after each line, or oddly strided."""
    order, gap, step = rng.choice(["C", "F"]), rng.choice([0, 3]), rng.choice([1, 1, 1, 2])
    holder = np.zeros([step * size + gap for size in array.shape], array.dtype, order)
    view = holder[: step * array.shape[0] : step, : step * array.shape[1] : step]
    view[...] = array
    return view


def applied(op, matrix):
    return {"N": matrix, "T": matrix.T, "H": matrix.conj().T}[op]


def random_case(space, seed):
    """Inputs, a config, and the result by SciPy in double precision."""
    rng = np.random.default_rng(seed)
    dtype, base = DTYPES[seed % 5], seed // 5 % 2
    of_vector = {
        name: knob for name, knob in space.knobs.items() if name not in ("variant", "density_cutoff", "threads_per_row")
    }
    knobs = {name: knob.values[rng.integers(len(knob.values))] for name, knob in of_vector.items()}
    knobs |= {"algorithm": space.knobs["algorithm"].values[seed // 10 % 4], "blocks": space.knobs["blocks"].values[-1]}
    op_a, op_b = rng.choice(list("NTH"), 2)
    if knobs["algorithm"] == "ALG3":
        op_a, op_b = "N", rng.choice(list("NT"))
    rows, inner, columns = rng.choice([1, 7, 70, 300]), rng.choice([1, 9, 130]), rng.choice([1, 1, 5, 32, 67, 300])
    shape = (rows, inner) if op_a == "N" else (inner, rows)
    lengths = rng.choice([0, 0, 1, 2, 3, 11], shape[0]) * (seed % 13 != 0)
    lengths[0] += rng.choice([0, 200, 1100]) * (seed % 13 != 0)
    offsets, indices = np.r_[0, np.cumsum(lengths)], rng.integers(0, shape[1], lengths.sum())  # unsorted, repeated
    data, b = (
        values(rng, len(indices), dtype),
        values(rng, (inner, columns) if op_b == "N" else (columns, inner), dtype),
    )

    scalars = {np.int8: [1, -3, 0], np.complex64: [1, 0.5 - 2j, 0]}.get(dtype, [1, -0.75, 0])
    alpha, beta = scalars[rng.integers(2)], scalars[rng.integers(3)]
    addend_shape = [(rows, columns), (rows, columns), (1, columns), (rows, 1)][rng.integers(4)]
    addend = values(rng, addend_shape, np.int32 if dtype is np.int8 else dtype)
    wide = complex if dtype is np.complex64 else float
    matrix = scipy.sparse.csr_array((data.astype(wide), indices, offsets), shape)
    wanted = alpha * (applied(op_a, matrix) @ applied(op_b, b.astype(wide))) + beta * addend.astype(wide)
    if beta == 0 and dtype is not np.int8:
        addend[...] = np.nan

    inputs = {"a": wb.ops.Csr(offsets + base, indices + base, data, shape, base), "op_a": op_a, "op_b": op_b}
    inputs |= {"b": wb.ops.Dense.of(laid_out(rng, b)), "input": laid_out(rng, addend), "alpha": alpha, "beta": beta}
    inputs["out_order"] = rng.choice(["row", "row", "column"])
    return inputs, space.config(**knobs), wanted.T if inputs["out_order"] == "column" else wanted


def assert_precise(result, wanted, dtype):
    rtol, atol, limit = RULES.get(dtype.name, (2**-10, 2**-16, 0.01))
    for part in (np.real, np.imag):
        error = abs(part(result.astype(wanted.dtype)) - part(wanted))
        assert np.mean(error <= atol + rtol * abs(part(wanted))) >= 0.99
        assert (error <= np.maximum(limit, rtol * abs(part(wanted)))).all()


@pytest.mark.slow
@pytest.mark.parametrize("kind", range(5), ids=[np.dtype(dtype).name for dtype in DTYPES])
def test_240_seeded_cases_meet_the_precision_rule(space, kind):
    for seed in range(kind, 240, 5):
        inputs, config, wanted = random_case(space, seed)
        run = space.launch(space.plan(inputs, config), advice=False)
        assert (seed, run.status, run.findings) == (seed, "ok", ())
        assert_precise(run.outputs[0], wanted, inputs["a"].dtype)
        rule, reference = space.operator.precision(inputs), space.operator.reference(inputs)
        assert wb.precision.mismatch(rule, run.outputs[0], reference) is None


def test_the_operators_rule_can_fail(space):
    rule = space.operator.precision({"a": wb.ops.Csr([0], [], np.float32([]), (0, 1))})
    right = np.ones((100, 10))
    assert rule.check(np.float32(right + 2**-11), right) is None
    assert "over 1%" in rule.check(np.float32(right + 0.005 * (np.arange(100) < 2)[:, None]), right)
    assert "[99, 9]" in rule.check(np.float32(right + 0.02 * (np.arange(1000) == 999).reshape(100, 10)), right)


@pytest.mark.parametrize(("pattern", "chip"), list(zip(PATTERNS, itertools.cycle(["910B3", "950PR"]))))
def test_results_repeat_to_the_bit_in_any_order_of_cores(pattern, chip):
    space = wb.Space.load("spmm", chip)
    workload = wb.Workload(pattern, {"pattern": pattern, "rows": 500, "nnz": 5000, "columns": 40, "beta": 1})
    runs = [
        space.evaluate(workload, space.config(long_row_cutoff=64), schedule_seed=seed, advice=False)
        for seed in range(3)
    ]
    assert {(run.status, run.findings, run.outputs[0].tobytes()) for run in runs} == {
        ("ok", (), runs[0].outputs[0].tobytes())
    }


def test_the_tuned_config_balances_a_power_law_matrix(space):
    knobs = wb.TunedConfig.load(bundled.folder("results") / "spmm.json").knobs
    others = {name: value for name, value in knobs.items() if name != "long_row_cutoff"}
    tuned = space.run("power_law", **knobs)
    plain = space.run("power_law", **{**others, "bucket_edges": "given", "buckets_per_core": 1})
    assert plain.latency_us >= 1.5 * tuned.latency_us
    busy_us = [max(core.busy_us.values()) for core in tuned.breakdown.cores]
    assert max(busy_us) <= 1.1 * np.mean(busy_us)


def test_a_giant_row_stalls_one_core_only_without_a_cutoff(space):
    assert space.run("giant_row").latency_us > 5 * space.run("giant_row", algorithm="ALG3").latency_us


def test_the_tile_is_the_widest_that_fits_the_budget(space):
    workload = wb.Workload("wide", {"rows": 8, "nnz": 20, "columns": 40_000})
    for dtype in ("float32", "float16", "complex64", "int8"):
        run = space.evaluate(wb.Workload(dtype, {**workload, "dtype": dtype}), space.config(), advice=False)
        assert 0.9 < run.ub_bytes / (0.8 * space.chip.ub_bytes) <= 1


def test_a_workload_can_be_the_users_own_file(space, tmp_path):
    matrix = scipy.sparse.random_array((60, 45), density=0.1, format="coo", rng=0)
    scipy.io.mmwrite(tmp_path / "m.mtx", matrix)
    scipy.sparse.save_npz(tmp_path / "m.npz", matrix.tocsc())
    for name in ("m.mtx", "m.npz"):
        workload = wb.Workload("own", {"matrix": str(tmp_path / name), "columns": 9})
        inputs = space.operator.inputs(workload, np.random.default_rng(0))
        result = space.launch(space.plan(inputs, space.config())).outputs[0]
        np.testing.assert_allclose(result, matrix @ inputs["b"].array, atol=1e-5)
    (tmp_path / "bad.mtx").write_text("1 2 3\n")
    with pytest.raises(wb.WorkbenchError, match=r"Cannot read .*bad\.mtx"):
        space.run(wb.Workload("bad", {"matrix": str(tmp_path / "bad.mtx"), "columns": 9}))


@pytest.mark.parametrize(
    ("entry", "parameters", "message"),
    [
        ("1 1 1,5", {}, "line 4 has a ','"),
        ("1 1 1.5D+03", {}, "line 4 has a 'D'"),
        ("1 1 1000.5", {"dtype": "int8"}, "holds 1000.5"),
        ("1 1 1e6", {"dtype": "float16"}, "float16 cannot"),
        ("1 1 2 ", {"order": "diagonal"}, "not 'diagonal'"),
        ("1 1 2 ", {"sample_rows": 0}, "at least 1"),
    ],
)
def test_what_would_be_misread_is_refused(space, tmp_path, entry, parameters, message):
    (tmp_path / "m.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n% made, by hand\n2 2 1\n{entry}")
    with pytest.raises(wb.WorkbenchError, match=message):
        space.run(wb.Workload(entry, {"matrix": str(tmp_path / "m.mtx"), "columns": 9, **parameters}))


def test_alg1_favours_column_major_and_is_its_default():
    # A slower L2, so that the gathers bound the run. On the bundled profile they hide behind the scalar work.
    space = wb.Space.load("spmm", wb.chip("910B3", core_l2_gb_s=30))
    workload = wb.Workload("columns", {"rows": 1000, "nnz": 30000, "columns": 500, "order": "Column"})
    latency_us = {name: space.run(workload, algorithm=name).latency_us for name in ("DEFAULT", "ALG1", "ALG2")}
    assert latency_us["DEFAULT"] == latency_us["ALG1"] < 0.95 * latency_us["ALG2"]


def test_a_row_sample_keeps_the_mix_of_lengths(space):
    whole = {"pattern": "power_law", "rows": 4000, "nnz": 40000, "columns": 4}
    full, sample = (
        space.operator.inputs(wb.Workload("w", parameters), np.random.default_rng(0))["a"]
        for parameters in (whole, {**whole, "sample_rows": 400})
    )
    assert sample.shape == (400, 4000)
    quantiles = [np.quantile(np.diff(a.row_offsets), [0.1, 0.5, 0.9]) for a in (full, sample)]
    np.testing.assert_allclose(*quantiles, atol=1)
