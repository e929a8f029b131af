from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import JsonOption, SeedOption
from workbench.cli.output import FAILED, print_json


def command(
    path: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV file, plain or gzipped: one row a config.")],
    objective: Annotated[str, typer.Option(metavar="COLUMN", help="The column to minimise.")],
    trials: Annotated[int, typer.Option(metavar="N", min=1, help="How many configs to try.")] = 100,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Run the search against a table of measurements, to see how good it is."""
    from workbench.hosts.config import describe
    from workbench.tuning.sampler.measurements import read_measurements
    from workbench.tuning.sampler.replay import replay

    table = read_measurements(path, objective)
    tried = list(replay(table, trials, seed))
    history = [cost for _, cost in tried]
    best = min((cost for cost in history if cost is not None), default=None)
    optimum = min((cost for cost in table.costs.values() if cost is not None), default=None)
    exhausted = len(tried) == len(table.costs)
    if as_json:
        outcome = {"trials": len(tried), "exhausted": exhausted, "best": best, "optimum": optimum}
        print_json({**outcome, "history": history, "configs": [knobs for knobs, _ in tried]})
    else:
        print(f"Tried {len(tried):,} of {len(table.costs):,} configs; {history.count(None):,} failed.")
        if exhausted:
            print("The space is exhausted.")
        if best is not None:
            number = history.index(best)
            print(f"Best {objective}: {best:g} in trial {number}, with {describe(tried[number][0])}.")
            print(f"The table's optimum is {optimum:g}.")
        elif optimum is None:
            print(f"No row has both a number for {objective} and a status that is `ok` or empty.")
    if best is None:
        raise typer.Exit(FAILED)
