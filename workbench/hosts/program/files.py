"""A run's own view of the disk. The program reads the user's files, and what it writes stays in a scratch folder."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Literal

Use = Literal["read", "look", "list", "update", "replace"]
_SYSTEM = tuple(map(Path, ("/dev", "/proc", "/sys")))
_INSTALLED = tuple(map(Path, ("/etc", "/usr/lib", "/usr/share")))


class PrivateFiles:
    """Each file lies under `root` by its absolute path. It is copied there when the program first opens it."""

    def __init__(self, root: Path, working_folder: Path) -> None:
        self._root, self._working_folder = root, working_folder
        self.working_folder = self._copy_of(working_folder)
        self.working_folder.mkdir(parents=True)
        self.inputs: set[Path] = set()
        """The user's files that it has read or looked at."""
        self.missing: set[Path] = set()
        """Those that it wanted, and that are not there."""
        self._met: set[Path] = set()
        self._hollow: set[Path] = set()
        self._written: set[Path] = set()

    def reach(self, use: Use, folder: str, name: str) -> Path:
        """The path to use in place of `name`, which the program gave from `folder`."""
        path = Path(os.path.normpath(self._original(Path(folder)) / self._original(Path(name))))
        is_write = use in ("update", "replace")
        if any(map(path.is_relative_to, _SYSTEM if is_write else _SYSTEM + _INSTALLED)):
            return path
        copy = self._copy_of(path)
        with suppress(PermissionError, NotADirectoryError, FileExistsError):  # The program's own call will fail.
            # A cluster is sent no empty folders, so a file can be written in any folder.
            if is_write or path.parent.is_dir():
                copy.parent.mkdir(parents=True, exist_ok=True)
            self._meet(path)
            for entry in path.iterdir() if use == "list" and path.is_dir() else ():
                self._meet(entry)
            if path in self._hollow and use != "replace":
                self.inputs.add(path)
                if use != "look":
                    shutil.copyfile(path, copy)
            if use != "look":
                self._hollow.discard(path)
            if is_write:
                self._written.add(path)
            elif not copy.exists():
                self.missing.add(path)
        return copy

    def written(self) -> dict[str, bytes]:
        """By their paths from the working folder."""
        copies = {os.path.relpath(path, self._working_folder): self._copy_of(path) for path in sorted(self._written)}
        return {name: copy.read_bytes() for name, copy in copies.items() if copy.is_file()}

    def never_found(self) -> list[Path]:
        """Missing files, apart from those that it went on to make."""
        return sorted(self.missing - self._written)

    def _meet(self, path: Path) -> None:
        """A file starts hollow: it has its size, and no bytes on the disk."""
        if path not in self._met:
            self._met.add(path)
            if path.is_dir():
                self._copy_of(path).mkdir(parents=True, exist_ok=True)
            elif path.is_file():
                with self._copy_of(path).open("wb") as file:
                    file.truncate(path.stat().st_size)
                self._hollow.add(path)

    def _copy_of(self, path: Path) -> Path:
        return self._root / path.relative_to(path.anchor)

    def _original(self, path: Path) -> Path:
        return Path("/", path.relative_to(self._root)) if path.is_relative_to(self._root) else path
