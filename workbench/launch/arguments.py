"""What a kernel can be given, apart from plain arrays (read-only inputs) and NumPy scalars (passed by value)."""

import math
import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from workbench.errors import WorkbenchError

CPP_TYPES: Mapping[np.dtype[Any], str] = {
    **{np.dtype(f"{sign}int{bits}"): f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    np.dtype(np.bool_): "bool",
    np.dtype(np.float16): "half",
    np.dtype(ml_dtypes.bfloat16): "bfloat16_t",
    np.dtype(np.float32): "float",
    np.dtype(np.float64): "double",
    np.dtype(ml_dtypes.float8_e4m3fn): "fp8_e4m3fn_t",
    np.dtype(ml_dtypes.float8_e5m2): "fp8_e5m2_t",
    np.dtype(ml_dtypes.float8_e8m0fnu): "fp8_e8m0_t",
}
FOUR_BIT = tuple(map(np.dtype, (ml_dtypes.float4_e2m1fn, ml_dtypes.int4, ml_dtypes.uint4)))


def checked_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    try:
        checked = np.dtype(dtype)
    except TypeError as error:
        raise WorkbenchError(f"{error}. Use a NumPy type such as np.float32.") from None
    if checked.hasobject or checked.kind in "SU" or not checked.isnative:
        raise WorkbenchError(f"A kernel cannot be given an array of {checked}. Use numbers in native byte order.")
    if checked in FOUR_BIT:
        raise WorkbenchError(
            f"NumPy gives each {checked} a byte, and the device packs two into one. Use uint8, with the even elements "
            "in the low bits: `bits = array.view(np.uint8) & 15`, and then `bits[..., ::2] | bits[..., 1::2] << 4`."
        )
    return checked


def whole_number(value: Any, what: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise WorkbenchError(f"{what} must be a whole number, not {value!r}.") from None
    if number < 0:
        raise WorkbenchError(f"{what} cannot be negative: {number}.")
    return number


@dataclass(frozen=True, eq=False, init=False)
class Out:
    """An output. It is filled with invalid values first, so elements that the kernel does not write are visible."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def __init__(self, shape: int | Iterable[int], dtype: DTypeLike) -> None:
        sizes = shape if isinstance(shape, Iterable) else (shape,)
        object.__setattr__(self, "shape", tuple(whole_number(size, "A size in an output's shape") for size in sizes))
        object.__setattr__(self, "dtype", checked_dtype(dtype))

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


@dataclass(frozen=True, eq=False, init=False)
class InOut(Out):
    """An output that starts as a copy of `array`. The array itself is never changed."""

    array: NDArray[Any]

    def __init__(self, array: ArrayLike) -> None:
        object.__setattr__(self, "array", np.asarray(array))
        super().__init__(self.array.shape, self.array.dtype)


@dataclass(frozen=True, eq=False)
class Workspace:
    """The user bytes of a workspace. Its contents are undefined at first."""

    nbytes: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "nbytes", whole_number(self.nbytes, "A workspace's size"))


@dataclass(frozen=True, eq=False, init=False)
class Tiling:
    """A tiling struct: the source's own of that name, or else one declared from these fields, in this order.

    A field is a NumPy scalar, an array, or another `Tiling`. The source's own struct takes Python numbers too.
    """

    name: str
    fields: Mapping[str, Any]

    def __init__(self, name: str, /, **fields: Any) -> None:
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_][\w:]*(<[\w:, ]+>)?", name, re.ASCII):
            raise WorkbenchError(f"A tiling's first argument is the name of its C++ struct, not {name!r}.")
        for field in fields:
            if not re.fullmatch(r"[A-Za-z_]\w*", field, re.ASCII):
                raise WorkbenchError(f"{field!r} cannot be the name of a field of {name}.")
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "fields", fields)


@dataclass(frozen=True, eq=False, init=False)
class TilingBytes(Tiling):
    """Tiling data as a host's own C++ laid it out. `name` is its struct, unless the kernel registers one."""

    data: bytes

    def __init__(self, name: str, data: bytes) -> None:
        super().__init__(name or "wb_unnamed_tiling")
        object.__setattr__(self, "data", bytes(data))


Argument = NDArray[Any] | np.generic | int | float | Out | Workspace | Tiling | None
