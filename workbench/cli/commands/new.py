import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.kernel_options import (
    DefineOption,
    EntryOption,
    IncludeOption,
    KernelArgument,
    TilingKeyOption,
    macros,
)
from workbench.cli.options import ChipOption, JsonOption
from workbench.cli.output import print_json


def command(
    kernel: KernelArgument,
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where to write the two files.")] = Path(),
    entry: EntryOption = None,
    defines: DefineOption = None,
    include_dirs: IncludeOption = None,
    tiling_key: TilingKeyOption = None,
    chip: ChipOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write an operator and a space for a kernel of your own."""
    from workbench import chips
    from workbench.launch.survey import survey
    from workbench.scaffold import write_scaffold
    from workbench.source import SourceTree

    profile = chips.chip(chip or chips.DEFAULT_CHIP)
    found = survey(SourceTree.load(kernel, include_dirs or ()), entry, macros(defines), tiling_key)
    written = write_scaffold(found, out, str(Path(chip).resolve()) if chip and Path(chip).is_file() else profile.name)
    if as_json:
        print_json({"operator": written.operator, "space": written.space, "guesses": written.guesses})
        return
    operator, space = map(os.path.relpath, (written.operator, written.space))
    print(f"Wrote {operator} and {space}.\n\nGuessed, so please check:")
    for guess in written.guesses:
        print(f"- {guess}")
    print(f"\nFill in each todo(...) in {operator}, then: workbench run {shlex.quote(space)}")
