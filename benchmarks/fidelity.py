"""The timing model against published measurements from real cards. Exits with 1 if a target is missed.

python benchmarks/fidelity.py           scores the bundled profiles as they are
python benchmarks/fidelity.py --refit   fits them again, scores each family left out, and rewrites
                                        workbench/chips/fitted.toml and docs/fidelity.md
"""

import argparse
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from workbench.calibration.cases import ProbeCase, table
from workbench.calibration.fitting import Fit
from workbench.calibration.published import Published, published, refit, write_fitted
from workbench.calibration.scores import Scores, score
from workbench.chips import catalogue, chip

PAGE = Path(__file__).resolve().parents[1] / "docs/fidelity.md"
GENERATED = "<!-- What follows is written by `python benchmarks/fidelity.py --refit`. -->\n"
# Priors that were read off one family's own timings, and that no other family can correct.
READ_OFF = {
    "strided_read": ("transfer_issue_ns", "misaligned_burst_bytes", "shared_line_read_ns"),
    "row_sum": ("shared_line_write_ns",),
}

Times = Mapping[str, float]
Target = tuple[str, float, str, bool]


def left_out_us(fit: Fit) -> tuple[Times, Times]:
    """Each family simulated on a fit to the others, and again with what was read off it set to 0."""
    families = np.array([row.case.family for row in fit.measurements])
    plain, strict = {}, {}
    for row in fit.measurements:
        blind = fit.chip_at(row.chip, fit.stepped(families != row.case.family))
        off = dict.fromkeys(READ_OFF.get(row.case.family, ()), 0)
        times_us = row.case.simulate_us([blind, blind.model_copy(update=off)] if off else [blind])
        plain[row.case.name], strict[row.case.name] = times_us[0], times_us[-1]
    return plain, strict


def targets(rows: Sequence[Published], simulated_us: Times, left_out: Sequence[Times]) -> list[Target]:
    def at_most(what: str, value: float, limit: float) -> Target:
        return what, value, f"at most {limit:.0%}", value <= limit

    grade_a = [row for row in rows if row.grade == "A"]
    best, every = score(grade_a, simulated_us), score(rows, simulated_us)
    found = [
        at_most(f"Grade A, {len(grade_a)} rows: median error", best.error_at(50), 0.10),
        at_most("Grade A: 90th percentile", best.error_at(90), 0.25),
        (
            f"Pairs in order, mean of {len(every.ordered)} sweeps",
            every.mean_ordered,
            "at least 90%",
            every.mean_ordered >= 0.9,
        ),
        at_most(f"Model's pick over the best, worst of {len(every.regrets)} sweeps", max(every.regrets.values()), 0.05),
    ]
    for what, times_us in zip(("Each family left out", "The same, with nothing read off it"), left_out, strict=False):
        found.append(at_most(f"{what}, all {len(rows)} rows: median error", score(rows, times_us).error_at(50), 0.15))
    return found


def markdown(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def by_family(rows: Sequence[Published], columns: Sequence[Times]) -> Iterable[Sequence[object]]:
    def spread(scores: Scores) -> str:
        return f"{scores.error_at(50):.0%}, {scores.error_at(100):.0%}"

    for family in dict.fromkeys(row.case.family for row in rows):
        own = [row for row in rows if row.case.family == family]
        yield family, own[0].grade, len(own), *(spread(score(own, times_us)) for times_us in columns)


def by_row(rows: Sequence[Published], simulated_us: Times) -> Iterable[Sequence[object]]:
    for row in rows:
        case, time_us = row.case, simulated_us[row.case.name]
        knobs = [f"{name}={value}" for name, value in case.knobs.items()]
        what = " ".join([case.dtype, "x".join(map(str, case.shape)), *knobs]) if case.shape else ""
        error = time_us / row.measured_us - 1
        marked = f"**{error:+.0%}**" if abs(error) > 0.15 else f"{error:+.0%}"
        yield case.name, row.chip.name, case.blocks, what, f"{row.measured_us:.2f}", f"{time_us:.2f}", marked


def microbenchmarks() -> Iterable[Sequence[object]]:
    for row in table("microbenchmarks"):
        case, profile = ProbeCase.from_row(row), chip(row["chip"])
        twice = ProbeCase.from_row({**row, "shape": str(2 * case.shape[0])})
        each_ns = 1e3 * (twice.simulate_us([profile])[0] - case.simulate_us([profile])[0]) / case.shape[0]
        yield (
            case.name,
            profile.name,
            row["measured_ns"],
            f"{each_ns:.1f}",
            f"{each_ns / float(row['measured_ns']) - 1:+.0%}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--refit", action="store_true")
    is_refit = parser.parse_args().refit
    chips = None
    left_out: Sequence[Times] = ()
    if is_refit:
        fitted, fits = refit()
        write_fitted(fitted)
        chips, left_out = catalogue.bundled_with(fitted), left_out_us(fits[0])

    rows = published(chips)
    simulated_us = {row.case.name: row.case.simulate_us([row.chip])[0] for row in rows}
    a2 = [row for row in rows if row.chip.family == "A2"]
    found = targets(a2, simulated_us, left_out)
    verdicts = [(what, f"{value:.1%}", limit, "met" if met else "**missed**") for what, value, limit, met in found]
    columns = ("Fitted", "Left out", "Left out, nothing read off")[: 1 + len(left_out)]
    times = ("Measured, us", "Simulated, us", "Error")
    sections = [
        markdown("Targets, on A2 and A3", ("", "Result", "Target", ""), verdicts),
        markdown(
            "Median and worst error by family, on A2 and A3",
            ("Family", "Grade", "Rows", *columns),
            by_family(a2, (simulated_us, *left_out)),
        ),
        markdown(
            "Single operations", ("Operation", "Chip", "Measured, ns", "Simulated, ns", "Error"), microbenchmarks()
        ),
        markdown("Every kernel", ("ProbeCase", "Chip", "Blocks", "Problem", *times), by_row(rows, simulated_us)),
    ]
    if is_refit:
        introduction = PAGE.read_text(encoding="utf-8").partition(GENERATED)[0]
        PAGE.write_text(introduction + "\n".join([GENERATED, *sections]), encoding="utf-8")
    print("\n".join(reversed(sections)))
    sys.exit(0 if all(met for *_, met in found) else 1)


if __name__ == "__main__":
    main()
