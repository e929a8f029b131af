"""The 4-bit types. NumPy gives each element a byte, and the device packs two into one, the even element low."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.launch.arguments import FOUR_BIT, InOut, Out


def packed(array: NDArray[Any]) -> NDArray[Any]:
    """As bytes, with no padding between rows. An array of any other type is returned as it is."""
    if array.dtype not in FOUR_BIT:
        return array
    bits = np.pad(array.ravel().view(np.uint8) & 15, (0, array.size % 2))
    return np.asarray(bits[::2] | bits[1::2] << 4)


@dataclass(frozen=True, eq=False, init=False)
class PackedOut(Out):
    """Bytes for the kernel, which a run gives as elements: int8 for integers, and float32 for floats."""

    element_shape: tuple[int, ...]
    element_dtype: np.dtype[Any]

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        object.__setattr__(self, "element_shape", shape)
        object.__setattr__(self, "element_dtype", dtype)
        Out.__init__(self, -(-math.prod(shape) // 2), np.uint8)

    def unpacked(self, data: NDArray[Any]) -> NDArray[Any]:
        bits = np.stack([data & 15, data >> 4], axis=1).ravel()[: math.prod(self.element_shape)]
        wide = np.int8 if "int" in self.element_dtype.name else np.float32
        return bits.view(self.element_dtype).astype(wide).reshape(self.element_shape)


class PackedInOut(PackedOut, InOut):
    def __init__(self, array: NDArray[Any]) -> None:
        object.__setattr__(self, "array", packed(array))
        super().__init__(array.shape, array.dtype)


def out_of(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Out:
    return PackedOut(shape, dtype) if dtype in FOUR_BIT else Out(shape, dtype)


def in_out_of(array: NDArray[Any]) -> InOut:
    return PackedInOut(array) if array.dtype in FOUR_BIT else InOut(array)
