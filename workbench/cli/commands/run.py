import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.options import BackendOption, ChipOption, JsonOption, SpaceArgument, ValuesOption, assignments
from workbench.cli.output import FAILED, print_json, print_table, timing_label
from workbench.files import save

if TYPE_CHECKING:
    from workbench.launch.plan import Launch
    from workbench.launch.run import Run


def command(
    space_name: SpaceArgument,
    workload: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Run only this; may be repeated.")] = None,
    knobs: Annotated[list[str] | None, typer.Option("--set", metavar="KNOB=VALUE", help="Change a knob.")] = None,
    backend: BackendOption = "sim",
    chip: ChipOption = None,
    advice: Annotated[bool, typer.Option("--advice", help="Also say what would make it faster.")] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Run one workload in this process, for gdb.")] = False,
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the files that a program writes, in DIR/WORKLOAD.")
    ] = None,
    values: ValuesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run and verify one config on a space's workloads."""
    from workbench.hosts.config import describe
    from workbench.space.space import Space

    # An operator may print, and that must not end up inside the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        space = Space.load(space_name, chip, backend).narrow(values=values)
        given = assignments("--set", knobs)
        config = space.grid.config(given)
        for name in given:
            if name not in config.active and (when := space.knobs[name].when):
                print(f"Warning: {name} has no effect here. It applies only when {when.text}.", file=sys.stderr)
        chosen = [space.workload(name) for name in workload] if workload else space.workloads[: 1 if debug else None]
        rows, notes = [], []
        for one in chosen:
            launches: list[Launch] = []
            run = space.evaluate(one, config, on_plan=launches.extend, advice=advice, debug=debug)
            rows.append(_row(one.name, run, launches))
            if keep:
                _save_files(run, keep, one.name)
            notes += [f"{one.name}: {note}" for note in (*run.findings, run.log.rstrip()) if note]

    if as_json:
        setting = {"space": space.name, "chip": space.chip.name, "backend": space.backend, "measured": space.measured}
        print_json({**setting, "knobs": dict(config.active), "runs": rows})
    else:
        print(f"{space.name} on {space.chip.name}: {describe(config.active)}\n")
        spread = {"p90_us": "90th percentile, us"} if space.measured else {}
        declared = (name for row in rows for name, use in row["memories"].items() if use["declared_bytes"])
        used = list(dict.fromkeys(declared)) or ["UB"]
        print_table(
            [
                "Workload",
                "Status",
                f"Latency, us ({timing_label(space.measured)})",
                *spread.values(),
                "Lower bound, us",
                *(f"{name}, bytes" for name in used),
                "Key",
                "Blocks",
            ],
            [
                [row[key] for key in ("workload", "status", "latency_us", *spread, "lower_bound_us")]
                + [row["memories"].get(name, {}).get("declared_bytes", 0) for name in used]
                + [None if row["tiling_key"] is None else str(row["tiling_key"]), row["blocks"]]
                for row in rows
            ],
        )
        if not all(row["has_values"] for row in rows):
            print("\nIt ran without values, so no output was verified.")
        elif not space.file.is_python and space.file.reference is None:
            print("\nThere is no `reference`, so outputs are compared with those of the untouched source.")
        for note in notes:
            print(f"\n{note}")
    if any(row["status"] != "ok" for row in rows):
        raise typer.Exit(FAILED)


def _save_files(run: "Run", folder: Path, workload: str) -> None:
    """All stay inside the folder, wherever the program wrote them."""
    for name, content in run.files.items():
        path = Path(folder, *(part for part in Path(f"{workload}/{name}").parts if part not in ("..", "/")))
        path.parent.mkdir(parents=True, exist_ok=True)
        save(path, content)


def _row(workload: str, run: "Run", launches: "list[Launch]") -> dict[str, Any]:
    return {
        "workload": workload,
        "status": run.status,
        "has_values": run.has_values,
        "tiling_key": launches[0].kernel.tiling_key if launches else None,
        "blocks": launches[0].blocks if launches else None,
        "latency_us": run.latency_us,
        "p90_us": run.measurement.p90_us if run.measurement else None,
        "lower_bound_us": run.lower_bound_us,
        "bound": run.bound,
        "past_error": run.past_error and asdict(run.past_error),
        "ub_bytes": run.ub_bytes,
        "scratch_bytes": run.scratch_bytes,
        "memories": {name: asdict(use) for name, use in run.memories.items()},
        "findings": [asdict(finding) for finding in run.findings],
        "log": run.log,
    }
