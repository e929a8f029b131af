"""The timing model against published measurements from real cards. Exits with 1 if a target is missed.

python benchmarks/fidelity.py           scores the bundled profiles as they are
python benchmarks/fidelity.py --refit   fits them again, scores each family left out, and rewrites
                                        workbench/chips/{fitted,accuracy}.toml and docs/fidelity.md

Both are for vector kernels on A2 and A3. `--unit cube` and `--unit 950` do the same for the other two sets of timings.
"""

import argparse
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import tomli_w

from workbench.calibration.cases import Forecast, ProbeCase, table
from workbench.calibration.families_950 import FAMILIES_950
from workbench.calibration.fitting import Fit
from workbench.calibration.published import Published, Unit, published, refit, write_fitted
from workbench.calibration.scores import Scores, score
from workbench.chips import Chip, accuracy, catalogue, chip
from workbench.chips.accuracy import PastError
from workbench.formats.documents import read_toml

DOCS = Path(__file__).resolve().parents[1] / "docs"
GENERATED = "<!-- What follows is written by `python benchmarks/fidelity.py --refit`. -->\n"
FEWEST_ROWS = 5  # that say anything about a kind of run
LONG_SWEEP = 10
# Priors that were read off one family's own timings, and that no other family can correct.
READ_OFF = {
    "strided_read": ("transfer_issue_ns", "misaligned_burst_bytes", "shared_line_read_ns"),
    "row_sum": ("shared_line_write_ns",),
    "l1_read": ("nz_odd_block_cycles",),
    "mm_api": ("fixpipe_gm_fractal_cycles",),
    "simt_atomic": ("simt_atomic_ns", "simt_merged_atomic_ns", "simt_ub_atomic_cycles"),
}

KINDS = {
    "Elementwise": ("add", "add4", "relu", "mul", "logical_not", "logical_or", "lerp"),
    "Copies and reads": ("strided_read", "copy", "read_only"),
    "Row by row, with scalar reads": ("row_div", "row_sum", "layernorm_tile"),
    "Reductions of long rows": ("group_norm", "row_max"),
    "Scalar loops": ("where_scalar",),
    "Almost no work": ("tiny_store", "empty"),
    "Reads into L1": ("l1_read",),
    "Products through the Matmul object": ("mm_api", "mm_guide", "small_batch"),
    "Products from the basic calls": (
        "mm_basic",
        "pto_gemm",
        "tilelang_gemm",
        "catlass_basic",
        "catlass_preload",
        "catlass_grouped",
    ),
    "Products with vector work": ("mm_gelu", "quant_gmm", "catlass_quant", "catlass_padded"),
    "Softmax by tensor calls": ("softmax",),
    "Register API": ("reg_gelu", "reg_gelu_exp", "reg_softmax_1core"),
    "SIMT loads, stores and arithmetic": ("simt_copy", "simt_add", "simt_gather", "simt_div", "simt_transpose"),
    "SIMT atomics": ("simt_atomic",),
    "SIMT with no work": ("simt_empty",),
}

Times = Mapping[str, float]
Target = tuple[str, float, bool]


def left_out(fit: Fit) -> tuple[dict[str, Forecast], Times]:
    """Each family simulated on a fit to the others, and again with what was read off it set to 0."""
    families = np.array([row.case.family for row in fit.measurements])
    plain, strict = {}, {}
    for row in fit.measurements:
        blind = fit.chip_at(row.chip, fit.stepped(families != row.case.family))
        off = dict.fromkeys(READ_OFF.get(row.case.family, ()), 0)
        forecasts = row.case.forecasts([blind, blind.model_copy(update=off)] if off else [blind])
        plain[row.case.name], strict[row.case.name] = forecasts[0], forecasts[-1].time_us
    return plain, strict


def fitted_us(fit: Fit) -> Times:
    pairs = zip(fit.measurements, fit.errors, strict=True)
    return {row.case.name: row.measured_us * math.exp(error) for row, error in pairs}


def times_of(forecasts: Mapping[str, Forecast]) -> Times:
    return {name: forecast.time_us for name, forecast in forecasts.items()}


def at_most(what: str, value: float, limit: float = 1) -> Target:
    return what, value, value <= limit


def vector_targets(rows: Sequence[Published], simulated_us: Times) -> list[Target]:
    grade_a = score([row for row in rows if row.grade == "A"], simulated_us)
    medians = {name: score(own, simulated_us).error_at(50) for name, own in grouped(rows, family_of).items()}
    every, worst = score(rows, simulated_us), max(medians, key=medians.__getitem__)
    pairs = f"Pairs in order, of {sum(every.pairs.values())} that differ by over 5%"
    return [
        at_most(f"Grade A, {len(grade_a.errors)} rows: median error", grade_a.error_at(50), 0.08),
        at_most("Grade A: 90th percentile", grade_a.error_at(90), 0.18),
        at_most(f"Median error of the worst family, {worst}", medians[worst], 0.2),
        (pairs, every.share_ordered, every.share_ordered >= 0.9),
        at_most(f"Model's pick over the best, worst of {len(every.regrets)} sweeps", max(every.regrets.values()), 0.05),
    ]


def cube_targets(rows: Sequence[Published], simulated_us: Times) -> list[Target]:
    grade_a, grade_b = (score([row for row in rows if row.grade == grade], simulated_us) for grade in "AB")
    every = score(rows, simulated_us)
    long = [name for name, own in grouped(rows, lambda row: row.sweep).items() if name and len(own) > LONG_SWEEP]
    return [
        at_most(f"Grade A, {len(grade_a.errors)} rows: median error", grade_a.error_at(50), 0.12),
        at_most("Grade A: 90th percentile", grade_a.error_at(90)),
        at_most(f"Grade B, {len(grade_b.errors)} rows: median error", grade_b.error_at(50)),
        at_most(f"Pairs in order, of {sum(every.pairs.values())} that differ by over 5%", every.share_ordered),
        *(at_most(f"Model's pick over the best in {name}", every.regrets[name], 0.07) for name in long),
    ]


def targets_of_950(rows: Sequence[Published], simulated_us: Times) -> list[Target]:
    own = [row for row in rows if row.case.family in FAMILIES_950]
    whole, of_pipe = (score([row for row in own if row.case.pipe == pipe], simulated_us) for pipe in ("", "V"))
    every = score(own, simulated_us)
    pairs = f"Their pairs in order, of {sum(every.pairs.values())} that differ by over 5%"
    return [
        at_most(f"Register and SIMT kernels, {len(whole.errors)} rows: median error", whole.error_at(50), 0.2),
        at_most("Register and SIMT kernels: 90th percentile", whole.error_at(90)),
        at_most(f"The vector pipe alone, {len(of_pipe.errors)} rows: median error", of_pipe.error_at(50), 0.2),
        (pairs, every.share_ordered, every.share_ordered >= 0.85),
    ]


@dataclass(frozen=True)
class Suite:
    page: Path
    targets: Callable[[Sequence[Published], Times], list[Target]]


SUITES: Mapping[Unit, Suite] = {
    "vector": Suite(DOCS / "fidelity.md", vector_targets),
    "cube": Suite(DOCS / "cube-fidelity.md", cube_targets),
    "950": Suite(DOCS / "950-fidelity.md", targets_of_950),
}


def grouped(rows: Iterable[Published], key: Callable[[Published], str]) -> dict[str, list[Published]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def family_of(row: Published) -> str:
    return row.case.family


def kind_of(row: Published) -> str:
    family = "where_scalar" if row.case.knobs.get("scalar") else row.case.family
    return next(kind for kind, families in KINDS.items() if family in families)


def past_errors(groups: Mapping[str, Sequence[Published]], simulated_us: Times) -> dict[str, PastError]:
    scores = {name: score(own, simulated_us) for name, own in groups.items()}
    return {
        name: PastError(len(one.errors), round(one.error_at(50), 3), round(one.error_at(90), 3))
        for name, one in scores.items()
    }


def by_bound(rows: Sequence[Published], forecasts: Mapping[str, Forecast]) -> dict[str, dict[str, PastError]]:
    """For each kind of core, the bounds that have enough rows, and then all its rows."""
    errors = {}
    whole = [row for row in rows if not row.case.pipe]
    tables = grouped(whole, lambda row: accuracy.table_for(row.chip.family, forecasts[row.case.name].cores))
    for cores, own in tables.items():
        bounds = grouped(own, lambda row: forecasts[row.case.name].bound) | {accuracy.ANY_BOUND: own}
        enough = {bound: group for bound, group in bounds.items() if len(group) >= FEWEST_ROWS}
        errors[cores] = past_errors(enough, times_of(forecasts))
    return errors


def write_accuracy(errors: Mapping[str, Mapping[str, PastError]]) -> None:
    header = "# Written by `python benchmarks/fidelity.py --refit`. Errors with each family left out of the fit.\n"
    tables = {cores: {bound: asdict(error) for bound, error in own.items()} for cores, own in errors.items()}
    accuracy.FILE.write_text(header + tomli_w.dumps(read_toml(accuracy.FILE) | tables), encoding="utf-8")


def error_table(title: str, errors: Mapping[str, PastError]) -> str:
    rows = [(name, one.timings, f"{one.median:.0%}", f"{one.p90:.0%}") for name, one in errors.items()]
    return markdown(title, ("", "Rows", "Median error", "90th percentile"), rows)


def by_sweep(rows: Sequence[Published], simulated_us: Times) -> Iterable[Sequence[object]]:
    scores, grades = score(rows, simulated_us), {row.sweep: row.grade for row in rows}
    for name, pairs in scores.pairs.items():
        yield name, grades[name], f"{round(scores.ordered[name] * pairs)} of {pairs}", f"{scores.regrets[name]:.1%}"


def markdown(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def by_family(rows: Sequence[Published], columns: Sequence[Times]) -> Iterable[Sequence[object]]:
    def spread(scores: Scores) -> str:
        return f"{scores.error_at(50):.0%}, {scores.error_at(100):.0%}"

    for family, own in grouped(rows, family_of).items():
        yield family, own[0].grade, len(own), *(spread(score(own, times_us)) for times_us in columns)


def by_row(rows: Sequence[Published], columns: Sequence[Times]) -> Iterable[Sequence[object]]:
    for row in rows:
        case = row.case
        knobs = [f"{name}={value}" for name, value in case.knobs.items()]
        what = " ".join([case.dtype, "x".join(map(str, case.shape)), *knobs]) if case.shape else ""
        times_us = [column[case.name] for column in columns]
        cells = (f"{time_us:.2f} ({time_us / row.measured_us - 1:+.0%})" for time_us in times_us)
        yield case.name, row.chip.name, case.blocks, what, f"{row.measured_us:.2f}", *cells


def microbenchmarks(chips: Mapping[str, Chip] | None) -> Iterable[Sequence[object]]:
    for row in table("microbenchmarks"):
        case, profile = ProbeCase.from_row(row), chip(chips[row["chip"]] if chips else row["chip"])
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
    parser.add_argument("--unit", choices=SUITES, default="vector")
    arguments = parser.parse_args()
    unit: Unit = arguments.unit
    is_refit, suite, chips = arguments.refit, SUITES[unit], None
    if is_refit:
        fitted, fit = refit(unit)
        write_fitted(fitted)
        chips = catalogue.bundled_with(fitted)

    rows = published(chips, unit)
    columns: dict[str, Times]
    if is_refit:
        forecasts, strict_us = left_out(fit)
        columns = {"Fitted": fitted_us(fit), "Left out": times_of(forecasts), "Left out, nothing read off": strict_us}
    else:
        forecasts = {row.case.name: row.case.forecasts([row.chip])[0] for row in rows}
        columns = {"Fitted": times_of(forecasts)}
    scored_us, how = times_of(forecasts), "each family left out" if is_refit else "as fitted"
    found = suite.targets(rows, scored_us)
    errors = by_bound(rows, forecasts)
    named = {f"{cores} kernels: {bound}": one for cores, own in errors.items() for bound, one in own.items()}
    sections = [
        markdown(f"Results, {how}", ("", "Result"), [(what, f"{value:.1%}") for what, value, _ in found]),
        error_table(f"By kind of kernel, {how}", past_errors(grouped(rows, kind_of), scored_us)),
        error_table(f"By what bounds the run, {how}", named),
        markdown(
            f"Sweeps that have a loser, {how}",
            ("Sweep", "Grade", "Pairs in order", "Model's pick over the best"),
            by_sweep(rows, scored_us),
        ),
        markdown(
            "Median and worst error by family",
            ("Family", "Grade", "Rows", *columns),
            by_family(rows, list(columns.values())),
        ),
    ]
    header: Sequence[str] = ("Case", "Chip", "Blocks", "Problem", "Measured, us", *columns)
    print(markdown("Every kernel", header, by_row(rows, list(columns.values()))))
    if unit == "vector":
        header = ("Operation", "Chip", "Measured, ns", "Simulated, ns", "Error")
        print(markdown("Single operations", header, microbenchmarks(chips)))
    if is_refit:
        write_accuracy(errors)
        introduction = suite.page.read_text(encoding="utf-8").partition(GENERATED)[0]
        suite.page.write_text(introduction + "\n".join([GENERATED, *sections]), encoding="utf-8")
    print("\n".join(reversed(sections)))
    if missed := [what for what, _, is_met in found if not is_met]:
        sys.exit("Missed: " + "; ".join(missed))


if __name__ == "__main__":
    main()
