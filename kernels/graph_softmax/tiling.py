"""GraphSoftmax's limits, its tiling fields, and the UB that each variant declares."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

import workbench as wb

COLUMNS = 8
ROW_BYTES = 32
LINE_BYTES = 512
MAX_EDGES = 50_000
MAX_NODES = 1_500_000
MAX_MAGNITUDE = 500


def check_limits(index: NDArray[Any], **features: NDArray[Any]) -> None:
    """Refuse what the kernels cannot take. They index their tables unchecked, so this guards memory too."""
    for name, array in features.items():
        if array.dtype != np.float32 or array.ndim != 2 or array.shape[1] != COLUMNS:
            raise wb.WorkbenchError(f"{name} must be float32 [E, {COLUMNS}], not {array.dtype} {list(array.shape)}.")
        if index.dtype != np.int32 or index.shape != array.shape[:1]:
            raise wb.WorkbenchError(
                f"index must be int32 [{len(array)}], one for each row of {name}, "
                f"not {index.dtype} {list(index.shape)}."
            )
    if not 1 <= len(index) <= MAX_EDGES:
        raise wb.WorkbenchError(f"GraphSoftmax takes 1 to {MAX_EDGES:,} edges, not {len(index):,}.")
    if index.min() < 0 or index.max() >= MAX_NODES:
        raise wb.WorkbenchError(
            f"index must lie in [0, {MAX_NODES:,}), but runs from {index.min():,} to {index.max():,}."
        )


def split(index: NDArray[Any], blocks: int, tile_rows: int, reduce_scratch_bytes: int = 0) -> dict[str, int]:
    """The tiling fields: edges and table rows, each divided evenly over the blocks."""
    edges = len(index)
    core_nodes = -(-(int(index.max()) + 1) // blocks)
    return {
        "coreTask": -(-edges // blocks),
        "coreWorkspace": core_nodes,
        "totalTask": edges,
        "totalWorkspace": core_nodes * blocks,
        "bigCoreCount": edges % blocks or blocks,
        "singleLoopTaskCount": tile_rows,
        "reduceTmpBytes": reduce_scratch_bytes,
    }


def as_tiling(fields: Mapping[str, int]) -> wb.Tiling:
    return wb.Tiling("GraphSoftmaxTilingData", **{name: np.uint32(value) for name, value in fields.items()})


def _padded(nbytes: int, to: int = 32) -> int:
    return -(-nbytes // to) * to


def reduce_scratch_bytes(reduce_rows: int) -> int:
    """A tree reduction first folds its rows onto the largest power of two below their number."""
    return ROW_BYTES << max((reduce_rows - 1).bit_length() - 1, 0)


def optimised_ub_bytes(tile_rows: int, scratch_bytes: int, blocks: int) -> int:
    """Values and statistics; the index and the run table; the reduce scratch; two spare rows; the order flags."""
    return 2 * tile_rows * ROW_BYTES + 4 * _padded(tile_rows * 4) + scratch_bytes + (2 + blocks) * ROW_BYTES


def segmented_buffer_rows(share_rows: int) -> int:
    """The share and one closing row, in whole vector repeats."""
    rows = _padded(share_rows + 1, 64)
    if rows > 255 * 8:
        raise wb.Infeasible(f"A share of {share_rows:,} rows needs over 255 repeats in one call.")
    return rows


def segmented_ub_bytes(buffer_rows: int, scan_steps: int, blocks: int) -> int:
    """Values; two statistics buffers with 8 rows of overhang; three lists; the scan's masks; the cores' messages."""
    rows = buffer_rows + 2 * (buffer_rows + 8) + 5 * (1 + blocks)
    return rows * ROW_BYTES + (3 * 4 + scan_steps) * buffer_rows


def check_budget(ub_bytes: int, budget_bytes: int, remedy: str) -> None:
    if ub_bytes > budget_bytes:
        raise wb.Infeasible(f"The tiling needs {ub_bytes:,} B of UB, above the budget of {budget_bytes:,} B. {remedy}")
