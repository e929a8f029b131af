"""An operator project as a space's host."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.chips import Chip
from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.config import Config
from workbench.hosts.functions import UserFunction
from workbench.hosts.native import UNTOUCHED, HostConstant, NativeHost
from workbench.hosts.precision import Rule
from workbench.hosts.project import further, platform_edits
from workbench.hosts.project.attributes import checked_attrs
from workbench.hosts.project.call import TensorSpec
from workbench.hosts.project.formats import checked_formats
from workbench.hosts.project.project import Project, Tiled
from workbench.hosts.project.workloads import each, table_of, tensors_of
from workbench.hosts.tensors import Function, Generated, SameAs, Saved, TensorSource
from workbench.hosts.workload import Workload
from workbench.launch.plan import Launch

# Among the inputs and attributes, under names that no OpDef can use: four of the workload's keys.
OUTPUTS, FORMATS, WRITES, DEFINES = "(outputs)", "(formats)", "(writes)", "(defines)"
_TABLES = ("inputs", "attrs", "outputs", "formats")
_MISSPELT = {*_TABLES, "input", "attr", "attribute", "attributes", "output", "format"}
_MOST_INDEX = 8


class ProjectOperator(NativeHost):
    """Its inputs are the OpDef's inputs and attributes, by name."""

    def __init__(
        self, project: Project, folder: Path, workloads: Sequence[Workload], reference: Function | None, rule: Rule
    ) -> None:
        """The workloads' files and the reference are named from `folder`."""
        self.project, self._folder, self._rule = project, folder, rule
        self._reference = reference
        sources = [
            one for workload in workloads for key in ("inputs", "outputs") for one in each(tensors_of(workload, key))
        ]
        named = dict.fromkeys(one for one in (reference, *sources) if isinstance(one, Function))
        self._functions = {one: UserFunction(one, folder) for one in named}
        self._arrays = list(dict.fromkeys((folder / one.file).resolve() for one in sources if isinstance(one, Saved)))
        for path in (path for path in self._arrays if not path.is_file()):
            raise WorkbenchError(f"There is no file {path}, which a workload names.")
        for workload in workloads:
            self._check_names(workload)

    @property
    def identity(self) -> Hashable:
        return repr((self.project, self.project.include_dirs, self._folder, self._reference, self._rule))

    @property
    def files(self) -> Sequence[Path]:
        return [*self.project.files, *self._arrays, *(file for one in self._functions.values() for file in one.files)]

    def inputs(self, workload: Workload, rng: np.random.Generator) -> dict[str, Any]:
        inputs, outputs = tensors_of(workload, "inputs"), tensors_of(workload, "outputs")
        made = checked_attrs(self.project.definition, table_of(workload, "attrs"))
        extents = (extent for one in each(inputs) if isinstance(one, Generated) for extent in one.shape if extent > 1)
        index_limit = min([*extents, _MOST_INDEX])

        def make(source: TensorSource) -> NDArray[Any] | str:
            if isinstance(source, SameAs):
                return source.input
            if isinstance(source, Function):
                offered = {**workload, **made, "rng": rng.spawn(1)[0]}
                return np.asarray(self._functions[source](offered))
            return source.load(self._folder) if isinstance(source, Saved) else source.make(rng, index_limit)

        def output(source: TensorSource) -> NDArray[Any] | TensorSpec | str:
            if isinstance(source, Generated) and source.values is None and source.bounds is None:
                return TensorSpec(source.shape, source.dtype)
            return make(source)

        # A function may ask for any of the others, wherever it stands in the table.
        for name in sorted(inputs, key=lambda name: any(isinstance(one, Function) for one in each({"": inputs[name]}))):
            made[name] = list(map(make, given)) if isinstance(given := inputs[name], list) else make(given)
        made[OUTPUTS] = {
            name: list(map(output, one)) if isinstance(one, list) else output(one) for name, one in outputs.items()
        }
        made[FORMATS] = table_of(workload, "formats")
        made[WRITES] = tuple(workload.get("writes", ()))
        made[DEFINES] = table_of(workload, "defines")
        return made

    def tensor_bytes(self, workload: Workload) -> int:
        sources = (*each(tensors_of(workload, "inputs")), *each(tensors_of(workload, "outputs")))
        return sum(one.nbytes for one in sources if isinstance(one, Generated))

    def plan(self, inputs: dict[str, Any], config: Config, chip: Chip) -> Launch:
        call = self._call(inputs, config, chip)
        return self.project.launch(**call, written=inputs.get(WRITES, ()), defines=inputs.get(DEFINES))

    def tiling(self, inputs: dict[str, Any], config: Config) -> Tiled:
        return self.project.tile(**self._call(inputs, config, config.told_of(self.project.chip)))

    def reference(self, inputs: dict[str, Any]) -> Any:
        if self._reference is None:
            return None
        absent = dict.fromkeys(port.name for port in self.project.definition.inputs)
        answer = self._functions[self._reference](
            {"formats": inputs.get(FORMATS, {})}
            | absent
            | {name: one for name, one in inputs.items() if name.isidentifier()}
        )
        if answer is None:
            raise WorkbenchError(f"The reference {self._reference.name} returned nothing. Return an array, or a list.")
        return list(_flattened(answer))

    def precision(self, inputs: dict[str, Any]) -> Rule:
        return self._rule

    def constants(self) -> Sequence[HostConstant]:
        return self.project.constants()

    def edited(self, config: Config) -> Mapping[Path, bytes]:
        project = self.project
        edits = dict(project.edited(self.changed_constants(config)))

        own = (path for path in project.host_files if path.is_relative_to(project.folder))
        files = {path: edits.get(path) or path.read_bytes() for path in own}
        return edits | platform_edits.for_config(files, config, project.chip)

    def further_workloads(self, workloads: Sequence[Workload]) -> list[Workload]:
        def key_of(workload: Workload) -> int | None:
            try:
                return self.tiling(self.inputs(workload, np.random.default_rng(0)), UNTOUCHED).key
            except WorkbenchError:
                return None

        return further.further_workloads(workloads, self.project.definition, key_of)

    def _call(self, inputs: dict[str, Any], config: Config, chip: Chip) -> dict[str, Any]:
        attributes = {attribute.name for attribute in self.project.definition.attrs}
        return {
            "inputs": {name: one for name, one in inputs.items() if name not in attributes and name.isidentifier()},
            "attrs": {name: one for name, one in inputs.items() if name in attributes},
            "outputs": inputs.get(OUTPUTS),
            "formats": inputs.get(FORMATS),
            "constants": self.changed_constants(config),
            "ub_bytes": chip.ub_bytes,
            "cores": chip.vector_cores,
        }

    def _check_names(self, workload: Workload) -> None:
        definition = self.project.definition
        try:
            # Other keys are parameters for the workload's functions, but a near miss would silently do nothing.
            for key in workload.keys() - {*_TABLES}:
                if key.lower() in _MISSPELT or ("inputs" not in workload and isinstance(workload[key], Mapping)):
                    raise unknown_name("key", key, _TABLES)
            for key, ports in (("inputs", definition.inputs), ("outputs", definition.outputs)):
                names = [port.name for port in ports]
                for name in table_of(workload, key).keys() - set(names):
                    raise unknown_name(f"{key[:-1]} of {definition.name}", name, names)
            checked_attrs(definition, table_of(workload, "attrs"))
            checked_formats(definition, table_of(workload, "formats"))
            if not isinstance(workload.get("writes", []), list):
                raise WorkbenchError('`writes` is a list of inputs, such as ["cache"].')
        except WorkbenchError as error:
            raise WorkbenchError(f"In the workload {workload.name!r}: {error}") from None


def _flattened(answer: object) -> Iterator[object]:
    """A dynamic output is a list within the list."""
    for one in answer if isinstance(answer, list | tuple) else [answer]:
        yield from one if isinstance(one, list | tuple) else [one]
