"""Preprocessing: reorder the rows by length, cut them into buckets, and lay out the workspace that schedule.h reads."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

import workbench as wb

from .panels import NO_SLOT, find_panels
from .tiling import Tiling

MAGIC, VERSION = 0x4D4D5053, 1
HEADER_WORDS = 16
TILING_WORDS = 24
SLICE_COST = 16  # in gathers: a slice waits once for memory
Indices = NDArray[np.int64]


class Schedule:
    """The list of work for op(A): the pieces of its long rows, and then its other rows, longest first.

    Where the cube takes panels out of op(A), this is of what is left, and the rows in panels come last.
    """

    def __init__(self, a: "wb.ops.Csr", is_transposed: bool, tiling: Tiling, beta: complex | None) -> None:
        """`beta` only helps the balance. It is None where it is not known yet."""
        self.stamp = stamp(a, is_transposed, tiling)
        self.panels = find_panels(a, is_transposed, tiling.density) if tiling.density else None
        if self.panels:
            a, is_transposed = self.panels.rest, False
        self.a, self.is_transposed, self.tiling = a, is_transposed, tiling
        if is_transposed:
            row_lengths = np.bincount(a.columns, minlength=a.shape[1] + a.base)[a.base :]
        else:
            row_lengths = np.diff(a.row_offsets).astype(np.int64)
        rows, row_starts = len(row_lengths), np.cumsum(row_lengths) - row_lengths
        in_panel = self.panels.slots != NO_SLOT if self.panels else np.zeros(rows, bool)
        # A slice takes rows of one rank: of one length, and all in panels or none.
        ranks = in_panel * (1 << 32) - row_lengths

        if tiling.bucket_edges == "given":
            # The plain way, to compare against: each bucket takes an equal count of rows as they come.
            self.bin_edge = _even_edges(rows, tiling.buckets)
            self.reorder = np.lexsort((ranks, np.repeat(np.arange(tiling.buckets), np.diff(self.bin_edge))))
            self.split_rows = 0
        else:
            is_split = row_lengths > tiling.cutoff
            self.reorder = np.argsort(np.where(is_split, -row_lengths, ranks), kind="stable")
            self.split_rows = int(np.count_nonzero(is_split))
        split, whole = self.reorder[: self.split_rows], self.reorder[self.split_rows :]

        counts = -(-row_lengths[split] // tiling.cutoff)
        self.piece_edge = np.r_[0, np.cumsum(counts)]
        self.pieces = int(self.piece_edge[-1])
        owner = np.repeat(split, counts)
        offsets = (np.arange(self.pieces) - np.repeat(self.piece_edge[:-1], counts)) * tiling.cutoff
        self.starts = np.r_[row_starts[owner] + offsets, row_starts[whole]]
        self.lengths = np.r_[np.minimum(row_lengths[owner] - offsets, tiling.cutoff), row_lengths[whole]]

        adds_sums = np.r_[np.zeros(self.pieces, bool), in_panel[whole]]
        changes = np.r_[0, np.flatnonzero(np.diff(self.lengths) | np.diff(adds_sums)) + 1, len(self.lengths)]
        if tiling.bucket_edges == "rows":
            self.bin_edge = _even_edges(len(self.lengths), tiling.buckets)
        elif tiling.bucket_edges == "nonzeros":
            alike = np.diff(changes)
            slice_share = np.repeat(-(-alike // tiling.lanes) / np.maximum(alike, 1), alike)
            input_gathers = 0.5 if beta is None else float(beta != 0)
            loads = self.lengths + input_gathers + SLICE_COST * slice_share
            self.bin_edge = _balanced_edges(loads + adds_sums * (1 + SLICE_COST * slice_share), tiling.buckets)
        self.run_starts = np.unique(np.r_[changes, self.bin_edge, self.pieces])  # ends with the length of the list

    def workspace_bytes(self) -> int:
        return 4 * self._offsets(self._tables())[-1]

    def write(self, workspace: NDArray[np.uint8]) -> None:
        tables, tiling = self._tables(), self.tiling
        *offsets, end = self._offsets(tables)
        words = workspace[: 4 * end].view(np.uint32)
        sizes = [tiling.buckets, self.pieces, self.split_rows, len(self.reorder), self.a.nnz]
        fields = [*sizes, tiling.tile, tiling.lanes, tiling.batch, tiling.buffers, *offsets]
        fields += [len(self.panels.edges) - 1] if self.panels else []
        words[: HEADER_WORDS + TILING_WORDS] = 0
        words[HEADER_WORDS : HEADER_WORDS + len(fields)] = fields
        for table, offset in zip(tables, offsets, strict=False):
            words[offset : offset + len(table)] = table
        for table, offset in zip(self._variant_tables(), offsets[len(tables) + 2 :], strict=True):
            words[offset : offset + len(table)] = table
        columns, values = (words[offset:].view(np.uint8) for offset in offsets[len(tables) :][:2])
        self._pack(columns[: 4 * self.a.nnz].view(np.int32), values[: self.a.values.nbytes].view(self.a.dtype))
        words[:6] = [*self.stamp, end, self.pieces, self.panels.rows if self.panels else 0]

    def _tables(self) -> list[Indices]:
        """In the order of their offsets in `struct Schedule`."""
        entry_edge = np.r_[0, np.cumsum(self.lengths)][self.bin_edge]
        runs = np.c_[np.diff(self.run_starts), self.lengths[self.run_starts[:-1]]].ravel()
        run_edge = np.searchsorted(self.run_starts, self.bin_edge)
        return [self.reorder, self.bin_edge, entry_edge, run_edge, runs, self.piece_edge]

    def _variant_tables(self) -> list[NDArray[Any]]:
        """In the order of their offsets in `struct Panels`, or what `ReadStarts` finds."""
        if self.tiling.threads_per_row:
            return [np.r_[0, np.cumsum(self.lengths)]]
        if not (panels := self.panels):
            return []
        return [panels.slots[self.reorder], panels.edges.ravel(), panels.columns, panels.values.view(np.uint32)]

    def _offsets(self, tables: list[Indices]) -> list[int]:
        """In words: of each table, the columns, the values, the variant's tables and the end. All are 32 B aligned."""
        sizes = [HEADER_WORDS + TILING_WORDS, *map(len, tables), self.a.nnz, -(-self.a.values.nbytes // 4)]
        sizes += map(len, self._variant_tables())
        return [int(offset) for offset in np.cumsum([-(-size // 8) * 8 for size in sizes])]

    def _pack(self, columns: NDArray[np.int32], values: NDArray[Any]) -> None:
        """Copies the non-zeros slice by slice, with the rows of each slice interleaved."""
        a, lanes = self.a, self.tiling.lanes
        source_columns, source_values, base = a.columns, a.values, a.base
        if self.is_transposed:
            order = np.argsort(a.columns, kind="stable")
            source_columns = np.repeat(np.arange(a.shape[0], dtype=np.int32), np.diff(a.row_offsets))[order]
            source_values, base = a.values[order], 0
        done = 0
        for begin, end in zip(self.run_starts[:-1], self.run_starts[1:], strict=True):
            steps, rest = np.arange(self.lengths[begin])[:, None], end - (end - begin) % lanes
            for starts in (self.starts[begin:rest].reshape(-1, 1, lanes), self.starts[rest:end]):
                taken = (starts + steps).ravel()
                columns[done : done + len(taken)] = source_columns[taken] - base
                values[done : done + len(taken)] = source_values[taken]
                done += len(taken)


def stamp(a: "wb.ops.Csr", is_transposed: bool, tiling: Tiling) -> list[int]:
    """The first words of the header, which tie a workspace to one matrix and tiling."""
    about = (a.checksum, a.shape, a.dtype.name, is_transposed, tiling, *filter(None, [tiling.density]))
    return [MAGIC, VERSION, zlib.crc32(repr(about).encode())]


def _even_edges(count: int, buckets: int) -> Indices:
    return np.arange(buckets + 1) * count // buckets


def _balanced_edges(weights: NDArray[np.float64], buckets: int) -> Indices:
    """Each item goes to the bucket in which its middle falls."""
    middles = np.cumsum(weights) - weights / 2
    return np.searchsorted(middles, np.linspace(0, weights.sum(), buckets + 1))
