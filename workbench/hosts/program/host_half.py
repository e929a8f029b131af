"""The host's half of a source: device functions lose their bodies, and a launch becomes a call to the runtime.

No line moves, so errors and crashes are placed at the user's own lines.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from workbench.source.device import DEVICE_WORDS, with_aliases
from workbench.source.outline import macros, undecorated
from workbench.source.text import NAME, Text, closing, items, scan
from workbench.source.tree import includes

Edit = tuple[int, int, str]
_CALLEE_WORD = re.compile(r"(?:::\s*)?\w+\s*(?:##\s*)?$")
_KEYWORDS = {"return", "else", "do"}


def marker_macros(files: tuple[bytes, ...]) -> tuple[frozenset[str], frozenset[str]]:
    """The words that mark an entry, and those that mark any device function. A source may have macros for them."""
    defined = [one for data in files for one in macros(scan(data)) if one.parameters is None and "{" not in one.body]
    return frozenset(with_aliases({"__global__"}, defined)), frozenset(with_aliases(DEVICE_WORDS, defined))


@lru_cache(maxsize=256)
def host_half(data: bytes, entry_words: frozenset[str], device_words: frozenset[str]) -> bytes:
    text = scan(data)
    raw = text.raw
    edits = [*_bodies(text, entry_words, device_words), *_launches(text)]
    edits += [(start, end, f"extern const ::wbrt::Caller aclrtlaunch_{name};") for start, end, name in _callers(text)]
    for start, end, new in sorted(edits, reverse=True):
        raw = raw[:start] + new + raw[end:]
    return raw.encode("latin-1")


def called_entries(files: Iterable[bytes]) -> list[str]:
    """Those that are launched with ACLRT_LAUNCH_KERNEL, whose headers CANN's build would generate."""
    return sorted({name for data in files for _, _, name in _callers(scan(data))})


def _callers(text: Text) -> Iterator[tuple[int, int, str]]:
    for line, header, _ in includes(text):
        if entry := re.fullmatch(r"aclrtlaunch_(\w+)\.h", header):
            yield line.start, line.start + text.uncommented[line.start :].index(header) + len(header) + 1, entry[1]


def _bodies(text: Text, entry_words: frozenset[str], device_words: frozenset[str]) -> Iterator[Edit]:
    marks = re.compile(rf"\b(?:{'|'.join(device_words)})\b")
    stretches = [(text.code, 0, len(text.code)), *((text.masked, one.start, one.end) for one in macros(text))]
    for code, position, end in stretches:
        while mark := marks.search(code, position, end):
            start = max(_declaration_start(code, mark.start()), position)
            opening = _body_after(code, mark.start(), end)
            if opening is None:
                position = mark.end()
                continue
            position = min(closing(code, opening), end)
            words = set(NAME.findall(code[start:opening]))
            if words & entry_words:
                call = f"WB_LAUNCH({', '.join(_parameter_names(code[mark.start() : opening]))})"
            elif words & {"constexpr", "__host__", "__host_aicore__"} or _deduces_its_type(code[start:opening]):
                continue
            else:
                call = ""
            yield opening + 1, position, call + _emptied(text.masked[opening + 1 : position])


def _declaration_start(code: str, offset: int) -> int:
    """Where the declaration that holds this offset begins."""
    return max(code.rfind(edge, 0, offset) for edge in ";{}") + 1


def _body_after(code: str, position: int, end: int) -> int | None:
    """The brace that opens a function's body, past its parameters and a constructor's initialisers."""
    has_parameters = False
    while mark := re.compile(r"[({;}]").search(code, position, end):
        if mark[0] in ";}" or (mark[0] == "{" and not has_parameters):
            return None
        position, has_parameters = closing(code, mark.start()) + 1, True
        if mark[0] == "{" and not re.compile(r"[\s\\]*[,{]").match(code, position, end):
            return mark.start()
    return None


def _deduces_its_type(head: str) -> bool:
    return bool(re.search(r"\bauto\b|\]\s*$", undecorated(head).partition("(")[0]))


def _parameter_names(head: str) -> Iterator[str]:
    """A parameter with no name is never read, so any value of its type will do."""
    head = undecorated(head.replace("\\", " "))
    for item in items(head, head.index("(")):
        declared = re.sub(r"\b(?:const|struct|__gm__|__restrict(?:__)?|__kfc_workspace__)\b|=.*|\[.*", "", item).strip()
        if named := re.fullmatch(r".*(?:[\s*&>]|(\.\.\.))(?<!:)((?!(?:int|long|char|short)$)\w+)", declared):
            yield named[2] + "..." * ("..." in declared)
        elif declared != "void":
            yield f"std::decay_t<{declared}>()"


def _emptied(body: str) -> str:
    """Directives stay, so that every #if keeps its #endif, and so do the backslashes of a macro."""
    kept = re.findall(r"\n[ \t]*#[ \t]*(?!pragma|include)(?:\\\r?\n|[^\n])*|(?:\\\r?)?\n", body)
    return "".join(kept)


def _launches(text: Text) -> Iterator[Edit]:
    """`entry<<<sizes>>>(arguments)` becomes `(configure(sizes), entry(arguments))`."""
    code = text.masked
    for launch in re.finditer(r"<<<([^;]*?)>>>[\s\\]*\(", code):
        start = _callee_start(code, launch.start())
        callee, between = code[start : launch.start()], code[launch.end(1) + 3 : launch.end()]
        yield start, launch.end(), f"(::wbrt::configure({text.uncommented[slice(*launch.span(1))]}), {callee}{between}"
        after = closing(code, launch.end() - 1) + 1
        yield after, after, ")"


def _callee_start(code: str, position: int) -> int:
    """Back over a name with its scopes and template arguments, or over an expression in brackets."""
    while True:
        before = code[:position].rstrip(" \t\r\n\\")
        position, depth = len(before), 0
        if before.endswith((">", ")", "]")):
            while position and (position == len(before) or depth):
                position -= 1
                mark, inner = code[position], code[position + 1 : len(before)]
                is_angle = before[-1] == ">" and inner.count(")") == inner.count("(")
                depth += (mark in ")]" or (mark == ">" and is_angle)) - (mark in "([" or (mark == "<" and is_angle))
        word = _CALLEE_WORD.search(code, max(position - 500, 0), position)
        if not word or word[0].strip() in _KEYWORDS:
            return position
        position = word.start()
        joined = re.search(r"(##|\.|->)\s*$", code[max(position - 80, 0) : position])
        if joined:
            position -= len(joined[0])
        elif not (word[0].startswith("::") and re.match(r"[\w>]", code[position - 1])):
            return position
