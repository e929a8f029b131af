"""The translation unit that launches a kernel's source directly, without an operator project around it."""

import re
from pathlib import Path
from typing import Literal

from workbench.backends.npu.entries import (
    need_of_mixing,
    serves_matmul,
    with_named_parameters,
    with_system_workspace,
    with_task_type,
    without_address_setters,
)
from workbench.build.unit import assignment, source_lines
from workbench.chips import Chip
from workbench.launch.binding import Binding, Slot
from workbench.source import SourceTree
from workbench.source.entries import Parameter
from workbench.toolchain.compiler import INCLUDE, CompileFailed

Dialect = Literal["asc", "cce"]
HEADER = Path(__file__).parent / "include" / "wb_direct_launch.h"
SYSTEM_WORKSPACE_BYTES = 16 << 20  # GetLibApiWorkSpaceSize, on the chips that mix cores


def system_workspace_bytes(binding: Binding) -> int:
    """What `wb_npu_launch` wants after the kernel's own arguments."""
    is_mixed = binding.kernel_type.cube_cores and binding.kernel_type.vector_cores
    return SYSTEM_WORKSPACE_BYTES if is_mixed and serves_matmul(binding.tree) else 0


def launcher_for(binding: Binding, tiling_key: object, chip: Chip, dialect: Dialect) -> tuple[SourceTree, str]:
    """The sources with their entries prepared, and the unit that includes them.

    The unit exports `wb_npu_tiling`, which lays out a tiling struct as the compiler does, and `wb_npu_launch`.
    Raises `CompileFailed` for a kernel that this dialect cannot run.
    """
    bisheng = chip.architecture.bisheng
    # A mixed build with -xcce has two vector cores in each block, so it cannot run the blocks that were asked for.
    entry, kernel_type = binding.entry, binding.kernel_type
    need = need_of_mixing(binding.tree) or ((entry.file, entry.line, entry.name) if kernel_type.cube_cores else None)
    if dialect == "cce" and bisheng.mixes_cores and need:
        file, line, name = need
        wanted = "a task type with cube cores" if kernel_type.cube_cores else "a mixed task type, or the card hangs"
        raise CompileFailed(
            f"{file}:{line}: error: {name} needs {wanted}, and a direct launch can state one only with -xasc. "
            "Use CANN 8.3 or later."
        )
    task_type = (
        None if dialect == "cce" else kernel_type.name if kernel_type.cube_cores else bisheng.task_type or "AIV_ONLY"
    )
    task_type = None if binding.threads else task_type
    tree = with_task_type(with_named_parameters(binding.tree, binding.entry.name), binding.entry.name, task_type)
    tree = without_address_setters(tree)

    lines = []
    pairs = list(enumerate(zip(binding.slots, binding.entry.parameters, strict=True)))
    arguments = [_argument(index, *pair) for index, pair in pairs]
    if system_workspace_bytes(binding):
        tree = with_system_workspace(tree, entry.name)
        lines.append("#define WB_HAS_SYSTEM_WORKSPACE")
        arguments.append(f"wb_arguments[{len(pairs)}]")
    lines += [
        "#define WB_PURE_SIMT" if binding.threads else '#include "kernel_operator.h"',
        f'#include "{HEADER.name}"',
    ]
    if any(name.startswith("ORIG_DTYPE") for name in binding.defines):
        # For `#if ORIG_DTYPE_X == DT_FLOAT`. A direct build has no such macros (asc-devkit, basic_api/kernel_type.h).
        numbers = re.findall(r"#define DT_.*", (INCLUDE / "ascendc" / "numbering.h").read_text(encoding="utf-8"))
        lines += ["#ifndef DT_FLOAT", *numbers, "#endif"]
    lines += source_lines(binding, tiling_key)
    lines.append("WB_NPU_EXPORT uint64_t wb_npu_tiling(int wb_index, uint8_t* const* wb_arguments, uint8_t* wb_out) {")
    for index, slot in enumerate(binding.slots):
        if slot.kind == "tiling" and slot.is_pointer:
            filled = _filled(index, slot)
            lines.append(f"if (wb_index == {index}) {{ {filled} return wbnpu::put(wb_out, wb_tiling_{index}); }}")
    lines.append("return 0; }")

    lines.append(
        "WB_NPU_EXPORT void wb_npu_launch(uint32_t wb_blocks, void* wb_stream, uint8_t* const* wb_arguments) {"
    )
    lines += [_filled(index, slot) for index, (slot, _) in pairs if slot.kind == "tiling" and not slot.is_pointer]
    lines.append(f"{binding.entry.expression}<<<{_sizes(binding)}, wb_stream>>>({', '.join(arguments)});")
    return tree, "\n".join([*lines, "}"]) + "\n"


def _sizes(binding: Binding) -> str:
    if not binding.threads:
        return f"wb_blocks, {binding.dynamic_ub_bytes or 'WB_LAUNCH_MIDDLE'}"
    y, z = binding.grid_y_z
    return f"dim3(wb_blocks / {y * z}, {y}, {z}), dim3{binding.threads}, {binding.dynamic_ub_bytes}"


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
