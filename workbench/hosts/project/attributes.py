"""Checking a call's attributes against the OpDef, and spelling them for a request."""

from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.project.definition import Definition

_STORED = {"int": np.int64, "float": np.float32, "bool": np.bool_}
_WANTED = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "str": "text",
    "list_int": "a list of whole numbers",
    "list_float": "a list of numbers",
    "list_bool": "a list of true or false",
    "list_list_int": "a list of lists of whole numbers",
}


def checked_attrs(definition: Definition, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every attribute in the OpDef's order, with defaults filled in, as plain Python values and tuples."""
    known = [attribute.name for attribute in definition.attrs]
    for name in given.keys() - set(known):
        raise unknown_name(f"attribute of {definition.name}", name, known)
    if missing := [one for one in definition.attrs if one.required and one.name not in given]:
        listed = ", ".join(f"{one.name} ({_WANTED[one.type]})" for one in missing)
        raise WorkbenchError(f"{definition.name} needs a value for the attribute{'s' * (len(missing) > 1)} {listed}.")
    values = {}
    for attribute in definition.attrs:
        value = given.get(attribute.name, attribute.default)
        try:
            values[attribute.name] = _converted(value, attribute.type)
        except (TypeError, OverflowError):
            raise WorkbenchError(
                f"The attribute {attribute.name} of {definition.name} takes {_WANTED[attribute.type]}, not {value!r}."
            ) from None
    return values


def attribute_words(definition: Definition, values: Mapping[str, Any]) -> Iterator[object]:
    yield len(definition.attrs)
    for attribute in definition.attrs:
        yield attribute.type.count("list_")
        yield from _words(values[attribute.name], attribute.type)


def _converted(value: Any, kind: str) -> Any:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if kind.startswith("list_") and isinstance(value, list | tuple):
        return tuple(_converted(item, kind.removeprefix("list_")) for item in value)
    if kind == "str" and isinstance(value, str):
        return value
    if kind == "bool" and isinstance(value, Integral) and value in (0, 1):
        return bool(value)
    if isinstance(value, Real) and not isinstance(value, bool):
        if kind == "float":
            return float(value)
        if kind == "int" and float(value).is_integer():
            return int(np.int64(int(value)))  # type: ignore[call-overload]
    raise TypeError


def _words(value: Any, kind: str) -> Iterator[object]:
    if kind.startswith("list_"):
        yield len(value)
    if kind == "list_list_int":
        yield from (word for inner in value for word in _words(inner, "list_int"))
    else:
        data = value.encode() if kind == "str" else np.array(value, _STORED[kind.removeprefix("list_")]).tobytes()
        yield f"x{data.hex()}"
