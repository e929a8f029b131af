"""Building the engine, once for each compiler and kind of processor."""

import platform
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workbench.errors import BackendError, MachineFault
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.compiler import COMMON_FLAGS, FOLDER, INCLUDE, CompileFailed, Compiler, digest_of

_NATIVE = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"
_FLAGS = (*COMMON_FLAGS, _NATIVE, "-fno-trapping-math", "-fno-semantic-interposition", "-fno-plt")
# Two translation units build side by side. The first holds the loops over lanes, which want the vectoriser; the second
# the path that every call takes, which wants inlining across files.
_NUMERIC = ("arithmetic", "cast", "compare", "reduce", "shuffle", "sort", "types", "entry", "job", "print", "report")


@dataclass(frozen=True)
class Engine:
    library: Path
    runner: Path


def engine_version() -> str:
    return digest_of("engine", "runner", "include")[:12]


def engine(compiler: Compiler) -> Engine:
    key = key_of(digest_of("engine", "runner", "include/wbsim"), *compiler.command, compiler.version, *_FLAGS, _cpu())
    try:
        folder = built("engines", key, lambda folder: _build(compiler, folder))
    except MachineFault as fault:  # No config can run without it, so this ends a search.
        raise BackendError(f"Cannot build the simulator: {fault}. Free some memory, and try again.") from None
    return Engine(folder / "libwbsim.so", folder / "wbsim")


@cache
def _cpu() -> str:
    """The instruction set, since a cache on a shared disk can serve several kinds of machine."""
    return "".join(re.findall(r"^(?:flags|Features).*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[:1])


def _build(compiler: Compiler, folder: Path) -> None:
    sources = sorted((FOLDER / "engine").glob("*.cpp"))

    def compile_unit(name: str, files: list[Path]) -> str:
        (folder / f"{name}.cpp").write_text("".join(f'#include "{file.name}"\n' for file in files))
        compiler.run([*_FLAGS, "-O3", "-I", INCLUDE, "-I", FOLDER / "engine", "-c", f"{name}.cpp"], folder)
        return f"{name}.o"

    units = {
        "numeric": [file for file in sources if file.stem in _NUMERIC],
        "calls": [file for file in sources if file.stem not in _NUMERIC],
    }
    try:
        with ThreadPoolExecutor(len(units)) as pool:
            objects = list(pool.map(compile_unit, units, units.values()))
        compiler.run(["-shared", "-Wl,-Bsymbolic", *objects, "-ldl", "-o", "libwbsim.so"], folder)
        compiler.run([FOLDER / "runner" / "main.cpp", "-L.", "-lwbsim", "-Wl,-rpath,$ORIGIN", "-o", "wbsim"], folder)
    except CompileFailed as failure:
        raise BackendError(
            f"{compiler.version} cannot build the simulator, which needs g++ 12 or clang 16 or later. "
            f"Point CXX at another compiler. It printed:\n{str(failure)[:2000]}"
        ) from None
