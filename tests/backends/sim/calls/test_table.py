from tests.backends.sim.calls import table


def test_the_table_of_supported_calls_is_current():
    assert table.PAGE.read_text() == table.page(), "Run: python -m tests.backends.sim.calls.table"
