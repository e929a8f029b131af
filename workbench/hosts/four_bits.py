"""The 4-bit types. NumPy gives each element a byte, and the device packs two into one, the even element low."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.launch.arguments import FOUR_BIT


def packed_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Rows are not padded, so those of an odd length are no whole bytes."""
    return (*shape[:-1], shape[-1] // 2) if shape and shape[-1] % 2 == 0 else (-(-math.prod(shape) // 2),)


def packed(array: NDArray[Any]) -> NDArray[Any]:
    """As bytes. An array of any other type is returned as it is."""
    if array.dtype not in FOUR_BIT:
        return array
    bits = np.pad(array.ravel().view(np.uint8) & 15, (0, array.size % 2))
    return np.asarray(bits[::2] | bits[1::2] << 4).reshape(packed_shape(array.shape))
