"""What a workload of an operator project says: its `inputs`, `attrs`, `outputs` and `formats`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from workbench.errors import WorkbenchError
from workbench.hosts.tensors import Generated, SameAs, Saved, TensorSource, parse_tensor
from workbench.hosts.workload import Workload

Sources = dict[str, TensorSource | list[TensorSource]]
"""By name. A dynamic input or output has a list."""


def table_of(workload: Workload, key: str) -> Mapping[str, Any]:
    if not isinstance(table := workload.get(key, {}), Mapping):
        raise WorkbenchError(f"In the workload {workload.name!r}, `{key}` must be a table: {key} = {{ NAME = ... }}.")
    return table


def tensors_of(workload: Workload, key: str) -> Sources:
    """Its `inputs` or its `outputs`. Where `shape` is not that of the input `shape_of`, they all follow it."""
    sources = _parsed(workload, key)
    lead = _parsed(workload, "inputs").get(workload.get("shape_of", ""))
    if not isinstance(lead, Generated) or (shape := tuple(workload.get("shape", lead.shape))) == lead.shape:
        return sources
    if len(shape) != len(lead.shape):
        raise WorkbenchError(f"In the workload {workload.name!r}, `shape` must have {len(lead.shape)} extents.")

    def resized(source: TensorSource) -> TensorSource:
        return source.following(lead.shape, shape) if isinstance(source, Generated) else source

    return {name: list(map(resized, one)) if isinstance(one, list) else resized(one) for name, one in sources.items()}


def each(sources: Sources) -> Iterator[TensorSource]:
    for source in sources.values():
        yield from source if isinstance(source, list) else [source]


def with_shapes(workloads: Sequence[Workload]) -> tuple[Workload, ...]:
    """Adds the `shape` and `dtype` of the largest input, by which an export chooses a config and makes new shapes."""
    inputs = [_parsed(workload, "inputs") for workload in workloads]
    sizes = {
        name: math.prod(source.shape)
        for name, source in inputs[0].items()
        if all(isinstance(one.get(name), Generated) for one in inputs) and isinstance(source, Generated)
    }
    if not sizes:
        return tuple(workloads)
    name, shaped = max(sizes, key=sizes.__getitem__), []
    for workload, sources in zip(workloads, inputs, strict=True):
        lead = sources[name]
        assert isinstance(lead, Generated)
        is_fixed = any(isinstance(source, Saved) for source in each(sources)) or not lead.shape
        added = {"shape_of": name, "dtype": lead.dtype.name, **({} if is_fixed else {"shape": list(lead.shape)})}
        shaped.append(replace(workload, parameters=added | dict(workload)))
    return tuple(shaped)


def _parsed(workload: Workload, key: str) -> Sources:
    sources: Sources = {}
    for name, given in table_of(workload, key).items():
        try:
            if key == "outputs" and isinstance(given, str) and given in table_of(workload, "inputs"):
                sources[name] = SameAs(given)
            else:
                sources[name] = list(map(parse_tensor, given)) if isinstance(given, list) else parse_tensor(given)
        except WorkbenchError as error:
            raise WorkbenchError(f"In the workload {workload.name!r}, `{key}.{name}`: {error}") from None
    return sources
