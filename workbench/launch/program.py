"""A kernel as something to build: its source, its entry and its compile-time choices."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from workbench import chips
from workbench.errors import MachineFault, WorkbenchError
from workbench.launch.reader import (
    KernelSource,
    before_arguments,
    defined_in,
    one_chip_of_each_architecture,
    read_kernel,
)
from workbench.source import SourceTree, override
from workbench.source.entries import Entry, find_entry
from workbench.source.overrides import require_one
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.clang import clang


class Program:
    """The files are read again for every run, so an edit takes effect at once."""

    _text: bytes | None = None
    prelude = ""
    """C++ that a host puts before the main file, such as the tiling structs of an operator project."""
    has_all_macros = False
    """Its host has given it every DTYPE_ macro that it should have, so none is taken from its arguments."""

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
        self.defines: Mapping[str, str] = {name: define_text(name, value) for name, value in (defines or {}).items()}
        self.tiling_key = tiling_key
        self.auto_sync = bool(auto_sync)
        self._check()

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
        tree = self._load()
        if any(re.search(r"(?m)^\s*#\s*include\s+\w", text.masked) for _, text in tree.texts()):
            for chip in one_chip_of_each_architecture():
                tree = read_kernel(tree, chip, self.defines, self.constants, self.prelude).written
        return tree

    @property
    def key_number(self) -> int:
        """What TILING_KEY_IS tests."""
        return int(str(self.tiling_key)) if str(self.tiling_key).isdecimal() else 0

    def read(self, chip: chips.Chip, dtypes: Mapping[str, str] | None = None, about: str = "") -> KernelSource:
        """`dtypes` are the DTYPE_ macros. `about` names the structs that will be asked about."""
        written, defines = self._load(), {**(dtypes or {}), **self.defines}
        if (
            any("TILING_KEY_VAR" in text.masked for _, text in written.texts())
            or "TILING_KEY_IS" in written.tested_words
        ):
            defines["TILING_KEY_VAR"] = f"{self.key_number}ULL"
        prelude = self.prelude + (before_arguments(written, defines) if dtypes is None else "")
        return read_kernel(
            written, chip, defines, self.constants, prelude, f"{about};{(self.entry or '').partition('<')[2]}"
        )

    def prepared(self) -> tuple[SourceTree, Entry]:
        """The device code with its constants overridden, and the entry in it, for the default chip."""
        source = self.read(chips.chip())
        tree = override(source.device, defined_in(source.device, self.constants))
        return tree, find_entry(source.reading, self.entry, self.tiling_key)

    def _load(self) -> SourceTree:
        if self._text is not None:
            self.path = _cached(self._text, self.path.name).resolve()
        return SourceTree.load(self.path, self.include_dirs)

    def _check(self) -> None:
        """Raises now what a run would raise on every chip. A machine that cannot build may still describe a kernel."""
        try:
            clang()
        except (WorkbenchError, MachineFault):
            return
        errors = []
        for chip in one_chip_of_each_architecture():
            try:
                source = self.read(chip)
                for name in self.constants:
                    require_one(source.reading, source.written, name, may_be_dead=True)
                override(source.written, self.constants)
                find_entry(source.reading, self.entry, self.tiling_key)
                return
            except MachineFault:
                return
            except WorkbenchError as error:
                errors.append(error)
        raise errors[0]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r}, entry={self.entry!r}, constants={self.constants!r})"


def _cached(text: bytes, name: str) -> Path:
    def write(folder: Path) -> None:
        (folder / name).write_bytes(text)

    return built("sources", key_of(name, text), write) / name


def define_text(name: str, value: Any) -> str:
    text = "1" if value is None else str(int(value)) if isinstance(value, bool) else str(value)
    if not re.fullmatch(r"[A-Za-z_]\w*", str(name), re.ASCII) or re.search(r"[\r\n\0]|\\\s*$", text):
        raise WorkbenchError(
            f"Cannot define {name!r} as {value!r}: the name must be an identifier, the value one line."
        )
    return text
