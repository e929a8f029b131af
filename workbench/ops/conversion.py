"""Crossing between NumPy and torch, which is optional."""

import sys
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError


def is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def to_numpy(value: Any) -> NDArray[Any]:
    if not is_tensor(value):
        return np.asarray(value)
    import torch

    tensor = value.detach().cpu().resolve_conj().resolve_neg()
    if tensor.layout != torch.strided:
        raise WorkbenchError(f"This operand must be a dense tensor, and its layout is {tensor.layout}.")
    if tensor.dtype == torch.bfloat16:
        return np.asarray(tensor.view(torch.int16).numpy().view(ml_dtypes.bfloat16))
    return np.asarray(tensor.numpy())


def to_torch(value: Any, device: Any = None) -> Any:
    import torch

    if value is None or is_tensor(value):
        return value
    array = np.require(value, requirements=["C", "W"])
    if array.dtype == ml_dtypes.bfloat16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16).to(device)
    return torch.from_numpy(array).to(device)


def require(**operands: Any) -> None:
    for name, operand in operands.items():
        if operand is None:
            raise WorkbenchError(f"{name} must be an array or a tensor, and is None.")


def alike(*operands: Any) -> list[Any]:
    """Tensors on the first tensor's device, if there is one, and otherwise arrays. None stays."""
    device = next((operand.device for operand in operands if is_tensor(operand)), None)
    return [one if one is None else np.asarray(one) if device is None else to_torch(one, device) for one in operands]
