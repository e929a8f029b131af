"""Reading any layout by its column names: kernel_details, op_summary, op_statistic, and those of `msprof op`."""

import csv
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from workbench.errors import WorkbenchError

MOST_BYTES = 1 << 30
_MOST_TITLE_LINES = 50
# In order of preference, without case, spaces or punctuation.
_COLUMNS = {
    "name": ("name", "opname", "optype"),
    "duration": ("durationus", "taskdurationus", "totaltimeus"),
    "start": ("starttimeus", "taskstarttimeus"),
    "count": ("count",),
    "blocks": ("blockdim", "blocknum"),
    "core": ("blockid",),
    "vector_time": ("aivtimeus",),
    "cube_time": ("aictimeus", "aicoretimeus"),
}
# A 310P has only the aic_ columns.
_PIPES = {"V": "vec", "S": "scalar", "MTE2": "mte2", "MTE3": "mte3"}
_MISSING = ("", "n/a", "na", "#n/a", "-", "nan", "null", "none")
# The files of one capture overlap, so a folder is read by the first of these that it has.
_PATTERNS = ("kernel_details*.csv", "op_summary*.csv", "OpBasicInfo*.csv", "op_statistic*.csv", "PipeUtilization*.csv")


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    duration_us: float | None
    """Of all its `count` launches. None where the profiler gives none."""
    count: int = 1
    start_us: float = 0.0
    blocks: int = 0
    pipe_shares: Mapping[str, float] = field(default_factory=dict)


def read_profile(path: Path) -> list[Row]:
    """A file, or a capture's folder."""
    if not path.is_dir():
        return _read_file(path)
    files = next(filter(None, (sorted(path.rglob(pattern)) for pattern in _PATTERNS)), None)
    if files is None:
        raise WorkbenchError(f"{path} holds no profiler file. Looked for: {', '.join(_PATTERNS)}.")
    return [row for file in files for row in _read_file(file)]


def _read_file(path: Path) -> list[Row]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise WorkbenchError(f"{path} is larger than the limit of {MOST_BYTES >> 30} GiB.")
        with path.open(encoding="utf-8-sig", newline="") as file:
            table = _Table(path, file)
            rows = list(table.rows())
    except OSError as error:
        raise WorkbenchError(f"Cannot read {path}: {error.strerror}.") from None
    except (UnicodeDecodeError, csv.Error) as error:
        raise WorkbenchError(f"{path} is not CSV text in UTF-8: {error}. Save it as CSV UTF-8.") from None
    if "duration" in table.columns or not rows:
        return rows
    # PipeUtilization.csv has a row for each core of one launch, which lasts as long as its slowest core.
    slowest = max(rows, key=lambda row: row.duration_us or 0)
    return [replace(slowest, name=path.stem, blocks=len(rows))]


class _Table:
    def __init__(self, path: Path, lines: Iterator[str]) -> None:
        self._path, self._lines = path, lines
        for self._header_line, line in enumerate(islice(lines, _MOST_TITLE_LINES), 1):
            for self._separator in ",;\t|":
                self._header = next(csv.reader([line], delimiter=self._separator, skipinitialspace=True), [])
                if self._find_columns():
                    return
        raise WorkbenchError(
            f"{path} is not an Ascend profiler CSV: no header has a name with Duration(us), Task Duration(us) or "
            "Total Time(us), or block_id with aiv_time(us)."
        )

    def rows(self) -> Iterator[Row]:
        reader = csv.reader(self._lines, delimiter=self._separator, skipinitialspace=True, strict=True)
        for self._cells in reader:
            self._line = self._header_line + reader.line_num
            filled = [cell for cell in self._cells if cell.strip()]
            # A row with no digit at all is empty, a row of units, or a remark.
            has_figures = any(map(str.isdigit, "".join(filled)))
            if not has_figures or self._cells == self._header or (len(filled) == 1 and filled[0].startswith("#")):
                continue
            if len(self._cells) <= max(self.columns.get(key, 0) for key in ("name", "duration")):
                raise self._error("it has too few cells. The file may have been cut short")
            if any(cell.strip() for cell in self._cells[len(self._header) :]):
                raise self._error("it has more cells than the header. Put quotes round a cell that holds a separator")
            if "duration" in self.columns:
                # A total that a spreadsheet's user has added below the table is no launch.
                is_bare = len(filled) == 1 and not self._text("name")
                if is_bare or (filled[0].strip().lower() == "total" and not self._text("start")):
                    continue
                duration_us = self._number("duration")
            else:
                duration_us = self._number("vector_time") or self._number("cube_time")
            shares = {pipe: share for pipe in _PIPES if (share := self._number(pipe, is_needed=False)) is not None}
            yield Row(
                self._text("name"),
                duration_us,
                int(self._number("count") or 1),
                self._number("start", is_needed=False) or 0.0,
                int(self._number("blocks", is_needed=False) or 0),
                shares if any(shares.values()) else {},
            )

    def _find_columns(self) -> bool:
        keys = [re.sub(r"[\W_]", "", cell.lower().replace("\N{MICRO SIGN}", "u")) for cell in self._header]
        wanted = _COLUMNS | {pipe: (f"aiv{word}ratio", f"aic{word}ratio") for pipe, word in _PIPES.items()}
        found = {meaning: [key for key in names if key in keys] for meaning, names in wanted.items()}
        self.columns = {meaning: keys.index(names[0]) for meaning, names in found.items() if names}
        is_by_core = "core" in self.columns and not self.columns.keys().isdisjoint(("vector_time", "cube_time"))
        return self.columns.keys() >= {"name", "duration"} or is_by_core

    def _text(self, meaning: str) -> str:
        index = self.columns.get(meaning, len(self._cells))
        return self._cells[index].strip() if index < len(self._cells) else ""

    def _number(self, meaning: str, is_needed: bool = True) -> float | None:
        if (text := self._text(meaning)).lower() in _MISSING:
            return None
        try:
            # The profiler never groups digits, so where commas do not separate cells, one is a decimal mark.
            number = float(text.replace(",", ".") if self._separator == ";" else text)
        except ValueError:
            number = math.nan
        if 0 <= number < math.inf:
            return number
        if is_needed:
            column = self._header[self.columns[meaning]].strip()
            raise self._error(f"{column} is {text!r}. Write a plain number that is not negative, such as 1234.5")
        return None

    def _error(self, problem: str) -> WorkbenchError:
        return WorkbenchError(f"{self._path}, line {self._line}: {problem}.")
