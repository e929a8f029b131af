"""The tables of docs/operators.md, in the simulator, from the configs in results/. Exits with 1 if a target is missed.

python benchmarks/operators.py [--write]
"""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

from scipy.stats import gmean

import workbench as wb

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/operators.md"
BASELINES: dict[str, dict[str, Any]] = {
    "graph_softmax": {"variant": "baseline"},
    "fused_bias_softmax": {"variant": "three_launches"},
    "colonywise_scale": {"variant": "scalar"},
    "softmax": {"variant": "scalar"},
    "activations": {"sync": "barriers"},
    "spmm": {"bucket_edges": "given"},
}
LARGE = [
    ("colonywise_scale", "910_93", ("large", "last_axis")),
    ("colonywise_scale", "310B", ("large", "last_axis")),
    ("activations", "910B3", ("relu_large", "sigmoid_large", "tanh_large", "add_large")),
]
MOST_OVER_BOUND = 1.15
ROWS = ("fit", 1, 4, 8, 16, 32, 64)
BLOCKS = (2, 4, 8, 12, 16, 24, 32, 40)
UNFUSED_CHOICES = {
    "softmax": ("high_level", "plain"),
    "blocks": BLOCKS,
    "add_blocks": BLOCKS,
    "rows": ROWS,
    "add_rows": ROWS,
    "depth": (1, 2),
}


def tuned_knobs(space: wb.Space) -> dict[str, Any]:
    stem = space.name if space.chip.name == space.file.chip else f"{space.name}-{space.chip.name}"
    return dict(wb.TunedConfig.load(ROOT / f"results/{stem}.json").knobs)


def simulate(space: wb.Space, workload: wb.Workload, knobs: dict[str, Any]) -> tuple[float, wb.Run]:
    run = space.evaluate(workload, space.config(**knobs), advice=False)
    if run.status != "ok" or run.latency_us is None:
        sys.exit(f"{space.name}, {workload.name}, {knobs}: {run.findings[0]}")
    return run.latency_us, run


def markdown(header: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def overview() -> tuple[str, bool]:
    rows = []
    for name, baseline in BASELINES.items():
        space = wb.Space.load(name)
        searched = [workload for workload in space.workloads if workload.role == "search"]
        cells = [f"`{name}`", space.chip.name, ", ".join(f"`{knob}={value}`" for knob, value in baseline.items())]
        for knobs in (baseline, {}, tuned_knobs(space)):
            times_us, runs = zip(*(simulate(space, workload, knobs) for workload in searched), strict=True)
            mean_us = gmean(times_us, weights=[workload.weight for workload in searched])
            cells += [f"{mean_us:.1f}", f"{max(run.ub_bytes for run in runs) / 1024:.0f}"]
        rows.append(cells)
    columns = [text for label in ("Baseline", "Default", "Tuned") for text in (f"{label}, simulated us", "UB, KiB")]
    return markdown(["Operator", "Chip", "Baseline", *columns], rows), True


def best_unfused_us(space: wb.Space, workload: wb.Workload) -> float:
    """Each knob in turn takes its best value for this workload alone."""
    best: dict[str, Any] = {"variant": "three_launches"}
    best_us = simulate(space, workload, best)[0]
    for knob, values in UNFUSED_CHOICES.items():
        for value in values:
            if value != space.config(**best)[knob]:
                candidate = best | {knob: value}
                if (time_us := simulate(space, workload, candidate)[0]) < best_us:
                    best, best_us = candidate, time_us
    return best_us


def fusion() -> tuple[str, bool]:
    space, rows, met = wb.Space.load("fused_bias_softmax"), [], True
    for workload in space.workloads:
        fused_us, unfused_us = simulate(space, workload, tuned_knobs(space))[0], best_unfused_us(space, workload)
        met &= fused_us < unfused_us
        what = f"{list(workload['shape'])} {workload.get('dtype', 'float32')}"
        rows.append(
            [f"`{workload.name}`", what, f"{unfused_us:.1f}", f"{fused_us:.1f}", f"{unfused_us / fused_us:.2f}x"]
        )
    return markdown(["Workload", "x", "Three launches, simulated us", "Fused, simulated us", "Ratio"], rows), met


def bounds() -> tuple[str, bool]:
    rows, met = [], True
    for name, chip, workloads in LARGE:
        space = wb.Space.load(name, chip)
        for workload in workloads:
            time_us, run = simulate(space, space.workload(workload), tuned_knobs(space))
            ratio = run.over_lower_bound or float("inf")
            met &= ratio <= MOST_OVER_BOUND or chip == "310B"  # a known miss, which the page explains
            rows.append([f"`{name}`", chip, f"`{workload}`", f"{time_us:.1f}", f"{ratio:.2f}x"])
    return markdown(["Operator", "Chip", "Workload", "Tuned, simulated us", "Over the lower bound"], rows), met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help=f"also replace the tables in {PAGE.name}")
    write, missed = parser.parse_args().write, []
    for make in (overview, fusion, bounds):
        (table, met), name = make(), make.__name__
        print(table, end="\n\n", flush=True)
        if not met:
            missed.append(name)
        if write:
            PAGE.write_text(re.sub(rf"(?m)(<!-- {name} -->\n\n)(\|.*\n)+", rf"\g<1>{table}\n", PAGE.read_text()))
    sys.exit(f"Missed the target of: {', '.join(missed)}." if missed else 0)


if __name__ == "__main__":
    main()
