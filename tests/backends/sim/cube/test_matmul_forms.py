"""The Matmul object's rarer forms against NumPy. Every sum is exact."""

import re
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from tests.backends.sim.cube.test_matmul_object import TILING, check, faults

ON_CUBE, SERVED = (Path(__file__).with_name(f"object_{name}.cpp") for name in ("on_cube", "served"))
pytestmark = pytest.mark.slow


def numbers(*shape):
    return np.random.default_rng(shape).integers(-4, 4, shape).astype(np.float16)


def product(a, b):
    return a.astype(np.float32) @ b.astype(np.float32)


def layouts(**axes):
    names = {"A": ["B", "S", "N", "G", "D"], "B": ["B", "S", "N", "G", "D"], "C": ["B", "S1", "N", "G", "S2"]}
    return {f"{one}LayoutInfo{name}": size for one in axes for name, size in zip(names[one], axes[one], strict=True)}


def launch(source, form, a, b, c, shape, extra=None, tiling=(), blocks=1, **options):
    """`c` is what C holds at first, or its shape."""
    m, n, k = shape
    sizes = {"M": m, "N": n, "Ka": k, "Kb": k, "singleCoreM": m, "singleCoreN": n, "singleCoreK": k}
    # Every launch gives the same fields, so that one build serves them all.
    sizes |= layouts(A=[0] * 5, B=[0] * 5, C=[0] * 5) | {"iterateOrder": 0}
    options = {"transposeB": 0, "hasBias": 0, "batchA": 1, "batchB": 1} | options
    options["form"] = re.findall(r"^ +FORM\((\w+)\)", source.read_text(), re.MULTILINE).index(form)
    return wb.Kernel(source).run(
        np.ascontiguousarray(a),
        np.ascontiguousarray(b),
        np.zeros(8, np.float32) if extra is None else extra,
        wb.InOut(np.zeros(c, np.float32) if isinstance(c, tuple) else c),
        wb.Tiling("Options", cube=wb.Tiling("TCubeTiling", **sizes | TILING | dict(tiling)), **options),
        blocks=blocks,
    )


def plain(form, m=100, n=150, k=200, **more):
    a, b, bias = numbers(m, k), numbers(k, n), np.float32(numbers(n))
    return launch(ON_CUBE, form, a, b, more.pop("c", (m, n)), (m, n, k), bias, hasBias=1, **more), product(a, b) + bias


def in_strips(matrix, width):
    return matrix.reshape(len(matrix), -1, width).swapaxes(0, 1)


@pytest.mark.parametrize("form", ["mdl", "special", "basic", "outer", "three_by_three"])
def test_other_configs(form):
    check(*plain(form))


@pytest.mark.parametrize("kept", [0, 1, 3, 7])
def test_norm_keeps_as_many_blocks_as_its_depth_allows(kept):
    depths = (2, 7 if kept == 7 else kept + 2)
    runs = [plain("norm", 32, 192, 224, tiling={"iterateOrder": 1, "depthA1": depth}) for depth in depths]
    check(*runs[1])
    assert runs[0][0].breakdown.read_bytes - runs[1][0].breakdown.read_bytes == 2 * kept * 32 * 32 * 2


def test_a_preload_reads_no_more_and_changes_the_schedule():
    tiling = {"stepKa": 7, "depthA1": 14, "stepKb": 1, "depthB1": 2, "iterateOrder": 1}
    (early, expected), (late, _) = (plain(form, tiling=tiling) for form in ("preload", "mdl"))
    check(early, expected)
    assert early.breakdown.read_bytes == late.breakdown.read_bytes
    assert early.latency_us != late.latency_us


def test_cores_that_start_at_different_steps_of_k_agree():
    run, expected = plain("staggered", blocks=3)
    assert {one.kind for one in faults(run)} <= {"repeated_store"}  # All three write the whole of C.
    np.testing.assert_array_equal(run.outputs[0], expected)


def test_uneven_packets_of_k_are_a_warning():
    run, expected = plain("mdl", k=160, tiling={"stepKb": 1, "depthB1": 2})
    assert [(one.severity, "one must divide the other" in one.message) for one in faults(run)] == [("warning", True)]
    np.testing.assert_array_equal(run.outputs[0], expected)


def test_a_constant_tiling_needs_no_other_and_reuses_l0():
    (constant, expected), (by_shapes, _) = (plain(form, 32, 512, 64) for form in ("constant", "by_shapes"))
    check(constant, expected)
    check(by_shapes, expected)
    assert constant.breakdown.busy_us["MTE1"] < by_shapes.breakdown.busy_us["MTE1"]


def test_callbacks_move_all_three_matrices():
    a, b = numbers(70, 72), numbers(64, 100)
    run = launch(ON_CUBE, "callbacks", a, np.roll(b, 32, axis=0), (70, 100), (70, 100, 64))
    check(run, np.maximum(product(a[:, :64], b), 0))


@pytest.mark.parametrize(("form", "is_kept"), [("upper", np.less_equal), ("lower", np.greater_equal)])
def test_a_triangle_leaves_the_other_blocks_alone(form, is_kept):
    run, expected = plain(form, c=np.full((100, 150), 7, np.float32))
    check(run, np.where(is_kept(np.arange(100)[:, None] // 32, np.arange(150) // 64), expected, 7))


def test_a_vector_times_a_matrix():
    check(*plain("vector", m=1))


def test_aligned_rows_of_c():
    run, expected = plain("aligned", c=(100, 152))
    check(run, np.pad(expected, ((0, 0), (0, 2))))


@pytest.mark.parametrize(("form", "width"), [("nz", 16), ("split", 8)])
def test_c_in_strips(form, width):
    run, expected = plain(form, 96, 144, c=(144 // width, 96, width))
    check(run, in_strips(expected, width))


def nibbles(matrix):
    whole = matrix.astype(np.int8).view(np.uint8) & 15
    return whole[..., ::2] | whole[..., 1::2] << 4


@pytest.mark.parametrize("transposed", [0, 1])
def test_int4(transposed):
    a, b, bias, shape = numbers(50, 320), numbers(320, 192), np.int32(numbers(192)), (50, 192, 320)
    stored, more = b.T if transposed else b, {"tiling": {"baseK": 128, "baseN": 128}, "transposeB": transposed}
    run = launch(
        ON_CUBE, "int4", nibbles(a), nibbles(stored), np.zeros(shape[:2], np.int32), shape, bias, hasBias=1, **more
    )
    check(run, product(a, b) + bias)
    strips = nibbles(in_strips(stored, 64))
    check(
        launch(ON_CUBE, "int4_nz", nibbles(a), strips, np.zeros(shape[:2], np.float16), shape, **more),
        product(a, b) / 2,
    )


def test_a_sparse_b():
    m, n, k = shape = 40, 96, 320
    a, kept, random = np.int8(numbers(m, k)), np.int8(numbers(n, k // 4, 2)), np.random.default_rng(0)
    places = np.sort(random.random((n, k // 4, 4)).argsort()[..., :2])
    b = np.zeros((n, k // 4, 4))
    np.put_along_axis(b, places, kept, axis=2)
    index = ((places - [0, 1]).reshape(n, -1, 4) << [0, 2, 4, 6]).sum(2).astype(np.uint8)
    strips, c = np.ascontiguousarray(in_strips(index, 8)), np.zeros((m, n), np.int32)
    run = launch(ON_CUBE, "sparse", a, kept, c, shape, strips, {"baseK": 64}, transposeB=1)
    check(run, product(a, b.reshape(n, k).T))


@pytest.mark.parametrize(("count_a", "count_b"), [(4, 4), (2, 4), (4, 1)])
def test_a_plain_batch_broadcasts_and_has_a_bias_for_each(count_a, count_b):
    a, b, bias = numbers(count_a, 40, 50), numbers(count_b, 50, 70), np.float32(numbers(4, 1, 70))
    run = launch(ON_CUBE, "NORMAL", a, b, (4, 40, 70), (40, 70, 50), bias, hasBias=1, batchA=count_a, batchB=count_b)
    check(run, product(a.repeat(4 // count_a, 0), b.repeat(4 // count_b, 0)) + bias)


@pytest.mark.parametrize(("b_groups", "c_groups"), [(3, 3), (1, 3), (3, 1)])
def test_heads_side_by_side_broadcast_and_are_summed_along_g(b_groups, c_groups):
    a, b = numbers(1, 40, 2, 3, 48), numbers(1, 70, 2, b_groups, 48)
    tiling = layouts(A=a.shape, B=b.shape, C=(1, 40, 2, c_groups, 70))
    more = {"tiling": tiling, "transposeB": 1, "batchA": 6, "batchB": 2 * b_groups}
    expected = product(a.transpose(0, 2, 3, 1, 4), b.transpose(0, 2, 3, 4, 1))
    expected = expected if c_groups == 3 else expected.sum(2, keepdims=True)
    check(launch(ON_CUBE, "BSNGD", a, b, expected.shape, (40, 70, 48), **more), expected)


def test_batches_side_by_side():
    a, b = numbers(40, 2, 3, 48), numbers(70, 2, 3, 48)
    tiling = layouts(A=(2, 40, 3, 1, 48), B=(2, 70, 3, 1, 48), C=(2, 40, 3, 1, 70))
    run = launch(ON_CUBE, "SBNGD", a, b, (40, 2, 3, 70), (40, 70, 48), tiling=tiling, transposeB=1, batchA=6, batchB=6)
    check(run, np.einsum("sbnd,tbnd->sbnt", np.float32(a), np.float32(b)))


def test_batches_that_do_not_divide_are_refused():
    run = launch(ON_CUBE, "NORMAL", numbers(3, 16, 16), numbers(2, 16, 16), (3, 16, 16), (16,) * 3, batchA=3, batchB=2)
    assert "a multiple of the smaller" in faults(run)[0].message


def test_partial_sums_in_l0c_and_partial_outputs():
    a, b, shape = numbers(32, 128), numbers(128, 64), (32, 64, 128)
    check(launch(ON_CUBE, "halves", a, b, (32, 64), shape), product(a, b))
    check(launch(ON_CUBE, "steps", a, b, (4, 32, 64), shape), product(in_strips(a, 32), b.reshape(4, 32, 64)))


def test_sums_in_the_kernels_own_l0c():
    check(*plain("own_l0c", 32, 192))


@pytest.mark.parametrize("form", ["l1_before", "l1_after"])
def test_a_result_stays_in_the_kernels_own_l1_as_the_next_input(form):
    a, b = numbers(80, 96), numbers(96, 96)
    check(launch(ON_CUBE, form, a, b, (80, 96), (80, 96, 96)), product(product(a, b), b))


def served(form, m=48, n=96, k=80, extra=None, **more):
    a, b = numbers(2, m, k), numbers(k, n)
    return launch(SERVED, form, a, b, (2, m, n), (m, n, k), extra, **more), product(a, b)


@pytest.mark.parametrize("form", ["all_in_ub", "blocks_in_ub", "gm_and_ub"])
def test_operands_in_ub(form):
    bias = np.float32(numbers(96))
    run, expected = served(form, extra=bias)
    check(run, expected + bias)


@pytest.mark.parametrize("form", ["stream", "stream_in_gm"])
@pytest.mark.parametrize("blocks", [3, 14, 20])
def test_a_stream_of_blocks(form, blocks):
    check(*served(form, 32 * blocks, 64, extra=wb.Workspace(2 * 32 * blocks * 64 * 4)))


@pytest.mark.parametrize(
    ("form", "words"), [("no_workspace", "need SetWorkspace"), ("short_ub", "larger than the tensor")]
)
def test_a_result_with_no_room_is_named(form, words):
    assert words in faults(served(form, extra=np.zeros(96, np.float32))[0])[0].message


def test_each_vector_core_keeps_l0c_until_it_takes_its_sums():
    check(*served("halves", 32, 64))


def test_a_shared_b_is_loaded_once():
    (shared, expected), (unshared, _) = (served(form, tiling={"depthB1": 6}) for form in ("shared_b", "unshared"))
    check(shared, expected)
    assert unshared.breakdown.read_bytes - shared.breakdown.read_bytes == 80 * 96 * 2


@pytest.mark.parametrize("form", ["fake", "shared_both", "dual_master"])
def test_two_vector_cores_ask_for_one_product(form):
    run, expected = served(form)
    check(run, [expected[0], np.zeros_like(expected[1])])


@pytest.mark.parametrize("form", ["batch_later", "batch_in_ub", "n_batches", "batch_stream"])
def test_batches_for_a_vector_core_with_one_bias(form):
    a, b, bias = numbers(2, 16, 16, 40), numbers(16, 40, 24), np.float32(numbers(24))
    run = launch(SERVED, form, a, b, (2, 16, 16, 24), (16, 24, 40), bias, hasBias=1, batchA=16)
    check(run, product(a, b) + bias)


@pytest.mark.parametrize(("dtype", "severity"), [(np.float16, "warning"), (np.float32, "error")])
def test_a_transpose_that_the_type_does_not_declare(dtype, severity):
    source = """#include "lib/matmul_intf.h"
    using namespace AscendC;
    template <class T> __aicore__ void Set() {
        using Type = MatmulType<TPosition::GM, CubeFormat::ND, T>;
        MatmulImpl<Type, Type, Type>().SetTensorB(GlobalTensor<T>(), true);
    }
    __global__ __cube__ void set(uint32_t bytes) { bytes == 2 ? Set<half>() : Set<float>(); }"""
    run = wb.Kernel.from_source(source).run(np.uint32(dtype().itemsize), blocks=1)
    assert [(one.severity, "ISTRANS" in one.message) for one in faults(run)] == [(severity, True)]
