"""Preparing a source's entries for bisheng: a task type, a name for every parameter, and the system workspace."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

from workbench.source import SourceTree
from workbench.source.outline import Macro, declarations, macros, template_end, undecorated
from workbench.source.text import NAME, Span, Text, blank, closing, trim

_BARRIER = re.compile(r"\bSyncAll\s*(?:<[^;()]*>)?\s*\(\s*\)|\bCrossCore(?:Set|Wait)Flag\b")
_CUBE_TYPE = re.compile(r"\bKERNEL_TYPE_(?:MIX_)?AIC_\w+|\b__cube__\b|\b__mix__\s*\(\s*[1-9]")
_MIXED_TYPE = re.compile(r"\bKERNEL_TYPE_MIX_AIV_1_0\b")
_TASK_TYPE = re.compile(r"(?<!define )\bKERNEL_TASK_TYPE(?:_DEFAULT)?\s*\([^;()]*\)")
_MATMUL_SERVER = re.compile(r"\bREGIST_(?:MATMUL|CUBE)_OBJ\b")
_WORKSPACE_MARK = re.compile(r"\b__kfc_workspace__\b")
_ADDRESS_SETTER = re.compile(r"\b(?:SetSyncBaseAddr|(?:asc_)?set_ffts_base_addr|SetSysWorkspace(?:Force)?)(?=\s*\()")
_QUALIFIER = re.compile(r"const|volatile|struct|enum|__gm__|__restrict(?:__)?|__kfc_workspace__")
_TYPE_WORD = re.compile(r"(?:un)?signed|char|short|int|long|float|double|bool|auto|typename|class")


def need_of_mixing(tree: SourceTree) -> tuple[Path, int, str] | None:
    """The first thing in the sources that only a mixed build can run, with its file and line."""
    return _first(tree, _BARRIER) or _first(tree, _CUBE_TYPE)


def with_task_type(tree: SourceTree, entry: str, task_type: str | None) -> SourceTree:
    """Every entry states `task_type` in place of its own, or its mixed form where the source needs that.

    Without one a block is one cube and two vector cores, and SyncAll hangs under any but a mixed one.
    """
    if task_type == "AIV_ONLY" and (_first(tree, _BARRIER) or _first(tree, _MIXED_TYPE)):
        task_type = "MIX_AIV_1_0"

    def typed(text: Text) -> bytes:
        statements = [
            (end + 1, f"KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{task_type});")
            for start, end in _heads(text, entry)
            if task_type
            and text.masked[end] == "{"
            and not re.search(r"\b__(vector|cube|mix)__\b", text.masked[start:end])
        ]
        return _inserted(blank(text.raw, (call.span() for call in _TASK_TYPE.finditer(text.masked))), statements)

    return replace(tree, files={path: typed(text) for path, text in tree.texts()})


def serves_matmul(tree: SourceTree) -> bool:
    return _first(tree, _MATMUL_SERVER) is not None


def with_system_workspace(tree: SourceTree, entry: str) -> SourceTree:
    """Every entry gains a last parameter, marked `__kfc_workspace__`, and no other keeps that mark.

    bisheng's stub makes it the system workspace, through which vector cores ask a Matmul object for products. It also
    moves a marked pointer on by 16 MiB, which the kernel's own workspace has no room for.
    """

    def extended(text: Text) -> bytes:
        marks, added = [], []
        for start, end in _heads(text, entry):
            marks += [mark.span() for mark in _WORKSPACE_MARK.finditer(text.masked, start, end)]
            if (opening := undecorated(head := text.masked[start:end]).find("(")) >= 0:
                added.append((start + closing(head, opening), ", __kfc_workspace__ GM_ADDR wb_system_workspace"))
        return _inserted(blank(text.raw, marks), added)

    return replace(tree, files={path: extended(text) for path, text in tree.texts()})


def without_address_setters(tree: SourceTree) -> SourceTree:
    """The stub has set the base of the flags between cores (FFTS), and the system workspace.

    A kernel that sets them again would do so from arguments that are no such addresses. A macro would also catch the
    stub's own calls.
    """

    def renamed(text: Text) -> bytes:
        spans = [call.span() for call in _ADDRESS_SETTER.finditer(text.masked)]
        return _inserted(blank(text.raw, spans), [(start, "WbAlreadySet") for start, _ in spans])

    return replace(tree, files={path: renamed(text) for path, text in tree.texts()})


def with_named_parameters(tree: SourceTree, entry: str) -> SourceTree:
    """CANN 8.5 writes a stub for every entry, and pastes into it the name of each parameter, even an empty one."""
    defined = {macro.name: macro for _, text in tree.texts() for macro in macros(text)}

    def named(text: Text) -> bytes:
        names = []
        for start, end in _heads(text, entry):
            # A macro's own parameter may stand for a whole list.
            within = [macro.parameters or () for macro in macros(text) if macro.start <= start < macro.end]
            opaque, numbers = {"__VA_ARGS__", *(name for names in within for name in names)}, count(1)
            for first, last in _parameters(text.masked[start:end]):
                code = text.masked[start + first : start + last]
                if opaque.isdisjoint(NAME.findall(code)[-1:]) and _is_unnamed(code, defined):
                    names.append((start + last, f" wb_unnamed_{next(numbers)}"))
        return _inserted(text.raw, names)

    return replace(tree, files={path: named(text) for path, text in tree.texts()})


def _first(tree: SourceTree, pattern: re.Pattern[str]) -> tuple[Path, int, str] | None:
    for path, text in tree.texts():
        if match := pattern.search(text.masked):
            return path, text.line(match.start()), NAME.findall(match[0])[0]
    return None


def _inserted(raw: str, insertions: list[tuple[int, str]]) -> bytes:
    for offset, words in sorted(insertions, reverse=True):
        raw = raw[:offset] + words + raw[offset:]
    return raw.encode("latin-1")


def _heads(text: Text, entry: str) -> Iterator[Span]:
    """Each declaration of an entry, up to its body or its semicolon. It may stand in a macro."""
    for function in declarations(text):
        if function.kind == "function" and (end := re.search("[{;]", function.code)):
            head = function.code[: end.start()]
            if "__global__" in head or (function.name == entry and "__aicore__" not in head):
                yield function.start, function.start + len(head)
    for macro in macros(text):
        pattern = re.compile(r"(?:\btemplate\b[^{;]*?)?\b__global__\b[^{;]*[{;]")
        for match in pattern.finditer(text.masked, macro.start, macro.end):
            yield match.start(), match.end() - 1


def _parameters(head: str) -> Iterator[Span]:
    """Of the template and of the function. Each ends where its name would."""
    lists = [(match.end(), template_end(head, match.end()) - 1) for match in re.finditer(r"\btemplate\s*<", head)]
    if (opening := undecorated(head).find("(")) >= 0:
        lists.append((opening + 1, closing(head, opening)))
    for start, end in lists:
        depth, stop = 0, None
        for mark in re.compile(r"[<>()\[\],=]|$").finditer(head, start, end):
            if not depth and mark[0] in ("[", "=", ",", ""):
                stop = stop or mark.start()
                if mark[0] in (",", ""):
                    yield trim(head, start, stop)
                    start, stop = mark.end(), None
            depth += (mark[0] in ("<", "(", "[")) - (mark[0] in (">", ")", "]"))


def _is_unnamed(code: str, defined: Mapping[str, Macro]) -> bool:
    """Whether a parameter's declaration is a type alone."""
    code = re.sub(r"\s*(?:::|##)\s*", "", undecorated(code))
    while (shorter := re.sub(r"<[^<>]*>", "", code)) != code:
        code = shorter
    words = [word for word in NAME.findall(code) if not _QUALIFIER.fullmatch(word)]
    if not words or "(" in code or code == "void":
        return False
    if len(words) == 1 and (macro := defined.get(words[0])):
        return _is_unnamed(macro.body.rpartition(",")[2], {key: defined[key] for key in defined.keys() - words})
    return len(words) == 1 or bool(_TYPE_WORD.fullmatch(words[-1])) or code.endswith(("*", "&", "..."))
