"""The tiling struct that an entry reads. An operator project keeps it with the host code, so it is often inferred."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from workbench.source.device import without_other_entries
from workbench.source.entries import Entry
from workbench.source.outline import declarations, macros
from workbench.source.reading import Reading
from workbench.source.structs import Field, Struct, find_struct, numpy_dtype, own_types
from workbench.source.text import NAME, calls

# Tiling structs that Ascend C's own headers define, and the call that takes each.
LIBRARY_STRUCTS = {
    "SoftMaxTiling": "SoftMax",
    "TCubeTiling": "REGIST_MATMUL_OBJ",
    "TopkTiling": "TopK",
    "UnPadTiling": "UnPad",
}
GUESSED_ARRAY_LENGTH = 8
_QUALIFIERS = r"(?:\s|[*&]|\b(?:const|__restrict|__restrict__|__gm__)\b)+"


@dataclass(frozen=True)
class TilingUse:
    struct: Struct
    parameter: str  # the entry's, which carries it
    is_inferred: bool  # the source does not define the struct
    guesses: tuple[str, ...] = ()  # a sentence for each thing that the source leaves open


@lru_cache(maxsize=256)
def infer_tiling(reading: Reading, entry: Entry) -> TilingUse | None:
    """The source's own struct, or one with the fields that the kernel reads, in order of first use."""
    tree = without_other_entries(reading.tree, entry.file, entry.line, ())
    code = "\n".join(
        part for _, text in tree.texts() for part in (text.code, *(macro.body + ";" for macro in macros(text)))
    )
    names = [parameter.name for parameter in entry.parameters]
    read = _macro_call(entry.body, r"GET_TILING_DATA\w*")
    if not read and re.search("tiling", "".join(names[-1:]), re.IGNORECASE):
        read = _macro_call(code, r"GET_TILING_DATA\w*")
    if not read:
        return _passed_directly(reading, entry)
    parameter = next((word for word in NAME.findall(read[-1]) if word in names), "".join(names[-1:]))
    stated = read[:1] if len(read) > 2 else _macro_call(entry.body, "REGISTER_TILING_DEFAULT")
    name = stated[0] if stated else _struct_name(reading, code, read[-2])
    if name and (own := find_struct(reading, name)):
        return TilingUse(own, parameter, False)
    variables = _variables(reading, code, name, read[-2])
    accesses = list(re.finditer(rf"\b(?:{'|'.join(variables)})\s*\)?\s*(?:\.|->)\s*(\w+)\b(?!\s*\()", code))
    used = list(dict.fromkeys(access[1] for access in accesses))
    if not name and (own := _struct_with(reading, used)):
        return TilingUse(own, parameter, False)
    guessed = [_field(code, field, [access for access in accesses if access[1] == field]) for field in used]
    struct = Struct(name or "TilingData", tuple(field for field, _ in guessed))
    return TilingUse(struct, parameter, True, tuple(guess for _, guess in guessed))


def _macro_call(code: str, name: str) -> list[str]:
    arguments = next((words for _, words in calls(code, name)), [])
    return arguments if len(arguments) > name.startswith("GET") else []


def _passed_directly(reading: Reading, entry: Entry) -> TilingUse | None:
    """A struct by value, behind a typed pointer, or cast from an untyped one."""
    registered = _macro_call(entry.body, "REGISTER_TILING_DEFAULT")
    for parameter in reversed(entry.parameters):
        casts = re.findall(rf"__gm__\s+([\w:]+)\s*\*\s*[>)][\s(]*{parameter.name}\b", entry.body)
        if "tiling" in parameter.name.lower():  # copied word by word, here or in a helper
            casts += [*registered, *re.findall(r"([\w:]*Tiling\w*)\s+\w+\s*[;{]", entry.body)]
        for name in (parameter.type, *casts):
            if own := find_struct(reading, name):
                return TilingUse(own, parameter.name, False)
    return None


def _struct_name(reading: Reading, code: str, variable: str) -> str:
    """The type that the variable is handed to, which is nearly always called something with Tiling in it."""
    declared = re.findall(rf"\b((?:\w+::)*[A-Z]\w*){_QUALIFIERS}(\w+)\s*[,)=;]", code)
    placeholders = {
        "GM_ADDR",
        *LIBRARY_STRUCTS,
        *re.findall(r"\b(?:typename|class)\s+(\w+)\s*[,>=]", code),
    }
    votes = Counter(
        name
        for name, holder in declared
        if name.rpartition("::")[2] not in placeholders
        and ("tiling" in name.lower() or _plain(holder) == _plain(variable))
    )
    undefined = [name for name, _ in votes.most_common() if not own_types(reading, name)]
    return str(undefined[0]) if undefined else ""


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _variables(reading: Reading, code: str, struct: str, first: str) -> list[str]:
    """What holds the struct: anything declared with its type, or with a template parameter called tiling.

    So does anything called tiling that has no other type.
    """
    found = {first, *(re.findall(rf"\b{re.escape(struct)}{_QUALIFIERS}(\w+)", code) if struct else ())}
    for declared_type, name in set(re.findall(rf"\b(\w+){_QUALIFIERS}(\w*[tT]iling\w*)\s*[,)=;]", code)):
        is_other = declared_type in LIBRARY_STRUCTS or (struct and own_types(reading, declared_type))
        found |= set() if is_other or declared_type == "GM_ADDR" else {name}
    for parameter in set(re.findall(r"\b(?:typename|class)\s+(\w*(?i:tiling)\w*)\s*[,>=]", code)):
        found |= set(re.findall(rf"\b{parameter}{_QUALIFIERS}(\w+)\s*[,)]", code))
    aliases = re.findall(rf"\bauto{_QUALIFIERS}(\w+)\s*=\s*[&*]?(\w+)\s*;", code)
    return sorted(map(re.escape, found | {alias for alias, target in aliases if target in found}))


def _struct_with(reading: Reading, fields: list[str]) -> Struct | None:
    """The source's own struct that has all these fields, where the kernel never spells its type."""
    types = (
        one
        for one in declarations(reading.expanded.text)
        if one.kind == "type" and re.search("Tiling(Data|$)", one.name)
    )
    macro_made = (
        words[0] for _, text in reading.tree.texts() for _, words in calls(text.code, "BEGIN_TILING_DATA_DEF") if words
    )
    structs = (find_struct(reading, name) for name in (*macro_made, *(one.qualified_name for one in types)))
    return next((one for one in structs if one and {field.name for field in one.fields}.issuperset(fields)), None)


def _field(code: str, name: str, accesses: list[re.Match[str]]) -> tuple[Field, str]:
    """A field takes the type of the first variable that it is copied to."""
    field_type, reason = "uint32_t", "nothing shows its type"
    indices = [index[1] for access in accesses if (index := re.compile(r"\s*\[(.*?)\]").match(code, access.end()))]
    for access in reversed(accesses):
        statement = re.split(r"[;{}]", code[max(0, access.start() - 400) : access.start()])[-1]
        target = re.search(r"(\w+)(?:\[[^\]]*\])?\s*[=(]\s*(?:this->)?$", statement)
        is_whole = re.compile(r"(?:\s*\[[^\]]*\])?\s*[;,)]").match(code, access.end())
        if target and is_whole and (declared := _declared_type(code, target[1], access.start())):
            field_type, reason = declared, f"it is copied to {target[1]}"
        for struct, call in LIBRARY_STRUCTS.items():
            if is_whole and "tiling" in name.lower() and re.search(rf"\b{call}\s*[<(]", statement):
                field_type, reason = struct, f"{call} takes it"
        owner = re.search(r"(\w+)\s*\.\s*Init\s*\(\s*&[\s(]*$", statement)
        if owner and is_whole and re.search(rf"\bMatmul(?:Impl)?\s*<[^;{{}}]*>\s*{owner[1]}\s*;", code):
            field_type, reason = "TCubeTiling", f"the Matmul object {owner[1]} takes it"
    if not indices:
        return Field(name, field_type), f"{name} is a {field_type}: {reason}."
    length = max(int(index) + 1 if index.strip().isdecimal() else GUESSED_ARRAY_LENGTH for index in indices)
    return Field(name, field_type, length), f"{name} is an array of {length} {field_type}: {reason}."


def _declared_type(code: str, variable: str, near: int) -> str:
    candidates = [
        (abs(match.start() - near), match[1])
        for match in _declaration_statements(code)
        if variable in re.findall(r"(?:^|,)\s*(\w+)", match[2])
    ]
    declared = min(candidates, default=(0, ""))[1]
    if re.fullmatch(r"T|DTYPE_\w+", declared):
        return "float"
    return declared if numpy_dtype(declared) is not None or declared in LIBRARY_STRUCTS else ""


@lru_cache(maxsize=4)
def _declaration_statements(code: str) -> list[re.Match[str]]:
    return list(re.finditer(r"\b(?!return|else|const\b)(\w+)[ \t]+(?=(\w+\s*(?=[=,;\[{])[^;()]*))", code))
