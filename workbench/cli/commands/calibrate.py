import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import ChipOption, JsonOption
from workbench.cli.output import FAILED, print_json, print_table
from workbench.errors import WorkbenchError, unknown_name


def command(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: CHIP-calibrated.toml]")] = None,
    probe: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Run only this; may be repeated.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Write over FILE, and keep a copy.")] = False,
    backend: Annotated[str, typer.Option("--backend", hidden=True)] = "npu",
    chip: ChipOption = None,
    as_json: JsonOption = False,
) -> None:
    """Time the probe kernels on the card, and write a chip profile that is fitted to them."""
    from workbench import chips
    from workbench.calibration.card import measure_cases
    from workbench.calibration.cases import card_cases
    from workbench.calibration.fitting import calibrated
    from workbench.chips.catalogue import write_profile
    from workbench.launch import backends

    if not backends.get(backend).measured:
        raise WorkbenchError("Calibrating needs a card: the simulator would only be fitted to itself.")
    cases = {case.name: case for case in card_cases()}
    for name in probe or ():
        if name not in cases:
            raise unknown_name("probe", name, cases)
    start = backends.chip_on(backend, None if chip is None else chips.chip(chip), chips.chip())
    name = f"{start.name.removesuffix('-calibrated')}-calibrated"
    path = (out or Path(f"{name}.toml")).expanduser()
    if path.suffix.lower() != ".toml" or not path.parent.is_dir() or path.is_dir():
        raise WorkbenchError(f"Cannot write {path}: name a .toml file in a folder that exists.")
    if path.exists() and not force:
        raise WorkbenchError(f"{path} exists. Name another with --out, or pass --force.")

    rows, failures = [], []
    for item in measure_cases([cases[name] for name in dict.fromkeys(probe or cases)], start):
        if isinstance(item, str):
            failures.append(item)
            print(f"Left out: {item}", file=sys.stderr)
        else:
            rows.append(item)
            print(f"{item.case.name}: {item.measured_us:,.2f} us (measured)", file=sys.stderr)
    if not rows:
        print("No probe ran, so nothing is written.", file=sys.stderr)
        raise typer.Exit(FAILED)
    fitted = calibrated(rows, name)
    write_profile(fitted, path)

    probes = [[row.case.name, row.measured_us, *row.case.simulate_us([start, fitted])] for row in rows]
    before = start.parameters()
    changed = [[key, before[key], value] for key, value in fitted.parameters().items() if value != before[key]]
    if as_json:
        keys = ("name", "measured_us", "simulated_before_us", "simulated_after_us")
        listed = [dict(zip(keys, row, strict=True)) for row in probes]
        fit = {key: after for key, _, after in changed}
        print_json({"path": path, "chip": name, "parameters": fit, "probes": listed, "failures": failures})
        return
    print_table(["Probe", "Measured, us", "Simulated before, us", "Simulated after, us"], probes)
    print()
    print_table(["Parameter", "Before", "Fitted"], changed)
    print(f"\nWrote {path}. Simulate with it by passing --chip {path}")
