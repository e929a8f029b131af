import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import JsonOption, StudyArgument
from workbench.cli.output import FAILED, print_json, timing_label


def command(
    folder: StudyArgument,
    format: Annotated[str, typer.Option(help="What to write: json.")] = "json",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The default is results/SPACE.json.")] = None,
    trial: Annotated[int | None, typer.Option(metavar="NUMBER", help="Export this trial, not the best.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Verify a study's best config and write it out."""
    from workbench.export.config import NotVerified
    from workbench.tuning.study import Study

    study = Study.open(folder)
    try:
        if trial is None and study.best is None:
            raise NotVerified(f"No trial in {folder} passed, so there is nothing to export.")
        with redirect_stdout(sys.stderr):
            path = study.export(out or Path("results", f"{study.space.name}.json"), format, trial)
    except NotVerified as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(FAILED) from None
    if as_json:
        print_json({"path": str(path), "measured": study.measured})
    else:
        print(f"Wrote {path}. Its latencies are {timing_label(study.measured)}.")
