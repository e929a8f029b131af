"""A list of tensors behind one pointer, as the operator framework passes a dynamic input or output."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from workbench.launch.arguments import Out

ADDRESS_BYTES = 8


@dataclass(frozen=True, eq=False)
class TensorList:
    members: Sequence[NDArray[Any] | Out]
    shapes: Sequence[tuple[int, ...]] = ()
    """What the kernel is told, where that is not the members' own: those of 4-bit types are given as bytes."""

    @property
    def header(self) -> bytes:
        """What comes before the members' addresses: its own size, and then each rank and shape.

        After each rank stands the length of the list, where Ascend C's `ListTensorDesc` looks for it.
        """
        count = len(self.members)
        told = self.shapes or [one.shape for one in self.members]
        shapes = b"".join(struct.pack(f"<II{len(shape)}q", len(shape), count, *shape) for shape in told)
        return struct.pack("<Q", 8 + len(shapes)) + shapes
