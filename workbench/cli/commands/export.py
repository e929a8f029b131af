import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.options import JsonOption, StudyArgument
from workbench.cli.output import FAILED, print_json, print_table

if TYPE_CHECKING:
    from workbench.export.config import ShapeRange


def command(
    folder: StudyArgument,
    format: Annotated[str, typer.Option(metavar="json|header|patch", help="What to write.")] = "json",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The default is in results/.")] = None,
    trial: Annotated[int | None, typer.Option(metavar="NUMBER", help="Export this trial, not the best.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Verify a study's best config and write it out."""
    from workbench.export import SUFFIXES
    from workbench.export.verifier import NotVerified
    from workbench.export.writing import export
    from workbench.hosts.config import describe
    from workbench.sweep.study import Study

    study = Study.open(folder)
    path = out or Path("results", study.space.name + SUFFIXES.get(format.lower(), ""))
    try:
        with redirect_stdout(sys.stderr):
            written = export(study, path, format, trial)
    except NotVerified as error:
        print(f"Error: {error}\nNothing was written.", file=sys.stderr)
        raise typer.Exit(FAILED) from None
    config, is_patch = written.config, format.lower() == "patch"
    if as_json:
        facts = config.model_dump(include={"measured", "ranges", "notes", "waived", "knobs", "speedup", "versions"})
        patch = {"changed_files": list(written.changed_files), "advice": list(written.advice)} if is_patch else {}
        print_json({"path": str(path), "kept": written.kept, "trial": written.trial, **facts, **patch})
        return
    if not is_patch:
        print_table(
            ["Shapes", "Verified", "Tiling key", "Knobs"],
            [[_shapes(one), len(one.verified), _keys(one), describe(one.knobs)] for one in config.ranges],
        )
    print(f"Wrote {path}, chosen on {config.timing} times.", *written.advice, sep="\n")


def _keys(one: "ShapeRange") -> str:
    keys = (str(build.tiling_key) for build in one.kernels if build.tiling_key is not None)
    return ", ".join(dict.fromkeys(keys)) or "0"


def _shapes(one: "ShapeRange") -> str:
    extents = (f"{name} {one.low[name]} to {one.high[name]}" for name in one.low)
    return ", ".join([*(f"{name}={value}" for name, value in one.exact.items()), *extents]) or "all"
