"""The build cache, which processes share. Deleting it loses nothing but time."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock


def cache_folder(*parts: str) -> Path:
    """A folder under `$WORKBENCH_CACHE`, or under the user's cache folder."""
    root = os.environ.get("WORKBENCH_CACHE") or platformdirs.user_cache_dir("ascend-workbench")
    folder = Path(root, *parts).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def key_of(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = os.fsencode(part)
        digest.update(b"%d:%b" % (len(data), data))
    return digest.hexdigest()[:24]


def built(kind: str, key: str, build: Callable[[Path], None]) -> Path:
    """The folder for `key`, which `build` fills once. It appears whole or not at all, whoever is killed when."""
    folder = cache_folder(kind) / key
    if folder.is_dir():
        return folder
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            with tempfile.TemporaryDirectory(dir=folder.parent, prefix="partial-") as scratch:
                partial = Path(scratch, key)
                partial.mkdir()
                build(partial)
                partial.rename(folder)
    return folder


def write_atomically(path: Path, data: bytes) -> None:
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(data)
    Path(file.name).replace(path)
