"""Studies made up from a formula, so that views are tested on known numbers and nothing is built."""

import itertools
import math
from pathlib import Path

import workbench as wb
from workbench.space.file import SpaceFile
from workbench.tuning.store.manifest import Manifest
from workbench.tuning.trial import Result

WORKLOADS = {"small": 1.0, "large": 4.0}


def space(**keys):
    document = {
        "operator": "host.py:Nothing",
        "constraints": ["tile * blocks <= 16384"],
        "knobs": {
            "tile": {"values": [256, 512, 1024, 2048], "constant": "TILE"},
            "blocks": {"values": [1, 2, 4, 8, 16]},
            "spare": {"values": ["a", "b"]},
        },
        "workloads": [{"name": name} for name in WORKLOADS],
    }
    return wb.Space.of(
        Path("/nowhere/made_up.toml"), SpaceFile.model_validate(document | keys), wb.chip("910B3"), "sim"
    )


def trial(number, knobs, latency_us=None, ub_bytes=2048, status="ok", reason="", measured=False):
    """`latency_us` is the geometric mean over the two workloads."""
    mean = math.sqrt(math.prod(WORKLOADS.values()))
    results = {
        name: Result("ok" if latency_us else status, latency_us and latency_us * size / mean, ub_bytes=ub_bytes)
        for name, size in WORKLOADS.items()
    }
    return wb.Trial(number, knobs, status, measured, latency_us, ub_bytes, reason, results)


def study(trials, within=None, measured=False):
    within, path = within or space(), Path("/nowhere/study")
    manifest = Manifest.of(within, {}, path).model_copy(update={"measured": measured})
    return wb.Study(path, within, manifest, tuple(trials))


def swept(measured=False):
    """Every legal config. `blocks` matters most and `spare` not at all, and the largest tile overflows."""
    grid, trials = space().grid, []
    for values in itertools.product(*(knob.values for knob in grid.knobs.values())):
        knobs = dict(zip(grid.knobs, values, strict=True))
        if not grid.is_legal(grid.config(knobs)):
            continue
        if knobs["tile"] == 2048:
            outcome = {"status": "ub_overflow", "ub_bytes": 200 * 1024, "reason": "small: too big"}
        else:
            outcome = {"latency_us": 160 / knobs["blocks"] + 1024 / knobs["tile"], "ub_bytes": 8 * knobs["tile"]}
        trials.append(trial(len(trials), knobs, **outcome, measured=measured))
    return study(trials, measured=measured)
