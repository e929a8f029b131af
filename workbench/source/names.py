"""Names from the source, for messages: a buffer's, and those of calls that the workbench does not run."""

import os
import re
from functools import lru_cache
from pathlib import Path

from workbench.source.outline import declarations
from workbench.source.text import closing, scan, split_commas
from workbench.source.tree import SourceTree

_REFUSED = re.compile(
    r"""\b(?:MatmulTypeWithScale|(?:MatmulWithScale|Split[MN]Matmul)Policy|GetSpecialBasicConfig|GetOffsetC|GetBatchC
    |TSCM(?=\s*<)|SetAntiQuant\w+|SetTensorScale[AB]|Conv[23]D\w*(?=\s*[<(])|Gemm(?=\s*[<(])
    |MmadMx|FixpipeParams(?:C310|Arch3510)?|LoadData(?:WithStride|2DParamsV2|2DMxParams|3DParamsV1|Unzip)
    |LoadImageToLocal|Dn2NzParams|Hccl|__cbuf__|__c[abc]__)\b""",
    re.VERBOSE,
)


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
def buffer_name(tree: SourceTree, file: str | os.PathLike[str], line: int, nth: int | None = None) -> str:
    """What the statement at a line calls the buffer that it sets up; failing that, the place.

    Where a line sets up several, `nth` counts those that it has set up before. Without it, all are named.
    """
    path = Path(os.path.normpath(file))
    text = scan(tree.files.get(path, b""))
    code = text.masked
    on_line = [name for start, end, name in _buffers(code) if text.line(start) <= line <= text.line(end)]
    if on_line and nth is not None:
        return on_line[nth % len(on_line)]
    return " / ".join(dict.fromkeys(on_line)) or f"{path.name}:{line}"


@lru_cache(maxsize=64)
def _buffers(code: str) -> list[tuple[int, int, str]]:
    """Each statement that sets up a buffer: where it starts and ends, and the buffer's name."""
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
        found.append((match.start(), end, name.removeprefix("this->")))
    arrays = re.finditer(r"\b__ubuf__\b[^;(){}*&=\[]*?(\w+)\s*(?:\[[^;]*\]\s*)?;", code)
    found += [(array.start(), array.end() - 1, array[1]) for array in arrays]
    return found
