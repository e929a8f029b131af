"""A launch of cube and vector cores, for both backends."""

from pathlib import Path

import numpy as np

import workbench as wb


def mixed_launch(blocks, tiles):
    """The launch, and what it should give."""
    random = np.random.default_rng(0)
    a, b = (np.float16(random.integers(-8, 8, (rows, 16))) for rows in (blocks * tiles * 16, 16))
    kernel = wb.Kernel(Path(__file__).with_name("mixed.cpp"))
    launch = wb.Launch(kernel, a, b, wb.Out(a.shape, np.float32), wb.Workspace(blocks * 2048), tiles, blocks=blocks)
    return launch, np.maximum(np.float32(a) @ np.float32(b).T, 0)
