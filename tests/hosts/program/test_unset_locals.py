"""Host code is not optimised, so an unset local would be whatever the stack held."""

import pytest

from tests.hosts.program.programs import space_of


@pytest.mark.slow
def test_an_unset_local_is_0_whatever_the_stack_held(tmp_path):
    (tmp_path / "main.cpp").write_text("""#include <cstdio>
int local(bool sets) { int value; if (sets) value = 7; return value; }
int main() { local(true); printf("value %d.", local(false)); }
""")
    assert "value 0." in space_of(tmp_path, "main.cpp").run("w0").log
