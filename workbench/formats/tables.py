"""CSV as people and spreadsheets save it: any separator, titles above the header, empty rows and remarks."""

import gzip
import io
import math
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from workbench.errors import WorkbenchError

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 50
MAX_COLUMNS = 16_384
MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none"})
_CELLS_AT_ONCE = 1 << 20
_FILLED_LINE = re.compile(rb"^[^\w\x80-\xff\n]*+.", re.MULTILINE)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)

Columns = Mapping[str, int]
"""The places of the columns that a reader wants, by its own names for them."""


class NoHeader(WorkbenchError):
    def __init__(self, widest: list[str]) -> None:
        super().__init__("It has no header.")
        self.widest = widest
        """The first row with the most cells, which was probably meant as the header."""


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    cells: Mapping[str, str]
    """Of the wanted columns, without spaces around them."""
    first: str
    """The first cell of the whole row that is not empty."""
    width: int
    """How many cells it was written with."""
    overflows: bool
    """It has text to the right of the header's last column."""


@dataclass(frozen=True)
class Table:
    header: list[str]
    columns: Columns
    separator: str
    records: list[Record]

    def number(self, cell: str) -> float | None:
        """No tool groups digits here, so where commas do not separate cells, one is a decimal mark."""
        spelt = unicodedata.normalize("NFKC", cell if self.separator == "," else cell.replace(",", "."))
        return number if _NUMBER.fullmatch(spelt) and math.isfinite(number := float(spelt)) else None


def read_table(
    path: Path, find_columns: Callable[[list[str]], Columns | None], most_bytes: int, fold: bool = False
) -> Table:
    """The header is the first row in which `find_columns` finds what it wants. The caller names the file in errors.

    `fold` reads full-width letters and the like as plain ones, where equal cells matter more than their spelling.
    """
    text = _contents(path, most_bytes)
    data = (unicodedata.normalize("NFKC", text) if fold else text).encode()
    del text
    # A remark is the header only if nothing else is.
    starts = [found.start() for found in islice(_FILLED_LINE.finditer(data), 20 * MAX_TITLE_LINES)]
    remarks = [start for start in starts if data.startswith(b"#", start)]
    plain = [start for start in starts if not data.startswith(b"#", start)]
    widest: list[str] = []
    for candidates in (plain, remarks):
        for separator in SEPARATORS:
            for start in candidates[:MAX_TITLE_LINES]:
                header = _first_row(data[start : start + _CELLS_AT_ONCE], separator)
                if columns := find_columns(header):
                    records = _records(data[start:], data.count(b"\n", 0, start) + 1, separator, header, columns)
                    return Table(header, columns, separator, list(records))
                widest = max(widest, header, key=len)
    raise NoHeader(widest)


def _contents(path: Path, most_bytes: int) -> str:
    too_long = WorkbenchError(f"It is longer than the limit of {most_bytes >> 20:,} MiB.")
    try:
        if path.stat().st_size > most_bytes:
            raise too_long
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(most_bytes + 1)
    except UnicodeDecodeError:
        raise WorkbenchError("It is not UTF-8 text. Save it as CSV UTF-8; name a gzipped one *.gz.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise WorkbenchError(f"Cannot read it: {getattr(error, 'strerror', None) or error}.") from None
    if len(text) > most_bytes:
        raise too_long
    return text


def _rows(data: bytes, separator: str, width: int | None = None, count: int | None = None) -> Iterator[list[str]]:
    with pd.read_csv(
        io.BytesIO(data),
        sep=separator,
        header=None,
        names=None if width is None else range(width),
        nrows=count,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
        chunksize=_CELLS_AT_ONCE // (width or 1),
    ) as chunks:
        for chunk in chunks:
            yield from chunk.to_numpy().tolist()


def _first_row(data: bytes, separator: str) -> list[str]:
    if not 0 < data.partition(b"\n")[0].count(separator.encode()) < MAX_COLUMNS:
        return []
    try:
        return [cell.strip() for cell in next(_rows(data, separator, count=1))]
    except ValueError:  # A title with one quotation mark.
        return []


def _records(data: bytes, first_line: int, separator: str, header: list[str], columns: Columns) -> Iterator[Record]:
    # pandas fills a short row up with empty cells. The separators on its lines tell how long it was.
    marks = [line.count(separator.encode()) for line in io.BytesIO(data)]
    width, end = max(max(marks) + 1, len(header)), 0
    if width > MAX_COLUMNS or width * len(marks) > _CELLS_AT_ONCE + 16 * len(data):
        raise WorkbenchError(
            f"Line {first_line + marks.index(max(marks))} has {width:,} cells, far more than the rest."
        )
    try:
        for row in _rows(data, separator, width):
            text = "".join(row)
            start, end = end, end + 1 + text.count("\n")
            first = next(filter(None, map(str.strip, row)), "")
            is_remark = first.startswith("# ") or (first.startswith("#") and first == text.strip())
            if first and not is_remark and not all(map(str.__eq__, header, map(str.strip, row))):
                yield Record(
                    first_line + start,
                    {name: row[place].strip() for name, place in columns.items()},
                    first,
                    sum(marks[start:end]) - text.count(separator) + 1,
                    bool("".join(row[len(header) :]).strip()),
                )
    except pd.errors.ParserError as error:
        raise WorkbenchError(f"It is not valid CSV below line {first_line}: {str(error).strip()}.") from None
