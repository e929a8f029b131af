"""Undocumented forms of the cube's calls, and variables of which each core has its own."""

from pathlib import Path

import numpy as np

import workbench as wb


def test_older_calls_and_block_local_variables():
    blocks = 22  # more than run at once
    random = np.random.default_rng(0)
    a, b = (np.float16(random.integers(0, 8, (rows, 16))) for rows in (16, 32))
    outputs = wb.Out((blocks, 16, 32), np.float32), wb.Out((blocks, 2, 16, 16), np.float16)
    kernel = wb.Kernel(Path(__file__).with_name("older_forms.cpp"))
    run = kernel.run(a, b, *outputs, wb.Out((2 * blocks, 16), np.uint32), blocks=blocks)
    assert [str(item) for item in run.findings if item.severity == "error"] == []
    rows, strips, locals_ = run.outputs
    np.testing.assert_array_equal(rows[-1], a @ b.T)
    np.testing.assert_array_equal(np.hstack(strips[-1]), a @ b.T)
    np.testing.assert_array_equal(locals_[:, 0], 100 + np.arange(2 * blocks) + rows[0, 0, 0])
