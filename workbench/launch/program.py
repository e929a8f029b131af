"""A kernel as something to build: its source, its entry and its compile-time choices."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from workbench.errors import WorkbenchError
from workbench.source import Entry, SourceTree, device_only, find_entry, override
from workbench.toolchain.cache import built, key_of


class Program:
    """The files are read again for every run, so an edit takes effect at once."""

    _text: bytes | None = None

    def __init__(
        self,
        path: str | os.PathLike[str],
        entry: str | None = None,
        *,
        constants: Mapping[str, Any] | None = None,
        defines: Mapping[str, Any] | None = None,
        include_dirs: Iterable[str | os.PathLike[str]] = (),
        tiling_key: int | Mapping[str, Any] | None = None,
        auto_sync: bool = True,
    ) -> None:
        folders = [include_dirs] if isinstance(include_dirs, str | os.PathLike) else include_dirs
        sources = SourceTree.load(path, folders)
        self.path: Path = sources.main
        self.include_dirs: tuple[Path, ...] = sources.include_dirs
        self.entry = entry
        self.constants: Mapping[str, Any] = dict(constants or {})
        self.defines: Mapping[str, str] = {name: _define(name, value) for name, value in (defines or {}).items()}
        self.tiling_key = tiling_key
        self.auto_sync = bool(auto_sync)
        self._prepare(sources)

    @classmethod
    def from_source(cls, text: str | bytes, entry: str | None = None, *, name: str = "kernel.cpp", **rest: Any) -> Self:
        """A kernel from text, such as a generator's output. The text is kept in the cache under `name`."""
        if Path(name).name != name or name in ("", ".."):
            raise WorkbenchError(f"A kernel's name must be a plain file name, not {name!r}.")
        data = text.encode() if isinstance(text, str) else text
        program = cls(_cached(data, name), entry, **rest)
        program._text = data
        return program

    @property
    def sources(self) -> SourceTree:
        """The main file and its local headers, as they are on disk."""
        if self._text is not None:
            self.path = _cached(self._text, self.path.name).resolve()
        return SourceTree.load(self.path, self.include_dirs)

    def prepared(self) -> tuple[SourceTree, Entry]:
        """The device code with its constants overridden, and the entry in it."""
        return self._prepare(self.sources)

    def _prepare(self, sources: SourceTree) -> tuple[SourceTree, Entry]:
        tree = device_only(override(sources, self.constants))
        return tree, find_entry(tree, self.entry, self.tiling_key)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r}, entry={self.entry!r}, constants={self.constants!r})"


def _cached(text: bytes, name: str) -> Path:
    def write(folder: Path) -> None:
        (folder / name).write_bytes(text)

    return built("sources", key_of(name, text), write) / name


def _define(name: str, value: Any) -> str:
    text = "1" if value is None else str(int(value)) if isinstance(value, bool) else str(value)
    if not re.fullmatch(r"[A-Za-z_]\w*", str(name), re.ASCII) or re.search(r"[\r\n\0]|\\\s*$", text):
        raise WorkbenchError(
            f"Cannot define {name!r} as {value!r}: the name must be an identifier, the value one line."
        )
    return text
