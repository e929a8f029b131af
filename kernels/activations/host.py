"""The host side of ReLU, sigmoid, tanh and add."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

import workbench as wb

SOURCE = Path(__file__).with_name("activations.cpp")
FUNCTIONS = ("relu", "sigmoid", "tanh", "add")
SYNC_STYLES = ("queues", "barriers", "flags")
TOLERANCES = {"sigmoid": 3e-3, "tanh": 6e-3}
MAX_ELEMENTS = 1 << 31
LINE_FLOATS = 128
SPARE_BYTES = 256  # the ones that Div reads, or the gap between add's inputs in each buffer


def check_limits(function: str, x: NDArray[Any], y: NDArray[Any] | None, chip: wb.Chip) -> None:
    if function not in FUNCTIONS:
        raise wb.WorkbenchError(f"function must be one of {', '.join(FUNCTIONS)}, not {function!r}.")
    for name, tensor in (("x", x), ("y", y)):
        if tensor is not None and tensor.dtype != np.float32:
            raise wb.WorkbenchError(f"{name} must be float32, not {tensor.dtype}.")
    if function == "add" and (y is None or y.shape != x.shape):
        raise wb.WorkbenchError(f"add needs a y of x's shape {x.shape}, not {None if y is None else y.shape}.")
    if not 1 <= x.size <= MAX_ELEMENTS:
        raise wb.WorkbenchError(f"x must have from 1 to {MAX_ELEMENTS:,} elements, not {x.size:,}.")
    if chip.family == "310P" and x.size % 8:
        raise wb.WorkbenchError(f"The 310P copies whole blocks, so x needs a multiple of 8 elements, not {x.size:,}.")


class Activation(wb.Operator):
    """An elementwise function.

    `inputs` holds `function` ("relu", "sigmoid", "tanh" or "add"), `x` (float32, any shape), for add `y` (like `x`),
    and optionally `tolerance`, which replaces the default for sigmoid and tanh.
    """

    chips = ("A2", "A3", "950", "310P")

    def inputs(self, workload: wb.Workload, rng: np.random.Generator) -> dict[str, Any]:
        function, size = workload["function"], workload["size"]
        return {
            "function": function,
            "x": 3 * rng.standard_normal(size, np.float32),
            "y": rng.standard_normal(size, np.float32) if function == "add" else None,
            "tolerance": workload.get("tolerance"),
        }

    def tensor_bytes(self, workload: wb.Workload) -> int:
        return int(workload["size"]) * (12 if workload["function"] == "add" else 8)

    def plan(self, inputs: dict[str, Any], config: wb.Config, chip: wb.Chip) -> wb.Launch:
        function, x, sync = inputs["function"], inputs["x"], config["sync"]
        y = inputs.get("y") if function == "add" else None
        check_limits(function, x, y, chip)

        buffers = 1 if sync == "barriers" else config["buffers"]
        copies = buffers * (1 + (function == "add") + (sync == "queues"))
        lines = -(-x.size // LINE_FLOATS)
        tile_lines = min(config["tile"], (chip.ub_bytes - buffers * SPARE_BYTES) // (4 * copies)) // LINE_FLOATS
        if tile_lines < 1:
            raise wb.Infeasible(f"A tile must hold {LINE_FLOATS} floats, and {copies} of them must fit in UB.")
        blocks = min(config["blocks"], -(-lines // tile_lines))  # each block adds to the launch, so it needs a tile
        tiling = wb.Tiling(
            "ActivationTilingData",
            total=np.uint32(x.size),
            tileSize=np.uint32(min(tile_lines, -(-lines // blocks)) * LINE_FLOATS),
            buffers=np.uint32(buffers),
            function=np.uint32(FUNCTIONS.index(function)),
            sync=np.uint32(SYNC_STYLES.index(sync)),
            useDiv=np.uint32(function in TOLERANCES and config["divide"] == "div"),
        )
        kernel = wb.Kernel(SOURCE, defines={"DTYPE_Y": "float"})  # one build, with or without y
        return wb.Launch(kernel, x, y, wb.Out(x.shape, np.float32), wb.Workspace(0), tiling, blocks=blocks)

    def reference(self, inputs: dict[str, Any]) -> NDArray[Any]:
        x = inputs["x"]
        match inputs["function"]:
            case "relu":
                return np.asarray(np.maximum(x, 0))
            case "sigmoid":
                return np.asarray(expit(x))
            case "tanh":
                return np.asarray(np.tanh(x))
        return np.asarray(x + inputs["y"])

    def precision(self, inputs: dict[str, Any]) -> wb.precision.Rule:
        if inputs["function"] not in TOLERANCES:
            return wb.precision.Exact()
        tolerance = inputs.get("tolerance")
        return wb.precision.Tolerance(atol=TOLERANCES[inputs["function"]] if tolerance is None else tolerance)
