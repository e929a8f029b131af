"""The declarations of a file at namespace scope, found by matching brackets, before or after preprocessing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from workbench.errors import WorkbenchError
from workbench.source.text import NAME, Text, blank, closing, squeeze

Kind = Literal["function", "type", "variable", "macro_call", "other"]
MOST_NESTING = 128

_NAMESPACE = re.compile(r'(?:(?:inline\s+)?namespace\b([\w:\s]*)|extern\s*" *"\s*)\{')
_MACRO_CALL = re.compile(r"[A-Z][A-Z0-9_]+\s*\(")
_BARE_MACRO = re.compile(r"[A-Z][A-Z0-9_]+\s*;|END_TILING_DATA_DEF\b")
_DECORATION = re.compile(
    r"\b(?:__attribute__|alignas|decltype|_Pragma|__mix__|__schedmode__|__launch_bounds__|LAUNCH_BOUND)\s*(\()|(\[)\["
)
# A specialisation's arguments, and a base class's, may hold parentheses.
_TYPE_HEAD = re.compile(
    r"""\s*(?:typedef\s+)?(?:struct|class|union|enum)\b(?:\s+(?:class|struct)\b)?
    ([^(={;]*|\s*\w+\s*<[^{;]*>\s*|\s*\w+\s*(?:<[^{;]*>\s*)?:(?!:)[^{;]*)[{;]""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Declaration:
    kind: Kind
    name: str
    scope: tuple[str, ...]
    start: int
    code: str

    @property
    def end(self) -> int:
        return self.start + len(self.code)

    @property
    def qualified_name(self) -> str:
        return "::".join([*self.scope, self.name])

    @cached_property
    def owner(self) -> str:
        """The class of a method that is defined outside it."""
        return "".join(re.findall(r"^[^(]*?(\w+)(?:<[^(]*>)?\s*::\s*~?\w+\s*\(", self.code))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(NAME.findall(self.code))


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: tuple[str, ...] | None
    start: int  # of the replacement
    end: int
    body: str


@lru_cache(maxsize=512)
def declarations(text: Text) -> tuple[Declaration, ...]:
    return tuple(parse(text.code))


@lru_cache(maxsize=512)
def macros(text: Text) -> tuple[Macro, ...]:
    heading = re.compile(r"\s*(\w+)(?:\(([^)]*)\))?")
    found = []
    for directive in text.directives:
        if directive.word == "define" and (head := heading.match(text.masked, directive.argument_start, directive.end)):
            parameters = None if head[2] is None else tuple(NAME.findall(head[2]))
            body = squeeze(text.masked[head.end() : directive.end])
            found.append(Macro(head[1], parameters, head.end(), directive.end, body))
    return tuple(found)


def parse(
    code: str, start: int = 0, end: int | None = None, scope: tuple[str, ...] = (), depth: int = 0
) -> Iterator[Declaration]:
    """The declarations in a file, or in a class's body."""
    if max(depth, len(scope)) > MOST_NESTING:
        raise WorkbenchError(
            f"The source nests namespaces or classes more than {MOST_NESTING} deep, which is the limit."
        )
    end = len(code) if end is None else end
    first_character = re.compile(r"[^\s;}]")
    while first := first_character.search(code, start, end):
        start = first.start()
        if namespace := _NAMESPACE.match(code, start, end):
            close = closing(code, namespace.end() - 1)
            yield from parse(code, namespace.end(), close, (*scope, *NAME.findall(namespace[1] or "")), depth + 1)
            start = close + 1
        else:
            stop = _declaration_end(code, start, end)
            yield Declaration(*_classify(code[start:stop]), scope, start, code[start:stop])
            start = stop


def undecorated(code: str) -> str:
    """Without attributes and template headings, so that the first parenthesis of a function opens its parameters."""
    spans = [
        (match.start(), closing(code, match.end() - 1 - bool(match[2])) + 1) for match in _DECORATION.finditer(code)
    ]
    spans += [(match.start(), template_end(code, match.end())) for match in re.finditer(r"\btemplate\s*<", code)]
    return blank(code, spans)


def template_end(code: str, start: int) -> int:
    """The offset after the `>` that closes a list of template parameters which begins at `start`."""
    angles, parentheses = 1, 0
    for match in re.compile(r"[<>()]").finditer(code, start):
        parentheses += (match[0] == "(") - (match[0] == ")")
        if not parentheses:
            angles += (match[0] == "<") - (match[0] == ">")
        if not angles:
            return match.end()
    return start


def _declaration_end(code: str, start: int, end: int) -> int:
    if bare := _BARE_MACRO.match(code, start, end):
        return bare.end()
    if call := _MACRO_CALL.match(code, start, end):  # these often go without a semicolon
        after = closing(code, call.end() - 1) + 1
        if not re.compile(r"\s*[;{.:(]").match(code, after, end):
            return min(after, end)
    position, delimiter = start, re.compile(r"[;({]")
    while match := delimiter.search(code, position, end):
        if match[0] == ";":
            return match.end()
        position = closing(code, match.start()) + 1
        if match[0] == "{" and _classify(code[start : match.end()])[0] in ("function", "macro_call"):
            in_initialiser_list = re.compile(r"\s*[,{]").match(code, position, end)
            if not in_initialiser_list:
                return min(position, end)
    return end


def _classify(code: str) -> tuple[Kind, str]:
    head = undecorated("".join(code.partition("{")[:2]))
    if _MACRO_CALL.match(code) or _BARE_MACRO.match(code):
        return "macro_call", NAME.findall(code)[0]
    if alias := re.match(r"\s*using\s+(\w+)\s*=", head):
        return "type", alias[1]
    if re.match(r"\s*typedef\b", head):
        return "type", _last_name(re.sub(r"\[.*?\]", "", undecorated(code)))
    if record := _TYPE_HEAD.match(head):
        return "type", _last_name(re.split(r"(?<!:):(?!:)|<|\bfinal\b", record[1])[0])
    if re.match(r"\s*(using|namespace|static_assert)\b", head):
        return "other", ""
    if re.search(r"\boperator\b", head):
        return "function", "operator"
    before = re.split(r"[(=\[{;]", head)[0]
    is_function = re.match(r"\((?!\s*[\d\"])", head[len(before) :])
    return "function" if is_function else "variable", _last_name(re.sub(r"<[^<>]*>\s*$", "", before))


def _last_name(code: str) -> str:
    return str(["", *NAME.findall(code)][-1])
