"""One-line headers that lead from each of CANN's paths to the header of ours that stands in for it."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from workbench.toolchain.cache import built, key_of
from workbench.toolchain.compiler import INCLUDE


def spelt_out(table: Path) -> Path:
    """The folder of them. In the table, braces list alternatives, and a path may also start at each `|`."""
    text = _read(table)

    def write(folder: Path) -> None:
        for header, patterns in tomllib.loads(text).items():
            for path in (path for pattern in patterns for path in _spellings(pattern)):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(f"#include <{header}>\n")

    return built("spellings", key_of(text), write)


def kernel_include_flags() -> tuple[str, ...]:
    """The other spellings come last, so that a project's own header of the same name wins."""
    return "-I", str(INCLUDE), "-idirafter", str(spelt_out(INCLUDE / "spellings.toml"))


@cache
def _read(table: Path) -> str:
    return table.read_text(encoding="utf-8")


def _spellings(pattern: str) -> Iterator[str]:
    if choice := re.search(r"\{([^}]*)\}", pattern):
        for word in choice[1].split(","):
            yield from _spellings(pattern[: choice.start()] + word + pattern[choice.end() :])
    else:
        parts = pattern.split("|")
        yield from ("".join(parts[start:]) for start in range(len(parts)))
