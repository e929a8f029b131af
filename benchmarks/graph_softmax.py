"""GraphSoftmax's speed-up targets, in the simulator. Exits with 1 if one is missed.

The comparison with Huawei's kernel downloads the mx-driving wheel once, with pip.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from scipy.stats import gmean

import workbench as wb

ROOT = Path(__file__).resolve().parents[1]
VENDOR_SPACE = ROOT / "examples/vendor_graph_softmax/space.toml"
UNSORTED = ("shuffled", "one_swap")


def latencies_us(space: wb.Space, workloads: Sequence[wb.Workload], **knobs: object) -> pd.Series:
    latencies = {}
    for workload in workloads:
        run = space.evaluate(workload, space.config(**knobs), advice=False)
        if run.status != "ok":
            sys.exit(f"{space.path} on {workload.name}: {run.findings[0]}")
        latencies[workload.name] = run.latency_us
    return pd.Series(latencies)


def report(what: str, ratio: float, target: float | None = None, *, strictly: bool = False) -> bool:
    met = target is None or (ratio > target if strictly else ratio >= target)
    verdict = "" if target is None else f"   target {target:.2f}x   {'met' if met else 'MISSED'}"
    print(f"  {what:<46}{ratio:7.2f}x{verdict}")
    return met


def against_baseline(title: str, speedup: pd.Series) -> bool:
    print(f"\n{title} over the baseline variant")
    reference = speedup.filter(like="reference")
    dense = speedup.filter(like="dense")
    sorted_dense = dense[~dense.index.str.startswith(UNSORTED)]
    return all(
        [
            report("reference set, geometric mean", gmean(reference), 1.2),
            report("sorted graphs with dense ids, geometric mean", gmean(sorted_dense), 1.2),
            report("  without crossing_dense", gmean(sorted_dense.drop("crossing_dense"))),
            report("least on the reference set", reference.min(), 1.0, strictly=True),
            report("least on any other workload", speedup.drop(reference.index).min(), 1 / 1.03),
        ]
    )


def against_vendor(title: str, speedup: pd.Series) -> bool:
    print(f"\nTuned config over Huawei's kernel, {title}")
    return all(
        [
            report("graphs with dense ids, geometric mean", gmean(speedup.filter(like="dense")), 1.5),
            report("graphs with sparse ids, geometric mean", gmean(speedup.filter(like="sparse"))),
            report("reference set, geometric mean", gmean(speedup.filter(like="reference"))),
            report(f"least, on {speedup.idxmin()}", speedup.min(), 1.0),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=ROOT / "results/graph_softmax.json", help="an exported config")
    parser.add_argument("--no-vendor", action="store_true", help="leave out Huawei's kernel")
    arguments = parser.parse_args()
    tuned = json.loads(arguments.config.read_text())["knobs"]

    space = wb.Space.load("graph_softmax")
    chip, workloads = space.chip, space.workloads
    configs = {"baseline": {"variant": "baseline"}, "default": {}, "tuned": tuned}
    table = pd.DataFrame({label: latencies_us(space, workloads, **knobs) for label, knobs in configs.items()})
    if not arguments.no_vendor:
        table["Huawei"] = latencies_us(wb.Space.load(VENDOR_SPACE, chip=chip), workloads)
    print(f"Simulated latency in us, {chip.name}\n{table.to_string(float_format='{:.1f}'.format)}")

    met = [
        against_baseline(f"{label.title()} config", table["baseline"] / table[label]) for label in ("default", "tuned")
    ]
    if not arguments.no_vendor:
        met.append(against_vendor("profile as it is", table["Huawei"] / table["tuned"]))
        for title, profile in {
            "assumed costs halved": chip.with_assumed_scaled(0.5),
            "assumed costs doubled": chip.with_assumed_scaled(2),
            "no queueing of stores to one line": wb.chip(chip, shared_line_write_ns=0),
        }.items():
            theirs = latencies_us(wb.Space.load(VENDOR_SPACE, chip=profile), workloads)
            ours = latencies_us(wb.Space.load("graph_softmax", chip=profile), workloads, **tuned)
            met.append(against_vendor(title, theirs / ours))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
