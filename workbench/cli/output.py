"""What commands print. Names and messages come from users, so none of it is read as markup."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

FAILED = 1
"""The exit status when the kernel or the search failed."""


def console(*, stderr: bool = False) -> Console:
    terminal = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not terminal.is_terminal:
        terminal.width = 200
    return terminal


def print_json(document: Mapping[str, Any]) -> None:
    print(json.dumps(document, indent=2, allow_nan=False, default=str))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers are aligned to the right, and None is a dash."""
    cells = [list(row) for row in rows]
    numeric = [any(isinstance(row[index], int | float) for row in cells) for index in range(len(headers))]
    columns = [
        Column(header, justify="right" if right else "left", overflow="fold")
        for header, right in zip(headers, numeric, strict=True)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in cells:
        table.add_row(*map(_cell, row))
    console().print(table)


def timing_label(measured: bool) -> str:
    return "measured" if measured else "simulated"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.2f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "-" if value is None else str(value)
