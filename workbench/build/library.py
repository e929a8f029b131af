"""Building one kernel as a shared library, cached on everything that affects it."""

import os
from pathlib import Path

from workbench.build import scalar_weights
from workbench.build.unit import copy_sources, with_origins
from workbench.chips import Chip
from workbench.launch.binding import Binding
from workbench.source import SourceTree
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import COMMON_FLAGS, INCLUDE, digest_of

_FLAGS = (
    *COMMON_FLAGS,
    *("-fno-exceptions", "-fno-rtti", "-fno-stack-protector", "-fno-threadsafe-statics", "-w"),
    "-fno-verbose-asm",
    "-fno-addrsig",  # the host's assembler lacks it
    "-Wno-c++11-narrowing",  # bisheng refuses narrowing in braces too, but that is for the strict pass to say
)
_HEADERS = '#include "kernel_operator.h"\n'
_RECIPE = key_of(Path(__file__).read_bytes(), Path(scalar_weights.__file__).read_bytes())


def chip_defines(chip: Chip) -> dict[str, str]:
    return {"__NPU_ARCH__": str(chip.arch), "__CCE_AICORE__": str(chip.architecture.cce_aicore)}


def build_kernel(binding: Binding, unit: str, chip: Chip, debug: bool) -> Path:
    """Raises `CompileFailed`. A debug build is unoptimised, and so does not count the time of plain C++."""
    tree, compiler = binding.tree, clang()
    flags = [*_FLAGS, *(f"-D{name}={value}" for name, value in chip_defines(chip).items())]
    flags += (
        ["-O0", "-gdwarf-4"] if debug else ["-O1", "-fno-asynchronous-unwind-tables", scalar_weights.INSTRUMENTATION]
    )
    files = [part for path, data in tree.files.items() for part in (str(path), data)]
    key = key_of(_RECIPE, digest_of("include"), *compiler.identity, *flags, unit, *map(str, tree.include_dirs), *files)

    def build(folder: Path) -> None:
        arguments = [*flags, *write_unit(tree, unit, folder)]
        if debug:
            compiled = folder / "kernel.o"
            compiler.run([*arguments, "-c", "-o", compiled], folder)
        else:
            compiled = folder / "kernel.s"
            headers = compiler.precompiled(_HEADERS, [*flags, "-I", str(INCLUDE)], digest_of("include"))
            assembly = compiler.run([*arguments, *headers, "-S", "-o", "-"], folder)
            compiled.write_bytes(os.fsencode(scalar_weights.count_blocks(assembly)))
        # The engine's process already holds every library that a kernel can need.
        compiler.host.run([compiled, "-shared", "-nodefaultlibs", "-lgcc", "-o", "kernel.so"], folder)
        compiled.unlink()

    return built("kernels", key, build) / "kernel.so"


def write_unit(tree: SourceTree, unit: str, folder: Path) -> list[str]:
    """The compiler arguments that build a copy of the sources against the simulator's headers."""
    return ["-I", str(INCLUDE), *copy_sources(with_origins(tree), unit, folder)]
