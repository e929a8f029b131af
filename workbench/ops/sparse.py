"""SpMM: as `torch.sparse.addmm`, and in three steps whose preprocessing can be reused."""

from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from workbench.chips import ChipLike
from workbench.ops.conversion import is_tensor, to_numpy, to_torch
from workbench.ops.dispatch import dispatch
from workbench.ops.operands import Csr, Dense, OperandError
from workbench.ops.tuned import ConfigPath, Tuned


class Spmm:
    """`alpha * op(A) @ op(B) + beta * input`, for one sparse A and any B shaped like `b`.

    Ask for `buffer_size()`, `preprocess` into a workspace of that size once, and `compute` as often as you like. `op_a`
    and `op_b` are "N", "T" or "H". A combination that the algorithm does not support is refused here. Giving the
    `beta` that `compute` will get only helps to balance the cores.
    """

    def __init__(
        self,
        a: Any,
        b: Any,
        *,
        op_a: str = "N",
        op_b: str = "N",
        algorithm: str = "DEFAULT",
        beta: complex = 0,
        chip: ChipLike | None = None,
        config: ConfigPath | None = None,
    ) -> None:
        self._tuned = Tuned.of("spmm", chip, config)
        self._inputs: dict[str, Any] = {"a": _as_csr(a), "b": _as_dense(b), "op_a": op_a, "op_b": op_b, "beta": beta}
        self._operator: Any = self._tuned.space.operator
        sparse, dense = self._inputs["a"], self._inputs["b"]
        shape = {"rows": sparse.shape[0], "nnz": sparse.nnz, "columns": dense.shape[1], "dtype": sparse.dtype.name}
        self._config, self._buffer_size = self._tuned.first_feasible(
            lambda config: (config, self._operator.buffer_size(self._inputs, config, self._tuned.space.chip)),
            shape,
            {"algorithm": algorithm},
        )

    def buffer_size(self) -> int:
        """The bytes of workspace that `preprocess` needs."""
        return int(self._buffer_size)

    def preprocess(self, workspace: NDArray[np.uint8] | None = None) -> NDArray[np.uint8]:
        """Fills the workspace, or a new one, and returns it. It holds a copy of A, values included."""
        filled: NDArray[np.uint8] = self._operator.preprocess(
            self._inputs, self._config, self._tuned.space.chip, workspace
        )
        return filled

    def compute(
        self,
        workspace: NDArray[np.uint8],
        b: Any,
        input: Any = None,
        *,
        alpha: complex = 1,
        beta: complex = 0,
        order: str = "row",
    ) -> NDArray[Any]:
        """The result, row-major or with `order="column"` column-major. With `beta=0`, `input` is not read."""
        dense, expected = _as_dense(b), self._inputs["b"]
        if (dense.shape, dense.order) != (expected.shape, expected.order):
            raise OperandError(
                f"B is {dense.order}-major {dense.shape}, "
                f"and this was set up for {expected.order}-major {expected.shape}."
            )
        addend = input if input is None or isinstance(input, Dense) else to_numpy(input)
        scaling = {"input": addend, "alpha": alpha, "beta": beta, "out_order": order}
        launches = self._tuned.space.plan({**self._inputs, "b": dense, "workspace": workspace, **scaling}, self._config)
        result = self._tuned.launch(launches)
        return result if order == "row" else result.T


def sparse_addmm(
    input: Any,
    mat1: Any,
    mat2: Any,
    *,
    beta: complex = 1,
    alpha: complex = 1,
    chip: ChipLike | None = None,
    impl: str = "auto",
    config: ConfigPath | None = None,
) -> Any:
    """`beta * input + alpha * mat1 @ mat2`, as `torch.sparse.addmm`. `mat1` is SciPy CSR, torch sparse CSR or `Csr`."""
    Tuned.of("spmm", chip, config)

    def kernel(input: NDArray[Any], mat2: NDArray[Any], _values: object) -> NDArray[Any]:
        steps = Spmm(mat1, mat2, beta=beta, chip=chip, config=config)
        return steps.compute(steps.preprocess(), mat2, input, alpha=alpha, beta=beta)

    def formula(input: Any, mat2: Any, _values: object) -> Any:
        import torch

        sparse = mat1
        if not is_tensor(mat1):
            a = _as_csr(mat1)
            parts = (a.row_offsets - a.base, a.columns - a.base, a.values)
            offsets, columns, values = (to_torch(part, mat2.device) for part in parts)
            sparse = torch.sparse_csr_tensor(offsets, columns, values, a.shape, check_invariants=False)
        return torch.sparse.addmm(input, sparse, mat2, beta=beta, alpha=alpha)

    if input is None or scipy.sparse.issparse(input) or scipy.sparse.issparse(mat2):
        raise OperandError("input and mat2 must be dense arrays or tensors.")
    # A torch matrix's values carry its device, and whether it needs a gradient.
    values = mat1.values() if _is_torch_csr(mat1) else None
    if _is_torch_csr(mat1) and impl == "auto":
        _as_csr(mat1)  # torch would read bad indices unchecked
    return dispatch(impl, [input, mat2, values], kernel, formula, on_host=(0, 1, 2))


def _is_torch_csr(matrix: Any) -> bool:
    return is_tensor(matrix) and bool(matrix.is_sparse_csr)


def _as_csr(matrix: Any) -> Csr:
    if isinstance(matrix, Csr):
        return matrix
    if _is_torch_csr(matrix):
        parts = (matrix.crow_indices(), matrix.col_indices(), matrix.values())
        offsets, columns, values = map(to_numpy, parts)
        return Csr(offsets, columns, values, tuple(matrix.shape))
    if isinstance(matrix, scipy.sparse.csr_array | scipy.sparse.csr_matrix):
        return Csr(matrix.indptr, matrix.indices, matrix.data, matrix.shape)
    given = getattr(matrix, "format", None) or getattr(matrix, "layout", None) or type(matrix).__name__
    raise OperandError(f"The sparse matrix must be in CSR format, not {given}. Convert it with tocsr or to_sparse_csr.")


def _as_dense(matrix: Any) -> Dense:
    return matrix if isinstance(matrix, Dense) else Dense.of(to_numpy(matrix))
