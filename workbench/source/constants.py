"""Where the values that a knob can replace are written. Which of them are live is for the compiler to say."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from workbench.source.outline import Declaration, Macro, declarations, macros, parse, template_end
from workbench.source.text import Span, Text, closing, squeeze, trim
from workbench.source.tree import SourceTree

Kind = Literal["constexpr", "const", "enum", "define", "tunable", "argument"]
_SPECIFIERS = re.compile(r"\b(?:constexpr|const|static|inline|volatile|public|private|protected)\b(?:\s*:(?!:))?")
_DECLARATOR = re.compile(
    r"((?:decltype\([^;{}=]*?\)|[\w:\s*&]|<[^;{}=]*>)*?)\b(\w+)\s*(?:(?:__attribute__\s*\(|\[\[)[^;{}=]*)?"
    r"(=(?!=)|\{|\((?=\s*-?[\d.]))"
)
_MARK = re.compile(r"//\s*tunable\s*(?:(?::|\xef\xbc\x9a|\xa3\xba)\s*(\w+)|$|//|[^\x00-\x7f])", re.I | re.ASCII)
_ALIAS = re.compile(r"\busing\s+(\w+)\s*=[^;<]*<[^;]*;")
_PLAIN_ARGUMENT = re.compile(r"(?<=[<,])(?<!<<)\s*(\d\w*|true|false)\s*(?=[,>])")
ASSIGNMENT = re.compile(r"\b((?:\w+(?:\[[^][]*\]|\(\))*(?:\.|->|::))*(\w+))\s*=(?!=)")


@dataclass(frozen=True)
class Constant:
    name: str
    scope: tuple[str, ...]  # the enclosing namespaces, classes and function
    kind: Kind
    type: str  # as written. Empty for a macro, and for a marked value that is given to no variable
    value: str  # as written
    file: Path
    line: int  # of the name
    span: Span  # of the value, in bytes
    variable: str  # its name in the C++, which a mark does not change

    @property
    def qualified_name(self) -> str:
        return "::".join([*self.scope, self.name])


@lru_cache(maxsize=256)
def find_constants(tree: SourceTree) -> list[Constant]:
    """Every `constexpr`, `const` or enumerator with a value, object-like `#define` and line marked `// tunable`.

    So are the literals among an alias's template arguments: `Tile[1]` is the 256 of `using Tile = Shape<128, 256>`.
    """
    found = [constant for file, text in tree.texts() for constant in constants_in(file, text)]
    made = (one for _, text in tree.texts() for macro in macros(text) for one in _made_by(macro, tree))
    marked = {(one.file, one.line) for one in found if one.kind == "tunable"}
    return [*found, *{(one.file, one.span): one for one in made if (one.file, one.line) not in marked}.values()]


def _made_by(macro: Macro, tree: SourceTree) -> Iterator[Constant]:
    """The constants of each call of a macro that declares one with an argument as its value."""
    for name, kind, of, _, span in _declared(macro.body + ";") if macro.parameters else ():
        for file, text in tree.texts():
            for call in re.finditer(rf"\b{macro.name}\s*\(", text.code):
                spans, end = {}, call.end() - 1
                for parameter in macro.parameters or ():
                    spans[parameter] = trim(text.code, end + 1, end := _value_end(text.code, end + 1))
                given = {parameter: squeeze(text.uncommented[slice(*at)]) for parameter, at in spans.items()}
                if (value := macro.body[slice(*span)].strip("()")) in given and "##" not in macro.body:
                    own, scope = given.get(name, name), _scope(text.code, declarations(text), call.start())
                    line = text.line(call.start())
                    yield Constant(own, scope, kind, given.get(of, of), given[value], file, line, spans[value], own)


@lru_cache(maxsize=512)
def constants_in(file: Path, text: Text) -> list[Constant]:
    def constant(name: str, kind: Kind, of: str, at: int, span: Span, inner: tuple[str, ...] = ()) -> Constant:
        if member := re.fullmatch(r"(.*?) ?\b(\w+)(?:<[^<>]*>)? ?::", of):  # defined outside its class
            of, inner = member[1], (member[2],)
        scope = () if kind == "define" else (*_scope(text.code, declarations(text), at), *inner)
        return Constant(name, scope, kind, of, squeeze(text.uncommented[slice(*span)]), file, text.line(at), span, name)

    found, code = [constant(*declared) for declared in _declared(text.code)], text.code
    for macro in (macro for macro in macros(text) if macro.parameters is None and macro.body):
        found.append(constant(macro.name, "define", "", macro.start, trim(text.masked, macro.start, macro.end)))
    for enum in re.finditer(r"\benum\b(?:\s+(?:class|struct)\s+(\w+))?[\w\s:]*\{", code):
        for one in re.compile(r"(?<=[{,])\s*(\w+)\s*=(?!=)").finditer(code, enum.end(), closing(code, enum.end() - 1)):
            span = trim(code, one.end(), _value_end(code, one.end()))
            of, inner = ("enum class", (enum[1],)) if enum[1] else ("enum", ())
            found.append(constant(one[1], "enum", of, one.start(1), span, inner))
    # A value that #if divides has no one place.
    lines = [text.line(directive.start) for directive in text.directives]
    found = [one for one in found if bisect_right(lines, one.line) == bisect_right(lines, text.line(one.span[1]))]
    for alias, (start, end) in _marked_lines(text):
        marked = [known for known in found if start <= known.span[0] < end]
        found = [known for known in found if known not in marked]
        for one in () if marked else ASSIGNMENT.finditer(code, start, end):
            if not marked or one.start() > marked[-1].span[1]:
                of = squeeze(_SPECIFIERS.sub("", re.split(r"[;{}(,]|template\s*<", code[start : one.start()])[-1]))
                of = "" if of.endswith((".", "->")) else of or "?"  # The type of a designated field is not at hand.
                span = trim(code, one.end(), min(_value_end(code, one.end()), end))
                marked.append(replace(constant(one[2], "tunable", of, one.start(), span), variable=one[1]))
        if alias and not marked and code[start:end].strip():
            marked = [constant(alias, "tunable", "", start, (start, end))]
        chosen = [one for one in marked if one.name.lower() == (alias or "").lower()] or marked
        found += [replace(one, name=alias or one.name, kind="tunable") if one in chosen else one for one in marked]
    taken = [one.span for one in found if one.kind == "tunable"]
    for using in _ALIAS.finditer(code):
        for nth, one in enumerate(_PLAIN_ARGUMENT.finditer(code, *using.span())):
            if not any(start <= one.start(1) < end for start, end in taken):
                argument = constant(f"{using[1]}[{nth}]", "argument", "", one.start(1), one.span(1))
                found.append(replace(argument, variable=using[1]))
    return sorted(found, key=lambda known: known.span)


def _declared(code: str) -> Iterator[tuple[str, Kind, str, int, Span]]:
    position, keywords = 0, re.compile(r"\b(?:constexpr|const)\b")
    while keyword := keywords.search(code, position):
        position, start = keyword.end(), keyword.start()
        while start and code[start - 1] not in ";{}(),<>=":
            start -= 1
        is_statement = keyword[0] == "constexpr" or not start or code[start - 1] in ";{}"  # no parameter or cast
        if is_statement and (first := _DECLARATOR.match(code, position)):
            specifiers, name, opening = code[start : first.end(1)], first.span(2), first.start(3)
            while of := squeeze(_SPECIFIERS.sub("", specifiers)):
                end = _value_end(code, opening + 1) if code[opening] == "=" else closing(code, opening)
                kind: Kind = "constexpr" if "constexpr" in specifiers.split() else "const"
                yield code[slice(*name)], kind, of, name[0], trim(code, opening + 1, end)
                position = end + (code[opening] != "=")
                if not (following := re.compile(r"\s*,\s*(\w+)\s*([={(])").match(code, position)):
                    break
                name, opening = following.span(1), following.start(2)


def _value_end(code: str, position: int) -> int:
    delimiter = re.compile(r"[;,(){}\[]|(?<=\w)<(?![<=])")
    while match := delimiter.search(code, position):
        if match[0] in ";,)}":
            return match.start()
        end = template_end(code, match.end()) if match[0] == "<" else closing(code, match.start()) + 1
        position = match.end() if match[0] == "<" and re.search("[;=]", code[match.end() : end]) else end
    return len(code)


def _marked_lines(text: Text) -> Iterator[tuple[str | None, Span]]:
    """msKL's marks: the name that each gives, and its line's code without the final `;` or `,`."""
    for start, end in text.comments:
        if mark := _MARK.match(text.raw[start:end]):
            first, last = trim(text.masked, text.raw.rfind("\n", 0, start) + 1, start)
            yield mark[1], (first, first + len(text.masked[first:last].rstrip(";, \t")))


def _scope(code: str, candidates: tuple[Declaration, ...], offset: int) -> tuple[str, ...]:
    after = bisect_right(candidates, offset, key=lambda declaration: declaration.start)
    for one in (one for one in candidates[after - 1 : after] if offset < one.end):
        if one.kind == "type" and "{" in one.code and not re.match(r"[^{]*\benum\b", one.code):
            members = _members(code, one.start + one.code.index("{") + 1, one.end, (*one.scope, one.name))
            return _scope(code, members, offset)
        return (*one.scope, *filter(None, [one.owner]), one.name) if one.kind == "function" else one.scope
    return ()


@lru_cache(maxsize=16)
def _members(code: str, start: int, end: int, scope: tuple[str, ...]) -> tuple[Declaration, ...]:
    return tuple(parse(code, start, end, scope))
