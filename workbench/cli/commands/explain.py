import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.options import ChipOption, JsonOption, SpaceArgument, assignments
from workbench.cli.output import FAILED, print_json, print_table

if TYPE_CHECKING:
    from workbench.launch.run import Breakdown, Run

LINES_SHOWN = 10


def command(
    space_name: SpaceArgument,
    workload: Annotated[str | None, typer.Option(metavar="NAME", help="The first workload, unless given.")] = None,
    knobs: Annotated[list[str] | None, typer.Option("--set", metavar="KNOB=VALUE", help="Change a knob.")] = None,
    chip: ChipOption = None,
    trace: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a timeline for Perfetto.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Simulate one workload, and say where its time goes and what would save some."""
    from workbench.space.space import Space

    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        space = Space.load(space_name, chip)
        chosen = space.workload(workload) if workload else space.workloads[0]
        run = space.evaluate(chosen, space.grid.config(assignments("--set", knobs)), explain=True)
    breakdown = run.breakdown
    written = run.write_trace(trace) if trace and breakdown else None

    if as_json:
        figures = ("status", "measured", "latency_us", "lower_bound_us", "over_lower_bound", "bandwidth_gb_s")
        print_json(
            {
                "workload": chosen.name,
                **{name: getattr(run, name) for name in figures},
                "bound": run.bound,
                "past_error": run.past_error and asdict(run.past_error),
                "assumed_share": breakdown and breakdown.assumed_share,
                "cores": [asdict(core) for core in breakdown.cores] if breakdown else [],
                "lines": [asdict(line) for line in breakdown.lines] if breakdown else [],
                "findings": [asdict(finding) for finding in run.findings],
                "trace": written and str(written),
            }
        )
    else:
        print(f"{space.name}, {chosen.name}, on {run.chip}: {run.status}")
        if breakdown:
            _print_breakdown(run, breakdown)
        for finding in run.findings:
            print(f"\n{finding}")
        if written:
            print(f"\nThe timeline is in {written}. Open it in Perfetto.")
    if run.status != "ok":
        raise typer.Exit(FAILED)


def _print_breakdown(run: "Run", breakdown: "Breakdown") -> None:
    print(
        f"{run.latency_us:.2f} us (simulated), {run.over_lower_bound:.2f}x the lower bound of "
        f"{run.lower_bound_us:.2f} us, at {run.bandwidth_gb_s:.0f} GB/s. "
        f"{breakdown.assumed_share:.0%} of it depends on assumed parameters.\n{run.trust}\n"
    )
    pipes = list(breakdown.busy_us)
    busiest = max(breakdown.cores, key=lambda core: max(core.busy_us.values()))
    rows = [("Mean core", breakdown.busy_us), (f"Busiest core ({busiest.core})", busiest.busy_us)]
    rows += [(f"{Path(line.file).name}:{line.line}", line.busy_us) for line in breakdown.lines[:LINES_SHOWN]]
    print_table(["Busy time, us (simulated)", *pipes], [[name, *busy_us.values()] for name, busy_us in rows])
