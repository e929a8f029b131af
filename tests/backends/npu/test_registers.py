"""A vector function, on the stand-in card."""

import pytest

import workbench as wb


@pytest.mark.slow
def test_the_register_softmax_is_built_and_measured(card):
    card.replace(soc="Ascend950PR_9579")
    space = wb.Space.load("softmax", "950PR")
    run = space.evaluate(space.workload("16x256"), space.config(variant="registers"), backend="npu")
    assert (run.status, run.measured) == ("ok", True), run.findings
