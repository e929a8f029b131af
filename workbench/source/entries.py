"""A source's `__global__` functions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from workbench.errors import WorkbenchError, unknown_name
from workbench.source.device import with_aliases
from workbench.source.outline import Declaration, Macro, declarations, macros, parse, template_end, undecorated
from workbench.source.overrides import literal
from workbench.source.structs import find_struct
from workbench.source.template_keys import template_arguments
from workbench.source.text import NAME, closing, split_commas, squeeze
from workbench.source.tree import SourceTree


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    is_pointer: bool


@dataclass(frozen=True)
class Entry:
    name: str
    expression: str  # what names it from the global scope: "ops::add<float, 8>"
    parameters: tuple[Parameter, ...]
    file: Path
    line: int
    template_parameters: tuple[str, ...]  # as declared: "typename T", "int TILE = 8"
    body: str


def find_entry(tree: SourceTree, entry: str | None = None, tiling_key: object = None) -> Entry:
    """The entry of that name, or the only one. A template takes its arguments from `entry` or from `tiling_key`."""
    if isinstance(tiling_key, Mapping):
        return _find(tree, entry, tuple((str(name), literal(name, value)) for name, value in tiling_key.items()))
    if tiling_key is None:
        return _find(tree, entry, None)
    if not str(tiling_key).isdecimal():
        raise WorkbenchError(f"tiling_key must be a whole number or a dict of template arguments, not {tiling_key!r}.")
    return _find(tree, entry, int(str(tiling_key)))


def entry_named(tree: SourceTree, wanted: str | None) -> Entry:
    """The entry of that name, or the only one, without template arguments."""
    entries = find_entries(tree)
    if not entries:
        raise WorkbenchError(f"{tree.main} has no kernel entry: no function is declared `__global__`.")
    name = literal("entry", wanted).partition("<")[0].strip() if wanted else ""
    matches = [entry for entry in entries if entry.expression == name.removeprefix("::")] or [
        entry for entry in entries if not name or entry.expression.endswith(f"::{name}")
    ]
    if not matches:
        raise unknown_name(f"entry of {tree.main.name}", name, (entry.expression for entry in entries))
    if len(matches) > 1:
        choices = ", ".join(entry.expression for entry in matches)
        raise WorkbenchError(f"{tree.main.name} has several entries. Choose one as the entry: {choices}.")
    return matches[0]


@lru_cache(maxsize=256)
def _find(tree: SourceTree, wanted: str | None, key: int | tuple[tuple[str, str], ...] | None) -> Entry:
    entry = entry_named(tree, wanted)
    _, bracket, arguments = (part.strip() for part in (wanted or "").partition("<"))
    if not entry.template_parameters:
        if bracket or isinstance(key, tuple):
            raise WorkbenchError(f"The entry {entry.name} is not a template, so it takes no template arguments.")
        return entry
    if bracket:
        parameters = _with_structs(tree, entry, split_commas(arguments.removesuffix(">")))
        return replace(entry, expression=f"{entry.expression}<{arguments}", parameters=parameters)
    values = template_arguments(tree, entry.name, entry.template_parameters, key)
    return replace(entry, expression=f"{entry.expression}<{', '.join(values)}>")


def _with_structs(tree: SourceTree, entry: Entry, arguments: list[str]) -> tuple[Parameter, ...]:
    """The parameters, with the source's own structs in place of the template parameters that stand for them."""
    structs = {
        name: argument
        for declared, argument in zip(entry.template_parameters, arguments, strict=False)
        for name in NAME.findall(declared.partition("=")[0])[-1:]
        if find_struct(tree, argument)
    }
    return tuple(
        replace(one, type=NAME.sub(lambda word: structs.get(word[0], word[0]), one.type)) for one in entry.parameters
    )


@lru_cache(maxsize=256)
def find_entries(tree: SourceTree) -> tuple[Entry, ...]:
    """Every entry, templates without their arguments. Of one defined in several #if branches, the first."""
    defined = [macro for _, text in tree.texts() for macro in macros(text)]
    markers = with_aliases({"__global__"}, defined)
    pointer_types = {"GM_ADDR"} | {macro.name for macro in defined if re.search(r"(\*|\bGM_ADDR)$", macro.body)}
    for _, text in tree.texts():
        aliases = (alias for alias in declarations(text) if alias.kind == "type" and "{" not in alias.code)
        pointer_types |= {alias.name for alias in aliases if re.search(r"\*|\bGM_ADDR\b", alias.code)}
    found: dict[str, Entry] = {}
    for file, text in tree.texts():
        for written in declarations(text):
            for function in _expanded(written, defined) if written.words & markers else ():
                head, brace, body = function.code.partition("{")
                if function.kind == "function" and brace and markers.intersection(NAME.findall(head)):
                    opening = undecorated(head).index("(")
                    listed = split_commas(undecorated(head)[opening + 1 : closing(head, opening)])
                    parameters = tuple(_parameter(item, pointer_types) for item in listed if item != "void")
                    line = text.line(written.start + (opening if function is written else 0))
                    name = function.qualified_name
                    found.setdefault(name, Entry(function.name, name, parameters, file, line, _template(head), body))
    return tuple(found.values())


def _expanded(declaration: Declaration, defined: list[Macro]) -> Iterator[Declaration]:
    """The declaration, or what it declares if it is a call of one of the source's own macros."""
    macro = next((macro for macro in defined if macro.name == declaration.name and macro.parameters), None)
    if macro is None or "(" not in declaration.code:
        yield declaration
        return
    opening = declaration.code.index("(")
    close = closing(declaration.code, opening)
    values = dict(zip(macro.parameters or (), split_commas(declaration.code[opening + 1 : close]), strict=False))
    code = re.sub(r"\s*##\s*", "", NAME.sub(lambda word: values.get(word[0], word[0]), macro.body))
    for inner in parse(code + declaration.code[close + 1 :], scope=declaration.scope):
        yield from _expanded(inner, [other for other in defined if other is not macro])


def _template(head: str) -> tuple[str, ...]:
    heading = re.search(r"\btemplate\s*<", head)
    return tuple(split_commas(head[heading.end() : template_end(head, heading.end()) - 1])) if heading else ()


def _parameter(code: str, pointer_types: set[str]) -> Parameter:
    code = squeeze(re.sub(r"\b(__kfc_workspace__|__restrict__|__restrict)\b|=.*", "", code))
    named = re.fullmatch(r"(.*[\s*&>])(\w+) ?(\[.*\])?", code)
    if named and set(NAME.findall(named[1])) - {"const", "__gm__", "struct"}:
        name, declared = named[2], named[1].strip() + ("*" if named[3] else "")
    else:
        name, declared = "", code
    return Parameter(name, declared, "*" in declared or not pointer_types.isdisjoint(NAME.findall(declared)))
