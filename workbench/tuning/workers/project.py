"""A space's files, packed for a machine that does not share this one's disk."""

import contextlib
import json
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.hosts.import_scan import importable_files, is_users
from workbench.hosts.imports import COPIED_PATH
from workbench.hosts.operator import Infeasible, python_files
from workbench.hosts.program.operator import ProgramOperator
from workbench.source import SourceTree
from workbench.space import limits
from workbench.space.space import Space
from workbench.toolchain.cache import key_of

MAX_BYTES = 256 << 20
SOURCE_SUFFIXES = frozenset({".asc", ".cc", ".cce", ".cpp", ".h", ".hpp"})


@dataclass(frozen=True)
class Shipment:
    """Paths are absolute here, and keep their relations under another root."""

    files: Mapping[Path, bytes]
    folders: tuple[Path, ...]
    import_path: tuple[Path, ...] = ()
    """The folders on `sys.path` through which its Python files are imported."""

    @classmethod
    def of(cls, space: Space) -> "Shipment":
        """The operator and its imports, the kernels beside it or in its default plan, and the space's `files`."""
        trees = []
        for source in sorted(space.operator_file.parent.iterdir()):
            if source.suffix in SOURCE_SUFFIXES:
                with contextlib.suppress(WorkbenchError):
                    trees.append(SourceTree.load(source))
        with contextlib.suppress(Infeasible):
            first = next(workload for workload in space.workloads if workload.role == "search")
            trees += [launch.kernel.sources for launch in space.plan(space.inputs(first), space.config())]
            with contextlib.suppress(Exception):  # A trial will report it.
                # These may put a folder on `sys.path` only when they run.
                space.operator.reference(space.inputs(first))
                space.operator.precision(space.inputs(first))
        for workload in space.workloads if isinstance(space.operator, ProgramOperator) else ():
            space.untouched(workload)  # Only a run shows which files a program reads.
        modules = importable_files(python_files(space.operator), _import_path())
        paths = {*modules, *space.data_files, *(path for tree in trees for path in tree.files)}
        limits.check_limit("bytes to send to the cluster", sum(path.stat().st_size for path in paths), MAX_BYTES)
        folders = (space.path.parent, *(folder for tree in trees for folder in tree.include_dirs))
        return cls.holding({path: path.read_bytes() for path in sorted(paths)}, folders)

    @classmethod
    def holding(cls, files: Mapping[Path, bytes], folders: Iterable[Path]) -> "Shipment":
        above = {folder for path in files if path.suffix == ".py" for folder in path.parents}
        return cls(files, tuple(folders), tuple(folder for folder in _import_path() if folder in above))

    @cached_property
    def key(self) -> str:
        return key_of(*map(bytes, (*self.folders, *self.import_path)), *map(bytes, self.files), *self.files.values())

    def unpack(self, root: Path) -> None:
        for folder in (*self.folders, *(path.parent for path in self.files)):
            under(root, folder).mkdir(parents=True, exist_ok=True)
        for path, content in self.files.items():
            under(root, path).write_bytes(content)
        (root / COPIED_PATH).write_text(json.dumps([str(under(Path(), folder)) for folder in self.import_path]))


def _import_path() -> list[Path]:
    return [Path(os.path.normpath(Path(entry).absolute())) for entry in sys.path if is_users(entry)]


def under(root: Path, path: Path) -> Path:
    return root / path.relative_to(path.anchor)
