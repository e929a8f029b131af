"""What bounds a simulated run."""

from collections.abc import Mapping, Sequence

from workbench.chips import Chip
from workbench.chips.accuracy import Bound, Cores, cores_using
from workbench.launch.plan import Launch
from workbench.launch.run import Breakdown, Run

_COMPUTING: Mapping[str, Bound] = {"S": "scalar", "V": "vector", "M": "cube"}


def with_multiply_adds(of_bytes_us: float, breakdown: Breakdown | None, chip: Chip) -> float:
    """The lower bound, given that of the bytes alone. Moving and multiplying can overlap, so the longer one counts."""
    return max(of_bytes_us, chip.launch_ns / 1e3 + breakdown.least_cube_us) if breakdown else of_bytes_us


def cores_of(run: Run) -> Cores:
    return cores_using([name for name, use in run.memories.items() if use.total_bytes])


def bound_of(breakdown: Breakdown, chip: Chip, launches: Sequence[Launch]) -> Bound:
    """The longest of the launches' own cost and the busy time of any one pipe."""
    busy_us, pipe = max((time_us, pipe) for core in breakdown.cores for pipe, time_us in core.busy_us.items())
    launch_ns = sum(chip.launch_ns + chip.launch_per_block_ns * launch.blocks for launch in launches)
    return "launch" if launch_ns > busy_us * 1e3 else _COMPUTING.get(pipe, "transfers")
