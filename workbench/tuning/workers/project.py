"""A space's files, packed for a machine that does not share this one's disk."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.hosts.operator import Infeasible, python_files
from workbench.source import SourceTree
from workbench.space import limits
from workbench.space.space import Space
from workbench.toolchain.cache import key_of

MAX_BYTES = 256 << 20
SOURCE_SUFFIXES = frozenset({".asc", ".cc", ".cce", ".cpp", ".h", ".hpp"})


@dataclass(frozen=True)
class Project:
    """Paths are absolute here, and keep their relations under another root."""

    files: Mapping[Path, bytes]
    folders: tuple[Path, ...]

    @classmethod
    def of(cls, space: Space) -> "Project":
        """The operator and its imports, the kernels beside it or in its default plan, and the space's `files`."""
        trees = []
        for source in sorted(space.operator_file.parent.iterdir()):
            if source.suffix in SOURCE_SUFFIXES:
                with contextlib.suppress(WorkbenchError):
                    trees.append(SourceTree.load(source))
        with contextlib.suppress(Infeasible):
            first = next(workload for workload in space.workloads if workload.role == "search")
            trees += [launch.kernel.sources for launch in space.plan(space.inputs(first), space.config())]
        paths = {*python_files(space.operator), *space.data_files, *(path for tree in trees for path in tree.files)}
        limits.check_limit("bytes to send to the cluster", sum(path.stat().st_size for path in paths), MAX_BYTES)
        folders = (space.path.parent, *(folder for tree in trees for folder in tree.include_dirs))
        return cls({path: path.read_bytes() for path in sorted(paths)}, folders)

    @cached_property
    def key(self) -> str:
        return key_of(*map(bytes, self.folders), *map(bytes, self.files), *self.files.values())

    def unpack(self, root: Path) -> None:
        for folder in (*self.folders, *(path.parent for path in self.files)):
            under(root, folder).mkdir(parents=True, exist_ok=True)
        for path, content in self.files.items():
            under(root, path).write_bytes(content)


def under(root: Path, path: Path) -> Path:
    return root / path.relative_to(path.anchor)
