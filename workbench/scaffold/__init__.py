"""Writing a first operator and space for a kernel, from its source."""

import json
import keyword
import os
import re
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.launch.survey import Survey
from workbench.scaffold.knobs import suggest_knobs
from workbench.scaffold.rendering import numpy_name, render
from workbench.source.reading import Reading
from workbench.source.structs import Struct, element_of, numpy_dtype
from workbench.source.tiling import LIBRARY_STRUCTS


@dataclass(frozen=True)
class Scaffold:
    operator: Path
    space: Path
    guesses: tuple[str, ...]


def write_scaffold(survey: Survey, folder: Path, chip: str) -> Scaffold:
    """Writes both files or neither, and never over a file that is there."""
    name, folder = survey.entry.name, folder.resolve()
    operator, space = folder / f"{name}_host.py", folder / f"{name}.toml"
    for path in (operator, space):
        if path.exists():
            raise WorkbenchError(f"{path} is already there. Move it, or choose another folder with --out.")
    knobs = suggest_knobs(survey.sources, survey.reading)
    guesses = [
        *survey.guesses,
        *(f"{one.name} is an {one.role} of {one.dtype}." for one in survey.operands if one.role in ("input", "output")),
        *(f"Tiling field {guess}" for guess in (survey.tiling.guesses if survey.tiling else ())),
        *(f"{knob.constant} is worth tuning, over {knob.values}." for knob in knobs if knob.is_active),
    ]
    code = "\n".join(text.code for _, text in survey.sources.texts())
    is_pure_simt = "threadIdx" in code and "__simt_vf__" not in code
    guesses += [f"{name} is pure SIMT: each thread runs it."] * is_pure_simt
    values = {
        "survey": survey,
        "class_name": "".join(word[:1].upper() + word[1:] for word in name.split("_")) + "Operator",
        "kernel": _path_from(folder, survey.sources.main),
        "include_dirs": [_path_from(folder, path) for path in survey.sources.include_dirs],
        "tiling": survey.tiling and _tiling(survey.reading, survey.tiling.struct),
        "operator": operator.name,
        "knobs": knobs,
        "is_pure_simt": is_pure_simt,
        "has_dynamic_ub": bool(re.search(r"\bextern\s+__ubuf__\b", code)),
        "chip": chip,
    }
    texts = {operator: render("host.py.jinja", values), space: render("space.toml.jinja", values)}
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")
    return Scaffold(operator, space, tuple(guesses))


def _path_from(folder: Path, path: Path) -> str:
    """Relative, so that a project can move, unless the two have nothing in common."""
    path = path.parent.resolve() / path.name
    return os.path.relpath(path, folder) if folder.parts[:2] == path.parts[:2] else str(path)


def _tiling(reading: Reading, struct: Struct, name: str = "", depth: int = 2) -> str:
    """A `wb.Tiling(...)` expression, indented for `depth`."""
    lines = [json.dumps(name or struct.name)]
    for field in struct.fields:
        inner = element_of(reading, struct, field) if struct.canonical else Struct(field.type, (), field.type)
        dtype, value = numpy_dtype(inner.canonical), f'todo("{field.name}")'
        if dtype is not None:
            value = f"np.array({value}, {numpy_name(dtype)})" if field.length else f"{numpy_name(dtype)}({value})"
        elif library := re.search(rf"\b({'|'.join(LIBRARY_STRUCTS)})$", field.type):
            value = f'wb.Tiling("{library[0]}")'
        elif inner.fields and not field.length:
            value = _tiling(
                reading, inner, field.type if re.fullmatch(r"[\w:]+", field.type) else field.name, depth + 1
            )
        lines.append(f'**{{"{field.name}": {value}}}' if keyword.iskeyword(field.name) else f"{field.name}={value}")
    indent = "    " * depth
    return "wb.Tiling(\n" + "".join(f"{indent}    {line},\n" for line in lines) + f"{indent})"
