"""Building one kernel as a shared library, cached on everything that affects it."""

import os
import tempfile
from pathlib import Path

from workbench.build import (
    callers,
    divisions,
    raw_pointers,
    scalar_weights,
    stack_arrays,
    threads,
    ub_arrays,
    vector_functions,
)
from workbench.build.unit import source_lines
from workbench.chips import Chip
from workbench.launch.binding import Binding
from workbench.launch.reader import HEADERS, chip_flags
from workbench.source import SourceTree
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import COMMON_FLAGS, CompileFailed, digest_of
from workbench.toolchain.copies import copy_sources, identity
from workbench.toolchain.spellings import kernel_include_flags

_FLAGS = (
    *COMMON_FLAGS,
    *("-fno-exceptions", "-fno-rtti", "-fno-stack-protector", "-fno-threadsafe-statics"),
    # Unlike -w, this covers what clang has made errors of since the version that bisheng is built on. It covers
    # narrowing in braces too, which is for the strict pass to refuse.
    "-Wno-everything",
)
# From IR that is already optimised, to machine code.
_CODE_FLAGS = ("-O1", "-Xclang", "-disable-llvm-passes", "-fPIC", "-ffp-contract=off", "-w")
# It saves a third of that step, for slightly slower code. Only threads spend much of a run in the kernel's own code.
_QUICK_SELECTION = ("-mllvm", "-fast-isel")
_RECIPE = key_of(*map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))


def build_kernel(binding: Binding, unit: str, chip: Chip, debug: bool, core_flags: tuple[str, ...] = ()) -> Path:
    """Raises `CompileFailed`. A debug build is unoptimised, and so does not count the time of plain C++."""
    tree, compiler = binding.proved, clang()
    flags = [*_FLAGS, *chip_flags(chip), *core_flags]
    flags += ["-O0", "-gdwarf-4"] if debug else [*scalar_weights.OPTIMISATION, "-fno-asynchronous-unwind-tables"]
    key = key_of(_RECIPE, digest_of("include"), *compiler.identity, *flags, unit, *identity(tree))

    def build(folder: Path) -> None:
        arguments = [*flags, *write_unit(tree, unit, folder)]
        compiled, counted = folder / "kernel.o", folder / "kernel.ll"
        if not debug:
            headers = compiler.precompiled(HEADERS, [*flags, *kernel_include_flags()], digest_of("include"))
            arguments += [*headers, *raw_pointers.FLAGS]
        module = compiler.run([*arguments, "-S", "-emit-llvm", "-o", "-"], folder)
        counted.write_bytes(os.fsencode(instrumented(module, debug)))
        effort = ["-O0"] if debug else [] if threads.are_in(module) else _QUICK_SELECTION
        compiler.run([*_CODE_FLAGS, *effort, counted.name, "-c", "-o", compiled], folder)
        counted.unlink(missing_ok=True)
        # The engine's process already holds every library that a kernel can need.
        compiler.host.run([compiled, "-shared", "-nodefaultlibs", "-lgcc", "-o", "kernel.so"], folder)
        compiled.unlink()

    return built("kernels", key, build) / "kernel.so"


def instrumented(module: str, debug: bool = False) -> str:
    """Clang's LLVM code, with the calls that show the engine what it does."""
    module = ub_arrays.in_ub(module)
    if not debug:  # In this order, so that the checks do not count as the kernel's work.
        module, of_threads = threads.split(callers.with_lines(module))
        module = raw_pointers.with_checks(stack_arrays.with_touches(scalar_weights.count_blocks(module))) + of_threads
        module = divisions.with_checks(module)
    return vector_functions.with_scopes(threads.with_built_ins(module))


def write_unit(tree: SourceTree, unit: str, folder: Path) -> list[str]:
    """The compiler arguments that build a copy of the sources against the simulator's headers."""
    tree = ub_arrays.with_marks(tree)
    return [*kernel_include_flags(), *copy_sources(tree, unit, folder, with_origins=True)]


def require_proofs(binding: Binding, tiling_key: object, chip: Chip) -> None:
    """Raises `CompileFailed` if an override does not hold. It is for a kernel that another compiler will build."""
    if binding.proved != binding.tree:
        unit = "\n".join([HEADERS, *source_lines(binding, tiling_key), ""])
        with tempfile.TemporaryDirectory() as folder:
            arguments = [*_FLAGS, *chip_flags(chip), "-fsyntax-only", "-ferror-limit=0"]
            try:
                clang().run([*arguments, *write_unit(binding.proved, unit, Path(folder))], Path(folder))
            except CompileFailed as failure:
                if "wb_proof_" in str(failure):  # The rest may only be calls that the simulator lacks.
                    raise
