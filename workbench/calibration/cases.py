"""A case is one probe with its sizes and knobs. A timed case adds its time on a chip."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from workbench.backends.sim.bounds import cores_of
from workbench.calibration.families import FAMILIES
from workbench.calibration.problem import LINE_BYTES, Problem
from workbench.chips import Chip
from workbench.chips.accuracy import Bound, Cores
from workbench.errors import WorkbenchError
from workbench.launch.kernel import run_plan
from workbench.launch.plan import Launch

_DTYPES = {"fp16": "float16", "bf16": "bfloat16", "fp32": "float32", "": "float32"}


class Forecast(NamedTuple):
    time_us: float
    bound: Bound
    cores: Cores


@dataclass(frozen=True)
class ProbeCase:
    name: str
    family: str
    dtype: str
    shape: tuple[int, ...]
    blocks: int
    """0 stands for all the chip's vector cores."""
    knobs: Mapping[str, int]
    l2: str
    scale: int = 1
    """The simulator runs this fraction of the work, on as small a fraction of L2, and extrapolates."""
    pipe: str = ""
    """With this, its time is that for which this pipe of a mean core is busy."""

    @classmethod
    def from_row(cls, row: Mapping[str, str]) -> Self:
        knobs = (pair.split("=") for pair in row["knobs"].split(";") if pair)
        return cls(
            name=row["case"],
            family=row["family"],
            dtype=_DTYPES.get(row["dtype"], row["dtype"]),
            shape=tuple(int(size) for size in row["shape"].split("x") if size),
            blocks=int(row["blocks"] or 0),
            knobs={name: int(value) for name, value in knobs},
            l2=row["l2"],
            scale=int(row["scale"] or 1),
            pipe=row.get("pipe", ""),
        )

    @property
    def waive(self) -> tuple[str, ...]:
        return FAMILIES[self.family].waive

    def launch(self, chip: Chip, scale: int = 1) -> Launch:
        """What to time on a card, with this case's `l2` and `waive`."""
        blocks = self.blocks or chip.vector_cores
        return FAMILIES[self.family].launch(
            Problem(self.shape, np.dtype(self.dtype), blocks, self.knobs, chip.ub_bytes, scale)
        )

    def simulate_us(self, chips: Sequence[Chip], scale: int | None = None) -> list[float]:
        return [forecast.time_us for forecast in self.forecasts(chips, scale)]

    def forecasts(self, chips: Sequence[Chip], scale: int | None = None) -> list[Forecast]:
        """At full size, on each of these variants of one chip."""
        scale = scale or self.scale
        launch, forecasts = self.launch(chips[0], scale), []
        # A product that is cut on both sides keeps more of its inputs than of its work.
        l2_scale = scale // self.knobs.get("cut", 1)
        for chip in chips:
            small = chip.model_copy(update={"l2_bytes": max(LINE_BYTES, chip.l2_bytes // l2_scale)})
            run = run_plan(
                launch,
                chip=small,
                l2=self.l2,
                waive=self.waive,
                advice=False,
                timeout_s=600,
                values=FAMILIES[self.family].values,
            )
            if run.status != "ok" or run.latency_us is None or run.bound is None:
                raise WorkbenchError(f"The probe {self.name} cannot run on {chip.name}: {run.findings[0]}")
            fixed_us = (chip.launch_ns + chip.launch_per_block_ns * min(launch.blocks, chip.vector_cores) / 2) / 1e3
            time_us = fixed_us + (run.latency_us - fixed_us) * scale
            if self.pipe and run.breakdown:
                time_us = scale * fmean(core.busy_us[self.pipe] for core in run.breakdown.cores)
            forecasts.append(Forecast(time_us, run.bound, cores_of(run)))
        return forecasts


@dataclass(frozen=True)
class TimedCase:
    case: ProbeCase
    chip: Chip
    measured_us: float
    uncertainty: float = 0.02
    """How far the model may be expected to miss it, as a fraction."""


def table(name: str) -> list[dict[str, str]]:
    with (Path(__file__).parent / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def card_cases() -> list[ProbeCase]:
    """Cases that between them show every parameter that the fitter varies, at sizes that suit any A2, A3 or 950."""
    return [ProbeCase.from_row(row) for row in table("card_cases")]
