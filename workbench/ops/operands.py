"""Descriptions of SpMM's operands, checked as they are made."""

import zlib
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import ArrayLike, NDArray

from workbench.errors import WorkbenchError

_MOST_INT32 = 2**31 - 1


class OperandError(WorkbenchError, RuntimeError):
    """Operands that do not go together. It is a RuntimeError too, which is what torch raises."""


@dataclass(frozen=True, eq=False, init=False)
class Csr:
    """A sparse matrix in compressed rows. Indices count from `base`; columns may be unsorted, and repeats add up.

    It keeps a copy of the arrays, so what was checked cannot change.
    """

    row_offsets: NDArray[np.int32]
    columns: NDArray[np.int32]
    values: NDArray[Any]
    shape: tuple[int, int]
    base: int

    def __init__(
        self, row_offsets: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int], base: int = 0
    ) -> None:
        offsets, indices, data = np.asarray(row_offsets), np.asarray(columns), np.asarray(values)
        if base not in (0, 1):
            raise OperandError(f"The index base is 0 or 1, not {base!r}.")
        rows, inner = _checked_shape(shape, "A")
        for name, array in {"row offsets": offsets, "column indices": indices}.items():
            if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
                raise OperandError(f"A's {name} must be a 1-D array of integers, not {array.ndim}-D {array.dtype}.")
        if len(offsets) != rows + 1:
            raise OperandError(f"A has {rows} rows, so it needs {rows + 1} row offsets, not {len(offsets)}.")
        if data.shape != indices.shape:
            raise OperandError(f"A has {len(indices)} column indices, but values of shape {data.shape}.")
        if len(indices) >= _MOST_INT32:
            raise OperandError(f"A has {len(indices):,} non-zeros, which is more than int32 can index.")
        if (falls := np.flatnonzero(offsets[1:] < offsets[:-1])).size:
            row = falls[0]
            raise OperandError(f"A's row offsets decrease at row {row}, from {offsets[row]} to {offsets[row + 1]}.")
        if (offsets[0], offsets[-1]) != (base, len(indices) + base):
            raise OperandError(
                f"With base {base} and {len(indices)} non-zeros, A's row offsets must run from {base} to "
                f"{len(indices) + base}, not from {offsets[0]} to {offsets[-1]}."
            )
        if indices.size and not (indices.min() >= base and indices.max() < inner + base):
            at = np.flatnonzero((indices < base) | (indices >= inner + base))[0]
            raise OperandError(
                f"A's column index {indices[at]}, at position {at}, is outside {base} to {inner + base - 1}."
            )
        checked = (offsets.astype(np.int32), indices.astype(np.int32), data.copy())
        for array in checked:
            array.flags.writeable = False
        _freeze(self, *checked, (rows, inner), int(base))

    @property
    def nnz(self) -> int:
        return len(self.columns)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.values.dtype

    @property
    def nbytes(self) -> int:
        return self.row_offsets.nbytes + self.columns.nbytes + self.values.nbytes

    @cached_property
    def checksum(self) -> int:

        return zlib.crc32(
            self.values.view(np.uint8).data, zlib.crc32(self.columns.data, zlib.crc32(self.row_offsets.data))
        )


@dataclass(frozen=True, eq=False, init=False)
class Dense:
    """A dense matrix in `memory`, with rows (or, for `order="column"`, columns) `ld` elements apart."""

    memory: NDArray[Any]
    shape: tuple[int, int]
    ld: int
    order: str

    def __init__(self, memory: ArrayLike, shape: tuple[int, int], ld: int | None = None, order: str = "row") -> None:
        flat = np.ravel(memory, order="K")
        if order not in ("row", "column"):
            raise OperandError(f'A dense matrix\'s order is "row" or "column", not {order!r}.')
        rows, columns = _checked_shape(shape, "A dense matrix")
        lines, length = (rows, columns) if order == "row" else (columns, rows)
        ld = length if ld is None else ld
        if not (isinstance(ld, int | np.integer) and length <= ld < 1 << 28):
            raise OperandError(
                f"The leading dimension of a {order}-major {rows}x{columns} matrix must be at least {length} "
                f"and below 2^28, not {ld}."
            )
        needed = (lines - 1) * ld + length if lines and length else 0
        if flat.size < needed:
            raise OperandError(
                f"With a leading dimension of {ld} the matrix needs {needed} elements, and has {flat.size}."
            )
        _freeze(self, flat[:needed], (rows, columns), int(ld), order)

    @classmethod
    def of(cls, array: ArrayLike) -> "Dense":
        """A 2-D array in the layout that its strides give. Any other strides are copied first."""
        matrix = np.asarray(array)
        if matrix.ndim != 2:
            raise OperandError(f"A dense operand must be a matrix, and this is {matrix.ndim}-D.")
        for order, lines in (("row", matrix), ("column", matrix.T)):
            ld, rest = divmod(lines.strides[0], matrix.itemsize)
            if (
                not matrix.flags.c_contiguous
                and lines.strides[1] == matrix.itemsize
                and ld >= lines.shape[1]
                and not rest
            ):
                span = as_strided(lines, ((len(lines) - 1) * ld + lines.shape[1],), (matrix.itemsize,), writeable=False)
                return cls(span, matrix.shape, ld, order)
        return cls(np.ascontiguousarray(matrix), matrix.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.memory.dtype

    @property
    def nbytes(self) -> int:
        return self.memory.nbytes

    @property
    def array(self) -> NDArray[Any]:
        strides = (self.ld * self.memory.itemsize, self.memory.itemsize)
        return as_strided(self.memory, self.shape, strides if self.order == "row" else strides[::-1], writeable=False)

    def transposed(self) -> "Dense":
        """The same memory, read the other way."""
        return Dense(self.memory, self.shape[::-1], self.ld, "column" if self.order == "row" else "row")


def _checked_shape(shape: tuple[int, ...], what: str) -> tuple[int, int]:
    if len(shape) != 2 or not all(isinstance(size, int | np.integer) and 0 <= size < _MOST_INT32 for size in shape):
        raise OperandError(f"{what} must have a shape of two sizes that fit int32, not {tuple(shape)}.")
    return int(shape[0]), int(shape[1])


def _freeze(operand: Csr | Dense, *values: object) -> None:
    for field, value in zip(fields(operand), values, strict=True):
        object.__setattr__(operand, field.name, value)
