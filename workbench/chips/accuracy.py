"""How far simulated runs have been from cards, by what bounds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from workbench.chips.profile import Family
from workbench.formats.documents import read_toml

Bound = Literal["transfers", "vector", "cube", "scalar", "launch"]
BOUND_NAMES: Mapping[Bound, str] = {
    "transfers": "transfers",
    "vector": "the vector pipe",
    "cube": "the cube's multiply-adds",
    "scalar": "scalar work",
    "launch": "launch",
}
FILE = Path(__file__).with_name("accuracy.toml")
SCORED_FAMILIES = ("A2", "A3")
"""The 950 has too few published timings to leave a family of them out of its fit, and the 310s have none."""


@dataclass(frozen=True)
class PastError:
    """Of published timings with one bound, each simulated on a fit that left out its family. Errors are fractions."""

    timings: int
    median: float
    p90: float


def past_error(family: Family, bound: Bound) -> PastError | None:
    return _past_errors().get(bound) if family in SCORED_FAMILIES else None


@cache
def _past_errors() -> dict[str, PastError]:
    return {bound: PastError(**figures) for bound, figures in read_toml(FILE).items()}
