"""Telling a name that CANN has and the simulator lacks from a fault in the user's source."""

import re
from functools import cache
from pathlib import Path

from workbench.toolchain.compiler import INCLUDE

_UNKNOWN = re.compile(r"(?:undeclared identifier|unknown type name|no (?:member|template|type) named) '(\w+)'")
_C_CALL = re.compile(r"asc_(?!vf_call)\w+")
_OF_CPU_DEBUGGING = re.compile(r"no member named '(Print|ToFile|GetBaseAddr|GetAbsAddr)' in 'AscendC::")
_HEADER = re.compile(
    r"'((?:(?:adv|basic|simt|tensor|c)_api|impl|lib|hccl)/[\w/]+\.h|kernel_\w+_(?:intf|impl)\.h)' "
    r"(?:file not found|is not simulated)"
)


def not_simulated(message: str) -> str | None:
    """The name or header of CANN's whose absence a compiler's message is about."""
    if header := _HEADER.search(message):
        return header[1]
    name = _UNKNOWN.search(message)
    return name[1] if name and (name[1] in _lacking() or _C_CALL.fullmatch(name[1])) else None


def of_cpu_debugging(message: str) -> str | None:
    """The member that a compiler's message is about, if only CANN's CPU debugging has it."""
    member = _OF_CPU_DEBUGGING.search(message)
    return member[1] if member else None


@cache
def _lacking() -> frozenset[str]:
    listed = re.sub(r"#.*", "", Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")).split()
    # A call on registers may share its name with one on tensors that is missing.
    headers = (header for header in (INCLUDE / "ascendc").rglob("*.h") if header.parent.name != "reg")
    ours = "".join(header.read_text(encoding="utf-8") for header in headers)
    return frozenset(listed) - set(re.findall(r"\w+", re.sub(r'//.*|".*"', "", ours)))
