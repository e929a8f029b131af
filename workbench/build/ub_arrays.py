"""Giving `__ubuf__` arrays their place in UB, where all the threads of a block share them.

In the source each becomes a static variable with a mark. In clang's LLVM code, its address then comes from the engine.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from workbench.source import SourceTree
from workbench.source.device import with_aliases
from workbench.source.outline import macros
from workbench.source.text import blank, closing, scan

FUNCTION = re.compile(r"^(define .*\{\n(?:[\w.]+:.*\n)?)((?s:.*?))^\}\n", re.MULTILINE)
"""Its head, with any label of its first block, and its body."""
GLOBAL = r'@(?:[\w.$-]+|"[^"]*")'

_QUALIFIERS = frozenset({"__ubuf__", "__local_mem__"})
# A statement that declares no pointer, reference or function, once its attributes and array sizes are blanked.
_VARIABLES = re.compile(r"(?![^;]*\b(?:typedef|using|return)\b)[\w\s\\:,<>\[\]]*(?:(?<=\])\s*(?P<value>[={])|;)")
_IGNORED = re.compile(r"\b(?:alignas|__align__|__attribute__)\s*\(|\[")
_MARK = re.compile(rf"\{{ ptr ({GLOBAL}), ptr ({GLOBAL}), ptr ({GLOBAL}), i32 (\d+), ptr (\S+) \}}")
_ANNOTATIONS = re.compile(r"^@llvm\.global\.annotations = .*\n", re.MULTILINE)
_CONSTANT = re.compile(
    r"\b(getelementptr[a-z ]*|ptrtoint|inttoptr|trunc|(?:add|sub|xor)[a-z ]*) \(([^()]*%wb\.at[^()]*)\)"
)
_MOST_DYNAMIC_ELEMENTS = 256 << 10


def with_marks(tree: SourceTree) -> SourceTree:
    """A source may have a macro of its own for the qualifier."""
    defined = [one for _, text in tree.texts() for one in macros(text) if re.fullmatch(r"[\w\s]+", one.body)]
    words = frozenset(with_aliases(_QUALIFIERS, [one for one in defined if one.parameters is None]))
    return replace(tree, files={path: marked(data, words) for path, data in tree.files.items()})


@lru_cache(maxsize=512)
def marked(data: bytes, words: frozenset[str] = _QUALIFIERS) -> bytes:
    """No line moves."""
    if not any(word.encode() in data for word in words):
        return data
    text, qualifier = scan(data), re.compile(rf"\b(?:{'|'.join(words)})\b")
    stretches = [(text.code, 0, len(text.code)), *((text.masked, one.start, one.end) for one in macros(text))]
    edits = {
        edit
        for code, start, end in stretches
        for word in qualifier.finditer(code, start, end)
        for edit in _edits(
            code, max(start, *(code.rfind(edge, 0, word.start()) + 1 for edge in ";{}")), word.start(), end
        )
    }
    raw = text.raw
    for start, end, new in sorted(edits, reverse=True):
        raw = raw[:start] + new + raw[end:]
    return raw.encode("latin-1")


def _edits(code: str, start: int, qualifier: int, limit: int) -> Iterator[tuple[int, int, str]]:
    """For the statement that starts at `start`."""
    whole = code[start : code.find(";", qualifier, limit) + 1]
    inner = [
        (one.start() if one[0] != "[" else one.end(), closing(whole, one.end() - 1) + (one[0] != "["))
        for one in _IGNORED.finditer(whole)
    ]
    if not (declared := _VARIABLES.match(blank(whole, inner))) or start + declared.end() < qualifier:
        return
    if declared["value"]:  # Each thread would have its own.
        yield start, start, ' static_assert(false, "an array in UB cannot have an initial value"); '
        return
    is_dynamic = bool(re.search(r"\bextern\b", whole))
    yield qualifier, qualifier, f"WB_IN_UB({'dynamic' if is_dynamic else 'static'}) "
    for word in re.finditer(r"\b(?:static|extern)\b|\[\s*\]", whole):
        yield start + word.start(), start + word.end(), f"[{_MOST_DYNAMIC_ELEMENTS}]" if word[0][0] == "[" else ""


def annotations(code: str) -> list[tuple[str, str, str, str, str]]:
    """For each: the global, the text, the global with the file's name, the line, and the arguments' definition."""
    listed = _ANNOTATIONS.search(code)

    def definition(name: str) -> str:
        found = re.search(rf"(?m)^{re.escape(name)} = (.*)", code)
        return found[1] if found else ""

    return [
        (name, "".join(re.findall(r'c"(\w*)', definition(text))), file, line, definition(arguments))
        for name, text, file, line, arguments in _MARK.findall(listed[0] if listed else "")
    ]


def without_annotations(code: str) -> str:
    return _ANNOTATIONS.sub("", code)


def in_ub(code: str) -> str:
    arrays = [one for one in annotations(code) if one[1].startswith("wb_ub_")]
    for number, (name, kind, file, line, _) in enumerate(arrays):
        (type_,) = re.findall(
            rf"(?m)^{re.escape(name)} = .*?\bglobal (.*?) (?:zeroinitializer|undef|[-+\de.]+|null),", code
        )
        size = "0" if kind == "wb_ub_dynamic" else f"ptrtoint (ptr getelementptr ({type_}, ptr null, i32 1) to i64)"
        # Its file's name is in a section that is not emitted, so it is defined again.
        (text,) = re.findall(rf'(?m)^{re.escape(file)} = .*?(constant .*\\00")', code)
        call = f"call ptr @wb_ub_array(ptr @wb.array.{number}, i64 {size}, ptr @wb.array.{number}, i32 {line})"
        code = found_by(code, name, call) + f"@wb.array.{number} = private {text}\n"
    return code + "declare ptr @wb_ub_array(ptr, i64, ptr, i32)\n" * bool(arrays)


def found_by(code: str, name: str, instruction: str) -> str:
    """Each function that uses a global first runs an instruction, whose result stands for its address."""
    use = re.compile(rf"{re.escape(name)}(?![\w.$-])")

    def in_function(function: re.Match[str]) -> str:
        head, body = function.groups()
        if not use.search(body):
            return function[0]
        prefix, first = f"%wb.at.{len(body)}", [instruction]

        def hoisted(constant: re.Match[str]) -> str:
            operation, operands = constant.groups()
            if operation.startswith(("add", "sub", "xor")):
                operands = re.sub(r", i\d+ ", ", ", operands)
            first.append(f"{operation} {operands}")
            return f"{prefix}.{len(first) - 1}"

        body = use.sub(f"{prefix}.0", body)
        while _CONSTANT.search(body):
            body = _CONSTANT.sub(hoisted, body)
        return head + "".join(f"  {prefix}.{number} = {one}\n" for number, one in enumerate(first)) + body + "}\n"

    return FUNCTION.sub(in_function, code)
