"""Knobs for the base block and the depths of each TCubeTiling that a host has a tiler fill."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from workbench.errors import MachineFault, WorkbenchError
from workbench.hosts.config import Config
from workbench.hosts.native import NativeHost
from workbench.hosts.project.matmul_tilings import BY_TILER, FIXED, PREFIX
from workbench.space.space import Space

MOST_TILINGS = 4
_L0_BYTES, _L0C_BYTES = 64 << 10, 128 << 10
_L1_BYTES = (512 - 4) << 10  # less a bias and a scale for each column
# By knob: its values, with the default first, and the fields that it sets.
_KNOBS = {
    "base_m": ([128, 16, 32, 64, 256], ["baseM"]),
    "base_n": ([128, 32, 64, 256], ["baseN"]),
    "base_k": ([64, 32, 128, 256], ["baseK"]),
    "step_ka": ([2, 1, 4, 8], ["stepKa"]),
    "step_kb": ([2, 1, 4, 8], ["stepKb"]),
    "a_packets": ([2, 1], ["dbA1"]),
    "b_packets": ([2, 1], ["dbB1"]),
    "l0_buffers": ([2, 1], ["dbL0A", "dbL0B"]),
    "l0c_buffers": ([1, 2], ["dbL0C"]),
    "iterate_order": ([0, 1], ["iterateOrder"]),
}
_CONSTRAINTS = (
    "{_}base_m * {_}base_k * {_}l0_buffers * {size} <= {l0}",
    "{_}base_n * {_}base_k * {_}l0_buffers * {size} <= {l0}",
    "{_}base_m * {_}base_n * {_}l0c_buffers * 4 <= {l0c}",
    "({_}base_m * {_}step_ka * {_}a_packets + {_}base_n * {_}step_kb * {_}b_packets) * {_}base_k * {size} <= {l1}",
)


@dataclass(frozen=True)
class TilingKnobs:
    knobs: dict[str, dict[str, Any]] = field(default_factory=dict)
    constraints: list[str] = field(default_factory=list)
    unfit: list[str] = field(default_factory=list)
    """The tilings whose kernel gave wrong results with another base block."""


def tiling_knobs(space: Space, on_try: Callable[[str], object]) -> TilingKnobs:
    """Only the operator's own calls: one in shared code would change other operators too."""
    host, found = space.operator, TilingKnobs()
    assert isinstance(host, NativeHost)
    home = space.operator_file if space.operator_file.is_dir() else space.operator_file.parent
    own = (one for one in host.constants() if one.name.startswith(f"{PREFIX}::") and one.file.is_relative_to(home))
    tilings = list(dict.fromkeys(one.name for one in own if one.value == BY_TILER))[:MOST_TILINGS]
    for tiling in tilings:
        on_try(tiling)
        if not (size := _input_bytes(space, tiling)):
            found.unfit.append(tiling)
            continue
        words = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", tiling.rpartition(":")[2]).lower()
        start = f"{words.strip('_')}_" if tilings[1:] else "mm_"
        found.knobs[f"{start}tiling"] = {"values": [BY_TILER, FIXED], "constant": tiling}
        for name, (values, fields) in _KNOBS.items():
            constants = [f"{tiling}::{one}" for one in fields]
            found.knobs[start + name] = {
                "values": sorted(values),
                "default": values[0],
                "constant": constants if constants[1:] else constants[0],
                "when": f"{start}tiling == '{FIXED}'",
            }
        sizes = {"size": size, "l0": _L0_BYTES, "l0c": _L0C_BYTES, "l1": _L1_BYTES}
        found.constraints.extend(one.format(_=start, **sizes) for one in _CONSTRAINTS)
    return found


def _input_bytes(space: Space, tiling: str) -> int | None:
    """The size of an input's element, by the deepest base block that runs. None if none keeps the results."""
    searched = [one for one in space.workloads if one.role == "search"]
    for size in (1, 2, 4):
        fields = {"baseM": 64, "baseN": 64, "baseK": _L0_BYTES // (64 * size)}
        config = Config({}, {}, {f"{tiling}::{name}": value for name, value in fields.items()})
        try:
            if all(space.evaluate(one, config, advice=False).status == "ok" for one in searched):
                return size
        except MachineFault:
            raise
        except WorkbenchError:
            return None
    return None
