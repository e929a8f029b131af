"""The values in a source that a knob can replace."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from workbench.source.outline import Declaration, declarations, macros, parse, template_end
from workbench.source.text import Span, Text, closing, squeeze, trim
from workbench.source.tree import SourceTree

_SPECIFIERS = re.compile(r"\b(?:constexpr|const|static|inline|volatile|public|private|protected)\b(?:\s*:(?!:))?")
_FIRST_DECLARATOR = re.compile(r"((?:[\w:\s*&]|<[^;{}=]*>)*?)\b(\w+)\s*(=(?!=)|\{|\((?=\s*-?\d))")
_NEXT_DECLARATOR = re.compile(r"\s*,(\s*)(\w+)\s*(=|\{|\()")
_MARK = re.compile(r"//\s*tunable\s*(?:(?::|\xef\xbc\x9a|\xa3\xba)\s*(\w+)|$|//|[^\x00-\x7f])", re.I | re.ASCII)
ASSIGNMENT = re.compile(r"(\w+)\s*=(?!=)")


@dataclass(frozen=True)
class Constant:
    name: str
    scope: tuple[str, ...]  # the enclosing namespaces, classes and function
    kind: Literal["constexpr", "const", "define", "tunable"]
    type: str  # empty unless it is declared with one
    value: str  # as written
    file: Path
    line: int
    span: Span  # of the value, in bytes

    @property
    def qualified_name(self) -> str:
        return "::".join([*self.scope, self.name])


def find_constants(tree: SourceTree) -> list[Constant]:
    """Every `constexpr` or `const` value, object-like `#define` and line marked `// tunable`, in file order."""
    return [constant for file, text in tree.texts() for constant in _constants(file, text)]


def whole_value(tree: SourceTree, expression: str) -> int | None:
    """The value of whole numbers and the source's constants, added and multiplied. None for anything else."""
    values = {constant.name: constant.value for constant in find_constants(tree)}

    def evaluate(text: str, visited: frozenset[str]) -> int | None:
        text = re.sub(r"^\(([^()]*)\)$", r"\1", text.strip()).strip().replace("'", "")
        for symbol, combine in (("+", sum), ("*", math.prod)):
            if symbol in text:
                parts = [evaluate(part, visited) for part in text.split(symbol)]
                return None if None in parts else combine(part or 0 for part in parts)
        if digits := re.fullmatch(r"(?:(0[0-7]*)|(0x[\da-f]+|[1-9]\d*))[ul]*", text, re.IGNORECASE):
            return int(digits[1], 8) if digits[1] else int(digits[2], 0)
        return evaluate(values[text], visited | {text}) if text in values.keys() - visited else None

    return evaluate(expression, frozenset())


@lru_cache(maxsize=512)
def _constants(file: Path, text: Text) -> list[Constant]:
    def constant(name: str, kind: Literal["constexpr", "const", "define", "tunable"], of: str, span: Span) -> Constant:
        scope = () if kind == "define" else _scope(text.code, declarations(text), span[0])
        value = squeeze(text.uncommented[span[0] : span[1]])
        return Constant(name, scope, kind, of, value, file, text.line(span[0]), span)

    found = [constant(*declared) for declared in _declared(text.code)]
    found += [
        constant(macro.name, "define", "", trim(text.masked, macro.start, macro.end))
        for macro in macros(text)
        if macro.parameters is None and macro.body
    ]
    for alias, line in _marked_lines(text):
        on_line = [known for known in found if line[0] <= known.span[0] < line[1]]
        if on_line:
            marked = [(alias or known.name, known.type, known.span) for known in (on_line[-1:] if alias else on_line)]
            found = [known for known in found if (known.name, known.type, known.span) not in marked]
        elif assignment := ASSIGNMENT.search(text.code, *line):
            marked = [(alias or assignment[1], "", trim(text.code, assignment.end(), line[1]))]
        else:
            marked = [(alias, "", line)] if alias and text.code[line[0] : line[1]].strip() else []
        found += [constant(name, "tunable", of, span) for name, of, span in marked]
    return sorted(found, key=lambda known: known.span)


def _declared(code: str) -> Iterator[tuple[str, Literal["constexpr", "const"], str, Span]]:
    position, keywords = 0, re.compile(r"\b(?:constexpr|const)\b")
    while keyword := keywords.search(code, position):
        position = keyword.end()
        start = keyword.start()
        while start and code[start - 1] not in ";{}(),<>=":
            start -= 1
        if keyword[0] == "const" and start and code[start - 1] not in ";{}":
            continue  # a parameter, a cast or a method's qualifier
        if not (declarator := _FIRST_DECLARATOR.match(code, position)):
            continue
        specifiers = code[start : declarator.end(1)]
        kind: Literal["constexpr", "const"] = "constexpr" if "constexpr" in specifiers.split() else "const"
        declared_type = squeeze(_SPECIFIERS.sub("", specifiers))
        while declared_type and declarator:
            end = _value_end(code, declarator.end()) if declarator[3] == "=" else closing(code, declarator.start(3))
            yield declarator[2], kind, declared_type, trim(code, declarator.end(), end)
            position = end + (declarator[3] != "=")
            declarator = _NEXT_DECLARATOR.match(code, position)


def _value_end(code: str, position: int) -> int:
    delimiter = re.compile(r"[;,(){}\[]|(?<=\w)<(?![<=])")
    while match := delimiter.search(code, position):
        if match[0] in ";,)}":
            return match.start()
        if match[0] == "<":
            end = template_end(code, match.end())
            position = match.end() if re.search("[;=]", code[match.end() : end]) else end
        else:
            position = closing(code, match.start()) + 1
    return len(code)


def _marked_lines(text: Text) -> Iterator[tuple[str | None, Span]]:
    """msKL's marks: the name that each gives, and its line's code without the final `;` or `,`."""
    for start, end in text.comments:
        if mark := _MARK.match(text.raw[start:end]):
            first, last = trim(text.masked, text.raw.rfind("\n", 0, start) + 1, start)
            yield mark[1], (first, first + len(text.masked[first:last].rstrip(";, \t")))


def _scope(code: str, candidates: tuple[Declaration, ...], offset: int) -> tuple[str, ...]:
    after = bisect_right(candidates, offset, key=lambda declaration: declaration.start)
    for declaration in candidates[after - 1 : after]:
        if offset < declaration.end:
            inner = (*declaration.scope, declaration.name)
            if declaration.kind == "type" and "{" in declaration.code:
                body = declaration.start + declaration.code.index("{") + 1
                return _scope(code, _members(code, body, declaration.end, inner), offset)
            return inner if declaration.kind == "function" else declaration.scope
    return ()


@lru_cache(maxsize=16)
def _members(code: str, start: int, end: int, scope: tuple[str, ...]) -> tuple[Declaration, ...]:
    return tuple(parse(code, start, end, scope))
