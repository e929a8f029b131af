"""A kernel's builds: one for each kind of core in its block."""

from dataclasses import dataclass
from pathlib import Path

from workbench.backends.sim.unit import unit_text
from workbench.build.library import build_kernel
from workbench.chips import Chip
from workbench.launch.binding import Binding
from workbench.launch.findings import finding
from workbench.launch.run import Finding
from workbench.source.kernel_type import VECTOR, KernelType

_CUBE_CALLS = b"_ZN5wbsim4cube"  # how the symbols of wbsim/cube.h start
_STAGING_BYTES = 192 << 10  # for each vector core, as in engine/units/cube/matmul.cpp


@dataclass(frozen=True)
class Part:
    kind: str
    cores: int
    library: Path

    @property
    def flags(self) -> tuple[str, ...]:
        return core_flags(self.kind, self.cores)

    @property
    def staging_bytes(self) -> int:
        """The system workspace that one block needs, through which a Matmul object reaches UB."""
        return self.cores * _STAGING_BYTES * (b"matmul_staging" in self.library.read_bytes())


def core_flags(kind: str, cores: int) -> tuple[str, ...]:
    """What tells the headers which core they are built for."""
    return ("-DWB_CUBE_CORE",) if kind == "cube" else (f"-DWB_SUB_BLOCKS={cores}",) if cores > 1 else ()


def missing_cores(binding: Binding, chip: Chip) -> list[Finding]:
    kind, entry = binding.kernel_type, binding.entry
    if not (kind.cube_cores and kind.is_stated) or "cube" in chip.architecture.cores:
        return []
    message = f"{entry.name} uses cube cores, which are simulated for A2, A3 and the 950, and not for {chip.name}"
    return [finding("unsupported_call", message, file=str(entry.file), line=entry.line)]


def settled_type(binding: Binding, tiling_key: object, chip: Chip) -> KernelType:
    """Where the source states none, go by the code that is really reached, as bisheng does. Raises `CompileFailed`."""
    if binding.kernel_type.is_stated:
        return binding.kernel_type
    if "cube" not in chip.architecture.cores:
        return VECTOR
    library = build_kernel(binding, unit_text(binding, tiling_key), chip, False, core_flags("cube", 1))
    return binding.kernel_type if _CUBE_CALLS in library.read_bytes() else VECTOR


def build_parts(binding: Binding, tiling_key: object, chip: Chip, debug: bool = False) -> list[Part]:
    """Raises `CompileFailed`."""
    unit, wanted = unit_text(binding, tiling_key), settled_type(binding, tiling_key, chip)
    return [
        Part(kind, cores, build_kernel(binding, unit, chip, debug, core_flags(kind, cores)))
        for kind, cores in (("cube", wanted.cube_cores), ("vector", wanted.vector_cores))
        if cores
    ]
