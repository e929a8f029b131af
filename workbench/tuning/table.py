"""A study's trials as a table."""

import csv
from pathlib import Path

import pandas as pd

from workbench.files import save
from workbench.tuning.judging.scoring import latencies
from workbench.tuning.results import Results

_FORMULA_STARTS = ("=", "+", "-", "@")


def trial_table(study: Results) -> pd.DataFrame:
    """Knobs are under `knob.NAME` and workloads under `latency_us.NAME`, so no name can collide with another."""
    trials = study.trials
    times = [latencies(trial.results) for trial in trials]
    knobs = {name: pd.Series([trial.knobs.get(name) for trial in trials], dtype=object) for name in study.space.knobs}
    columns = {
        "trial": pd.Series([trial.number for trial in trials], dtype=int),
        "status": pd.Series([trial.status for trial in trials], dtype=str),
        "timing": pd.Series(["measured" if study.measured else "simulated"] * len(trials), dtype=str),
        "latency_us": pd.Series([trial.latency_us for trial in trials], dtype=float),
        "ub_bytes": pd.Series([trial.ub_bytes for trial in trials], dtype=int),
        **{f"knob.{name}": column.convert_dtypes() for name, column in knobs.items()},
        **{
            f"latency_us.{workload.name}": pd.Series([by_name.get(workload.name) for by_name in times], dtype=float)
            for workload in study.space.workloads
        },
        "waived": pd.Series([" ".join(trial.waived) for trial in trials], dtype=str),
        "reason": pd.Series([trial.reason for trial in trials], dtype=str),
        "confirmed": pd.Series([trial.confirmed for trial in trials], dtype=bool),
        "outcome": pd.Series([trial.outcome for trial in trials], dtype=str),
        **{
            f"{name.lower()}_bytes": pd.Series([trial.used_bytes(name) for trial in trials], dtype=int)
            for name in study.memories
        },
    }
    return pd.DataFrame(columns)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """With a byte order mark, by which spreadsheets know UTF-8."""
    text = (
        table.astype({"confirmed": str}).astype(object).map(_as_text).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC)
    )
    save(path, "\N{BYTE ORDER MARK}" + text)


def _as_text(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from taking text for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
