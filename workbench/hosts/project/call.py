"""One call of an operator: its tensors matched to the OpDef, and its outputs worked out."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.project.attributes import attribute_words, checked_attrs
from workbench.hosts.project.definition import Definition, Port
from workbench.hosts.project.dtypes import DATA_TYPES, NAMES, UNDEFINED
from workbench.hosts.project.formats import checked_formats, doubt, fitting_columns, likeliest, not_allowed
from workbench.launch.arguments import FOUR_BIT, checked_dtype, whole_number

MOST_AXES = 25  # gert::Shape::kMaxDimNum


@dataclass(frozen=True, init=False)
class TensorSpec:
    """A tensor's shape and type, without its values."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def __init__(self, shape: Sequence[int], dtype: DTypeLike) -> None:
        object.__setattr__(self, "shape", tuple(whole_number(size, "A size in a shape") for size in shape))
        object.__setattr__(self, "dtype", _checked_dtype(dtype))

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def __str__(self) -> str:
        return f"{self.dtype.name}[{','.join(map(str, self.shape))}]"


Tensor = NDArray[Any] | TensorSpec
Given = Mapping[str, Tensor | Sequence[Tensor] | None]
Outputs = Mapping[str, Tensor | Sequence[Tensor] | str | None]
"""An array gives an output its initial values, and a name makes it the memory of that input."""
Members = Mapping[str, tuple[Tensor, ...]]
"""By port: none for an absent tensor, one for a plain tensor, and any number for a list."""
Inferred = Sequence[tuple[int, list[int] | None]]


@dataclass(frozen=True)
class OperatorCall:
    definition: Definition
    inputs: Members
    attrs: Mapping[str, Any]
    outputs: Members
    """Until `with_outputs`, only those that were given or are in place."""
    columns: tuple[int, ...]
    """The OpDef's columns that fit the types and the given formats, the likeliest first."""
    shared: Mapping[str, str]
    """For each output that is an input's memory, that input."""
    written: frozenset[str]
    """The inputs that the kernel may write."""
    formats: Mapping[str, str]
    """Those that were given."""

    @classmethod
    def of(
        cls,
        definition: Definition,
        inputs: Given,
        attrs: Mapping[str, Any],
        outputs: Outputs,
        written: Iterable[str] = (),
        formats: Mapping[str, object] | None = None,
    ) -> "OperatorCall":
        given = _members(definition, "input", definition.inputs, inputs)
        if missing := [port.name for port in definition.inputs if not port.optional and port.name not in given]:
            raise WorkbenchError(f"{definition.name} needs the input{'s' * (len(missing) > 1)} {', '.join(missing)}.")
        taken = {port.name: given.get(port.name, ()) for port in definition.inputs}
        shared = {name: value for name, value in outputs.items() if isinstance(value, str)}
        for port in (port for port in definition.outputs if port.in_place):
            if port.name in outputs.keys() - shared.keys() or shared.setdefault(port.name, port.name) != port.name:
                raise WorkbenchError(
                    f"{definition.name} writes over its input {port.name}, so give it only as an input."
                )
        # An operator with no outputs does its work in its inputs, and the OpDef does not say in which.
        written = frozenset([*shared.values(), *(written or (() if definition.outputs else taken))])
        for name in written - taken.keys():
            raise unknown_name(f"input of {definition.name}", name, taken)
        apart = {name: value for name, value in outputs.items() if not isinstance(value, str)}
        for name in shared.keys() - (names := [port.name for port in definition.outputs]):
            raise unknown_name(f"output of {definition.name}", name, names)
        known = _members(definition, "output", definition.outputs, apart)
        known |= {name: taken[source] for name, source in shared.items()}
        named = checked_formats(definition, formats or {})
        columns = _columns(definition, taken, known, named)
        return cls(definition, taken, checked_attrs(definition, attrs), known, columns, shared, written, named)

    @classmethod
    def empty(cls, definition: Definition) -> "OperatorCall":
        """Every tensor absent, which leaves the types to the first column."""
        inputs, outputs = ({port.name: () for port in ports} for ports in (definition.inputs, definition.outputs))
        return cls(definition, inputs, {}, outputs, _columns(definition, {}, {}, {}), {}, frozenset(), {})

    def with_outputs(self, infer: Callable[[list[object]], Inferred]) -> "OperatorCall":
        """Outputs that were not given follow the OpDef where it settles them, and otherwise the project's inference."""
        slots = [(port, *slot) for port in self.definition.outputs for slot in self._settled(port)]
        if any(dtype is None or shape is None for _, dtype, shape in slots):
            words: list[object] = [len(self.definition.outputs)]
            for port in self.definition.outputs:
                own = [(dtype, shape or ()) for other, dtype, shape in slots if other is port]
                words += [len(own), *(word for slot in own for word in self._tensor_words(port, *slot))]
            wants_shapes = any(shape is None for _, _, shape in slots)
            inferred = infer([*self.words(words), int(wants_shapes)])
            slots = [
                (port, dtype or NAMES.get(number), dims if shape is None else shape)
                for (port, dtype, shape), (number, dims) in zip(slots, inferred, strict=True)
            ]
        if unknown := [port for port, _, shape in slots if shape is None or min(shape, default=0) < 0]:
            raise self._not_inferred("the shape", *dict.fromkeys(unknown))
        outputs = {
            port.name: self.outputs[port.name]
            if port.name in self.outputs
            else tuple(self._spec(*slot) for slot in slots if slot[0] is port)
            for port in self.definition.outputs
        }
        return replace(self, outputs=outputs, columns=_columns(self.definition, self.inputs, outputs, self.formats))

    def words(self, output_words: Sequence[object] | None = None) -> Iterator[object]:
        """The node, for a request."""
        yield self.definition.name
        yield from self._side_words(self.definition.inputs, self.inputs)
        yield from output_words or self._side_words(self.definition.outputs, self.outputs)
        yield from attribute_words(self.definition, self.attrs)

    def format_of(self, port: Port) -> str:
        if port.name not in self.formats:
            port = next((one for one in self.definition.inputs if one.name == port.format_of), port)
        return self.formats.get(port.name) or likeliest(port, self.columns[0], _ranks(port, self.inputs, self.outputs))

    def _settled(self, port: Port) -> list[tuple[str | None, Sequence[int] | None]]:
        """The type and the shape of each of an output's members, as far as they are known without inference."""
        if port.name in self.outputs:
            return [(member.dtype.name, member.shape) for member in self.outputs[port.name]]
        dtypes = self._possible_dtypes(port)
        dtype = dtypes[0] if len(dtypes) == 1 else None
        if like := self.inputs.get(port.shape_of or ""):
            return [(dtype, member.shape) for member in like]
        lists = [self.inputs[one.name] for one in self.definition.inputs if one.dynamic]
        if port.dynamic and not lists:
            raise self._not_inferred("the number of tensors", port)
        return [(dtype, None)] * (len(lists[0]) if port.dynamic else 1)

    def _possible_dtypes(self, port: Port) -> list[str]:
        if like := self.inputs.get(port.type_of or ""):
            return [like[0].dtype.name]
        return list(dict.fromkeys(dtype for column in self.columns for dtype in port.dtypes_in(column)))

    def _spec(self, port: Port, dtype: str | None, shape: Sequence[int] | None) -> TensorSpec:
        if dtype is None:
            dtype, *others = [one for one in self._possible_dtypes(port) if one in np.sctypeDict] or ["an unknown type"]
            if others:
                raise self._not_inferred(f"the type ({' or '.join([dtype, *others])})", port)
        if dtype not in np.sctypeDict:
            raise WorkbenchError(f"The output {port.name} of {self.definition.name} is of {dtype}, which NumPy lacks.")
        return TensorSpec(shape or (), dtype)

    def _not_inferred(self, what: str, *ports: Port) -> WorkbenchError:
        return WorkbenchError(
            f"{self.definition.name} does not infer {what} of {', '.join(port.name for port in ports)}. "
            "Give each such output's type and shape, with --output or a workload's `outputs`."
        )

    def _side_words(self, ports: Sequence[Port], members: Members) -> Iterator[object]:
        yield len(ports)
        for port in ports:
            yield len(members[port.name])
            for member in members[port.name]:
                if port.value_dependent and isinstance(member, TensorSpec):
                    raise WorkbenchError(
                        f"The host code of {self.definition.name} reads the values of {port.name}. Give an array."
                    )
                data = member.tobytes() if port.value_dependent and isinstance(member, np.ndarray) else None
                yield from self._tensor_words(port, member.dtype.name, member.shape, data)

    def _tensor_words(
        self, port: Port, dtype: str | None, shape: Sequence[int], data: bytes | None = None
    ) -> list[object]:
        number = DATA_TYPES[dtype].number if dtype and dtype in DATA_TYPES else UNDEFINED
        return [number, self.format_of(port), len(shape), *shape, "-" if data is None else f"x{data.hex()}"]


def _checked_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    """The launch packs a 4-bit type."""
    return np.dtype(dtype) if dtype in FOUR_BIT else checked_dtype(dtype)


def _members(definition: Definition, side: str, ports: Sequence[Port], given: Given) -> dict[str, tuple[Tensor, ...]]:
    by_name = {port.name: port for port in ports}
    members: dict[str, tuple[Any, ...]] = {}
    for name, value in given.items():
        if name not in by_name:
            raise unknown_name(f"{side} of {definition.name}", name, by_name)
        port, what = by_name[name], f"The {side} {name} of {definition.name}"
        if value is None and not port.optional and not port.dynamic:
            raise WorkbenchError(f"{what} is not optional.")
        if isinstance(value, list | tuple) and not port.dynamic:
            raise WorkbenchError(f"{what} is one tensor, and was given a list.")
        listed = () if value is None else value if isinstance(value, list | tuple) else [value]
        members[name] = tuple(np.asarray(one) if isinstance(one, np.generic) else one for one in listed)
        for one in members[name]:
            if not isinstance(one, np.ndarray | TensorSpec):
                raise WorkbenchError(f"{what} takes NumPy arrays, not {type(one).__name__}.")
            if len(one.shape) > MOST_AXES:
                raise WorkbenchError(f"{what} has {len(one.shape)} axes, and CANN allows {MOST_AXES}.")
            _checked_dtype(one.dtype)
    return members


def _columns(definition: Definition, inputs: Members, outputs: Members, formats: Mapping[str, str]) -> tuple[int, ...]:
    """Each tensor narrows the choice in turn, so that an error can say which one ended it."""
    columns = list(range(definition.columns))
    narrowing: list[str] = []
    for side, ports, members in (("input", definition.inputs, inputs), ("output", definition.outputs, outputs)):
        for port in ports:
            for dtype in dict.fromkeys(member.dtype.name for member in members.get(port.name, ())):
                fitting = [column for column in columns if dtype in port.dtypes_in(column)]
                if not fitting:
                    allowed = dict.fromkeys(one for column in columns for one in port.dtypes_in(column))
                    context = f" with {' and '.join(narrowing)}" if dtype in port.dtypes else ""
                    raise WorkbenchError(
                        f"The OpDef of {definition.name} does not allow {dtype} for the {side} {port.name}{context}. "
                        f"It allows: {', '.join(allowed if context else dict.fromkeys(port.dtypes))}."
                    )
                narrowing += [f"{port.name} as {dtype}"] if fitting != columns else []
                columns = fitting
    ports = definition.inputs + definition.outputs
    for port in (port for port in ports if port.name in formats):
        if not (fitting := fitting_columns(port, formats[port.name], columns)):
            raise not_allowed(definition, port, formats[port.name], columns, f" with {' and '.join(narrowing)}")
        narrowing += [f"{port.name} as {formats[port.name]}"] if fitting != columns else []
        columns = fitting

    def doubts(column: int) -> list[int]:
        ranked = ((port, _ranks(port, inputs, outputs)) for port in ports)
        return list(
            map(sum, zip(*(doubt(likeliest(port, column, ranks), ranks) for port, ranks in ranked), strict=True))
        )

    return tuple(sorted(columns, key=doubts))


def _ranks(port: Port, inputs: Members, outputs: Members) -> list[int]:
    return [len(member.shape) for member in inputs.get(port.name) or outputs.get(port.name, ())]
