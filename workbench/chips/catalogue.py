"""Finding a profile: a bundled one by any of its names, or a user's file."""

import os
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from workbench.chips.profile import PARAMETERS, Chip
from workbench.errors import WorkbenchError, unknown_name

DEFAULT_CHIP = "910B3"
FORMAT = 1
ChipLike = str | os.PathLike[str] | Chip

_FOLDER = Path(__file__).parent
_KEYS = ("format", "name", "extends", "family", "soc_names", "parameters")


def names() -> list[str]:
    return list(_bundled())


def chip(name: ChipLike = DEFAULT_CHIP, /, **overrides: float) -> Chip:
    """A profile by name (`"910B3"`, `"Ascend910B3"`) or from a TOML file, with any parameters overridden."""
    if isinstance(name, Chip):
        found = name
    elif isinstance(name, os.PathLike) or (isinstance(name, str) and name.lower().endswith(".toml")):
        found = _from_file(Path(name).expanduser())
    else:
        found = _by_name(name)
    if not overrides:
        return found
    entries = {
        key: {"value": value, "basis": "assumed" if found.is_assumed(key) else "documented", "source": "overridden"}
        for key, value in overrides.items()
    }
    return _validated(_layered(found.model_dump(), {"parameters": entries}), f"chip {found.name}")


def _by_name(name: str) -> Chip:
    try:
        return _by_spelling()[_spelling(str(name))]
    except KeyError:
        raise unknown_name("chip", re.sub("(?i)^ascend", "", str(name)), names()) from None


def _spelling(name: str) -> str:
    return re.sub(r"^(atlas|ascend)|[\s_-]", "", name.strip().lower())


@cache
def _by_spelling() -> dict[str, Chip]:
    return {_spelling(name): known for known in _bundled().values() for name in (known.name, *known.soc_names)}


@cache
def _bundled() -> dict[str, Chip]:
    catalogue = _read(_FOLDER / "catalogue.toml")
    chips = {}
    for name, entry in catalogue["chips"].items():
        fields: dict[str, Any] = {"name": name}
        for layer in entry.pop("layers"):
            fields = _layered(fields, _read(_FOLDER / "families" / f"{layer}.toml"))
        sizes = {
            key: {"value": entry.pop(key), "basis": "documented", "source": catalogue["source"]}
            for key in ("vector_cores", "clock_mhz", "l2_bytes")
        }
        chips[name] = _validated(_layered(_layered(fields, {"parameters": sizes}), entry), name)
    return chips


def _from_file(path: Path) -> Chip:
    data = {key.lower(): value for key, value in _read(path).items()}
    if (version := data.pop("format", FORMAT)) != FORMAT:
        raise WorkbenchError(f"{path} has format {version!r}, and this release reads format {FORMAT}. Upgrade it.")
    for key in data:
        if key not in _KEYS:
            hint = f" {key} belongs under [parameters]." if key in PARAMETERS else ""
            raise WorkbenchError(f"{path}: {unknown_name('key', key, _KEYS)}{hint}")
    base = _by_name(data.pop("extends")).model_dump() if "extends" in data else {}
    return _validated(_layered({**base, "name": path.stem}, data), str(path))


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise WorkbenchError(f"Cannot read the chip profile {path}: {error.strerror}.") from None
    except ValueError as error:
        raise WorkbenchError(f"The chip profile {path} is not valid TOML in UTF-8: {error}.") from None


def _layered(below: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    """A profile's fields with a file's on top. A bare number is an assumption."""
    fields = {**below, **layer, "origins": dict(below.get("origins", {}))}
    parameters = fields.pop("parameters", {})
    if not isinstance(parameters, dict):
        raise WorkbenchError("In a chip profile, `parameters` must be a table: [parameters].")
    for written, entry in parameters.items():
        if (key := written.lower()) not in PARAMETERS:
            raise unknown_name("chip parameter", written, PARAMETERS)
        origin = {"basis": "assumed", **(entry if isinstance(entry, dict) else {"value": entry})}
        fields[key] = origin.pop("value", None)
        fields["origins"][key] = origin
    # Select's scratch stays at the top of a UB that changes size.
    is_select_given = "ub_bytes_with_select" in map(str.lower, parameters)
    if "ub_bytes" in below and isinstance(fields["ub_bytes"], int) and not is_select_given:
        fields["ub_bytes_with_select"] += fields["ub_bytes"] - below["ub_bytes"]
    return fields


def _validated(fields: Mapping[str, Any], where: str) -> Chip:
    try:
        return Chip.model_validate(fields)
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, item['loc']))}: {item['msg']}".lstrip(": ") for item in error.errors()]
        hint = ' To start from a bundled profile, add extends = "910B3".' if len(problems) > 3 else ""
        raise WorkbenchError(f"Bad profile for {where}: {'; '.join(problems[:3])}.{hint}") from None
