"""The sparsity patterns of the workloads: seeded generators, and the user's own files."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
from numpy.typing import NDArray

import workbench as wb

Weights = NDArray[np.float64]
# How likely each row is to get a non-zero. Power-law degrees have the exponent 2.25, as citation graphs roughly do.
_ROW_WEIGHTS: Mapping[str, Callable[[int, np.random.Generator], Weights]] = {
    "uniform": lambda rows, rng: np.ones(rows),
    "banded": lambda rows, rng: np.ones(rows),
    "power_law": lambda rows, rng: rng.permutation(np.arange(1, rows + 1) ** -0.8),
    "giant_row": lambda rows, rng: np.where(np.arange(rows) == rows // 3, max(rows - 1, 1), 1.0),
    "mostly_empty": lambda rows, rng: rng.permutation(np.arange(rows) % 20 == 0).astype(float),
}


def generate(
    pattern: str, shape: tuple[int, int], nnz: int, rng: np.random.Generator
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Row offsets and column indices. Within a row the columns are unsorted, and may repeat."""
    if pattern not in _ROW_WEIGHTS:
        raise wb.WorkbenchError(f"Unknown pattern {pattern!r}. Choose from: {', '.join(_ROW_WEIGHTS)}.")
    rows, inner = shape
    if min(shape) < 1 or nnz < 0:
        raise wb.WorkbenchError(f"A generated matrix needs a row and a column, and nnz of at least 0: {shape}, {nnz}.")
    weights = _ROW_WEIGHTS[pattern](rows, rng)
    lengths = rng.multinomial(nnz, weights / weights.sum())
    if pattern == "banded":
        reach = 2 * max(1, nnz // rows)
        diagonal = np.repeat(np.arange(rows) * inner // rows, lengths)
        columns = np.clip(diagonal + rng.integers(-reach, reach + 1, nnz), 0, inner - 1)
    else:
        columns = rng.integers(0, inner, nnz, np.int32)
    return np.r_[0, np.cumsum(lengths)], columns


def read(path: Path) -> Any:
    """A SciPy CSR array from a Matrix Market or `.npz` file."""
    try:
        matrix = scipy.sparse.load_npz(path) if path.suffix.lower() == ".npz" else scipy.io.mmread(path)
        return scipy.sparse.csr_array(matrix)
    except Exception as error:  # SciPy's readers raise many kinds
        raise wb.WorkbenchError(f"Cannot read {path} as a Matrix Market or SciPy .npz matrix: {error}") from None


def sample_rows(a: "wb.ops.Csr", count: int) -> "wb.ops.Csr":
    """Rows spread evenly through the order of length, so that the sample keeps the matrix's mix of rows."""
    lengths = np.diff(a.row_offsets)
    count = min(count, len(lengths))
    rows = np.sort(np.argsort(lengths, kind="stable")[(2 * np.arange(count) + 1) * len(lengths) // (2 * count)])
    offsets = np.r_[0, np.cumsum(lengths[rows])]
    taken = np.repeat(a.row_offsets[rows] - a.base - offsets[:-1], lengths[rows]) + np.arange(offsets[-1])
    return wb.ops.Csr(offsets + a.base, a.columns[taken], a.values[taken], (count, a.shape[1]), a.base)
