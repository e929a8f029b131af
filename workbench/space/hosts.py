"""Opening the host that a space names."""

from pathlib import Path

from workbench.chips import Chip
from workbench.errors import WorkbenchError
from workbench.hosts.native import NativeHost
from workbench.hosts.operator import Operator, load_operator
from workbench.hosts.precision import ByType, Tolerance
from workbench.hosts.program.build import ProgramSources
from workbench.hosts.program.operator import ProgramOperator
from workbench.hosts.project import Project
from workbench.hosts.project.operator import ProjectOperator
from workbench.hosts.project.workloads import with_shapes
from workbench.hosts.tensors import Function
from workbench.hosts.workload import Workload
from workbench.space.file import SpaceFile
from workbench.space.knobs import Knob


def host_path(space_file: Path, file: SpaceFile) -> Path:
    """A Python file, a project's folder or a program's source."""
    return (space_file.parent / (file.operator.rpartition(":")[0] if file.is_python else file.operator)).resolve()


def open_host(space_file: Path, file: SpaceFile, chip: Chip) -> Operator:
    path = host_path(space_file, file)
    if file.is_python:
        return load_operator(path, file.operator.rpartition(":")[2])
    folder = space_file.parent
    include_dirs = [folder / name for name in file.include]
    rule = Tolerance(**file.tolerance.model_dump()) if file.tolerance else ByType()
    if path.is_dir():
        if file.sources:
            raise WorkbenchError("`sources` is for a program. A project's sources are found in its folder.")
        project = Project.open(path, include_dirs, chip, file.op_type)
        return ProjectOperator(project, folder, workloads_of(file), Function.parse(file.reference or ""), rule)
    if path.is_file():
        if key := next((key for key in ("reference", "op_type") if getattr(file, key)), ""):
            raise WorkbenchError(
                f"`{key}` is for an operator project. A program is compared with its untouched source."
            )
        units = dict.fromkeys([path, *((folder / name).resolve() for name in file.sources)])
        sources = ProgramSources(tuple(units), tuple(one.resolve() for one in include_dirs))
        return ProgramOperator(sources, folder, workloads_of(file), chip, rule, file.timeout_s)
    raise WorkbenchError(f'`operator`: there is nothing at {path}. For Python, write "path/to/file.py:ClassName".')


def workloads_of(file: SpaceFile) -> tuple[Workload, ...]:
    workloads = tuple(table.resolve(file.parameters) for table in file.workloads)
    return workloads if file.is_python else with_shapes(workloads)


def as_in_source(knob: Knob, host: NativeHost, has_default: bool) -> Knob:
    """The knob, with the source's own value as its default unless the space gives one."""
    if not knob.constants and not knob.platform:
        raise WorkbenchError("It would change nothing. Give it a `constant`, or a `platform`.")
    found = {name: host.value_in_source(name) for name in knob.constants}
    values = set(found.values())
    if has_default or not values:
        return knob
    if len(values) > 1 or (value := values.pop()) is None:
        shown = ", ".join(f"{name} is {'not a plain value' if one is None else one}" for name, one in found.items())
        raise WorkbenchError(f"In the source, {shown}. Give the knob a `default`.")
    return knob.defaulting_to(value)
