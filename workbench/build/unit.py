"""The parts of a generated translation unit that both backends share."""

import ctypes
import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.launch.binding import Binding, Member
from workbench.source import SourceTree, tiling_keys

MAIN = "WB_MAIN_FILE"
LAUNCHER = "the generated launcher"
COPIES, UNIT = "source", "unit.cpp"


def source_lines(binding: Binding, tiling_key: object) -> list[str]:
    """The kernel's source, after what the operator build would put before it."""
    lines = list(binding.declarations)
    # Defined after the Ascend C headers, so that a short name such as T cannot disturb them.
    lines += [f"#define {name} {value}" for name, value in binding.defines.items()]
    if binding.tiling_struct:
        lines.append(f"#define WB_TILING_STRUCT {binding.tiling_struct}")
    lines.append(f"#define TILING_KEY_VAR {_checked_key(binding, tiling_key)}ULL")
    if _is_in_libc(name := binding.entry.name):
        # Huawei's build renames every entry. Here it matters only for names such as `hypot`.
        lines += ["#include <cmath>", "#include <cstdlib>", f"#define {name} wb_{name}"]
    return [*lines, f"#include {MAIN}"]


def with_origins(tree: SourceTree) -> SourceTree:
    """Each file says by #line where it came from, so that errors, findings and debuggers point at the user's own."""
    return replace(
        tree, files={path: b'#line 1 "%b"\n%b' % (_escaped(path), data) for path, data in tree.files.items()}
    )


def copy_sources(tree: SourceTree, unit: str, folder: Path) -> list[str]:
    """Copies the sources under `folder`, and returns the compiler arguments that build them from there.

    The copies keep their relative places and their bytes.
    """

    def copy_of(path: Path) -> Path:
        return Path(COPIES, *path.parts[1:])

    for path, data in tree.files.items():
        (folder / copy_of(path)).parent.mkdir(parents=True, exist_ok=True)
        (folder / copy_of(path)).write_bytes(data)
    main = copy_of(tree.main)
    (folder / UNIT).write_bytes(b'#define %b "%b"\n%b' % (MAIN.encode(), os.fsencode(main), unit.encode()))
    own = [flag for path in tree.include_dirs for flag in ("-I", str(copy_of(path)))]
    return [*own, UNIT]


def _escaped(path: Path) -> bytes:
    return b"".join(
        b"%c" % byte if 32 <= byte < 127 and byte not in b'"\\?' else b"\\%03o" % byte for byte in os.fsencode(path)
    )


def assignment(index: int, member: Member, read: str) -> str:
    """C++ that sets one member of a tiling struct. `read` names the backend's template that reads a value."""
    target, source = f"wb_tiling_{index}{member.path}", f"wb_arguments[{index}] + {member.offset}"
    if member.length is None:
        return f"{target} = static_cast<decltype({target})>({read}<{member.type}>({source}));"
    # Copied as bytes, since the array may be packed or have several dimensions.
    return (
        f"for (int wb_i = 0; wb_i < {member.length}; ++wb_i) {{"
        f"using wb_element = std::remove_all_extents_t<decltype({target})>;"
        f"static_assert(sizeof {target} / sizeof(wb_element) >= {member.length}, "
        f'"{member.path[1:]} is given {member.length} elements, which is more than it holds");'
        f"auto wb_value = wb_element({read}<{member.type}>({source} + wb_i * sizeof({member.type})));"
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
