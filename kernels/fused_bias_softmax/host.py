"""The host side of FusedBiasSoftmax, as in OpenFold attention, and of its gradient."""

import math
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

import workbench as wb

from .tiling import METHODS, Layout, most_rows, pitch_of, reducer_bytes

HERE = Path(__file__).parent
TYPES = {"float32": np.float32, "float16": np.float16, "bfloat16": ml_dtypes.bfloat16}  # in order of tiling key
MAX_COLUMNS = 4096
MAX_ELEMENTS = 1 << 31


def check_limits(name: str, x: NDArray[Any], **others: NDArray[Any] | None) -> None:
    if x.dtype not in TYPES.values():
        raise wb.WorkbenchError(f"{name} must be float32, float16 or bfloat16, not {x.dtype}.")
    if x.ndim != 4:
        raise wb.WorkbenchError(f"{name} must have the four axes [B, H, Q, S], but its shape is {x.shape}.")
    if not 1 <= x.shape[3] <= MAX_COLUMNS:
        raise wb.WorkbenchError(f"S, the last axis of {name}, must be from 1 to {MAX_COLUMNS}, not {x.shape[3]}.")
    if not 1 <= x.size <= MAX_ELEMENTS:
        raise wb.WorkbenchError(f"{name} must have from 1 to {MAX_ELEMENTS:,} elements, not {x.size:,}.")
    for other_name, other in others.items():
        if other is None:
            continue
        if other.dtype != x.dtype:
            raise wb.WorkbenchError(f"{other_name} must be {x.dtype} as {name} is, not {other.dtype}.")
        shapes = {x.shape, (*x.shape[:2], 1, x.shape[3])} if other_name == "bias1" else {x.shape}
        if other.shape not in shapes:
            allowed = " or ".join(map(str, sorted(shapes)))
            raise wb.WorkbenchError(f"{other_name} must have the shape {allowed}, not {other.shape}.")


def _kernel(name: str, dtype: np.dtype[Any]) -> wb.Kernel:
    return wb.Kernel(HERE / f"{name}.cpp", tiling_key=list(TYPES).index(dtype.name))


def _launch(
    x: NDArray[Any],
    result: wb.InOut,
    bias1: NDArray[Any] | None,
    bias2: NDArray[Any] | None,
    knobs: dict[str, Any],
    chip: wb.Chip,
) -> wb.Launch:
    rows, columns = math.prod(x.shape[:3]), x.shape[3]
    period = 0 if bias1 is None else x.shape[2] // bias1.shape[2]
    if knobs["softmax"] == "add_only" and period <= 1:
        # A plain add has no rows to keep apart, so joining them spares the baseline their padding.
        while columns * x.itemsize % 512 and rows % 2 == 0 and 2 * columns <= MAX_COLUMNS:
            rows, columns = rows // 2, 2 * columns
    wanted = Layout(
        columns, x.itemsize, period, bias2 is not None, knobs["softmax"], knobs["depth"], knobs["scratch_kib"] << 10
    )
    layout, tile_rows = wanted.fitted(int(knobs["ub_budget"] * chip.ub_bytes))
    # Each block adds to the launch. A short row still costs a whole request of 512 B.
    blocks = min(knobs["blocks"], rows, -(-rows * max(columns, 128) // knobs["least_share"]))
    tile_rows = min(tile_rows, -(-rows // blocks), tile_rows if knobs["rows"] == "fit" else knobs["rows"])
    tiling = wb.Tiling(
        "FusedBiasSoftmaxTilingData",
        rows=np.uint32(rows),
        columns=np.uint32(columns),
        tileRows=np.uint32(tile_rows),
        depth=np.uint32(layout.depth),
        bias1Period=np.uint32(period),
        bias1Rows=np.uint32(layout.bias1_rows(tile_rows)),
        hasBias2=np.uint32(layout.has_bias2),
        method=np.uint32(METHODS.index(layout.method)),
        scratchBytes=np.uint32(layout.scratch_bytes),
    )
    kernel = _kernel("fused_bias_softmax", x.dtype)
    return wb.Launch(kernel, result, bias1, bias2, wb.Workspace(0), tiling, blocks=blocks)


class FusedBiasSoftmax(wb.Operator):
    """`softmax(x + bias1 + bias2)` over the last axis. The one output is `x`, written over.

    `inputs` holds `x` ([B, H, Q, S]; float32, float16 or bfloat16), and optionally `bias1` ([B, H, 1, S] or like `x`)
    and `bias2` (like `x`), both of `x`'s type.
    """

    chips = ("A2", "A3")

    def inputs(self, workload: wb.Workload, rng: np.random.Generator) -> dict[str, Any]:
        shape = tuple(workload["shape"])
        shapes = {"full": shape, "broadcast": (*shape[:2], 1, *shape[3:]), "none": None}
        kinds = {"x": "full", "bias1": workload.get("bias1", "broadcast"), "bias2": workload.get("bias2", "full")}
        dtype = workload.get("dtype", "float32")
        if dtype not in TYPES or not set(kinds.values()) <= set(shapes):
            raise wb.WorkbenchError(
                f"In the workload {workload.name!r}, dtype must be one of {', '.join(TYPES)}, "
                f"and each bias one of {', '.join(shapes)}."
            )
        return {
            name: None if (size := shapes[kind]) is None else rng.standard_normal(size, np.float32).astype(TYPES[dtype])
            for name, kind in kinds.items()
        }

    def tensor_bytes(self, workload: wb.Workload) -> int:
        return 8 * int(math.prod(workload["shape"]))

    def plan(self, inputs: dict[str, Any], config: wb.Config, chip: wb.Chip) -> list[wb.Launch]:
        x, bias1, bias2 = inputs["x"], inputs.get("bias1"), inputs.get("bias2")
        check_limits("x", x, bias1=bias1, bias2=bias2)
        result, knobs = wb.InOut(x), dict(config)
        if config["variant"] == "fused":
            return [_launch(x, result, bias1, bias2, knobs, chip)]
        adding = knobs | {"softmax": "add_only", "rows": config["add_rows"], "blocks": config["add_blocks"]}
        adds = [_launch(x, result, bias, None, adding, chip) for bias in (bias1, bias2) if bias is not None]
        return [*adds, _launch(x, result, None, None, knobs, chip)]

    def reference(self, inputs: dict[str, Any]) -> NDArray[np.float64]:
        logits = inputs["x"].astype(np.float64)
        for bias in (inputs.get("bias1"), inputs.get("bias2")):
            if bias is not None:
                logits += bias.astype(np.float32)
        return np.asarray(softmax(logits, axis=-1))

    def precision(self, inputs: dict[str, Any]) -> wb.precision.Rule:
        return _rule(inputs["x"].dtype)


def _rule(dtype: np.dtype[Any]) -> wb.precision.Rule:
    return wb.precision.Tolerance(atol=1e-5) if dtype == np.float32 else wb.precision.Tolerance(atol=2e-2, rtol=4e-3)


class FusedSoftmaxGrad(FusedBiasSoftmax):
    """The gradient of the softmax's input. Its one optional knob is `blocks`.

    `inputs` holds the forward result `y` and its gradient `dy`, with the shape and type that `x` had.
    """

    def inputs(self, workload: wb.Workload, rng: np.random.Generator) -> dict[str, Any]:
        forward = super().inputs(workload, rng)
        y = super().reference(forward).astype(forward["x"].dtype)
        return {"y": y, "dy": rng.standard_normal(y.shape, np.float32).astype(y.dtype)}

    def plan(self, inputs: dict[str, Any], config: wb.Config, chip: wb.Chip) -> list[wb.Launch]:
        y, dy = inputs["y"], inputs["dy"]
        check_limits("y", y, dy=dy)
        rows, columns = math.prod(y.shape[:3]), y.shape[3]
        blocks = min(config.get("blocks", chip.vector_cores), rows)
        # Two buffers each of y, dy and dx, and for 16-bit types one of each in float32: 24 B an element either way.
        row_bytes = 24 * pitch_of(columns, y.itemsize)
        tile_rows = most_rows(lambda count: count * row_bytes + reducer_bytes(count, columns), chip.ub_bytes)
        if not tile_rows:
            raise wb.Infeasible(f"One row needs over {row_bytes:,} B of UB, and {chip.name} has {chip.ub_bytes:,} B.")
        tiling = wb.Tiling(
            "FusedSoftmaxGradTilingData",
            rows=np.uint32(rows),
            columns=np.uint32(columns),
            tileRows=np.uint32(min(tile_rows, -(-rows // blocks))),
        )
        kernel, dx = _kernel("fused_softmax_grad", y.dtype), wb.Out(y.shape, y.dtype)
        return [wb.Launch(kernel, y, dy, dx, wb.Workspace(0), tiling, blocks=blocks)]

    def reference(self, inputs: dict[str, Any]) -> NDArray[np.float64]:
        y, dy = inputs["y"].astype(np.float64), inputs["dy"].astype(np.float64)
        return np.asarray(y * (dy - (y * dy).sum(axis=-1, keepdims=True)))

    def precision(self, inputs: dict[str, Any]) -> wb.precision.Rule:
        return _rule(inputs["y"].dtype)
