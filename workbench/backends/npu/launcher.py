"""The translation unit that launches a kernel's source directly, without an operator project around it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from workbench.build.unit import assignment, source_lines
from workbench.chips import Chip
from workbench.launch.binding import Binding, Slot
from workbench.source import Parameter, SourceTree
from workbench.source.outline import declarations, macros, undecorated
from workbench.source.text import Text, blank, closing

Dialect = Literal["asc", "cce"]
HEADER = Path(__file__).parent / "include" / "wb_direct_launch.h"

_HARDWARE_SYNC = re.compile(r"\bSyncAll\s*(?:<[^;()]*>)?\s*\(\s*\)|\b(?:CrossCoreSetFlag|KERNEL_TYPE_MIX_AIV_1_0)\b")
_CUBE_TYPE = re.compile(r"\bKERNEL_TYPE_(?:MIX_)?AIC_")
_TASK_TYPE = re.compile(r"(?<!define )\bKERNEL_TASK_TYPE(?:_DEFAULT)?\s*\([^;()]*\)")


def launcher_for(binding: Binding, tiling_key: object, chip: Chip, dialect: Dialect) -> tuple[SourceTree, str]:
    """The sources with the entry's task type settled, and the unit that includes them.

    The unit exports `wb_npu_tiling`, which lays out a tiling struct as the compiler does, and `wb_npu_launch`.
    """
    is_synced = any(_HARDWARE_SYNC.search(text.masked) for _, text in binding.tree.texts())
    # With -xasc the generated stub hands the cores their synchronisation address. With -xcce we have to.
    needs_address = is_synced and dialect == "cce" and chip.arch == 2201
    if dialect == "cce":
        opening = "AscendC::SetSyncBaseAddr(wb_sync_address);" if needs_address else ""
    else:
        task_type = "AICORE" if chip.family == "310P" else "MIX_AIV_1_0" if is_synced else "AIV_ONLY"
        opening = f"KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{task_type});"
    files = {path: _opened(text, binding.entry.name, opening, needs_address) for path, text in binding.tree.texts()}
    if any(_CUBE_TYPE.search(text.masked) for _, text in binding.tree.texts()):
        files, needs_address = dict(binding.tree.files), False  # Only its author knows what such a kernel needs.

    lines = ["#define WB_ORIG_DTYPES"] if any(name.startswith("ORIG_DTYPE") for name in binding.defines) else []
    lines += ['#include "kernel_operator.h"', f'#include "{HEADER.name}"', *source_lines(binding, tiling_key)]
    lines.append("WB_NPU_EXPORT uint64_t wb_npu_tiling(int wb_index, uint8_t* const* wb_arguments, uint8_t* wb_out) {")
    for index, slot in enumerate(binding.slots):
        if slot.kind == "tiling" and slot.is_pointer:
            filled = _filled(index, slot)
            lines.append(f"if (wb_index == {index}) {{ {filled} return wbnpu::put(wb_out, wb_tiling_{index}); }}")
    lines.append("return 0; }")

    pairs = list(enumerate(zip(binding.slots, binding.entry.parameters, strict=True)))
    arguments = [_argument(index, *pair) for index, pair in pairs]
    if needs_address:
        lines.append('extern "C" int32_t rtGetC2cCtrlAddr(uint64_t*, uint32_t*);')
    lines.append(
        "WB_NPU_EXPORT void wb_npu_launch(uint32_t wb_blocks, void* wb_stream, uint8_t* const* wb_arguments) {"
    )
    lines += [_filled(index, slot) for index, (slot, _) in pairs if slot.kind == "tiling" and not slot.is_pointer]
    if needs_address:
        lines.append("uint64_t wb_address = 0; uint32_t wb_length = 0; rtGetC2cCtrlAddr(&wb_address, &wb_length);")
        arguments.append("wb_address")
    lines.append(f"{binding.entry.expression}<<<wb_blocks, WB_LAUNCH_MIDDLE, wb_stream>>>({', '.join(arguments)});")
    return replace(binding.tree, files=files), "\n".join([*lines, "}"]) + "\n"


def _filled(index: int, slot: Slot) -> str:
    members = (assignment(index, member, "wbnpu::read_as") for member in slot.members)
    return " ".join([f"{slot.struct} wb_tiling_{index}{{}};", *members])


def _argument(index: int, slot: Slot, parameter: Parameter) -> str:
    if slot.kind == "scalar":
        return f"wbnpu::read_as<{slot.members[0].type}>(wb_arguments[{index}])"
    if not slot.is_pointer:
        return f"wb_tiling_{index}"
    is_bytes = re.fullmatch(r"GM_ADDR|__gm__ uint8_t ?\*", parameter.type)
    return f"wb_arguments[{index}]" if is_bytes else f"wbnpu::Pointer{{wb_arguments[{index}]}}"


def _opened(text: Text, name: str, opening: str, takes_address: bool) -> bytes:
    """The file with `opening` first in the entry's body, in place of any task type that it states.

    Without a task type a block is one cube and two vector cores, and SyncAll hangs under any but a mixed one.
    """
    raw = blank(text.raw, (call.span() for call in _TASK_TYPE.finditer(text.masked)))
    for start, brace in sorted(_heads(text, name), reverse=True):
        head = text.masked[start:brace]
        is_qualified = "TASK_TYPE" in opening and re.search(r"\b(__vector__|__mix__)\b", head)
        raw = raw[: brace + 1] + ("" if is_qualified else opening) + raw[brace + 1 :]
        if takes_address:
            first = undecorated(head).index("(")
            last = closing(head, first)
            comma = ", " if head[first + 1 : last].strip() else ""
            raw = f"{raw[: start + last]}{comma}uint64_t wb_sync_address{raw[start + last :]}"
    return raw.encode("latin-1")


def _heads(text: Text, name: str) -> Iterator[tuple[int, int]]:
    """Where each definition of the entry starts, and where its body opens. It may stand in a macro."""
    for function in declarations(text):
        if function.kind == "function" and function.name == name and "{" in function.code:
            head = function.code.partition("{")[0]
            if "__global__" in head or "__aicore__" not in head:
                yield function.start, function.start + len(head)
    for macro in macros(text):
        for match in re.compile(r"\b__global__\b[^{;]*\{").finditer(text.masked, macro.start, macro.end):
            yield match.start(), match.end() - 1
