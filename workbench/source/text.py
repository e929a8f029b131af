"""One file, separated into code, comments and directives.

Bytes are read as Latin-1, so an offset in the text is an offset in the file whatever the comments' encoding.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

Span = tuple[int, int]

NAME = re.compile(r"\b[A-Za-z_]\w*", re.ASCII)
# The second byte of a GBK character can be a backslash, which must not join a comment to the next line.
_NOT_CODE = re.compile(
    r"""(?P<comment>\A\xef\xbb\xbf|//(?:(?<![\x81-\xfe])\\\r?\n|[^\n])*|/\*.*?(?:\*/|\Z))
      | \b\d[\w.]*(?:'\w+)+
      | (?P<string>\b(?:u8|[uUL])?R"(?P<tag>[^\s(]{0,16})\(.*?\)(?P=tag)"|"(?:\\\r\n|\\.|[^"\\\n])*"|"[^\n]*?\\"
          |'(?:\\[^\n]|[^'\\\n]){1,8}')""",
    re.DOTALL | re.VERBOSE | re.ASCII,
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\[ \t]*\r?\n|[^\n])*)", re.MULTILINE)
_BRACKET = re.compile(r"[(){}\[\]]")


@dataclass(frozen=True)
class Directive:
    word: str
    start: int
    argument_start: int
    end: int


@dataclass(frozen=True, eq=False)
class Text:
    """Views of a file, all of the file's length."""

    raw: str
    uncommented: str
    masked: str  # strings blanked too
    code: str  # directives and `#if 0` blocks blanked too
    directives: tuple[Directive, ...]  # those outside `#if 0`
    comments: tuple[Span, ...]
    _newlines: list[int]

    def line(self, offset: int) -> int:
        return bisect_right(self._newlines, offset - 1) + 1


@lru_cache(maxsize=512)
def scan(data: bytes) -> Text:
    raw = data.decode("latin-1")
    matches = list(_NOT_CODE.finditer(raw))
    comments = tuple(match.span() for match in matches if match["comment"])
    uncommented = blank(raw, comments)
    masked = blank(uncommented, ((match.start() + 1, match.end() - 1) for match in matches if match["string"]))
    directives = [Directive(m[1], m.start(), m.start(2), m.end()) for m in _DIRECTIVE.finditer(masked)]
    code = blank(masked, ((directive.start, directive.end) for directive in directives))
    dead = _ignored_branches(directives, masked, code)
    alive = blank(masked, dead)
    live = tuple(directive for directive in directives if "#" in alive[directive.start : directive.argument_start])
    newlines = [match.start() for match in re.finditer("\n", raw)]
    return Text(raw, uncommented, masked, blank(code, dead), live, comments, newlines)


def code_lines(data: bytes) -> list[str]:
    """Each line of a file, without its comments and the spaces around it."""
    lines = scan(data).uncommented.encode("latin-1").splitlines()
    return [line.decode(errors="replace").strip() for line in lines]


def _ignored_branches(directives: list[Directive], masked: str, code: str) -> list[Span]:
    """Those that a literal switches off, and the alternatives to one that leaves a bracket open for them all."""
    dead: list[Span] = []
    stack: list[list[Directive]] = []
    for directive in directives:
        if directive.word in ("if", "ifdef", "ifndef"):
            stack.append([directive])
        elif directive.word in ("elif", "else") and stack:
            stack[-1].append(directive)
        elif directive.word == "endif" and stack:
            heads = stack.pop()
            for head, following in zip(heads, [*heads[1:], directive], strict=True):
                condition = masked[head.argument_start : head.end].strip()
                body = code[head.end : following.start]
                if condition == "0":
                    dead.append((head.end, following.start))
                elif condition == "1" or sum(map(body.count, "({")) != sum(map(body.count, ")}")):
                    dead.append((following.start, directive.start))
                    break
    return dead


def blank(text: str, spans: Iterable[Span]) -> str:
    """Spaces in place of the spans, keeping line ends."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        start = max(start, position)
        if end > start:
            pieces += [text[position:start], re.sub(r"[^\r\n]+", lambda run: " " * len(run[0]), text[start:end])]
            position = end
    return "".join([*pieces, text[position:]])


def squeeze(text: str) -> str:
    """On one line, with single spaces."""
    return " ".join(re.sub(r"\\\s*\n", " ", text).split())


def trim(code: str, start: int, end: int) -> Span:
    """The span without its surrounding space."""
    piece = code[start:end]
    start += len(piece) - len(piece.lstrip(" \t\r\n\\"))
    return start, start + len(piece.strip(" \t\r\n\\"))


def closing(code: str, opening: int) -> int:
    """The offset of the bracket that closes the one at `opening`, or the end of the code."""
    depth = 0
    for match in _BRACKET.finditer(code, opening):
        depth += 1 if match[0] in "({[" else -1
        if depth == 0:
            return match.start()
    return len(code)


def split_commas(code: str) -> list[str]:
    """The items of a parameter or argument list. Commas inside any brackets, angled too, do not separate."""
    items, depth, start = [], 0, 0
    for match in re.finditer(r"->|<<|[<>]=|[<>(){}\[\],]", code):
        depth += (match[0] in "<({[") - (match[0] in ">)}]")
        if match[0] == "," and depth <= 0:
            items.append(code[start : match.start()])
            start = match.end()
    return [squeeze(item) for item in [*items, code[start:]] if item.strip()]


def items(code: str, opening: int) -> list[str]:
    """The items of the list whose bracket is at `opening`."""
    return split_commas(code[opening + 1 : closing(code, opening)])


def calls(code: str, name: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each call of a name that matches the pattern, and its arguments."""
    return ((call, items(code, call.end() - 1)) for call in re.finditer(rf"\b{name}\s*\(", code))
