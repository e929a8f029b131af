"""One product, checked before anything runs."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import workbench as wb

from .tiling import CUTOFFS, TYPES, result_dtype

OPERATIONS = ("N", "T", "H")  # as it is, transposed, conjugate-transposed
MOST_COLUMNS = 1 << 24


class Unsupported(wb.ops.OperandError, wb.Infeasible):
    """To a caller it is a bad combination, and to a search a config that does not apply."""


@dataclass(frozen=True)
class Problem:
    a: "wb.ops.Csr"
    b: "wb.ops.Dense"
    """op(B), less its conjugation."""
    op_a: str
    op_b: str
    algorithm: str

    @classmethod
    def of(cls, inputs: Mapping[str, Any], algorithm: str) -> "Problem":
        a, b = inputs["a"], inputs["b"]
        op_a, op_b = (str(inputs.get(name, "N")).upper() for name in ("op_a", "op_b"))
        if op_a not in OPERATIONS or op_b not in OPERATIONS:
            raise wb.ops.OperandError(f"op_a and op_b are each N, T or H, not {op_a!r} and {op_b!r}.")
        if a.dtype.name not in TYPES:
            raise wb.ops.OperandError(f"SpMM takes {', '.join(TYPES)}, and A is {a.dtype}.")
        if b.dtype != a.dtype:
            raise wb.ops.OperandError(f"A and B must have the same type, but they are {a.dtype} and {b.dtype}.")
        b = b if op_b == "N" else b.transposed()
        if algorithm == "DEFAULT":
            algorithm = "ALG1" if b.order == "column" else "ALG2"
        if algorithm not in CUTOFFS:
            raise wb.ops.OperandError(f"The algorithm is DEFAULT, {', '.join(CUTOFFS)}, not {algorithm!r}.")
        if algorithm == "ALG3" and (op_a != "N" or op_b == "H"):
            refusal = f"ALG3 takes only an untransposed A and no conjugated B, and was given op_a={op_a}, op_b={op_b}."
            raise Unsupported(f"{refusal} Use ALG1 or ALG2.")
        problem = cls(a, b, op_a, op_b, algorithm)
        (rows, inner), (b_rows, columns) = problem.a_shape, b.shape
        if inner != b_rows:
            raise wb.ops.OperandError(
                f"Shapes cannot be multiplied: op(A) is {rows}x{inner}, and op(B) {b_rows}x{columns}."
            )
        if columns > MOST_COLUMNS:
            raise wb.ops.OperandError(f"op(B) has {columns:,} columns, and the limit is {MOST_COLUMNS:,}.")
        return problem

    @property
    def a_shape(self) -> tuple[int, int]:
        return self.a.shape if self.op_a == "N" else (self.a.shape[1], self.a.shape[0])

    @property
    def shape(self) -> tuple[int, int]:
        return self.a_shape[0], self.b.shape[1]

    @property
    def dtype(self) -> np.dtype[Any]:
        return result_dtype(self.a.dtype)

    def scalar(self, name: str, value: Any) -> complex:
        """As the kernel will hold it. A tensor or array of no dimensions counts as a number."""
        value = value.item() if getattr(value, "shape", None) == () else value
        if not isinstance(value, numbers.Complex):
            raise wb.ops.OperandError(f"{name} must be a number, not {type(value).__name__}.")
        number = complex(value)
        if number.imag and self.dtype.kind != "c":
            raise wb.ops.OperandError(
                f"{name} may be complex only for complex64 operands, and these are {self.a.dtype}."
            )
        if self.dtype.kind == "i" and not (number.real.is_integer() and abs(number.real) < 2**31):
            raise wb.ops.OperandError(f"For int8 operands {name} must be a whole number that fits int32, not {value}.")
        with np.errstate(over="ignore"):
            held = number if self.dtype.kind == "i" else complex(np.complex64(number))
        if np.isfinite(number) and not np.isfinite(held):
            raise wb.ops.OperandError(f"{name} is {value}, which cannot be converted to float32 without overflow.")
        return held

    def addend(self, given: Any) -> "wb.ops.Dense":
        """`input`, as [M, N], or as [1, N] where every row is the same."""
        array = given.array if isinstance(given, wb.ops.Dense) else np.asarray(given)
        if array.dtype != self.dtype:
            raise wb.ops.OperandError(f"input must be {self.dtype}, as the result is, but it is {array.dtype}.")
        try:
            full = np.broadcast_to(array, self.shape)
        except ValueError:
            raise wb.ops.OperandError(f"input of shape {array.shape} does not broadcast to {self.shape}.") from None
        return wb.ops.Dense.of(full[:1] if full.strides[0] == 0 else full)
