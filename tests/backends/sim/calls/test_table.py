import re

from tests.backends.sim.calls import table


def test_the_table_of_supported_calls_is_current():
    assert table.PAGE.read_text() == table.page(), "Run: python -m tests.backends.sim.calls.table"


def test_every_high_level_call_has_a_row_on_its_own_page(tmp_path):
    found = {
        function.name
        for file, functions in table.by_header(tmp_path).items()
        for function in functions
        if table.is_high_level(file) and function.scope == ("AscendC",)
    }
    rows = [
        line.split("|")[1]
        for line in table.PAGE.with_name("high-level-calls.md").read_text().splitlines()
        if line[:3] == "| `"
    ]
    assert found == set(re.findall(r"`([A-Z]\w+)`", " ".join(rows)))
