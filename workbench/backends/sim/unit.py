"""The translation unit that wraps a kernel's source for the engine."""

from workbench.build.unit import LAUNCHER, assignment, source_lines
from workbench.launch.binding import Binding, Slot
from workbench.toolchain.copies import string_literal

# Where the __BLOCK_LOCAL__ variables lie. The linker gives a section's ends these names, if there is such a section.
_BLOCK_LOCALS = """extern "C" {
[[gnu::weak, gnu::visibility("hidden")]] extern char __start_wb_block_local[], __stop_wb_block_local[];
[[gnu::visibility("default")]] char* wb_block_locals[] = {__start_wb_block_local, __stop_wb_block_local}; }"""


def unit_text(binding: Binding, tiling_key: object) -> str:
    """It includes the kernel's main file by the macro `MAIN`."""
    entry = binding.entry
    lines = ['#include "kernel_operator.h"', '#include "wbsim/launch.h"', *source_lines(binding, tiling_key)]
    lines += [f'#line 1 "{LAUNCHER}"', 'extern "C" { wbsim::ScalarWork wb_scalar_work; }', _BLOCK_LOCALS]

    filling, arguments = [], []
    for index, slot in enumerate(binding.slots):
        if slot.kind == "tiling":
            lines.append(f"static {slot.struct} wb_tiling_{index};")
            filling += [assignment(index, member, "wbsim::read_as") for member in slot.members]
            filling.append(f"wbsim::adopt_tiling({index}, &wb_tiling_{index}, sizeof wb_tiling_{index});")
        elif slot.kind == "scalar":
            # Read before the launch, as the device passes it in a register, and no core loads it from GM.
            lines.append(f"static {slot.members[0].type} wb_scalar_{index};")
            filling.append(f"wb_scalar_{index} = wbsim::read_as<{slot.members[0].type}>(wb_arguments[{index}]);")
        arguments.append(_argument(index, slot))
    call = f"{entry.expression}({', '.join(arguments)});"
    if binding.threads:
        site = f"wbsim::Site({string_literal(entry.file)}, {entry.line})"
        call = f"wbsim::simt::start([&] {{ {call} }}, nullptr, {site});"
    lines += [
        "WB_EXPORT wbsim::ScalarWork* wb_prepare(uint8_t* const* wb_arguments) {",
        *filling,
        "return &wb_scalar_work; }",
        "WB_EXPORT void wb_launch(uint8_t* const* wb_arguments) {",
        *["wbsim::declare_no_scheduler();"] * (not binding.kernel_type.has_scheduler),
        f"{call} }}",
    ]
    return "\n".join(lines) + "\n"


def _argument(index: int, slot: Slot) -> str:
    if slot.kind == "scalar":
        return f"wb_scalar_{index}"
    return f"wbsim::Pointer{{wb_arguments[{index}]}}" if slot.is_pointer else f"wb_tiling_{index}"
