"""The untuned shapes at which a config is tested before a box is said to hold."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise

from workbench.export.shapes import Box, Shape, moved

MOST_BETWEEN = 6
MOST_BY_TILE = 48
"""On each axis."""
RANDOM_SHAPES = 8
MOST_ALIGNMENT_BITS = 12


def probe_shapes(box: Box, tiles: Iterable[int]) -> list[Shape]:
    """The box's edges, shapes between the tuned ones, tails and counts of each tile, and seeded random shapes."""
    tuned = _tuned(box)
    between = [tuple(map(_between, left, right)) for left, right in pairwise(tuned)]
    if len(between) > MOST_BETWEEN:
        between = [between[n * (len(between) - 1) // (MOST_BETWEEN - 1)] for n in range(MOST_BETWEEN)]
    by_tile = _along_axes(box, partial(_tile_extents, sorted(set(tiles), reverse=True)), MOST_BY_TILE)
    shapes = (box.low, *_edges(box, tuned), *between, *by_tile, *_random(box))
    return [shape for shape in dict.fromkeys(shapes) if shape not in tuned and box.holds(shape)]


def round_shapes(box: Box) -> list[Shape]:
    """Round extents, at most an eighth apart. A tiling function is likeliest to take another branch at those."""
    return list(dict.fromkeys(_along_axes(box, _round_extents)))


def stand_ins(box: Box, shape: Shape) -> list[Shape]:
    """The shape, then ever more aligned ones near it, for an operator that takes only aligned sizes."""
    tuned = _tuned(box)

    def odd_multiple(axis: int, unit: int) -> int:
        """It leaves a tail for any larger tile. An extent that a tuned shape has is known to be legal."""
        nearest = (shape[axis] // unit | 1) * unit
        near = (nearest, nearest - 2 * unit, nearest + 2 * unit)
        inside = [one for one in near if box.low[axis] <= one <= box.high[axis]]
        return inside[0] if inside and all(one[axis] != shape[axis] for one in tuned) else shape[axis]

    units = (2**bits for bits in range(1, MOST_ALIGNMENT_BITS + 1))
    aligned = (tuple(odd_multiple(axis, unit) for axis in range(len(shape))) for unit in units)
    return [one for one in dict.fromkeys((shape, *aligned)) if one not in tuned and box.holds(one)]


def _tuned(box: Box) -> list[Shape]:
    return sorted(set(map(box.shape_of, box.workloads)), key=lambda shape: (math.prod(shape), shape))


def _edges(box: Box, tuned: Sequence[Shape]) -> Iterator[Shape]:
    for axis in range(len(box.axes)):
        yield from (moved(largest, axis, box.low[axis]) for largest in tuned[-1:])
        yield from (moved(others, axis, _most(box, others, axis)) for others in (*tuned[-1:], box.low))


def _most(box: Box, others: Shape, axis: int) -> int:
    room = box.max_elements // max(math.prod(moved(others, axis, 1)), 1)
    return max(min(box.high[axis], room), box.low[axis])


def _tile_extents(tiles: Sequence[int], low: int, _high: int) -> Iterator[int]:
    """Each as small as the box allows, which is quickest to run."""
    for tile in tiles:
        for tail in (1, tile // 2, tile - 1):
            yield from (tail, max(-(-(low - tail) // tile), 1) * tile + tail)
        least = max(-(-low // tile), 1)
        yield from (count * tile for count in (least, least + 1, max(least | 1, 3)))


def _round_extents(low: int, high: int) -> Iterator[int]:
    for bits in range(high.bit_length()):
        yield -(-low // 2**bits) * 2**bits
        yield from (eighths << bits for eighths in range(8, 16))


def _along_axes(box: Box, extents: Callable[[int, int], Iterable[int]], most: int | None = None) -> Iterator[Shape]:
    """The other axes are as in the smallest tuned shape or, where that is too large, as small as they can be."""
    bases = (*_tuned(box)[:1], box.low)
    for axis, ends in enumerate(zip(box.low, box.high, strict=True)):
        forms = ([moved(base, axis, extent) for base in bases] for extent in dict.fromkeys(extents(*ends)))
        yield from islice((shape for shapes in forms for shape in islice(filter(box.holds, shapes), 1)), most)


def _random(box: Box) -> Iterator[Shape]:
    """Evenly spread over the logarithm of each extent. The box is the seed, so an export repeats."""
    rng = random.Random(str(box))
    for _ in range(RANDOM_SHAPES):
        shape = box.low
        for axis in rng.sample(range(len(shape)), len(shape)):
            ends = math.log1p(box.low[axis]), math.log1p(_most(box, shape, axis))
            shape = moved(shape, axis, round(math.expm1(rng.uniform(*ends))))
        yield shape


def _between(left: int, right: int) -> int:
    """Near the geometric mean, and odd, so that it leaves a tail."""
    return min(math.isqrt(left * right) | 1, max(left, right))
