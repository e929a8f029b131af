import gc
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import workbench as wb
from workbench.ops import Csr, Dense, OperandError, Spmm, sparse_addmm
from workbench.ops.tuned import Tuned

RNG = np.random.default_rng(0)
A = scipy.sparse.random_array((40, 30), density=0.2, format="csr", dtype=np.float32, rng=RNG)
B, C = RNG.standard_normal((30, 9), np.float32), RNG.standard_normal((40, 9), np.float32)
ONES = np.ones(2, np.float32)


def test_sparse_addmm_on_scipy_broadcasts_only_input():
    for addend in (C, C[0], C[:, :1], np.float32(2)):
        assert_allclose(sparse_addmm(addend, A, B, beta=0.5, alpha=2), 0.5 * addend + 2 * (A @ B), atol=1e-5)
    assert_allclose(sparse_addmm(C * np.nan, A, B, beta=0), A @ B, atol=1e-5)


@pytest.mark.parametrize(("rows", "inner", "columns"), [(0, 3, 2), (3, 0, 2), (3, 2, 0)])
def test_empty_operands(rows, inner, columns):
    addend, b = np.ones((rows, columns), np.float32), np.ones((inner, columns), np.float32)
    result = sparse_addmm(addend, scipy.sparse.csr_array((rows, inner), dtype=np.float32), b, beta=3)
    assert np.array_equal(result, 3 * addend)


def test_one_preprocessing_serves_many_computes():
    steps = Spmm(A, C, op_a="T", algorithm="ALG2")
    workspace = np.empty(steps.buffer_size(), np.uint8)
    before = steps.preprocess(workspace).tobytes()
    for scale, order in {1: "row", 2: "column"}.items():
        result = steps.compute(workspace, scale * C, order=order)
        assert_allclose(result, scale * (A.T @ C), atol=1e-5)
        assert result.flags.f_contiguous == (order == "column")
    assert workspace.tobytes() == before


def test_changing_the_matrix_afterwards_cannot_reach_the_kernel():
    changed = A.copy()
    steps = Spmm(changed, B)
    changed.indices[0] = 99
    assert_allclose(
        steps.compute(steps.preprocess(), B, C * np.nan, alpha=np.array(2), beta=1e-60), 2 * (A @ B), atol=1e-5
    )


def test_repeated_preprocessing_holds_no_more_memory():
    steps = Spmm(scipy.sparse.vstack([A] * 300, format="csr"), B)
    workspace = steps.preprocess()
    tracemalloc.start()
    held = []
    for _ in range(2):
        for _ in range(50):
            steps.preprocess(workspace)
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 50_000  # one kept copy of the row order would be more


def short_workspace(step):
    steps = Spmm(A, B)
    return getattr(steps, step)(steps.preprocess()[:-1], *[B][: step == "compute"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Csr([0, 2], [0, 3], ONES, (1, 3)), "column index 3, at position 1, is outside 0 to 2"),
        (lambda: Csr([1, 3], [0, 1], ONES, (1, 3), base=1), "column index 0, at position 0, is outside 1 to 3"),
        (lambda: Csr([0, 2, 1, 2], [0, 1], ONES, (3, 3)), "decrease at row 1, from 2 to 1"),
        (lambda: Csr([1, 3], [1, 1], ONES, (1, 3)), "must run from 0 to 2"),
        (lambda: Csr([0, 2], [0, 1], ONES, (2, 3)), "needs 3 row offsets"),
        (lambda: Csr([0, 2], [0.0, 1.0], ONES, (1, 3)), "1-D array of integers"),
        (lambda: Csr([0, 2], [0, 1], ONES[:1], (1, 3)), "2 column indices, but values of shape"),
        (lambda: Dense(B, (30, 9), ld=8), "at least 9"),
        (lambda: Dense(B, (30, 9), ld=29, order="column"), "at least 30"),
        (lambda: Dense(B, (30, 9), ld=10), "needs 299 elements, and has 270"),
        (lambda: Spmm(A, C), "op.A. is 40x30, and op.B. 40x9"),
        (lambda: Spmm(A, B.astype(np.float16)), "same type"),
        (lambda: Spmm(A.astype(float), B.astype(float)), "A is float64"),
        (lambda: Spmm(A, C, op_a="T", algorithm="ALG3"), "ALG3 takes only an untransposed A"),
        (lambda: Spmm(A, C, op_a="H", algorithm="ALG3"), "ALG3 takes only an untransposed A"),
        (lambda: Spmm(A, B.T, op_b="H", algorithm="ALG3"), "no conjugated B"),
        (lambda: Spmm(A, B, op_b="X"), "N, T or H"),
        (lambda: Spmm(A, B, algorithm="ALG4"), "ALG4"),
        (lambda: short_workspace("preprocess"), "workspace is too small"),
        (lambda: short_workspace("compute"), "workspace is too small"),
        (lambda: Spmm(A, B).compute(Spmm(2 * A, B).preprocess(), B), "not preprocessed for this matrix"),
        (lambda: Spmm(A, B).compute(np.zeros(1 << 16, np.uint8), B), "not preprocessed for this matrix"),
        (lambda: sparse_addmm(C, A.tocsc(), B), "CSR format, not csc"),
        (lambda: sparse_addmm(C, A, B[:, 0]), "must be a matrix"),
        (lambda: sparse_addmm(C[:7], A, B, beta=0), "does not broadcast"),
        (lambda: sparse_addmm(C.astype(float), A, B), "input must be float32"),
        (lambda: sparse_addmm(C, A, B, alpha=1e300), "without overflow"),
        (lambda: Spmm(A, B).preprocess(np.frombuffer(bytes(1 << 16), np.uint8)), "read-only"),
        (lambda: sparse_addmm(C, A, B, alpha=1j), "complex only for complex64"),
    ],
)
def test_bad_operands_are_refused_before_anything_runs(call, message, monkeypatch):
    monkeypatch.setattr(Tuned, "launch", lambda *_: pytest.fail("launched"))
    with pytest.raises(wb.WorkbenchError, match=message):
        call()


def as_torch(dtype):
    import torch

    phase = 1 + 2j if dtype.is_complex else 1
    addend, dense, b = ((torch.from_numpy(array) * phase).to(dtype) for array in (C, A.toarray(), B))
    return addend, dense.to_sparse_csr(), b


@pytest.mark.needs_torch
@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize(("name", "tolerance"), [("float32", 1e-5), ("complex64", 1e-4), ("bfloat16", 5e-2)])
def test_agreement_with_torch(name, tolerance):
    import torch

    dtype = getattr(torch, name)
    operands, scalars = as_torch(dtype), {"alpha": 2j if dtype.is_complex else 2, "beta": -0.5}
    result = sparse_addmm(*operands, **scalars, impl="kernel")
    wide = torch.complex128 if dtype.is_complex else torch.float64
    assert result.dtype == dtype
    wanted = torch.sparse.addmm(*(operand.to(wide) for operand in operands), **scalars)
    torch.testing.assert_close(result.to(wide), wanted, atol=tolerance, rtol=tolerance)


@pytest.mark.needs_torch
@pytest.mark.filterwarnings("ignore:Sparse")
def test_what_torch_refuses_is_refused_with_a_runtime_error():
    import torch

    addend, sparse, b = as_torch(torch.float32)
    for operands in [
        (addend, sparse, b.T),
        (addend[:7], sparse, b),
        (addend, sparse, b.double()),
        (addend, sparse, b[0]),
    ]:
        with pytest.raises(RuntimeError):
            torch.sparse.addmm(*operands)
        with pytest.raises(RuntimeError):
            sparse_addmm(*operands)
        with pytest.raises(OperandError):
            sparse_addmm(*operands, impl="kernel")
    assert sparse_addmm(addend, sparse, b.requires_grad_()).requires_grad
    assert_allclose(sparse_addmm(C, A, B, impl="torch"), C + A @ B, atol=1e-5)
