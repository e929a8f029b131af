"""Choosing between a kernel and its torch formula. torch is optional."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import BackendError, WorkbenchError, unknown_name
from workbench.ops.card import OnCard, on_card
from workbench.ops.conversion import is_tensor, to_numpy, to_torch

IMPLS = ("auto", "kernel", "torch")


def call_kernel(kernel: Callable[..., Any], tensors: Sequence[Any], device: Any, on_host: Sequence[int] = ()) -> Any:
    """On an NPU, floating-point operands stay there, except at the places `on_host`, whose values the plan reads."""
    card = OnCard(device) if device.type == "npu" else None

    def array_for(place: int, tensor: Any) -> NDArray[Any]:
        stays = place not in on_host and tensor.is_floating_point() and not tensor.is_sparse_csr
        return card.placeholder(tensor) if card and stays else to_numpy(tensor)

    token = on_card.set(card)
    try:
        arrays = [None if tensor is None else array_for(place, tensor) for place, tensor in enumerate(tensors)]
        return to_torch(kernel(*arrays), device)
    finally:
        on_card.reset(token)


def dispatch(
    impl: str,
    operands: Sequence[Any],
    kernel: Callable[..., NDArray[Any]],
    formula: Callable[..., Any],
    differentiable: Callable[..., Any] | None = None,
    on_host: Sequence[int] = (),
) -> Any:
    """The result, as a tensor if any operand is one. Operands may be None.

    `kernel` takes arrays and `formula` tensors. `differentiable` is the kernel again, on tensors and with a backward.
    """
    if impl not in IMPLS:
        raise unknown_name("impl", impl, IMPLS)
    tensors = [operand for operand in operands if is_tensor(operand)]
    if impl == "torch" and not find_spec("torch"):
        raise WorkbenchError('impl="torch" needs PyTorch, which is not installed.')
    if not tensors:
        if impl == "torch":
            return to_numpy(formula(*map(to_torch, operands)))
        return kernel(*(None if operand is None else np.asarray(operand) for operand in operands))

    import torch

    device = tensors[0].device
    given = [to_torch(operand, device) for operand in operands]
    if impl == "torch":
        return formula(*given)
    try:
        if not (torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)):
            return call_kernel(kernel, given, device, on_host)
        if differentiable is None:
            raise WorkbenchError('This kernel has no backward pass. Detach its operands, or use impl="torch".')
        return differentiable(*given)
    except WorkbenchError as error:
        if impl == "kernel" or (device.type == "npu" and isinstance(error, BackendError)):
            raise
    return formula(*given)
