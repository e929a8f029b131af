"""A source's live `__global__` functions."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from workbench.errors import WorkbenchError, unknown_name
from workbench.source.keys import decoded
from workbench.source.outline import declarations, template_end, undecorated
from workbench.source.overrides import literal
from workbench.source.reading import Reading
from workbench.source.structs import described, numpy_dtype
from workbench.source.text import NAME, items, split_commas, squeeze


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str

    @property
    def is_pointer(self) -> bool:
        return bool(re.search(r"(\*|\bGM_ADDR)[\s&]*(const)?[\s&]*$", self.type))


@dataclass(frozen=True)
class Entry:
    name: str
    expression: str  # what names it from the global scope: "ops::add<float, 8>"
    parameters: tuple[Parameter, ...]
    file: Path
    line: int
    template_parameters: tuple[str, ...]  # as declared: "typename T", "int TILE = 8"
    body: str
    qualifier: str = ""  # `__vector__`, `__cube__` or `__mix__(1, 2)`
    overloads: tuple["Entry", ...] = ()  # the others of its name


@lru_cache(maxsize=256)
def find_entries(reading: Reading) -> tuple[Entry, ...]:
    """Every entry, templates without their arguments."""
    text, found = reading.expanded.text, defaultdict[str, list[Entry]](list)
    for function in declarations(text):
        head, brace, body = function.code.partition("{")
        if function.kind == "function" and brace and "__global__" in NAME.findall(head):
            opening, heading = undecorated(head).index("("), re.search(r"\btemplate\s*<", head)
            parameters = tuple(_parameter(item) for item in items(undecorated(head), opening) if item != "void")
            template = split_commas(head[heading.end() : template_end(head, heading.end()) - 1]) if heading else ()
            place, name = reading.expanded.places[text.line(function.start + opening) - 1], function.qualified_name
            qualifier = "".join(re.findall(r"\b__(?:vector|cube)__\b|\b__mix__\s*\([^()]*\)", head)[:1])
            found[name].append(Entry(function.name, name, parameters, *place, tuple(template), body, qualifier))
    return tuple(replace(first, overloads=tuple(others)) for first, *others in found.values())


def entry_named(reading: Reading, wanted: str | None) -> Entry:
    """The entry of that name, or the only one, without template arguments."""
    entries, main = find_entries(reading), reading.tree.main
    if not entries:
        errors = (
            "".join(re.findall(r"error(: .*)", reading.expanded.errors)[:1]) or ": no live function is `__global__`"
        )
        raise WorkbenchError(f"{main} has no kernel entry{errors}.")
    name = literal("entry", wanted).partition("<")[0].strip() if wanted else ""
    matches = [entry for entry in entries if entry.expression == name.removeprefix("::")]
    matches = matches or [entry for entry in entries if not name or entry.expression.endswith(f"::{name}")]
    if not matches:
        raise unknown_name(f"entry of {main.name}", name, (entry.expression for entry in entries))
    if len(matches) > 1:
        choices = ", ".join(entry.expression for entry in matches)
        raise WorkbenchError(f"{main.name} has several entries. Choose one as the entry: {choices}.")
    return matches[0]


def find_entry(reading: Reading, wanted: str | None = None, key: object = None, arity: int | None = None) -> Entry:
    """The entry of that name, or the only one. A template takes its arguments from `wanted` or from the tiling key.

    `arity`, the number of a launch's arguments, chooses among overloads.
    """
    if not (key is None or isinstance(key, Mapping) or str(key).isdecimal()):
        raise WorkbenchError(f"tiling_key must be a whole number or a dict of template arguments, not {key!r}.")
    entry, (_, bracket, rest) = entry_named(reading, wanted), (wanted or "").partition("<")
    entry = next((one for one in (entry, *entry.overloads) if len(one.parameters) == arity), entry)
    if not entry.template_parameters:
        if bracket or isinstance(key, Mapping):
            raise WorkbenchError(f"The entry {entry.name} is not a template, so it takes no template arguments.")
        return entry
    if not bracket:
        arguments = decoded(reading, int(str(key)), entry.template_parameters) if str(key).isdecimal() else []
        rest = ", ".join(arguments or _by_name(entry, key if isinstance(key, Mapping) else {})) + ">"
    return replace(entry, expression=f"{entry.expression}<{rest.strip()}")


def typed(reading: Reading, entry: Entry) -> Entry:
    """With the compiler's type for each parameter that is written as neither a pointer nor a built-in type."""
    parameters = list(entry.parameters)
    unclear = [n for n, one in enumerate(parameters) if not one.is_pointer and numpy_dtype(one.type) is None]
    # It takes just this many parameters, and so picks one overload.
    names = [f"T{n}" for n in range(len(parameters))]
    heading, listed = "".join(f", class {name}" for name in names), ", ".join(names)
    probe = f"template <int n{heading}> __decay(__type_pack_element<n, {listed}>) wb_parameter(void (*)({listed}));"
    probed = replace(reading, declared=f"{reading.declared}\n{probe}")
    types = described(probed, [f"decltype(wb_parameter<{n}>(&{entry.expression}))" for n in unclear])
    for n, found in zip(unclear, types, strict=True):
        parameters[n] = replace(parameters[n], type=found.canonical or parameters[n].type)
    return replace(entry, parameters=tuple(parameters))


def _by_name(entry: Entry, given: Mapping[str, object]) -> list[str]:
    """One argument for each template parameter, up to the last that is given."""
    defaults = {
        NAME.findall(one.partition("=")[0])[-1]: one.partition("=")[2].strip() for one in entry.template_parameters
    }
    for name in given.keys() - defaults.keys():
        raise unknown_name(f"template parameter of {entry.name}", name, defaults)
    if missing := [name for name, default in defaults.items() if not default and name not in given]:
        raise WorkbenchError(
            f"{entry.name} is a template<{', '.join(entry.template_parameters)}> and has no value for "
            f'{", ".join(missing)}. Give entry="{entry.name}<...>", or tiling_key={{"{missing[0]}": ...}}.'
        )
    count = max((list(defaults).index(name) + 1 for name in given), default=0)
    return [literal(name, given[name]) if name in given else default for name, default in defaults.items()][:count]


def _parameter(code: str) -> Parameter:
    code = squeeze(re.sub(r"\b(__kfc_workspace__|__restrict__|__restrict)\b|=.*", "", code))
    named = re.fullmatch(r"(.*[\s*&>])(\w+) ?(\[.*\])?", code)
    if named and set(NAME.findall(named[1])) - {"const", "__gm__", "struct"} and numpy_dtype(code) is None:
        return Parameter(named[2], named[1].strip() + "*" * bool(named[3]))
    return Parameter("", code)
