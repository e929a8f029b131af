"""Our stand-ins for CANN's host headers, and the compiler arguments that use them."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from workbench.toolchain.cache import built, key_of
from workbench.toolchain.compiler import INCLUDE as KERNEL_INCLUDE

INCLUDE = Path(__file__).with_name("include")
# The tiling structs and scratch sizes of the high-level calls, which ours share with the simulator's headers.
_SHARED = ("ascendc/composite/sizes/*.h", "ascendc/data_format.h")


@cache
def digest() -> str:
    files = sorted(file for file in INCLUDE.rglob("*") if file.is_file())
    files += sorted(file for pattern in _SHARED for file in KERNEL_INCLUDE.glob(pattern))
    return key_of(*(part for file in files for part in (f"{file.parent.name}/{file.name}", file.read_bytes())))


def include_dirs() -> list[Path]:
    """The headers, and a folder of one-line headers that lead to them from each of CANN's paths."""

    def write(folder: Path) -> None:
        for header, patterns in tomllib.loads((INCLUDE / "spellings.toml").read_text(encoding="utf-8")).items():
            for path in (path for pattern in patterns for path in _spellings(pattern)):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(f"#include <{header}>\n")

    return [INCLUDE, built("host-spellings", digest(), write)]


def _spellings(pattern: str) -> Iterator[str]:
    if choice := re.search(r"\{([^}]*)\}", pattern):
        for word in choice[1].split(","):
            yield from _spellings(pattern[: choice.start()] + word + pattern[choice.end() :])
    else:
        parts = pattern.split("|")
        yield from ("".join(parts[start:]) for start in range(len(parts)))
