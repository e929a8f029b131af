import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from workbench.cli.kernel_options import DefineOption, EntryOption, IncludeOption, TilingKeyOption, macros
from workbench.cli.options import ChipOption, JsonOption, assignments
from workbench.cli.output import console, print_json, print_table
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.scaffold import Scaffold
    from workbench.scaffold.native import NewSpace

Repeated = list[str] | None


def command(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="An operator's folder, or a source file.")],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where to write the space.")] = Path(),
    inputs: Annotated[
        Repeated, typer.Option("--input", metavar="NAME=TYPE[SHAPE]", help="A folder's input: x=float16[32,5120].")
    ] = None,
    attrs: Annotated[Repeated, typer.Option("--attr", metavar="NAME=VALUE", help="A folder's attribute.")] = None,
    outputs: Annotated[
        Repeated, typer.Option("--output", metavar="NAME=TYPE[SHAPE]", help="An output that it does not infer.")
    ] = None,
    formats: Annotated[
        Repeated,
        typer.Option("--tensor-format", metavar="NAME=FORMAT", help="The format of a folder's tensor: x=NHWC."),
    ] = None,
    profile: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Take a folder's shapes from a profiler's kernel_details.csv.")
    ] = None,
    reference: Annotated[str | None, typer.Option(metavar="FILE.py:FUNCTION", help="A folder's right answer.")] = None,
    op_type: Annotated[str | None, typer.Option(metavar="NAME", help="One of several operators in a folder.")] = None,
    program: Annotated[bool, typer.Option("--program", help="The file is a program: run its own main.")] = False,
    args: Annotated[str | None, typer.Option(metavar="WORDS", help="A program's arguments, as in a shell.")] = None,
    cwd: Annotated[Path | None, typer.Option(metavar="DIR", help="A program's working folder.")] = None,
    sources: Annotated[
        list[Path] | None, typer.Option("--source", metavar="FILE", help="Another source file of a program.")
    ] = None,
    expect: Annotated[str | None, typer.Option(metavar="TEXT", help="What a program prints when it is right.")] = None,
    entry: EntryOption = None,
    defines: DefineOption = None,
    include_dirs: IncludeOption = None,
    tiling_key: TilingKeyOption = None,
    chip: ChipOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a space for an operator folder or a program. For a bare kernel, also write a Python operator to finish."""
    from workbench import chips

    target = chips.chip(chip or chips.DEFAULT_CHIP)
    chip_text = str(Path(chip).resolve()) if chip and Path(chip).is_file() else target.name
    for_folder: dict[str, object] = {"--input": inputs, "--attr": attrs, "--output": outputs, "--profile": profile}
    for_folder |= {"--reference": reference, "--op-type": op_type, "--tensor-format": formats}
    for_program = {"--args": args, "--cwd": cwd, "--source": sources, "--expect": expect}
    folder, kernel, whole = "an operator's folder", "a kernel's file", "a program (--program)"
    takers: dict[tuple[str, ...], Mapping[str, object]] = {
        (folder,): for_folder,
        (kernel,): {"--entry": entry, "--tiling-key": tiling_key},
        (whole,): for_program,
    }
    if not source.exists():
        raise WorkbenchError(f"There is no file or folder {source}.")
    if program and source.is_dir():
        raise WorkbenchError(f"--program is for a source file, and {source} is a folder.")
    kind = whole if program else folder if source.is_dir() else kernel
    for kinds, options in takers.items():
        for option, given in options.items():
            if kind not in kinds and given is not None and given != []:
                raise WorkbenchError(f"{option} is for {kinds[0]}, and {source} is not one.")

    if program:
        from workbench.scaffold import program as scaffold

        asked = scaffold.ProgramRequest(
            source, sources or (), include_dirs or (), macros(defines), args or "", cwd, expect
        )
        with console(stderr=True).status("Starting") as status:
            new = scaffold.new_program_space(asked, out, target, chip_text, lambda step: status.update(Text(step)))
        _report_space(new, as_json)
    elif source.is_dir():
        from workbench.scaffold.project import ProjectRequest, project_space

        tensors = _pairs("--input", inputs), _pairs("--output", outputs)
        request = ProjectRequest(
            source,
            *tensors,
            assignments("--attr", attrs),
            include_dirs or (),
            profile,
            reference,
            op_type,
            macros(defines),
            assignments("--tensor-format", formats),
        )
        with console(stderr=True).status("Starting") as status:
            new = project_space(request, out, target, chip_text, lambda step: status.update(Text(step))).save()
        _report_space(new, as_json)
    else:
        from workbench.launch.survey import survey
        from workbench.scaffold import write_scaffold
        from workbench.source import SourceTree

        found = survey(SourceTree.load(source, include_dirs or ()), entry, macros(defines), tiling_key, target)
        _report_scaffold(write_scaffold(found, out, chip_text), as_json)


def _pairs(option: str, items: Repeated) -> list[tuple[str, str]]:
    return [pair for item in items or () for pair in assignments(option, [item]).items()]


def _report_space(new: "NewSpace", as_json: bool) -> None:
    if as_json:
        faults = [vars(fault) for fault in (*new.faults, *new.missing_files)]
        print_json({"space": new.path, "knobs": new.knobs, "untried_constants": new.untried, "findings": faults})
        return
    space = os.path.relpath(new.path)
    print(f"Wrote {space}.\n")
    rows = [[name, ", ".join(map(str, knob["values"])), new.meaning(name)] for name, knob in new.knobs.items()]
    if rows:
        print_table(["Knob", "Values", "Sets"], rows)
    else:
        print("It has no knobs: no constant changed the time and kept the results. Add your own under [knobs].")
    for missing in new.missing_files:
        print(f"\n{missing}")
    if new.tilings.knobs:
        print("\nThe value `tiler` is the workbench's own tiler, so a gain over it is not a gain over CANN's.")
    for tiling in new.tilings.unfit:
        print(f"\n{tiling} has no knobs: with another base block, the operator failed or its results changed.")
    if new.untried:
        print(f"\nNot tried, to save time: {', '.join(new.untried)}.")
    if new.faults:
        print("\nThe untouched source has these faults. A study tunes against them, and refuses any other.")
        print(*new.faults, sep="\n")
    print(f"\nNext: workbench tune {shlex.quote(space)}")


def _report_scaffold(written: "Scaffold", as_json: bool) -> None:
    if as_json:
        print_json({"operator": written.operator, "space": written.space, "guesses": written.guesses})
        return
    operator, space = map(os.path.relpath, (written.operator, written.space))
    print(f"Wrote {operator} and {space}.\n\nGuessed, so please check:")
    for guess in written.guesses:
        print(f"- {guess}")
    print(f"\nFill in each todo(...) in {operator}, then: workbench run {shlex.quote(space)}")
