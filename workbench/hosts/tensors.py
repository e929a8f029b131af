"""A workload's tensors, as text: a type and a shape with a range or values, a file, or a function."""

import ast
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError, unknown_name

MAX_RANK = 25
MAX_CHARACTERS = 100_000
# Ascend C's and the profiler's names. In NumPy, `float` and `int` would be 64 bits.
_TYPES = {
    "float32": "float fp32 f32",
    "float16": "half fp16 f16",
    "bfloat16": "bf16",
    "float64": "double fp64",
    "float8_e4m3fn": "fp8_e4m3fn float8_e4m3",
    "float8_e5m2": "fp8_e5m2",
    "float8_e8m0fnu": "fp8_e8m0 float8_e8m0",
    "float4_e2m1fn": "fp4_e2m1 float4_e2m1 fp4x2_e2m1",
    "int4": "int4b",
    "int32": "int",
    **dict.fromkeys(("int8", "int16", "int64", "uint8", "uint16", "uint32", "uint64", "bool"), ""),
    **dict.fromkeys(("complex64", "complex128"), ""),
}
_SPELLINGS = {spelling: name for name, others in _TYPES.items() for spelling in (name, *others.split())}
_NOT_IN_NUMPY = ("hifloat8", "float4_e1m2", "complex32", "uint1")
_NARROW_RANGES = {"bool": (0, 2), "int4": (-8, 8), "int8": (-128, 128), "uint8": (0, 256)}
_FORM = re.compile(
    r"(?P<type>[\w.]+)\s*[\[(](?P<shape>[^\])]*)[\])]\s*"
    r"(?:=(?P<values>.+)|in\s*\[(?P<low>[^,]+),(?P<high>[^\])]+)(?P<end>[\])]))?",
    re.IGNORECASE | re.DOTALL,
)
_EXAMPLES = "`float16[32,5120]`, `int32[64] in [0, 8)`, `int64[2] = [3, 4]`, `weights.npy` or `make.py:function`"


def dtype_named(name: str) -> np.dtype[Any]:
    spelling = re.sub(r"^(dt_|torch\.|np\.|numpy\.)|_t$", "", name.strip().lower())
    if spelling in _NOT_IN_NUMPY:
        raise WorkbenchError(f"A tensor cannot be of {spelling}, which NumPy lacks. Tune on another of the types.")
    if spelling not in _SPELLINGS:
        raise unknown_name("type", name, _TYPES)
    return np.dtype(_SPELLINGS[spelling])


def _is_whole(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "iub" or dtype == ml_dtypes.int4


@dataclass(frozen=True)
class Generated:
    """A tensor of given values, or else of random ones."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    bounds: tuple[float, float] | None = None
    """The upper one is left out."""
    values: Any = None

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def following(self, before: Sequence[int], after: Sequence[int]) -> Self:
        """As it would be if another tensor changed its shape. Equal extents change alike, as do indices."""
        if np.ndim(self.values):
            return self
        moved = {old: new for old, new in zip(before, after, strict=True) if old != 1}
        # Two axes of one size are told apart by their places, counted from the last as in broadcasting.
        alike = dict(enumerate(zip(before, after, strict=True), len(self.shape) - len(before)))
        is_twin = tuple(before) == self.shape
        shape = tuple(
            alike[axis][1]
            if axis in alike and alike[axis][0] == extent and (is_twin or extent != 1)
            else moved.get(extent, extent)
            for axis, extent in enumerate(self.shape)
        )
        bounds = self.bounds
        if bounds and self.dtype.kind in "iu" and bounds[0] <= 0:
            bounds = bounds[0], moved.get(int(bounds[1]), bounds[1])
        return replace(self, shape=shape, bounds=bounds)

    def make(self, rng: np.random.Generator, index_limit: int) -> NDArray[Any]:
        """Integers wider than a byte are often indices, so unless they have bounds they stay below `index_limit`."""
        if self.values is not None:
            given = np.array(self.values, self.dtype)
            return given.reshape(self.shape) if given.ndim else np.full(self.shape, given)
        if _is_whole(self.dtype):
            low, high = self.bounds or _NARROW_RANGES.get(self.dtype.name, (0, index_limit))
            drawn = np.dtype(np.int8) if self.dtype == ml_dtypes.int4 else self.dtype
            return np.asarray(rng.integers(int(low), int(high), self.shape, drawn), self.dtype)
        bounds = self.bounds or ((0.25, 4.0) if self.dtype.name == "float8_e8m0fnu" else None)  # It has no sign.
        parts = [
            rng.uniform(*bounds, self.shape) if bounds else rng.standard_normal(self.shape, np.float32)
            for _ in range(2 if self.dtype.kind == "c" else 1)
        ]
        return np.asarray(parts[0] + 1j * parts[1] if self.dtype.kind == "c" else parts[0]).astype(self.dtype)


@dataclass(frozen=True)
class Saved:
    file: str

    def load(self, folder: Path) -> NDArray[Any]:
        try:
            array: NDArray[Any] = np.load(folder / self.file, mmap_mode="r")
        except (OSError, ValueError, EOFError) as error:
            raise WorkbenchError(f"Cannot read {folder / self.file} as a NumPy array: {error}") from None
        if array.dtype == "V1":
            raise WorkbenchError(
                f"{folder / self.file} holds 4- or 8-bit values whose type a .npy file cannot name. Give a function "
                "that returns the array instead, such as `make.py:weights`."
            )
        # A .npy file has no name for bfloat16, and NumPy saves it as pairs of bytes.
        return np.asarray(array.view("bfloat16") if array.dtype == "V2" else array)


@dataclass(frozen=True)
class Function:
    file: str
    name: str

    @classmethod
    def parse(cls, text: str) -> Self | None:
        file, _, name = text.strip().replace("\\", "/").rpartition(":")
        return cls(file, name) if file.endswith(".py") and name.isidentifier() else None


@dataclass(frozen=True)
class SameAs:
    """An output that is the memory of an input."""

    input: str


TensorSource = Generated | Saved | Function | SameAs


def parse_tensor(text: object) -> TensorSource:
    if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
        raise WorkbenchError(f"A tensor is text of at most {MAX_CHARACTERS:,} characters, such as {_EXAMPLES}.")
    if text.strip().lower().endswith(".npy"):
        return Saved(text.strip().replace("\\", "/"))
    if function := Function.parse(text):
        return function
    if not (form := _FORM.fullmatch(text.strip().replace("\N{FULLWIDTH COMMA}", ","))):
        raise WorkbenchError(f"Cannot read the tensor {text!r}. Write it like {_EXAMPLES}.")
    extents = [part for part in re.split(r"[\s,x*]+", form["shape"].lower()) if part]
    if len(extents) > MAX_RANK or not all(re.fullmatch(r"\d[\d_]{0,18}", extent, re.ASCII) for extent in extents):
        raise WorkbenchError(f"The shape of {text!r} must be at most {MAX_RANK} whole numbers, none negative.")
    tensor = Generated(dtype_named(form["type"]), tuple(int(extent.replace("_", "")) for extent in extents))
    try:
        if form["values"]:
            return _with_values(tensor, literal(form["values"]))
        return _bounded(tensor, literal(form["low"]), literal(form["high"]), form["end"]) if form["end"] else tensor
    except (ValueError, TypeError, SyntaxError, OverflowError, RecursionError, MemoryError) as error:
        raise WorkbenchError(f"Cannot use the numbers in {text[:200]!r}: {error}.") from None


def literal(text: str) -> Any:
    """Numbers, booleans and lists of them, as TOML or Python writes them."""
    return ast.literal_eval(re.sub(r"(?i)\b(true|false)\b", lambda word: word[0].title(), text.strip()))


def _with_values(tensor: Generated, values: Any) -> Generated:
    array = np.array(values, tensor.dtype)
    if _is_whole(tensor.dtype) and not np.array_equal(array, values):
        raise ValueError(f"{tensor.dtype} cannot hold them")
    if array.ndim and array.size != math.prod(tensor.shape):
        raise ValueError(f"give one value for all, or {math.prod(tensor.shape)}")
    return replace(tensor, values=values)


def _bounded(tensor: Generated, low: float, high: float, bracket: str) -> Generated:
    if _is_whole(tensor.dtype):
        high += bracket == "]"
        _with_values(replace(tensor, shape=(2,)), [low, high - 1])
    if not low < high or not math.isfinite(high - low):
        raise ValueError("the range is empty or endless")
    return replace(tensor, bounds=(low, high))
