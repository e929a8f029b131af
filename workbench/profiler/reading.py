"""Reading any layout by its column names: kernel_details, op_summary, op_statistic, and those of `msprof op`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.chips.hardware import HARDWARE
from workbench.errors import WorkbenchError
from workbench.formats.summaries import data_records
from workbench.formats.tables import MISSING, Columns, NoHeader, Record, Table, read_table

MOST_BYTES = 1 << 30
# In order of preference, without case, spaces or punctuation.
_COLUMNS = {
    "name": ("name", "opname", "optype"),
    "type": ("type", "optype"),
    "core_type": ("acceleratorcore", "coretype", "tasktype"),
    "input_shapes": ("inputshapes",),
    "input_types": ("inputdatatypes",),
    "input_formats": ("inputformats",),
    "duration": ("durationus", "taskdurationus", "totaltimeus"),
    "start": ("starttimeus", "taskstarttimeus"),
    "count": ("count",),
    "blocks": ("blockdim", "blocknum"),
    "core": ("blockid",),
    "vector_time": ("aivtimeus",),
    "cube_time": ("aictimeus", "aicoretimeus"),
}
# A 310P has only the aic_ columns.
_PIPES = {name: pipe.profiler_name for name, pipe in HARDWARE.pipes.items()}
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
    type: str = ""
    input_shapes: str = ""
    """As the profiler writes them: `4,8;2`."""
    input_types: str = ""
    input_formats: str = ""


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
        table = read_table(path, _find_columns, MOST_BYTES)
        is_by_core = "duration" not in table.columns
        times = [name for name in ("duration", "vector_time", "cube_time") if name in table.columns]
        records = data_records(table, times[0], ("core",) if is_by_core else ("name", "type", "core_type"))
        # A row with no digit at all is a remark.
        rows = [
            _row(table, record) for record in records if re.search(r"\d", record.first + "".join(record.cells.values()))
        ]
    except NoHeader:
        raise WorkbenchError(
            f"{path} is not an Ascend profiler CSV: no header has a name with Duration(us), Task Duration(us) or "
            "Total Time(us), or block_id with aiv_time(us)."
        ) from None
    except WorkbenchError as error:
        raise WorkbenchError(f"{path}: {error}") from None
    if not is_by_core or not rows:
        return rows
    # PipeUtilization.csv has a row for each core of one launch, which lasts as long as its slowest core.
    slowest = max(rows, key=lambda row: row.duration_us or 0)
    return [replace(slowest, name=path.stem, blocks=len(rows))]


def _find_columns(header: list[str]) -> Columns | None:
    keys = [re.sub(r"[\W_]", "", cell.casefold().replace("\N{GREEK SMALL LETTER MU}", "u")) for cell in header]
    wanted = _COLUMNS | {pipe: (f"aiv{word}ratio", f"aic{word}ratio") for pipe, word in _PIPES.items()}
    found = {meaning: [key for key in names if key in keys] for meaning, names in wanted.items()}
    columns = {meaning: keys.index(names[0]) for meaning, names in found.items() if names}
    is_by_core = "core" in columns and not columns.keys().isdisjoint(("vector_time", "cube_time"))
    return columns if columns.keys() >= {"name", "duration"} or is_by_core else None


def _row(table: Table, record: Record) -> Row:
    def error(problem: str) -> WorkbenchError:
        return WorkbenchError(f"On line {record.line}: {problem}.")

    def text(meaning: str) -> str:
        return record.cells.get(meaning, "")

    def number(meaning: str, is_needed: bool = True) -> float | None:
        if (found := table.number(text(meaning))) is not None and found >= 0:
            return found
        if is_needed and text(meaning).lower() not in MISSING:
            column = table.header[table.columns[meaning]]
            raise error(f"{column} is {text(meaning)!r}. Write a plain number that is not negative, such as 1234.5")
        return None

    if record.width <= max(table.columns.get(meaning, 0) for meaning in ("name", "duration")):
        raise error("it has too few cells. The file may be incomplete")
    if record.overflows:
        raise error("it has more cells than the header. Put quotes around a cell that holds a separator")
    shares = {pipe: share for pipe in _PIPES if (share := number(pipe, is_needed=False)) is not None}
    return Row(
        text("name"),
        number("duration") if "duration" in table.columns else number("vector_time") or number("cube_time"),
        int(number("count") or 1),
        number("start", is_needed=False) or 0.0,
        int(number("blocks", is_needed=False) or 0),
        shares if any(shares.values()) else {},
        text("type"),
        text("input_shapes").strip('"'),
        text("input_types"),
        text("input_formats"),
    )
