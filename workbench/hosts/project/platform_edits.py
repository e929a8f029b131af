"""Writing a `platform` knob into a tiling function, at each place where it reads that figure."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path

from workbench.chips import Chip
from workbench.errors import WorkbenchError
from workbench.hosts.config import UB_STEP_BYTES, Config

_NOT_CODE = rb'//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"'
# An object and its members, with calls whose arguments hold one more level of brackets.
_ARGUMENTS = rb"\((?:[^()]|\([^()]*\))*\)"
_OWNER = rb"(?<![\w>.:])(?:\w+(?:" + _ARGUMENTS + rb")?\s*(?:\.|->|::)\s*)*"
_UB_INTO = rb"\bGet(?:Core|Local)MemSize\s*\(\s*[\w:]*\bUB\s*,\s*(?P<name>[^();]+?)\s*\)\s*;(?P<rest>[^\r\n]*)"
# A project may have functions of its own with these names. opbase's take a context, and the platform's need an object.
_OF_CONTEXT = rb"\s*\(\s*(?i:\w*(?:context|ctx)\w*)\s*\)"
_UB_RETURNED = _OWNER + rb"GetUbSize" + _OF_CONTEXT
_CORES = _OWNER + rb"(?:(?<=[.>])\s*GetCoreNum(?:Aiv)?\s*\(\s*\)|GetAivCoreNum" + _OF_CONTEXT + rb")"


def for_config(files: Mapping[Path, bytes], config: Config, chip: Chip) -> dict[Path, bytes]:
    """The files that the config's `platform` knobs change, with their new contents."""
    edits: dict[Path, bytes] = {}
    if (share := config.platform.get("ub", 1)) != 1:
        edits |= with_less_ub(files, share)
    if (cores := int(config.platform.get("cores", chip.vector_cores))) != chip.vector_cores:
        edits |= with_fewer_cores({**files, **edits}, cores)
    return edits


def with_less_ub(files: Mapping[Path, bytes], share: float) -> dict[Path, bytes]:
    part = Fraction(str(share))
    scaled = b" * %d" % part.numerator * (part.numerator > 1) + b" / %d" % part.denominator
    scaled += b" / %d * %d" % (UB_STEP_BYTES, UB_STEP_BYTES)

    def assign(read: re.Match[bytes]) -> bytes:
        line = read.string[read.string.rfind(b"\n", 0, read.start()) + 1 :]
        statement = b"%b = %b%b;" % (read["name"], read["name"], scaled)
        if read["rest"].strip() and not read["rest"].strip().startswith(b"//"):
            return read[0].removesuffix(read["rest"]) + b" " + statement + read["rest"]
        indent = line[: len(line) - len(line.lstrip())]
        return read[0] + _line_end(read.string) + indent + statement + b"  // tuned: plan for a part of UB"

    edited = _replaced(_replaced(files, _UB_INTO, assign), _UB_RETURNED, lambda read: b"(%b%b)" % (read[0], scaled))
    return _changed(files, edited, "the size of UB (GetCoreMemSize)")


def with_fewer_cores(files: Mapping[Path, bytes], cores: int) -> dict[Path, bytes]:
    edited = _replaced(files, _CORES, lambda read: b"std::min<uint32_t>(%b, %d)" % (read[0], cores))
    changed = _changed(files, edited, "the number of cores (GetCoreNumAiv)")
    return {path: _including(content, b"#include <algorithm>") for path, content in changed.items()}


def _replaced(
    files: Mapping[Path, bytes], pattern: bytes, new: Callable[[re.Match[bytes]], bytes]
) -> dict[Path, bytes]:
    either = re.compile(rb"(?P<skipped>%b)|%b" % (_NOT_CODE, pattern), re.DOTALL)
    return {path: either.sub(lambda found: found["skipped"] or new(found), text) for path, text in files.items()}


def _changed(before: Mapping[Path, bytes], after: Mapping[Path, bytes], figure: str) -> dict[Path, bytes]:
    if before == after:
        raise WorkbenchError(
            f"The operator's own host files do not read {figure}, so a patch has no place for that knob. Shared code "
            "is left alone, as other operators use it. Export JSON, or take the knob out of the space."
        )
    return {path: content for path, content in after.items() if content != before[path]}


def _including(content: bytes, directive: bytes) -> bytes:
    if directive in content:
        return content
    first = re.search(rb"^[ \t]*#\s*include\b", content, re.MULTILINE)
    start = first.start() if first else len(content) - len(content.removeprefix(b"\xef\xbb\xbf"))
    return content[:start] + directive + _line_end(content) + content[start:]


def _line_end(content: bytes) -> bytes:
    return b"\r\n" if b"\r\n" in content else b"\n"
