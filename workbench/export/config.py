"""The exported config: what was tuned, for which shapes, and how it was timed. Reading one needs no study."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from workbench import chips
from workbench.errors import WorkbenchError
from workbench.formats.documents import read_json
from workbench.hosts.config import Value
from workbench.hosts.workload import Role
from workbench.space.validation import validated

FORMATS = (1, 2)
Extent = int | list[int]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class TunedWorkload(_Record):
    """The winner on one of the space's workloads."""

    name: str
    role: Role
    parameters: dict[str, Any]
    latency_us: float
    default_latency_us: float | None
    ub_bytes: int


class KernelBuild(_Record):
    """A kernel, as verified launches built it."""

    file: str
    entry: str
    """With its template arguments."""
    tiling_key: int | None = Field(ge=0)
    """None where the launches had none, which a kernel sees as 0."""
    constants: dict[str, Value]
    """Every constant that was overridden, whether by a knob or by the tiling function."""
    defines: dict[str, str]
    """The `-D` flags."""


class ShapeRange(_Record):
    """One config, and the shapes that it holds for."""

    exact: dict[str, Value]
    """Parameters that must be equal, such as the type."""
    low: dict[str, Extent]
    high: dict[str, Extent]
    """Both ends are included. A list has one bound for each axis, and matches only that rank."""
    max_elements: int = Field(ge=0)
    """The greatest product of all the extents."""
    trial: int
    knobs: dict[str, Value]
    constants: dict[str, Value]
    """Of the compile-time knobs, and those that the tiling function derives, where all of `kernels` agree."""
    tiling_key: int = Field(ge=0)
    """What every verified run used: that of the first of `kernels` to have one, or else 0.

    In format 1 it is not the kernel's key, and only numbers the different sets of constants.
    """
    kernels: list[KernelBuild] = []
    """In the order of their first launch. Format 1 has none."""
    blocks: int = Field(ge=0)
    """What every verified launch used. 0 where the tiling function derives it from the shape and knobs."""
    most_blocks: int
    ub_bytes: int
    """The most that a verified run needed, scratch included."""
    verified: list[dict[str, Extent]]
    """The shapes on which it ran and passed."""

    @model_validator(mode="after")
    def _bounds_agree(self) -> Self:
        ranks = [{name: np.shape(bound) for name, bound in end.items()} for end in (self.low, self.high)]
        if ranks[0] != ranks[1] or any(np.any(np.greater(self.low[name], self.high[name])) for name in self.low):
            raise ValueError("`low` and `high` must bound the same extents, with `low` the lesser")
        return self

    def holds_for(self, shape: Mapping[str, Any]) -> bool:
        if any(shape[name] != value for name, value in self.exact.items()):
            return False
        for name, low in self.low.items():
            extent = np.asarray(shape[name])
            if extent.shape != np.shape(low) or np.any(extent < low) or np.any(extent > self.high[name]):
                return False
        return math.prod(int(axis) for name in self.low for axis in np.ravel(shape[name])) <= self.max_elements

    def fits(self, chip: chips.Chip) -> bool:
        return self.ub_bytes <= chip.ub_bytes and max(self.blocks, self.most_blocks) <= chip.vector_cores


@dataclass(frozen=True)
class Selection:
    knobs: Mapping[str, Value]
    constants: Mapping[str, Value]
    blocks: int
    tiling_key: int
    note: str
    """Empty on the chip that was tuned. On another, it says where the timing came from."""
    kernels: tuple[KernelBuild, ...] = ()


class TunedConfig(_Record):
    """A config exported by the Ascend workbench."""

    format: Literal[1, 2] = 1
    space: str
    chip: str
    family: str | None = None
    soc_names: list[str]
    backend: str
    measured: bool
    timing: Literal["simulated", "measured"]
    """What every latency in the file is."""
    source_hash: str
    """SHA-256 over the operator, kernels and headers."""
    versions: dict[str, str]
    """Of what gave the latencies."""
    verified_with: dict[str, str] = {}
    """The versions of what verified the configs when they were exported. Format 1 has none."""
    l2: Literal["cold", "warm"]
    waived: list[str]
    """The kinds of error that the space accepts and an exported config has."""
    knobs: dict[str, Value]
    """The best single config. A knob that does not apply is left out."""
    constants: dict[str, Value]
    """Its compile-time knobs by source constant, and the constants derived from them that no workload changes."""
    latency_us: float
    """Its weighted geometric mean over the search workloads."""
    ub_bytes: int
    """The most that it declared on any workload."""
    speedup: float | None
    """Over the space's default config."""
    ranges: list[ShapeRange] = []
    """The config for each range of shapes. No two overlap."""
    notes: list[str] = []
    """What verification found: why a range is smaller or has another config, and whose times are given."""
    workloads: list[TunedWorkload]

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "TunedConfig":
        """Read a file that was exported as JSON."""
        try:
            document = read_json(Path(path).expanduser(), _without_repeats)
            if isinstance(document, dict) and isinstance(document.get("format"), str):
                raise WorkbenchError("its `format` is text. Write numbers without quotes.")
            if isinstance(document, dict) and document.get("format", 1) not in FORMATS:
                raise WorkbenchError(f"it has format {document['format']!r}, and this workbench reads 1 and 2.")
            return validated(cls, document)
        except (OSError, ValueError) as error:
            raise WorkbenchError(f"Cannot read the exported config {path}: {error}") from None

    def select(self, chip: chips.ChipLike | None = None, /, **shape: Any) -> Selection | None:
        """The config for a shape, given as workload parameters. None where none was verified or none fits.

        Another chip of the family gets it too if it has the UB and the cores, with a note that says so.
        """
        if missing := sorted({name for one in self.ranges for name in (*one.exact, *one.low)} - shape.keys()):
            raise WorkbenchError(f"The config for {self.space} is chosen by {', '.join(missing)} too. Pass each.")
        found = next((one for one in self.ranges if one.holds_for(shape)), None)
        if found is None:
            return None
        note = ""
        if chip is not None:
            here = chips.chip(chip)
            if here.family != self.family or here.ub_bytes < found.ub_bytes:
                return None
            if here.name != self.chip:
                if not found.fits(here):
                    return None
                note = f"It was tuned on {self.chip}, where its times were {self.timing}. It fits {here.name}."
        return Selection(found.knobs, found.constants, found.blocks, found.tiling_key, note, tuple(found.kernels))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if table.setdefault(key, value) is not value:
            raise WorkbenchError(f"the key {key!r} appears twice.")
    return table
