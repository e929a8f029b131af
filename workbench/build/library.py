"""Building one kernel as a shared library, cached on everything that affects it."""

import os
from pathlib import Path

from workbench.build import scalar_weights
from workbench.build.unit import copy_sources, with_origins
from workbench.chips import Chip
from workbench.launch.binding import Binding
from workbench.source import SourceTree
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.compiler import COMMON_FLAGS, INCLUDE, Compiler, digest_of

_CCE_AICORE = {2201: 220, 2002: 200, 3002: 300, 3510: 310}
_FLAGS = (*COMMON_FLAGS, "-fno-exceptions", "-fno-rtti", "-fno-stack-protector", "-fno-threadsafe-statics", "-w")
_RECIPE = key_of(Path(__file__).read_bytes(), Path(scalar_weights.__file__).read_bytes())


def chip_defines(chip: Chip) -> dict[str, str]:
    return {"__NPU_ARCH__": str(chip.arch), "__CCE_AICORE__": str(_CCE_AICORE[chip.arch])}


def build_kernel(compiler: Compiler, binding: Binding, unit: str, chip: Chip, debug: bool) -> Path:
    """Raises `CompileFailed`. A debug build is unoptimised, and so does not count the time of plain C++."""
    tree = binding.tree
    flags = [*_FLAGS, *(f"-D{name}={value}" for name, value in chip_defines(chip).items())]
    # bisheng refuses narrowing in braces too, but that is for the strict pass to say.
    flags += ["-Wno-c++11-narrowing"] if compiler.is_clang else []
    counting = scalar_weights.instrumentation_flag(compiler.is_clang)
    flags += ["-O0", "-g"] if debug else ["-O1", "-fno-asynchronous-unwind-tables", counting]
    files = [part for path, data in tree.files.items() for part in (str(path), data)]
    key = key_of(
        _RECIPE,
        digest_of("include"),
        *compiler.command,
        compiler.version,
        *flags,
        unit,
        *map(str, tree.include_dirs),
        *files,
    )

    def build(folder: Path) -> None:
        arguments = [*flags, *write_unit(tree, unit, folder)]
        if not debug:
            arguments += [*_precompiled(compiler, flags), "-S", "-o", "-"]
            assembly = scalar_weights.count_blocks(compiler.run(arguments, folder))
            (folder / "kernel.s").write_bytes(os.fsencode(assembly))
            arguments = ["kernel.s"]
        # The engine's process already holds every library that a kernel can need.
        compiler.run([*arguments, "-shared", "-nodefaultlibs", "-lgcc", "-o", "kernel.so"], folder)
        (folder / "kernel.s").unlink(missing_ok=True)

    return built("kernels", key, build) / "kernel.so"


def _precompiled(compiler: Compiler, flags: list[str]) -> list[str]:
    """Arguments that spare g++ parsing our headers again. The same for clang would go stale with a file date."""
    if compiler.is_clang:
        return []

    def build(folder: Path) -> None:
        (folder / "headers.h").write_text('#include "kernel_operator.h"\n')
        compiler.run([*flags, "-I", INCLUDE, "-x", "c++-header", "headers.h"], folder)

    key = key_of(digest_of("include"), str(INCLUDE), *compiler.command, compiler.version, *flags)
    return ["-include", str(built("headers", key, build) / "headers.h")]


def write_unit(tree: SourceTree, unit: str, folder: Path) -> list[str]:
    """The compiler arguments that build a copy of the sources against the simulator's headers."""
    return ["-I", str(INCLUDE), *copy_sources(with_origins(tree), unit, folder)]
