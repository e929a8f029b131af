"""A copy of a user's sources for a compiler to read, so that their own files are never changed."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from workbench.toolchain.dialect import for_our_clang

MAIN = "WB_MAIN_FILE"
COPIES, UNIT = "source", "unit.cpp"


class Copyable(Protocol):
    @property
    def main(self) -> Path: ...
    @property
    def include_dirs(self) -> tuple[Path, ...]: ...
    @property
    def files(self) -> Mapping[Path, bytes]: ...
    @property
    def links(self) -> Mapping[Path, Path]: ...


def copy_sources(tree: Copyable, unit: str, folder: Path, with_origins: bool = False) -> list[str]:
    """Copies the sources under `folder`, and returns the compiler arguments that build them from there.

    `unit` includes the main file by the macro `MAIN`. The copies keep their relative places and their bytes.
    `with_origins` is for our own clang. It starts each with a #line, so that errors, findings and debuggers point at
    the user's own file, and respells what only bisheng can parse.
    """

    def copy_of(path: Path) -> Path:
        return Path(COPIES, *path.parts[1:])

    for path in (*tree.include_dirs, *(file.parent for file in (*tree.files, *tree.links))):
        (folder / copy_of(path)).mkdir(parents=True, exist_ok=True)
    for path, data in tree.files.items():
        (folder / copy_of(path)).write_bytes(after(b"", path, for_our_clang(data)) if with_origins else data)
    for link, path in tree.links.items():
        (folder / copy_of(link)).unlink(missing_ok=True)
        (folder / copy_of(link)).symlink_to(os.path.relpath(path, link.parent))
    main = os.fsencode(copy_of(tree.main))
    # A header's name has no escapes, so a folder with a quote in its name is reached through a link.
    if b'"' in main:
        (folder / COPIES / ".main").unlink(missing_ok=True)
        (folder / COPIES / ".main").symlink_to(Path(*tree.main.parts[1:-1]))
        main = os.fsencode(Path(COPIES, ".main", tree.main.name))
    (folder / UNIT).write_bytes(b'#define %b "%b"\n%b' % (MAIN.encode(), main, unit.encode()))
    return [*(flag for path in tree.include_dirs for flag in ("-I", str(copy_of(path)))), UNIT]


def identity(tree: Copyable) -> list[str | bytes]:
    """All of the sources that a compiler can see, for the key of what it makes."""
    paths = (tree.main, *tree.include_dirs, *tree.links, *tree.links.values(), *tree.files)
    return [*map(str, paths), *tree.files.values()]


def after(head: bytes, path: Path, data: bytes) -> bytes:
    """A file's bytes with lines put before them, and with its own name and line numbers."""
    return b"%b#line 1 %b\n%b" % (head, string_literal(path).encode(), data.removeprefix(b"\xef\xbb\xbf"))


def string_literal(path: Path) -> str:
    data = os.fsencode(path)
    return '"' + "".join(chr(one) if 32 <= one < 127 and one not in b'"\\?' else f"\\{one:03o}" for one in data) + '"'
