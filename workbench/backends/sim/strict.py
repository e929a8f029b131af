"""The strict pass: what the host compiler accepts and bisheng would refuse.

bisheng is closed, but built on clang. Clang's CUDA mode refuses host functions and variables in device code, dropped
address spaces and narrowing, and needs no CUDA. Its unoptimised output then shows which arithmetic is left to run time.
"""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from workbench.backends.sim.kernel_build import chip_defines, write_unit
from workbench.backends.sim.toolchain import CompileFailed, Compiler
from workbench.chips import Chip
from workbench.kernel.binding import Binding
from workbench.kernel.diagnostics import errors
from workbench.kernel.findings import finding
from workbench.kernel.run import Finding
from workbench.kernel.source import SourceTree
from workbench.kernel.source.text import scan
from workbench.kernel.unit import source_lines

_NAMES = ("clang++-16", "clang++", *(f"clang++-{version}" for version in (15, 17, 18, 19, 20, 21, 14)))
_FLAGS = (
    "-x",
    "cuda",
    "--cuda-device-only",
    "-nocudainc",
    "-nocudalib",
    "-std=c++17",
    "-w",
    "-DWB_STRICT",
    "-Xclang",
    "-fcuda-allow-variadic-functions",
)
_TO_TEXT = ("-S", "-emit-llvm", "-O0", "-gline-tables-only", "-Xclang", "-disable-llvm-passes", "-o", "-")
# For clang's errors: a pattern, what it means for Ascend C, and the fix.
_ERRORS = (
    (
        r"(?:reference|call) to __host__ function '(.*?)'|call to '(.*?)' is not for the device",
        "a call to {}, which is not marked __aicore__",
        "Mark the function __aicore__ inline. For the C library's maths, use a vector call.",
    ),
    (r"reference to __host__ variable '(.*?)'", "the global variable {}", "Make it constexpr, or a member."),
    (r"'operator(.*?)' is unavailable", "scalar `{}` on half", "Cast the operands to float."),
    (r"(.*narrow.*)", "narrowing in braces: {}", "Add a static_cast."),
    (r"(.*__gm__.*)", "a pointer that gains or loses __gm__: {}", "Keep __gm__ on every pointer to global memory."),
    (r"(.*)", "this: {}", "Mend the source."),
)
# Huawei's shipped kernels mix unsigned and float operands freely, so only a written cast of a plain variable counts.
_CAST_TYPE = r"(?:float|T|DTYPE_\w+|uint\d+_t|unsigned(?: int)?)"
_WRITTEN_CAST = rf"(?:\b{_CAST_TYPE}>?\s*\(|\({_CAST_TYPE}\)\s*\()[\w.>-]*@\w+\)|\({_CAST_TYPE}\)\s*[\w.>-]*@"
# For instructions of its output: a pattern, one for the source line with @ at the instruction, the meaning and the fix.
_OPERATIONS = (
    (
        r"= (?:fadd|fsub|fmul|fdiv|fcmp|fpext|fptrunc|[su]itofp|fpto[su]i) .*\bdouble\b",
        "",
        "double at run time",
        "Use float, and give literals an f suffix.",
    ),
    (
        r"= (?:uitofp i(?:32|64)|fptoui .* to i(?:32|64))\b",
        _WRITTEN_CAST,
        "a cast between an unsigned integer and float",
        "Cast through int32_t.",
    ),
)


def find_clang() -> Compiler | None:
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    return Compiler((program,), "clang") if program else None


def strict_findings(clang: Compiler, binding: Binding, tiling_key: object, chip: Chip, folder: Path) -> list[Finding]:
    """For a kernel that the host compiler has accepted. `folder` is scratch."""
    unit = [
        "#include <stdlib.h>",  # clang's own <new> needs it
        "#include <type_traits>",
        "#pragma clang force_cuda_host_device begin",
        '#include "kernel_operator.h"',
        "#pragma clang force_cuda_host_device end",
        '#include "wbsim/strict.h"',
        *source_lines(binding, tiling_key),
        f"__aicore__ auto wb_entry() {{ return &{binding.entry.expression}; }}\n",
    ]
    defines = [f"-D{name}={value}" for name, value in chip_defines(chip).items()]
    try:
        code = clang.run([*_FLAGS, *_TO_TEXT, *defines, *write_unit(binding.tree, "\n".join(unit), folder)], folder)
    except CompileFailed as failure:
        # Only the note that follows says why no function matches.
        output = re.sub(
            r"no matching (?:member )?function for (call to '.*')(?=(?:\n(?!.*error: ).*)*call to __host__ function)",
            r"\1 is not for the device",
            str(failure),
        )
        found = list(errors(output, binding.tree)) or [("", 0, str(failure).strip()[:2000])]
        return [_explained(*error) for error in found]
    return list(dict.fromkeys(_refused_operations(code, binding.tree)))


def _refusal(what: str, fix: str, file: str, line: int) -> Finding:
    return finding("compile_error", f"bisheng would refuse {what}", file=file, line=line, fix=fix)


def _explained(file: str, line: int, message: str) -> Finding:
    if not line:
        fix = "Put clang 16 on the path, or pass --no-strict."
        return finding("compile_error", f"the strict pass fails outside the kernel: {message}", fix=fix)
    message = message.replace("__attribute__((address_space(1)))", "__gm__")
    return next(
        _refusal(what.format(match[match.lastindex or 0]), fix, file, line)
        for pattern, what, fix in _ERRORS
        if (match := re.search(pattern, message))
    )


def _refused_operations(code: str, tree: SourceTree) -> Iterator[Finding]:
    nodes = dict(re.findall(r"^!(\d+) = (.*)", code, re.MULTILINE))

    def field(node: str, name: str) -> str:
        match = re.search(rf'\b{name}: [!"]?((?<=")[^"]*|\d+)', nodes.get(node, ""))
        return match[1] if match else ""

    for pattern, written, what, fix in _OPERATIONS:
        for location in re.findall(rf"{pattern}.*!dbg !(\d+)", code):
            file = field(field(location, "scope"), "file")
            escaped = os.fsencode(Path(field(file, "directory"), field(file, "filename")))
            path = Path(os.fsdecode(re.sub(rb"\\(\w\w)", lambda byte: bytes([int(byte[1], 16)]), escaped)))
            line, column = int(field(location, "line") or 0), int(field(location, "column") or 1) - 1
            text = "".join(scan(tree.files.get(path, b"")).masked.split("\n")[line - 1 : line])
            if text and re.search(written, f"{text[:column]}@{text[column:]}"):
                yield _refusal(what, fix, str(path), line)
