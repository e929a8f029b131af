"""Building a project's host code into one program with the runner.

A repository's own build links the tilings of all its operators together. Here another source is added only when the
linker misses something that it defines.
"""

import json
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.hosts.project import process
from workbench.hosts.project.failures import BuildFailed
from workbench.hosts.project.layout import Layout
from workbench.hosts.project.objects import Compiled, compile_source
from workbench.hosts.project.texts import code_of, read
from workbench.launch.findings import finding
from workbench.launch.run import Finding
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import CompileFailed

RUNNER = sorted(Path(__file__).with_name("runner").glob("*.cpp"))
# A repository links inference and tiling into separate libraries, so a helper may be defined in both.
_LINK_FLAGS = ("-no-pie", "-Wl,--gc-sections,--allow-multiple-definition,--no-demangle", "-pthread")
_UNDEFINED = re.compile(r"undefined (?:reference to [`']|symbol: )([\w.$]+)")


@dataclass(frozen=True)
class Recipe:
    sources: tuple[Path, ...]
    left_out: tuple[str, ...] = ()
    """Symbols of sources that are for another chip and do not compile. Calling one ends the run."""
    tried: tuple[Path, ...] = ()
    """Those sources."""


@dataclass(frozen=True)
class HostProgram:
    recipe: Recipe
    files: Mapping[Path, bytes]
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / "host"

    def undefined(self) -> list[str]:
        return [] if self.path.is_file() else (self.folder / "undefined.txt").read_text().split()

    def description(self) -> Mapping[str, Any]:
        """Its operators and tiling structs."""
        described: Mapping[str, Any] = json.loads((self.folder / "description.json").read_bytes())
        return described


def _build(layout: Layout, recipe: Recipe, edits: Mapping[Path, bytes]) -> HostProgram:
    units = [_compile(layout, source, edits) for source in recipe.sources]
    if errors := list(dict.fromkeys(error for unit in units for error in unit.errors())):
        raise _failure(layout, errors)
    files = {file: data for unit in units for file, data in unit.files.items()}
    units += [compile_source(source, (), (), {}) for source in RUNNER]
    stubs = [f"-Wl,--defsym={symbol}=wb_left_out" for symbol in recipe.left_out]

    def link(folder: Path) -> None:
        try:
            clang().host.run([*(unit.object_file for unit in units), *_LINK_FLAGS, *stubs, "-o", "host"], folder)
        except CompileFailed as failure:
            if not (symbols := undefined_in(str(failure))):
                raise _failure(layout, [finding("compile_error", str(failure).strip()[:2000])]) from None
            (folder / "undefined.txt").write_text("\n".join(symbols))
        else:
            answer, _ = process.ask(folder / "host", ["describe"], files)
            (folder / "description.json").write_text(json.dumps(answer))

    key = key_of(*(unit.key for unit in units), *_LINK_FLAGS, *stubs)
    return HostProgram(recipe, files, built("host-programs", key, link))


def discover(layout: Layout) -> HostProgram:
    """The program with every source that the operator needs, as the files are on disk."""
    program = completed(layout, Recipe(tuple(one for one in layout.host_sources() if not _is_stray(layout, one))), {})
    if not _has_tiling(layout, program):
        # A file that is named for another chip may register the tiling for all of them.
        registers = re.compile(rf"\bIMPL_OP\w*\s*\(\s*{layout.name}\s*\)")
        more = [file for file in layout.spare_sources(program.files) if registers.search(code_of(read(file)))]
        # The real build links every operator's sources, so a sibling's may too.
        more = more or [file for file in layout.sibling_sources() if registers.search(code_of(read(file)))]
        program = completed(layout, Recipe(tuple(dict.fromkeys([*program.recipe.sources, *more]))), {})
    if not _has_tiling(layout, program):
        message = f"no source gives {layout.name} a tiling function for this chip"
        fix = "Register one with IMPL_OP_OPTILING, or with AICore().SetTiling in the OpDef."
        raise _failure(layout, [finding("compile_error", message, fix=fix)])
    return program


def completed(layout: Layout, recipe: Recipe, edits: Mapping[Path, bytes]) -> HostProgram:
    """The program of these sources, and of any more that the linker needs."""
    while missing := (program := _build(layout, recipe, edits)).undefined():
        spare = [file for file in layout.spare_sources(program.files) if file not in recipe.sources]
        names = dict(zip(missing, demangled(missing), strict=True))
        homes = {symbol: [file for file in spare if may_define(file, name)] for symbol, name in names.items()}
        if homeless := [names[symbol] for symbol in missing if not homes[symbol]]:
            fix = "If a library defines it, give the library's top folder with -I or include_dirs."
            raise _failure(
                layout, [finding("compile_error", f"no source defines {name}", fix=fix) for name in homeless]
            )
        wanted = dict.fromkeys(min(files, key=layout.is_for_another_chip) for files in homes.values())
        usable = [
            file for file in wanted if not (layout.is_for_another_chip(file) and _compile(layout, file, {}).errors())
        ]
        if usable:
            recipe = replace(recipe, sources=(*recipe.sources, *usable))
        else:
            recipe = replace(recipe, left_out=(*recipe.left_out, *missing), tried=(*recipe.tried, *wanted))
    return program


def _compile(layout: Layout, source: Path, edits: Mapping[Path, bytes]) -> Compiled:
    return compile_source(source, layout.host_dirs, layout.library_dirs, edits)


def _is_stray(layout: Layout, source: Path) -> bool:
    """The ops-* builds gather sources by their names, and pass over a *_proto.cpp. So one may be there, and broken."""
    if not source.stem.endswith("_proto") or any(source.name.encode() in read(one) for one in layout.settings.files):
        return False
    return source != layout.definition_file and bool(_compile(layout, source, {}).errors())


def _has_tiling(layout: Layout, program: HostProgram) -> bool:
    return bool(program.description()["operators"].get(layout.name, {}).get("has_tiling"))


def undefined_in(printed: str) -> list[str]:
    """The symbols that a linker says it misses."""
    return list(dict.fromkeys(_UNDEFINED.findall(printed)))


def demangled(symbols: Iterable[str]) -> list[str]:
    command = ["c++filt", "--no-recurse-limit", *symbols]  # which would leave a name of over 1,024 letters as it is
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def may_define(file: Path, name: str) -> bool:
    """A guess from the text. The linker has the last word."""
    *scopes, last = ["", *re.findall(r"\w+", re.sub(r"<.*>|\[abi:\w+\]", "", name.partition("(")[0]))]
    follows = r"\s*::" if " for " in name else r"\s*\([^;{]*\)[^;{]*\{" if "(" in name else r"\s*[=({\[;]"
    code = code_of(read(file))
    return bool(re.search(rf"\b{last}{follows}", code)) and (" for " in name or scopes[-1] in code)


def _failure(layout: Layout, errors: Sequence[Finding]) -> BuildFailed:
    return BuildFailed(f"The host code of {layout.name} does not build. {errors[0]}", errors)
