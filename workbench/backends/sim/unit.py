"""The translation unit that wraps a kernel's source for the engine."""

import ctypes
from functools import cache

from workbench.errors import WorkbenchError
from workbench.kernel.binding import Binding, Member, Slot
from workbench.kernel.source import tiling_keys

MAIN = "WB_MAIN_FILE"
LAUNCHER = "the generated launcher"


def unit_text(binding: Binding, tiling_key: object) -> str:
    """It includes the kernel's main file by the macro `MAIN`."""
    entry = binding.entry
    lines = ['#include "kernel_operator.h"', '#include "wbsim/launch.h"', *source_lines(binding, tiling_key)]
    lines.append('extern "C" { uint64_t wb_scalar_ops; }')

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


def source_lines(binding: Binding, tiling_key: object) -> list[str]:
    """The kernel's source, after what the operator build would put before it."""
    lines = list(binding.declarations)
    # Defined after the simulator's headers, so that a short name such as T cannot disturb them.
    lines += [f"#define {name} {value}" for name, value in binding.defines.items()]
    if binding.tiling_struct:
        lines.append(f"#define WB_TILING_STRUCT {binding.tiling_struct}")
    lines.append(f"#define TILING_KEY_VAR {_checked_key(binding, tiling_key)}ULL")
    if _is_in_libc(name := binding.entry.name):
        # Huawei's build renames every entry. Here it matters only for names such as `hypot`.
        lines += ["#include <cmath>", "#include <cstdlib>", f"#define {name} wb_{name}"]
    return [*lines, f"#include {MAIN}", f'#line 1 "{LAUNCHER}"']


def _argument(index: int, slot: Slot) -> str:
    if slot.kind == "scalar":
        return f"wbsim::read_as<{slot.members[0].type}>(wb_arguments[{index}])"
    return f"wbsim::Pointer{{wb_arguments[{index}]}}" if slot.is_pointer else f"wb_tiling_{index}"


def _assignment(index: int, member: Member) -> str:
    target, source = f"wb_tiling_{index}{member.path}", f"wb_arguments[{index}] + {member.offset}"
    if member.length is None:
        return f"{target} = static_cast<decltype({target})>(wbsim::read_as<{member.type}>({source}));"
    # Copied as bytes, since the array may be packed or have several dimensions.
    return (
        f"for (int wb_i = 0; wb_i < {member.length}; ++wb_i) {{"
        f"using wb_element = std::remove_all_extents_t<decltype({target})>;"
        f"static_assert(sizeof {target} / sizeof(wb_element) >= {member.length}, "
        f'"{member.path[1:]} is given {member.length} elements, which is more than it holds");'
        f"auto wb_value = wb_element(wbsim::read_as<{member.type}>({source} + wb_i * sizeof({member.type})));"
        f"__builtin_memcpy((char*)&{target} + wb_i * sizeof wb_value, &wb_value, sizeof wb_value); }}"
    )


def _checked_key(binding: Binding, tiling_key: object) -> int:
    """With a key that no branch tests, the kernel would do nothing and say nothing."""
    key = int(str(tiling_key)) if str(tiling_key).isdecimal() else 0
    keys, is_closed = tiling_keys(binding.tree, binding.entry)
    if is_closed and key not in keys:
        choices = ", ".join(map(str, keys))
        raise WorkbenchError(
            f"{binding.entry.name} has no branch for tiling key {key}. Give tiling_key= one of: {choices}."
        )
    return key


@cache
def _is_in_libc(name: str) -> bool:
    return hasattr(ctypes.CDLL(None), name)
