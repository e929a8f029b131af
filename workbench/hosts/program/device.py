"""The device as a running program sees it.

Launches wait until the host touches their memory. Those that have gathered then go to the backend as one plan.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.hosts.program.memory import BYTES, Allocation, DeviceMemory
from workbench.launch.addresses import Link
from workbench.launch.arguments import Argument, InOut, Out, TilingBytes
from workbench.launch.plan import Launch
from workbench.launch.program import Program
from workbench.launch.run import Run

RunPlan = Callable[[Sequence[Launch]], Run]


class LaunchFailed(Exception):
    """A plan did not finish, so the program cannot go on. Its run says why."""


@dataclass(frozen=True)
class Passed:
    """One argument, as include/wbrt/calls.h describes it."""

    kind: str
    type: str
    data: bytes


class ProgramDevice:
    def __init__(self, launcher: RunPlan) -> None:
        self.memory, self._launcher = DeviceMemory(), launcher
        self.runs: list[Run] = []
        """Without their outputs."""
        self._waiting: list[Launch] = []
        self._tensors: dict[Allocation, Out] = {}
        self._links: dict[Allocation, list[tuple[int, Allocation, int]]] = {}
        self._copied_back: list[tuple[Allocation, np.dtype[Any], list[bytes]]] = []
        self._inputs: set[Allocation] = set()
        self._changed: set[Allocation] = set()

    @property
    def outputs(self) -> tuple[NDArray[Any], ...]:
        """What the program has copied back. Copies in a row from one allocation are joined."""
        return tuple(np.frombuffer(bytearray().join(parts), dtype) for _, dtype, parts in self._copied_back)

    @property
    def essential_bytes(self) -> tuple[int, int]:
        """Of the inputs that the host gave to kernels, and of the results that it took from them."""
        results = {allocation for allocation, _, _ in self._copied_back} & self._changed
        return sum(one.size_bytes for one in self._inputs), sum(one.size_bytes for one in results)

    def write(self, address: int, data: bytes | bytearray) -> None:
        allocation, offset = self._settled(address, len(data), "a copy to the device")
        allocation.bytes()[offset : offset + len(data)] = np.frombuffer(data, np.uint8)

    def fill(self, address: int, value: int, size_bytes: int) -> None:
        allocation, offset = self._settled(address, size_bytes, "aclrtMemset")
        allocation.bytes()[offset : offset + size_bytes] = value

    def copy(self, to: int, source: int, size_bytes: int) -> None:
        origin, start = self._settled(source, size_bytes, "a copy within the device")
        target, offset = self._settled(to, size_bytes, "a copy within the device")
        target.bytes()[offset : offset + size_bytes] = origin.bytes()[start : start + size_bytes]
        shift, pieces = offset - start, origin.types_in(start, start + size_bytes)
        target.note_stores([(low + shift, high + shift, dtype) for low, high, dtype in pieces if dtype != BYTES])
        self._changed |= {target} if origin in self._changed else set()

    def read(self, address: int, size_bytes: int) -> bytes:
        allocation, offset = self._settled(address, size_bytes, "a copy from the device")
        for low, high, dtype in allocation.types_in(offset, offset + size_bytes):
            if not self._copied_back or self._copied_back[-1][:2] != (allocation, dtype):
                self._copied_back.append((allocation, dtype, []))
            self._copied_back[-1][2].append(allocation.bytes()[low:high].tobytes())
        return allocation.bytes()[offset : offset + size_bytes].tobytes()

    def launch(
        self,
        kernel: Program,
        blocks: int | Sequence[int],
        passed: Sequence[Passed],
        threads: Sequence[int] | None = None,
        dynamic_ub_bytes: int = 0,
    ) -> None:
        arguments: list[Argument] = []
        offsets, links, reached = {}, [], []
        for position, one in enumerate(passed):
            if one.kind != "pointer":
                data = np.frombuffer(one.data, np.uint8)
                arguments.append(data.view(one.type)[0] if one.kind == "number" else TilingBytes("", one.data))
                for at, allocation, offset in self.memory.addresses_in(data):
                    links.append(Link(position, at, self._tensor(allocation), offset))
                    reached.append(allocation)
            elif address := int.from_bytes(one.data, "little"):
                allocation, offsets[position] = self.memory.locate(address, 0, f"argument {position + 1} of the launch")
                if one.type not in ("", "uint8"):
                    allocation.declared = np.dtype(one.type)
                arguments.append(self._tensor(allocation))
                reached.append(allocation)
            else:
                arguments.append(None)
        for holder in (reached := list(dict.fromkeys(reached))):
            for at, allocation, offset in self._links[holder]:
                links.append(Link(self._tensors[holder], at, self._tensor(allocation), offset))
                reached += [allocation] * (allocation not in reached)
        outputs = self._tensors.values()
        self._waiting.append(
            Launch(
                kernel,
                *arguments,
                blocks=blocks,
                threads=threads,
                dynamic_ub_bytes=dynamic_ub_bytes,
                outputs=outputs,
                offsets=offsets,
                links=links,
            )
        )

    def finish(self) -> None:
        """Runs the launches that wait. Raises `LaunchFailed`."""
        waiting, allocations, links = self._waiting, list(self._tensors), self._links
        self._waiting, self._tensors, self._links = [], {}, {}
        if not waiting:
            return
        run = self._launcher(waiting)
        self.runs.append(replace(run, outputs=(), stores=()))
        if run.latency_us is None:
            raise LaunchFailed
        for number, (allocation, after) in enumerate(zip(allocations, run.outputs, strict=False)):
            for at, target, offset in links[allocation]:  # The backend wrote addresses of its own there.
                after[at : at + 8].view(np.uint64)[0] = target.address + offset
            if not np.array_equal(after, allocation.bytes()):
                self._changed.add(allocation)
            elif allocation not in self._changed:
                self._inputs.add(allocation)
            allocation.contents = after
            for _, stores in groupby((one for one in run.stores if one.output == number), lambda one: one.launch):
                allocation.note_stores([(one.begin, one.end, one.dtype) for one in stores])

    def _tensor(self, allocation: Allocation) -> Out:
        """A kernel may write to any allocation."""
        if allocation not in self._tensors:
            self._links[allocation] = list(self.memory.addresses_in(allocation.contents))
            self._changed |= {allocation} if allocation.contents is None else set()
            self._tensors[allocation] = InOut(allocation.bytes())
        return self._tensors[allocation]

    def _settled(self, address: int, size_bytes: int, what: str) -> tuple[Allocation, int]:
        allocation, offset = self.memory.locate(address, size_bytes, what)
        if allocation in self._tensors:
            self.finish()
        return allocation, offset
