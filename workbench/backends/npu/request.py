"""What a device's worker is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.backends.npu.launcher import system_workspace_bytes
from workbench.launch.addresses import Link
from workbench.launch.arguments import InOut
from workbench.launch.binding import Binding
from workbench.launch.plan import Launch, Tensor, tensors_of
from workbench.launch.tensor_list import TensorList


@dataclass(frozen=True)
class Listed:
    """A tensor list: its header, and the buffers whose addresses follow that."""

    header: bytes
    buffers: tuple[int, ...]


class Address(NamedTuple):
    """A pointer to byte `offset` of a buffer, which stands at byte `at` of an argument or of another buffer."""

    holder: int
    at: int
    buffer: int
    offset: int


@dataclass(frozen=True)
class Call:
    """One launch of a built kernel."""

    library: Path
    name: str
    blocks: int
    arguments: tuple[int | bytes | Listed | None, ...]
    """The number of a buffer, the packed values of a scalar or a tiling struct, a tensor list, or a null pointer."""
    tilings_in_memory: tuple[int, ...]
    """Which arguments are structs that the kernel reads through a pointer."""
    offsets: tuple[tuple[int, int], ...] = ()
    """The position of each argument that points into its buffer, and how far."""
    in_arguments: tuple[Address, ...] = ()
    in_buffers: tuple[Address, ...] = ()
    system_workspace_bytes: int = 0


@dataclass(frozen=True)
class Region:
    """A buffer's place in the arena."""

    name: str
    start: int
    end: int
    is_input: bool
    is_restored: bool


@dataclass(frozen=True)
class Request:
    calls: tuple[Call, ...]
    regions: tuple[Region, ...]
    arena_bytes: int
    timer: str
    repeats: int
    flush_bytes: int
    """How much to read before each launch, to empty L2. Nothing leaves it warm."""


@dataclass(frozen=True)
class StartProfiler:
    """The requests that follow are timed in one session, each between two launches of `marker`."""

    folder: Path
    marker: Call


@dataclass(frozen=True)
class StopProfiler:
    """It has written its files by the time of the reply."""


@dataclass(frozen=True)
class Reply:
    samples_us: tuple[float, ...] = ()
    problems: tuple[tuple[str, str], ...] = ()
    """The kind of each finding, and its message."""
    has_faulted: bool = False
    """The device is not to be trusted until it has been proven again."""
    is_marked: bool = False
    """Its samples are to be found in the session's profile."""
    has_no_profile: bool = False


def calls_of(launches: Sequence[Launch], bindings: Sequence[Binding], libraries: Sequence[Path]) -> tuple[Call, ...]:
    """Buffers are numbered as `tensors_of` lists them."""
    numbers = {id(tensor): number for number, tensor in enumerate(tensors_of(launches))}

    def passed(argument: object) -> int | Listed | None:
        if isinstance(argument, TensorList):
            return Listed(argument.header, tuple(numbers[id(member)] for member in argument.members))
        return numbers.get(id(argument))

    def address(holder: int, link: Link) -> Address:
        return Address(holder, link.at, numbers[id(link.target)], link.offset)

    return tuple(
        Call(
            library,
            binding.entry.name,
            launch.blocks,
            tuple(
                passed(argument) if value is None else value
                for argument, value in zip(launch.args, binding.values, strict=True)
            ),
            tuple(index for index, slot in enumerate(binding.slots) if slot.kind == "tiling" and slot.is_pointer),
            tuple(launch.offsets.items()),
            tuple(address(one.holder, one) for one in launch.links if isinstance(one.holder, int)),
            tuple(address(numbers[id(one.holder)], one) for one in launch.links if not isinstance(one.holder, int)),
            system_workspace_bytes(binding),
        )
        for launch, binding, library in zip(launches, bindings, libraries, strict=True)
    )


def regions_of(launches: Sequence[Launch], bindings: Sequence[Binding], offsets: Sequence[int]) -> tuple[Region, ...]:
    names: dict[int, str] = {}
    for launch, binding in zip(launches, bindings, strict=True):
        for argument, slot in zip(launch.args, binding.slots, strict=True):
            names.setdefault(id(argument), slot.name)
            for place, member in enumerate(argument.members if isinstance(argument, TensorList) else ()):
                names.setdefault(id(member), f"{slot.name}[{place}]")

    def region(tensor: Tensor, start: int) -> Region:
        is_input, is_restored = isinstance(tensor, np.ndarray), isinstance(tensor, InOut)
        return Region(names.get(id(tensor), "a linked tensor"), start, start + tensor.nbytes, is_input, is_restored)

    return tuple(map(region, tensors_of(launches), offsets))
