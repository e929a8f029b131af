from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import JsonOption, StudyArgument
from workbench.cli.output import print_json, print_table, timing_label


def command(
    folder: StudyArgument,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write them as CSV instead.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show a study's trials, with the reason for each failure."""
    from workbench.cli.summary import trial_summary
    from workbench.hosts.config import describe
    from workbench.sweep.study import Study

    study = Study.open(folder)
    written = {"path": str(study.to_csv(csv))} if csv else {}
    if as_json:
        print_json({**written, "measured": study.measured, "trials": [trial_summary(trial) for trial in study.trials]})
    elif csv:
        print(f"Wrote {csv}. Its latencies are {timing_label(study.measured)}.")
    else:
        memory = study.memory
        print_table(
            ["Trial", "Status", f"Latency, us ({timing_label(study.measured)})", f"{memory}, bytes", "Knobs", "Reason"],
            [
                [t.number, t.outcome, t.latency_us, t.used_bytes(memory), describe(t.knobs), t.reason]
                for t in study.trials
            ],
        )
    if study.caveat and not as_json:
        print(study.caveat)
