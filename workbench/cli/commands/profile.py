from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.options import JsonOption
from workbench.cli.output import print_json, print_table

if TYPE_CHECKING:
    from workbench.profiler.summary import KernelChange, KernelTime


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An Ascend profiler's CSV, or a capture's folder.")],
    candidate: Annotated[
        Path | None, typer.Argument(metavar="[CANDIDATE]", help="A second one, to compare with the first.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Summarise a profiler's output by kernel, or compare two."""
    from workbench.profiler.reading import read_profile
    from workbench.profiler.summary import KernelChange, by_kernel, compare, total_us

    profiles = [read_profile(path.expanduser()) for path in (file, candidate) if path is not None]
    kernels = [by_kernel(rows) for rows in profiles]
    documents: list[dict[str, Any]] = [
        {
            "measured": True,
            "rows": len(rows),
            "untimed_rows": sum(row.duration_us is None for row in rows),
            "total_us": total_us(rows),
            "kernels": [asdict(kernel) for kernel in summary],
        }
        for rows, summary in zip(profiles, kernels, strict=True)
    ]
    first = documents[0]
    if candidate is not None:
        changes = compare(*kernels)
        whole = KernelChange.of("All rows together", first["total_us"], documents[1]["total_us"])
        first |= {"candidate": documents[1], "speedup": whole.speedup, "regression": whole.regression}
        first["changes"] = [asdict(change) for change in changes]
    if as_json:
        print_json(first)
    elif candidate is not None:
        _print_changes([*changes, whole])
    else:
        untimed = f" ({first['untimed_rows']:,} with no duration)" if first["untimed_rows"] else ""
        print(f"{first['rows']:,} rows{untimed}, {first['total_us']:,.3f} us in all (measured)\n")
        _print_kernels(kernels[0])


def _print_kernels(kernels: "list[KernelTime]") -> None:
    def busiest(shares: dict[str, float]) -> str | None:
        return "{} {:.0%}".format(*max(shares.items(), key=lambda item: item[1])) if shares else None

    print_table(
        ["Kernel", "Launches", "Total, us", "Mean, us", "Median, us", "Blocks", "Busiest pipe"],
        [
            [*figures, ", ".join(map(str, one.blocks)) or None, busiest(one.pipe_shares)]
            for one in kernels
            if (figures := (one.name, one.launches, one.total_us, one.mean_us, one.median_us))
        ],
    )


def _print_changes(changes: "list[KernelChange]") -> None:
    print_table(
        ["Kernel", "Baseline, us (measured)", "Candidate, us (measured)", "Speed-up", ""],
        [[one.name, one.baseline_us, one.latency_us, one.speedup, "REGRESSION" * one.regression] for one in changes],
    )
