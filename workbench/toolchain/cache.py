"""The build cache, which processes share. Deleting or damaging it loses nothing but time.

An entry is a folder `KIND/KEY`. Its file `CONTENTS` has a checksum of each of the others, and its date is that of the
entry's last use. Whoever builds or removes an entry holds `KIND/KEY.lock`, and works in `KIND/partial-KEY-*`.
"""

import hashlib
import json
import os
import shutil
import stat
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path

import platformdirs
from filelock import FileLock

from workbench.errors import BackendError, MachineFault
from workbench.toolchain.faults import retried

CONTENTS = ".contents-1.json"
DEFAULT_LIMIT_MB = 2048
IN_USE_S = 600
"""An entry that was handed out this recently may be about to be read, so it stays whatever the limit."""
TRIM_EVERY_S = 60
_KEY = "[0-9a-f]" * 16 + "*"
_STALE_LOCK_S = 24 * 3600
_inputs: ContextVar[list[Path]] = ContextVar("inputs")
"""The entries that the running build has asked for."""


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
    """The folder for `key`, which `build` fills unless it is there and whole. Ask again for each use.

    It appears whole or not at all, whoever is killed when. `build` is tried again if it raises `MachineFault`.
    """
    folder = cache_folder(kind) / key
    _tidy_once(folder.parents[1])
    with suppress(OSError):  # It is not there yet, or the cache is read-only.
        os.utime(folder / CONTENTS)
    if not is_whole(folder):
        tidy(folder.parents[1])
        with FileLock(folder.with_suffix(".lock")):
            if not is_whole(folder):
                retried(lambda: _build(folder, build))
    _inputs.get([]).append(folder)
    return folder


def is_whole(folder: Path) -> bool:
    """Whether every file of an entry is as it was built."""
    try:
        contents = json.loads((folder / CONTENTS).read_bytes())
        return all(_fingerprint(f"{folder}/{name}") == fingerprint for name, fingerprint in contents.items())
    except (OSError, ValueError, AttributeError):
        return False


def tidy(root: Path) -> None:
    """Remove what killed builds have left. Then, at most once a minute, bring the cache down to its limit."""
    limit_bytes, stamp = _limit_bytes(), root / "trimmed"
    kinds = [kind for kind in root.iterdir() if _is_ours(kind)]
    for partial in (partial for kind in kinds for partial in kind.glob("partial-*")):
        with suppress(OSError):  # Among them the timeout of a lock: that build is still running.
            key = next((inner.name for inner in partial.glob(_KEY)), partial.name.split("-")[1])
            with FileLock(partial.with_name(f"{key}.lock"), timeout=0):
                shutil.rmtree(partial)
    with suppress(OSError):
        if not stamp.exists() or abs(_age_s(stamp)) >= TRIM_EVERY_S:
            stamp.touch()
            _trim(kinds, limit_bytes)


_tidy_once = cache(tidy)


def _is_ours(kind: Path) -> bool:
    """`$WORKBENCH_CACHE` may name a folder that holds other things too."""
    with suppress(OSError):
        return any(kind.glob(f"{_KEY}/{CONTENTS}")) or any(kind.glob(f"partial-*/{_KEY}"))
    return False


def _build(folder: Path, build: Callable[[Path], None]) -> None:
    with _scratch(folder) as scratch:
        partial = scratch / folder.name
        partial.mkdir()
        _fill(partial, build)
        files = (file for file in partial.rglob("*") if file.is_file())
        contents = {str(file.relative_to(partial)): _fingerprint(str(file)) for file in files}
        (partial / CONTENTS).write_text(json.dumps(contents))
        with suppress(FileNotFoundError):
            folder.rename(scratch / "damaged")
        partial.rename(folder)


def _fill(partial: Path, build: Callable[[Path], None]) -> None:
    """A failure says nothing about the source if the cache was damaged or deleted under the build."""
    token = _inputs.set([])
    try:
        build(partial)
    except Exception as error:
        if not partial.is_dir() or not all(map(is_whole, _inputs.get())):
            raise MachineFault("the cache was damaged during a build") from error
        raise
    finally:
        _inputs.reset(token)


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    prefix = f"partial-{folder.name}-"
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=prefix, ignore_cleanup_errors=True) as scratch:
        yield Path(scratch)


def _fingerprint(file: str) -> list[int]:
    """Every run asks this of hundreds of files, and making a `Path` of each would take longer than the rest."""
    status = os.stat(file)  # noqa: PTH116
    version = (status.st_ino, status.st_size, status.st_ctime_ns)
    return [status.st_size, _checksum(file, version), status.st_mode & stat.S_IXUSR]


@lru_cache(maxsize=8192)
def _checksum(file: str, version: tuple[int, ...]) -> int:
    """A process reads each version of a file once."""
    checksum = 0
    with Path(file).open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _limit_bytes() -> int:
    text = os.environ.get("WORKBENCH_CACHE_MB", "").strip() or str(DEFAULT_LIMIT_MB)
    if not text.isdecimal():
        raise BackendError(f"WORKBENCH_CACHE_MB must be a whole number of megabytes, such as 2048, not {text!r}.")
    return int(text) << 20


def _trim(kinds: list[Path], limit_bytes: int) -> None:
    entries = []
    for path in (path for kind in kinds for path in kind.glob(_KEY)):
        with suppress(OSError):
            if path.is_dir():
                size_bytes = sum(512 * one.lstat().st_blocks for one in (path, *path.rglob("*")))
                entries.append((_unused_s(path), size_bytes, path))
            elif path.suffix == ".lock" and not path.with_suffix("").exists() and _age_s(path) > _STALE_LOCK_S:
                path.unlink()
    excess_bytes = sum(size_bytes for _, size_bytes, _ in entries) - limit_bytes
    for _, size_bytes, folder in sorted(entries, reverse=True):
        if excess_bytes <= 0:
            break
        with suppress(OSError), FileLock(folder.with_suffix(".lock"), timeout=0):
            if _unused_s(folder) >= IN_USE_S:
                with _scratch(folder) as scratch:
                    folder.rename(scratch / folder.name)
                excess_bytes -= size_bytes


def _unused_s(folder: Path) -> float:
    return _age_s(folder / CONTENTS if (folder / CONTENTS).exists() else folder)


def _age_s(path: Path) -> float:
    return time.time() - path.stat().st_mtime
