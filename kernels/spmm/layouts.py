"""The launch that turns a column-major operand into a row-major one, or back."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import workbench as wb

SIDE = 64
# By element size: the word that Gather moves, and how many of them make an element.
_WORDS = {1: ("int8_t", 1), 2: ("uint16_t", 1), 4: ("uint32_t", 1), 8: ("uint32_t", 2)}


def transposing(
    source: Any, dst: Any, shape: tuple[int, int], pitches: tuple[int, int], element_bytes: int, blocks: int
) -> wb.Launch:
    """`source` holds `shape` in row-major order, and `dst` gets its transpose. `pitches` are the two row pitches."""
    word, parts = _WORDS[element_bytes]
    defines = {"WORD": word, "PARTS": parts, "THROUGH_HALF": element_bytes == 1}
    kernel = wb.Kernel(Path(__file__).with_name("transpose.cpp"), defines=defines)
    tiles = -(-shape[0] // SIDE) * -(-shape[1] // SIDE)
    return wb.Launch(kernel, source, _offsets(element_bytes), dst, *shape, *pitches, blocks=max(1, min(blocks, tiles)))


@cache
def _offsets(element_bytes: int) -> NDArray[np.uint32]:
    parts = _WORDS[element_bytes][1]
    words = np.arange(SIDE * SIDE * parts, dtype=np.uint32).reshape(SIDE, SIDE, parts)
    return np.asarray(words.transpose(1, 0, 2).ravel() * max(2, element_bytes // parts), np.uint32)
