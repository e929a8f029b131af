"""From the knobs and the algorithm to sizes that fit UB."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import workbench as wb

MOST_LANES = 32
MOST_TILE_SCALARS = 2016  # a repeat stride is at most 255 blocks
WINDOW_BYTES = 4096
NO_CUTOFF = 1 << 31

# What each algorithm fills in where the knob is left at 0. Only ALG3 splits long rows unasked.
CUTOFFS: Mapping[str, int] = {"ALG1": NO_CUTOFF, "ALG2": NO_CUTOFF, "ALG3": 1024}
LINE_BYTES = 512


@dataclass(frozen=True)
class Types:
    """The kernel's template arguments for one element type."""

    element: str
    element_bytes: int
    sum: str = "float"
    parts: int = 1

    @property
    def result_bytes(self) -> int:
        return 4 if self.sum == "int32_t" else self.element_bytes

    def defines(self) -> dict[str, Any]:
        result = self.sum if self.sum == "int32_t" else self.element
        return {"ELEMENT": self.element, "SUM": self.sum, "RESULT": result, "COMPLEX": self.parts == 2}


TYPES = {
    "float16": Types("half", 2),
    "bfloat16": Types("bfloat16_t", 2),
    "float32": Types("float", 4),
    "complex64": Types("float", 4, parts=2),
    "int8": Types("int8_t", 1, "int32_t"),
}


@dataclass(frozen=True)
class Tiling:
    blocks: int
    buckets: int
    bucket_edges: str
    cutoff: int
    tile: int
    lanes: int
    batch: int
    buffers: int
    density: float = field(default=0, repr=False)
    """The cutoff for the cube's panels. 0 leaves everything to the vector cores."""
    threads_per_row: int = field(default=0, repr=False)
    """Above 0 in the SIMT variant. Any such value can use the same workspace."""


def result_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype(np.int32) if dtype == np.int8 else dtype


def copy_pitch(algorithm: str, columns: int, element_bytes: int) -> int:
    """Elements between the rows of a column-major operand's row-major copy.

    ALG1 spends memory on rows that cross no more 512 B lines than they must, since each line costs a gather a request.
    """
    row_bytes = max(columns, 1) * element_bytes
    unit = min(LINE_BYTES, 1 << (row_bytes - 1).bit_length()) if algorithm == "ALG1" else element_bytes
    return _round_up(row_bytes, unit) // element_bytes


def ub_bytes(types: Types, tile: int, lanes: int, batch: int, buffers: int) -> int:
    """What the kernel's constructor declares."""
    sums, gathered, values = (
        _round_up(lanes * tile, 64),
        _round_up(batch * tile, 64),
        _round_up(batch * types.parts, 32),
    )
    total = buffers * (gathered + values) * types.element_bytes + sums * (types.result_bytes + 4 + 4 * types.parts)
    total += values * (4 + 32) + 2 * WINDOW_BYTES
    if types.element_bytes < 4 or types.parts == 2:
        total += 4 * gathered
    return total + (2 * gathered if types.element_bytes == 1 else 0) + (4 * sums if types.parts == 2 else 0)


def choose(types: Types, columns: int, algorithm: str, config: Mapping[str, Any], chip: wb.Chip) -> Tiling:
    """The widest column tile that fits the budget, up to the knob's value."""
    blocks, density = config["blocks"], _density(types, config, chip) if columns else 0
    if density:
        blocks = max(blocks // 2, 1) * 2  # Each block has two vector cores.
    if blocks > chip.vector_cores:
        raise wb.Infeasible(f"SyncAll would hang: {blocks} blocks do not fit on {chip.vector_cores} cores at once.")
    cutoff = config["long_row_cutoff"] or CUTOFFS[algorithm]
    if config.get("variant") == "simt":
        # With one lane, each row's non-zeros stay together.
        return Tiling(blocks, 1, "rows", cutoff, 0, 1, 0, 0, threads_per_row=_threads_per_row(config, chip))
    batch, buffers = config["batch"], config["buffers"]
    lanes, unit = min(MOST_LANES, batch // 2), 32 // types.element_bytes
    widest = _round_up(min(max(columns, 1), config["column_tile"] or MOST_TILE_SCALARS) * types.parts, unit)
    budget = config["ub_budget"] * chip.ub_bytes - WINDOW_BYTES * bool(density)
    tiles = range(min(widest, MOST_TILE_SCALARS), 0, -unit)
    tile = next((tile for tile in tiles if ub_bytes(types, tile, lanes, batch, buffers) <= budget), 0)
    if not tile:
        raise wb.Infeasible(f"No column tile fits {budget:.0f} B of UB. Lower batch or buffers, or raise ub_budget.")
    if tile < widest:
        # Tiles of equal width waste no pass on a sliver.
        scalars = columns * types.parts
        tile = _round_up(-(-scalars // -(-scalars // tile)), unit)
    buckets = config["buckets_per_core"] * blocks
    return Tiling(blocks, buckets, config["bucket_edges"], cutoff, tile, lanes, batch, buffers, density)


def _density(types: Types, config: Mapping[str, Any], chip: wb.Chip) -> float:
    """A space from before the cube variant has neither knob. Complex and whole numbers stay on the vector cores."""
    if config.get("variant") != "cube":
        return 0
    if chip.family not in ("A2", "A3"):
        raise wb.Infeasible(f"The cube variant is written for A2 and A3, and this is a {chip.name}.")
    if not 0 < config["density_cutoff"] <= 1:
        raise wb.Infeasible(f"density_cutoff must be above 0 and at most 1, not {config['density_cutoff']}.")
    return float(config["density_cutoff"]) if (types.sum, types.parts) == ("float", 1) else 0


def _threads_per_row(config: Mapping[str, Any], chip: wb.Chip) -> int:
    if chip.family != "950":
        raise wb.Infeasible(f"The SIMT variant needs a 950, and the chip is {chip.name}.")
    if (count := config["threads_per_row"]) not in [1 << power for power in range(11)]:
        raise wb.Infeasible(f"threads_per_row must be a power of two up to 1024, not {count}.")
    return int(count)


def _round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit
