"""The simulated figures of the bundled and corpus kernels are frozen, so that every change in them is a chosen one.

`make refreeze` takes them again and prints what moved. Say why in the commit.
"""

import json
from pathlib import Path

import pytest

FILE = Path(__file__).with_name("figures.json")
retaken = None
"""While the figures are taken again, the new ones. They are then not compared."""


def frozen():
    return json.loads(FILE.read_text())


def figures_of(run):
    findings = [f"{one.kind} {Path(one.file).name}:{one.line} x{one.count}" for one in run.findings]
    return {
        "status": run.status,
        "simulated_us": run.latency_us and round(run.latency_us, 6),
        "ub_bytes": run.ub_bytes,
        "findings": sorted(findings),
    }


def hold(name, run):
    """Fails the test unless the run gives the figures that are frozen under this name."""
    if retaken is not None:
        retaken[name] = figures_of(run)
    elif moved := changes(frozen().get(name, {}), figures_of(run)):
        pytest.fail(f"{name}: {moved}. If you meant that, run `make refreeze`.")
    return run


def changes(old, new):
    moved = []
    for key in old | new:
        before, after = old.get(key), new.get(key)
        if before != after:
            share = f" ({after / before - 1:+.2%})" if key == "simulated_us" and before and after else ""
            moved.append(f"{key} {before} -> {after}{share}")
    return "; ".join(moved)
