"""The host side of the matrix product."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

import workbench as wb

SOURCE = Path(__file__).with_name("matmul.cpp")
ELEMENTS = {"float16": "half", "bfloat16": "bfloat16_t", "float32": "float"}
RTOLS = {"float16": 2**-10, "bfloat16": 2**-7, "float32": 2**-20}
FRACTAL = 16
MOST_SIZE = (1 << 31) - 1


@dataclass(frozen=True)
class Problem:
    batch: tuple[int, ...]
    m: int
    n: int
    k: int

    @classmethod
    def of(cls, inputs: dict[str, Any]) -> "Problem":
        a, b = inputs["a"], inputs["b"]
        if a.dtype != b.dtype or a.dtype.name not in ELEMENTS:
            raise wb.WorkbenchError(f"a and b must have one type, of {', '.join(ELEMENTS)}: {a.dtype} and {b.dtype}.")
        if min(a.ndim, b.ndim) < 2 or not all(1 <= size <= MOST_SIZE for size in (*a.shape, *b.shape)):
            raise wb.WorkbenchError(f"a and b must be matrices, with sizes from 1 to 2^31 - 1: {a.shape}, {b.shape}.")
        (*a_batch, m, k), (*b_batch, b_rows, n) = (one.shape for one in operands(inputs))
        if k != b_rows:
            raise wb.WorkbenchError(f"Shapes cannot be multiplied: op(a) is {m}x{k}, and op(b) {b_rows}x{n}.")
        if a_batch and b_batch and a_batch != b_batch:
            raise wb.WorkbenchError(f"The batches must be equal, or one a single matrix: {a_batch} and {b_batch}.")
        return cls(tuple(a_batch or b_batch), m, n, k)


def operands(inputs: dict[str, Any]) -> list[NDArray[Any]]:
    """op(a) and op(b)."""
    return [inputs[name].swapaxes(-1, -2) if inputs.get(f"transpose_{name}") else inputs[name] for name in "ab"]


def padded(size: int, unit: int = FRACTAL) -> int:
    return -(-size // unit) * unit


def dtype_of(workload: wb.Workload) -> np.dtype[Any]:
    name = str(workload.get("dtype", "float16")).lower()
    if name not in ELEMENTS:
        raise wb.WorkbenchError(f"Unknown dtype {name!r}. Choose from: {', '.join(ELEMENTS)}.")
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


class Matmul(wb.Operator):
    """`op(a) @ op(b)`, summed in float32.

    The inputs are `a` and `b`, of one type, and optionally `transpose_a` and `transpose_b`, which say that one is
    stored with its last two axes swapped. Any axes before those are the batch, which one of the two may lack.
    """

    chips = ("A2", "A3")

    def inputs(self, workload: wb.Workload, rng: np.random.Generator) -> dict[str, Any]:
        m, n, k = (workload[name] for name in "mnk")
        batch = (workload["batch"],) if "batch" in workload else ()
        inputs: dict[str, Any] = {}
        for name, shape in {"a": (m, k), "b": (k, n)}.items():
            is_transposed = inputs[f"transpose_{name}"] = workload.get(f"transpose_{name}", False)
            if not isinstance(is_transposed, bool):
                raise wb.WorkbenchError(f"transpose_{name} is true or false, not {is_transposed!r}.")
            values = rng.random((*batch, *(shape[::-1] if is_transposed else shape)), np.float32)
            inputs[name] = (2 * values - 1).astype(dtype_of(workload), copy=False)
        return inputs

    def tensor_bytes(self, workload: wb.Workload) -> int:
        m, n, k = (workload[name] for name in "mnk")
        return int(workload.get("batch", 1) * (m * k + k * n + m * n) * dtype_of(workload).itemsize)

    def plan(self, inputs: dict[str, Any], config: wb.Config, chip: wb.Chip) -> wb.Launch:
        a, b, problem = inputs["a"], inputs["b"], Problem.of(inputs)
        for knob, unit in {"tile_m": FRACTAL, "tile_n": FRACTAL, "l0_k": 2 * FRACTAL, "l1_k": config["l0_k"]}.items():
            if config[knob] < 1 or config[knob] % unit:
                raise wb.Infeasible(f"{knob} must be a multiple of {unit}, not {config[knob]}.")
        tile_m, tile_n = min(config["tile_m"], padded(problem.m)), min(config["tile_n"], padded(problem.n))
        # The depths count 16-bit elements, so that a config fills the same bytes in every type.
        l0_k = min(config["l0_k"] * 2 // a.itemsize, padded(problem.k))
        l1_k = min(config["l1_k"] * 2 // a.itemsize // l0_k * l0_k, padded(problem.k, l0_k))
        batch, down, across = math.prod(problem.batch), -(-problem.m // tile_m), -(-problem.n // tile_n)
        fields = {
            "batch": batch,
            "m": problem.m,
            "n": problem.n,
            "k": problem.k,
            "transposesA": bool(inputs.get("transpose_a")),
            "transposesB": bool(inputs.get("transpose_b")),
            "sharesA": a.ndim == 2,
            "sharesB": b.ndim == 2,
            "swizzle": min(config["swizzle"], down),
            "tileM": tile_m,
            "tileN": tile_n,
            "l1K": l1_k,
            "l0K": l0_k,
            "l1Buffers": config["l1_buffers"],
            "l0Buffers": config["l0_buffers"],
            "l0cBuffers": 1 if config["unit_flag"] else config["l0c_buffers"],
            "unitFlag": config["unit_flag"],
            "shuffleK": config["shuffle_k"],
        }
        tiling = wb.Tiling("BatchMatmulTilingData", **{name: np.uint32(value) for name, value in fields.items()})
        kernel = wb.Kernel(SOURCE, defines={"ELEMENT": ELEMENTS[a.dtype.name]})
        c = wb.Out((*problem.batch, problem.m, problem.n), a.dtype)
        return wb.Launch(kernel, a, b, c, wb.Workspace(0), tiling, blocks=min(config["blocks"], batch * down * across))

    def reference(self, inputs: dict[str, Any]) -> NDArray[Any]:
        a, b = (one.astype(np.float64 if one.itemsize == 4 else np.float32) for one in operands(inputs))
        return np.asarray(np.matmul(a, b))

    def precision(self, inputs: dict[str, Any]) -> wb.precision.Rule:
        """One step of the result's type, and what float32 loses in a sum of k terms that are below 1."""
        return wb.precision.Tolerance(atol=2**-22 * Problem.of(inputs).k, rtol=RTOLS[inputs["a"].dtype.name])
