"""CANN's data types, by NumPy's names."""

from collections.abc import Mapping
from typing import NamedTuple


class DataType(NamedTuple):
    number: int
    """`ge::DataType`."""
    cpp: str
    """What the operator build sets a `DTYPE_` macro to."""


# NumPy has no uint1, complex32, hifloat8 or float4_e1m2. An OpDef may list them, and no array can match.
DATA_TYPES: Mapping[str, DataType] = {
    "float32": DataType(0, "float"),
    "float16": DataType(1, "half"),
    "int8": DataType(2, "int8_t"),
    "int32": DataType(3, "int32_t"),
    "uint8": DataType(4, "uint8_t"),
    "int16": DataType(6, "int16_t"),
    "uint16": DataType(7, "uint16_t"),
    "uint32": DataType(8, "uint32_t"),
    "int64": DataType(9, "int64_t"),
    "uint64": DataType(10, "uint64_t"),
    "float64": DataType(11, "double"),
    "bool": DataType(12, "bool"),
    "complex64": DataType(16, "complex64"),
    "complex128": DataType(17, "unknown"),
    "bfloat16": DataType(27, "bfloat16_t"),
    "int4": DataType(29, "int4b_t"),
    "uint1": DataType(30, "uint1b_t"),
    "complex32": DataType(33, "complex32"),
    "hifloat8": DataType(34, "hifloat8_t"),
    "float8_e5m2": DataType(35, "fp8_e5m2_t"),
    "float8_e4m3fn": DataType(36, "fp8_e4m3fn_t"),
    "float8_e8m0fnu": DataType(37, "fp8_e8m0_t"),
    "float4_e2m1fn": DataType(40, "fp4x2_e2m1_t"),
    "float4_e1m2": DataType(41, "fp4x2_e1m2_t"),
}
UNDEFINED = 28
NAMES: Mapping[int, str] = {row.number: name for name, row in DATA_TYPES.items()}
