"""The Matmul object against NumPy, as a server and on cube cores alone. Every sum is exact."""

from pathlib import Path

import numpy as np
import pytest

import workbench as wb

SOURCE = Path(__file__).with_name("object.cpp")
ALL, BY_BLOCKS, THROUGH_UB, LATER, NEVER_WAITS, NO_REPLY = range(6)
SERVER, CUBE_ONLY = {"CONFIG": "CFG_NORM"}, {"CONFIG": "CFG_MDL", "ASCENDC_CUBE_ONLY": 1}
TILING = {"baseM": 32, "baseN": 64, "baseK": 32, "depthA1": 4, "depthB1": 4, "stepKa": 2, "stepKb": 2}
TILING |= {"stepM": 1, "stepN": 1, "dbL0A": 2, "dbL0B": 2, "dbL0C": 2}


def multiply(
    defines, shape=(161, 150, 200), types=(np.float16, np.float32, np.float32), tiling=(), chip="910B3", **options
):
    """The run, and the product with its bias. `types` are those of the inputs, the bias and C."""
    (m, n, k), random = shape, np.random.default_rng(0)
    a, b, bias = (random.integers(-4, 4, size) for size in ((m, k), (k, n), n))
    options = dict.fromkeys(("transposeA", "transposeB", "hasBias", "hasScales", "atomic", "way"), 0) | options
    right = b.T if options["transposeB"] else b
    if defines.get("FORMAT") == "NZ":
        right = right.reshape(len(right), -1, 32 // np.dtype(types[0]).itemsize).swapaxes(0, 1)
    sizes = {"M": m, "N": n, "Ka": k, "Kb": k, "singleCoreM": 80, "singleCoreN": n, "singleCoreK": k}
    run = wb.Kernel(SOURCE, defines=defines).run(
        np.ascontiguousarray(a.T if options["transposeA"] else a, types[0]),
        np.ascontiguousarray(right, types[0]),
        bias.astype(types[1]),
        np.float32(2.0 ** -(np.arange(n) % 3)).view(np.uint32).astype(np.uint64),
        wb.InOut(np.ones((m, n), types[2])),
        wb.Tiling("Options", cube=wb.Tiling("TCubeTiling", **sizes, **TILING | dict(tiling)), **options),
        blocks=3 if "ASCENDC_CUBE_ONLY" in defines else 2,
        chip=chip,
    )
    return run, a @ b + bias * options["hasBias"]


def faults(run):
    return [item for item in run.findings if item.severity != "advice" and item.kind != "tiling_field_unset"]


def check(run, expected):
    assert [str(item) for item in faults(run)] == []
    np.testing.assert_array_equal(run.outputs[0], expected)


def line_of(comment):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(f"// {comment}"))


each_mode = pytest.mark.parametrize("defines", [SERVER, CUBE_ONLY], ids=["server", "cube only"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("defines", "types"),
    [
        (SERVER, (np.float16, np.float32, np.float32)),
        (CUBE_ONLY, (np.float32, np.float32, np.float32)),
        (CUBE_ONLY, (np.int8, np.int32, np.int32)),
    ],
)
def test_on_the_950(defines, types):
    for a, b in np.ndindex(2, 2):
        check(*multiply(defines, types=types, transposeA=a, transposeB=b, hasBias=1, chip="950PR"))


@each_mode
@pytest.mark.parametrize(("a", "b"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_every_way_of_storing_the_inputs(defines, a, b):
    check(*multiply(defines, transposeA=a, transposeB=b, hasBias=1))


@each_mode
@pytest.mark.parametrize(
    "tiling",
    [
        {"depthA1": 1, "depthB1": 1, "stepKa": 1, "stepKb": 1, "dbL0A": 1, "dbL0C": 1},
        {"depthA1": 14, "stepKa": 7, "stepM": 2, "depthB1": 28, "stepKb": 7, "stepN": 2},
        {"depthA1": 14, "stepKa": 7, "stepM": 2, "iterateOrder": 1},
    ],
)
@pytest.mark.parametrize("way", [ALL, BY_BLOCKS])
def test_every_depth_and_order(defines, tiling, way):
    check(*multiply(defines, tiling=tiling, way=way))


@each_mode
def test_an_input_that_fits_l1_is_loaded_once(defines):
    tilings = ({"iterateOrder": 1, "depthA1": depth, "stepKa": depth} for depth in (1, 7))
    thrice, once = (multiply(defines, tiling=tiling)[0].breakdown.read_bytes for tiling in tilings)
    assert thrice - once == 2 * 161 * 200 * 2


def test_atomic_output_adds_to_c():
    run, expected = multiply(SERVER, atomic=1)
    check(run, expected + 1)


def test_blocks_reach_ub_through_the_workspace():
    check(*multiply(SERVER, (161, 64, 200), way=THROUGH_UB, hasBias=1))


def test_reading_c_needs_the_wait_and_the_wait_needs_a_reply():
    check(*multiply(SERVER, way=LATER))
    (race,) = faults(multiply(SERVER, way=NEVER_WAITS)[0])
    assert (race.kind, {race.line, race.other_line}) == ("core_race", {line_of("asks"), line_of("reads")})
    (hang,) = faults(multiply(SERVER, way=NO_REPLY)[0])
    assert (hang.kind, hang.line) == ("barrier_deadlock", line_of("waits"))


@pytest.mark.parametrize(
    ("tiling", "kind", "words"),
    [
        ({"baseM": 40}, "parameter_range", "multiples of 16"),
        ({"depthA1": 3}, "parameter_range", "depthA1 must be stepM * stepKa"),
        ({"stepM": 2}, "parameter_range", "stepM must be 1 unless"),
        ({"baseM": 128, "baseN": 256}, "cube_overflow", "262144 B of L0C"),
        ({"depthA1": 400, "stepKa": 200}, "cube_overflow", "B of L1"),
    ],
)
def test_an_illegal_tiling_is_named(tiling, kind, words):
    first = faults(multiply(CUBE_ONLY, tiling=tiling)[0])[0]
    assert (first.kind, words in first.message, first.file) == (kind, True, str(SOURCE)), first


@pytest.mark.slow
@pytest.mark.parametrize("types", [(np.float32,) * 3, (np.int8, np.int32, np.int32), (np.float16,) * 3])
def test_other_types(types):
    for a, b in [(0, 0), (1, 1)]:
        check(*multiply(CUBE_ONLY, (161, 140, 168), types, transposeA=a, transposeB=b, hasBias=1))


@pytest.mark.slow
def test_nz_weights_and_a_scale_for_each_column():
    for transposed in (0, 1):
        types = (np.int8, np.int32, np.float16)
        run, sums = multiply(SERVER | {"FORMAT": "NZ"}, (161, 160, 192), types, transposeB=transposed, hasScales=1)
        check(run, sums * 2.0 ** -(np.arange(160) % 3))
