"""Counting a kernel's plain C++.

The compiler marks every basic block with a call. Each call is replaced here by adding the block's size to a counter, so
that an unrolled loop costs what its body does. Moves and stack traffic are left out: they are mostly the host's calling
convention, which the device does not have. An integer operation counts 1, and the slower kinds below count more.
"""

import platform
import re
from dataclasses import dataclass

_MARKER = "__sanitizer_cov_trace_pc"
_FLOAT_OPS = 4  # a multiply and a subtract take 8.5 cycles on a 910B4 (community design note for stbsv)
_DIVIDE_OPS = 16  # assumed: no figure is published
# The device converts a 16-bit float in one instruction. The host calls a function, whose body must not count.
_CONVERSION = re.compile(r"\t(call|jmp|b).*_ZN5wbsim\d+(widen|narrow)_(half|bfloat)")
_EMULATION_END = re.compile(r"\t\.size\s+_ZN5wbsim\d+(half_to_float|float_to_half|float_to_bfloat)")


@dataclass(frozen=True)
class _Isa:
    divide: re.Pattern[str]
    floating: re.Pattern[str]
    free: re.Pattern[str]
    tail_call: re.Pattern[str]
    add: str
    """Runs where a call was, so it may clobber the flags and the scratch registers."""

    def weight(self, line: str) -> int:
        if self.divide.match(line):
            return _DIVIDE_OPS
        if self.floating.match(line) or _CONVERSION.match(line):
            return _FLOAT_OPS
        return 0 if self.free.match(line) else 1


_ISAS = {
    "x86_64": _Isa(
        re.compile(r"\t[iv]?(div|sqrt)"),
        re.compile(r"\tv?((add|sub|mul|min|max)s[sd]|cvt|fn?m(add|sub))"),
        re.compile(
            r"\t(v?mov|push|pop|call|ret|leave|nop|endbr|c[lqw]t|jmp|rep|v?punpck|v?pinsr|v?pxor)"
            r"|\tlea.*%r[si]p\)|.*%rsp$"
        ),
        re.compile(r"\tjmp"),
        "\taddq ${size}, wb_scalar_ops(%rip)",
    ),
    "aarch64": _Isa(
        re.compile(r"\t([suf]div|fsqrt)"),
        re.compile(r"\t(f(add|sub|n?mul|min|max|cvt|n?madd|n?msub)|[su]cvtf)"),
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
    size, is_counted = 0, True
    for number in reversed(range(len(lines))):
        line = lines[number]
        if line.startswith("\t.size"):
            size, is_counted = 0, not _EMULATION_END.match(line)
        elif not line.startswith("\t") or not line[1:2].isalpha():
            continue
        elif _MARKER in line:
            lines[number] = isa.add.format(size=min(size, _LARGEST_BLOCK)) if size and is_counted else ""
            lines[number] += "\n\tret" if isa.tail_call.match(line) else ""
            size = 0
        else:
            size += isa.weight(line)
    return "\n".join(lines)
