"""The strict pass: what the host compiler accepts and bisheng would refuse.

bisheng is closed, but built on clang. Clang's CUDA mode refuses host functions and variables in device code, dropped
address spaces and narrowing, and needs no CUDA. Its syntax tree then shows what is left to run time.
"""

import re
from pathlib import Path

from workbench.build.diagnostics import errors
from workbench.build.library import write_unit
from workbench.build.strict_code import ROOT, refused_code
from workbench.build.syntax_tree import parse
from workbench.build.unit import LAUNCHER, source_lines
from workbench.chips import Chip
from workbench.launch.binding import Binding
from workbench.launch.findings import finding
from workbench.launch.reader import chip_flags
from workbench.launch.run import Finding
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import CompileFailed, digest_of
from workbench.toolchain.faults import retried
from workbench.toolchain.spellings import kernel_include_flags

_FLAGS = (
    "-x",
    "cuda",
    "--cuda-device-only",
    "-nocudainc",
    "-nocudalib",
    "-std=c++17",
    "-Wno-everything",
    "-Werror=c++11-narrowing",
    "-DWB_STRICT",
    "-fno-color-diagnostics",
    "-Xclang",
    "-fcuda-allow-variadic-functions",
)
_HEADERS = """#include <stdlib.h>  // clang's own <new> needs it
#include <tuple>
#include <type_traits>
#pragma clang force_cuda_host_device begin
#include "kernel_operator.h"
#pragma clang force_cuda_host_device end
"""
# To bisheng, a string literal is in global memory.
_ABOUT_A_LITERAL = re.compile(r"'const char ?\[\d+\]'")
# To bisheng, the small floats and their pairs are built in. Ours are structs, which clang cannot copy to or from GM.
_ABOUT_A_SMALL_FLOAT = re.compile(r"note: candidate .*address space.*\n.*\| struct (?:Byte|alignas.* Pair) {")
# For clang's errors: a pattern, what it means for Ascend C, and the fix.
_ERRORS = (
    (
        r"(?:reference|call) to __host__ function '(.*?)'|call to '(.*?)' is not for the device",
        "a call to {}, which is not marked __aicore__",
        "Mark the function __aicore__ inline. For the C library's maths, use a vector call.",
    ),
    (r"reference to __host__ variable '(.*?)'", "the global variable {}", "Make it constexpr, or a member."),
    (r"(.*narrow.*)", "narrowing in braces: {}", "Add a static_cast."),
    (r"(.*__gm__.*)", "a pointer that gains or loses __gm__: {}", "Keep __gm__ on every pointer to global memory."),
    (r"(.*)", "this: {}", "Fix the source."),
)


def strict_findings(
    binding: Binding, tiling_key: object, chip: Chip, folder: Path, core_flags: tuple[str, ...] = ()
) -> list[Finding]:
    """For a kernel that the host compiler has accepted. `folder` is scratch."""
    unit = [
        *source_lines(binding, tiling_key),
        f'#line 1 "{LAUNCHER}"',
        f"__aicore__ auto {ROOT}() {{ return &{binding.entry.expression}; }}\n",
    ]
    flags, found = [*_FLAGS, *chip_flags(chip), *core_flags], []
    headers = clang().precompiled(_HEADERS, [*flags, *kernel_include_flags()], digest_of("include"))
    arguments = [
        *flags,
        *headers,
        "-fsyntax-only",
        "-Xclang",
        "-ast-dump",
        *write_unit(binding.tree, "\n".join(unit), folder),
    ]
    try:
        dump = retried(lambda: clang().run(arguments, folder))
    except CompileFailed as failure:
        # Only the note that follows says why no function matches.
        output = re.sub(
            r"no matching (?:member )?function for (call to '.*')(?=(?:\n(?!.*error: ).*)*call to __host__ function)",
            r"\1 is not for the device",
            str(failure),
        )
        each = re.split(r"(?m)^(?=\S.*: error: )", output)
        output = "".join(
            error for error in each if not (_ABOUT_A_LITERAL.search(error) or _ABOUT_A_SMALL_FLOAT.search(error))
        )
        dump, found = failure.output, [_explained(*error) for error in errors(output, binding.tree)]
    tree = parse(dump, {str(file) for file in binding.tree.files})
    return [*found, *(_refusal(*one) for one in dict.fromkeys(refused_code(tree, chip.architecture.bisheng)))]


def _refusal(what: str, fix: str, file: str, line: int) -> Finding:
    return finding("compile_error", f"bisheng would refuse {what}", file=file, line=line, fix=fix)


def _explained(file: str, line: int, message: str) -> Finding:
    if not line:
        fix = "Pass --no-strict."
        return finding("compile_error", f"the strict pass fails outside the kernel: {message}", fix=fix)
    message = message.replace("__attribute__((address_space(20)))", "__gm__")
    message = message.replace("_Float16", "half").replace("__bf16", "bfloat16_t")
    return next(
        _refusal(what.format(match[match.lastindex or 0]), fix, file, line)
        for pattern, what, fix in _ERRORS
        if (match := re.search(pattern, message))
    )
