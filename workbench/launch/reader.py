"""A kernel's source as the compiler sees it for one chip, against the simulator's headers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from workbench import chips
from workbench.chips import Chip
from workbench.source import SourceTree, find_constants, override
from workbench.source.device import device_only, shaping_words
from workbench.source.overrides import NUMBER, literal, named
from workbench.source.reading import Reading
from workbench.toolchain.compiler import digest_of
from workbench.toolchain.spellings import kernel_include_flags

HEADERS = '#include "kernel_operator.h"\n'
# Entries, tiling structs and template keys are found by these.
_UNEXPANDED = (
    *("__global__", "__vector__", "__gm__", "GM_ADDR", "REGISTER_TILING_DEFAULT", "REGISTER_TILING_FOR_TILINGKEY"),
    *(f"GET_TILING_DATA{form}" for form in ("", "_WITH_STRUCT", "_MEMBER", "_PTR_WITH_STRUCT")),
    *("__cube__", "__mix__", "KERNEL_TASK_TYPE", "KERNEL_TASK_TYPE_DEFAULT"),
    *("ASCENDC_TPL_ARGS_DECL", "ASCENDC_TPL_SEL"),
)
_KEY_TESTS = ("TILING_KEY_IS", "TILING_KEY_LIST")


@dataclass(frozen=True)
class KernelSource:
    written: SourceTree
    """The user's files as they are, with any header that only the compiler could name."""
    device: SourceTree
    """Without host code. Of the constants, only those given as C++ text have their new values."""
    reading: Reading


def read_kernel(
    written: SourceTree,
    chip: Chip,
    defines: Mapping[str, str],
    constants: Mapping[str, object] | None = None,
    prelude: str = "",
    about: str = "",
) -> KernelSource:
    """`about` is C++ with the names that will be asked about.

    A number that cannot change any answer is left as written, so that one reading serves a whole search.
    """
    values = {name: literal(name, value) for name, value in (constants or {}).items()}
    head = "".join(f"#define {name} {value}\n" for name, value in defines.items())
    while True:
        texts = {name: value for name, value in values.items() if not NUMBER.fullmatch(value)}
        device = device_only(override(written, defined_in(written, texts)))
        words, known = shaping_words(device, f"{about};{prelude};{';'.join(defines.values())}"), find_constants(device)
        shaping = {
            name: value
            for name, value in values.items()
            if any(one.variable in words or (one.kind, one.type) == ("tunable", "") for one in named(known, name))
        }
        kept = (*_UNEXPANDED, *(name for name in _KEY_TESTS if name not in device.tested_words))
        reading = Reading(
            override(device, shaping),
            chip_flags(chip),
            HEADERS,
            digest_of("include"),
            f"{prelude}\n{head}",
            kept,
            include_flags=kernel_include_flags,
        )
        missing = re.search(r"(?m)^(.*):\d+:\d+: fatal error: '(.*)' file not found", reading.expanded.errors)
        more = written.including(Path(missing[1]), missing[2]) if missing else written
        if more == written:
            return KernelSource(written, device, reading)
        written = more


def defined_in(tree: SourceTree, constants: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in constants.items() if named(find_constants(tree), name)}


def chip_flags(chip: Chip) -> tuple[str, ...]:
    return f"-D__NPU_ARCH__={chip.arch}", f"-D__CCE_AICORE__={chip.architecture.cce_aicore}"


def one_chip_of_each_architecture() -> Iterator[Chip]:
    """The default chip first."""
    yield (first := chips.chip())
    yield from {chip.arch: chip for chip in map(chips.chip, chips.names()) if chip.arch != first.arch}.values()


@lru_cache(maxsize=256)
def open_dtype_macros(tree: SourceTree) -> dict[str, bool]:
    """The DTYPE_ and ORIG_DTYPE_ macros that the source leaves to its build, and whether it has a fallback for each."""
    code = "\n".join(text.masked for _, text in tree.texts())
    tested = set(re.findall(r"(?:ifndef|defined)[\s(]+(DTYPE_\w+)", code))
    declared = set(re.findall(r"(?:define|typename|class|using)\s+(DTYPE_\w+)", code))
    used = {*re.findall(r"\b(?:ORIG_)?(DTYPE_\w+)", code), *re.findall(r"\bORIG_DTYPE_\w+", code)}
    return {macro: macro in declared for macro in sorted(used - declared | tested)}


def before_arguments(written: SourceTree, defines: Mapping[str, str]) -> str:
    """A prelude with which a source can be read before its tensors' types are known."""
    macros = open_dtype_macros(device_only(written))
    unknown = (name for name, has_fallback in macros.items() if not has_fallback and name.startswith("DTYPE"))
    return "".join(f"using {name} = float;\n#define {name} {name}\n" for name in unknown if name not in defines)
