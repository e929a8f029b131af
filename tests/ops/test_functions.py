import json
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
import scipy.special
from numpy.testing import assert_allclose

import workbench as wb
from workbench import bundled
from workbench.ops.tuned import Tuned

RNG = np.random.default_rng(0)
X = RNG.standard_normal((2, 3, 10, 74), np.float32)[:, :, ::2, ::2]  # not contiguous
BIAS1, BIAS2 = RNG.standard_normal((2, 3, 1, 37), np.float32), RNG.standard_normal(X.shape, np.float32)
SRC, INDEX = RNG.standard_normal((300, 8), np.float32), RNG.integers(0, 40, 300)
Q, K, V = (RNG.standard_normal(shape, np.float32) for shape in [(2, 3, 5, 4), (2, 3, 37, 4), (2, 3, 37, 6)])
COEFF = np.float32([0.9, 0.8, 0.7])


def softmax(x):
    return scipy.special.softmax(x.astype(float), -1)


def graph_softmax():
    exps = np.exp(SRC.astype(float))
    return exps / ((INDEX[:, None] == INDEX) @ exps)


CASES = {
    "softmax": ([X], softmax(X), 1e-6),
    "relu": ([X], np.maximum(X, 0), 0),
    "sigmoid": ([X], scipy.special.expit(X), 3e-3),
    "tanh": ([X], np.tanh(X), 6e-3),
    "add": ([X, BIAS2], X + BIAS2, 0),
    "colonywise_scale": ([X, COEFF, 1], X * COEFF[:, None, None], 0),
    "graph_softmax": ([SRC, INDEX], graph_softmax(), 1e-5),
    "matmul": ([Q, K.swapaxes(2, 3)], Q.astype(float) @ K.swapaxes(2, 3), 1e-5),
    "attention_core": ([Q, K, V, BIAS1, BIAS2], softmax(Q @ K.swapaxes(2, 3) + BIAS1 + BIAS2) @ V, 1e-5),
}


@pytest.mark.parametrize("name", CASES)
def test_on_numpy_arrays(name):
    operands, wanted, tolerance = CASES[name]
    result = getattr(wb.ops, name)(*operands)
    assert (type(result), result.dtype) == (np.ndarray, np.float32)
    assert_allclose(result, wanted, atol=tolerance, rtol=0)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("impl", ["kernel", pytest.param("torch", marks=pytest.mark.needs_torch)])
def test_attention_scores_may_pass_the_range_and_the_precision_of_their_type(dtype, impl):
    q, k, v = np.full((3, 1, 1, 2, 64), 40, dtype)
    q[..., 0], k[..., 0, 0], k[..., 1, 0], v[..., 1, :] = 1, 0, 1, 0  # The scores are 100,800 and 100,801.
    result = wb.ops.attention_core(q, k, v, impl=impl)
    assert result.dtype == dtype
    assert_allclose(result.astype(float), 40 / (1 + np.e), rtol=5e-3)


SHAPES = [
    ((7,), (7,)),
    ((7,), (2, 7, 3)),
    ((2, 5, 7), (7,)),
    ((2, 3, 5, 7), (7, 4)),
    ((5, 7), (3, 7, 4)),
    ((2, 1, 5, 7), (3, 7, 4)),
    ((5, 0), (0, 4)),
    ((0, 5, 7), (7, 4)),
]


@pytest.mark.parametrize("shapes", SHAPES, ids=str)
def test_matmul_follows_numpy_for_vectors_batches_and_any_strides(shapes):
    a, b = (np.float16(RNG.integers(-8, 8, shape)) for shape in shapes)
    for left, right in ((a, b), (np.asfortranarray(a), np.asfortranarray(b)), (a[..., ::-1], np.flip(b, 0))):
        np.testing.assert_array_equal(wb.ops.matmul(left, right), left @ right, strict=True)


def test_attention_runs_both_products_on_the_cube_and_reads_k_where_it_lies(monkeypatch):
    plans, launch = [], Tuned.launch
    monkeypatch.setattr(Tuned, "launch", lambda self, plan: plans.append((self.name, plan)) or launch(self, plan))
    wb.ops.attention_core(Q, K, V)
    assert [name for name, _ in plans] == ["matmul", "fused_bias_softmax", "matmul"]
    assert plans[0][1][0].args[1].strides == K.strides


def test_finite_halves_may_add_up_to_more_than_a_half_holds():
    x = np.full((1, 1, 2, 16), 60_000, np.float16)
    assert (wb.ops.fused_bias_softmax(x, x[:, :, :1].copy(), x.copy()) == 1 / 16).all()


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float16, 2e-2), (ml_dtypes.bfloat16, 2e-2)])
def test_fused_bias_softmax_writes_over_x_and_nothing_else(dtype, tolerance):
    holder, bias = np.repeat(X, 2, axis=3).astype(dtype), BIAS1.astype(dtype)
    x, before = holder[..., ::2], holder.copy()
    assert wb.ops.fused_bias_softmax(x, bias) is x
    assert_allclose(x.astype(float), softmax(before[..., ::2].astype(float) + bias.astype(float)), atol=tolerance)
    assert np.array_equal(holder[..., 1::2], before[..., 1::2])
    assert np.array_equal(bias, BIAS1.astype(dtype))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wb.ops.relu(X.astype(float)), "float32"),
        (lambda: wb.ops.relu(X, impl="fast"), "Unknown impl"),
        (lambda: wb.ops.relu(X, chip="910B9"), "Unknown chip"),
        (lambda: wb.ops.relu(X, config=bundled.folder("results") / "spmm.json"), "was tuned for spmm"),
        (lambda: wb.ops.graph_softmax(SRC, INDEX + (1 << 32)), "index"),
        (lambda: wb.ops.graph_softmax(SRC[:, :7], INDEX), "8"),
        (lambda: wb.ops.fused_bias_softmax(np.zeros((1, 1, 1, 4097), np.float32)), "4,?096"),
        (lambda: wb.ops.fused_bias_softmax(np.broadcast_to(X, X.shape)), "writable"),
        (lambda: wb.ops.attention_core(Q, V, V), "q, k and v"),
        (lambda: wb.ops.matmul(Q, K), r"a is \[2, 3, 5, 4\], and b is \[2, 3, 37, 4\]"),
        (lambda: wb.ops.matmul(X, V[:, :2]), "cannot be multiplied"),
        (lambda: wb.ops.matmul(X, 2), "cannot be multiplied"),
        (lambda: wb.ops.matmul(X, V.astype(np.float16)), "same type"),
        (lambda: wb.ops.matmul([[1.0]], [[1.0]]), "float16, bfloat16, float32"),
        (lambda: wb.ops.matmul(X, V, chip="950PR"), "runs on A2, A3"),
    ],
)
def test_input_outside_the_limits_is_refused(call, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        call()


def test_the_exported_config_reaches_the_launch_and_adapts_to_another_chip(tmp_path, monkeypatch):
    exported = json.loads((bundled.folder("results") / "activations.json").read_text())
    exported |= {"ranges": [], "knobs": {"blocks": 13, "tile": 256}}
    (tmp_path / "own.json").write_text(json.dumps(exported))
    launched, launch = [], Tuned.launch
    monkeypatch.setattr(Tuned, "launch", lambda self, plan: launched.append(plan[0].blocks) or launch(self, plan))
    for chip in ("910B3", wb.chip("910B3", vector_cores=6)):
        wb.ops.relu(np.ones(1 << 18, np.float32), config=tmp_path / "own.json", chip=chip)
    assert launched == [13, 6]


def test_torch_is_not_imported_for_numpy_arrays():
    script = "import sys, numpy, workbench as wb; wb.ops.relu(numpy.ones(3, 'f')); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def as_tensors(operands, requires_grad=False):
    import torch

    return [
        torch.tensor(item, requires_grad=requires_grad and item.dtype.kind == "f")
        if isinstance(item, np.ndarray)
        else item
        for item in operands
    ]


@pytest.mark.needs_torch
@pytest.mark.parametrize("name", CASES)
def test_on_tensors_and_by_the_torch_formula(name):
    operands, wanted, tolerance = CASES[name]
    function = getattr(wb.ops, name)
    assert_allclose(function(*as_tensors(operands), impl="kernel").numpy(), wanted, atol=tolerance, rtol=0)
    assert_allclose(function(*operands, impl="torch"), wanted, atol=1e-5)


@pytest.mark.needs_torch
@pytest.mark.parametrize("name", ["graph_softmax", "attention_core"])
def test_gradients_by_the_backward_kernels_match_the_formulas(name, monkeypatch):
    import torch

    gradients, companions, run = [], [], Tuned.run_companion
    monkeypatch.setattr(Tuned, "run_companion", lambda self, *given: companions.append(given[0]) or run(self, *given))
    for impl in ("auto", "torch"):
        tensors = as_tensors(CASES[name][0], requires_grad=True)
        result = getattr(wb.ops, name)(*tensors, impl=impl)
        result.backward(torch.arange(result.numel()).reshape(result.shape).sin())
        gradients.append([tensor.grad for tensor in tensors if tensor.requires_grad])
    assert len(companions) == 1
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


@pytest.mark.needs_torch
@pytest.mark.parametrize("shapes", SHAPES[1:6], ids=str)
def test_matmul_has_first_and_second_gradients_by_its_kernel(shapes):
    import torch

    operands, gradients = [np.float32(RNG.integers(-3, 4, shape)) for shape in shapes], []
    for impl in ("kernel", "torch"):
        a, b = as_tensors(operands, requires_grad=True)
        first = torch.autograd.grad(wb.ops.matmul(a, b, impl=impl).square().sum(), (a, b), create_graph=True)
        gradients.append([*first, *torch.autograd.grad(first[0].sum(), (a, b))])
    torch.testing.assert_close(*gradients, atol=0, rtol=0)


@pytest.mark.needs_torch
def test_auto_uses_the_formula_only_where_the_kernel_cannot_serve():
    import torch

    x = torch.tensor(X, dtype=torch.bfloat16)
    wanted = x.float().softmax(-1)
    assert wb.ops.fused_bias_softmax(x, impl="kernel") is x
    torch.testing.assert_close(x.float(), wanted, atol=2e-2, rtol=0)
    for unfit in (torch.ones(3, dtype=torch.float64), torch.ones(3, requires_grad=True)):
        assert torch.equal(wb.ops.sigmoid(unfit), unfit.sigmoid())
        with pytest.raises(wb.WorkbenchError):
            wb.ops.sigmoid(unfit, impl="kernel")


def test_a_chip_with_a_bundled_config_of_its_own_gets_it():
    assert [Tuned.of("colonywise_scale", chip, None).exported.chip for chip in ("310B", "910_9381")] == [
        "310B",
        "910_93",
    ]


def test_a_missing_operand_of_a_product_is_named():
    x = np.ones((1, 1, 2, 2), np.float16)
    with pytest.raises(wb.WorkbenchError, match="b must be an array or a tensor"):
        wb.ops.matmul(x, None)
    with pytest.raises(wb.WorkbenchError, match="k must be an array or a tensor"):
        wb.ops.attention_core(x, None, x)
