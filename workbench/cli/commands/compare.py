import sys
from contextlib import redirect_stdout, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.options import ChipOption, JsonOption, SpaceArgument
from workbench.cli.output import FAILED, print_json, print_table

if TYPE_CHECKING:
    from workbench.compare.records import Comparison

MOST_LINES = 12
LEAST_SHOWN_US = 0.01


def command(
    space_name: SpaceArgument,
    base: Annotated[str, typer.Option(metavar="REVISION", help="A commit, branch or tag.")] = "HEAD",
    max_regression: Annotated[
        float | None, typer.Option(min=0, help="How much slower a workload may be: 0.02, unless the space says.")
    ] = None,
    sarif: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the findings as SARIF.")] = None,
    chip: ChipOption = None,
    as_json: JsonOption = False,
) -> None:
    """Simulate the working tree beside a git revision. Fails on a new error, a changed result or a regression."""
    from workbench.compare.comparison import compare
    from workbench.compare.sarif import sarif_text
    from workbench.files import save
    from workbench.space.space import Space

    with redirect_stdout(sys.stderr):
        comparison = compare(Space.load(space_name, chip), base, max_regression)
    if as_json:
        verdict = {"speedup": comparison.speedup, "failures": comparison.failures, "measured": False}
        print_json(verdict | asdict(comparison))
    else:
        _print(comparison, base)
    if sarif:
        with suppress(OSError):  # Saving names the cause.
            sarif.expanduser().parent.mkdir(parents=True, exist_ok=True)
        save(sarif.expanduser(), sarif_text(comparison))
    if comparison.failures:
        raise typer.Exit(FAILED)


def _print(comparison: "Comparison", base: str) -> None:
    def change(before: object, after: object) -> str:
        shown = [
            "-" if one is None else f"{one:,.2f}" if isinstance(one, float) else str(one) for one in (before, after)
        ]
        return " -> ".join(dict.fromkeys(shown))

    print(f"The working tree against {base} ({comparison.commit[:10]}), on {comparison.chip}\n")
    print_table(
        ["Workload", "Key", "Status", "Latency, us (simulated)", "Speed-up", "UB, bytes", ""],
        [
            [
                one.workload,
                *(change(vars(one.base)[key], vars(one.now)[key]) for key in ("tiling_key", "status", "latency_us")),
                one.speedup,
                change(f"{one.base.ub_bytes:,}", f"{one.now.ub_bytes:,}"),
                " ".join(["CHANGED RESULT"] * bool(one.changed_result) + ["REGRESSION"] * one.regression),
            ]
            for one in comparison.workloads
        ],
    )
    lines = [
        (one.workload, line)
        for one in comparison.workloads
        for line in one.lines
        if line.ub_bytes != line.base_ub_bytes or abs(line.busy_us - line.base_busy_us) >= LEAST_SHOWN_US
    ]
    lines.sort(
        key=lambda item: (item[1].ub_bytes == item[1].base_ub_bytes, -abs(item[1].busy_us - item[1].base_busy_us))
    )
    largest = {(line.file, line.line, line.removed): (name, line) for name, line in reversed(lines)}
    if shown := [item for item in lines if largest[item[1].file, item[1].line, item[1].removed] == item][:MOST_LINES]:
        print()
        print_table(
            ["Line", "Changed most on", "Busy, us (simulated)", "UB, bytes"],
            [
                [
                    f"{Path(line.file).name}:{line.line}{' (removed)' * line.removed}" if line.line else "-",
                    name,
                    change(float(line.base_busy_us), float(line.busy_us)),
                    change(f"{line.base_ub_bytes:,}", f"{line.ub_bytes:,}"),
                ]
                for name, line in shown
            ],
        )
    for one in comparison.workloads:
        if one.changed_result:
            print(f"\nChanged result on {one.workload}. {one.changed_result}")
    for title, findings in (("New", comparison.new_findings), ("Fixed", comparison.fixed_findings)):
        for finding in findings:
            print(f"\n{title}: {finding}")
    print()
    for note in comparison.notes:
        print(note)
    if comparison.old_findings:
        print(f"Findings that both sides have: {len(comparison.old_findings)}. `workbench run` shows them.")
    speed = f"Speed-up {comparison.speedup:.3f}x (simulated). " if comparison.speedup else ""
    print(speed + (f"Failed: {', '.join(comparison.failures)}." if comparison.failures else "Passed."))
