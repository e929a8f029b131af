import signal
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.options import (
    BackendOption,
    ChipOption,
    JsonOption,
    SeedOption,
    SpaceArgument,
    ValuesOption,
    assignments,
)
from workbench.cli.output import FAILED, console, print_json, timing_label

if TYPE_CHECKING:
    from workbench.sweep.search import Search

INTERRUPTED = 130


def command(
    space_name: SpaceArgument,
    trials: Annotated[int | None, typer.Option(metavar="N", help="The study's total of configs. [default: 60]")] = None,
    time_s: Annotated[
        float | None, typer.Option("--time", metavar="SECONDS", help="Search this long after the default has run.")
    ] = None,
    seed: SeedOption = 0,
    jobs: Annotated[int | None, typer.Option(metavar="J", help="Workers. [default: one a core, up to 8]")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The study's folder. [default: in studies/]")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Move the study to DIR/earlier, and start again.")] = False,
    knobs: Annotated[list[str] | None, typer.Option("--set", metavar="KNOB=A,B", help="Pin or narrow a knob.")] = None,
    workload: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Search on these alone.")] = None,
    ub_cap: Annotated[int | None, typer.Option(metavar="BYTES", help="The most UB that the winner may use.")] = None,
    cap: Annotated[list[str] | None, typer.Option(metavar="MEMORY=BYTES", help="The same for any memory.")] = None,
    pareto: Annotated[bool, typer.Option("--pareto", help="Search the front of latency against memory.")] = False,
    memory: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The memory of that front. [default: UB, or L1 on the cube alone]"),
    ] = None,
    max_regression: Annotated[
        float | None, typer.Option(metavar="SHARE", help="How much slower any workload may get: 0.03 is 3%.")
    ] = None,
    start_from: Annotated[Path | None, typer.Option(metavar="DIR", help="Try this study's best first.")] = None,
    confirm: Annotated[Path | None, typer.Option(metavar="DIR", help="Measure only this study's best.")] = None,
    guide: Annotated[Path | None, typer.Option(metavar="DIR", help="Let this study guide a card's search.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    values: ValuesOption = None,
    backend: BackendOption = "sim",
    chip: ChipOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search a space for its fastest config. The same command resumes."""
    from workbench.cli.summary import print_summary, summary
    from workbench.space.space import Space
    from workbench.sweep.search import Search

    with redirect_stdout(sys.stderr):
        choices = {name: listed.split(",") for name, listed in assignments("--set", knobs).items()}
        asked = {"ub_cap_bytes": ub_cap, "pareto": pareto or None, "memory": memory, "max_regression": max_regression}
        objective: dict[str, Any] = {name: value for name, value in asked.items() if value is not None}
        space = Space.load(space_name, chip, backend)
        objective["caps_bytes"] = {**space.objective.caps_bytes, **assignments("--cap", cap)}
        space = space.narrow(choices, workload or None, values=values, **objective)
        search = Search(
            space,
            trials,
            seed,
            jobs,
            out,
            time_s=time_s,
            start_from=start_from,
            scheduler=scheduler,
            fresh=fresh,
            confirm=confirm,
            guide=guide,
        ).start()
        usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            _watch(search)
        except KeyboardInterrupt:
            search.stop()
            kept = search.wait()
            print(f"Interrupted. {len(kept.trials)} trials are kept in {kept.path}; the same command resumes.")
            raise typer.Exit(INTERRUPTED) from None
        finally:
            signal.signal(signal.SIGTERM, usual)

    if as_json:
        print_json(summary(search.study, search.progress.reused))
    else:
        print_summary(search.study, search.progress.reused)
    if search.study.best is None:
        raise typer.Exit(FAILED)


def _watch(search: "Search") -> None:
    """Draw a progress bar until the search ends. Where there is no terminal, write a line now and then."""
    from rich import progress as bars

    terminal = console(stderr=True)
    text = bars.TextColumn("{task.description}", markup=False)
    columns = (bars.SpinnerColumn(), bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn(), text)
    with bars.Progress(*columns, console=terminal, transient=True, disable=not terminal.is_terminal) as bar:
        task, written = bar.add_task("", total=search.trials), (search.progress.finished // 10, "searching", 0)
        while search.running:
            best, now = search.wait(0.2).best, search.progress
            line: str = now.phase
            if now.phase == "confirming":
                line += " ({} of {} checks)".format(*now.checks)
            if best is not None:
                mark = "" if best.confirmed else ", unconfirmed"
                line += f", best {best.latency_us:,.2f} us ({timing_label(best.measured)}{mark})"
            if now.remaining_s is not None:
                line += f", about {now.remaining_s:.0f} s left"
            bar.update(task, completed=now.finished, description=line)
            if (
                bar.disable
                and search.running
                and written != (written := (now.finished // 10, now.phase, now.checks[0] // 25))
            ):
                terminal.print(f"{now.finished}/{now.total or '?'} trials: {line}")
    search.wait()
