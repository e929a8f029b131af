"""What a tile of FusedBiasSoftmax takes in UB, and so how many rows an iteration can have."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace

import workbench as wb

METHODS = ("high_level", "plain", "add_only")
MAX_TILE_ROWS = 8 * 255
BANK_PERIOD_BYTES = 512
BANK_SKEW_BYTES = 256


def round_up(value: int, step: int) -> int:
    return -(-value // step) * step


def pitch_of(columns: int, element_bytes: int) -> int:
    return round_up(columns, 32 // element_bytes)


def reducer_bytes(rows: int, columns: int) -> int:
    """As RowReducer::Init in common/rows.h."""
    floats = 9 * round_up(rows, 8)
    while columns > 64:
        columns = -(-columns // 8)
        floats += rows * round_up(columns, 8)
    return 4 * floats


def most_rows(ub_bytes: Callable[[int], int], budget_bytes: int) -> int:
    """The most rows that fit, which may be none."""
    return bisect_right(range(1, MAX_TILE_ROWS + 1), budget_bytes, key=ub_bytes)


@dataclass(frozen=True)
class Layout:
    """One launch's buffers."""

    columns: int
    element_bytes: int
    bias1_period: int
    """Rows of x that share a row of bias1, or 0 without it."""
    has_bias2: bool
    method: str
    depth: int
    scratch_bytes: int

    def bias1_rows(self, rows: int) -> int:
        """A tile may start on the last row of a head."""
        return -(-(rows - 1) // self.bias1_period) + 1 if self.bias1_period else 0

    def ub_bytes(self, rows: int) -> int:
        """As Allocate in fused_bias_softmax.cpp."""

        def buffer(count: int, element_bytes: int) -> int:
            return round_up(count * pitch_of(self.columns, self.element_bytes) * element_bytes, BANK_PERIOD_BYTES)

        queued = (2 + self.has_bias2) * buffer(rows, self.element_bytes)
        queued += buffer(self.bias1_rows(rows), self.element_bytes)
        staged = buffer(1, 4) if self.bias1_period > 1 else 0
        if self.element_bytes < 4:
            staged += (2 if self.bias1_period == 1 or self.has_bias2 else 1) * buffer(rows, 4)
        scratch = {"high_level": self.scratch_bytes, "plain": reducer_bytes(rows, self.columns), "add_only": 0}
        return self.depth * queued + staged + BANK_SKEW_BYTES + scratch[self.method]

    def fitted(self, budget_bytes: int) -> tuple["Layout", int]:
        """A layout in which a row fits, and the most rows that do. Spare scratch goes first, then queue depth."""
        least_scratch_bytes = 4 * (8 + pitch_of(self.columns, self.element_bytes) + 64)  # the SoftMax page: one row
        lean = replace(self, scratch_bytes=least_scratch_bytes)
        asked = replace(self, scratch_bytes=max(self.scratch_bytes, least_scratch_bytes))
        for layout in (asked, lean, replace(lean, depth=1)):
            if rows := most_rows(layout.ub_bytes, budget_bytes):
                return layout, rows
        raise wb.Infeasible(
            f"One row needs {layout.ub_bytes(1):,} B of UB, and the budget is {budget_bytes:,} B. Raise ub_budget."
        )
