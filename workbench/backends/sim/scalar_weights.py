"""Counting a kernel's plain C++.

The compiler marks every basic block with a call. Each call is replaced here by adding the block's size to a counter, so
that an unrolled loop costs what its body does. Moves and stack traffic are left out: they are mostly the host's calling
convention, which the device does not have.
"""

import platform
import re
from dataclasses import dataclass

_MARKER = "__sanitizer_cov_trace_pc"


@dataclass(frozen=True)
class _Isa:
    free: re.Pattern[str]
    tail_call: re.Pattern[str]
    add: str
    """Runs where a call was, so it may clobber the flags and the scratch registers."""


_ISAS = {
    "x86_64": _Isa(
        re.compile(r"\t(v?mov|push|pop|call|ret|leave|nop|endbr|c[lqw]t|jmp|rep|v?punpck|v?pinsr|v?pxor)|.*%r[si]p\b"),
        re.compile(r"\tjmp"),
        "\taddq ${size}, wb_scalar_ops(%rip)",
    ),
    "aarch64": _Isa(
        re.compile(r"\t(f?mov|ld|st|adrp|bl?\s|ret|nop|hint|bti|[su]xt)|.*(\bsp\b|:lo12:)"),
        re.compile(r"\tb\s"),
        "\tadrp x16, wb_scalar_ops\n\tldr x17, [x16, :lo12:wb_scalar_ops]\n"
        "\tadd x17, x17, {size}\n\tstr x17, [x16, :lo12:wb_scalar_ops]",
    ),
}
_LARGEST_BLOCK = 4095  # what AArch64 can add at once


def instrumentation_flag(is_clang: bool) -> str:
    return "-fsanitize-coverage=trace-pc" + (",no-prune" if is_clang else "")


def count_blocks(assembly: str, machine: str = platform.machine()) -> str:
    isa = _ISAS[machine]
    lines = assembly.split("\n")
    size = 0
    for number in reversed(range(len(lines))):
        line = lines[number]
        if line.startswith("\t.size"):
            size = 0
        elif not line.startswith("\t") or not line[1:2].isalpha():
            continue
        elif _MARKER in line:
            lines[number] = isa.add.format(size=min(size, _LARGEST_BLOCK)) if size else ""
            lines[number] += "\n\tret" if isa.tail_call.match(line) else ""
            size = 0
        elif not isa.free.match(line):
            size += 1
    return "\n".join(lines)
