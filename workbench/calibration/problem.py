"""What every family of probes builds its launch from."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from workbench.launch.arguments import Argument, Out, Tiling
from workbench.launch.kernel import Kernel
from workbench.launch.plan import Launch

PROBES = Path(__file__).parent / "probes"
LINE_BYTES = 512


@dataclass(frozen=True)
class Problem:
    """A case at the size that is run, which has `1 / scale` of its work."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    blocks: int
    knobs: Mapping[str, int]
    ub_bytes: int
    scale: int

    @property
    def count(self) -> int:
        return math.prod(self.shape) // self.scale

    def knob(self, name: str, default: int = 0) -> int:
        return self.knobs.get(name, default)

    def tile_elements(self) -> int:
        if "tile_bytes" in self.knobs:
            return self.knobs["tile_bytes"] // self.dtype.itemsize
        return self.knob("tile_elems") or self.knobs["rows_per_tile"] * self.shape[-1]

    def inputs(self, number: int) -> list[NDArray[Any]]:
        return [numbers(self.count, self.dtype, seed) for seed in range(number)]

    def output(self) -> Out:
        return Out(self.count, self.dtype)

    def launch(self, file: str, entry: str, *args: Argument, **defines: int) -> Launch:
        typed = [np.uint32(argument) if isinstance(argument, int) else argument for argument in args]
        return Launch(Kernel(PROBES / f"{file}.cpp", f"probe_{entry}", defines=defines), *typed, blocks=self.blocks)

    def queued(self, file: str, entry: str, total: int, tile: int, *tensors: Argument) -> Launch:
        tiles = math.ceil(total / tile / self.blocks)
        tiling = Tiling("QueuedTiling", total=total, tile=tile, tilesPerBlock=tiles, columns=self.shape[-1])
        return self.launch(file, entry, *tensors, tiling)


def numbers(count: int, dtype: DTypeLike, seed: int = 0) -> NDArray[Any]:
    return np.resize(np.random.default_rng(seed).uniform(0.5, 1.5, 65_521).astype(dtype), count)


def strided_read(file: str, entry: str, p: Problem) -> Launch:
    """The same reads serve for UB and for L1."""
    rows, columns = p.shape
    tile_rows = p.knobs["tile_rows"]
    if p.knob("every_core_reads_all"):
        first_row, own_rows = tile_rows * p.knob("stagger"), rows // p.scale
    else:
        rows //= p.scale
        first_row = own_rows = rows // p.blocks
    if p.knob("column_slices", 1) > 1:
        # A pass keeps its number of tiles, or cores that drift apart would overlap their hits with others' misses.
        tile_rows //= p.scale
    tile = (min(tile_rows, own_rows), p.knobs["tile_columns"])
    order = (p.knob("passes", 1), p.knob("column_slices", 1), p.knob("l2_bypass"))
    matrix = numbers(rows * columns, p.dtype)
    return p.launch(file, entry, matrix, rows, columns, first_row, own_rows, *tile, *order)


@dataclass(frozen=True)
class Family:
    launch: Callable[[Problem], Launch]
    shows: frozenset[str]
    """The parameters that its time can depend on. The fitter varies no others."""
    waive: tuple[str, ...] = ()
    values: bool = True
    """False where it is timed without its arithmetic."""
