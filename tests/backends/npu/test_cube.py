"""A kernel with cube cores, on the stand-in card."""

import numpy as np
import pytest

from tests.backends.sim.cube.mixed import mixed_launch
from workbench.launch.kernel import run_plan


@pytest.mark.slow
def test_a_mixed_kernel_is_built_for_both_kinds_of_core_and_measured(card):
    launch, expected = mixed_launch(3, 4)
    run = run_plan(launch, backend="npu")
    assert (run.status, run.measured) == ("ok", True), run.findings
    np.testing.assert_array_equal(run.outputs[0], expected)
