"""The values of a `Tiling`, each in the type of the field that takes it."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError, unknown_name
from workbench.launch.arguments import CPP_TYPES, Tiling, TilingBytes
from workbench.source.reading import Reading
from workbench.source.structs import Field, Struct, element_of, find_struct, numpy_dtype, own_types
from workbench.source.tiling import LIBRARY_STRUCTS

Value = tuple[str, NDArray[Any]]
"""A path from the struct, such as `.inner.sizes`, and what goes there."""


def declarations_for(reading: Reading, tilings: Iterable[Tiling]) -> list[str]:
    """C++ for the structs that neither the source nor Ascend C defines, inner ones first."""
    declared: dict[str, str] = {}

    def declare(tiling: Tiling, is_needed: bool) -> None:
        is_new = is_needed and not own_types(reading, tiling.name) and tiling.name not in LIBRARY_STRUCTS
        members = []
        for name, given in tiling.fields.items():
            for inner in _inner(given):
                declare(inner, is_new or inner.name in reading.expanded.text.code)
            if is_new and _inner(given):
                members.append(f"{_inner(given)[0].name} {name}{'' if isinstance(given, Tiling) else [len(given)]};")
            elif is_new:
                value = typed_value(given, None, f"Field {name} of {tiling.name}")
                members.append(f"{CPP_TYPES[value.dtype]} {name}{[value.size] if value.ndim else ''};")
        if is_new:
            *namespaces, plain = tiling.name.split("::")
            opening = "".join(f"namespace {namespace} {{ " for namespace in namespaces)
            declared[tiling.name] = f"{opening}struct {plain} {{ {' '.join(members)} }};{'}' * len(namespaces)}"

    for tiling in tilings:
        declare(tiling, not isinstance(tiling, TilingBytes))
    return list(declared.values())


def flattened(reading: Reading, tiling: Tiling, struct: Struct | None, unset: list[str]) -> Iterator[Value]:
    """`struct` is the source's own, if it has one. `unset` gains a sentence for each struct that is not filled."""
    fields = {field.name: field for field in struct.fields} if struct and struct.canonical else None
    if missing := [name for name in fields or () if name not in tiling.fields]:
        unset.append(f"{tiling.name} is given no value for {', '.join(missing)}")
    for name, given in tiling.fields.items():
        what, field, element = f"Field {name} of {tiling.name}", None, None
        if struct and fields is not None:
            if (field := fields.get(name)) is None:
                raise unknown_name(f"field of {tiling.name}", name, fields)
            element = element_of(reading, struct, field)
            _require_shape(field, element, given, what)
        for index, inner in enumerate(_inner(given)):
            own = None if inner.name in LIBRARY_STRUCTS else element or find_struct(reading, inner.name)
            place = f".{name}" if inner is given else f".{name}[{index}]"
            yield from ((place + path, value) for path, value in flattened(reading, inner, own, unset))
        if not _inner(given):
            is_converted = struct is not None or tiling.name in LIBRARY_STRUCTS
            value = typed_value(given, numpy_dtype(element.canonical) if element else None, what, is_converted)
            if field and field.bits and value.item() >> field.bits - (value.dtype.kind == "i") not in (0, -1):
                raise WorkbenchError(f"{what} has {field.bits} bits, which cannot hold {given!r}.")
            yield f".{name}", value


def typed_value(given: Any, dtype: np.dtype[Any] | None, what: str, is_converted: bool = False) -> NDArray[Any]:
    """`given` as an array of `dtype` where the source states one, and otherwise of its own NumPy type."""
    value = np.asarray(given)
    if value.dtype not in CPP_TYPES:
        raise WorkbenchError(f"{what} cannot be {given!r}. Give a number, or an array of numbers.")
    if dtype is None:
        if is_converted or all(isinstance(item, np.generic | np.ndarray | bool) for item in _items(given)):
            return value
        if value.dtype.kind == "f":
            return value.astype(np.float32)
        raise WorkbenchError(f"{what} needs a type. Give a NumPy value, such as np.uint32({given!r}).")
    with np.errstate(invalid="ignore", over="ignore"):
        converted = value.astype(dtype)
    if not np.array_equal(*((converted, value) if dtype.kind in "iub" else (np.isinf(converted), np.isinf(value)))):
        raise WorkbenchError(f"{what} is {dtype}, which cannot hold {given!r}.")
    return converted


def _require_shape(field: Field, element: Struct, given: Any, what: str) -> None:
    is_number, is_many = (
        numpy_dtype(element.canonical) is not None,
        isinstance(given, list | tuple) or np.ndim(given) > 0,
    )
    is_other_kind = bool(_inner(given)) if is_number else bool(element.fields) and not _inner(given)
    if is_many != (field.length is not None) or is_other_kind:
        one, many = ("one number", "an array") if is_number else ("a wb.Tiling", "a list of wb.Tiling")
        raise WorkbenchError(f"{what} takes {one if field.length is None else many}, not {given!r}.")
    if field.length is not None and np.size(given) > field.length:
        raise WorkbenchError(f"{what} holds {field.length} elements, and is given {np.size(given)}.")


def _inner(given: Any) -> list[Tiling]:
    return _items(given) if all(isinstance(item, Tiling) for item in _items(given)) else []


def _items(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]
