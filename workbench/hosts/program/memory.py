"""The device memory of a running program: its allocations, their bytes, and their element types."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.launch.plan import MOST_TENSOR_BYTES

START = 0x3B5D_A700_0000
"""Where addresses begin, as in runtime/acl.cpp. Data is unlikely to look like one."""
SPAN_BYTES = 1 << 40
MOST_SEARCHED_BYTES = 1 << 20
"""Only allocations up to this size are searched for addresses."""
_GAP_BYTES = 1 << 16
BYTES = np.dtype(np.uint8)
Typed = tuple[int, int, np.dtype[Any]]


class BadAddress(Exception):
    """The argument says what the program did."""


@dataclass(eq=False)
class Allocation:
    address: int
    size_bytes: int
    contents: NDArray[np.uint8] | None = None
    """None until something has written to it."""
    declared: np.dtype[Any] = BYTES
    """What an entry's parameter points to."""
    stored: list[Typed] = field(default_factory=list)
    """The ranges that the latest kernels to write here stored as each type."""

    def bytes(self) -> NDArray[np.uint8]:
        """They start as zeros. CANN does not promise that, but Huawei's examples check bytes that they never set."""
        if self.contents is None:
            self.contents = np.zeros(self.size_bytes, np.uint8)
        return self.contents

    def note_stores(self, ranges: list[Typed]) -> None:
        """They replace whatever they overlap."""
        for begin, end, _ in ranges:
            pieces = (
                (low, high, old) for a, b, old in self.stored for low, high in ((a, min(b, begin)), (max(a, end), b))
            )
            self.stored = [piece for piece in pieces if piece[0] < piece[1]]
        self.stored += ranges

    def types_in(self, begin: int, end: int) -> list[Typed]:
        """The range in pieces of one type each. Bytes whose type is in doubt are compared as bytes."""
        met = sorted((one for one in self.stored if one[0] < end and begin < one[1]), key=lambda one: one[0])
        starts: list[tuple[int, np.dtype[Any]]] = [(begin, met[0][2] if met else self.declared)]
        reached = begin
        for low, high, dtype in met:
            if dtype != starts[-1][1]:
                if low < reached:
                    return [(begin, end, BYTES)]
                starts.append((low, dtype))
            reached = max(reached, high)
        ends = [*(low for low, _ in starts[1:]), end]
        return [
            (low, high, BYTES if (high - low) % dtype.itemsize else dtype)
            for (low, dtype), high in zip(starts, ends, strict=True)
        ]


class DeviceMemory:
    """No address is given out twice, so a pointer that was freed stays wrong."""

    def __init__(self) -> None:
        self._live: list[Allocation] = []
        self._next = START

    def allocate(self, size_bytes: int) -> int:
        """0 if there is no room."""
        end = self._next + (size_bytes // _GAP_BYTES + 2) * _GAP_BYTES
        if size_bytes + sum(one.size_bytes for one in self._live) > MOST_TENSOR_BYTES or end > START + SPAN_BYTES:
            return 0
        self._live.append(Allocation(self._next, size_bytes))
        self._next = end
        return self._live[-1].address

    def free(self, address: int) -> bool:
        if (allocation := self.holding(address)) is None or allocation.address != address:
            return False
        self._live.remove(allocation)
        return True

    def holding(self, address: int) -> Allocation | None:
        """A pointer may be just past the end."""
        index = bisect_right(self._live, address, key=lambda one: one.address) - 1
        is_inside = index >= 0 and address <= self._live[index].address + self._live[index].size_bytes
        return self._live[index] if is_inside else None

    def locate(self, address: int, size_bytes: int, what: str) -> tuple[Allocation, int]:
        """The allocation that holds the range, and the offset in it."""
        if (allocation := self.holding(address)) is None:
            where = "was freed, or lies outside every allocation" if is_on_device(address) else "is not device memory"
            raise BadAddress(f"{what} is given a pointer that {where}")
        offset = address - allocation.address
        if offset + size_bytes > allocation.size_bytes:
            raise BadAddress(
                f"{what} reaches bytes {offset} to {offset + size_bytes} of an allocation of {allocation.size_bytes} B"
            )
        return allocation, offset

    def addresses_in(self, data: NDArray[np.uint8] | None) -> Iterator[tuple[int, Allocation, int]]:
        """Each pointer among these bytes: where it stands, its allocation, and its offset in that."""
        if data is not None and data.size <= MOST_SEARCHED_BYTES:
            words = data[: data.size // 8 * 8].view(np.uint64)
            for index in np.flatnonzero((words >= START) & (words < self._next)).tolist():
                if allocation := self.holding(address := int(words[index])):
                    yield 8 * index, allocation, address - allocation.address


def is_on_device(address: int) -> bool:
    return START <= address < START + SPAN_BYTES
