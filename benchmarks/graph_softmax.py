"""GraphSoftmax's speed-up targets, in the simulator. Exits with 1 if one is missed.

python benchmarks/graph_softmax.py [--config results/graph_softmax.json]
"""

import argparse
import json
import sys
from pathlib import Path

import pandas as pd
from scipy.stats import gmean

import workbench as wb

ROOT = Path(__file__).resolve().parents[1]
UNSORTED = ("shuffled", "one_swap")


def latencies_us(space: wb.Space, names: list[str], **knobs: object) -> pd.Series:
    runs = {name: space.evaluate(name, space.config(**knobs), advice=False) for name in names}
    if failed := [f"{name}: {run.findings[0]}" for name, run in runs.items() if run.status != "ok"]:
        sys.exit("\n".join(failed))
    return pd.Series({name: run.latency_us for name, run in runs.items()})


def report(what: str, ratio: float, target: float | None = None, *, strictly: bool = False) -> bool:
    met = target is None or (ratio > target if strictly else ratio >= target)
    verdict = "" if target is None else f"   target {target:.2f}x   {'met' if met else 'MISSED'}"
    print(f"  {what:<44}{ratio:7.2f}x{verdict}")
    return met


def against_baseline(speedup: pd.Series) -> bool:
    reference = speedup.filter(like="reference")
    dense = speedup.filter(like="dense")
    sorted_dense = dense[~dense.index.str.startswith(UNSORTED)]
    return all(
        [
            report("reference set, geometric mean", gmean(reference), 1.2),
            report("sorted graphs with dense ids, geometric mean", gmean(sorted_dense), 1.2),
            report("least on the reference set", reference.min(), 1.0, strictly=True),
            report("least on any other workload", speedup.drop(reference.index).min(), 1 / 1.03),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=ROOT / "results/graph_softmax.json", help="an exported config")
    tuned = json.loads(parser.parse_args().config.read_text())["knobs"]

    space = wb.Space.load("graph_softmax")
    names = [workload.name for workload in space.workloads]
    configs = {"baseline": {"variant": "baseline"}, "default": {}, "tuned": tuned}
    table = pd.DataFrame({label: latencies_us(space, names, **knobs) for label, knobs in configs.items()})
    print(f"Simulated latency in us, {space.chip.name}\n{table.to_string(float_format='{:.1f}'.format)}")
    print("\nTuned config over the baseline variant")
    sys.exit(0 if against_baseline(table["baseline"] / table["tuned"]) else 1)


if __name__ == "__main__":
    main()
