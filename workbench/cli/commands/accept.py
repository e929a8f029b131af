import os
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from workbench.cli.options import ChipOption, JsonOption, SpaceArgument
from workbench.cli.output import print_json


def command(
    space_name: SpaceArgument,
    which: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WHICH]...", help="FILE:LINE, or a kind of finding. Left out, every error there is now."
        ),
    ] = None,
    reason: Annotated[str, typer.Option(help="Why they are harmless, for whoever reads the file.")] = "",
    chip: ChipOption = None,
    as_json: JsonOption = False,
) -> None:
    """Accept errors that the source has now, one by one. Any other still fails a trial."""
    from workbench.space.accepted import accepted_file
    from workbench.space.accepting import accept, faults_named, stale_entries
    from workbench.space.space import Space

    with redirect_stdout(sys.stderr):
        space = Space.load(space_name, chip)
        added = accept(space, faults_named(space, which or ()), reason)
    path = accepted_file(space.path)
    for entry in stale_entries(space):
        place = f" at {entry.at.file}:{entry.at.line}" if entry.at else ""
        print(f"The accepted {entry.kind}{place} matches no line now. You can delete its entry.", file=sys.stderr)
    if as_json:
        print_json({"path": path if added else None, "accepted": [vars(one) for one in added]})
        return
    for finding in added:
        print(f"{finding.file}:{finding.line}: [{finding.kind}] {finding.message}")
    shown = os.path.relpath(path)
    print(f"\nAccepted {len(added)} in {shown}. Commit that file." if added else "There is no new error to accept.")
