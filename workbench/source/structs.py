"""Tiling structs that the source defines, plainly or with BEGIN_TILING_DATA_DEF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from workbench.errors import WorkbenchError
from workbench.source.outline import Declaration, declarations, parse, undecorated
from workbench.source.text import closing, split_commas, squeeze
from workbench.source.tree import SourceTree


@dataclass(frozen=True)
class Field:
    name: str
    type: str  # of an element, for an array
    is_array: bool = False
    length: str = ""  # as written, for an array


@dataclass(frozen=True)
class Struct:
    name: str  # with its namespace
    fields: tuple[Field, ...]


@lru_cache(maxsize=256)
def find_struct(tree: SourceTree, name: str) -> Struct | None:
    """The struct of that name or alias, with inherited fields first. The namespace may be left out."""
    return _find(tree, name, frozenset())


def _find(tree: SourceTree, name: str, visited: frozenset[str]) -> Struct | None:
    name = squeeze(re.sub(r"\b(const|struct|__gm__)\b|[*&]", "", name)).removeprefix("::")
    plain, bracket, arguments = name.partition("<")
    if name in visited:
        return None
    matches: dict[str, Struct] = {}
    for _, text in tree.texts():
        outline = declarations(text)
        for index, declaration in enumerate(outline):
            qualified = "::".join([*declaration.scope, _declared_name(declaration, plain.rpartition("::")[2])])
            if f"::{qualified}".endswith(f"::{plain}"):
                if declaration.kind == "macro_call":
                    fields: tuple[Field, ...] | None = tuple(_macro_fields(outline[index + 1 :]))
                else:
                    fields = _fields(tree, declaration, visited | {name})
                if fields is not None:
                    matches.setdefault(qualified, Struct(qualified + bracket + arguments, fields))
    if plain not in matches and len(matches) > 1:
        raise WorkbenchError(f"The struct {name} is ambiguous. Choose from: {', '.join(matches)}.")
    return matches.get(plain) or next(iter(matches.values()), None)


def _declared_name(declaration: Declaration, wanted: str) -> str:
    if declaration.name == "BEGIN_TILING_DATA_DEF":
        return "".join(_arguments(declaration))
    if declaration.kind != "type":
        return "?"
    return wanted if re.match(rf"typedef\s+struct\s+{re.escape(wanted)}\s*{{", declaration.code) else declaration.name


def _arguments(call: Declaration) -> list[str]:
    opening = call.code.index("(")
    return split_commas(call.code[opening + 1 : closing(call.code, opening)])


def _macro_fields(following: tuple[Declaration, ...]) -> Iterator[Field]:
    for call in following:
        if call.code.startswith("END_TILING_DATA_DEF"):
            return
        if call.name.startswith("TILING_DATA_FIELD_DEF") and len(arguments := _arguments(call)) > 1:
            yield Field(arguments[-1], arguments[0], len(arguments) > 2, "".join(arguments[1:-1]))


def _fields(tree: SourceTree, declaration: Declaration, visited: frozenset[str]) -> tuple[Field, ...] | None:
    code = re.sub(r"\b(public|private|protected)\b(\s*:(?!:))?", "", undecorated(declaration.code))
    head, brace, _ = code.partition("{")
    if not brace:
        alias = re.match(r"\s*using\s+\w+\s*=(.*);|\s*typedef\s(.*)\s\w+\s*;", code, re.DOTALL)
        target = _find(tree, alias[1] or alias[2], visited) if alias else None
        return target.fields if target else None
    if re.search(r"\benum\b", head):
        return None
    fields: list[Field] = []
    for base in split_commas("".join(re.split(r"(?<!:):(?!:)", head)[1:])):
        fields += (_find(tree, base, visited) or Struct(base, ())).fields
    for member in parse(code, len(head) + 1, closing(code, len(head))):
        if member.kind == "variable" and "static" not in member.words:
            declared_type = ""
            for declarator in split_commas(member.code.rstrip(";")):
                if parts := re.match(r"(.*?)(\w+) ?(?:\[(.*?)\])? ?(?:[={]|: ?\d|$)", declarator):
                    declared_type = declared_type or parts[1].strip()
                    fields.append(Field(parts[2], declared_type, parts[3] is not None, parts[3] or ""))
    return tuple(fields)
