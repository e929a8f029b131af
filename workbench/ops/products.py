"""The dense matrix product, on the cube cores. With torch, it supports autograd."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.chips import ChipLike
from workbench.errors import WorkbenchError
from workbench.ops.card import on_card
from workbench.ops.conversion import alike, is_tensor, require
from workbench.ops.dispatch import dispatch
from workbench.ops.operands import OperandError
from workbench.ops.tuned import ConfigPath, Tuned


def matmul(
    a: Any, b: Any, *, chip: ChipLike | None = None, impl: str = "auto", config: ConfigPath | None = None
) -> Any:
    """`a @ b`, by NumPy's and torch's rules for vectors and batches, in float16, bfloat16 or float32.

    Sums are float32. An operand that is a transposed view is read in place.
    """
    tuned = Tuned.of("matmul", chip, config)
    require(a=a, b=b)
    a, b = alike(a, b)
    shape = _shape_of_product(tuple(a.shape), tuple(b.shape))
    if a.dtype != b.dtype:
        raise OperandError(f"a and b must have the same type, but they are {a.dtype} and {b.dtype}.")
    if 0 in (*a.shape, *b.shape):
        return a @ b
    a, b = a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b
    if a.ndim > 2 and b.ndim > 2:
        batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        a, b = (_broadcast(one, (*batch, *one.shape[-2:])) for one in (a, b))
    elif a.ndim > 2:
        a = a.reshape(math.prod(a.shape[:-1]), a.shape[-1])  # One tall matrix fills whole tiles.
    return _product(tuned, impl, a, b).reshape(shape)


def _product(tuned: Tuned, impl: str, a: Any, b: Any) -> Any:
    """Of matrices in equal batches, or of a single matrix and a batch."""
    turned = [_is_transposed(a), _is_transposed(b)]
    shape = {"m": a.shape[-2], "n": b.shape[-1], "k": a.shape[-1]}

    def swapped(*operands: Any) -> list[Any]:
        """From the operands to how they are stored, and back."""
        return [one.swapaxes(-1, -2) if is_turned else one for one, is_turned in zip(operands, turned, strict=True)]

    def kernel(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
        if (card := on_card.get()) and not card.builds_for_cube:
            raise WorkbenchError("A kernel for the cube cores needs CANN 8.3 or later.")
        inputs = {"a": a, "b": b, "transpose_a": turned[0], "transpose_b": turned[1]}
        return tuned.run(inputs, **shape, dtype=a.dtype.name)

    def formula(*stored: Any) -> Any:
        left, right = swapped(*stored)
        return left @ right

    def differentiable(*stored: Any) -> Any:
        from workbench.ops.autograd import Product

        return Product.apply(partial(_product, tuned, "kernel"), *swapped(*stored))

    return dispatch(impl, swapped(a, b), kernel, formula, differentiable)


def _shape_of_product(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    refusal = OperandError(f"Shapes cannot be multiplied: a is {list(a)}, and b is {list(b)}.")
    if not (a and b and a[-1] == b[-2:][0]):
        raise refusal
    try:
        return (*np.broadcast_shapes(a[:-2], b[:-2]), *a[-2:-1], *b[1:][-1:])
    except ValueError:
        raise refusal from None


def _broadcast(operand: Any, shape: tuple[int, ...]) -> Any:
    return operand.expand(shape) if is_tensor(operand) else np.broadcast_to(operand, shape)


def _is_transposed(operand: Any) -> bool:
    rows, columns = (operand.stride() if is_tensor(operand) else operand.strides)[-2:]
    return bool(0 < rows < columns)
