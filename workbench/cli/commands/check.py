from dataclasses import asdict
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
from workbench.cli.options import ChipOption, JsonOption, assignments
from workbench.cli.output import FAILED, print_json


def command(
    kernel: KernelArgument,
    entry: EntryOption = None,
    defines: DefineOption = None,
    include_dirs: IncludeOption = None,
    tiling_key: TilingKeyOption = None,
    constants: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a constant.")
    ] = None,
    chip: ChipOption = None,
    strict: Annotated[bool, typer.Option(help="Also look for what bisheng would refuse.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Compile a kernel's entries, and report what is wrong with them."""
    from workbench import chips
    from workbench.backends.sim.check import check
    from workbench.launch.findings import status_of
    from workbench.launch.survey import entry_names, survey
    from workbench.source import SourceTree

    profile = chips.chip(chip or chips.DEFAULT_CHIP)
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
