"""Compiling one host source, cached on all that it includes, so that a changed constant recompiles little."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workbench.build.vendor_names import not_simulated
from workbench.hosts import headers
from workbench.hosts.project.texts import reached
from workbench.launch.findings import finding
from workbench.launch.run import Finding
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import CompileFailed
from workbench.toolchain.dialect import for_our_clang

MOST_ERRORS = 5
# Host code runs for microseconds, so it is not optimised. The vendor builds it with g++, which lets narrowing and a
# missing return pass, and looks less closely at templates that are never used. Unset locals are 0, so that a
# host that reads one gives the same result each time.
_FLAGS = (
    "-std=gnu++17",
    "-O0",
    "-fPIE",
    "-gline-tables-only",
    "-gdwarf-4",
    "-ffunction-sections",
    "-fdata-sections",
    "-ffp-contract=off",
    "-fsigned-char",
    "-ftrivial-auto-var-init=zero",  # so that a variable which is never set gives the same result in every run
    "-fno-strict-return",
    "-fdelayed-template-parsing",
    "-Wno-everything",
    "-fno-caret-diagnostics",
    f"-ferror-limit={MOST_ERRORS}",
)
# For what is precompiled. libstdc++ uses some of clang's keywords as names, which a later parse would not know.
_PARSE_AT_ONCE = "-fno-delayed-template-parsing"
# What the operator repositories' builds define.
DEFINES = ("-DLOG_CPP", '-DOPS_UTILS_LOG_SUB_MOD_NAME="OP_TILING"', '-DOPS_UTILS_LOG_PACKAGE_TYPE=""')
_DIAGNOSTIC = re.compile(r"^(?:In file included from )?(.+?):(\d+):(?:\d+: (?:fatal )?(error|note): (.*))?$", re.M)
_MATMUL = re.compile(r"matmul_tiling|TCubeTiling|\w*Matmul(?:Api)?Tiling\b")
_MISSING = re.compile(r"'(.*)' file not found")


@dataclass(frozen=True)
class Dialect:
    """What a kind of host adds to our host headers."""

    prelude: str = '#include "wbhost/core.h"\n'
    """It is precompiled, and comes before every source."""
    first_dirs: tuple[Path, ...] = ()
    last_dirs: tuple[Path, ...] = ()
    digest: str = ""
    """Of the headers in those folders."""
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Compiled:
    source: Path
    files: Mapping[Path, bytes]
    """The source and the project's headers that it reaches, as they are on disk."""
    key: str
    folder: Path

    @property
    def object_file(self) -> Path:
        return self.folder / "host.o"

    def errors(self) -> list[Finding]:
        """An error inside our headers is placed at the project's line that led there."""
        if self.object_file.is_file():
            return []
        printed = (self.folder / "errors.txt").read_text(encoding="utf-8")
        lines = _DIAGNOSTIC.findall(printed)
        places = [(Path(file).resolve(), int(line)) for file, line, _, _ in lines]
        found = []
        for index, (_, _, kind, message) in enumerate(lines):
            if kind == "error":
                own = (place for place in places[index:] + places[:index][::-1] if place[0] in self.files)
                file, line = next(own, (self.source, 0))
                found.append(_explained(message, str(file), line))
        return found or [finding("compile_error", printed.strip()[:2000], file=str(self.source))]


def compile_source(
    source: Path,
    own_dirs: Sequence[Path],
    library_dirs: Sequence[Path],
    edits: Mapping[Path, bytes],
    dialect: Dialect | None = None,
) -> Compiled:
    """`edits` stand in for files on disk. A failure is cached too."""
    dialect, compiler = dialect or Dialect(), clang()
    ours = [*dialect.first_dirs, *headers.include_dirs(), *dialect.last_dirs]
    files = reached([source], own_dirs, lambda name: _in_library(name, ours, library_dirs))
    contents = [part for file, data in files.items() for part in (str(file), edits.get(file, data))]
    key = key_of(
        _recipe(),
        dialect.prelude,
        dialect.digest,
        *dialect.flags,
        *compiler.identity,
        *map(str, (*own_dirs, "", *library_dirs)),
        *contents,
    )

    def build(folder: Path) -> None:
        flags = [*_FLAGS, *DEFINES, *dialect.flags]
        eager = [*flags, _PARSE_AT_ONCE, *(f"-I{one}" for one in ours)]
        arguments = compiler.precompiled(dialect.prelude, eager, headers.digest() + dialect.digest)
        arguments += [f"-I{place}" for place in (*own_dirs, *ours, *library_dirs)]
        # Every file is read from a copy, so that the object is of the very bytes that its key was made from.
        copies = {file: folder / f"{number}.txt" for number, file in enumerate(files)}
        for file, copy in copies.items():
            copy.write_bytes(for_our_clang(edits.get(file, files[file])))
            arguments += ["-Xclang", "-remap-file", "-Xclang", f"{file};{copy}"]
        try:
            compiler.run([*flags, *arguments, "-x", "c++", "-c", source, "-o", "host.o"], folder)
        except CompileFailed as failure:
            (folder / "errors.txt").write_text(str(failure), encoding="utf-8")
        for copy in copies.values():
            copy.unlink()

    return Compiled(source, files, key, built("host-objects", key, build))


@cache
def _recipe() -> str:
    return key_of(*_FLAGS, *DEFINES, _PARSE_AT_ONCE, headers.digest())


def _in_library(name: str, ours: Sequence[Path], library_dirs: Sequence[Path]) -> Path | None:
    found = next((folder for folder in (*ours, *library_dirs) if (folder / name).is_file()), None)
    return found / name if found and found in library_dirs else None


def _explained(message: str, file: str, line: int) -> Finding:
    if missing := _MISSING.match(message):
        fix = (
            "If it belongs to a library such as atvoss or CATLASS, give that library's folder with -I or include_dirs."
        )
        return finding("compile_error", f"the header {missing[1]} is not found", file=file, line=line, fix=fix)
    if _MATMUL.search(message):
        return finding(
            "unsupported_call", f"this part of Matmul's tiling is not supported: {message}", file=file, line=line
        )
    if name := not_simulated(message):
        return finding("unsupported_call", f"{name} is CANN's, and is not simulated yet", file=file, line=line)
    fix = "Fix the source. If this is CANN's and we lack it, docs/projects.md lists what host code can use."
    return finding("compile_error", message, file=file, line=line, fix=fix)
