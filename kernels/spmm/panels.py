"""Reordering for the cube: group the rows that use the same columns, and take out the dense blocks that this makes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import workbench as wb

FRACTAL = 16
MOST_ROWS = 128
ROUNDS = 3
NO_SLOT = 0xFFFFFFFF
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Panels:
    """Each is up to 128 rows, and the columns in which at least the cutoff's share of them have a non-zero."""

    slots: Indices
    """For each row of op(A), its row of the cube's sums, or `NO_SLOT`."""
    edges: Indices
    """For each panel, and for the end: its first slot, and its starts in `columns` and (over 16) `values`."""
    columns: Indices
    values: NDArray[Any]
    """Each panel as a row-major matrix, its rows padded to 16 elements."""
    rest: "wb.ops.Csr"
    """What is left of op(A) for the vector cores."""

    @property
    def rows(self) -> int:
        return int(self.edges[-1, 0])


def find_panels(a: "wb.ops.Csr", is_transposed: bool, cutoff: float) -> Panels | None:
    """None if no block of at least 16 x 16 is that dense."""
    rows = np.repeat(np.arange(a.shape[0]), np.diff(a.row_offsets))
    columns, values, (height, width) = a.columns.astype(np.int64) - a.base, a.values, a.shape
    if is_transposed:
        order = np.argsort(columns, kind="stable")
        rows, columns, values, (height, width) = columns[order], rows[order], values[order], (width, height)
    # A repeat stays with the vector cores, which add it without rounding to the element's type.
    entries = np.unique(rows * width + columns, return_index=True)[1]
    if len(entries) < FRACTAL:
        return None
    panel_of = _cut(_groups(rows[entries], columns[entries], height, width))
    entries = entries[panel_of[rows[entries]] >= 0]
    heights = np.bincount(panel_of[panel_of >= 0])

    # A cell is one column of one panel.
    cells, cell_of, counts = np.unique(
        panel_of[rows[entries]] * width + columns[entries], return_inverse=True, return_counts=True
    )
    is_dense = counts >= cutoff * heights[cells // width]
    depths = np.bincount(cells[is_dense] // width, minlength=len(heights))
    is_kept = depths >= FRACTAL
    if not is_kept.any():
        return None
    is_dense &= is_kept[cells // width]
    heights, depths = heights * is_kept, depths * is_kept
    pitches = -(-depths // FRACTAL) * FRACTAL
    edges = np.cumsum(np.r_[[[0, 0, 0]], np.c_[heights, depths, heights * pitches // FRACTAL]], axis=0)

    members = np.flatnonzero((panel_of >= 0) & is_kept[panel_of])
    slots = np.full(height, NO_SLOT)
    slots[members[np.argsort(panel_of[members], kind="stable")]] = np.arange(len(members))
    taken, listed = entries[is_dense[cell_of]], (np.cumsum(is_dense) - 1)[cell_of[is_dense[cell_of]]]
    panel = panel_of[rows[taken]]
    first_slot, first_listed, first_value = edges[panel].T
    dense = np.zeros(edges[-1, 2] * FRACTAL, a.dtype)
    places = first_value * FRACTAL + (slots[rows[taken]] - first_slot) * pitches[panel] + listed - first_listed
    dense[places] = values[taken]
    left = np.delete(np.arange(len(rows)), taken)
    offsets = np.searchsorted(rows[left], np.arange(height + 1))
    rest = wb.ops.Csr(offsets, columns[left], values[left], (height, width))
    return Panels(slots, edges[np.r_[is_kept, True]], cells[is_dense] % width, dense, rest)


def _groups(rows: Indices, columns: Indices, height: int, width: int) -> Indices:
    """A label for each row, or -1 for an empty one, by label propagation (Raghavan, Albert and Kumara, 2007).

    Rows take the commonest label of their columns, and columns that of their rows. A tie goes to the busier column's.
    """
    labels = np.argsort(np.argsort(-np.bincount(columns, minlength=width), kind="stable"))
    for _ in range(ROUNDS):
        labels = _commonest(columns, _commonest(rows, labels[columns], height, width)[rows], width, width)
    return _commonest(rows, labels[columns], height, width)


def _commonest(owners: Indices, labels: Indices, count: int, most_labels: int) -> Indices:
    pairs, votes = np.unique(owners * most_labels + labels, return_counts=True)
    best = np.zeros(count, np.int64)
    np.maximum.at(best, pairs // most_labels, (votes + 1) * most_labels - 1 - pairs % most_labels)
    return np.where(best > 0, most_labels - 1 - best % most_labels, -1)


def _cut(labels: Indices) -> Indices:
    """Each group in equal panels. Gives each row's panel, or -1 where its group would not fill a fractal."""
    found, group_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    counts = -(-sizes // MOST_ROWS) * ((sizes >= FRACTAL) & (found >= 0))
    place = np.argsort(np.argsort(group_of, kind="stable")) - (np.cumsum(sizes) - sizes)[group_of]
    panels = (np.cumsum(counts) - counts)[group_of] + place * counts[group_of] // sizes[group_of]
    return np.where(counts[group_of] > 0, panels, -1)
