"""A space as it was at a git revision. The repository, its index and its working tree are only read."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.space.file import read_space_file
from workbench.space.space import Space
from workbench.toolchain.cache import built, key_of
from workbench.tuning.workers.project import SOURCE_SUFFIXES, Shipment, under

# A model's weights or a data set in the same repository would only cost time and disk.
_BUILD_SUFFIXES = SOURCE_SUFFIXES | {"", ".c", ".cxx", ".hh", ".inc", ".inl", ".py", ".toml", ".txt", ".cmake", ".ini"}
_WORKLOAD_SUFFIXES = frozenset({".py", ".npy"})


@dataclass(frozen=True)
class Revision:
    commit: str
    repository: Path
    root: Path
    """Every file of the space is under this, by its absolute path."""
    space: Space

    @classmethod
    def of(cls, space: Space, name: str, source: Path) -> "Revision":
        """`source` is a file in the repository. Files that git does not follow are taken as they are now."""
        try:
            repository = Path(_git(source.parent, "rev-parse", "--show-toplevel").removesuffix("\n"))
        except WorkbenchError as error:
            raise WorkbenchError(f"{source} must be in a git repository, to have revisions. {error}") from None
        try:
            commit = _git(repository, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()
        except WorkbenchError:
            hint = "In CI, fetch it first: a shallow clone has only the newest commit."
            raise WorkbenchError(f"{name!r} is not a revision in {repository}. {hint}") from None
        then = _listed(repository, "ls-tree", "-r", "--name-only", "-z", commit)
        followed = _listed(repository, "ls-files", "--cached", "--others", "--exclude-standard", "-z")
        now = Shipment.of(space)
        # A project's workloads and reference are the yardstick, so both sides get today's.
        yardstick = {path for path in now.files if not space.file.is_python and path.suffix in _WORKLOAD_SUFFIXES}
        new_code = {path for path in followed - then if path.suffix in SOURCE_SUFFIXES}
        replaced = (then | new_code) - yardstick
        kept = {path: data for path, data in now.files.items() if path not in replaced}
        overlay = replace(now, files=kept)
        wanted = sorted(path for path in then - kept.keys() if path.suffix in _BUILD_SUFFIXES or path in now.files)

        def check_out(root: Path) -> None:
            overlay.unpack(root)
            index, names = root / "index", (os.fspath(path.relative_to(repository)) for path in wanted)
            _git(repository, "read-tree", "--no-sparse-checkout", commit, index=index)
            prefix = f"--prefix={under(root, repository)}/"
            _git(repository, "checkout-index", "--force", prefix, "--stdin", "-z", index=index, names=names)
            index.unlink()

        root = built("revisions", key_of(commit, overlay.key, *map(bytes, wanted)), check_out).resolve()
        try:
            return cls(commit, repository, root, _moved(space, under(root, space.path)))
        except WorkbenchError as error:
            raise WorkbenchError(f"At {name}: {str(error).replace(str(root), '')}") from None

    def at_home(self, text: str) -> str:
        """With the paths of the working tree in place of the copy's."""
        return text.replace(str(self.root), "")


def _moved(space: Space, path: Path) -> Space:
    """A Python operator keeps the knobs that it had then, since its defaults are a part of the revision."""
    file = space.file
    if file.is_python and path.is_file():
        file = file.model_copy(update=dict(read_space_file(path)) | {"workloads": file.workloads, "l2": file.l2})
    moved = replace(Space.of(path, file, space.chip, space.backend), workloads=space.workloads)
    _ = moved.operator
    return moved


def _listed(repository: Path, *arguments: str) -> set[Path]:
    return {repository / name for name in _git(repository, *arguments).split("\0") if name}


def _git(folder: Path, *arguments: str, index: Path | None = None, names: Iterable[str] = ()) -> str:
    environment = {**os.environ, **({"GIT_INDEX_FILE": str(index)} if index else {})}
    given = b"".join(os.fsencode(name) + b"\0" for name in names)
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=environment, input=given, capture_output=True)
    except FileNotFoundError:
        raise WorkbenchError("git is not installed.") from None
    if done.returncode:
        raise WorkbenchError(f"git says: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)
