"""A program's sources, and building their host halves into one executable with the runtime."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from workbench.build.diagnostics import build_advice
from workbench.build.vendor_names import not_simulated
from workbench.chips import Chip
from workbench.hosts.program.host_half import called_entries, host_half, marker_macros
from workbench.hosts.project.failures import BuildFailed
from workbench.hosts.project.linking import RUNNER, demangled, undefined_in
from workbench.hosts.project.objects import Compiled, Dialect, compile_source
from workbench.hosts.project.texts import code_of, reached
from workbench.launch.findings import finding
from workbench.launch.reader import chip_flags
from workbench.launch.run import Finding
from workbench.source.device import DEVICE_WORDS
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import INCLUDE as KERNEL_INCLUDE
from workbench.toolchain.compiler import CompileFailed, digest_of
from workbench.toolchain.dialect import for_our_clang
from workbench.toolchain.spellings import spelt_out

INCLUDE = Path(__file__).with_name("include")
# The first is linked first, and so starts first.
_RUNTIME = [Path(__file__).with_name("runtime") / name for name in ("process.cpp", "acl.cpp", "files.cpp")]
_LINK_FLAGS = ("-no-pie", "-Wl,--gc-sections,--no-demangle", "-pthread", "-ldl")
# A program's own check of a matrix product is billions of steps. The rest keep faulty code doing what it says.
_OPTIMISED = (
    *("-O1", "-fno-finite-loops", "-fno-delete-null-pointer-checks", "-fno-strict-aliasing", "-fwrapv"),
    *("-fno-optimize-sibling-calls",),
)
_DEVICE_CODE = re.compile(rf"\b(?:{'|'.join(DEVICE_WORDS)}|kernel_operator\.h)\b")
_RUNTIME_NAME = re.compile(
    r"(?:undeclared identifier|unknown type name|no source defines|the header) '?"
    r"((?:acl(?!rtlaunch_)|ACL_|rt[A-Z]|[Hh]ccl|runtime/)[\w/.]*)"
)


@dataclass(frozen=True)
class ProgramSources:
    """The files are read when they are first needed, so make a new one for each run."""

    units: tuple[Path, ...]
    include_dirs: tuple[Path, ...]

    @cached_property
    def by_unit(self) -> dict[Path, dict[Path, bytes]]:
        return {unit: reached([unit], self.include_dirs) for unit in self.units}

    @cached_property
    def files(self) -> dict[Path, bytes]:
        return {file: data for files in self.by_unit.values() for file, data in files.items()}

    @cached_property
    def device_units(self) -> list[Path]:
        return [unit for unit in self.units if self.mentions(unit, _DEVICE_CODE)]

    def mentions(self, unit: Path, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(code_of(data)) for data in self.by_unit[unit].values())


def build(sources: ProgramSources, edits: Mapping[Path, bytes], defines: Mapping[str, str], chip: Chip) -> Path:
    """The executable. Raises `BuildFailed`."""
    units = [_compile(sources, unit, edits, defines, chip) for unit in sources.units]
    if errors := [error for unit in units for error in unit.errors()]:
        raise _failure(errors)
    ours = [compile_source(source, (), (), {}, _dialect(None)) for source in _RUNTIME]
    ours += [compile_source(source, (), (), {}) for source in RUNNER if source.name == "tiling_data.cpp"]

    def link(folder: Path) -> None:
        try:
            clang().host.run([*(one.object_file for one in (*ours, *units)), *_LINK_FLAGS, "-o", "program"], folder)
        except CompileFailed as failure:
            fix = "List the file that defines it under `sources`, or give it to `workbench new` with --source."
            symbols = undefined_in(str(failure))
            missing = [f"no source defines {name}" for name in demangled(symbols)] if symbols else []
            found = [finding("compile_error", message, fix=fix) for message in missing]
            raise _failure(found or [finding("compile_error", str(failure).strip()[:2000])]) from None

    return built("programs", key_of(*(one.key for one in (*ours, *units)), *_LINK_FLAGS), link) / "program"


def _compile(
    sources: ProgramSources, unit: Path, edits: Mapping[Path, bytes], defines: Mapping[str, str], chip: Chip
) -> Compiled:
    files = {file: for_our_clang(edits.get(file, data)) for file, data in sources.by_unit[unit].items()}
    words = marker_macros(tuple(files.values()))
    halves = {file: host_half(data, *words) for file, data in files.items()}
    dialect = _dialect(chip_flags(chip) if unit in sources.device_units else None)
    # After the precompiled headers, so that a short name such as N cannot disturb them.
    head = "".join(f"#define {name} {value}\n" for name, value in defines.items())
    halves[unit] = os.fsencode(head + "#line 1\n") + halves[unit].removeprefix(b"\xef\xbb\xbf")
    for name in called_entries(sources.files.values()):
        if sources.mentions(unit, re.compile(rf"\b(?:{'|'.join(words[0])})\b[^;{{]*\b{name}\s*\([^;{{]*\{{")):
            halves[unit] += f"\n\nWB_DEFINE_CALLER({name})\n".encode()
    return compile_source(unit, sources.include_dirs, (), halves, dialect)


def _dialect(chip: tuple[str, ...] | None) -> Dialect:
    if chip is None:
        return Dialect('#include "wbrt/host_file.h"\n', (INCLUDE,), (), _digest(), _OPTIMISED)
    head = "".join(f"#define {flag.removeprefix('-D').replace('=', ' ')}\n" for flag in chip)
    prelude = f'{head}#include "wbrt/kernel_file.h"\n' + without_macros(_type_macros())
    return Dialect(
        prelude,
        (INCLUDE,),
        (KERNEL_INCLUDE, spelt_out(KERNEL_INCLUDE / "spellings.toml")),
        _digest() + digest_of("include"),
        _OPTIMISED,
    )


@cache
def _digest() -> str:
    return key_of(*(file.read_bytes() for file in sorted(INCLUDE.rglob("*.h"))))


def without_macros(names: Iterable[str]) -> str:
    return "".join(f"#undef {name}\n" for name in names)


@cache
def _type_macros() -> list[str]:
    """On the host, DT_FLOAT and the like are the names of `ge::DataType`."""
    return re.findall(r"#define (DT_\w+)", (KERNEL_INCLUDE / "ascendc" / "numbering.h").read_text(encoding="utf-8"))


def _failure(errors: Sequence[Finding]) -> BuildFailed:
    """Calls that are refused by name come first, since other errors follow from them."""
    explained = sorted(dict.fromkeys(map(_explained, errors)), key=lambda one: one.kind != "unsupported_call")
    return BuildFailed(str(explained[0]), explained)


def _explained(error: Finding) -> Finding:
    if call := _RUNTIME_NAME.search(error.message):
        fix = "docs/programs.md lists the calls that the runtime has."
        message = f"{call[1]} is a part of the runtime that is not supported"
        return finding("unsupported_call", message, file=error.file, line=error.line, fix=fix)
    if name := not_simulated(re.sub(r"the header (.*) is not found", r"'\1' file not found", error.message)):
        return finding(
            "unsupported_call", f"{name} is CANN's, and is not simulated yet", file=error.file, line=error.line
        )
    if re.search(r"undeclared identifier '[A-Z][A-Z\d_]+'", error.message):
        return replace(error, fix="If it is a macro that your build sets, give it with -D, or under `defines`.")
    return replace(error, fix=build_advice(error.message, error.file, error.line) or error.fix)
