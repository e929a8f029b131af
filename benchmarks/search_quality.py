"""How near the search gets to the optimum of exhaustively measured spaces, and how long a proposal takes.

python benchmarks/search_quality.py TABLE... [--objective time_ms] [--seeds 10]
python benchmarks/search_quality.py TABLE... --growth   # the CPU time of 100 trials and of 1,000
python benchmarks/search_quality.py --measure SPACE --workload NAME --set KNOB=A,B TABLE   # makes TABLE first
"""

import argparse
import time
from pathlib import Path

import numpy as np
import optuna
import pandas as pd

import workbench as wb
from workbench.cli.options import assignments
from workbench.tuning.judging import scoring
from workbench.tuning.sampler.measurements import Measurements, read_measurements
from workbench.tuning.sampler.replay import replay

SAMPLERS = {"default": None, "tpe": optuna.samplers.TPESampler, "random": optuna.samplers.RandomSampler}


def measure(space: wb.Space, table: Path, objective: str) -> None:
    """Simulate every legal config."""
    if space.grid.points is None:
        raise SystemExit("That space is too large to list. Narrow it with --set.")
    weights, rows = scoring.weights(space), []
    for point in space.grid.points:
        config = space.grid.config(space.grid.active(point))
        runs = {name: space.evaluate(name, config, advice=False) for name in weights}
        times = {name: run.latency_us for name, run in runs.items() if run.status == "ok" and run.latency_us}
        rows.append(
            {**config, objective: scoring.geometric_mean(times, weights) if times.keys() == runs.keys() else None}
        )
    pd.DataFrame(rows).to_csv(table, index=False)


def over_optimum(table: Measurements, budgets: list[int], seed: int, sampler: str) -> list[float]:
    make = SAMPLERS[sampler]
    optimum = min(cost for cost in table.costs.values() if cost is not None)
    history = [cost or np.inf for _, cost in replay(table, max(budgets), seed, make(seed=seed) if make else None)]
    return [min(history[:budget]) / optimum for budget in budgets]


def report_growth(name: str, table: Measurements) -> None:
    list(replay(table, 20))  # The first use loads libraries and sorts the table.
    started = time.process_time()
    cpu_s = [time.process_time() - started for _ in replay(table, 1000)]
    tenth_s, whole_s = cpu_s[len(cpu_s) // 10 - 1], cpu_s[-1]
    print(f"{name:32}{len(cpu_s):,} trials take {whole_s:.1f} CPU s, {whole_s / tenth_s:.1f} times the first tenth")


def report(name: str, ratios: list[list[float]], budgets: list[int], extra: str = "") -> None:
    medians, tails = np.quantile(ratios, [0.5, 0.9], axis=0)
    cells = (
        f"{budget}: {median:.3f} / {tail:.3f}" for budget, median, tail in zip(budgets, medians, tails, strict=True)
    )
    print(f"{name:32}", *cells, extra, sep="   ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--objective", default="time_ms")
    parser.add_argument("--budgets", type=int, nargs="+", default=[50, 100, 200])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--sampler", choices=SAMPLERS, default="default")
    parser.add_argument("--growth", action="store_true")
    parser.add_argument("--measure", metavar="SPACE")
    parser.add_argument("--workload", action="append")
    parser.add_argument("--set", action="append")
    options = parser.parse_args()
    if options.measure:
        choices = {name: values.split(",") for name, values in assignments("--set", options.set).items()}
        measure(wb.Space.load(options.measure).narrow(choices, options.workload), options.tables[0], options.objective)

    if options.growth:
        for path in options.tables:
            report_growth(path.name, read_measurements(path, options.objective))
        return
    print("Best found over the optimum, as median / 90th percentile after each number of trials")
    everything = []
    for path in options.tables:
        table, started = read_measurements(path, options.objective), time.process_time()
        ratios = [over_optimum(table, options.budgets, seed, options.sampler) for seed in range(options.seeds)]
        proposals = options.seeds * min(max(options.budgets), len(table.costs))
        cpu_ms = (time.process_time() - started) * 1e3 / proposals
        report(path.name, ratios, options.budgets, f"{len(table.costs):,} configs, {cpu_ms:.0f} CPU ms a proposal")
        everything += ratios
    report("all", everything, options.budgets)


if __name__ == "__main__":
    main()
