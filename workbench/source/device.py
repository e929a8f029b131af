"""The device's half of a source that also holds host code."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from workbench.source.outline import Declaration, Macro, declarations, macros, parse
from workbench.source.text import NAME, Span, Text, blank, closing, scan
from workbench.source.tree import SourceTree, includes

DEVICE_WORDS = {"__aicore__", "__global__", "__simd_vf__", "__simd_callee__", "__simt_vf__", "__simt_callee__"}
_HOST_CODE = re.compile(
    r"""<<<|\bacl(?:rt|nn|prof|[A-Z])\w*|\bACL_[A-Z]\w*|\bOpDef\b|\bFILE\b
    |\b(?:PYBIND11_MODULE|TORCH_LIBRARY\w*|OP_ADD|IMPL_OP\w*|REG_OP|REG_AUTO_MAPPING_OP|REGISTER_CUSTOM_OP|ICPU_\w+)\b
    |\b(?:gert|ge|fe|at|torch|c10|c10_npu|at_npu|py|pybind11|platform_ascendc|matmul_tiling)\s*::
    |\bop\s*::\s*(?:fp16_t|bfloat16)\b
    |\b(?:using\s+namespace|namespace\s+\w+\s*=)\s*(?:gert|ge|at|torch|c10|pybind11|platform_ascendc|matmul_tiling)\b
    |\bstd\s*::\s*(?:vector|string|map|unordered_map|set|function|\w*stream|cout|cerr|endl|\w+_ptr|mt19937\w*|mutex
        |chrono|filesystem|\w+_error|exception)\b""",
    re.VERBOSE,
)
_HOST_HEADER = re.compile(
    r"""(?:acl|aclnn|register|graph(?!/c_types)|exe_graph|platform|runtime|torch|torch_npu|ATen|c10|pybind11
    |opdev|sys|tiling/platform)/.*
    |(?:.*/)?(?:data_utils|cpu_debug_launch|tikicpulib|acl|aclrtlaunch_\w+|aclnn_\w+|tiling_api|platform_ascendc)\.h
    |(?:Python|unistd|fcntl|dlfcn|libgen|securec)\.h""",
    re.VERBOSE,
)
# Standard headers that are slow to compile, each with the names that show that device code needs it after all.
_STANDARD_HEADERS = {
    **{name: name for name in ("chrono", "filesystem", "map", "string", "thread", "unordered_map", "vector")},
    "fstream": "ifstream ofstream fstream",
    "random": "mt19937",
    "iomanip": "setw setprecision",
    "iostream": "cout cerr",
    "sstream": "stringstream ostringstream",
    "stdexcept": "runtime_error",
}
# These declare too many names to list, so they stay for any name that is not known to come from elsewhere.
_GENERAL_HEADERS = ("algorithm", "functional", "iterator", "memory", "numeric")
_FROM_ELSEWHERE = re.compile(
    r"is_(?!sorted|perm|heap|part)\w+|\w+_t|conditional|enable_if|numeric_limits|c(out|err)|endl"
)


@lru_cache(maxsize=256)
def device_only(tree: SourceTree) -> SourceTree:
    """The tree with spaces in place of host code, host-only includes and the byte-order mark."""
    everything, defined = _outline(tree)
    kept = _device_declarations(everything, defined)
    if (hollowed := _with_hollow_host_classes(tree, kept, defined)) != tree:
        return device_only(hollowed)
    code = "\n".join([declaration.code for declaration in kept] + [macro.body for macro in defined])
    standard_names = set(re.findall(r"\w+" if re.search(r"\bnamespace\s+std\b", code) else r"\bstd\s*::\s*(\w+)", code))
    local_names = {file.name for file in tree.files}

    def is_host_header(header: str) -> bool:
        if header in _GENERAL_HEADERS:
            return all(map(_FROM_ELSEWHERE.fullmatch, standard_names))
        if header in _STANDARD_HEADERS:
            return standard_names.isdisjoint(_STANDARD_HEADERS[header].split())
        return bool(_HOST_HEADER.fullmatch(header)) and header.rpartition("/")[2] not in local_names

    return _without(tree, set(everything) - kept, is_host_header)


@lru_cache(maxsize=256)
def without_other_entries(tree: SourceTree, file: Path, line: int, names: tuple[str, ...]) -> SourceTree:
    """Blanks every entry but the one at this line, and the device code that only those reach. `names` are kept.

    Each entry has its own tiling struct and DTYPE_ macros, and a launch defines only those of its own.
    """
    everything, defined = _outline(tree)
    markers, device_words = with_aliases({"__global__"}, defined), with_aliases(DEVICE_WORDS, defined)
    text = scan(tree.files.get(file, b""))
    chosen = {one.name for one in declarations(text) if text.line(one.start) <= line <= text.line(one.end)}
    others = {one for one in everything if one.words & markers and one.name not in chosen}
    if not others:
        return tree
    is_traceable = not any("##" in macro.body for macro in defined)
    theirs = _reach(others, everything, defined) if is_traceable else others
    roots = {one for one in everything if one not in theirs or not one.words & device_words}
    roots |= {one for one in everything if one.name in (*chosen, *names)}
    return _without(tree, theirs - _reach(roots, everything, defined), lambda header: False)


@lru_cache(maxsize=256)
def shaping_words(tree: SourceTree, given: str) -> frozenset[str]:
    """Every word that can bear on live branches, entries' parameters, tiling keys, or what the C++ `given` names."""
    everything, defined = _outline(tree)
    markers, device_words = with_aliases({"__global__"}, defined), with_aliases(DEVICE_WORDS, defined)
    code = [given, *tree.tested_words, *(one.code for one in everything if one.kind == "macro_call")]
    code += [one.code.partition("{")[0] for one in everything if one.words & markers]
    code += [key for _, text in tree.texts() for key in re.findall(r"\w*TILING_?KEY\w*\s*\([^;{]*", text.uncommented)]
    passive = [one for one in everything if one.kind != "function" or _is_passive(one) or not one.words & device_words]
    reached = _reach({Declaration("other", "", (), 0, " ; ".join(code))}, passive, defined)
    words = {word for one in reached for word in one.words}
    while more := {word for macro in defined if macro.name in words for word in NAME.findall(macro.body)} - words:
        words |= more
    return frozenset(words)


def _outline(tree: SourceTree) -> tuple[list[Declaration], list[Macro]]:
    texts = [text for _, text in tree.texts()]
    return [one for text in texts for one in declarations(text)], [one for text in texts for one in macros(text)]


def _without(tree: SourceTree, unwanted: set[Declaration], is_unwanted: Callable[[str], bool]) -> SourceTree:
    files = {}
    for file, text in tree.texts():
        spans = [span for one in declarations(text) if one in unwanted for span in _between_directives(text, one)]
        spans += [(line.start, line.end) for line, header, _ in includes(text) if is_unwanted(header)]
        spans += [comment for comment in text.comments if _must_go(text, comment, spans)]
        files[file] = blank(text.raw, spans).encode("latin-1")
    return replace(tree, files=files)


def _device_declarations(everything: list[Declaration], defined: list[Macro]) -> set[Declaration]:
    """Device functions, types and constants that need nothing of the host's, and all that those reach."""
    device_words = with_aliases(DEVICE_WORDS, defined)
    host_macros = with_aliases({macro.name for macro in defined if _HOST_CODE.search(macro.body)}, defined)
    marked = {declaration for declaration in everything if declaration.words & device_words}
    host = {one for one in everything if _HOST_CODE.search(one.code) or one.name == "main"} - marked
    host |= {one for one in everything if one.kind == "macro_call" and one.name in host_macros} - marked
    # Host and device code often share a name. But a type that the device names is its own, and so is a constant whose
    # only signs of the host are names that the source defines, such as ACL_ALIGN.
    own = {name for one in everything for name in (one.name, *one.scope)} | {macro.name for macro in defined}
    own |= {word for one in everything if re.match(r"(typedef\s+)?enum\b", one.code) for word in one.words}
    own |= {word for one in everything if one.kind == "type" for word in re.findall(r"(\w+)\s*=(?!=)", one.code)}
    alike = {
        one for one in host if _is_passive(one) and own.issuperset(NAME.findall(" ".join(_HOST_CODE.findall(one.code))))
    }
    reachable = [one for one in everything if one not in host or one.kind == "type" or one in alike]
    kept = _reach(marked, reachable, defined)
    host -= kept
    passive = {declaration for declaration in everything if _is_passive(declaration)} - host - kept
    while tainted := _users(passive, host):
        host |= tainted
        passive -= tainted
    return _reach(kept | passive, [declaration for declaration in reachable if declaration not in host], defined)


def _with_hollow_host_classes(tree: SourceTree, kept: set[Declaration], defined: list[Macro]) -> SourceTree:
    """A host class that the device uses only as a scope, as in `Table::Bucket`, keeps just its types and constants."""
    device_words, files = with_aliases(DEVICE_WORDS, defined), dict(tree.files)
    hollow: dict[Declaration, list[Declaration]] = {}
    for _, text in tree.texts():
        for one in kept.intersection(declarations(text)):
            if one.kind != "type" or one.words & device_words or not (members := _members_for_the_host(text, one)):
                continue
            users = [user.code for user in kept if user != one and user.owner != one.name]
            code = "\n".join([*users, *(macro.body for macro in defined)])
            named = set(re.findall(rf"\b{one.name}\b(?:\s*::\s*(\w+))?", code))
            if named.isdisjoint(["", *(member.name for member in members)]):
                hollow[one] = members
    for file, text in tree.texts() if hollow else ():
        unwanted = [member for one in declarations(text) for member in hollow.get(one, ())]
        unwanted += [one for one in declarations(text) if one.owner in {host.name for host in hollow}]
        spans = [span for one in unwanted for span in _between_directives(text, one)]
        files[file] = blank(text.raw, spans).encode("latin-1")
    return replace(tree, files=files) if hollow else tree


def _members_for_the_host(text: Text, record: Declaration) -> list[Declaration]:
    """All but its plain types and constants, if any of those others is host code."""
    if not (_HOST_CODE.search(record.code) and re.match(r"(class|struct)\s+\w[^;]*\{", record.code)):
        return []
    code = blank(text.code, [label.span() for label in re.finditer(r"\b(public|protected|private)\s*:", text.code)])
    opening = code.index("{", record.start)
    members = [
        one
        for one in parse(code, opening + 1, closing(code, opening))
        if not _is_passive(one) or (_HOST_CODE.search(one.code) and one.words.isdisjoint(("constexpr", "enum")))
    ]
    return members if any(_HOST_CODE.search(one.code) for one in members) else []


def _is_passive(declaration: Declaration) -> bool:
    if declaration.kind in ("function", "variable"):
        return bool({"constexpr", "const"} & set(NAME.findall(re.split("[(={]", declaration.code)[0]))) and (
            declaration.kind == "variable" or "constexpr" in declaration.words
        )
    return True


def _users(candidates: set[Declaration], used: set[Declaration]) -> set[Declaration]:
    types = {declaration.name for declaration in used if declaration.kind == "type"}
    names = {declaration.name for declaration in used}
    names |= {found[1] for one in used if (found := re.match(r"using\s+[\w:]+::(\w+)\s*;", one.code))}
    return {user for user in candidates if user.words & (names if user.kind in ("variable", "other") else types)}


def _reach(roots: set[Declaration], candidates: list[Declaration], defined: list[Macro]) -> set[Declaration]:
    by_name: dict[str, list[Declaration]] = defaultdict(list)
    for declaration in candidates:
        is_called = declaration.kind == "function" and declaration.name != "operator"
        by_name[(declaration.owner or f"{declaration.name}()") if is_called else declaration.name].append(declaration)
    expansions: dict[str, list[str]] = defaultdict(list)
    for macro in defined:
        expansions[macro.name] += [word + call for word in NAME.findall(macro.body) for call in ("", "()")]
    reached = set(roots)
    pending = ["operator", *(word for root in roots for word in _uses(root))]
    while pending:
        word = pending.pop()
        pending += expansions.pop(word, [])
        for declaration in by_name.pop(word, []):
            reached.add(declaration)
            pending += _uses(declaration)
    return reached


@lru_cache(maxsize=1 << 14)
def _uses(declaration: Declaration) -> tuple[str, ...]:
    """Its words, and `name()` for each that may name a function: a field called `fill` is no use of `fill()`."""
    calls = re.findall(r"(?<![.\w])(\w+)\s*[(<]|[&,(<=]\s*(\w+)(?=\s*[,)>;])", declaration.code)
    return (*declaration.words, *(f"{called or passed}()" for called, passed in calls))


def with_aliases(words: Iterable[str], defined: list[Macro]) -> set[str]:
    """The words, and every macro that expands to one of them."""
    found = set(words)
    while more := {macro.name for macro in defined if found.intersection(NAME.findall(macro.body))} - found:
        found |= more
    return found


def _between_directives(text: Text, declaration: Declaration) -> list[Span]:
    """Directives stay, so that every #if keeps its #endif. A pragma for a loop goes with its loop."""
    edges = [declaration.start]
    for line in re.compile(r"^[ \t]*#(?![ \t]*pragma.*(?:unroll|loop))(?:\\\r?\n|.)*", re.MULTILINE).finditer(
        text.masked, declaration.start, declaration.end
    ):
        edges += line.span()
    return list(zip(edges[::2], [*edges[1::2], declaration.end], strict=True))


def _must_go(text: Text, comment: Span, blanked: list[Span]) -> bool:
    """The byte-order mark, a GBK comment that would swallow the next line, or one that would be cut in two."""
    start, end = comment
    raw = text.raw[start:end]
    if raw.startswith("\xef") or raw.rstrip().endswith("\\"):
        return True
    return "\n" in raw and any(start < edge < end for span in blanked for edge in span)
