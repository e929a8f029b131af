"""Names from the source, for messages: a buffer's, and those of calls that the workbench does not run."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from workbench.chips.hardware import HARDWARE
from workbench.source.outline import declarations
from workbench.source.text import closing, scan, split_commas
from workbench.source.tree import SourceTree

_REFUSED = re.compile(
    r"""\b(?:MatmulTypeWithScale|(?:MatmulWithScale|Split[MN]Matmul)Policy|GetSpecialBasicConfig|GetOffsetC|GetBatchC
    |TSCM(?=\s*<)|SetAntiQuant\w+|SetTensorScale[AB]|Conv[23]D\w*(?=\s*[<(])|Gemm(?=\s*[<(])
    |MmadMx|LoadData(?:WithStride|2DMxParams|3DParamsV1|Unzip)
    |LoadImageToLocal|Dn2NzParams|Hccl|__cbuf__|__c[abc]__)\b""",
    re.VERBOSE,
)
_NEXT_DECLARATOR = re.compile(r"\s*,\s*(\w+)\s*[({]")
_POSITION = re.compile(r"Position\s*::\s*(\w+)")
_MEMORIES = {position: name for name, memory in HARDWARE.memories.items() for position in memory.positions}


class _Declared(NamedTuple):
    start: int
    end: int
    name: str
    memory: str | None = None
    """Where the declaration itself gives a position."""


@lru_cache(maxsize=64)
def refused_calls(tree: SourceTree) -> list[tuple[str, Path, int]]:
    """The first use of each name that is not simulated, such as Hccl, and that the source does not define."""
    own = {declaration.name for _, text in tree.texts() for declaration in declarations(text)}
    found: dict[str, tuple[str, Path, int]] = {}
    for file, text in tree.texts():
        for match in _REFUSED.finditer(text.code):
            name = "".join(match[0].split())
            if name not in own:
                found.setdefault(name, (name, file, text.line(match.start())))
    return list(found.values())


def guarding_macros(data: bytes, name: str, line: int) -> list[str]:
    """The macros, other than the compiler's and the file's own, that guard a name's first mention, above that line."""
    text = scan(data)
    if not (first := re.search(rf"\b{re.escape(name)}\b", text.masked)) or text.line(first.start()) >= line:
        return []
    conditions: list[str] = []
    for directive in (one for one in text.directives if one.end <= first.start()):
        argument = text.masked[directive.argument_start : directive.end]
        if directive.word in ("if", "ifdef", "ifndef"):
            conditions.append(argument)
        elif directive.word == "elif" and conditions:
            conditions[-1] += f" {argument}"
        elif directive.word == "endif":
            del conditions[-1:]
    own = re.findall(r"#\s*define\s+(\w+)", text.masked)
    return [one for one in dict.fromkeys(re.findall(r"\b[A-Z]\w+", " ".join(conditions))) if one not in own]


@lru_cache(maxsize=4096)
def buffer_name(
    tree: SourceTree, file: str | os.PathLike[str], line: int, nth: int | None = None, memory: str | None = None
) -> str:
    """What the statement at a line calls the buffer that it sets up; failing that, the place.

    Where a line sets up several, `nth` counts those that it has set up before. Without it, all are named.
    With `memory` it counts those in that memory alone, and all are named if the line does not say where each lies.
    """
    path = Path(os.path.normpath(file))
    text = scan(tree.files.get(path, b""))
    code = text.masked
    declared = [one for one in _buffers(code) if text.line(one.start) <= line <= text.line(one.end)]
    if memory and all(one.memory for one in declared):
        declared = [one for one in declared if one.memory == memory]
    elif memory:
        nth = None
    on_line = [one.name for one in declared]
    if on_line and nth is not None:
        return on_line[nth % len(on_line)]
    return " / ".join(dict.fromkeys(on_line)) or f"{path.name}:{line}"


@lru_cache(maxsize=64)
def _buffers(code: str) -> list[_Declared]:
    """Each statement, or part of a declaration, that sets up a buffer."""
    found = []
    for match in re.finditer(
        r"""\bInitBuf(?:fer|Pool)\s*\(
        |\bLocalTensor\s*<[^;(){}]*>\s*(\w+)\s*[({]
        |\b(\w+(?:\[\w+\])?)\s*=\s*(?:[\w:]*LocalTensor\s*<[^;(){}]*>|\w+\s*\.\s*(?:template\s+)?Alloc\s*<[^;()]*>)\s*[({]""",
        code,
        re.VERBOSE,
    ):
        end = closing(code, match.end() - 1)
        name = match[1] or match[2] or "".join(split_commas(code[match.end() : end])[:1])
        found.append(_declared(code, match.start(), end, name.removeprefix("this->")))
        while match[1] and (following := _NEXT_DECLARATOR.match(code, end + 1)):
            end = closing(code, following.end() - 1)
            found.append(_declared(code, following.start(1), end, following[1]))
    arrays = re.finditer(r"\b__ubuf__\b[^;(){}*&=\[]*?(\w+)\s*(?:\[[^;]*\]\s*)?;", code)
    found += [_Declared(array.start(), array.end() - 1, array[1], "UB") for array in arrays]
    return found


def _declared(code: str, start: int, end: int, name: str) -> _Declared:
    position = _POSITION.search(code, start, end)
    return _Declared(start, end, name, _MEMORIES.get(position[1]) if position else None)
