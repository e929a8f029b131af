"""The untuned shapes at which a config is tested before a box is said to hold."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise

from workbench.export.shapes import Box, Shape, moved

MOST_BETWEEN = 6
MOST_BY_TILE = 48
RANDOM_SHAPES = 8
MOST_ALIGNMENT_BITS = 12


def probe_shapes(box: Box, tiles: Iterable[int]) -> list[Shape]:
    """The box's edges, shapes between the tuned ones, tails and counts of each tile, and seeded random shapes."""
    tuned = _tuned(box)
    between = [tuple(map(_between, left, right)) for left, right in pairwise(tuned)]
    if len(between) > MOST_BETWEEN:
        between = [between[n * (len(between) - 1) // (MOST_BETWEEN - 1)] for n in range(MOST_BETWEEN)]
    by_tile = dict.fromkeys(shape for tile in sorted(set(tiles), reverse=True) for shape in _by_tile(box, tile))
    shapes = (box.low, *_edges(box, tuned), *between, *list(by_tile)[:MOST_BY_TILE], *_random(box))
    return [shape for shape in dict.fromkeys(shapes) if shape not in tuned and box.holds(shape)]


def round_shapes(box: Box) -> list[Shape]:
    """Multiples of each power of two, where a tiling function is likeliest to take another branch."""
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


def _by_tile(box: Box, tile: int) -> Iterator[Shape]:
    def extents(low: int, _high: int) -> Iterator[int]:
        """Each as small as the box allows, which is quickest to run."""
        for tail in (1, tile // 2, tile - 1):
            yield from (tail, max(-(-(low - tail) // tile), 1) * tile + tail)
        least = max(-(-low // tile), 1)
        yield from (count * tile for count in (least, least + 1, max(least | 1, 3)))

    return _along_axes(box, extents)


def _round_extents(low: int, high: int) -> Iterator[int]:
    return (-(-low // 2**bits) * 2**bits for bits in range(high.bit_length()))


def _along_axes(box: Box, extents: Callable[[int, int], Iterable[int]]) -> Iterator[Shape]:
    """The other axes are as in the smallest tuned shape or, where that is too large, as small as they can be."""
    for axis, ends in enumerate(zip(box.low, box.high, strict=True)):
        for extent in extents(*ends):
            shapes = (moved(others, axis, extent) for others in (*_tuned(box)[:1], box.low))
            yield from islice(filter(box.holds, shapes), 1)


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
