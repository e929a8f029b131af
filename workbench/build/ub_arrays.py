"""Giving `__ubuf__` arrays their place in UB, where all the threads of a block share them.

In the source each becomes a static variable with a mark. In clang's LLVM code, its address then comes from the engine.
"""

import re
from functools import lru_cache

from workbench.source.text import scan

FUNCTION = re.compile(r"^(define .*\{\n(?:[\w.]+:.*\n)?)((?s:.*?))^\}\n", re.MULTILINE)
"""Its head, with any label of its first block, and its body."""
GLOBAL = r'@(?:[\w.$-]+|"[^"]*")'

_DECLARATION = re.compile(
    r"""(?:\A|(?<=[;{}]))\s*(?P<storage>(?:static|extern)\b|)
    (?P<rest>(?:\s|\b(?:volatile|const)\b|\b__align__\s*\([^()]*\)|\b__attribute__\s*\(\([^;]*?\)\))*
        \b(?:__ubuf__|__local_mem__)\b(?:[\w\s:,<>]|\[[^;\]]*\]|\b__\w+\s*\([^;]*?\)+)+);""",
    re.VERBOSE,
)
_MARK = re.compile(rf"\{{ ptr ({GLOBAL}), ptr ({GLOBAL}), ptr ({GLOBAL}), i32 (\d+), ptr (\S+) \}}")
_ANNOTATIONS = re.compile(r"^@llvm\.global\.annotations = .*\n", re.MULTILINE)
_CONSTANT = re.compile(
    r"\b(getelementptr[a-z ]*|ptrtoint|inttoptr|trunc|(?:add|sub|xor)[a-z ]*) \(([^()]*%wb\.at[^()]*)\)"
)
_MOST_DYNAMIC_ELEMENTS = 256 << 10


@lru_cache(maxsize=512)
def marked(data: bytes) -> bytes:
    """A source file. No line moves."""
    if b"__ubuf__" not in data and b"__local_mem__" not in data:
        return data
    text = scan(data)
    raw = text.raw
    for found in reversed(list(_DECLARATION.finditer(text.code))):
        rest, is_dynamic = raw[slice(*found.span("rest"))], found["storage"] == "extern"
        if is_dynamic:
            rest = re.sub(r"\[\s*\]", f"[{_MOST_DYNAMIC_ELEMENTS}]", rest)
        mark = f"WB_IN_UB({'dynamic' if is_dynamic else 'static'}) "
        raw = raw[: found.start("storage")] + mark + rest + raw[found.end("rest") :]
    return raw.encode("latin-1")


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
