"""Writing a file that the user named. Whatever was there is never lost."""

import filecmp
import itertools
import logging
import os
import shutil
import tempfile
from pathlib import Path

from workbench.errors import WorkbenchError

_log = logging.getLogger("workbench")


def save(path: Path, content: str | bytes) -> Path | None:
    """Write the file whole or not at all. One that differs is first copied beside it: this logs and returns where."""
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # A pipe or a device holds nothing to keep.
            path.write_bytes(data)
            return None
        if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
            return None
        kept = _keep(path) if path.is_file() and path.stat().st_size else None
        _replace(path.resolve(), data)
    except OSError as error:
        raise WorkbenchError(f"Cannot write {path}: {error.strerror}.") from error
    if kept:
        _log.warning("%s was already there, and differed. It is kept as %s.", path, kept)
    return kept


def _keep(path: Path) -> Path:
    """As `NAME.1.bak`, `NAME.2.bak` and so on, unless one of those already has the same bytes."""
    copies = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    copy = next(one for one in copies if not os.path.lexists(one) or (one.is_file() and filecmp.cmp(one, path, False)))
    if not copy.exists():
        _replace(copy, path.read_bytes())
        shutil.copystat(path, copy)
    return copy


def _replace(path: Path, data: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        partial = Path(folder, path.name)
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
