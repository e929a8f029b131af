import csv
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import workbench as wb

SAMPLE = Path(__file__).parent / "samples" / "format1"


@pytest.fixture
def sample(tmp_path):
    shutil.copy(SAMPLE / "study.json", tmp_path)
    with closing(sqlite3.connect(tmp_path / "study.db")) as database:
        database.executescript((SAMPLE / "study.sql").read_text())
    return wb.Study.open(tmp_path)


def test_a_format_1_study_opens_without_its_project(sample):
    assert [trial.status for trial in sample.trials] == ["ok", "ok", "wrong_result"]
    assert (sample.best.knobs["blocks"], sample.best.confirmed, sample.sensitivity.holds) == (8, True, True)
    assert sample.space.chip.name == "910B3"
    with pytest.raises(wb.WorkbenchError, match=r"host.py is gone"):
        sample.rerun()


def test_the_table_has_a_row_for_each_trial(sample):
    table = sample.table()
    assert table["knob.blocks"].tolist() == [trial.knobs["blocks"] for trial in sample.trials]
    assert table["latency_us.small"][1] == sample.trials[1].results["small"].latency_us
    assert table["latency_us"].isna().tolist() == [False, False, True]
    assert set(table["timing"]) == {"simulated"}


def test_text_stays_text_in_csv(toy, script, cli):
    script.status = lambda call: "crash"
    toy.space(
        knobs={"style": ["=1+1", 'a,"b"\n汉'], "shift": [-1]}, constraints=[], workloads=[{"name": "@w", "size": 8}]
    )
    toy.tune(2)
    assert cli("trials", toy.out, "--csv", toy.folder / "t.csv").code == 0
    with (toy.folder / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC))
    assert [(row["knob.style"], row["knob.shift"], row["reason"]) for row in rows] == [
        (style, -1, "'@w: As scripted.") for style in ("'=1+1", 'a,"b"\n汉')
    ]
