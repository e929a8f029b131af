"""Importing an operator's Python as it is on disk now, and knowing every file of the user's that it rests on.

Python imports a module once, by name, and trusts bytecode by size and whole seconds. So on its own it would run an
edited helper's old code, or give two operators the same `helper`.
"""

import hashlib
import importlib
import json
import os
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import FrameType, ModuleType

import psutil

from workbench.hosts.import_scan import imported_names, is_users

COPIED_PATH = ".workbench-import-path.json"
"""At the top of a copy of a space's files: the folders in it that stand for those on `sys.path`."""

_PREFIX = "_workbench_operator_"
_lock = threading.RLock()
_executed: weakref.WeakKeyDictionary[ModuleType, bytes] = weakref.WeakKeyDictionary()
_loading: ContextVar["_Home | None"] = ContextVar("loading", default=None)
_homes: dict[str, "_Home"] = {}


def load_module(file: Path) -> ModuleType:
    """The file's folder becomes a package, so `from .tiling import ...` works and two files may both be `host.py`."""
    key = _PREFIX + hashlib.sha256(bytes(file.parent)).hexdigest()[:16]
    with _lock:
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder)
        if key not in _homes:
            _homes[key] = _Home(key, file.parent, _copied_path(file))
        return _homes[key].load(file)


def module_files(module: ModuleType) -> list[Path]:
    """The Python files that a loaded module, and those beside it, have used so far."""
    home = _home_of(module.__name__)
    return sorted(home.seen.copy()) if home else []


@contextmanager
def imports_undone(root: Path) -> Iterator[None]:
    """For operators under a folder that is about to be deleted."""
    try:
        yield
    finally:
        with _lock:
            sys.path[:] = [entry for entry in sys.path if not Path(entry).is_relative_to(root)]
            for home in [home for home in _homes.values() if home.folder.is_relative_to(root)]:
                for name in sys.modules.copy():
                    if name.startswith(home.key) or (name in home.helpers and home.helpers[name] is sys.modules[name]):
                        del sys.modules[name]
                sys.modules.update(home.displaced)
                del _homes[home.key]


@dataclass(eq=False)
class _Home:
    """One folder of operators."""

    key: str
    folder: Path
    copied_path: list[str]
    edition: int = 0
    seen: dict[Path, bytes] = field(default_factory=dict)
    """Each file that this edition uses, as it was."""
    helpers: dict[str, ModuleType] = field(default_factory=dict)
    """Modules outside the package that its code was the first to import."""
    displaced: dict[str, ModuleType] = field(default_factory=dict)
    added_path: list[str] = field(default_factory=list)

    def load(self, file: Path) -> ModuleType:
        if any(_read(path) != source for path, source in self.seen.copy().items()):
            self.edition, self.seen = self.edition + 1, {}
        package = ModuleType(f"{self.key}-{self.edition}")
        package.__path__ = [str(self.folder)]
        sys.modules.setdefault(package.__name__, package)
        importlib.invalidate_caches()
        with self._in_charge():
            self.refresh([*self.helpers, f"{package.__name__}.{file.stem}"])
            return importlib.import_module(f"{package.__name__}.{file.stem}")

    def refresh(self, names: Iterable[str]) -> None:
        """Bring up to date whatever these names reach that is imported already.

        A module runs again in place, as with `importlib.reload`, since a notebook may hold it too. So do those
        after it, which may have copied its values.
        """
        is_behind = False
        for module, path in list(self._reached(names, set())):
            is_behind = is_behind or _is_outdated(module, path)
            self.seen.setdefault(path, source := _read(path))
            if is_behind and not module.__name__.startswith(self.key):
                _execute(module, path, source)

    def _reached(self, names: Iterable[str], visited: set[str]) -> Iterator[tuple[ModuleType, Path]]:
        """Each after those that it imports."""
        for name in names:
            if name in visited or name == "__main__":
                continue
            visited.add(name)
            self._reclaim(name)
            module = sys.modules.get(name)
            file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
            if module and file and file.endswith(".py") and (name.startswith(self.key) or is_users(file)):
                if not (path := _absolute(file)).is_file():
                    del sys.modules[name]
                    continue
                yield from self._reached(imported_names(_read(path), module.__package__ or ""), visited)
                if not getattr(module.__spec__, "_initializing", False):
                    yield module, path

    def _reclaim(self, name: str) -> None:
        """Another operator's helper makes way for this one's of the same name."""
        held = sys.modules.get(name)
        if held and held is not self.helpers.get(name) and any(h.helpers.get(name) is held for h in _homes.values()):
            for inner in [one for one in sys.modules.copy() if f"{one}.".startswith(f"{name}.")]:
                self.displaced[inner] = sys.modules.pop(inner)
            sys.modules.update({one: own for one, own in self.helpers.items() if f"{one}.".startswith(f"{name}.")})

    @contextmanager
    def _in_charge(self) -> Iterator[None]:
        """What other operators added to `sys.path` goes after what this one does."""
        others = {entry for home in _homes.values() for entry in home.added_path} - set(self.added_path)
        hidden = [entry for entry in dict.fromkeys(sys.path) if entry in others and not _loading.get()]
        sys.path[:] = before = [entry for entry in sys.path if entry not in hidden]
        if self.copied_path:
            for name in [name for home in _homes.values() for name in home.helpers]:
                self._reclaim(name)
        token = _loading.set(self)
        try:
            yield
        finally:
            _loading.reset(token)
            self.added_path += [entry for entry in sys.path if entry not in before]
            sys.path += [entry for entry in hidden if entry not in sys.path]


class _Finder:
    """Takes over the user's modules that an operator's code imports, and no others."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> ModuleSpec | None:
        is_own = name.startswith(_PREFIX)
        if not (is_own or path is None or any(map(is_users, path))):
            return None
        if (home := _home_of(name) or _loading.get() or _calling_home()) is None:
            return None
        spec = PathFinder.find_spec(name, path)
        if path is None and (spec is None or is_users(_place(spec))):
            spec = PathFinder.find_spec(name, home.copied_path) or spec
        if spec is None or not (is_own or is_users(_place(spec))):
            return None
        if not isinstance(spec.loader, SourceFileLoader):
            return spec if spec.loader is None and home.copied_path else None  # A package with no __init__.py.
        spec.loader = _Loader(name, _place(spec), home)
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, home: _Home) -> None:
        super().__init__(name, path)
        self._home = home

    def exec_module(self, module: ModuleType) -> None:
        path = _absolute(self.path)
        source = self._home.seen[path] = path.read_bytes()
        if not self.name.startswith(_PREFIX):
            top = self.name.partition(".")[0]
            if (package := sys.modules.get(top)) and getattr(package, "__file__", None) is None:
                self._home.helpers[top] = package
            self._home.helpers[self.name] = module
        self._home.refresh(imported_names(source, module.__package__ or ""))
        _execute(module, path, source)
        # One that `spec_from_file_location` loaded is known only to whoever holds it.
        for held in [held for held in vars(module).values() if isinstance(held, ModuleType)]:
            file = vars(held).get("__file__") or ""
            if file.endswith(".py") and is_users(file) and held.__name__ != "__main__":
                self._home.seen.setdefault(_absolute(file), _read(Path(file)))


def _execute(module: ModuleType, path: Path, source: bytes) -> None:
    _executed[module] = b"\0"  # If it raises, it is still out of date.
    exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    _executed[module] = source


def _is_outdated(module: ModuleType, path: Path) -> bool:
    """Of one that somebody else imported, all that can be known is whether its file is older than this process."""
    if module in _executed:
        return _executed[module] != _read(path)
    return bool(path.stat().st_ctime > psutil.Process().create_time() - 1)


def _home_of(module_name: str) -> _Home | None:
    return _homes.get(module_name.partition("-")[0])


def _calling_home() -> _Home | None:
    frame: FrameType | None = sys._getframe()
    while frame and not (home := _home_of(str(frame.f_globals.get("__name__")))):
        frame = frame.f_back
    return home if frame else None


def _copied_path(file: Path) -> list[str]:
    root = next((folder for folder in file.parents if (folder / COPIED_PATH).is_file()), None)
    return [str(root / entry) for entry in json.loads((root / COPIED_PATH).read_bytes())] if root else []


def _place(spec: ModuleSpec) -> str:
    return spec.origin or next(iter(spec.submodule_search_locations or ()), "")


def _absolute(file: str) -> Path:
    return Path(os.path.normpath(Path(file).absolute()))


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
