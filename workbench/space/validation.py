"""Pydantic's complaints as one message that names the key."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from workbench.errors import WorkbenchError, unknown_name

Model = TypeVar("Model", bound=BaseModel)
_TYPES: dict[int | str, str] = {"bool": "a boolean", "int": "a whole number", "float": "a finite number", "str": "text"}


def validated(model: type[Model], document: object) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and is the better thing to say.
        problems = error.errors()
        first = min(problems, key=lambda problem: problem["type"] != "extra_forbidden")
    keys = [f"#{key + 1}" if isinstance(key, int) else key for key in first["loc"] if "[" not in str(key)]
    if first["type"] == "extra_forbidden":
        inside = f"In `{'.'.join(keys[:-1])}`: " if keys[:-1] else ""
        raise WorkbenchError(f"{inside}{unknown_name('key', keys[-1], _keys_at(model, first['loc'][:-1]))}")
    problem = "it is missing" if first["type"] == "missing" else first["msg"].removeprefix("Value error, ")
    # A value that may be of several types has a complaint for each, under the type's name.
    tried = [one["loc"][-1] for one in problems if one["loc"] and one["loc"][:-1] == first["loc"][:-1]]
    if keys and keys[-1] in _TYPES and len(types := [_TYPES[one] for one in tried if one in _TYPES]) > 1:
        keys, problem = keys[:-1], f"it must be {' or '.join(dict.fromkeys(types))}, not {first['input']!r:.60}"
    raise WorkbenchError(f"`{'.'.join(keys)}`: {problem}." if keys else f"{problem}.")


def _keys_at(model: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    """The keys that the table at `location` may have."""
    schema = model.model_json_schema()
    table = schema
    for key in location:
        table = table.get("properties", {}).get(key) or table.get("items") or table.get("additionalProperties") or {}
        table = table.get("anyOf", [table])[0]
        if "$ref" in table:
            table = schema["$defs"][table["$ref"].rpartition("/")[2]]
    return list(table.get("properties", ()))
