"""Showing the engine a kernel's loads and stores through raw pointers.

This works on clang's optimised LLVM code. An access that is not plainly to a local, a global or a member of an object
first calls the engine with its address, the pointer that the address was derived from, and its line. The engine checks
it if that pointer is into GM or UB, and returns the address to use.
"""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from workbench.build.unit import LAUNCHER
from workbench.toolchain.compiler import INCLUDE

FLAGS = ("-Rpass=^$",)
"""Asking for remarks makes clang keep each instruction's line, and write no debug information."""

_VALUE = r"[%@][\w.$-]+"
_FUNCTION = re.compile(r"^(define .*\{)$((?s:.*?))^\}", re.MULTILINE)
_DEFINITION = re.compile(rf"^  ({_VALUE}) = (alloca|getelementptr|phi ptr|select) (.*)", re.MULTILINE)
_OBJECT = re.compile(r"\b(?:dereferenceable|sret|byval)\([^)]*\)[^,%@]* (%[\w.$-]+)")
_ACCESS = re.compile(
    rf"^  (?:{_VALUE} = load|(?P<store>store)) (?:volatile )?(?:<(?P<lanes>\d+) x )?(?P<type>i\d+|float|double|ptr)\b"
    rf".*, ptr (?P<pointer>%[\w.$-]+), align .*!dbg !(?P<place>\d+).*"
    rf"|^  (?:tail )?call void @llvm\.mem(?:cpy|move|set)\S*\(ptr [^,]*?(?P<to>{_VALUE}), "
    rf"(?:ptr [^,]*?(?P<source>{_VALUE})|(?P<byte>i8 [^,]+)), (?P<length>i64 [^,]+), .*!dbg !(?P<at>\d+).*",
    re.MULTILINE,
)
_ORIGIN = re.compile(rf"(?:tail )?call [\w ]*ptr @wb_origin\(ptr [\w ]*({_VALUE})\)(?: #\d+)?")
_BITS = {"float": 32, "double": 64, "ptr": 64}
_DECLARATIONS = """
declare ptr @wb_raw_access(ptr, ptr, i32, i32, ptr, i32)
declare void @wb_raw_move(ptr, ptr, ptr, ptr, i64, ptr, i32)
declare void @wb_raw_fill(ptr, ptr, i8, i64, ptr, i32)
"""


class Pointers:
    """Where the pointers of one function come from."""

    def __init__(self, head: str, body: str, owns_objects: bool = True) -> None:
        self._own = set(_OBJECT.findall(head)) if owns_objects else set()
        self._parents: dict[str, list[str]] = {}
        for name, kind, rest in _DEFINITION.findall(body):
            if kind == "alloca":
                self._own.add(name)
            else:
                self._parents[name] = re.findall(r"\[ ([^,]+)," if kind == "phi ptr" else r", ptr ([^, ]+)", rest)

    def roots(self, pointer: str) -> set[str]:
        seen, waiting = {pointer}, [pointer]
        while waiting:
            fresh = set(self._parents.get(waiting.pop(), ())) - seen
            seen |= fresh
            waiting += fresh
        return seen - self._parents.keys()

    def is_own(self, pointer: str) -> bool:
        return pointer in self._own or all(root in self._own or root[0] != "%" for root in self.roots(pointer))

    def base(self, pointer: str) -> str:
        """A pointer that may come from several is its own base."""
        root, *others = self.roots(pointer)
        return pointer if others or not re.fullmatch(_VALUE, root) else root

    def with_base(self, pointer: str) -> str:
        return f"ptr {pointer}, ptr {self.base(pointer)}"


class Places:
    def __init__(self, code: str, prefix: str = "wb.file") -> None:
        self._code, self._prefix = code, prefix
        self._files: dict[str, int] = {}

    @cached_property
    def _nodes(self) -> dict[str, str]:
        return dict(re.findall(r"^!(\d+) = (?:distinct )?!DI(.*)", self._code, re.MULTILINE))

    def _field(self, node: str, name: str) -> str:
        match = re.search(rf'\b{name}: (?:"([^"]*)"|!?(\d+))', self._nodes.get(node, ""))
        return match[1] or match[2] or "" if match else ""

    def arguments(self, node: str) -> str:
        """The file and line in the kernel's own source that led to an instruction, or nothing if none did."""
        while node:
            file = self._field(self._field(node, "scope"), "file")
            path = str(Path(self._field(file, "directory"), self._field(file, "filename")))
            if not _unescaped(path).startswith(os.fsencode(INCLUDE)) and not path.endswith(LAUNCHER):
                number = self._files.setdefault(path, len(self._files))
                return f"ptr @{self._prefix}.{number}, i32 {self._field(node, 'line')}"
            node = self._field(node, "inlinedAt")
        return ""

    def definitions(self) -> Iterator[str]:
        for path, number in self._files.items():
            yield f'@{self._prefix}.{number} = private constant [{len(_unescaped(path)) + 1} x i8] c"{path}\\00"\n'


def _unescaped(text: str) -> bytes:
    return re.sub(rb"\\(\\|\w\w)", lambda code: b"\\" if code[1] == b"\\" else bytes([int(code[1], 16)]), text.encode())


def with_checks(code: str) -> str:
    """`code` was compiled with FLAGS."""
    places = Places(code)

    def in_function(function: re.Match[str]) -> str:
        pointers, body = Pointers(function[1], function[2]), function[2]
        if "@wb_origin" in body:
            body = _ORIGIN.sub(lambda asked: f"getelementptr i8, ptr {pointers.base(asked[1])}, i64 0", body)
        return function[1] + _ACCESS.sub(lambda access: _checked(access, pointers, places), body) + "}"

    return _FUNCTION.sub(in_function, code) + _DECLARATIONS + "".join(places.definitions())


def _checked(access: re.Match[str], pointers: Pointers, places: Places) -> str:
    used = [pointer for pointer in access.group("pointer", "to", "source") if pointer]
    if all(map(pointers.is_own, used)) or not (place := places.arguments(access["place"] or access["at"])):
        return access[0]
    operands = ", ".join(map(pointers.with_base, used))
    if access["source"]:
        return f"  call void @wb_raw_move({operands}, {access['length']}, {place})"
    if access["byte"]:
        return f"  call void @wb_raw_fill({operands}, {access['byte']}, {access['length']}, {place})"
    size = (int(access["lanes"] or 1) * (_BITS.get(access["type"]) or int(access["type"][1:])) + 7) // 8
    name, (start, end) = f"%wb.{access.start()}", access.span("pointer")
    call = f"  {name} = call ptr @wb_raw_access({operands}, i32 {size}, i32 {int(bool(access['store']))}, {place})"
    return f"{call}\n{access.string[access.start() : start]}{name}{access.string[end : access.end()]}"
