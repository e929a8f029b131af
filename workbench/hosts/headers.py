"""Our stand-ins for CANN's host headers, and the compiler arguments that use them."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from workbench.toolchain.cache import built, key_of

INCLUDE = Path(__file__).with_name("include")


@cache
def digest() -> str:
    files = sorted(file for file in INCLUDE.rglob("*") if file.is_file())
    return key_of(*(part for file in files for part in (str(file.relative_to(INCLUDE)), file.read_bytes())))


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
