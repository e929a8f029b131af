"""The user's Python functions that a space names: a reference, or the maker of an input."""

import copy
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.imports import load_module, module_files
from workbench.hosts.operator import explain
from workbench.hosts.tensors import Function


class UserFunction:
    def __init__(self, named: Function, folder: Path) -> None:
        self._label, self._file = f"{named.file}:{named.name}", (folder / named.file).resolve()
        if not self._file.is_file():
            raise WorkbenchError(f"There is no file {self._file}, for {self._label}.")
        try:
            self._module = load_module(self._file)
        except Exception as error:
            raise WorkbenchError(f"Cannot load {self._label}: {explain(error, self._file.parent)}") from error
        found = {name: item for name, item in vars(self._module).items() if callable(item)}
        if named.name not in found:
            raise WorkbenchError(f"In {self._file}: {unknown_name('function', named.name, found)}")
        self._function: Callable[..., Any] = found[named.name]

    @property
    def files(self) -> list[Path]:
        return module_files(self._module)

    def __call__(self, offered: Mapping[str, Any]) -> Any:
        """It is given copies of what it asks for by name. One that is None leaves a parameter's default alone."""
        parameters = inspect.signature(self._function).parameters.values()
        arguments = dict(offered) if any(one.kind is one.VAR_KEYWORD for one in parameters) else {}
        for one in (one for one in parameters if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)):
            if offered.get(one.name) is None and one.default is not one.empty:
                arguments.pop(one.name, None)
            elif one.name in offered:
                arguments[one.name] = offered[one.name]
            else:
                raise WorkbenchError(f"In {self._label}: {unknown_name('parameter', one.name, offered)}")
        try:
            return self._function(**copy.deepcopy(arguments))
        except Exception as error:
            raise WorkbenchError(f"{self._label} failed: {explain(error, self._file.parent)}") from error
