"""Finding a profile: a bundled one by any of its names, or a user's file."""

import os
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from workbench.chips.profile import PARAMETERS, Basis, Chip
from workbench.errors import WorkbenchError, unknown_name
from workbench.files import save
from workbench.formats.documents import read_toml

DEFAULT_CHIP = "910B3"
FORMAT = 1
ChipLike = str | os.PathLike[str] | Chip

_FOLDER = Path(__file__).parent
_CATALOGUE = _FOLDER / "catalogue.toml"
FITTED = _FOLDER / "fitted.toml"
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
        key: _entry(value, "assumed" if found.is_assumed(key) else "documented", "overridden")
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
    return bundled_with(_read(FITTED))


def layers_of(name: str) -> list[str]:
    return list(_read(_CATALOGUE)["chips"][name]["layers"])


def bundled_with(fitted: Mapping[str, Mapping[str, float]]) -> dict[str, Chip]:
    """The bundled chips, with these fitted values over the priors of each layer."""
    catalogue = _read(_CATALOGUE)
    layers = {path.stem: _read(path)["parameters"] for path in (_FOLDER / "families").glob("*.toml")}
    for layer, values in fitted.items():
        layers[layer] |= {key: _entry(value, "fitted", "published kernel timings") for key, value in values.items()}
    chips = {}
    for name, entry in catalogue["chips"].items():
        lender = entry.pop("borrows", "")
        parameters = {
            key: _entry(item["value"], "assumed", f"as on {lender.upper()}")
            for key, item in layers.get(lender, {}).items()
        }
        for layer in entry.pop("layers"):
            parameters |= layers[layer]
        for key in ("vector_cores", "clock_mhz", "l2_bytes"):
            parameters[key] = _entry(entry.pop(key), "documented", catalogue["source"])
        chips[name] = _validated(_layered({"name": name}, {**entry, "parameters": parameters}), name)
    return chips


def write_profile(profile: Chip, path: Path) -> None:
    """A file that `wb.chip` reads back as the same chip."""
    parameters = {
        key: {"value": value, **(profile.origins[key].model_dump() if key in profile.origins else {})}
        for key, value in profile.parameters().items()
    }
    header = {"format": FORMAT, **profile.model_dump(include={"name", "family", "soc_names"})}
    save(path, tomli_w.dumps({**header, "parameters": parameters}))


def _entry(value: float, basis: Basis, source: str) -> dict[str, Any]:
    return {"value": value, "basis": basis, "source": source}


def _from_file(path: Path) -> Chip:
    data = {key.lower(): value for key, value in _read(path).items()}
    if (version := data.pop("format", FORMAT)) != FORMAT:
        fix = "Upgrade it" if isinstance(version, int) else "Write a whole number, without quotes"
        raise WorkbenchError(f"{path} has format {version!r}, and this release reads format {FORMAT}. {fix}.")
    for key in data:
        if key not in _KEYS:
            hint = f" {key} belongs under [parameters]." if key in PARAMETERS else ""
            raise WorkbenchError(f"{path}: {unknown_name('key', key, _KEYS)}{hint}")
    base = _by_name(data.pop("extends")).model_dump() if "extends" in data else {}
    return _validated(_layered({**base, "name": path.stem}, data), str(path))


def _read(path: Path) -> dict[str, Any]:
    try:
        return read_toml(path)
    except OSError as error:
        raise WorkbenchError(f"Cannot read the chip profile {path}: {error.strerror}.") from None
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot read the chip profile {path}. {error}") from None


def _layered(below: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    """A profile's fields with a file's on top. A bare number is an assumption."""
    fields = {**below, **layer, "origins": dict(below.get("origins", {}))}
    parameters = fields.pop("parameters", {})
    if not isinstance(parameters, dict):
        raise WorkbenchError("In a chip profile, `parameters` must be a table: [parameters].")
    keys = [written.lower() for written in parameters]
    for written, entry in parameters.items():
        if (key := written.lower()) not in PARAMETERS:
            raise unknown_name("chip parameter", written, PARAMETERS)
        if keys.count(key) > 1:
            raise WorkbenchError(f"The chip parameter {key} is given twice.")
        origin = {"basis": "assumed", **(entry if isinstance(entry, dict) else {"value": entry})}
        fields[key] = origin.pop("value", None)
        if isinstance(fields[key], bool):
            raise WorkbenchError(f"The chip parameter {key} must be a number, not {fields[key]}.")
        fields["origins"][key] = origin
    # Select's scratch stays at the top of a UB that changes size.
    if "ub_bytes" in below and isinstance(fields["ub_bytes"], int) and "ub_bytes_with_select" not in keys:
        fields["ub_bytes_with_select"] += fields["ub_bytes"] - below["ub_bytes"]
    return fields


def _validated(fields: Mapping[str, Any], where: str) -> Chip:
    try:
        return Chip.model_validate(fields)
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, item['loc']))}: {item['msg']}".lstrip(": ") for item in error.errors()]
        hint = ' To start from a bundled profile, add extends = "910B3".' if len(problems) > 3 else ""
        raise WorkbenchError(f"Bad profile for {where}: {'; '.join(problems[:3])}.{hint}") from None
