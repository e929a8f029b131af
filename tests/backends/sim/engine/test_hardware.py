from typing import get_args

import pytest

from workbench.backends.sim.hardware_headers import FOLDER, headers
from workbench.chips.hardware import HARDWARE, Hardware
from workbench.chips.profile import Family


def test_the_headers_are_those_of_the_table():
    for path, text in headers(HARDWARE).items():
        assert (FOLDER / path).read_text(encoding="utf-8") == text, "run `make hardware`"


def test_each_family_has_one_architecture():
    listed = [family for one in HARDWARE.architectures.values() for family in one.families]
    assert sorted(listed) == sorted(get_args(Family))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table["memories"]["UB"].update(readers=["MTE9"]), "no pipe called MTE9"),
        (lambda table: table["architectures"][2201].update(features=["copypad"]), "no feature called copypad"),
        (lambda table: table["architectures"][2201]["cores"]["vector"].update(memories={"L9": 1}), "no memory called"),
        (lambda table: table["pipes"].pop("S"), "first pipe must be S"),
    ],
)
def test_a_slip_in_the_table_is_named(change, message):
    table = HARDWARE.model_dump()
    change(table)
    with pytest.raises(ValueError, match=message):
        Hardware.model_validate(table)
