"""Finding untried legal configs: at random, or near a given one. It never needs the whole space."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from workbench.space.grid import Check, Grid, Point, never_stop
from workbench.tuning.sampler.moves import Moves

MOST_STEPS = 150
"""Of the one-knob changes to a config, at most this many are looked at."""
NEARBY_VALUES = 8
DRAW_COST = 5
"""A draw from a space that is not listed costs about this many picks from one that is."""
SHORT_WALK = 1000
LONG_WALK = 20_000
DRAW_STEPS = 2000
"""What the draws of one proposal may take, apart from `STEPS_PER_DRAW` for each that succeeds."""
STEPS_PER_DRAW = 100
SCARCE = 20
"""With fewer draws than this, the constraints are tight, and the neighbours of known configs are looked at."""
MOVES = 1500
LAST_TRIES = 40_000
"""What each way of searching gets before a search gives up."""


class Candidates:
    """Each point comes out once, and never one that was tried."""

    def __init__(self, grid: Grid, tried: Sequence[Point], rng: np.random.Generator, check: Check = never_stop) -> None:
        self._grid, self._tried, self._seen, self._check = grid, tried, set(tried), check
        self._counts = [len(knob.values) for knob in grid.knobs.values()]
        self._rng, self._random = rng, random.Random(int(rng.integers(1 << 62)))
        self._is_tight = False

    def anywhere(self, count: int) -> list[Point]:
        """If it is empty, nothing is left of a space that can be listed, or a long search found nothing."""
        listed = self._grid.listing(self._check)
        if listed is not None:
            picks = self._rng.choice(len(listed), min(count + len(self._seen), len(listed)), replace=False)
            return self._new([point for at in picks.tolist() if (point := listed[at]) not in self._seen][:count])
        wanted = max(count // DRAW_COST, 1)
        found = self._take(self._draws(), wanted)
        self._is_tight = len(found) < min(wanted, SCARCE)
        if self._is_tight:
            found += self._take(self._legal(self._moves(self._known()).at_random(), MOVES), wanted - len(found))
        return found or self._take(self._last_tries(), 1)

    def tied_steps_from(self, centres: Sequence[Point], count: int) -> list[Point]:
        """Where `anywhere` found the constraints tight, moves that are likely to keep to them."""
        return self._new(self._legal(self._moves(centres).at_random(), count)) if self._is_tight else []

    def one_step_from(self, centres: Iterable[Point]) -> list[Point]:
        return self._new(self._legal(point for centre in centres for point in self._steps(centre)))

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
        return self._new(self._legal(sorted(jumps)))

    def _draws(self) -> Iterator[Point]:
        return self._grid.draws(self._random, self._is_new, SHORT_WALK, DRAW_STEPS, STEPS_PER_DRAW, self._check)

    def _last_tries(self) -> Iterator[Point]:
        moves = self._moves(self._known())
        for way in (moves.nearest(), moves.at_random(), moves.along_lines()):
            yield from self._legal(way, LAST_TRIES)
        for walk_steps in (SHORT_WALK, LONG_WALK):
            yield from self._grid.draws(self._random, self._is_new, walk_steps, LAST_TRIES, 0, self._check)

    def _known(self) -> Sequence[Point]:
        return self._tried or [self._grid.point(self._grid.config({}).active)]

    def _moves(self, centres: Sequence[Point]) -> Moves:
        return Moves(self._grid, centres, self._random)

    def _legal(self, points: Iterable[Point], most: int | None = None) -> Iterator[Point]:
        for point in islice(points, most):
            self._check()
            if point not in self._seen and (settled := self._grid.settle(point)) is not None:
                yield settled

    def _take(self, points: Iterable[Point], count: int) -> list[Point]:
        return list(islice((fresh for point in points for fresh in self._new([point])), count))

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

    def _new(self, points: Iterable[Point]) -> list[Point]:
        fresh = [point for point in dict.fromkeys(points) if point not in self._seen]
        self._seen.update(fresh)
        return fresh
