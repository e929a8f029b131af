"""The TOML form of a space."""

import keyword
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from workbench.errors import WorkbenchError
from workbench.formats.documents import read_toml
from workbench.hosts.config import Platform, Value
from workbench.hosts.tensors import Function
from workbench.hosts.workload import Role, Workload
from workbench.space import limits
from workbench.space.accepted import Accepted, read_accepted
from workbench.space.expressions import RESERVED_NAMES, Expression
from workbench.space.knobs import Knob
from workbench.space.objective import Objective
from workbench.space.validation import validated

FORMAT = 1
NATIVE_KEYS = ("op_type", "reference", "include", "sources", "tolerance")


def _lower(given: object) -> object:
    return given.strip().lower() if isinstance(given, str) else given


def _listed(given: object) -> object:
    return [given] if isinstance(given, str) else given


# In a project, a side or a file may come first: `host:TILE`, `tiling.cpp:TILE`. `Tile[0]` is a template argument.
_ConstantName = Annotated[str, Field(pattern=r"^([\w./+-]+:(::)?)?[A-Za-z_][\w:]*(\[\d+\])?$")]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)


class KnobTable(_Table):
    values: list[Value] | dict[str, Value] | None = None
    low: int | str | None = None
    high: int | str | None = None
    step: int | str | None = None
    powers_of_two: bool = False
    default: Value | None = None
    constant: _ConstantName | list[_ConstantName] | None = None
    platform: Annotated[Platform | None, BeforeValidator(_lower)] = None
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
        knob = Knob(name, tuple(values), values[0], self.constants, when, codes, self.platform)
        if self.platform:
            knob = self._on_platform(knob, chip)
        return knob if default is None else replace(knob, default=knob.value_of(default))

    @property
    def constants(self) -> tuple[str, ...]:
        return (self.constant,) if isinstance(self.constant, str) else tuple(self.constant or ())

    def _on_platform(self, knob: Knob, chip: Mapping[str, Any]) -> Knob:
        """The whole chip is the default. More cores than this chip has are left out."""
        if self.constants or knob.codes:
            raise WorkbenchError("A `platform` knob takes a list of numbers, and no `constant`.")
        whole = 1.0 if self.platform == "ub" else chip["vector_cores"]
        for value in knob.values:
            if self.platform == "ub" and not (type(value) in (int, float) and 0 < float(value) <= 1):
                raise WorkbenchError(f"{value!r} is not a share of UB. Give numbers above 0 and up to 1, such as 0.5.")
            if self.platform == "cores" and not (type(value) is int and value > 0):
                raise WorkbenchError(f"{value!r} is not a number of cores.")
        possible = replace(knob, values=tuple(value for value in knob.values if float(value) <= whole))
        return possible.defaulting_to(whole) if self.default is None else possible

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


class ToleranceTable(_Table):
    atol: float = Field(default=0, ge=0)
    rtol: float = Field(default=0, ge=0)
    pass_rate: float = Field(default=1, gt=0, le=1)


class SpaceFile(_Table):
    format: int = FORMAT
    description: str = ""
    operator: str = Field(min_length=1)
    op_type: str | None = None
    """Which OpDef, in a project's folder that has several."""
    reference: str | None = None
    include: Annotated[list[str], BeforeValidator(_listed)] = []
    sources: Annotated[list[str], BeforeValidator(_listed)] = []
    """A program's other source files."""
    tolerance: ToleranceTable | None = None
    chip: str = "910B3"
    l2: Annotated[Literal["cold", "warm"], BeforeValidator(_lower)] = "cold"
    timeout_s: float = Field(default=60, gt=0, le=86_400)
    values: bool = True
    """False runs without the arithmetic. A winner and an export are still verified with it."""
    waive: Annotated[list[str], BeforeValidator(_listed)] = []
    accept: list[Accepted] = []
    """Those in the space's own file, and those in the file beside it."""
    inherit_faults: bool | None = None
    """Accept what the untouched source does too. Left out, a study of a project or a program does, and a run not."""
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
    def _names_a_host(cls, operator: str) -> str:
        file, _, name = operator.rpartition(":")
        if operator.endswith(".py") or (file.endswith(".py") and not name.isidentifier()):
            raise ValueError('write it as "path/to/file.py:ClassName"')
        return operator.replace("\\", "/")

    @field_validator("reference")
    @classmethod
    def _names_a_function(cls, reference: str | None) -> str | None:
        if reference is not None and not Function.parse(reference):
            raise ValueError('write it as "path/to/file.py:function"')
        return reference

    @model_validator(mode="after")
    def _suits_its_host(self) -> Self:
        if self.is_python and (key := next((key for key in NATIVE_KEYS if getattr(self, key)), "")):
            raise ValueError(f"`{key}` is for an operator project or a program. A Python operator says that itself")
        return self

    @property
    def is_python(self) -> bool:
        return Function.parse(self.operator) is not None


def read_space_file(path: Path) -> SpaceFile:
    document = read_toml(path)
    if document.get("format", FORMAT) not in (FORMAT, str(FORMAT)):
        raise WorkbenchError(f"It has format {document['format']!r}, and this workbench reads format {FORMAT}.")
    file = validated(SpaceFile, document)
    limits.check_limit("knobs", len(file.knobs), limits.MAX_KNOBS)
    limits.check_limit("workloads", len(file.workloads), limits.MAX_WORKLOADS)
    # TOML gives a key to the last table above it, so one added at the end of the file would silently do nothing.
    top_keys = {"constraints", "waive", "l2", "chip", "timeout_s"}
    top_keys |= set() if file.is_python else {*NATIVE_KEYS, "inherit_faults", "values"}
    for workload in file.workloads:
        if strays := sorted(top_keys & set(workload.model_extra or ())):
            raise WorkbenchError(
                f"`{strays[0]}` is inside the workload {workload.name!r}. Move it above every [table]."
            )
    return file.model_copy(update={"accept": [*file.accept, *read_accepted(path)]})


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
