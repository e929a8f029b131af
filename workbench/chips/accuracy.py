"""How far simulated runs have been from cards, by what bounds them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from workbench.chips.profile import Family
from workbench.formats.documents import read_toml

Bound = Literal["transfers", "vector", "cube", "scalar", "launch"]
Cores = Literal["vector", "cube", "mixed"]
BOUND_NAMES: Mapping[Bound, str] = {
    "transfers": "transfers",
    "vector": "the vector pipe",
    "cube": "the cube's multiply-adds",
    "scalar": "scalar work",
    "launch": "launch",
}
ANY_BOUND = "any"
"""The key of all timings of one kind of kernel, which stand in for a bound that has too few of its own."""
FILE = Path(__file__).with_name("accuracy.toml")


@dataclass(frozen=True)
class PastError:
    """Of published timings of one kind, each simulated on a fit that left out its family. Errors are fractions."""

    timings: int
    median: float
    p90: float


def cores_using(memories: Collection[str]) -> Cores:
    """The kind of a kernel that has put something in these memories."""
    if all(name == "UB" for name in memories):
        return "vector"
    return "mixed" if "UB" in memories else "cube"


def table_for(family: Family, cores: Cores) -> str:
    """A2 and A3 share their cores, and so their timings."""
    return f"{'A2' if family == 'A3' else family} {cores}"


def past_error(family: Family, bound: Bound, cores: Cores = "vector") -> PastError | None:
    """None where no kernel with such cores has been compared with such a card."""
    errors = _past_errors().get(table_for(family, cores), {})
    return errors.get(bound, errors.get(ANY_BOUND))


@cache
def _past_errors() -> dict[str, dict[str, PastError]]:
    return {
        table: {bound: PastError(**figures) for bound, figures in bounds.items()}
        for table, bounds in read_toml(FILE).items()
    }
