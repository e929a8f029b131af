"""A run's source files, with each line's time and findings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from workbench.launch.run import Finding, Run
from workbench.views.listing import highlighted_lines

WHOLE_UP_TO_LINES = 60
CONTEXT_LINES = 4
"""A longer file shows only this many lines around each that has a time or a finding."""
MAX_FILES = 12
MAX_ROWS = 1500


@dataclass(frozen=True)
class Row:
    number: int
    code: Markup
    busy_us: Mapping[str, float]
    share: float
    """Its time over that of the run's busiest line."""
    findings: Sequence[Finding]
    after_gap: bool


@dataclass(frozen=True)
class Listing:
    file: str
    busy_us: float
    findings: int
    rows: Sequence[Row]
    is_cut: bool


def listings(run: Run) -> list[Listing]:
    """Files with findings first, and then the busiest."""
    times: dict[str, dict[int, Mapping[str, float]]] = defaultdict(dict)
    for line in run.breakdown.lines if run.breakdown else ():
        times[line.file][line.line] = {pipe: us for pipe, us in line.busy_us.items() if us}
    found: dict[str, dict[int, list[Finding]]] = defaultdict(dict)
    for one in run.findings:
        for file, number in dict.fromkeys([(one.file, one.line), (one.other_file, one.other_line)]):
            if file and number:
                found[file].setdefault(number, []).append(one)
    most_us = max((sum(busy.values()) for lines in times.values() for busy in lines.values()), default=0)
    files = sorted({*times, *found}, key=lambda file: (not found[file], -_total_us(times[file]), file))
    made = (_listing(file, times[file], found[file], most_us) for file in files[:MAX_FILES])
    return [one for one in made if one.rows]


def _total_us(times: Mapping[int, Mapping[str, float]]) -> float:
    return sum(sum(busy.values()) for busy in times.values())


def _listing(
    file: str, times: Mapping[int, Mapping[str, float]], found: Mapping[int, list[Finding]], most_us: float
) -> Listing:
    code = highlighted_lines(file)
    reach = len(code) if len(code) <= WHOLE_UP_TO_LINES else CONTEXT_LINES
    near = {number + step for number in (*times, *found) for step in range(-reach, reach + 1)}
    shown = [number for number in range(1, len(code) + 1) if number in near]
    rows = [
        Row(
            number,
            code[number - 1],
            busy := times.get(number, {}),
            sum(busy.values()) / (most_us or 1),
            found.get(number, ()),
            after_gap=number > 1 and number - 1 not in near,
        )
        for number in shown[:MAX_ROWS]
    ]
    return Listing(file, _total_us(times), sum(map(len, found.values())), rows, len(shown) > MAX_ROWS)
