from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.kernel_options import (
    DefineOption,
    EntryOption,
    IncludeOption,
    TilingKeyOption,
    macros,
)
from workbench.cli.options import ChipOption, JsonOption, assignments
from workbench.cli.output import FAILED, print_json
from workbench.errors import WorkbenchError


def command(
    kernel: Annotated[
        Path, typer.Argument(metavar="PATH", help="An Ascend C source file, an operator's folder, or a folder of them.")
    ],
    entry: EntryOption = None,
    defines: DefineOption = None,
    include_dirs: IncludeOption = None,
    tiling_key: TilingKeyOption = None,
    constants: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a constant.")
    ] = None,
    chip: ChipOption = None,
    strict: Annotated[
        bool | None,
        typer.Option(
            help="Also look for what bisheng would refuse. On for a file, and off for a folder.", show_default=False
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Compile a kernel's entries, or operator projects, and report what is wrong with them."""
    from workbench import chips
    from workbench.backends.sim.check import check
    from workbench.launch.findings import status_of
    from workbench.launch.survey import entry_names, survey
    from workbench.source import SourceTree

    profile = chips.chip(chip or chips.DEFAULT_CHIP)
    if kernel.expanduser().is_dir():
        from workbench.cli.operator_checks import check_folder
        from workbench.hosts.project.checking import Checker

        if entry or defines or tiling_key is not None:
            raise WorkbenchError("--entry, -D and --tiling-key are for a source file. A project gives its own.")
        checker = Checker(profile, include_dirs or (), bool(strict), assignments("--set", constants))
        raise typer.Exit(0 if check_folder(checker, kernel, as_json) else FAILED)
    strict = strict is not False
    sources = SourceTree.load(kernel, include_dirs or ())
    names = [entry] if entry else entry_names(sources, macros(defines), profile)
    surveys = [survey(sources, name, macros(defines), tiling_key, profile) for name in names]
    overrides = assignments("--set", constants)
    findings = list(dict.fromkeys(item for one in surveys for item in check(one, profile, strict, overrides)))
    guesses = list(dict.fromkeys(guess for one in surveys for guess in one.guesses))
    guesses += [
        f"{one.tiling.struct.name} is not in the source, so its fields are inferred from their uses."
        for one in surveys
        if one.tiling and one.tiling.is_inferred
    ]
    status, entries = status_of(findings), [one.entry.expression for one in surveys]

    if as_json:
        setting = {"path": str(sources.main), "chip": profile.name, "entries": entries, "strict": strict}
        print_json({**setting, "status": status, "guesses": guesses, "findings": list(map(asdict, findings))})
    else:
        for line in (*(f"Guessed: {guess}" for guess in guesses), *findings):
            print(line)
        verdict = "compiles" if status == "ok" else "does not compile"
        print(f"{kernel} {verdict} for {profile.name}: {', '.join(entries)}.")
        if status == "ok":
            if strict:
                print("The strict pass found nothing that bisheng is known to refuse.")
            print("Bounds, races and UB use show only in a run: `workbench new` writes what one needs.")
    if status != "ok":
        raise typer.Exit(FAILED)
