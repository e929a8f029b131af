"""C++ scalar types and their NumPy counterparts."""

import re
from typing import Any

import numpy as np

_NUMPY_NAMES = {
    **{f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "bool": "bool",
    "char": "int8",
    "unsigned char": "uint8",
    "short": "int16",
    "unsigned short": "uint16",
    "int": "int32",
    "unsigned": "uint32",
    "unsigned int": "uint32",
    "long": "int64",
    "long long": "int64",
    "unsigned long": "uint64",
    "unsigned long long": "uint64",
    "size_t": "uint64",
    "half": "float16",
    "float": "float32",
    "double": "float64",
}


def numpy_dtype(cpp_type: str) -> np.dtype[Any] | None:
    """None for anything but a built-in scalar type."""
    name = _NUMPY_NAMES.get(" ".join(re.sub(r"\b(?:const\b|volatile\b|std::)", "", cpp_type).split()))
    return np.dtype(name) if name else None
