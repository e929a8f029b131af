import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import JsonOption, StudyArgument
from workbench.cli.output import print_json, timing_label
from workbench.errors import WorkbenchError
from workbench.files import save


def command(
    folder: StudyArgument,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The default is DIR/report.html.")] = None,
    rerun: Annotated[bool, typer.Option(help="Simulate the best trial again, for its UB map and timeline.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Write a study's figures and trials as one HTML file that works offline."""
    from workbench.sweep.study import Study
    from workbench.views.report import report_html

    study = Study.open(folder)
    path = out.expanduser() if out else study.path / "report.html"
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise WorkbenchError(f"A report is one file whose name ends in .html, and {path} is not that.")
    with redirect_stdout(sys.stderr):
        page = report_html(study, rerun=rerun)
    path.parent.mkdir(parents=True, exist_ok=True)
    kept = save(path, page)
    if as_json:
        print_json({"path": str(path), "measured": study.measured, **({"kept": kept} if kept else {})})
    else:
        print(f"Wrote {path}. Its latencies are {timing_label(study.measured)}.")
