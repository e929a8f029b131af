"""The host side of row softmax."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

import workbench as wb

SOURCE = Path(__file__).with_name("softmax.cpp")
VARIANTS = ("scalar", "vector", "tiled", "prefetch", "registers")
SYNC_STYLES = ("queues", "barriers", "flags")
MAX_ELEMENTS = 1 << 31
MAX_TILE_ROWS = 8 * 255
LONG_ROW_TILE_COLUMNS = 8192


def check_limits(x: NDArray[Any], chip: wb.Chip) -> None:
    if x.dtype != np.float32:
        raise wb.WorkbenchError(f"x must be float32, not {x.dtype}.")
    if x.ndim == 0 or not 1 <= x.size <= MAX_ELEMENTS:
        raise wb.WorkbenchError(
            f"x must have an axis, and from 1 to {MAX_ELEMENTS:,} elements. Its shape is {x.shape}."
        )
    if chip.family == "310P" and x.shape[-1] % 8:
        raise wb.WorkbenchError(
            f"The 310P copies whole blocks, so rows need a multiple of 8 floats, not {x.shape[-1]}."
        )


def rows_that_fit(columns: int, copies: int, ub_bytes: int) -> int:
    """Each fold of a row leaves an eighth of it, so a seventh and a few blocks bound every variant's scratch."""
    pitch = -(-columns // 8) * 8
    return (ub_bytes // 4 - 64) // (copies * pitch + pitch // 7 + 48)


class Softmax(wb.Operator):
    """Softmax over the last axis. `inputs` holds `x`: float32, of any shape with at least one axis."""

    chips = ("A2", "A3", "950", "310P")

    def inputs(self, workload: wb.Workload, rng: np.random.Generator) -> dict[str, Any]:
        return {"x": rng.standard_normal((workload["rows"], workload["columns"]), np.float32)}

    def tensor_bytes(self, workload: wb.Workload) -> int:
        return 8 * int(workload["rows"]) * int(workload["columns"])

    def plan(self, inputs: dict[str, Any], config: wb.Config, chip: wb.Chip) -> wb.Launch:
        x, variant, sync = inputs["x"], config["variant"], config["sync"]
        check_limits(x, chip)
        if variant == "registers" and chip.family != "950":
            raise wb.Infeasible(f"The registers variant needs a 950, and this is a {chip.name}.")
        rows, columns = math.prod(x.shape[:-1]), x.shape[-1]
        wanted_rows = min(config["tile_rows"], MAX_TILE_ROWS) if variant not in ("scalar", "vector") else 1
        blocks = min(config["blocks"], rows)
        share = -(-rows // blocks)

        # Where UB is short, give up rows first, then buffers, then holding a row whole.
        ub_bytes = chip.ub_bytes_with_select if chip.family == "310P" else chip.ub_bytes  # its Brcb uses the top
        copies = 2 if sync == "queues" else 1
        buffers = (
            1 if sync == "barriers" and variant not in ("prefetch", "registers") else min(config["buffers"], share)
        )
        while buffers > 1 and rows_that_fit(columns, buffers * copies, ub_bytes) < 1:
            buffers -= 1
        tile_rows = min(wanted_rows, share, rows_that_fit(columns, buffers * copies, ub_bytes))
        tiling = wb.Tiling(
            "RowSoftmaxTilingData",
            rows=np.uint32(rows),
            columns=np.uint32(columns),
            tileRows=np.uint32(max(tile_rows, 1)),
            tileColumns=np.uint32(columns if tile_rows else LONG_ROW_TILE_COLUMNS),
            buffers=np.uint32(min(buffers, -(-share // max(tile_rows, 1)))),
            variant=np.uint32(VARIANTS.index(variant)),
            sync=np.uint32(SYNC_STYLES.index(sync)),
        )
        return wb.Launch(wb.Kernel(SOURCE), x, wb.Out(x.shape, np.float32), wb.Workspace(0), tiling, blocks=blocks)

    def reference(self, inputs: dict[str, Any]) -> NDArray[np.float64]:
        return np.asarray(softmax(inputs["x"].astype(np.float64), axis=-1))

    def precision(self, inputs: dict[str, Any]) -> wb.precision.Rule:
        return wb.precision.Tolerance(atol=1e-8, rtol=1e-5)
