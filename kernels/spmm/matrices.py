"""The sparsity patterns of the workloads: seeded generators, and the user's own files."""

import gzip
import io
import re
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
    "communities": lambda rows, rng: np.ones(rows),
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
    elif pattern == "communities":
        columns = _in_communities(lengths, inner, rng)
    else:
        columns = rng.integers(0, inner, nnz, np.int32)
    return np.r_[0, np.cumsum(lengths)], columns


def _in_communities(lengths: NDArray[Any], inner: int, rng: np.random.Generator) -> NDArray[Any]:
    """About 100 rows share 100 columns, which get nine in ten of their non-zeros. Neither are neighbours."""
    size, row = min(100, inner), np.repeat(np.arange(len(lengths)), lengths)
    community = rng.permutation(len(lengths)) * (inner // size) // len(lengths)
    nth = np.arange(len(row)) - (np.cumsum(lengths) - lengths)[row]
    member = (rng.integers(0, size, len(lengths))[row] + rng.permutation(size)[nth % size]) % size
    inside = rng.permutation(inner)[community[row] * size + member]
    return np.where(rng.random(len(row)) < 0.9, inside, rng.integers(0, inner, len(row)))


def read(path: Path, dtype: np.dtype[Any]) -> "wb.ops.Csr":
    """A Matrix Market or SciPy `.npz` file, with its values rounded to `dtype`."""
    try:
        matrix = scipy.sparse.load_npz(path) if path.suffix.lower() == ".npz" else scipy.io.mmread(_market_text(path))
        given = scipy.sparse.csr_array(matrix)
    except Exception as error:  # SciPy's readers raise many kinds
        raise wb.WorkbenchError(f"Cannot read {path} as a Matrix Market or SciPy .npz matrix: {error}") from None
    if np.iscomplexobj(given.data) and dtype.kind != "c":
        raise wb.WorkbenchError(f'{path} holds complex numbers. Give it dtype = "complex64".')
    with np.errstate(all="ignore"):
        values = given.data.astype(dtype)
        lost = values != given.data if dtype.kind == "i" else np.isfinite(given.data) & ~np.isfinite(values)
    if lost.any():
        raise wb.WorkbenchError(f"{path} holds {given.data[lost][0]}, which {dtype} cannot. Give it a wider dtype.")
    return wb.ops.Csr(given.indptr, given.indices, values, given.shape)


def _market_text(path: Path) -> io.BytesIO:
    """SciPy's reader crashes on a last line that does not end, and reads only the start of `1,5` or `1.5D+03`."""
    data = path.read_bytes()
    data = gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    comments = re.match(rb"(?:\s*%.*)*", data)
    if odd := re.compile(rb"[,dD]").search(data, comments.end() if comments else 0):
        line = data.count(b"\n", 0, odd.start()) + 1
        raise ValueError(f"line {line} has a {odd[0].decode()!r}. Separate numbers by spaces, and write them as 1.5e3.")
    return io.BytesIO(data.rstrip() + b"\n")


def sample_rows(a: "wb.ops.Csr", count: int) -> "wb.ops.Csr":
    """Rows spread evenly through the order of length, so that the sample keeps the matrix's mix of rows."""
    if count < 1:
        raise wb.WorkbenchError(f"sample_rows must be at least 1, not {count}.")
    lengths = np.diff(a.row_offsets)
    count = min(count, len(lengths))
    rows = np.sort(np.argsort(lengths, kind="stable")[(2 * np.arange(count) + 1) * len(lengths) // (2 * count)])
    offsets = np.r_[0, np.cumsum(lengths[rows])]
    taken = np.repeat(a.row_offsets[rows] - a.base - offsets[:-1], lengths[rows]) + np.arange(offsets[-1])
    return wb.ops.Csr(offsets + a.base, a.columns[taken], a.values[taken], (count, a.shape[1]), a.base)
