"""The files that a study's results rest on."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from pydantic import BaseModel

from workbench.errors import WorkbenchError
from workbench.launch.program import Program
from workbench.source import SourceTree
from workbench.toolchain.cache import cache_folder


class Sources(BaseModel):
    """Paths are relative to the space file's folder, so that a project can move.

    It grows with the study, because a variant's kernel is only known once a trial has planned it.
    """

    files: dict[str, str] = {}
    """The SHA-256 of each operator file, kernel and header."""
    kernels: dict[str, list[str]] = {}
    """The include folders of each kernel file."""

    @property
    def digest(self) -> str:
        """One hash of all the contents."""
        return _hash("".join(sorted(self.files.values())).encode())

    def add_files(self, root: Path, paths: Iterable[Path]) -> None:
        self.files |= {os.path.relpath(path, root): _hash(path.read_bytes()) for path in paths}

    def add_kernels(self, root: Path, kernels: Iterable[Program]) -> None:
        for tree in (kernel.sources for kernel in kernels):
            files = dict(tree.files)
            if tree.main.is_relative_to(cache_folder("sources")):
                # Text that the operator generated is covered by the operator's own hash.
                del files[tree.main]
            else:
                self.kernels[os.path.relpath(tree.main, root)] = [os.path.relpath(d, root) for d in tree.include_dirs]
            self.files |= {os.path.relpath(path, root): _hash(content) for path, content in files.items()}

    def conflicts(self, other: "Sources") -> list[str]:
        return [name for name, digest in other.files.items() if self.files.get(name, digest) != digest]

    def merged(self, other: "Sources") -> "Sources":
        return Sources(files=self.files | other.files, kernels=self.kernels | other.kernels)

    def only(self, is_kept: Callable[[str], bool]) -> "Sources":
        return Sources(
            files={name: digest for name, digest in self.files.items() if is_kept(name)},
            kernels={name: folders for name, folders in self.kernels.items() if is_kept(name)},
        )

    def changes(self, root: Path) -> list[str]:
        """How the files on disk differ from these."""
        changes = []
        for name, digest in self.files.items():
            path = Path(os.path.normpath(root / name))
            if not path.is_file():
                changes.append(f"{path} is gone")
            elif _hash(path.read_bytes()) != digest:
                changes.append(f"{path} was edited")
        return changes or [f"{path} is now included" for path in self._new_headers(root)]

    def copy_to(self, root: Path, folder: Path) -> None:
        """Keep each file as `folder/HASH/NAME`."""
        for name, digest in self.files.items():
            original, copy = root / name, folder / digest[:16] / Path(name).name
            if original.is_file() and _hash(content := original.read_bytes()) == digest:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)

    def _new_headers(self, root: Path) -> list[Path]:
        """Headers that were missing, or that now hide one further down the include path."""
        reached: list[Path] = []
        for main, include_dirs in self.kernels.items():
            try:
                reached += SourceTree.load(root / main, tuple(root / folder for folder in include_dirs)).files
            except WorkbenchError:
                reached.append(root / main)
        return [path for path in reached if os.path.relpath(path, root) not in self.files]


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
