"""The strict pass's second half: what bisheng would refuse in clang's unoptimised LLVM code for a kernel."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.source import SourceTree
from workbench.source.text import scan


class _Rule(NamedTuple):
    instruction: str
    what: str
    fix: str
    written: str = ""
    """What the source line must match, with @ at the instruction."""
    allowed_on: str = ""


# Huawei's shipped kernels mix unsigned and float operands freely, so only a written cast of a plain variable counts.
_CAST_TYPE = r"(?:float|T|DTYPE_\w+|uint\d+_t|unsigned(?: int)?)"
_RULES = (
    _Rule(
        r"= (?:fadd|fsub|fmul|fdiv|fcmp|fpext|fptrunc|[su]itofp|fpto[su]i) .*\bdouble\b",
        "double at run time",
        "Use float, and give literals an f suffix.",
    ),
    _Rule(
        r"= (?:uitofp i(?:32|64)|fptoui .* to i(?:32|64))\b",
        "a cast between an unsigned integer and float",
        "Cast through int32_t.",
        written=rf"(?:\b{_CAST_TYPE}>?\s*\(|\({_CAST_TYPE}\)\s*\()[\w.>-]*@\w+\)|\({_CAST_TYPE}\)\s*[\w.>-]*@",
    ),
    # bfloat16_t's conversion to float, and its constructor from a float that is not a constant.
    _Rule(
        r"call .*@_ZNK?5wbsim7Float16\w*narrow_bfloat\w*(?:cvfEv\(|C[12]If\w*\(.*, float (?:noundef )?%)",
        "a scalar cast between bfloat16 and float",
        "Use ToFloat or ToBfloat16.",
        allowed_on="950",
    ),
    _Rule(r"store .*@_ZTV", "a class with virtual functions or bases", "Choose the code with a template parameter."),
    _Rule(r"call .*@(?:_Zn[wa]m|malloc)\(", "memory from the heap", "Use a local array, or a buffer in UB."),
)
_LAMBDA = re.compile(r"(?<![\w\])])\[[^\]]*\]\s*(?=[({]|$)(?![^{]*\b__aicore__)")


class _Places:
    """Reads the code's debug information."""

    def __init__(self, code: str, tree: SourceTree) -> None:
        self._nodes = dict(re.findall(r"^!(\d+) = (.*)", code, re.MULTILINE))
        self._tree = tree

    def field(self, node: str, name: str) -> str:
        match = re.search(rf'\b{name}: [!"]?((?<=")[^"]*|\d+)', self._nodes.get(node, ""))
        return match[1] if match else ""

    def place(self, node: str) -> tuple[str, int, str]:
        """The file, the line and its text with @ at the column. Outside the user's files, the text is empty."""
        file = self.field(node, "file") or self.field(self.field(node, "scope"), "file")
        escaped = os.fsencode(Path(self.field(file, "directory"), self.field(file, "filename")))
        path = Path(os.fsdecode(re.sub(rb"\\(\w\w)", lambda byte: bytes([int(byte[1], 16)]), escaped)))
        line, column = int(self.field(node, "line") or 0), int(self.field(node, "column") or 1) - 1
        text = "".join(scan(self._tree.files.get(path, b"")).masked.split("\n")[line - 1 : line])
        return str(path), line, text and f"{text[:column]}@{text[column:]}"


def refused_code(code: str, tree: SourceTree, family: str) -> Iterator[tuple[str, str, str, int]]:
    """What is refused, the fix, the file and the line."""
    places = _Places(code, tree)
    for rule in _RULES:
        for node in re.findall(rf"{rule.instruction}.*!dbg !(\d+)", code) if family != rule.allowed_on else ():
            file, line, text = places.place(node)
            if text and re.search(rule.written, text):
                yield rule.what, rule.fix, file, line

    calls = {}
    for name, node, body in re.findall(r"^define .*?@(\w+)\(.*!dbg !(\d+) \{$((?s:.*?))^\}", code, re.MULTILINE):
        calls[name] = re.findall(r"call [^@\n]*@(\w+)\(.*!dbg !(\d+)", body)
        if name.startswith("_ZZ") and places.field(node, "name").startswith("operator()"):
            file, line, text = places.place(node)
            if _LAMBDA.search(text):
                yield "a lambda that is not marked __aicore__", "Make it an __aicore__ inline function.", file, line
    for node in _recursive_calls(calls):
        file, line, text = places.place(node)
        if text:
            yield "recursion at run time", "Use a loop, or recurse on a template argument.", file, line


def _recursive_calls(calls: dict[str, list[tuple[str, str]]]) -> Iterator[str]:
    """The place of one call in each cycle. `calls` has each function's callees, and where it calls them."""
    is_open: dict[str, bool] = {}

    def visit(caller: str) -> Iterator[str]:
        is_open[caller] = True
        for callee, node in calls.get(caller, ()):
            if callee not in is_open:
                yield from visit(callee)
            elif is_open[callee]:
                yield node
        is_open[caller] = False

    for name in calls:
        if name not in is_open:
            yield from visit(name)
