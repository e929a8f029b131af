"""Replacing the values of constants, and no other byte, and having the build prove each."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from workbench.errors import WorkbenchError, unknown_name
from workbench.source.constants import ASSIGNMENT, Constant, constants_in, find_constants
from workbench.source.device import with_aliases
from workbench.source.outline import macros
from workbench.source.reading import Reading
from workbench.source.structs import numpy_dtype
from workbench.source.text import NAME, Span, scan, split_commas, trim
from workbench.source.tree import SourceTree
from workbench.toolchain.cache import key_of
from workbench.toolchain.copies import after

NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?|true|false")
_LITERAL = re.compile(r"(?<![\w.])(?:0[xb][\da-f']+|(?=\.?\d)[\d']*(\.[\d']*)?(e[-+]?\d+)?)([ulf]*)(?![\w.])", re.I)
# The types of literals, from the one that gives way in arithmetic to the one that prevails.
_TYPES = {
    "": "int",
    "u": "unsigned",
    "l": "long",
    "ul": "unsigned long",
    "ll": "long long",
    "ull": "unsigned long long",
    ".f": "float",
    ".": "double",
}
_ENUMERATOR = ("enum", "enum class")
_HOLDS = """#line 1 "the proofs of constants"
#ifndef WB_HOLDS
#define WB_HOLDS
template <class Held, class V, class T = __remove_cvref(Held)> constexpr bool wb_holds(const V& value) {
    if constexpr (!__is_arithmetic(V)) return true;
    else if constexpr (__is_integral(T)) return static_cast<long double>(T(value)) == static_cast<long double>(value);
    else if constexpr (__is_floating_point(T) || (sizeof(T) == 2 && __is_convertible(T, float)))
        return !__builtin_isinf(1.0 * T(value)) && (1.0 * T(value) == 0) == (value == 0);
    else return true;
}
#endif
"""


def literal(name: str, value: object) -> str:
    """A Python value as one line of C++."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return str(value).lower() if isinstance(value, bool) else repr(value + 0)
    if not isinstance(value, str):
        raise WorkbenchError(f"{name} must be a finite number, a bool or C++ text, not {value!r}.")
    text = scan((value := value.strip().removesuffix(";")).encode())
    unbalanced = any(text.masked.count(left) != text.masked.count(right) for left, right in ("()", "{}", "[]"))
    if not value or unbalanced or text.comments or re.search(r"[\r\n]", value) or re.search(r"[;#\\]", text.masked):
        raise WorkbenchError(f"{name} must be one C++ expression or type, on one line with no comment, not {value!r}.")
    return value


def named(known: list[Constant], name: str) -> list[Constant]:
    """The definitions that a name can mean. It may be qualified, as in `Kernel::TILE` or `::TILE`."""
    matches = [one for one in known if name.endswith(one.name) and f"::::{one.qualified_name}".endswith(f"::{name}")]
    marked = [one for one in matches if one.kind == "tunable"]
    return marked or [one for one in matches if one.type != "enum class"] or matches


def require_one(reading: Reading, written: SourceTree, name: str, may_be_dead: bool = False) -> str:
    """The compiler must see just one definition of the name, or with `may_be_dead` none, which the result explains.

    `written` also has whatever `reading` leaves out.
    """
    known, expanded, main = find_constants(written), reading.expanded, written.main
    if not (matches := named(known, name)):
        raise unknown_name(f"constant of {main.name}", name, (one.name for one in known))
    compiled = {(one.file, one.line) for one in named(find_constants(reading.tree), name)}
    live = compiled.intersection(expanded.places)
    rivals = [(one, one.file, one.line) for one in matches if (one.file, one.line) not in compiled - live]
    for one in named(constants_in(main, expanded.text), name) if matches[0].kind != "tunable" else ():
        file, line = expanded.places[one.line - 1]  # A macro may have made one that cannot be edited.
        rivals += [(one, file, line)] if file in written.files and (file, line) not in live else []
    places = ", ".join(f"::{one.qualified_name} at {file.name}:{line}" for one, file, line in rivals)
    if len(rivals) > 1:
        raise WorkbenchError(
            f"The constant {name!r} is ambiguous: {places}. "
            "Give its qualified name, or end the line that you mean with `// tunable: a_new_name`."
        )
    if live or "error: " in expanded.errors:
        return ""
    why = "in a branch of #if that is not compiled" if compiled else "host code, which is left out"
    note = f"Setting {name} would change nothing: {matches[0].file.name}:{matches[0].line} is {why}."
    if not may_be_dead:
        raise WorkbenchError(note)
    return note


def is_for_elsewhere(reading: Reading, name: str) -> bool:
    """Whether the live code has no use for the name, and the host or a launch on another chip, type or key may have."""
    tree = reading.tree
    varies = any(re.search("^__(CCE_AICORE|NPU_ARCH)__$|DTYPE_|^TILING_KEY_", word) for word in tree.tested_words)
    is_used = re.search(rf"\b{re.escape(name.rpartition('::')[2].partition('[')[0])}\b", reading.expanded.text.masked)
    return not is_used and (varies or not named(find_constants(tree), name))


def override(tree: SourceTree, constants: Mapping[str, object] | None, with_proofs: bool = False) -> SourceTree:
    """The tree with new values, in every branch of #if. `require_one` says whether a name is fit to be set.

    `with_proofs` adds code, for clang, that fails the build unless each constant keeps its type and holds its value.
    """
    known, files, head, tail = find_constants(tree) if constants else [], dict(tree.files), _HOLDS, "\n\n"
    edits: list[tuple[Constant, Span, str, str]] = []
    for name, value in ((str(name), literal(name, value)) for name, value in (constants or {}).items()):
        if not (matches := named(known, name)):
            raise unknown_name(f"constant of {tree.main.name}", name, (one.name for one in known))
        for one, (span, new, claim) in zip(matches, _edits(tree, known, matches, value), strict=True):
            for other, (start, end), other_name, _ in edits:
                if other.file == one.file and start <= span[1] and span[0] <= end:
                    raise WorkbenchError(f"{other_name} and {name} both set {one.file.name}:{one.line}. Give only one.")
            if with_proofs and claim:
                message = json.dumps(
                    f"the type of {name} ({one.file.name}:{one.line}) cannot hold {value}", ensure_ascii=False
                )
                tag = f"wb_proof_{key_of(message, str(span))}"
                head += f"#ifndef {tag}\n#define {tag} {tag}\n"
                head += f"template <bool holds> struct {tag} {{ static_assert(holds, {message}); }};\n#endif\n"
                proof = f"void(sizeof({tag}<({claim})>))"
                if one.type in _ENUMERATOR:
                    new += f", {tag}_again = ({proof}, {one.variable})"
                elif one.type or "static_cast" in new or claim == "false":
                    new = f"({proof}, {new})"
                elif len(matches) == 1:  # A macro that is a literal has to stay one, for #if.
                    tail += f"#ifdef {one.variable}\nstatic_assert(({proof}, true));\n#endif\n"
            if with_proofs or claim != "false":
                edits.append((one, span, name, new))
    for one, (start, end), _, new in sorted(edits, key=lambda edit: edit[1], reverse=True):
        line_ends = b"".join(re.findall(rb"\\?\r?\n", files[one.file][start:end]))
        files[one.file] = files[one.file][:start] + new.encode() + line_ends + files[one.file][end:]
    if with_proofs and edits:
        files[tree.main] = after(head.encode(errors="replace"), tree.main, files[tree.main]) + tail.encode()
    return replace(tree, files=files)


def _edits(tree: SourceTree, known: list[Constant], matches: list[Constant], value: str) -> list[tuple[Span, str, str]]:
    """A branch of #if whose type cannot hold the value keeps its own, and fails its proof if it is the live one."""
    edits, refusals = [], []
    for one in matches:
        try:
            edits.append(_edit(tree, known, one, value))
        except WorkbenchError as refusal:
            refusals.append(refusal)
            edits.append((one.span, one.value, "false"))
    if len(refusals) == len(matches):
        raise refusals[0]
    return edits


def _edit(tree: SourceTree, known: list[Constant], one: Constant, value: str) -> tuple[Span, str, str]:
    """What to replace, with what, and the C++ condition that the result has to meet."""
    code, (start, end), is_number = scan(tree.files[one.file]).masked, one.span, bool(NUMBER.fullmatch(value))
    if one.kind == "tunable" and ASSIGNMENT.search(scan(value.encode()).masked):  # msKL: a value may be the statement
        return trim(code, max(code.rfind(edge, 0, start) for edge in ";{}\n") + 1, end), value, ""
    if one.type in _ENUMERATOR:
        return one.span, _number(one, value, "") if is_number else value, f"1.0L * {one.variable} == ({value})"
    if not one.type or "auto" in NAME.findall(one.type):
        aliases = with_aliases([one.variable], [macro for _, text in tree.texts() for macro in macros(text)])
        is_tested = not one.type and not aliases.isdisjoint(tree.tested_words)
        return one.span, *_in_the_old_type(one, value, known, is_tested)
    # A parameter or a variable template cannot be named in its own value.
    is_parameter = one.kind == "tunable" and one.type != "?" and code[end:].lstrip()[:1] != ";"
    is_template = re.search(r"\btemplate\s*<[^;{}]*$", code[max(0, start - 400) : start - 1])
    holds = f"wb_holds<{one.type if is_parameter or is_template else f'decltype({one.variable})'}>({value})"
    if not is_number:
        is_type = not {"using", "typename", "class", "namespace"}.isdisjoint(NAME.findall(one.type)[-1:])
        is_value = not is_type and len(split_commas(value)) == 1 and value[0] != "{"
        return one.span, value, _if_constant(value, holds) * is_value
    # The old suffix stays where it cannot change the value.
    suffix = "".join(re.findall(r"^\(?-?[\d.]*[.e][-+\de]*([fF])\)?$", one.value)) if one.type == "float" else ""
    if value.isdecimal() and one.type not in ("float", "double"):
        suffix = "".join(re.findall(r"(?i)^\(?(?:0x[\da-f]+|\d+)([ul]+)\)?$", one.value))
    return one.span, _number(one, value, suffix, one.type), holds


def _if_constant(value: str, claim: str) -> str:
    return f"__builtin_constant_p({value}) ? {claim} : true"


def _in_the_old_type(one: Constant, value: str, known: list[Constant], is_tested: bool) -> tuple[str, str]:
    """For a macro, an `auto` or a marked value, whose type is that of what is written. #if takes no cast."""
    old, rank = re.sub(r"^\(([^()]*)\)$", r"\1", one.value), _literal_type(known, one.value)
    is_statement = one.kind == "tunable" and re.search(r"[;=]|^return\b", old)
    if not NUMBER.fullmatch(value):
        is_sum = re.search(r"(?<![\d.][eE])(?:[-+*/%|&^?]|<<|>>)\s*[\w(]", scan(value.encode()).masked)
        new, new_rank = f"({value})" if is_sum and not one.type else value, _literal_type(known, value)
        # Unless one of the two is known to be a number, they may be types, or values whose type is the choice.
        is_number = rank is not None or new_rank is not None or re.match(r"\(?static_cast<", old)
        is_same_type = rank is not None and rank == new_rank
        if is_statement or not is_number or is_same_type or len(split_commas(f"{old},{value}")) > 2:
            return new, ""
        if is_tested:
            new = f"(0{rank} + {new})" if rank else new
            return new, f"__is_same(__decay(decltype({new})), __decay(decltype({old})))"
        of = f"decltype({old})" if rank is None else _TYPES[_sorted(rank)]
        return f"static_cast<{of}>({value})", _if_constant(value, f"wb_holds<{of}>({value})")
    if is_statement:
        raise WorkbenchError(f"{one.name} marks a whole statement ({one.file.name}:{one.line}), so it takes no number.")
    if old in ("true", "false"):
        new = str(_number(one, value, "", "bool") in ("1", "true")).lower()
    elif rank is not None or is_tested:
        number = {"true": "1", "false": "0"}.get(value, value)
        new = _number(one, number, (rank or "").lstrip("."), _TYPES[_sorted(rank or "")])
    else:
        new = f"static_cast<decltype({old})>({value})"
    seen = one.variable if not one.type and "decltype" not in new else new
    claim = f"__is_same(__decay(decltype({seen})), __decay(decltype({old}))) && wb_holds<decltype({old})>({value})"
    return f"({new})" if new[0] == "-" and not one.type else new, claim


def _number(one: Constant, value: str, suffix: str, of: str = "") -> str:
    """A literal with that suffix. A built-in type that cannot hold it is refused here, with no need for a build."""
    if value[0] in "tf":
        return value
    dtype, number = numpy_dtype(of), float(value) if re.search("[.e]", value) else int(value)
    if dtype is not None and dtype.kind in "iub":
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if not low <= number <= high or number != int(number):
            raise WorkbenchError(f"{one.name} is a {of} ({one.file.name}:{one.line}) and cannot hold {value}.")
    if of in ("float", "double"):
        if (
            of == "float" and number and not 2.0**-150 < abs(number) < 2.0**128 - 2.0**103
        ):  # It rounds to 0 or infinity.
            raise WorkbenchError(f"{one.name} is a float ({one.file.name}:{one.line}) and cannot hold {value}.")
        return value + ".0" * isinstance(number, int) + suffix
    return f"{int(number)}{suffix}" if number % 1 == 0 and abs(number) < 1 << 64 else value


def _literal_type(known: list[Constant], value: str) -> str | None:
    """For arithmetic on literals and on macros of them, the suffix that gives its type. A point marks a real number."""
    bodies = {one.name: one.value for one in known if one.kind == "define"}
    for _ in range(4):
        value = NAME.sub(lambda word: bodies.get(word[0], word[0]), value[:999])
    ranks = [_rank(one) for one in _LITERAL.finditer(re.sub(r"(<<|>>)\s*\w+", "", value))]
    is_plain = not re.search(r"[^-+*/%|&^~()\s]", _LITERAL.sub("", re.sub("<<|>>", "", value)))
    if not is_plain or not _TYPES.keys() >= set(map(_sorted, ranks)):
        return None
    return max(ranks, key=lambda rank: list(_TYPES).index(_sorted(rank)), default=None)


def _rank(literal: re.Match[str]) -> str:
    """A whole number that is too large for `int` has a wider type without saying so."""
    digits, suffix = literal[0].removesuffix(literal[3]).replace("'", ""), literal[3]
    if literal[1] or literal[2] or "l" in suffix.lower():
        return "." * bool(literal[1] or literal[2]) + suffix
    bits = int(digits, 8 if re.match(r"0[0-7]+$", digits) else 10 if digits.isdecimal() else 0).bit_length()
    suffix = suffix or "U" * (bits in (32, 64) and digits[0] == "0")
    return suffix + "L" * (bits > 31 + bool(suffix))


def _sorted(suffix: str) -> str:
    return "".join(sorted(suffix.lower(), key=".ulf".index))
