"""Options of the commands that take a kernel's source, with no operator."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import assignments

KernelArgument = Annotated[Path, typer.Argument(metavar="KERNEL", help="An Ascend C source file.")]
EntryOption = Annotated[str | None, typer.Option("--entry", help='One entry, such as add or "add<half, 8>".')]
DefineOption = Annotated[
    list[str] | None, typer.Option("-D", "--define", metavar="NAME[=VALUE]", help="Define a macro.")
]
IncludeOption = Annotated[
    list[Path] | None, typer.Option("-I", "--include", metavar="DIR", help="Look for headers here.")
]
TilingKeyOption = Annotated[int | None, typer.Option("--tiling-key", min=0, help="The key that the host would set.")]


def macros(items: list[str] | None) -> dict[str, str]:
    return assignments("-D", [item if "=" in item else f"{item}=1" for item in items or ()])
