"""A first space for an operator project, from shapes on the command line or in a profile."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.chips import Chip
from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.project import Definition, Port, Project
from workbench.hosts.project.formats import PLAIN, checked_formats, fitting_columns, format_named
from workbench.hosts.tensors import Function, Generated, Saved, dtype_named, literal, parse_tensor
from workbench.profiler.reading import Row, read_profile
from workbench.scaffold.native import NewSpace, draft, free_path, named_from, platform_knobs, proved_space
from workbench.space.space import Space

MOST_SEARCHED = 6
MOST_WORKLOADS = 20
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ProjectRequest:
    """Tensors and attributes are as the user typed them. A name that is repeated gives the members of a list."""

    folder: Path
    inputs: Sequence[tuple[str, str]] = ()
    outputs: Sequence[tuple[str, str]] = ()
    attrs: Mapping[str, str] = field(default_factory=dict)
    include_dirs: Sequence[Path] = ()
    profile: Path | None = None
    reference: str | None = None
    name: str | None = None
    """Of the operator, where the folder has several."""
    defines: Mapping[str, str] = field(default_factory=dict)
    formats: Mapping[str, str] = field(default_factory=dict)


def project_space_path(project: Project, request: ProjectRequest, out: Path) -> Path:
    name = (
        re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", project.definition.name).lower() if request.name else project.folder.name
    )
    return out.expanduser().resolve() / f"{name}.toml"


def project_space(
    request: ProjectRequest, out: Path, chip: Chip, chip_text: str, say: Callable[[str], object]
) -> NewSpace:
    """Not yet saved."""
    say("Building the host code")
    project = Project.open(request.folder, request.include_dirs, chip, request.name)
    definition = project.definition
    path = free_path(out, project_space_path(project, request, out).stem)
    head: dict[str, Any] = {"operator": named_from(path, project.folder), "chip": chip_text}
    if request.name:
        head["op_type"] = definition.name
    if request.include_dirs:
        head["include"] = [named_from(path, folder) for folder in request.include_dirs]
    if request.reference:
        head["reference"] = _from_space(path, request.reference)
    given = {
        "inputs": _tensors(path, f"input of {definition.name}", definition.inputs, request.inputs),
        "attrs": _attrs(definition, request.attrs),
        "outputs": _tensors(path, f"output of {definition.name}", definition.outputs, request.outputs),
        "formats": checked_formats(definition, request.formats),
        "defines": dict(request.defines),
    }
    if request.profile:
        workloads = _profiled(definition, read_profile(request.profile), given["inputs"])
    elif given["inputs"]:
        workloads = [{"name": "typical", "inputs": given["inputs"]}]
    else:
        needed = " ".join(
            f"--input '{port.name}={port.dtypes[0]}[SHAPE]'" for port in definition.inputs if not port.optional
        )
        raise WorkbenchError(f"Give the shapes to tune for: {needed}, or --profile kernel_details.csv.")
    shared = [key for key in ("attrs", "outputs", "formats", "defines") if given[key]]
    head["workloads"] = [one | {key: one.get(key, {}) | given[key] for key in shared} for one in workloads]
    if written := _written_inputs(draft(path, head, chip)):
        head["workloads"] = [one | {"writes": written} for one in head["workloads"]]
    return proved_space(path, head, platform_knobs(chip), chip, say)


def _written_inputs(space: Space) -> list[str]:
    """Such as a cache that the kernel updates with no output for it. Naming one has its new values verified too."""
    first = space.workloads[0]
    written = {one.buffer for one in space.untouched(first).faults if one.kind == "input_write"}
    return [name for name in first["inputs"] if name in written]


def _tensors(path: Path, what: str, ports: Sequence[Port], given: Sequence[tuple[str, str]]) -> dict[str, Any]:
    by_name, tensors = {port.name: port for port in ports}, dict[str, Any]()
    for name, text in given:
        if name not in by_name:
            raise unknown_name(what, name, by_name)
        if by_name[name].dynamic:
            tensors.setdefault(name, []).append(_from_space(path, text))
        elif name in tensors:
            raise WorkbenchError(
                f"{name} is given twice, and is not a list of tensors. For more shapes, edit the space."
            )
        else:
            tensors[name] = _from_space(path, text)
    return tensors


def _from_space(path: Path, text: str) -> str:
    """The user names a file from the working folder, and the space from its own."""
    match None if text.isidentifier() else parse_tensor(text):
        case Saved(file):
            return named_from(path, Path(file))
        case Function(file, name):
            return f"{named_from(path, Path(file))}:{name}"
    return text.strip()


def _attrs(definition: Definition, given: Mapping[str, str]) -> dict[str, Any]:
    types, attrs = {attribute.name: attribute.type for attribute in definition.attrs}, dict[str, Any]()
    for name, text in given.items():
        if name not in types:
            raise unknown_name(f"attribute of {definition.name}", name, types)
        value: Any = text.strip("'\"")
        if types[name] != "str":
            # Text that is no literal is left for the project to refuse: it says what the attribute takes.
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
                value = literal(value)
        attrs[name] = [value] if types[name].startswith("list_") and isinstance(value, int | float) else value
    return attrs


def _profiled(definition: Definition, rows: Sequence[Row], given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """One workload for each set of shapes, weighted by its share of the operator's time."""
    own = [row for row in rows if _plain(definition.name) in (_plain(row.type), _plain(row.name))]
    if not own:
        types = sorted({row.type if row.type not in ("", "N/A") else row.name for row in rows})
        raise WorkbenchError(f"In the profile: {unknown_name('operator', definition.name, types[:200])}")
    times: dict[tuple[str, str, str], float] = defaultdict(float)
    for row in own:
        if row.duration_us and row.input_types not in ("", "N/A") and row.input_shapes != "N/A":
            times[row.input_shapes, row.input_types, row.input_formats] += row.duration_us
    if not times:
        raise WorkbenchError(
            f"The profile has no Input Shapes for {definition.name}. Record it at profiler level 1 or above."
        )
    workloads: dict[str, dict[str, Any]] = {}
    for rank, key in enumerate(sorted(times, key=times.__getitem__, reverse=True)[:MOST_WORKLOADS]):
        inputs, formats = _inputs_in(definition, *key)
        first = next(iter(inputs.values()))
        name = re.sub(r"\W+", "_", (first[0] if isinstance(first, list) else first).replace(",", "x")).strip("_")
        name += f"_{rank + 1}" * (name in workloads)
        role = (
            {"weight": float(f"{times[key] / sum(times.values()):.3g}")}
            if rank < MOST_SEARCHED
            else {"role": "confirm"}
        )
        workloads[name] = {
            "name": name,
            **role,
            "inputs": inputs | {port: _over(inputs.get(port), text) for port, text in given.items()},
            **({"formats": formats} if formats else {}),
        }
    return list(workloads.values())


def _inputs_in(definition: Definition, shapes: str, types: str, formats: str) -> tuple[dict[str, Any], dict[str, str]]:
    """And their formats. An optional input that was left out has an undefined type, or is missing from the end."""
    blanks = [""] * types.count(";")
    listed = list(zip(shapes.split(";") + blanks, types.split(";"), formats.split(";") + blanks, strict=False))
    lists = sum(port.dynamic for port in definition.inputs)
    members, extra = (
        divmod(len(listed) - len(definition.inputs) + lists, lists)
        if lists
        else (0, len(listed) > len(definition.inputs))
    )
    if extra:
        names = ", ".join(port.name for port in definition.inputs)
        raise WorkbenchError(f"The profile gives {definition.name} the inputs {shapes!r}, which do not match {names}.")
    inputs, named = dict[str, Any](), {}
    for port in definition.inputs:
        taken, listed = listed[: members if port.dynamic else 1], listed[members if port.dynamic else 1 :]
        texts = [
            f"{dtype_named(dtype)}[{shape.strip()}]"
            for shape, dtype, _ in taken
            if not re.search("UNDEFINED|^\\s*$", dtype.upper())
        ]
        if texts:
            inputs[port.name] = texts if port.dynamic else texts[0]
            if (name := format_named(taken[0][2])) in (PLAIN, "", "N/A", "NULL"):
                continue
            if fitting_columns(port, name, range(definition.columns)):
                named[port.name] = name
            else:
                _log.warning(
                    "The profile gives %s the format %s, which the OpDef lacks. It is left out.", port.name, name
                )
    return inputs, named


def _over(profiled: Any, given: Any) -> Any:
    """An input on the command line lends its range or value to the profile's shape, or else takes its place."""
    if not (isinstance(profiled, str) and isinstance(given, str) and isinstance(parse_tensor(given), Generated)):
        return given
    return profiled + re.split(r"[\])]", given, maxsplit=1)[1]


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
