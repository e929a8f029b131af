"""A kernel's host side, and loading one from a Python file."""

import hashlib
import importlib
import sys
import threading
import traceback
import types
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.config import Config
from workbench.hosts.precision import Rule
from workbench.hosts.workload import Workload

if TYPE_CHECKING:
    from workbench.chips import Chip
    from workbench.launch.plan import Launch


class Infeasible(WorkbenchError):
    """Raised by `Operator.plan` for a config that the host refuses, such as a tiling above its UB budget."""


class Operator(ABC):
    """Inputs for a workload, the tiling function, the reference and the precision rule."""

    chips: Sequence[str] | None = None
    """The chip families that it supports, such as `("A2", "A3")`. None means all."""

    @abstractmethod
    def inputs(self, workload: Workload, rng: np.random.Generator) -> dict[str, Any]:
        """Make the workload's inputs. Take all randomness from `rng`, which is seeded."""

    @abstractmethod
    def plan(self, inputs: dict[str, Any], config: Config, chip: "Chip") -> "Launch | Sequence[Launch]":
        """The launches that compute the result. Raise `Infeasible` to refuse a config."""

    @abstractmethod
    def reference(self, inputs: dict[str, Any]) -> NDArray[Any] | Sequence[NDArray[Any]]:
        """The right answer: one array for each output."""

    @abstractmethod
    def precision(self, inputs: dict[str, Any]) -> Rule:
        """How close each output must be to its reference."""

    def tensor_bytes(self, workload: Workload) -> int:
        """Roughly how large the workload's tensors will be, so that a huge one is refused before it is made."""
        return 0


_import_lock = threading.RLock()


def load_operator(file: Path, class_name: str) -> Operator:
    """An instance of the class, from the file as it is now.

    The file's folder becomes a package, so `from .tiling import ...` works. The package is named after the contents
    of its Python files: a notebook sees edits, and two operators may both be called `host.py`.
    """
    if not file.is_file():
        raise WorkbenchError(f"There is no operator file {file}.")
    contents = hashlib.sha256(bytes(file.parent))
    for sibling in sorted(file.parent.glob("*.py")):
        contents.update(sibling.read_bytes())
    package = types.ModuleType(f"_workbench_operator_{contents.hexdigest()[:16]}")
    package.__path__ = [str(file.parent)]
    try:
        with _import_lock:
            sys.modules.setdefault(package.__name__, package)
            # Cached bytecode is trusted by size and whole seconds, so it can hide a quick edit.
            was_off, sys.dont_write_bytecode = sys.dont_write_bytecode, True
            try:
                importlib.invalidate_caches()
                module = importlib.import_module(f"{package.__name__}.{file.stem}")
            finally:
                sys.dont_write_bytecode = was_off
        classes = {name: item for name, item in vars(module).items() if _is_operator_class(item)}
        if class_name in classes:
            operator: Operator = classes[class_name]()
            return operator
    except Exception as error:
        raise WorkbenchError(f"Cannot load the operator {class_name}: {explain(error, file.parent)}") from error
    raise WorkbenchError(f"In {file}: {unknown_name('subclass of wb.Operator', class_name, classes)}")


def python_files(operator: Operator) -> list[Path]:
    """The operator's file, and those that it imports from its own folder."""
    prefix = type(operator).__module__.partition(".")[0] + "."
    modules = sys.modules.copy()  # Another thread may be importing, and `list(sys.modules.items())` is not atomic.
    files = [module.__file__ for name, module in modules.items() if name.startswith(prefix)]
    return sorted(Path(file) for file in files if file)


def explain(error: Exception, folder: Path) -> str:
    """An exception from an operator's code on one line, with the last place in `folder` that it passed."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if folder in Path(frame.filename).parents]
    place = f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"


def _is_operator_class(item: object) -> bool:
    return isinstance(item, type) and issubclass(item, Operator) and item is not Operator
