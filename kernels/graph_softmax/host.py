"""GraphSoftmax's host side: inputs, the launch, the reference and the precision rule."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import workbench as wb

from . import tiling
from .graphs import make_index
from .tiling import COLUMNS, LINE_BYTES, MAX_MAGNITUDE, ROW_BYTES

HERE = Path(__file__).parent
BASELINE_TILE_ROWS = 2360
BACKWARD_TILE_ROWS = 1280


def _group_totals(values: NDArray[np.float64], index: NDArray[Any], fold: np.ufunc) -> NDArray[np.float64]:
    """For each edge, `fold` over all the rows of its group."""
    order = np.argsort(index, kind="stable")
    _, starts, group = np.unique(index[order], return_index=True, return_inverse=True)
    totals = np.empty_like(values)
    totals[order] = fold.reduceat(values[order], starts)[group]
    return totals


def _blocks(config: wb.Config, chip: wb.Chip) -> int:
    blocks = int(config.get("blocks", chip.vector_cores))
    if blocks > chip.vector_cores:
        raise wb.Infeasible(f"SyncAll would hang: {blocks} blocks do not fit on {chip.vector_cores} cores at once.")
    return blocks


class GraphSoftmax(wb.Operator):
    """Softmax of edge features within each target node."""

    chips = ("A2", "A3", "950")

    def inputs(self, workload: wb.Workload, rng: np.random.Generator) -> dict[str, Any]:
        index = make_index(workload, rng)
        src = rng.uniform(-MAX_MAGNITUDE, MAX_MAGNITUDE, (len(index), COLUMNS))
        # Rows hundreds apart give results of 0 and 1 only, which would hide a wrong sum. Half the columns are close.
        src[:, COLUMNS // 2 :] = src[0, COLUMNS // 2 :] * 0.99 + src[:, COLUMNS // 2 :] * 0.004
        return {"src": src.astype(np.float32), "index": index}

    def plan(self, inputs: dict[str, Any], config: wb.Config, chip: wb.Chip) -> wb.Launch:
        src, index = inputs["src"], inputs["index"]
        tiling.check_limits(index, src=src)
        if not np.abs(src).max() <= MAX_MAGNITUDE:
            raise wb.WorkbenchError(
                f"src must lie in [-{MAX_MAGNITUDE}, {MAX_MAGNITUDE}], but runs from {src.min():g} to {src.max():g}."
            )
        variant, blocks, message_bytes = config["variant"], _blocks(config, chip), ROW_BYTES
        if variant == "baseline":
            fields = tiling.split(index, blocks, BASELINE_TILE_ROWS)
        elif variant == "optimised":
            tile_rows = min(config["tile_rows"], -(-len(index) // blocks))
            scratch_bytes = tiling.reduce_scratch_bytes(config["reduce_rows"])
            budget_bytes = int(config["ub_budget"] * chip.ub_bytes)
            ub_bytes = tiling.optimised_ub_bytes(tile_rows, scratch_bytes, blocks)
            tiling.check_budget(ub_bytes, budget_bytes, "Lower tile_rows, or raise blocks or ub_budget.")
            fields = tiling.split(index, blocks, tile_rows, scratch_bytes)
        else:
            # Each block adds to the launch, so a small graph gets fewer. Nodes count too: the tables may need filling.
            blocks = min(blocks, -(-max(len(index), int(index.max()) + 1) // config["least_share"]))
            buffer_rows = tiling.segmented_buffer_rows(-(-len(index) // blocks))
            ub_bytes = tiling.segmented_ub_bytes(buffer_rows, config["scan_steps"], blocks)
            tiling.check_budget(ub_bytes, chip.ub_bytes_with_select, "The optimised variant can loop over tiles.")
            fields, message_bytes = tiling.split(index, blocks, buffer_rows), LINE_BYTES
        return wb.Launch(
            wb.Kernel(HERE / f"{variant}.cpp", "graph_softmax", constants=config.constants),
            src,
            index,
            wb.Out(src.shape, np.float32),
            wb.Workspace(2 * fields["totalWorkspace"] * ROW_BYTES + blocks * message_bytes),
            tiling.as_tiling(fields),
            blocks=blocks,
        )

    def reference(self, inputs: dict[str, Any]) -> NDArray[np.float64]:
        src, index = inputs["src"].astype(np.float64), inputs["index"]
        exps = np.exp(src - _group_totals(src, index, np.maximum))
        return np.asarray(exps / (_group_totals(exps, index, np.add) + 1e-16))

    def precision(self, inputs: dict[str, Any]) -> wb.precision.Rule:
        return wb.precision.ErrorThreshold(threshold=1e-4, pass_rate=0.9999)


class GraphSoftmaxGrad(GraphSoftmax):
    """The gradient of `src`, from the forward result `y` and its gradient `dy`. Its one optional knob is `blocks`."""

    def inputs(self, workload: wb.Workload, rng: np.random.Generator) -> dict[str, Any]:
        forward = super().inputs(workload, rng)
        y = super().reference(forward).astype(np.float32)
        return {"y": y, "dy": rng.standard_normal(y.shape, np.float32), "index": forward["index"]}

    def plan(self, inputs: dict[str, Any], config: wb.Config, chip: wb.Chip) -> wb.Launch:
        y, dy, index = inputs["y"], inputs["dy"], inputs["index"]
        tiling.check_limits(index, y=y, dy=dy)
        blocks = _blocks(config, chip)
        fields = tiling.split(index, blocks, BACKWARD_TILE_ROWS)
        return wb.Launch(
            wb.Kernel(HERE / "backward.cpp", "graph_softmax_grad"),
            y,
            dy,
            index,
            wb.Out(y.shape, np.float32),
            wb.Workspace(fields["totalWorkspace"] * ROW_BYTES),
            tiling.as_tiling(fields),
            blocks=blocks,
        )

    def reference(self, inputs: dict[str, Any]) -> NDArray[np.float64]:
        y, dy = inputs["y"].astype(np.float64), inputs["dy"]
        return np.asarray(y * (dy - _group_totals(y * dy, inputs["index"], np.add)))
