"""What an OpDef says of an operator on one chip."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from workbench.errors import WorkbenchError
from workbench.hosts.project.dtypes import NAMES
from workbench.hosts.project.socs import SOCS, families_of

AttributeType = Literal["int", "float", "bool", "str", "list_int", "list_float", "list_bool", "list_list_int"]
_OPTIONAL, _REQUIRED, _DYNAMIC = 1, 2, 3  # ops::Option

Record = Mapping[str, Any]


@dataclass(frozen=True)
class Port:
    """An input or an output. The OpDef's lists of types are columns: one launch takes the same position in each."""

    name: str
    dtypes: tuple[str, ...]
    """One NumPy name for each column or, where `in_columns` is false, the types that go with any column."""
    formats: tuple[str, ...]
    optional: bool = False
    dynamic: bool = False
    """A list of tensors."""
    in_place: bool = False
    """An output that has an input's name, and is that input's memory."""
    value_dependent: bool = False
    """The host code reads this input's values."""
    in_columns: bool = True
    has_any_format: bool = False
    """Each of its formats goes with any column."""
    type_of: str | None = None
    """The input that it follows in type, and likewise in shape and in format."""
    shape_of: str | None = None
    format_of: str | None = None
    initial: tuple[float, ...] = ()
    """What the output is filled with before the launch, by column."""
    reports_shape: bool = False
    """The kernel works out this output's true shape."""

    def dtypes_in(self, column: int) -> tuple[str, ...]:
        return self.dtypes[column : column + 1] if self.in_columns else self.dtypes

    def formats_in(self, column: int) -> tuple[str, ...]:
        return self.formats if self.has_any_format else (self.formats[min(column, len(self.formats) - 1)],)


@dataclass(frozen=True)
class Attribute:
    name: str
    type: AttributeType
    required: bool
    """False too for one that the OpDef calls required and yet gives a value."""
    default: Any
    """What the OpDef gives, with lists as tuples. A required attribute has None."""


@dataclass(frozen=True)
class Definition:
    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    attrs: tuple[Attribute, ...]
    socs: tuple[str, ...]
    """As in `AddConfig`."""
    kernel_file: str | None = None
    """Without its suffix, where the OpDef names one."""
    entry: str | None = None

    @property
    def families(self) -> tuple[str, ...]:
        return families_of(self.socs)

    @property
    def columns(self) -> int:
        return max((len(port.dtypes) for port in self.inputs + self.outputs if port.in_columns), default=1)


def read_definition(name: str, described: Record, family: str) -> Definition:
    """From the runner's description. What a chip's own config says of a tensor replaces what the OpDef does."""
    configs = described["configs"]
    config: Record = next((configs[soc] for soc in configs if soc.lower() in SOCS[family].names), {})
    inputs, outputs = (_merged(described[side], config.get(side, [])) for side in ("inputs", "outputs"))
    for position, record in enumerate(inputs.values()):
        record["value_dependent"] = record.get("value_dependent") or position in described["value_dependent"]
    settings = config.get("settings", {})
    return Definition(
        name,
        tuple(_port(record, inputs, False) for record in inputs.values()),
        tuple(_port(record, inputs, record["name"] in inputs) for record in outputs.values()),
        tuple(_attribute(name, record) for record in described["attrs"]),
        tuple(configs),
        settings.get("opFile.value"),
        settings.get("opInterface.value"),
    )


def _merged(general: list[Record], special: list[Record]) -> dict[str, dict[str, Any]]:
    records = {record["name"]: dict(record) for record in general}
    for record in special:
        records.setdefault(record["name"], {}).update(record)
    return records


def _port(record: Record, inputs: Mapping[str, Record], in_place: bool) -> Port:
    typed = inputs.get(record.get("type_of", ""), record)
    laid_out = record if record.get("formats") else typed
    return Port(
        record["name"],
        tuple(NAMES.get(number, f"type {number}") for number in typed.get("types") or typed.get("any_types", ())),
        tuple(laid_out.get("formats") or ["ND"]),
        optional=record.get("option") == _OPTIONAL,
        dynamic=record.get("option") == _DYNAMIC,
        in_place=in_place,
        value_dependent=record.get("value_dependent", False),
        in_columns="types" in typed,
        has_any_format=laid_out.get("has_any_format", False),
        type_of=record.get("type_of"),
        shape_of=record.get("shape_of"),
        format_of=record.get("format_of"),
        initial=tuple(record.get("initial", ())),
        reports_shape=record.get("reports_shape", False),
    )


def _attribute(operator: str, record: Record) -> Attribute:
    if "type" not in record:
        raise WorkbenchError(f"The OpDef of {operator} gives its attribute {record['name']} no type, such as .Int().")
    required = record.get("option", _REQUIRED) == _REQUIRED and not record["states_default"]
    return Attribute(record["name"], record["type"], required, None if required else _plain(record["default"]))


def _plain(value: Any) -> Any:
    """A float is given its shortest spelling as a float32, which is how the source wrote it."""
    if isinstance(value, list):
        return tuple(map(_plain, value))
    return float(str(np.float32(value))) if isinstance(value, float) else value
