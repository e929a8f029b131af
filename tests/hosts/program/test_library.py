"""What a template library such as CATLASS asks of a program's host."""

from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from tests.hosts.program.programs import space_of
from workbench.hosts.native import UNTOUCHED
from workbench.scaffold.program import ProgramRequest, new_program_space

LIBRARY = Path(__file__).with_name("library.asc")


def test_it_runs_with_no_finding(tmp_path):
    space = space_of(tmp_path, LIBRARY)
    run = space.evaluate(space.workloads[0], UNTOUCHED, advice=True)
    assert (run.status, [one.kind for one in run.findings if one.kind != "bank_conflict"]) == ("ok", [])
    np.testing.assert_array_equal(run.outputs[0], np.full(8192, 1.5, np.float16), strict=True)


@pytest.mark.slow
def test_new_makes_one_knob_of_a_side_that_two_shapes_share(tmp_path):
    new = new_program_space(ProgramRequest(LIBRARY), tmp_path, wb.chip(), "910B3", lambda _: None)
    assert {name: knob["constant"] for name, knob in new.knobs.items()} == {
        "outer_tile_0": ["OuterTile[0]", "InnerTile[0]"],
        "outer_tile_1": ["OuterTile[1]", "InnerTile[1]"],
    }
    space = wb.Space.load(new.path)
    (edited,) = space.operator.edited(space.config(outer_tile_0=16)).values()
    assert edited == LIBRARY.read_bytes().replace(b"Shape2<8, 128>", b"Shape2<16, 128>")
