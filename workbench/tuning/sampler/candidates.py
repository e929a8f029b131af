"""Finding untried legal configs: at random, or near a given one. It never needs the whole space."""

import random
from collections.abc import Iterable, Iterator

import numpy as np

from workbench.space.grid import Grid, Point

MOST_STEPS = 150
"""Of the one-knob changes to a config, at most this many are looked at."""
NEARBY_VALUES = 8
DRAW_COST = 5
"""A draw from a space that is not listed costs about this many picks from one that is."""


class Candidates:
    """Each point comes out once, and never one that was tried."""

    def __init__(self, grid: Grid, tried: Iterable[Point], rng: np.random.Generator) -> None:
        self._grid, self._seen = grid, set(tried)
        self._counts = [len(knob.values) for knob in grid.knobs.values()]
        self._rng, self._random = rng, random.Random(int(rng.integers(1 << 62)))

    def anywhere(self, count: int) -> list[Point]:
        """Empty only when nothing is left."""
        listed = self._grid.points
        if listed is not None:
            picks = self._rng.choice(len(listed), min(count + len(self._seen), len(listed)), replace=False)
            return self._new([point for at in picks.tolist() if (point := listed[at]) not in self._seen][:count])
        drawn: list[Point] = []
        while len(drawn) < count // DRAW_COST and (point := self._grid.draw(self._random, self._is_new)) is not None:
            drawn += self._new([point])
        return drawn

    def one_step_from(self, centres: Iterable[Point]) -> list[Point]:
        return self._new(self._grid.settle(point) for centre in centres for point in self._steps(centre))

    def two_steps_from(self, centre: Point, count: int) -> list[Point]:
        """Constraints often tie two knobs together, so that neither can move alone."""
        if len(centre) < 2:
            return []
        jumps = set()
        for _ in range(count):
            point = list(centre)
            for column in self._random.sample(range(len(centre)), 2):
                point[column] = self._random.randrange(self._counts[column])
            jumps.add(tuple(point))
        return self._new(map(self._grid.settle, sorted(jumps)))

    def _steps(self, centre: Point) -> Iterator[Point]:
        steps = [(column, index) for column, at in enumerate(centre) for index in self._others(column, at)]
        if len(steps) > MOST_STEPS:
            steps = self._random.sample(steps, MOST_STEPS)
        return ((*centre[:column], index, *centre[column + 1 :]) for column, index in steps)

    def _others(self, column: int, at: int) -> Iterable[int]:
        count = self._counts[column]
        if count <= 4 * NEARBY_VALUES:
            return range(count)
        nearby = range(max(at - NEARBY_VALUES, 0), min(at + NEARBY_VALUES + 1, count))
        return [*nearby, *self._random.sample(range(count), 2 * NEARBY_VALUES)]

    def _is_new(self, point: Point) -> bool:
        return point not in self._seen

    def _new(self, points: Iterable[Point | None]) -> list[Point]:
        fresh = [point for point in dict.fromkeys(points) if point is not None and point not in self._seen]
        self._seen.update(fresh)
        return fresh
