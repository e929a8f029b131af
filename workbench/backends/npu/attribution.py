"""Finding each run's launches among the rows of one profiler session.

The runtime only logs a launch that it refuses, and the configs of a study share their kernel's name, so neither
counting nor names can tell runs apart. Each run's timed launches lie between two launches of a marker kernel.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.backends.npu.request import Reply, Request
from workbench.errors import WorkbenchError
from workbench.profiler.reading import read_profile

Rows = list[tuple[str, float]]
"""The name and duration of each kernel, in the order in which they started."""


def marked_rows(folder: Path, marker: str, runs: int) -> list[Rows]:
    """For each run. Empty if a marker is missing, or the profiler wrote nothing, which it logs and does not raise."""
    try:
        rows = sorted(read_profile(next(folder.rglob("kernel_details.csv"))), key=lambda row: row.start_us)
    except (StopIteration, WorkbenchError):
        return []
    marks = [index for index, row in enumerate(rows) if marker in row.name]
    if len(marks) != 2 * runs:
        return []
    return [
        [(row.name, row.duration_us or 0.0) for row in rows[start + 1 : end]]
        for start, end in zip(marks[::2], marks[1::2], strict=True)
    ]


def with_samples(reply: Reply, request: Request, rows: Rows | None) -> Reply:
    """It has samples only if the rows are exactly the launches that were asked for."""
    if rows is None:
        return replace(reply, has_no_profile=True)
    # A name may be mangled or suffixed. Those of torch's own kernels, which restore and flush, start with aclnn.
    wanted = [call.name for call in request.calls]
    ours = [row for row in rows if any(name in row[0] for name in wanted) and not row[0].startswith("aclnn")]
    if not _are_named(ours, wanted * request.repeats):
        seen = f"{len(ours)} of {len(wanted) * request.repeats} launches"
        missing = ("crash", f"the profiler saw {seen}, so the runtime may have refused them")
        return replace(reply, problems=(*reply.problems, missing))
    durations_us = np.reshape([duration_us for _, duration_us in ours], (request.repeats, -1))
    return replace(reply, samples_us=tuple(durations_us.sum(axis=1).tolist()))


def _are_named(rows: Rows, names: Sequence[str]) -> bool:
    return len(rows) == len(names) and all(name in seen for (seen, _), name in zip(rows, names, strict=True))
