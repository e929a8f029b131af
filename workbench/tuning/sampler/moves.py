"""Ways from legal configs to others that may be legal, where constraints are too tight for a random one to be."""

import itertools
import random
from collections.abc import Iterator, Sequence

from workbench.space.grid import INACTIVE, Grid, Point
from workbench.space.limits import MAX_KNOB_VALUES

FACTORS = (2, 2, 3, 4, 5, 7)
NEAREST_STEPS = (1, -1, 2, -2)
REACHES = (*[16] * 100, *[128] * 12, MAX_KNOB_VALUES)
"""How far to each side the runs of values go. Each length gets about the same share of the work."""


class Moves:
    """A move changes one knob, or two that a constraint ties. Whether its end is legal is for the caller to find."""

    def __init__(self, grid: Grid, centres: Sequence[Point], rng: random.Random) -> None:
        self._grid, self._centres, self._rng = grid, centres, rng
        self._knobs = list(grid.knobs.values())
        self._movable = [column for column, knob in enumerate(self._knobs) if len(knob.values) > 1]
        self._tied = {
            column: [other for other in self._movable if other != column and self._are_tied(column, other)]
            for column in self._movable
        }

    def at_random(self) -> Iterator[Point]:
        while self._movable:
            centre, column = self._rng.choice(self._centres), self._rng.choice(self._movable)
            index = self._somewhere(centre, column)
            yield (moved := _with(centre, column, index))
            if self._tied[column]:
                other = self._rng.choice(self._tied[column])
                for balance in (*self._balancing(centre, column, index, other), self._somewhere(centre, other)):
                    yield _with(moved, other, balance)
            yield from self._repeated(centre)

    def nearest(self) -> Iterator[Point]:
        """Every small move from every centre, which finds the last few of a connected region."""
        for centre in self._rng.sample(self._centres, len(self._centres)):
            for column in self._movable:
                for index in self._beside(centre, column):
                    yield (moved := _with(centre, column, index))
                    for other in self._tied[column]:
                        balances = (*self._balancing(centre, column, index, other), *self._beside(centre, other))
                        yield from (_with(moved, other, balance) for balance in dict.fromkeys(balances))

    def along_lines(self) -> Iterator[Point]:
        """A run of one knob's values, alone or after a move of another, for ties of any form."""
        for reach in itertools.cycle(REACHES) if self._movable else ():
            centre, column = self._rng.choice(self._centres), self._rng.choice(self._movable)
            if self._tied[column] and self._rng.random() < 0.8:
                other = self._rng.choice(self._tied[column])
                centre = _with(centre, other, self._somewhere(centre, other))
            at, count = self._index(centre, column), len(self._knobs[column].values)
            yield from (_with(centre, column, index) for index in range(max(at - reach, 0), min(at + reach + 1, count)))

    def _are_tied(self, column: int, other: int) -> bool:
        names = {self._knobs[column].name, self._knobs[other].name}
        return any(names <= constraint.knobs for constraint in self._grid.constraints)

    def _index(self, centre: Point, column: int) -> int:
        knob = self._knobs[column]
        return knob.values.index(knob.default) if centre[column] == INACTIVE else centre[column]

    def _beside(self, centre: Point, column: int) -> list[int]:
        at = self._index(centre, column)
        return [at + step for step in NEAREST_STEPS if 0 <= at + step < len(self._knobs[column].values)]

    def _somewhere(self, centre: Point, column: int) -> int:
        """A multiple or a divisor of the value, or else a step whose length is as likely to be 1 to 10 as 10 to 100."""
        knob, at = self._knobs[column], self._index(centre, column)
        if not isinstance(value := knob.values[at], str) and self._rng.random() < 0.3:
            factor = self._rng.choice(FACTORS)
            index = self._grid.index_of(knob.name, self._rng.choice((value * factor, value / factor)))
            if index is not None:
                return index
        count = len(knob.values)
        return (at + self._rng.choice((1, -1)) * int(count ** self._rng.random())) % count

    def _balancing(self, centre: Point, column: int, index: int, other: int) -> list[int]:
        """The values of `other` that keep its sum, difference, product or ratio with the knob that moved."""
        values, partner = self._knobs[column].values, self._knobs[other]
        old, new, own = values[self._index(centre, column)], values[index], partner.values[self._index(centre, other)]
        if isinstance(old, str) or isinstance(new, str) or isinstance(own, str):
            return []
        wanted = [own + old - new, own - old + new, *([own * old / new, own * new / old] if old and new else [])]
        return [found for value in wanted if (found := self._grid.index_of(partner.name, value)) is not None]

    def _repeated(self, centre: Point) -> Iterator[Point]:
        """The move between two centres, made from a third. It keeps any number of linear equalities."""
        start, end = self._rng.choices(self._centres, k=2)
        point = tuple(map(sum, zip(centre, end, (-index for index in start), strict=True)))
        if all(INACTIVE <= index < len(knob.values) for index, knob in zip(point, self._knobs, strict=True)):
            yield point


def _with(point: Point, column: int, index: int) -> Point:
    return (*point[:column], index, *point[column + 1 :])
