"""Launches, and how they are to be run."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.chips import Chip
from workbench.errors import WorkbenchError, unknown_name
from workbench.launch.addresses import Link
from workbench.launch.arguments import Argument, InOut, Out, Tiling, Workspace, checked_dtype, whole_number
from workbench.launch.findings import Waiver, check_waivers
from workbench.launch.program import Program
from workbench.launch.tensor_list import TensorList

MOST_BLOCKS = 65_535
MOST_THREADS = 2048
MOST_DYNAMIC_UB_BYTES = 256 << 10
MOST_TENSOR_BYTES = 16 << 30

Tensor = NDArray[Any] | Out | Workspace
Dims = tuple[int, int, int]


@dataclass(frozen=True, eq=False, init=False)
class Launch:
    """One kernel on `blocks` cores. Arguments follow the entry's parameters; `None` is a null pointer.

    In a plan of several launches, one array, `Out`, `InOut` or `Workspace` object is one buffer.
    """

    kernel: Program
    args: tuple[Argument | TensorList, ...]
    blocks: int
    outputs: tuple[Out, ...]
    """Outputs to put first in the run, in this order. Otherwise they come as the arguments do."""
    offsets: Mapping[int, int]
    """How many bytes into its tensor an argument points, by position."""
    links: tuple[Link, ...]
    grid: Dims
    """The blocks, along x, y and z."""
    threads: Dims | None
    """Those of each block, if the entry is a pure SIMT kernel."""
    dynamic_ub_bytes: int

    def __init__(
        self,
        kernel: Program,
        *args: Argument | TensorList,
        blocks: int | Sequence[int] = 1,
        threads: int | Sequence[int] | None = None,
        dynamic_ub_bytes: int = 0,
        outputs: Iterable[Out] = (),
        offsets: Mapping[int, int] | None = None,
        links: Iterable[Link] = (),
    ) -> None:
        if not isinstance(kernel, Program):
            raise WorkbenchError(f"A launch's first argument is a wb.Kernel, not {type(kernel).__name__}.")
        grid = _dims(blocks, "blocks", MOST_BLOCKS)
        if threads is None and grid[1:] != (1, 1):
            raise WorkbenchError("Only a pure SIMT kernel has blocks along y and z. Give threads too, or one number.")
        if not 0 <= whole_number(dynamic_ub_bytes, "dynamic_ub_bytes") <= MOST_DYNAMIC_UB_BYTES:
            raise WorkbenchError(f"dynamic_ub_bytes must be from 0 to {MOST_DYNAMIC_UB_BYTES}, not {dynamic_ub_bytes}.")
        for position, argument in enumerate(args, 1):
            if isinstance(argument, np.ndarray):
                checked_dtype(argument.dtype)
            elif not isinstance(argument, np.generic | int | float | Out | Workspace | Tiling | TensorList | None):
                raise WorkbenchError(
                    f"Argument {position} is a {type(argument).__name__}. A kernel takes NumPy arrays and scalars, "
                    "wb.Out, wb.InOut, wb.Workspace, wb.Tiling and None."
                )
        object.__setattr__(self, "kernel", kernel)
        object.__setattr__(self, "args", args)
        object.__setattr__(self, "blocks", math.prod(grid))
        object.__setattr__(self, "grid", grid)
        object.__setattr__(self, "threads", None if threads is None else _dims(threads, "threads", MOST_THREADS))
        object.__setattr__(self, "dynamic_ub_bytes", int(dynamic_ub_bytes))
        object.__setattr__(self, "outputs", tuple(outputs))
        object.__setattr__(self, "offsets", dict(offsets or {}))
        object.__setattr__(self, "links", tuple(links))


def _dims(given: int | Sequence[int], name: str, most: int) -> Dims:
    sizes = [whole_number(size, name) for size in (given if isinstance(given, tuple | list) else [given])]
    if not 1 <= len(sizes) <= 3:
        raise WorkbenchError(f"{name} is one number, or up to three for x, y and z, not {given}.")
    if min(sizes) < 1 or math.prod(sizes) > most:
        raise WorkbenchError(f"{name} must be from 1 to {most}{' in all' * (len(sizes) > 1)}, not {given}.")
    x, y, z = (*sizes, 1, 1)[:3]
    return x, y, z


@dataclass(frozen=True)
class Options:
    chip: Chip
    l2: str = "cold"
    timeout_s: float = 60
    waive: tuple[Waiver, ...] = ()
    schedule_seed: int = 0
    explain: bool = False
    advice: bool | None = None
    """None gives advice with `explain`, and for any run that is quick to simulate again."""
    debug: bool = False
    values: bool = True
    """False checks and times the launches without their arithmetic."""

    def __post_init__(self) -> None:
        if self.l2 not in ("cold", "warm"):
            raise unknown_name("l2 state", self.l2, ("cold", "warm"))
        if not (isinstance(self.timeout_s, int | float) and 0 < self.timeout_s < math.inf):
            raise WorkbenchError(f"timeout_s must be a positive number of seconds, not {self.timeout_s!r}.")
        whole_number(self.schedule_seed, "schedule_seed")
        check_waivers(self.waive)
        if not isinstance(self.values, bool | np.bool_):
            raise WorkbenchError(f"values must be True or False, not {self.values!r}.")
        if self.debug and not self.values:
            raise WorkbenchError("A debug build cannot see which values a kernel reads, so it needs values=True.")


def tensors_of(launches: Iterable[Launch]) -> list[Tensor]:
    """Each buffer in global memory once, in order of first use."""
    given = (
        argument
        for launch in launches
        for argument in (*launch.outputs, *launch.args, *(one.target for one in launch.links))
    )
    arguments = (
        one for argument in given for one in (argument.members if isinstance(argument, TensorList) else [argument])
    )
    tensors = list({id(item): item for item in arguments if isinstance(item, np.ndarray | Out | Workspace)}.values())
    if (total := sum(tensor.nbytes for tensor in tensors)) > MOST_TENSOR_BYTES:
        raise WorkbenchError(f"The tensors take {total:,} B, and the limit is {MOST_TENSOR_BYTES >> 30} GiB.")
    return tensors


def lower_bound_us(launches: Sequence[Launch], options: Options) -> float:
    """Each input and output once. Workspaces are the kernel's own choice, and do not count."""
    tensors = tensors_of(launches)
    read_bytes = sum(tensor.nbytes for tensor in tensors if isinstance(tensor, np.ndarray | InOut))
    written_bytes = sum(tensor.nbytes for tensor in tensors if isinstance(tensor, Out))
    return options.chip.lower_bound_us(read_bytes, written_bytes, options.l2)
