"""Making a kernel tell the engine when it reaches into a long array on its stack.

A core's stack lies in GM, behind the scalar cache (asc-devkit, the guide's page on the scalar unit). A few hot lines
cost nothing, but a long array costs a miss for each line. Only accesses in the function that declares it are seen,
which after inlining is nearly all.
"""

import re
from collections.abc import Iterator, Sequence

_FUNCTION = "@_ZN5wbsim11touch_stackEPKvm"
_DECLARATION = f"declare void {_FUNCTION}(ptr, i64)\n"
_LONG = 128  # elements

_ARRAY = re.compile(r"  (%\S+) = alloca \[(\d+) x ")
_DERIVED = re.compile(r"  (%\S+) = (?:getelementptr|phi ptr|select) (.*)")
_ACCESS = re.compile(r"  (?:\S+ = load|store) .*, ptr (%\S+), align")
_FILL = re.compile(r"  (?:tail )?call void @llvm\.mem\w+\.[\w.]+\(ptr [^,%]*(%\S+), .*, i64 (\S+), i1 ")
_VALUE = re.compile(r"%[\w.]+")


def with_touches(module: str) -> str:
    if all(int(count) < _LONG for count in re.findall(r" = alloca \[(\d+) x ", module)):
        return module
    lines = module.split("\n")
    calls = dict(_touches(lines))
    for number, call in calls.items():
        lines[number] = call + lines[number]
    return "\n".join([*lines, _DECLARATION]) if calls else module


def _touches(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The number of each line of LLVM IR that reaches into such an array, with the call to put before it."""
    pointers: set[str] = set()
    for number, line in enumerate(lines):
        if line.startswith("define "):
            pointers = set()
        elif (array := _ARRAY.match(line)) and int(array[2]) >= _LONG:
            pointers.add(array[1])
        elif not pointers:
            continue
        elif (derived := _DERIVED.match(line)) and not pointers.isdisjoint(_VALUE.findall(derived[2])):
            pointers.add(derived[1])
        elif (access := _ACCESS.match(line)) and access[1] in pointers:
            yield number, f"  call void {_FUNCTION}(ptr {access[1]}, i64 1)\n"
        elif (fill := _FILL.match(line)) and fill[1] in pointers:
            yield number, f"  call void {_FUNCTION}(ptr {fill[1]}, i64 {fill[2]})\n"
