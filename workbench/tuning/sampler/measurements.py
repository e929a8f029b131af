"""A table of measurements: one row for each legal config."""

import csv
import gzip
import io
import logging
import math
import random
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.config import Config, Value
from workbench.space import limits
from workbench.space.grid import Grid, Point
from workbench.space.knobs import Knob

MAX_CHARACTERS = 64 << 20
MAX_TITLE_ROWS = 20
PASSED = frozenset({"", "ok", "pass", "passed", "success", "correct", "valid", "complete", "completed"})
MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "inf"})
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
_log = logging.getLogger("workbench")

Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Measurements(Grid):
    """A grid whose legal configs are a table's rows."""

    costs: Mapping[Point, float | None] = field(default_factory=dict)
    """None where the config failed."""

    @cached_property
    def points(self) -> list[Point]:
        return sorted(self.costs)

    def is_legal(self, config: Config) -> bool:
        return self.point(config.active) in self.costs

    def settle(self, indices: Sequence[int]) -> Point | None:
        return point if (point := tuple(indices)) in self.costs else None

    def draw(self, rng: random.Random, accept: Callable[[Point], bool]) -> Point | None:
        accepted = list(filter(accept, self.points))
        return rng.choice(accepted) if accepted else None


def read_measurements(path: Path, objective: str) -> Measurements:
    """Every column but the objective and an optional `status` is a knob."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
        if len(text) > MAX_CHARACTERS:
            raise WorkbenchError(f"It is longer than the limit of {MAX_CHARACTERS >> 20} MiB.")
        return _parse(unicodedata.normalize("NFKC", text), objective)
    except UnicodeDecodeError:
        raise WorkbenchError(f"{path} is not UTF-8 text. Save it as CSV UTF-8; name a gzipped one *.gz.") from None
    except (WorkbenchError, csv.Error, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise WorkbenchError(f"{path}: {error}") from None


def _parse(text: str, objective: str) -> Measurements:
    separator, header, rows = _find_header(text, objective)
    names = [_plain(name) for name in header]
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
        raise WorkbenchError(f"Two columns are called {repeated!r}.")
    cost_at = names.index(_plain(objective))
    status_at = names.index("status") if "status" in names else None
    knobs_at = [at for at, name in enumerate(names) if name and at not in (cost_at, status_at)]
    limits.check_limit("knobs", len(knobs_at), limits.MAX_KNOBS)
    width = max([cost_at, *knobs_at]) + 1

    values = _Values(decimal_comma=separator != ",")
    measured: dict[tuple[Value, ...], float | None] = {}
    overruled: Counter[str] = Counter()
    for line, row in rows:
        if row == header:
            continue
        if len(row) < width - (cost_at == width - 1) or any(row[len(header) :]):
            raise WorkbenchError(f"Line {line} has {len(row)} cells, and the header has {len(header)}.")
        row += [""] * (len(header) - len(row))
        passed = status_at is None or row[status_at].lower().rstrip(".") in PASSED
        if status_at is not None and not passed and not isinstance(values[row[cost_at]], str):
            overruled[row[status_at]] += 1
        cost = _cost(values[row[cost_at]], line, header[cost_at]) if passed else None
        if measured.setdefault(tuple(values[row[at]] for at in knobs_at), cost) != cost:
            raise WorkbenchError(f"Line {line} repeats a config with another {header[cost_at]}. Keep one row for each.")
    for status, count in overruled.most_common(5):
        _log.warning("The status %r counts as failed, despite a %s in %d of its rows.", status, header[cost_at], count)
    if not knobs_at or not measured:
        raise WorkbenchError(f"It has no {'rows' if knobs_at else 'knob columns'}.")

    knobs = {
        header[at]: _knob(header[at], set(column))
        for at, column in zip(knobs_at, zip(*measured, strict=True), strict=True)
    }
    indices = [{value: index for index, value in enumerate(knob.values)} for knob in knobs.values()]
    costs = {tuple(map(dict.__getitem__, indices, config)): cost for config, cost in measured.items()}
    return Measurements(knobs, costs=costs)


def _find_header(text: str, objective: str) -> tuple[str, list[str], Rows]:
    """The separator, the first row that names the objective beside something else, and the rows after it."""
    widest: list[str] = []
    for separator in ",;\t|":
        rows = _rows(text, separator)
        for _, row in islice(rows, MAX_TITLE_ROWS):
            if _plain(objective) in map(_plain, row) and sum(map(bool, row)) > 1:
                return separator, row, rows
            widest = max(widest, row, key=len)
    if len(widest) < 2:
        raise WorkbenchError(
            "It needs a header with knob columns and the objective, between commas, semicolons or tabs."
        )
    raise unknown_name("objective column", objective, widest)


def _rows(text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for raw in reader:
        row = [cell.strip() for cell in raw]
        if any(row) and not row[0].startswith("# "):
            yield reader.line_num, row


class _Values(dict[str, Value]):
    """Each distinct cell, read once: a number where it spells one, and otherwise lower-case text."""

    def __init__(self, decimal_comma: bool) -> None:
        self._decimal_comma = decimal_comma

    def __missing__(self, cell: str) -> Value:
        text = cell.lower()
        spelt = text.replace(",", ".") if self._decimal_comma else text
        number = float(spelt) if _NUMBER.fullmatch(spelt) else math.nan
        self[cell] = text if not math.isfinite(number) else int(number) if number.is_integer() else number
        return self[cell]


def _cost(value: Value, line: int, column: str) -> float | None:
    if not isinstance(value, str):
        return float(value)
    if value not in MISSING:
        raise WorkbenchError(
            f"Line {line}: the {column} {value!r} is not a plain number. Leave it empty for a failure."
        )
    return None


def _knob(name: str, values: set[Value]) -> Knob:
    limits.check_limit(f"values in the knob column {name!r}", len(values), limits.MAX_KNOB_VALUES)
    ordered = sorted(values, key=lambda value: (isinstance(value, str), value))
    return Knob(name, tuple(ordered), ordered[0])


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().lower())
