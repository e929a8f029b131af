"""Replacing the values of constants, and no other byte."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from pathlib import Path

import numpy as np

from workbench.errors import WorkbenchError, unknown_name
from workbench.source.constants import ASSIGNMENT, Constant, find_constants
from workbench.source.scalars import numpy_dtype
from workbench.source.text import Span, exclusive, scan, trim
from workbench.source.tree import SourceTree


def override(tree: SourceTree, constants: Mapping[str, object] | None) -> SourceTree:
    """The tree with new values. A name may be qualified (`Kernel::TILE`) to pick one of several."""
    if not constants:
        return tree
    return _override(tree, tuple((str(name), literal(name, value)) for name, value in constants.items()))


def literal(name: str, value: object) -> str:
    """A Python value as one line of C++."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return repr(value + 0)
    if not isinstance(value, str):
        raise WorkbenchError(f"{name} must be a finite number, a bool or C++ text, not {value!r}.")
    value = value.strip().removesuffix(";")
    text = scan(value.encode())
    unbalanced = any(text.masked.count(left) != text.masked.count(right) for left, right in ("()", "{}", "[]"))
    if not value or unbalanced or text.comments or re.search(r"[\r\n]", value) or re.search(r"[;#\\]", text.masked):
        raise WorkbenchError(f"{name} must be one C++ expression or type, on one line with no comment, not {value!r}.")
    return value


@lru_cache(maxsize=256)
def _override(tree: SourceTree, values: tuple[tuple[str, str], ...]) -> SourceTree:
    edits: dict[tuple[Path, Span], tuple[str, str]] = {}
    known = find_constants(tree)
    for name, value in values:
        for constant in _resolve(tree, known, name):
            span, new = _edit(tree.files[constant.file], constant, value)
            for (file, (start, end)), (other, _) in edits.items():
                if file == constant.file and start <= span[1] and span[0] <= end:
                    raise WorkbenchError(f"{other} and {name} both set {file.name}:{constant.line}. Give only one.")
            edits[constant.file, span] = name, new
    files = dict(tree.files)
    for (file, (start, end)), (_, new) in sorted(edits.items(), reverse=True):
        line_ends = b"".join(re.findall(rb"\\?\r?\n", files[file][start:end]))
        files[file] = files[file][:start] + new.encode() + line_ends + files[file][end:]
    return replace(tree, files=files)


def _resolve(tree: SourceTree, known: list[Constant], name: str) -> list[Constant]:
    """The one definition of a name, or its definitions in the branches of one #if."""
    matches = [constant for constant in known if f"::{constant.qualified_name}".endswith(f"::{name}")]
    if name.startswith("::"):
        matches = [constant for constant in known if constant.qualified_name == name[2:]]
    if not matches:
        raise unknown_name(f"constant of {tree.main.name}", name, (constant.name for constant in known))
    matches = [constant for constant in matches if constant.kind == "tunable"] or matches
    for first, second in combinations(matches, 2):
        text = scan(tree.files[first.file])
        if first.file != second.file or not exclusive(text.branches(first.span[0]), text.branches(second.span[0])):
            places = ", ".join(f"::{match.qualified_name} at {match.file.name}:{match.line}" for match in matches)
            raise WorkbenchError(
                f"The constant {name!r} is ambiguous: {places}. "
                "Give its qualified name, or end the line that you mean with `// tunable: a_new_name`."
            )
    return matches


def _edit(data: bytes, constant: Constant, value: str) -> tuple[Span, str]:
    text = scan(data)
    line_start = text.raw.rfind("\n", 0, constant.span[0]) + 1
    if constant.kind == "tunable" and ASSIGNMENT.search(value):  # msKL lets a value stand for its whole line
        return trim(text.masked, line_start, constant.span[1]), value
    value = _fitted(constant, value)
    in_macro = any(directive.start <= constant.span[0] < directive.end for directive in text.directives)
    if in_macro and re.search(r"(?<![\d.][eE])(?:[-+*/%|&^?]|<<|>>)\s*[\w(]", scan(value.encode()).masked):
        value = f"({value})"
    return constant.span, value


def _fitted(constant: Constant, value: str) -> str:
    """A number that the constant's type can hold, with the suffix that the source gives it."""
    if not re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", value):
        return value
    is_whole = value.lstrip("-").isdigit()
    dtype = numpy_dtype(constant.type)
    if dtype is not None and dtype.kind in "iub":
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        number = int(value) if is_whole else float(value)
        if number != int(number) or not low <= number <= high:
            raise WorkbenchError(
                f"{constant.name} is a {constant.type} ({constant.file.name}:{constant.line}) and cannot hold {value}."
            )
        value, is_whole = str(int(number)), True
    if old := re.fullmatch(r"\(?-?(?:\d*\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+)(f?)\)?", constant.value, re.IGNORECASE):
        return (f"{value}.0" if is_whole and (dtype is None or dtype.kind == "f") else value) + (
            old[1] if dtype is None or dtype.kind == "f" else ""
        )
    if is_whole and (old := re.fullmatch(r"\(?(?:0x[\da-f]+|\d+)([ul]+)\)?", constant.value, re.IGNORECASE)):
        return value + old[1]
    return value
