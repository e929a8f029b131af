"""Workloads for the types and tiling keys that a space's own do not reach."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from workbench.hosts.project.definition import Definition
from workbench.hosts.project.workloads import table_of
from workbench.hosts.tensors import Generated, parse_tensor
from workbench.hosts.workload import Workload

MOST_ELEMENTS = 1 << 21
MOST_TYPES = 12
_EXTENTS = (1, 7, 64, 250, 1024, 4100, 16384, 70_001)


def further_workloads(
    workloads: Sequence[Workload], definition: Definition, key_of: Callable[[Workload], int | None]
) -> list[Workload]:
    """`key_of` asks the tiling function, and gives None for a workload that it refuses."""
    seen = {(_types(one), key_of(one)) for one in workloads}
    smallest = min(workloads, key=lambda one: math.prod(one.get("shape", ())))
    typed = {_types(one): one for one in (*_in_each_type(smallest, definition), smallest)}
    found = []
    for start in list(typed.values())[-MOST_TYPES:]:
        for candidate in (start, *_reshaped(start)):
            if (key := key_of(candidate)) is not None and (_types(candidate), key) not in seen:
                seen.add((_types(candidate), key))
                found.append(replace(candidate, role="confirm"))
    return found


def _types(workload: Workload) -> tuple[str, ...]:
    sources = (parse_tensor(text) for given in table_of(workload, "inputs").values() for text in _listed(given))
    return tuple(source.dtype.name for source in sources if isinstance(source, Generated))


def _in_each_type(workload: Workload, definition: Definition) -> Iterator[Workload]:
    for column in range(definition.columns):
        tables = {}
        for key, ports in (("inputs", definition.inputs), ("outputs", definition.outputs)):
            dtypes = {port.name: port.dtypes_in(column) for port in ports}
            tables[key] = {name: _as(given, dtypes[name]) for name, given in table_of(workload, key).items()}
        try:
            types = "/".join(dict.fromkeys(_types(retyped := replace(workload, parameters={**workload, **tables}))))
        except ValueError:  # A type that NumPy lacks, or that cannot hold the values given.
            continue
        yield replace(retyped, name=f"{workload.name} as {types}")


def _as(given: Any, dtypes: Sequence[str]) -> Any:
    if isinstance(given, list):
        return [_as(text, dtypes) for text in given]
    source = None if given.isidentifier() else parse_tensor(given)
    if not isinstance(source, Generated) or not dtypes or source.dtype.name in dtypes:
        return given
    return re.sub(r"[\w.]+", dtypes[0], given, count=1)


def _reshaped(workload: Workload) -> Iterator[Workload]:
    """The first and the last axis decide most keys. The other one shrinks, so that each stays quick to run."""
    shape = list(workload.get("shape", ()))
    for axis in sorted({0, len(shape) - 1}) if shape else ():
        for extent in _EXTENTS:
            tried = [*shape[:axis], extent, *shape[axis + 1 :]]
            if len(tried) > 1 and math.prod(tried) > MOST_ELEMENTS:
                other = 0 if axis else -1
                tried[other] = max(tried[other] * MOST_ELEMENTS // math.prod(tried), 1)
            if math.prod(tried) <= MOST_ELEMENTS:
                name = f"{workload.name} at {'x'.join(map(str, tried))}"
                yield replace(workload, name=name, parameters={**workload, "shape": tried})


def _listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]
