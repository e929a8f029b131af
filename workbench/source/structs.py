"""Structs and scalar types, as the compiler lays them out."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np

from workbench.errors import WorkbenchError
from workbench.source.outline import declarations
from workbench.source.reading import Reading

_DTYPES = {
    **{f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{name: f"int{bits}" for name, bits in (("char", 8), ("short", 16), ("int", 32), ("long", 64), ("long long", 64))},
    "bool": "bool",
    "_Bool": "bool",
    "unsigned": "uint32",
    "size_t": "uint64",
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "bfloat16_t": np.dtype(ml_dtypes.bfloat16).name,
    **dict.fromkeys(("fp8_e4m3fn_t", "float8_e4m3_t"), "float8_e4m3fn"),
    **dict.fromkeys(("fp8_e5m2_t", "float8_e5m2_t"), "float8_e5m2"),
    **dict.fromkeys(("fp8_e8m0_t", "float8_e8m0_t"), "float8_e8m0fnu"),
}


@dataclass(frozen=True)
class Field:
    name: str
    type: str  # of an element, for an array
    length: int | None = None  # for an array, over all its dimensions
    bits: int | None = None  # for a bit-field


@dataclass(frozen=True)
class Struct:
    name: str  # what names it from the global scope
    fields: tuple[Field, ...]  # inherited ones first
    canonical: str = ""  # the same through every alias. Empty if the compiler could not lay it out


def numpy_dtype(cpp_type: str) -> np.dtype[Any] | None:
    """None for anything but a built-in scalar type."""
    name = " ".join(re.sub(r"\b(?:const\b|volatile\b|signed\b|std::)", "", cpp_type).split())
    found = "u" * name.startswith("unsigned ") + _DTYPES.get(name.removeprefix("unsigned "), "")
    return np.dtype(found) if found.strip("u") else None


def own_types(reading: Reading, name: str) -> list[str]:
    """The full name of each type that the live source defines and that `name` can mean."""
    plain, bracket, arguments = re.sub(r"\b(const|struct|__gm__)\b|[*&]", "", name).strip().partition("<")
    parts, found = plain.strip().removeprefix("::").split("::"), []
    for one in declarations(reading.expanded.text):
        if one.kind == "type" and re.search(r"\{|^(using|typedef)\b", one.code):
            for own in (one.name, *re.findall(r"^typedef\s+struct\s+(\w+)\s*[:{]", one.code)):
                for outer in range(1, len(parts) + 1):  # the rest of the name may lead into a class
                    if [*one.scope, own][-outer:] == parts[:outer] and one.words.issuperset(parts[outer:]):
                        found.append("::".join([*one.scope, own, *parts[outer:]]))
    return [
        one + bracket + arguments for one in dict.fromkeys(["::".join(parts)] if "::".join(parts) in found else found)
    ]


def find_struct(reading: Reading, name: str) -> Struct | None:
    """The source's own struct of that name or alias. The namespace may be left out."""
    found = {
        one.canonical: one for one in described(reading, own_types(reading, name)) if one.fields or _is_record(one)
    }
    if len(found) > 1:
        raise WorkbenchError(
            f"The struct {name} is ambiguous. Choose from: {', '.join(one.name for one in found.values())}."
        )
    return next(iter(found.values()), None)


def element_of(reading: Reading, struct: Struct, field: Field) -> Struct:
    """The type of a field or of its elements. An enumeration gives the integer type beneath it."""
    if numpy_dtype(field.type) is not None:
        return Struct(field.type, (), field.type)
    return described(reading, [f"wb_element<decltype({struct.name}::{field.name})>"])[0]


def described(reading: Reading, types: list[str]) -> list[Struct]:
    found = []
    for name, lines in zip(types, reading.layouts(types), strict=True):
        canonical = _plain("".join(lines[:1]).removesuffix("value"))
        found.append(Struct(name, tuple(_fields(lines[1:])) if numpy_dtype(canonical) is None else (), canonical))
    return found


def _is_record(struct: Struct) -> bool:
    return numpy_dtype(struct.canonical) is None and not re.search(r"^enum |[*\]]$", struct.canonical)


def _fields(lines: list[str]) -> Iterator[Field]:
    """Those of bases and anonymous members count as the struct's own."""
    inside = math.inf  # the indent of the field whose members are being passed over
    for line in lines:
        if (indent := len(line) - len(line.lstrip())) <= inside:
            field = re.fullmatch(r"(.*) (\w+)(?::(\d+)-(\d+))?", line)
            inside = indent if field else math.inf
            if field:
                element, sizes = _plain(field[1]), list[int]()
                while array := re.fullmatch(r"(?:std::array<(.*), (\d+)>|(.*)\[(\d+)\])", element):
                    element, sizes = array[1] or array[3], [*sizes, int(array[2] or array[4])]
                bits = int(field[4]) - int(field[3]) + 1 if field[3] else None
                yield Field(field[2], element, math.prod(sizes) if sizes else None, bits)


def _plain(canonical: str) -> str:
    canonical = re.sub(r"\b(?:struct|class|union|const|volatile) |\(anonymous namespace\)::", "", canonical).strip()
    return re.sub(
        r"wbsim::Float16<([^<>]*)>", lambda float16: "half" if "half" in float16[1] else "bfloat16_t", canonical
    )
