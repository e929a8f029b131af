"""Known-good kernels, each with the output that it must give."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.launch.arguments import Out, Tiling, Workspace
from workbench.launch.plan import Launch
from workbench.launch.program import Program

FOLDER = Path(__file__).parent
TIMEOUT_S = 120


@dataclass(frozen=True)
class Probe:
    launch: Launch
    expected: NDArray[Any]


def one_block(defines: Mapping[str, int] | None = None) -> Probe:
    x = np.arange(64, dtype=np.float32)
    return Probe(Launch(Program(FOLDER / "one_block.cpp", defines=defines), x, Out(x.shape, x.dtype)), x + 1)


def many_blocks(blocks: int, is_synced: bool, defines: Mapping[str, int] | None = None) -> Probe:
    x = np.arange(blocks * 128, dtype=np.float32).reshape(blocks, -1)
    kernel = Program(FOLDER / ("sync.cpp" if is_synced else "blocks.cpp"), defines=defines)
    tiling = Tiling("ProbeTiling", count=x.shape[1], addend=0.5)
    return Probe(Launch(kernel, x, Out(x.shape, x.dtype), Workspace(x.nbytes), tiling, blocks=blocks), x[::-1] + 0.5)


def marker() -> Launch:
    return Launch(Program(FOLDER / "marker.cpp"), np.uint32(0))
