"""A kernel's host side, and loading one from a Python file."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.config import Config
from workbench.hosts.imports import load_module, module_files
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


_module_of: WeakKeyDictionary[type, ModuleType] = WeakKeyDictionary()
"""The module that each class was loaded through, which may have imported it from a helper."""


def load_operator(file: Path, class_name: str) -> Operator:
    """An instance of the class, from the file and the modules that it imports, as they are now."""
    if not file.is_file():
        raise WorkbenchError(f"There is no operator file {file}.")
    try:
        module = load_module(file)
        classes = {name: item for name, item in vars(module).items() if _is_operator_class(item)}
        if class_name in classes:
            operator: Operator = classes[class_name]()
            _module_of[type(operator)] = module
            return operator
    except Exception as error:
        raise WorkbenchError(f"Cannot load the operator {class_name}: {explain(error, file.parent)}") from error
    raise WorkbenchError(f"In {file}: {unknown_name('subclass of wb.Operator', class_name, classes)}")


def python_files(operator: Operator) -> list[Path]:
    """The operator's file, and every module of the user's own that it has imported."""
    return module_files(_module_of[type(operator)]) if type(operator) in _module_of else []


def explain(error: Exception, folder: Path) -> str:
    """An exception from an operator's code on one line, with the last place in `folder` that it passed."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if folder in Path(frame.filename).parents]
    place = f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"


def _is_operator_class(item: object) -> bool:
    return isinstance(item, type) and issubclass(item, Operator) and item is not Operator
