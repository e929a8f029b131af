"""The configs that a space's knobs and constraints allow."""

import graphlib
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.config import Config, Value
from workbench.space.expressions import Expression
from workbench.space.knobs import Knob

Point = tuple[int, ...]
"""A config as the index of each knob's value, in the order of `Grid.knobs`."""

INACTIVE = -1
"""In a point: the knob does not apply."""

MAX_LISTED = 20_000
_MAX_STEPS = 600_000

Check = Callable[[], None]
"""Called often during long work. It raises to end that work."""


def never_stop() -> None:
    pass


def _setting(knob: Knob, given: object) -> Value:
    return knob.left_out if knob.left_out is not None and given == knob.left_out else knob.value_of(given)


class _OutOfSteps(Exception):
    pass


@dataclass(frozen=True)
class Grid:
    knobs: Mapping[str, Knob]
    constraints: tuple[Expression, ...] = ()

    def config(self, given: Mapping[str, object]) -> Config:
        """The config with these values, and defaults for the other knobs. It may break a constraint."""
        for name in given:
            if name not in self.knobs:
                raise unknown_name("knob", name, self.knobs)
        chosen = {name: _setting(self.knobs[name], value) for name, value in given.items()}
        values: dict[str, Value] = {}
        applying = set()
        for knob in self.order:
            values[knob.name] = knob.default
            if knob.when is None or knob.when.holds(values):
                values[knob.name] = chosen.get(knob.name, knob.default)
                applying.add(knob.name)
        active = [(knob, values[name]) for name, knob in self.knobs.items() if name in applying]
        return Config(
            {name: values[name] for name in self.knobs},
            {knob.name: value for knob, value in active},
            {constant: knob.codes.get(value, value) for knob, value in active for constant in knob.constants},
            {knob.platform: float(value) for knob, value in active if knob.platform},
        )

    @property
    def real_default(self) -> Config:
        """What speed-ups are against. Narrowing may have left it out of the grid."""
        return self.config({name: knob.real_default for name, knob in self.knobs.items()})

    def holds(self, active: Mapping[str, Value]) -> bool:
        """Whether a search of this grid may take these values."""
        return all(name in self.knobs and self.index_of(name, value) is not None for name, value in active.items())

    def broken_constraint(self, config: Config) -> str | None:
        return next((constraint.text for constraint in self.constraints if not constraint.holds(config)), None)

    def is_legal(self, config: Config) -> bool:
        return self.broken_constraint(config) is None

    def point(self, active: Mapping[str, Value]) -> Point:
        return tuple(indices[active[name]] if name in active else INACTIVE for name, indices in self._indices.items())

    def index_of(self, name: str, value: Value) -> int | None:
        return self._indices[name].get(value)

    def active(self, point: Iterable[int]) -> dict[str, Value]:
        pairs = zip(self.knobs.values(), point, strict=True)
        return {knob.name: knob.values[index] for knob, index in pairs if index != INACTIVE}

    def settle(self, indices: Sequence[int]) -> Point | None:
        """The point that these indices amount to once every `when` is applied, or None if it is illegal."""
        values: dict[str, Value] = {}
        point = dict(zip(self.knobs, indices, strict=True))
        for knob in self.order:
            name = knob.name
            if knob.when is not None and not knob.when.holds(values):
                point[name] = INACTIVE
            elif point[name] == INACTIVE:
                point[name] = self._indices[name][knob.default]
            values[name] = knob.default if point[name] == INACTIVE else knob.values[point[name]]
        return tuple(point.values()) if all(constraint.holds(values) for constraint in self.constraints) else None

    def narrow(self, choices: Mapping[str, object]) -> "Grid":
        """The grid with some knobs cut down to a list of their values, or pinned to one."""
        knobs = dict(self.knobs)
        for name, given in choices.items():
            if name not in knobs:
                raise unknown_name("knob", name, knobs)
            several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
            kept = {knobs[name].value_of(value) for value in several}
            if not kept:
                raise WorkbenchError(f"Keep at least one value of the knob {name!r}.")
            values = tuple(value for value in knobs[name].values if value in kept)
            default = knobs[name].default if knobs[name].default in kept else values[0]
            left_out = None if knobs[name].real_default in kept else knobs[name].real_default
            knobs[name] = replace(knobs[name], values=values, default=default, left_out=left_out)
        return replace(self, knobs=knobs)

    def __getstate__(self) -> dict[str, object]:
        """Workers have no use for the listing."""
        return {name: value for name, value in vars(self).copy().items() if name != "_listing"}

    @cached_property
    def order(self) -> tuple[Knob, ...]:
        """The knobs, each after those that decide whether it applies."""
        needs = {name: sorted(knob.when.knobs) if knob.when else [] for name, knob in self.knobs.items()}
        try:
            return tuple(self.knobs[name] for name in graphlib.TopologicalSorter(needs).static_order())
        except graphlib.CycleError as error:
            raise WorkbenchError(f"The `when` conditions go in a circle: {' -> '.join(error.args[1])}.") from None

    @property
    def points(self) -> list[Point] | None:
        """Every legal point, or None where the space is too large to list."""
        return self.listing()

    def listing(self, check: Check = never_stop) -> list[Point] | None:
        """`points`, for a caller who may have to stop before the first listing is done."""
        if "_listing" not in vars(self):
            vars(self)["_listing"] = self._list(check)
        listed: list[Point] | None = vars(self)["_listing"]
        return listed

    def draws(
        self,
        rng: random.Random,
        accept: Callable[[Point], bool],
        walk_steps: int,
        steps: int,
        reward: int,
        check: Check = never_stop,
    ) -> Iterator[Point]:
        """Random legal points that `accept` takes, until `steps` values, and `reward` more for each point, are spent.

        A walk ends after `walk_steps`, which gets it out of a branch that has no legal point.
        """

        def rotated(count: int) -> Iterable[int]:
            start = rng.randrange(count)
            return ((start + step) % count for step in range(count))

        def step() -> None:
            nonlocal steps
            check()
            if (steps := steps - 1) < last_step:
                raise _OutOfSteps

        while steps > 0:
            last_step = steps - walk_steps
            try:
                point = next(filter(accept, self._walk(rotated, step)), None)
            except _OutOfSteps:
                continue
            if point is None:
                return
            steps += reward
            yield point

    def _list(self, check: Check) -> list[Point] | None:
        """A knob at a time, so that a level which is too wide is seen before any of it is looked at."""
        if not all(constraint.holds({}) for constraint in self._decided_at[0]):
            return []
        level: list[Point] = [()]
        steps = 0
        for depth, knob in enumerate(self.order, 1):
            applies = [knob.when is None or knob.when.holds(self._values(start, check)) for start in level]
            width = len(level) + sum(applies) * (len(knob.values) - 1)
            most = _MAX_STEPS if any(self._decided_at[depth + 1 :]) else MAX_LISTED
            if (steps := steps + width) > _MAX_STEPS or (width > most and not self._decided_at[depth]):
                return None
            starts, level = level, []
            for start, does_apply in zip(starts, applies, strict=True):
                values = self._values(start, check)
                for index in range(len(knob.values)) if does_apply else [INACTIVE]:
                    values[knob.name] = knob.values[index] if does_apply else knob.default
                    if all(constraint.holds(values) for constraint in self._decided_at[depth]):
                        level.append((*start, index))
                if len(level) > most:
                    return None
        columns = [[knob.name for knob in self.order].index(name) for name in self.knobs]
        return [tuple(point[column] for column in columns) for point in level]

    def _values(self, start: Point, check: Check) -> dict[str, Value]:
        """Of the first knobs in `order`."""
        check()
        pairs = zip(self.order, start, strict=False)
        return {knob.name: knob.default if index == INACTIVE else knob.values[index] for knob, index in pairs}

    def _walk(self, indices_of: Callable[[int], Iterable[int]], step: Callable[[], None]) -> Iterator[Point]:
        """Depth first, testing each constraint as soon as its knobs have values."""
        values: dict[str, Value] = {}
        point = dict.fromkeys(self.knobs, INACTIVE)

        def descend(depth: int) -> Iterator[Point]:
            step()
            if not all(constraint.holds(values) for constraint in self._decided_at[depth]):
                return
            if depth == len(self.order):
                yield tuple(point.values())
                return
            knob = self.order[depth]
            applies = knob.when is None or knob.when.holds(values)
            for index in indices_of(len(knob.values)) if applies else [INACTIVE]:
                point[knob.name] = index
                values[knob.name] = knob.values[index] if applies else knob.default
                yield from descend(depth + 1)

        return descend(0)

    @cached_property
    def _decided_at(self) -> list[list[Expression]]:
        depth_of = {knob.name: depth for depth, knob in enumerate(self.order, 1)}
        decided: list[list[Expression]] = [[] for _ in range(len(self.order) + 1)]
        for constraint in self.constraints:
            decided[max((depth_of[name] for name in constraint.knobs), default=0)].append(constraint)
        return decided

    @cached_property
    def _indices(self) -> dict[str, dict[Value, int]]:
        return {name: {value: index for index, value in enumerate(knob.values)} for name, knob in self.knobs.items()}
