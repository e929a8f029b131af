"""Source lines and other code, for showing."""

from dataclasses import dataclass
from pathlib import Path

import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

CONTEXT_LINES = 2


@dataclass(frozen=True)
class Line:
    number: int
    code: Markup
    marked: bool


def line_text(file: str, line: int) -> str:
    return "".join(_lines(file)[line - 1 : line]) if line > 0 else ""


def excerpt(file: str, line: int) -> list[Line]:
    """A line between its neighbours, or nothing if the file no longer has it."""
    lines = _lines(file)
    if not 0 < line <= len(lines):
        return []
    numbers = range(max(1, line - CONTEXT_LINES), min(len(lines), line + CONTEXT_LINES) + 1)
    return [Line(number, highlighted(lines[number - 1], "cpp").rstrip(), number == line) for number in numbers]


def highlighted(code: str, language: str) -> Markup:
    """Escaped, with Pygments' classes on its tokens."""
    return Markup(pygments.highlight(code, get_lexer_by_name(language, stripnl=False), HtmlFormatter(nowrap=True)))


def highlighted_lines(file: str) -> list[Markup]:
    """Pygments closes its spans at the end of each line."""
    text = "\n".join(_lines(file))
    return [Markup(line) for line in highlighted(text, "cpp").split("\n")[:-1]] if text else []


def diff_lines(patch: str) -> list[tuple[str, str]]:
    """Each line with its part: `about`, `file`, `hunk`, `added`, `removed` or `same`."""
    lines, part = [], "about"
    for line in patch.removesuffix("\n").split("\n"):
        if line.startswith("diff --git "):
            part = "file"
        elif part != "about" and line.startswith("@@"):
            part = "hunk"
        elif part not in ("about", "file"):
            part = {"+": "added", "-": "removed"}.get(line[:1], "same")
        lines.append((part, line.removesuffix("\r")))
    return lines


def _lines(file: str) -> list[str]:
    try:
        return Path(file).read_text(encoding="utf-8-sig", errors="replace").split("\n")
    except OSError:
        return []
