"""The strict pass: what the host compiler accepts and bisheng would refuse.

bisheng is closed, but built on clang. Clang's CUDA mode refuses host functions and variables in device code, dropped
address spaces and narrowing, and needs no CUDA. Its unoptimised output then shows what is left to run time.
"""

import re
from pathlib import Path

from workbench.build.diagnostics import errors
from workbench.build.library import chip_defines, write_unit
from workbench.build.strict_code import refused_code
from workbench.build.unit import LAUNCHER, source_lines
from workbench.chips import Chip
from workbench.launch.binding import Binding
from workbench.launch.findings import finding
from workbench.launch.run import Finding
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import CompileFailed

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
    (r"(.*)", "this: {}", "Fix the source."),
)


def strict_findings(binding: Binding, tiling_key: object, chip: Chip, folder: Path) -> list[Finding]:
    """For a kernel that the host compiler has accepted. `folder` is scratch."""
    unit = [
        "#include <stdlib.h>",  # clang's own <new> needs it
        "#include <type_traits>",
        "#pragma clang force_cuda_host_device begin",
        '#include "kernel_operator.h"',
        "#pragma clang force_cuda_host_device end",
        '#include "wbsim/strict.h"',
        *source_lines(binding, tiling_key),
        f'#line 1 "{LAUNCHER}"',
        f"__aicore__ auto wb_entry() {{ return &{binding.entry.expression}; }}\n",
    ]
    defines = [f"-D{name}={value}" for name, value in chip_defines(chip).items()]
    try:
        code = clang().run([*_FLAGS, *_TO_TEXT, *defines, *write_unit(binding.tree, "\n".join(unit), folder)], folder)
    except CompileFailed as failure:
        # Only the note that follows says why no function matches.
        output = re.sub(
            r"no matching (?:member )?function for (call to '.*')(?=(?:\n(?!.*error: ).*)*call to __host__ function)",
            r"\1 is not for the device",
            str(failure),
        )
        found = list(errors(output, binding.tree)) or [("", 0, str(failure).strip()[:2000])]
        return [_explained(*error) for error in found]
    return [_refusal(*one) for one in dict.fromkeys(refused_code(code, binding.tree, chip.family))]


def _refusal(what: str, fix: str, file: str, line: int) -> Finding:
    return finding("compile_error", f"bisheng would refuse {what}", file=file, line=line, fix=fix)


def _explained(file: str, line: int, message: str) -> Finding:
    if not line:
        fix = "Pass --no-strict."
        return finding("compile_error", f"the strict pass fails outside the kernel: {message}", fix=fix)
    message = message.replace("__attribute__((address_space(20)))", "__gm__")
    return next(
        _refusal(what.format(match[match.lastindex or 0]), fix, file, line)
        for pattern, what, fix in _ERRORS
        if (match := re.search(pattern, message))
    )
