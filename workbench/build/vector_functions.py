"""Showing the engine where the 950's vector functions start and end, and where their loops do.

This works on clang's LLVM code, in which a `__simd_vf__` function has a section of its own.
"""

import re

_SECTION = ' section ".text.wb_vector_function"'
_FUNCTION = re.compile(r"^(define .*\{\n(?:[\w.]+:.*\n)?)((?s:.*?))^\}", re.MULTILINE)
_LATCH = re.compile(r"^  br i1 (\S+), label %([\w.]+), label %([\w.]+),.* !llvm\.loop .*", re.MULTILINE)
_USES_REGISTERS = "@_ZN5wbsim3reg"
_DECLARATIONS = (
    "declare void @wb_enter_vector_function()",
    "declare void @wb_leave_vector_function()",
    "@wb_loops_ended = external global i64",
)


def with_scopes(code: str) -> str:
    if _USES_REGISTERS not in code:
        return code
    missing = [line for line in _DECLARATIONS if f"\n{line}" not in code]
    return "\n".join([_FUNCTION.sub(_marked, code), *missing, ""])


def _marked(function: re.Match[str]) -> str:
    head, body = function.groups()
    if _USES_REGISTERS in body:
        body = _LATCH.sub(_counted, body)
    if _SECTION in head:
        body = re.sub(r"(?m)^(?=  ret )", "  call void @wb_leave_vector_function()\n", body)
        body = f"  call void @wb_enter_vector_function()\n{body}"
    return f"{head}{body}}}"


def _counted(latch: re.Match[str]) -> str:
    """Of the two labels, the nearer one above is the loop's start."""
    if_true, if_false = (latch.string.rfind(f"\n{label}:", 0, latch.start()) for label in latch.group(2, 3))
    name, ends = f"%wb.loop.{latch.start()}", int(if_true < if_false)
    return (
        f"  {name} = select i1 {latch[1]}, i64 {ends}, i64 {1 - ends}\n"
        f"  {name}.before = load i64, ptr @wb_loops_ended\n"
        f"  {name}.after = add i64 {name}.before, {name}\n"
        f"  store i64 {name}.after, ptr @wb_loops_ended\n{latch[0]}"
    )
