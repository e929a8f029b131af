"""Launches of contract.cpp."""

from pathlib import Path

import numpy as np

import workbench as wb

SOURCE = Path(__file__).with_name("contract.cpp")
FAULTS = ["none", "write_half", "past_the_end", "write_input", "overflow", "race", "deadlock"]
FACTORS = np.arange(1, 17, dtype=np.float32)


def ramp(blocks):
    return np.arange(64 * blocks, dtype=np.float32) - 40


def launch(blocks=4, fault="none", x=None, y=None, bias=None, counter=None, **kernel):
    x = ramp(blocks) if x is None else x
    return wb.Launch(
        wb.Kernel(SOURCE, **{"tiling_key": 1, **kernel}),
        x,
        bias,
        y or wb.Out(x.shape, np.float32),
        counter or wb.InOut(np.zeros(x.shape, np.float32)),
        wb.Workspace(x.nbytes),
        wb.Tiling("ContractTiling", extra=np.int8(2), factors=FACTORS),
        np.float32(0.5),
        wb.Tiling("Options", is_inverted=1, fault=FAULTS.index(fault)),
        blocks=blocks,
    )


def expected(x, then=lambda scaled: scaled + 2.5):
    rows = x.reshape(-1, 64)
    return then(-FACTORS[: len(rows), None] * rows)[::-1].ravel()
