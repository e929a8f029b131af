"""The translation unit that wraps a kernel's source for the engine."""

import ctypes
import re
from functools import cache

from workbench.errors import WorkbenchError
from workbench.kernel.binding import Binding, Member, Slot

MAIN = "WB_MAIN_FILE"
LAUNCHER = "the generated launcher"


def unit_text(binding: Binding, tiling_key: object) -> str:
    """It includes the kernel's main file by the macro `MAIN`."""
    entry = binding.entry
    tilings = [slot.struct for slot in binding.slots if slot.kind == "tiling"]
    lines = ['#include "kernel_operator.h"', '#include "wbsim/launch.h"', *binding.declarations]
    # Defined after the simulator's headers, so that a short name such as T cannot disturb them.
    lines += [f"#define {name} {value}" for name, value in binding.defines.items()]
    lines += [f"#define WB_TILING_STRUCT {struct}" for struct in tilings[-1:]]
    lines.append(f"#define TILING_KEY_VAR {_checked_key(binding, tiling_key)}")
    if _is_in_libc(entry.name):
        # Huawei's build renames every entry. Here it matters only for names such as `hypot`.
        lines += ["#include <cmath>", "#include <cstdlib>", f"#define {entry.name} wb_{entry.name}"]
    lines += [f"#include {MAIN}", f'#line 1 "{LAUNCHER}"', 'extern "C" { uint64_t wb_scalar_ops; }']

    filling, arguments = [], []
    for index, slot in enumerate(binding.slots):
        if slot.kind == "tiling":
            lines.append(f"static {slot.struct} wb_tiling_{index};")
            filling += [_assignment(index, member) for member in slot.members]
            filling.append(f"wbsim::adopt_tiling({index}, &wb_tiling_{index}, sizeof wb_tiling_{index});")
        arguments.append(_argument(index, slot))
    lines += [
        "WB_EXPORT uint64_t* wb_prepare(uint8_t* const* wb_arguments) {",
        *filling,
        "return &wb_scalar_ops; }",
        f"WB_EXPORT void wb_launch(uint8_t* const* wb_arguments) {{ {entry.expression}({', '.join(arguments)}); }}",
    ]
    return "\n".join(lines) + "\n"


def _argument(index: int, slot: Slot) -> str:
    if slot.kind == "scalar":
        return f"wbsim::read_as<{slot.members[0].type}>(wb_arguments[{index}])"
    return f"wbsim::Pointer{{wb_arguments[{index}]}}" if slot.is_pointer else f"wb_tiling_{index}"


def _assignment(index: int, member: Member) -> str:
    target, source = f"wb_tiling_{index}{member.path}", f"wb_arguments[{index}] + {member.offset}"
    if member.length is None:
        return f"{target} = static_cast<decltype({target})>(wbsim::read_as<{member.type}>({source}));"
    return (
        f"static_assert(sizeof {target} / sizeof *{target} >= {member.length}, "
        f'"{member.path[1:]} is given {member.length} elements, which is more than it holds");'
        f"for (int i = 0; i < {member.length}; ++i) "
        f"{target}[i] = wbsim::read_as<{member.type}>({source} + i * sizeof({member.type}));"
    )


def _checked_key(binding: Binding, tiling_key: object) -> int:
    """With a key that no branch tests, the kernel would do nothing and say nothing."""
    key = tiling_key.__index__() if hasattr(tiling_key, "__index__") else 0
    tested = [
        argument.strip()
        for _, text in binding.tree.texts()
        for argument in re.findall(r"\bTILING_KEY_IS\s*\(([^()]*)\)", text.uncommented)
    ]
    literals = [re.fullmatch(r"(0[0-7]*|[1-9]\d*)[uUlL]*", argument) for argument in tested]
    keys = {int(literal[1], 8 if literal[1][0] == "0" else 10) for literal in literals if literal}
    if tested and all(literals) and key not in keys:
        choices = ", ".join(map(str, sorted(keys)))
        raise WorkbenchError(
            f"{binding.entry.name} has no branch for tiling key {key}. Give tiling_key= one of: {choices}."
        )
    return int(key)


@cache
def _is_in_libc(name: str) -> bool:
    return hasattr(ctypes.CDLL(None), name)
