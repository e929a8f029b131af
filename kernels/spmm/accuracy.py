"""SpMM's reference and precision rule. Both work in blocks of rows, so a large product needs little more memory."""

from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
import scipy.sparse
from numpy.typing import NDArray

import workbench as wb

from .problem import Problem

Array = NDArray[Any]
_WIDE = {
    "float16": np.float32,
    "bfloat16": np.float32,
    "float32": np.float64,
    "complex64": np.complex128,
    "int8": np.int64,
}
_BLOCK_ELEMENTS = 1 << 17
_CHECKED_ELEMENTS = 1 << 15  # at a time, which stay in the host's cache
_MOST_WIDE_BYTES = 1 << 30


def reference(problem: Problem, addend: Array | None, alpha: complex, beta: complex) -> Array:
    """By SciPy. Past 1 GiB, each block is computed in the wide type and then rounded to the result's."""
    a, b, wide = problem.a, problem.b.array, np.dtype(_WIDE[problem.a.dtype.name])
    matrix = scipy.sparse.csr_array((a.values.astype(wide), a.columns - a.base, a.row_offsets - a.base), a.shape)
    if problem.op_a != "N":
        matrix = (matrix.conj() if problem.op_a == "H" else matrix).T.tocsr()
    rows, columns = problem.shape
    is_large = max(b.size, rows * columns) * wide.itemsize > _MOST_WIDE_BYTES
    b = b if is_large else np.ascontiguousarray(b, wide)
    b = b.conj() if problem.op_b == "H" else b
    scale, keep = (wide.type(value if wide.kind == "c" else value.real) for value in (alpha, beta))

    result = np.empty(problem.shape, problem.dtype if is_large or wide.kind == "i" else wide)
    step = max(1, (1 if is_large else 8) * _BLOCK_ELEMENTS // max(columns, 1) // 4)
    for start in range(0, rows, step):
        block, rows_of_b = matrix[start : start + step], b
        if is_large:
            rows_of_b = b[block.indices].astype(wide)
            block = scipy.sparse.csr_array(
                (block.data, np.arange(block.nnz), block.indptr), (block.shape[0], block.nnz)
            )
        total = scale * (block @ rows_of_b)
        if beta and addend is not None:
            total += keep * np.broadcast_to(addend, problem.shape)[start : start + step].astype(wide)
        result[start : start + step] = total
    return result


@dataclass(frozen=True)
class SpmmPrecision(wb.precision.Rule):
    """99% of the elements within `atol + rtol * |reference|`, and all within `limit` or 32 ULP, whichever is more."""

    rtol: float
    atol: float
    limit: float

    def check(self, actual: Array, expected: Array) -> str | None:
        got, want = (_parts(array) for array in (actual, expected))
        epsilon, loose = float(ml_dtypes.finfo(got.dtype).eps), 0
        for start in range(0, got.size, _CHECKED_ELEMENTS):
            block = want[start : start + _CHECKED_ELEMENTS]
            given = got[start : start + _CHECKED_ELEMENTS].astype(block.dtype, copy=False)
            error = given - block
            if np.abs(error, out=error).max() <= self.atol:
                continue
            suspects = np.flatnonzero(~(error <= self.atol))
            given, block, error = given[suspects], block[suspects], error[suspects]
            differs = ~((given == block) | (np.isnan(given) & np.isnan(block)))
            is_finite = np.isfinite(block)
            loose += int(np.count_nonzero(differs & ~((error <= self.atol + self.rtol * np.abs(block)) & is_finite)))
            ulp = epsilon * np.ldexp(0.5, np.frexp(block)[1])
            if (far := np.flatnonzero(differs & ~((error <= np.maximum(self.limit, 32 * ulp)) & is_finite))).size:
                at = np.unravel_index((start + suspects[far[0]]) * actual.size // got.size, actual.shape)
                return f"Element {[int(i) for i in at]} is {actual[at]}, and the reference is {expected[at]}."
        if loose > 0.01 * got.size:
            return f"{loose:,} of {got.size:,} values are outside atol {self.atol:g} + rtol {self.rtol:g}: over 1%."
        return None


def _parts(array: Array) -> Array:
    flat = np.ascontiguousarray(array).reshape(-1)
    return flat.view(flat.real.dtype) if flat.dtype.kind == "c" else flat


RULES: dict[str, wb.precision.Rule] = {
    "float16": SpmmPrecision(2**-9, 2**-9, 0.1),
    "bfloat16": SpmmPrecision(2**-6, 2**-6, 1),
    "float32": SpmmPrecision(2**-10, 2**-16, 0.01),
    "complex64": SpmmPrecision(2**-10, 2**-16, 0.01),
    "int8": wb.precision.Exact(),
}
