"""The TOML form of a space."""

import keyword
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from workbench.errors import WorkbenchError
from workbench.formats.documents import read_toml
from workbench.hosts.config import Value
from workbench.hosts.workload import Role, Workload
from workbench.space import limits
from workbench.space.expressions import RESERVED_NAMES, Expression
from workbench.space.knobs import Knob
from workbench.space.objective import Objective
from workbench.space.validation import validated

FORMAT = 1


def _lower(given: object) -> object:
    return given.strip().lower() if isinstance(given, str) else given


def _listed(given: object) -> object:
    return [given] if isinstance(given, str) else given


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)


class KnobTable(_Table):
    values: list[Value] | dict[str, Value] | None = None
    low: int | str | None = None
    high: int | str | None = None
    step: int | str | None = None
    powers_of_two: bool = False
    default: Value | None = None
    constant: str | None = Field(default=None, pattern=r"^[A-Za-z_][\w:]*$")
    when: str | None = None

    def resolve(self, name: str, names: Iterable[str], chip: Mapping[str, Any]) -> Knob:
        """The knob on this chip."""
        if not name.isidentifier() or keyword.iskeyword(name) or name in RESERVED_NAMES:
            raise WorkbenchError("Expressions could not use this name. Choose another, of letters, digits and _.")
        default = None if self.default is None else _on_chip(self.default, chip)
        values = self._range(default, chip) if self.values is None else self._list(self.values, default, chip)
        if not values:
            raise WorkbenchError("It has no values.")
        limits.check_limit("values", len(values), limits.MAX_KNOB_VALUES)
        when = Expression.parse(self.when, names, chip) if self.when else None
        codes: dict[Value, Value] = {**self.values} if isinstance(self.values, dict) else {}  # type: ignore[dict-item]
        knob = Knob(name, tuple(values), values[0], self.constant, when, codes)
        return knob if default is None else Knob(name, knob.values, knob.value_of(default), self.constant, when, codes)

    def _list(self, given: Iterable[Value], default: Value | None, chip: Mapping[str, Any]) -> list[Value]:
        if self.powers_of_two or (self.low, self.high, self.step) != (None, None, None):
            raise WorkbenchError("Give either `values`, or a range with `low` and `high`.")
        values = [_on_chip(value, chip) for value in given]
        if default is not None and _reads_chip(self.default):
            values.append(default)
        return list(dict.fromkeys(values))

    def _range(self, default: Value | None, chip: Mapping[str, Any]) -> list[Value]:
        if self.low is None or self.high is None:
            raise WorkbenchError("Give either `values`, or a range with `low` and `high`.")
        low, high = _whole(self.low, chip), _whole(self.high, chip)
        step = 1 if self.step is None else _whole(self.step, chip)
        if step < 1 or (self.powers_of_two and self.step is not None):
            raise WorkbenchError("Give either a `step` of at least 1, or `powers_of_two`.")
        if self.powers_of_two:
            values = {1 << bit for bit in range(high.bit_length()) if low <= 1 << bit <= high}
        else:
            limits.check_limit("values", (high - low) // step + 1, limits.MAX_KNOB_VALUES)
            values = set(range(low, high + 1, step))
        if default is not None:
            # A hand-picked default is often off the steps, and a small chip may leave nothing else.
            picked = _whole(default, chip)
            if not low <= picked <= high and not _reads_chip(self.default):
                raise WorkbenchError(f"Its default {picked} is outside {low} to {high}.")
            values.add(picked)
        return [*sorted(values)]


class WorkloadTable(_Table):
    model_config = ConfigDict(extra="allow")

    name: str = Field(min_length=1)
    role: Annotated[Role, BeforeValidator(_lower)] = "search"
    weight: float = Field(default=1.0, gt=0)

    def resolve(self, shared: Mapping[str, Any]) -> Workload:
        return Workload(self.name, {**shared, **(self.model_extra or {})}, self.role, self.weight)


class ExportTable(_Table):
    """The workload parameters by which an export chooses a config. Left out, they are inferred."""

    shape: Annotated[list[str] | None, BeforeValidator(_listed)] = None
    exact: Annotated[list[str] | None, BeforeValidator(_listed)] = None


class SpaceFile(_Table):
    format: int = FORMAT
    description: str = ""
    operator: str
    chip: str = "910B3"
    l2: Annotated[Literal["cold", "warm"], BeforeValidator(_lower)] = "cold"
    timeout_s: float = Field(default=60, gt=0, le=86_400)
    waive: Annotated[list[str], BeforeValidator(_listed)] = []
    files: Annotated[list[str], BeforeValidator(_listed)] = []
    constraints: Annotated[list[str], BeforeValidator(_listed)] = []
    objective: Objective = Objective()
    export: ExportTable = ExportTable()
    knobs: dict[str, KnobTable] = {}
    parameters: dict[str, Any] = {}
    workloads: list[WorkloadTable] = Field(min_length=1)

    @field_validator("knobs", mode="before")
    @classmethod
    def _bare_list_is_values(cls, knobs: object) -> object:
        if not isinstance(knobs, dict):
            return knobs
        return {name: {"values": knob} if isinstance(knob, list) else knob for name, knob in knobs.items()}

    @field_validator("operator")
    @classmethod
    def _names_file_and_class(cls, operator: str) -> str:
        file, _, name = operator.rpartition(":")
        if not file.endswith(".py") or not name.isidentifier():
            raise ValueError('write it as "path/to/file.py:ClassName"')
        return operator.replace("\\", "/")


def read_space_file(path: Path) -> SpaceFile:
    document = read_toml(path)
    if document.get("format", FORMAT) not in (FORMAT, str(FORMAT)):
        raise WorkbenchError(f"It has format {document['format']!r}, and this workbench reads format {FORMAT}.")
    file = validated(SpaceFile, document)
    limits.check_limit("knobs", len(file.knobs), limits.MAX_KNOBS)
    limits.check_limit("workloads", len(file.workloads), limits.MAX_WORKLOADS)
    # TOML gives a key to the last table above it, so one added at the end of the file would silently do nothing.
    for workload in file.workloads:
        if strays := sorted({"constraints", "waive", "l2", "chip", "timeout_s"} & set(workload.model_extra or ())):
            raise WorkbenchError(
                f"`{strays[0]}` is inside the workload {workload.name!r}. Move it above every [table]."
            )
    return file


def _reads_chip(value: object) -> bool:
    return isinstance(value, str) and "chip." in value


def _on_chip(value: Value, chip: Mapping[str, Any]) -> Value:
    result: Value = Expression.parse(str(value), (), chip)({}) if _reads_chip(value) else value
    return result


def _whole(value: Value, chip: Mapping[str, Any]) -> int:
    number = Expression.parse(value, (), chip)({}) if isinstance(value, str) else value
    if not isinstance(number, int | float) or number % 1:
        raise WorkbenchError(f"A range takes whole numbers, and {value!r} is not one. List the `values` instead.")
    return int(number)
