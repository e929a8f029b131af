"""A kernel's main file and the local headers that it reaches."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.source.text import Directive, Text, scan


@dataclass(frozen=True, eq=False)
class SourceTree:
    """Files by absolute path, the main file first. Trees are equal when their paths and bytes are."""

    main: Path
    include_dirs: tuple[Path, ...]
    files: Mapping[Path, bytes]

    @classmethod
    def load(cls, path: str | os.PathLike[str], include_dirs: Iterable[str | os.PathLike[str]] = ()) -> "SourceTree":
        main = _absolute(path)
        folders = tuple(map(_absolute, include_dirs))
        for folder in folders:
            if not folder.is_dir():
                raise WorkbenchError(f"The include folder {folder} does not exist.")
        files: dict[Path, bytes] = {}
        pending = [main]
        while pending:
            file = pending.pop()
            if file not in files:
                files[file] = _read(file)
                for candidates in _header_candidates(file, files[file], folders):
                    pending += [candidate for candidate in candidates if candidate.is_file()][:1]
        return cls(main, folders, files)

    @cached_property
    def digest(self) -> str:
        """A hash of the files' names and bytes, which moving the folder does not change."""
        digest = hashlib.sha256()
        for file, data in self.files.items():
            digest.update(b"%b\0%d\0%b" % (os.fsencode(file.name), len(data), data))
        return digest.hexdigest()

    def texts(self) -> Iterator[tuple[Path, Text]]:
        return ((file, scan(data)) for file, data in self.files.items())

    def __hash__(self) -> int:
        return hash(tuple(self.files.values()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SourceTree) and (self.main, self.include_dirs, self.files) == (
            other.main,
            other.include_dirs,
            other.files,
        )


def includes(text: Text) -> Iterator[tuple[Directive, str, bool]]:
    """Each #include, the header that it names, and whether the name is in quotes."""
    for directive in text.directives:
        if directive.word == "include" and (
            match := re.match(r'\s*(["<])([^">\0]+)', text.uncommented[directive.argument_start : directive.end])
        ):
            yield directive, os.fsdecode(match[2].encode("latin-1")), match[1] == '"'


@lru_cache(maxsize=512)
def _header_candidates(file: Path, data: bytes, folders: tuple[Path, ...]) -> list[list[Path]]:
    """For each #include, the places where a compiler would look, in order."""
    return [
        [_absolute(folder / header) for folder in ((file.parent, *folders) if quoted else folders)]
        for _, header, quoted in includes(scan(data))
    ]


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.normpath(Path(path).expanduser().absolute()))


def _read(file: Path) -> bytes:
    try:
        data = file.read_bytes()
    except OSError as error:
        raise WorkbenchError(f"Cannot read the kernel source {file}: {error.strerror}.") from None
    if b"\0" in data:
        raise WorkbenchError(f"{file} is binary or UTF-16, which no compiler reads. Save the source as UTF-8.")
    if b"\r" in data and b"\n" not in data:
        raise WorkbenchError(f"The lines of {file} end in a bare CR. Save it with LF or CRLF.")
    return data
