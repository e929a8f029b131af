"""A kernel's main file, and the local headers that it reaches in any branch of #if."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.source.text import NAME, Directive, Text, blank, scan
from workbench.toolchain.cache import cache_folder
from workbench.toolchain.copies import identity


@dataclass(frozen=True, eq=False)
class SourceTree:
    """Files by absolute path, the main file first. Trees are equal when their paths and bytes are."""

    main: Path
    include_dirs: tuple[Path, ...]
    files: Mapping[Path, bytes]
    links: Mapping[Path, Path] = field(default_factory=dict)
    """The real file behind each name in a staged layout, which is a folder of symbolic links in the cache."""

    @classmethod
    def load(cls, path: str | os.PathLike[str], include_dirs: Iterable[str | os.PathLike[str]] = ()) -> "SourceTree":
        folders = tuple(map(_absolute, include_dirs))
        for folder in (folder for folder in folders if not folder.is_dir()):
            raise WorkbenchError(f"The include folder {folder} does not exist.")
        return cls(_real(_absolute(path)), folders, {})._adding([_absolute(path)])

    def including(self, file: Path, header: str) -> "SourceTree":
        """With a header that only the compiler can tell is wanted, such as one named by a macro."""
        return self._adding(_found(header, (file.parent, *self.include_dirs)))

    def _adding(self, pending: list[Path]) -> "SourceTree":
        files, links, seen = dict(self.files), dict(self.links), set()
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                if (file := _real(name)) not in files:
                    files[file] = _read(file)
                links |= {name: file} if name != file else {}
                for _, header, is_quoted in includes(scan(files[file])):
                    pending += _found(header, (name.parent,) * is_quoted + self.include_dirs)
        return replace(self, files=files, links=links)

    @cached_property
    def tested_words(self) -> frozenset[str]:
        """The words in conditions of #if, and in #includes that name no file."""
        lines = (
            text.masked[one.argument_start : one.end]
            for _, text in self.texts()
            for one in text.directives
            if re.match("(el)?if$|include", one.word)
        )
        return frozenset(word for line in lines if not line.lstrip().startswith("<") for word in NAME.findall(line))

    @cached_property
    def digest(self) -> str:
        """A hash of the files' names and bytes, which moving the folder does not change."""
        digest = hashlib.sha256()
        for file, data in self.files.items():
            digest.update(b"%b\0%d\0%b" % (os.fsencode(file.name), len(data), data))
        return digest.hexdigest()

    def without_line_marks(self) -> "SourceTree":
        """A generated source may have a #line, after which a compiler's places are not those of the files."""
        files = {}
        for file, text in self.texts():
            marks = [(one.start, one.end) for one in text.directives if one.word == "line" or one.word.isdecimal()]
            files[file] = blank(text.raw, marks).encode("latin-1")
        return replace(self, files=files)

    def texts(self) -> Iterator[tuple[Path, Text]]:
        return ((file, scan(data)) for file, data in self.files.items())

    def __hash__(self) -> int:
        return hash(tuple(self.files.values()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SourceTree) and identity(self) == identity(other)


@lru_cache(maxsize=512)
def includes(text: Text) -> list[tuple[Directive, str, bool]]:
    """Each #include that names a header, the header, and whether its name is in quotes."""
    lines = (one for one in text.directives if one.word == "include")
    named = ((one, re.match(r'\s*(["<])([^">\0]+)', text.uncommented[one.argument_start : one.end])) for one in lines)
    return [(one, os.fsdecode(name[2].encode("latin-1")), name[1] == '"') for one, name in named if name]


def _found(header: str, folders: tuple[Path, ...]) -> list[Path]:
    places = (os.path.normpath(os.path.join(folder, header)) for folder in folders)  # noqa: PTH118, for speed
    return [Path(place) for place in islice(filter(os.path.isfile, places), 1)]


def _real(path: Path) -> Path:
    return path.resolve() if path.is_relative_to(cache_folder()) else path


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
