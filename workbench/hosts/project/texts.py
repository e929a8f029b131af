"""Finding the files that a source reaches, from its text.

Every #include counts, whatever #if it is under. That is the right set for a cache key and for a copy of the project.
"""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from workbench.errors import WorkbenchError

_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\\n])*")', re.DOTALL)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n\0]+)', re.MULTILINE)


def read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise WorkbenchError(f"Cannot read {file}: {error.strerror}.") from None


@lru_cache(maxsize=2048)
def code_of(data: bytes) -> str:
    """The text without its comments."""
    return _COMMENT_OR_STRING.sub(lambda match: match[1] or " ", os.fsdecode(data).removeprefix("\ufeff"))


@lru_cache(maxsize=2048)
def includes_of(data: bytes) -> list[str]:
    return _INCLUDE.findall(code_of(data))


def reached(
    sources: Iterable[Path], folders: Sequence[Path], elsewhere: Callable[[str], Path | None] = lambda _: None
) -> dict[Path, bytes]:
    """The sources and their headers. `elsewhere` is asked for a header that is in none of the folders."""
    files: dict[Path, bytes] = {}
    pending = list(sources)[::-1]
    while pending:
        file = pending.pop()
        if file not in files:
            files[file] = read(file)
            for name in includes_of(files[file]):
                places = (f"{folder}/{name}" for folder in (file.parent, *folders))
                found = next(filter(os.path.isfile, places), None) or elsewhere(name)
                pending += [Path(found).resolve()] if found else []
    return files
