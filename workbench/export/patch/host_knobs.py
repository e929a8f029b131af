"""The knobs that an operator's Python reads, and that the user's own tiling function must therefore be given."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.hosts.config import Config, Value
from workbench.launch.arguments import Out, Tiling, Workspace
from workbench.launch.plan import Launch
from workbench.space.space import Space


def host_knobs(space: Space, knobs: Mapping[str, Value]) -> dict[str, Value]:
    """Every host-time knob, and each compile-time one that `plan` asks for by name or that changes its launches."""
    config, asked = space.grid.config(knobs), set[str]()
    watched = replace(
        config,
        _values=_Watched(config, asked),
        active=_Watched(config.active, asked),
        constants=_Watched(config.constants, asked),
    )
    for workload in space.workloads:
        space.operator.plan(space.inputs(workload), watched, config.told_of(space.chip))

    def is_read(name: str) -> bool:
        knob = space.knobs[name]
        if not knob.constants or not asked.isdisjoint((name, *knob.constants)):
            return True
        others = (space.grid.config({**knobs, name: value}) for value in {knob.values[0], knob.values[-1]})
        legal = [other for other in others if space.grid.is_legal(other) and other[name] != config[name]]
        return any(_tiling(space, other) != _tiling(space, config) for other in legal)

    return {name: value for name, value in config.active.items() if is_read(name)}


class _Watched(dict[str, Any]):
    """Notes the keys that are asked for. Copying it whole, as `wb.Kernel` does, asks for none."""

    def __init__(self, values: Mapping[str, Any], asked: set[str]) -> None:
        super().__init__(values)
        self._asked = asked

    def __getitem__(self, key: str) -> Any:
        self._asked.add(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        self._asked.add(key)
        return super().get(key, default)


def _tiling(space: Space, config: Config) -> object:
    """All that a host decides, apart from the constants."""
    try:
        searched = (workload for workload in space.workloads if workload.role == "search")
        return [_decided(space.plan(space.inputs(workload), config)) for workload in searched]
    except WorkbenchError:
        return None


def _decided(launches: Sequence[Launch]) -> object:
    def fact(argument: object) -> object:
        if isinstance(argument, np.ndarray | Out | Workspace):
            return argument.nbytes
        return repr(vars(argument) if isinstance(argument, Tiling) else argument)

    return [
        (one.kernel.path, one.kernel.tiling_key, one.grid, one.threads, one.dynamic_ub_bytes, *map(fact, one.args))
        for one in launches
    ]
