"""Running an operator's plan where its NPU tensors already are.

A plan is made from NumPy arrays, but needs only the shape and type of most. Each of those gets a placeholder that
holds no memory, and the launch finds the tensor again by the placeholder's identity.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.chips import Chip
from workbench.launch.arguments import InOut, Out, Workspace, checked_dtype
from workbench.launch.plan import Launch, Tensor, tensors_of
from workbench.ops.conversion import to_torch


@dataclass
class OnCard:
    device: Any
    _held: dict[int, tuple[NDArray[Any], Any]] = field(default_factory=dict)

    @property
    def chip(self) -> Chip:
        from workbench.backends.npu.in_process import toolchain_for

        return toolchain_for(self.device.index).chip

    @property
    def builds_for_cube(self) -> bool:
        from workbench.backends.npu.in_process import toolchain_for

        return toolchain_for(self.device.index).dialect == "asc"

    def placeholder(self, tensor: Any) -> NDArray[Any]:
        dtype = checked_dtype(str(tensor.dtype).removeprefix("torch."))
        array = np.broadcast_to(np.zeros((), dtype), tuple(tensor.shape))
        self._held[id(array)] = array, tensor.detach().to(self.device)
        return array

    def launch(self, launches: Sequence[Launch]) -> list[Any]:
        """The outputs, as tensors on the card."""
        from workbench.backends.npu.in_process import enqueue

        buffers = tensors_of(launches)
        if self._held.keys() - {id(one.array if isinstance(one, InOut) else one) for one in buffers}:
            raise RuntimeError("The plan has copied an operand whose values are on the card.")
        tensors = [self._tensor_for(buffer) for buffer in buffers]
        enqueue(launches, tensors, self.device)
        return [tensor for tensor, buffer in zip(tensors, buffers, strict=True) if isinstance(buffer, Out)]

    def _tensor_for(self, buffer: Tensor) -> Any:
        import torch

        if isinstance(buffer, Workspace):
            # An empty tensor has a null address, which a kernel would take for a missing workspace.
            return torch.empty(max(buffer.nbytes, 1), dtype=torch.uint8, device=self.device)
        if isinstance(buffer, InOut):
            tensor = self._tensor_for(buffer.array)
            return tensor.clone() if id(buffer.array) in self._held else tensor
        if isinstance(buffer, Out):
            return torch.empty(buffer.shape, dtype=getattr(torch, buffer.dtype.name), device=self.device)
        return self._held[id(buffer)][1].contiguous() if id(buffer) in self._held else to_torch(buffer, self.device)


on_card: ContextVar[OnCard | None] = ContextVar("on_card", default=None)
"""Set while a kernel is being planned for NPU tensors."""
