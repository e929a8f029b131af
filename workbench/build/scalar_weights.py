"""Counting a kernel's plain C++.

The compiler marks every basic block with a call. Each call is replaced here by adding the block's size to a counter, so
that an unrolled loop costs what its body does. Moves and stack traffic are left out: they are mostly the host's calling
convention, which the device does not have. So is joining two 32-bit words in one register, which is how a tensor is
passed. An integer operation counts 1, and the slower kinds below count more.
"""

import platform
import re
from dataclasses import dataclass

INSTRUMENTATION = "-fsanitize-coverage=trace-pc,no-prune"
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
    block_edge: re.Pattern[str]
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
            r"|\tlea.*%r[si]p\)|.*%rsp$|\txor\w+\t(?P<zeroed>%\w+), (?P=zeroed)$|\t(sh[lr]q\t\$32,|orq\t)"
        ),
        re.compile(r"\tjmp"),
        re.compile(r"\.L\w+:|\tj"),
        "\taddq ${size}, wb_scalar_ops(%rip)",
    ),
    "aarch64": _Isa(
        re.compile(r"\t([suf]div|fsqrt)"),
        re.compile(r"\t(f(add|sub|n?mul|min|max|cvt|n?madd|n?msub)|[su]cvtf)"),
        re.compile(r"\t(f?mov|ld|st|adrp|bl?\s|ret|nop|hint|bti|[su]xt)|.*(\bsp\b|:lo12:|lsl #32$)"),
        re.compile(r"\tb\s"),
        re.compile(r"\.L\w+:|\t(b[.\s]|[ct]bn?z)"),
        "\tadrp x16, wb_scalar_ops\n\tldr x17, [x16, :lo12:wb_scalar_ops]\n"
        "\tadd x17, x17, {size}\n\tstr x17, [x16, :lo12:wb_scalar_ops]",
    ),
}
_LARGEST_BLOCK = 4095  # what AArch64 can add at once


def _is_for_check(lines: list[str], number: int) -> bool:
    """Whether a line works out an address for the check of a raw pointer, which the access itself would do free."""
    return lines[number].startswith("\tlea") and any("wb_raw_" in line for line in lines[number + 1 : number + 7])


def count_blocks(assembly: str, machine: str = platform.machine()) -> str:
    isa = _ISAS[machine]
    lines = assembly.split("\n")
    sizes: dict[int, int] = {}  # by the line of each mark in the function being read
    mark = unclaimed = 0
    for number, line in enumerate(lines):
        if _MARKER in line:
            # A block's first instructions may stand before its mark.
            mark, sizes[number], unclaimed = number, unclaimed, 0
        elif line.startswith("\t") and line[1:2].isalpha():
            unclaimed += 0 if _is_for_check(lines, number) else isa.weight(line)
        is_end = line.startswith("\t.size")
        if sizes and (is_end or isa.block_edge.match(line)):
            sizes[mark], unclaimed = sizes[mark] + unclaimed, 0
        if is_end:
            for mark, size in sizes.items():
                add = isa.add.format(size=min(size, _LARGEST_BLOCK)) if size and not _EMULATION_END.match(line) else ""
                lines[mark] = add + ("\n\tret" if isa.tail_call.match(lines[mark]) else "")
            sizes, unclaimed = {}, 0
    return "\n".join(lines)
