"""Building the engine, once for each compiler and kind of processor."""

import platform
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workbench.errors import BackendError, MachineFault
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.compiler import COMMON_FLAGS, FOLDER, INCLUDE, CompileFailed, Compiler, digest_of

_NATIVE = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"
_FLAGS = (*COMMON_FLAGS, "-fno-trapping-math", "-fno-semantic-interposition", "-fno-plt")
# A few translation units build side by side. One has the loops over lanes, which want the vectoriser, and one the path
# that every call takes, which wants inlining across files. The cube, registers and threads each have their own.
_OWN_FOLDERS = ("cube", "reg", "simt")
_NUMERIC = (
    *("arithmetic", "cast", "compare", "quantise", "reduce", "shuffle", "sort", "transpose", "types"),
    *("entry", "job", "print", "report"),
)


@dataclass(frozen=True)
class Engine:
    library: Path
    runner: Path


def engine_version() -> str:
    return digest_of("engine", "runner", "include")[:12]


def engine(compiler: Compiler, flags: Sequence[str] = (_NATIVE, "-O3")) -> Engine:
    """Other `flags` build it for another processor, or from other headers. The cache goes by their text alone."""
    recipe = key_of(*compiler.command, compiler.version, *_FLAGS, *flags, _cpu())
    key = key_of(recipe, digest_of("engine", "runner", "include/wbsim"))
    try:
        folder = built("engines", key, lambda folder: _build(compiler, flags, recipe, folder))
    except MachineFault as fault:  # No config can run without it, so this ends a search.
        raise BackendError(f"Cannot build the simulator: {fault}. Free some memory, and try again.") from None
    return Engine(folder / "libwbsim.so", folder / "wbsim")


@cache
def _cpu() -> str:
    """The instruction set, since a cache on a shared disk can serve several kinds of machine."""
    return "".join(re.findall(r"^(?:flags|Features).*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[:1])


def _unit_of(source: Path) -> str:
    if source.parent.name in _OWN_FOLDERS:
        return source.parent.name
    return "numeric" if source.stem in _NUMERIC else "calls"


def _with_headers(sources: list[Path]) -> list[Path]:
    files = list(sources)
    for file in files:
        for name in re.findall(rb'#include "(.+)"', file.read_bytes()):
            places = (folder / name.decode() for folder in (file.parent, FOLDER / "engine", INCLUDE))
            files += [place for place in places if place.is_file() and place not in files]
    return files


def _build(compiler: Compiler, flags: Sequence[str], recipe: str, folder: Path) -> None:
    sources = sorted((FOLDER / "engine").rglob("*.cpp"))

    def object_of(files: list[Path]) -> Path:
        """Each unit is cached by itself, so an edit to one file builds only part of the engine again."""

        def build(folder: Path) -> None:
            lines = [f'#include "{file.relative_to(FOLDER / "engine")}"\n' for file in files]
            (folder / "unit.cpp").write_text("".join(lines))
            compiler.run([*_FLAGS, *flags, "-I", INCLUDE, "-I", FOLDER / "engine", "-c", "unit.cpp"], folder)

        return built("engine-units", key_of(recipe, *map(Path.read_bytes, _with_headers(files))), build) / "unit.o"

    units = [[file for file in sources if _unit_of(file) == unit] for unit in ("calls", "numeric", *_OWN_FOLDERS)]
    try:
        with ThreadPoolExecutor(len(units)) as pool:
            objects = list(pool.map(object_of, units))
        compiler.run(["-shared", "-Wl,-Bsymbolic", *objects, "-ldl", "-o", "libwbsim.so"], folder)
        compiler.run([FOLDER / "runner" / "main.cpp", "-L.", "-lwbsim", "-Wl,-rpath,$ORIGIN", "-o", "wbsim"], folder)
    except CompileFailed as failure:
        raise BackendError(
            f"{compiler.version} cannot build the simulator, which needs g++ 12 or clang 16 or later. "
            f"Point CXX at another compiler. It printed:\n{str(failure)[:2000]}"
        ) from None
