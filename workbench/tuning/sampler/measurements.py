"""A table of measurements: one row for each legal config."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from workbench.errors import WorkbenchError, unknown_name
from workbench.formats.summaries import data_records
from workbench.formats.tables import MISSING, Columns, NoHeader, Table, read_table
from workbench.hosts.config import Config, Value
from workbench.space import limits
from workbench.space.grid import Check, Grid, Point
from workbench.space.knobs import Knob

MAX_BYTES = 64 << 20
PASSED = frozenset({"", "ok", "pass", "passed", "success", "correct", "valid", "complete", "completed"})
_log = logging.getLogger("workbench")


@dataclass(frozen=True)
class Measurements(Grid):
    """A grid whose legal configs are a table's rows."""

    costs: Mapping[Point, float | None] = field(default_factory=dict)
    """None where the config failed."""

    def _list(self, check: Check) -> list[Point]:
        return sorted(self.costs)

    def is_legal(self, config: Config) -> bool:
        return self.point(config.active) in self.costs

    def settle(self, indices: Sequence[int]) -> Point | None:
        return point if (point := tuple(indices)) in self.costs else None


def read_measurements(path: Path, objective: str) -> Measurements:
    """Every column but the objective and an optional `status` is a knob."""
    try:
        table = read_table(path, lambda header: _find_columns(header, objective), MAX_BYTES, fold=True)
        return _parse(table, _plain(objective))
    except NoHeader as error:
        problem = "It needs a header with knob columns and the objective, between commas, semicolons or tabs."
        cause = unknown_name("objective column", objective, error.widest) if len(error.widest) > 1 else problem
        raise WorkbenchError(f"{path}: {cause}") from None
    except WorkbenchError as error:
        raise WorkbenchError(f"{path}: {error}") from None


def _find_columns(header: list[str], objective: str) -> Columns | None:
    names = [_plain(name) for name in header]
    if _plain(objective) not in names or sum(map(bool, names)) < 2:
        return None
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise WorkbenchError(f"Two columns are called {repeated[0]!r}.")
    columns = {name: place for place, name in enumerate(names) if name}
    limits.check_limit("knobs", len(columns.keys() - {_plain(objective), "status"}), limits.MAX_KNOBS)
    return columns


def _parse(table: Table, objective: str) -> Measurements:
    titles = {name: table.header[place] for name, place in table.columns.items()}
    names = [name for name in titles if name not in (objective, "status")]
    last = max(table.columns[name] for name in (objective, *names))

    @cache
    def value_of(cell: str) -> Value:
        number = table.number(cell)
        return cell.lower() if number is None else int(number) if number.is_integer() else number

    measured: dict[tuple[Value, ...], float | None] = {}
    overruled: Counter[str] = Counter()
    for record in data_records(table, objective, [*names, "status"]):
        line, cells = record.line, record.cells
        if record.width <= last - (table.columns[objective] == last) or record.overflows:
            raise WorkbenchError(f"Line {line} has {record.width} cells, and the header has {len(table.header)}.")
        passed = cells.get("status", "").lower().rstrip(".") in PASSED
        if not passed and table.number(cells[objective]) is not None:
            overruled[cells["status"]] += 1
        cost = _cost(value_of(cells[objective]), line, titles[objective]) if passed else None
        if measured.setdefault(tuple(value_of(cells[name]) for name in names), cost) != cost:
            raise WorkbenchError(
                f"Line {line} repeats a config with another {titles[objective]}. Keep one row for each."
            )
    for status, count in overruled.most_common(5):
        _log.warning(
            "The status %r counts as failed, despite a %s in %d of its rows.", status, titles[objective], count
        )
    if not names or not measured:
        raise WorkbenchError(f"It has no {'rows' if names else 'knob columns'}.")

    knobs = {
        titles[name]: _knob(titles[name], set(column))
        for name, column in zip(names, zip(*measured, strict=True), strict=True)
    }
    indices = [{value: index for index, value in enumerate(knob.values)} for knob in knobs.values()]
    costs = {tuple(map(dict.__getitem__, indices, config)): cost for config, cost in measured.items()}
    return Measurements(knobs, costs=costs)


def _cost(value: Value, line: int, column: str) -> float | None:
    if not isinstance(value, str):
        return float(value)
    if value not in {*MISSING, "inf"}:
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
