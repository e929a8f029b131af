"""The rows that a spreadsheet's user adds to a table: units below the header, and totals and averages."""

import logging
import math
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from workbench.formats.tables import MISSING, Record, Table

_TOTAL = re.compile(r"(.* )?((sub-?)?totals?|合计|总计|小计|汇总|总和|总耗时|总时间|合計|總計)( .*)?")
# These words also name kernels and the values of knobs, so such a row is a summary only if its figure fits.
_STATISTICS: list[tuple[str, Callable[[Sequence[float]], float]]] = [
    ("sum|all|overall|求和", math.fsum),
    ("average|avg|mean|平均|平均值|均值", statistics.fmean),
    ("median|中位数", statistics.median),
    ("min|minimum|best|最小|最小值", min),
    ("max|maximum|worst|最大|最大值", max),
    ("count|计数", len),
    ("std|stdev|std dev|标准差", lambda figures: statistics.stdev(figures) if figures[1:] else 0),
]
_STATISTIC_OF = {word: statistic for words, statistic in _STATISTICS for word in words.split("|")}
_log = logging.getLogger("workbench")


def data_records(table: Table, figure: str, identity: Collection[str]) -> list[Record]:
    """The records that are data. `figure` is the column that people add up; `identity` say what a row is about."""
    records = table.records[1:] if table.records and _is_units(table.records[0], figure) else table.records
    places = list({table.columns[name]: name for name in identity if name in table.columns}.values())
    firsts = Counter(record.first for record in records)
    suspects = {one.line: one for one in records if _is_suspect(table, one, places, firsts[one.first] > 1)}
    numbers = (table.number(record.cells[figure]) for record in records if record.line not in suspects)
    figures = [number for number in numbers if number is not None]
    facts = {statistic: statistic(figures) for _, statistic in _STATISTICS} if figures else {}

    def is_summary(record: Record) -> bool:
        label, cells = _label(record), [record.cells[name] for name in places]
        # To equal a single other row says nothing, unless the label says what it means.
        fact = facts.get(_STATISTIC_OF.get(label, math.fsum)) if label in _STATISTIC_OF or len(figures) > 1 else None
        if fact is not None and _agrees(table, record.cells[figure], fact):
            return True
        if _TOTAL.fullmatch(label):
            return not (len(cells) > 1 and MISSING.isdisjoint(map(str.lower, cells)) and record.first in cells)
        return bool(figures) and not any(cells)

    summaries = {line: record for line, record in suspects.items() if is_summary(record)}
    for line, record in list(summaries.items())[:5]:
        _log.warning("Line %d (%r) sums up other rows, and is left out.", line, record.first)
    return [record for record in records if record.line not in summaries]


def _is_units(record: Record, figure: str) -> bool:
    has_number = any(re.match(r"[+-]?\.?\d", cell) for cell in record.cells.values())
    return not has_number and record.cells[figure].lower() not in {*MISSING, "inf"}


def _is_suspect(table: Table, record: Record, places: Sequence[str], is_repeated: bool) -> bool:
    """It has the label of a summary, or it has gaps and no more than one word to say what it is."""
    label, cells = _label(record), [record.cells[name] for name in places]
    if _TOTAL.fullmatch(label):
        return True
    if label in _STATISTIC_OF:
        words = [cell for cell in cells if cell.lower() not in MISSING and table.number(cell) is None]
        return not is_repeated and words in ([], [record.first])
    return not all(cells) and sum(bool(cell) and table.number(cell) is None for cell in cells) <= 1


def _label(record: Record) -> str:
    return unicodedata.normalize("NFKC", record.first[:200]).lower().strip(" :.*=-()[]").replace("(", " ")


def _agrees(table: Table, cell: str, fact: float) -> bool:
    """To the digits that the spreadsheet showed."""
    number, decimals = table.number(cell), len(re.split("[.,]", cell + ".")[1])
    return number is not None and math.isclose(number, fact, abs_tol=0.5001 * 0.1**decimals)
