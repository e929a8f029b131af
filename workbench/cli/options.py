"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.errors import WorkbenchError

SpaceArgument = Annotated[str, typer.Argument(metavar="SPACE", help="A TOML file, or the name of a bundled space.")]
StudyArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A study's folder.")]
BackendOption = Annotated[str, typer.Option("--backend", help="What runs the kernel.")]
ChipOption = Annotated[str | None, typer.Option("--chip", help="A chip's name, or a profile file.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
SeedOption = Annotated[int, typer.Option("--seed", min=0, help="Seeds the search.")]
ValuesOption = Annotated[
    bool | None, typer.Option("--values/--no-values", help="Do the arithmetic, or skip it. [default: the space's]")
]


def assignments(option: str, items: list[str] | None) -> dict[str, str]:
    """The pairs of a repeated `--option NAME=VALUE`."""
    pairs = {}
    for item in items or ():
        name, equals, value = item.partition("=")
        if not equals or not name.strip():
            raise WorkbenchError(f"{option} takes NAME=VALUE, not {item!r}.")
        pairs[name.strip()] = value.strip()
    return pairs
