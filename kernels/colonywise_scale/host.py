"""The host side of ColonywiseScale: pheromone retention in multi-colony ant optimisation."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import workbench as wb

SOURCE = Path(__file__).with_name("colonywise_scale.cpp")
BY_ELEMENT, BY_SLICE, BY_PATTERN = range(3)
MAX_ELEMENTS = 1 << 30
LINE_FLOATS = 128
SCALAR_TILE = 256
LONG_SLICE = 512
MOST_HELD_COLONIES = 4096


def check_limits(x: NDArray[Any], coeff: NDArray[Any], colony_dim: object) -> None:
    for name, tensor in (("x", x), ("coeff", coeff)):
        if tensor.dtype != np.float32:
            raise wb.WorkbenchError(f"{name} must be float32, not {tensor.dtype}.")
    if not (isinstance(colony_dim, int | np.integer) and -x.ndim <= colony_dim < x.ndim):
        raise wb.WorkbenchError(f"colony_dim must be one of the {x.ndim} axes of x, not {colony_dim!r}.")
    if not 1 <= x.size <= MAX_ELEMENTS:
        raise wb.WorkbenchError(f"x must have from 1 to {MAX_ELEMENTS:,} elements, not {x.size:,}.")
    if coeff.shape != (x.shape[colony_dim],):
        raise wb.WorkbenchError(
            f"coeff must have one value for each of the {x.shape[colony_dim]} colonies on axis {colony_dim} of x, "
            f"but its shape is {coeff.shape}."
        )


def _fitted(wanted: int, copies: int, ub_bytes: int) -> int:
    """The tile nearest to `wanted` floats, in whole lines, of which `copies` fit."""
    lines = min(-(-wanted // LINE_FLOATS), ub_bytes // (4 * copies * LINE_FLOATS))
    if lines < 1:
        raise wb.Infeasible(f"{copies} tiles of {LINE_FLOATS} floats do not fit in UB.")
    return lines * LINE_FLOATS


def _whole(unit: int, most: int) -> int:
    """The most whole units, which are whole lines too if that is possible."""
    step = both if (both := math.lcm(unit, LINE_FLOATS)) <= most else unit
    return most // step * step


class ColonywiseScale(wb.Operator):
    """`x` times one coefficient for each position on an axis.

    `inputs` holds `x` (float32, any rank), `coeff` (float32, one axis) and `colony_dim` (which may be negative).
    """

    chips = ("310B", "A3")

    def inputs(self, workload: wb.Workload, rng: np.random.Generator) -> dict[str, Any]:
        x, colony_dim = rng.random(workload["shape"], np.float32), workload["colony_dim"]
        coeff = workload.get("coeff", rng.uniform(0.5, 1, x.shape[colony_dim]))
        return {"x": x, "coeff": np.asarray(coeff, np.float32), "colony_dim": colony_dim}

    def tensor_bytes(self, workload: wb.Workload) -> int:
        return 8 * int(math.prod(workload["shape"]))

    def plan(self, inputs: dict[str, Any], config: wb.Config, chip: wb.Chip) -> wb.Launch:
        x, coeff, buffers = inputs["x"], inputs["coeff"], config["buffers"]
        check_limits(x, coeff, inputs["colony_dim"])
        colonies, slice_size = len(coeff), math.prod(x.shape[inputs["colony_dim"] % x.ndim + 1 :])
        period, wanted = colonies * slice_size, min(config["tile"], x.size)

        if config["variant"] == "scalar":
            method, tile, held = BY_ELEMENT, SCALAR_TILE, 0
            tiles = -(-x.size // tile)
        elif slice_size >= LONG_SLICE:
            method, held = BY_SLICE, colonies if colonies <= MOST_HELD_COLONIES else 0
            tile = _fitted(wanted, 2 * buffers, chip.ub_bytes - 4 * held - 32)
            tiles = -(-x.size // tile)
        else:
            # Beside the queues: the factors, their offsets, and the coefficients.
            most = min(x.size, _fitted(max(wanted, slice_size), 2 * buffers + 3, chip.ub_bytes - 256))
            tile = most if most == x.size else _whole(period if period <= most else slice_size, most)
            method, held, width = BY_PATTERN, min(colonies, tile // slice_size), max(period, tile)
            tiles = -(-x.size // width) * -(-width // tile)
        tiling = wb.Tiling(
            "ColonywiseScaleTilingData",
            total=np.uint32(x.size),
            colonies=np.uint32(colonies),
            sliceSize=np.uint32(slice_size),
            tileSize=np.uint32(tile),
            heldColonies=np.uint32(held),
            seedSize=np.uint32(min(tile, math.lcm(period, 8))),
            buffers=np.uint32(min(buffers, tiles)),
            method=np.uint32(method),
        )
        y = wb.Out(x.shape, np.float32)
        return wb.Launch(wb.Kernel(SOURCE), x, coeff, y, wb.Workspace(0), tiling, blocks=min(config["blocks"], tiles))

    def reference(self, inputs: dict[str, Any]) -> NDArray[np.float32]:
        x = inputs["x"]
        return np.asarray(x * inputs["coeff"].reshape(-1, *[1] * (x.ndim - 1 - inputs["colony_dim"] % x.ndim)))

    def precision(self, inputs: dict[str, Any]) -> wb.precision.Rule:
        return wb.precision.Exact()
