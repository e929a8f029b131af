"""The parts of a generated translation unit that both backends share."""

import ctypes
from functools import cache

from workbench.launch.binding import Binding, Member
from workbench.toolchain.copies import MAIN

LAUNCHER = "the generated launcher"


def source_lines(binding: Binding, tiling_key: object) -> list[str]:
    """The kernel's source, after what the operator build would put before it."""
    lines = list(binding.declarations)
    # Defined after the Ascend C headers, so that a short name such as T cannot disturb them.
    lines += [f"#define {name} {value}" for name, value in binding.defines.items()]
    if binding.tiling_struct:
        lines.append(f"#define WB_TILING_STRUCT {binding.tiling_struct}")
    lines.append(f"#define TILING_KEY_VAR {int(str(tiling_key)) if str(tiling_key).isdecimal() else 0}ULL")
    if _is_in_libc(name := binding.entry.name):
        # Huawei's build renames every entry. Here it matters only for names such as `hypot`.
        lines += ["#include <cmath>", "#include <cstdlib>", f"#define {name} wb_{name}"]
    return [*lines, f"#include {MAIN}"]


def assignment(index: int, member: Member, read: str) -> str:
    """C++ that sets one member of a tiling struct. `read` names the backend's template that reads a value."""
    target, source = f"wb_tiling_{index}{member.path}", f"wb_arguments[{index}] + {member.offset}"
    if member.length is None:
        return f"{target} = static_cast<decltype({target})>({read}<{member.type}>({source}));"
    # Copied as bytes, since the array may be packed, be a std::array or have several dimensions.
    size = f"{member.length} * sizeof({member.type})"
    return (
        f'static_assert(sizeof {target} >= {size}, "the tiling{member.path} is given more than it holds");'
        f"__builtin_memcpy((void*)&{target}, {source}, {size});"
    )


@cache
def _is_in_libc(name: str) -> bool:
    return hasattr(ctypes.CDLL(None), name)
