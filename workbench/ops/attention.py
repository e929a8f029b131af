"""The softmaxes inside attention layers. With torch, these support autograd."""

import sys
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.chips import ChipLike
from workbench.errors import WorkbenchError
from workbench.ops.conversion import alike, is_tensor, require, to_numpy
from workbench.ops.dispatch import dispatch
from workbench.ops.products import matmul
from workbench.ops.tuned import ConfigPath, Tuned

Array = NDArray[Any]


def graph_softmax(
    src: Any, index: Any, *, chip: ChipLike | None = None, impl: str = "auto", config: ConfigPath | None = None
) -> Any:
    """Softmax of the rows of `src` (float32, [E, 8]) within each group of equal `index` (integers, [E])."""
    tuned = Tuned.of("graph_softmax", chip, config)

    def kernel(src: Array, index: Array) -> Array:
        return tuned.run({"src": src, "index": _as_int32(index)}, edges=index.size)

    def backward(y: Array, dy: Array, index: Array) -> Array:
        return tuned.run_companion("GraphSoftmaxGrad", {"y": y, "dy": dy, "index": _as_int32(index)})

    def differentiable(src: Any, index: Any) -> Any:
        from workbench.ops.autograd import GraphSoftmax

        return GraphSoftmax.apply(kernel, backward, src, index)

    return dispatch(impl, [src, index], kernel, _graph_formula, differentiable, on_host=(0,))


def fused_bias_softmax(
    x: Any,
    bias1: Any = None,
    bias2: Any = None,
    *,
    chip: ChipLike | None = None,
    impl: str = "auto",
    config: ConfigPath | None = None,
) -> Any:
    """Writes `softmax(x + bias1 + bias2)`, over the last axis, into `x` ([B, H, Q, S]), and returns `x`.

    `bias1` is [B, H, 1, S] or like `x`, and `bias2` is like `x`. The type is float32, float16 or bfloat16.
    """
    if not (is_tensor(x) or (isinstance(x, np.ndarray) and x.flags.writeable)):
        raise WorkbenchError("fused_bias_softmax writes over x, so x must be a writable array or a tensor.")
    result = _bias_softmax(x, bias1, bias2, Tuned.of("fused_bias_softmax", chip, config), impl)
    x[...] = result if is_tensor(x) else to_numpy(result)
    return x


def attention_core(
    q: Any,
    k: Any,
    v: Any,
    bias1: Any = None,
    bias2: Any = None,
    *,
    chip: ChipLike | None = None,
    impl: str = "auto",
    config: ConfigPath | None = None,
) -> Any:
    """`fused_bias_softmax(q @ k^T, bias1, bias2) @ v`. The two products are `matmul`'s.

    With 16-bit operands, the scores and the softmax are float32, and only the result is rounded. `config` is
    the softmax's.
    """
    tuned = Tuned.of("fused_bias_softmax", chip, config)
    require(q=q, k=k, v=v)
    q, k, v, bias1, bias2 = alike(q, k, v, bias1, bias2)
    is_matched = q.ndim == k.ndim == v.ndim >= 2 and q.shape[-1] == k.shape[-1] and k.shape[-2] == v.shape[-2]
    if not (is_matched and q.shape[:-2] == k.shape[:-2] == v.shape[:-2] and q.dtype == k.dtype == v.dtype):
        given = ", ".join(f"{list(operand.shape)} {operand.dtype}" for operand in (q, k, v))
        raise WorkbenchError(f"q, k and v must be [B, H, Q, D], [B, H, S, D] and [B, H, S, Dv], of one type: {given}.")
    if q.dtype.itemsize != 2:
        # `impl="kernel"` insists on the softmax alone: a card whose cube we cannot use leaves the products to torch.
        multiply = partial(matmul, chip=chip, impl="auto" if impl == "kernel" else impl)
        return multiply(_bias_softmax(multiply(q, k.swapaxes(-1, -2)), bias1, bias2, tuned, impl), v)
    # A score can pass the range of float16, and bfloat16 would round away the differences that the softmax works on.
    biases = (None if bias is None else _as_type(bias, "float32") for bias in (bias1, bias2))
    wide = attention_core(
        *(_as_type(one, "float32") for one in (q, k, v)), *biases, chip=chip, impl=impl, config=config
    )
    return _as_type(wide, str(q.dtype).removeprefix("torch."))


def _bias_softmax(x: Any, bias1: Any, bias2: Any, tuned: Tuned, impl: str) -> Any:
    def kernel(x: Array, bias1: Array | None, bias2: Array | None) -> Array:
        return tuned.run({"x": x, "bias1": bias1, "bias2": bias2}, shape=list(x.shape), dtype=x.dtype.name)

    def backward(y: Array, dy: Array) -> Array:
        return tuned.run_companion("FusedSoftmaxGrad", {"y": y, "dy": dy})

    def differentiable(*tensors: Any) -> Any:
        from workbench.ops.autograd import BiasSoftmax

        return BiasSoftmax.apply(kernel, backward, *tensors)

    return dispatch(impl, [x, bias1, bias2], kernel, _bias_formula, differentiable)


def _as_type(operand: Any, name: str) -> Any:
    return operand.to(getattr(sys.modules["torch"], name)) if is_tensor(operand) else np.asarray(operand).astype(name)


def _as_int32(index: Array) -> Array:
    """Anything that int32 cannot hold is left for the operator to refuse."""
    narrow = index.astype(np.int32) if index.dtype.kind in "iu" else index
    return narrow if np.array_equal(narrow, index) else index


def _graph_formula(src: Any, index: Any) -> Any:
    import torch

    if index.shape != src.shape[:1] or index.is_floating_point() or bool((index < 0).any()):
        raise WorkbenchError("index must hold one integer of at least 0 for each row of src.")
    nodes, group = torch.unique(index, return_inverse=True)
    table = src.new_zeros((len(nodes), *src.shape[1:]))
    spread = group.reshape(-1, *[1] * (src.ndim - 1)).expand_as(src)
    exps = (src - table.scatter_reduce(0, spread, src.detach(), "amax", include_self=False)[group]).exp()
    return exps / (table.index_add(0, group, exps)[group] + 1e-16)


def _bias_formula(x: Any, *biases: Any) -> Any:
    total = x.float() if x.element_size() == 2 else x
    for bias in biases:
        total = total if bias is None else total + bias.expand_as(x)
    return total.softmax(-1).to(x.dtype)
