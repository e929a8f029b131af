"""Workloads as points in a space of shapes, boxes round them, and the shapes at which a box is tested."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from workbench.errors import WorkbenchError
from workbench.export.config import Extent
from workbench.hosts.config import Value
from workbench.hosts.workload import Workload
from workbench.space.space import Space

Shape = tuple[int, ...]
Axis = tuple[str, int | None]
"""A parameter, and the position in it if it is a list."""

MOST_BETWEEN = 6


@dataclass(frozen=True)
class Box:
    exact: tuple[tuple[str, Value], ...]
    axes: tuple[Axis, ...]
    low: Shape
    high: Shape
    max_elements: int
    """Without this, the far corner of a long thin shape and a short wide one would be far larger than either."""
    workloads: tuple[Workload, ...]

    def shape_of(self, workload: Workload) -> Shape:
        return _shape_of(workload, self.axes)

    def named(self, shape: Shape) -> dict[str, Extent]:
        extents: dict[str, Extent] = {}
        for (name, position), extent in zip(self.axes, shape, strict=True):
            so_far = extents.get(name)
            extents[name] = extent if position is None else [*so_far, extent] if isinstance(so_far, list) else [extent]
        return extents

    def within(self, low: Shape, high: Shape) -> "Box":
        def is_inside(workload: Workload) -> bool:
            return all(a <= b <= c for a, b, c in zip(low, self.shape_of(workload), high, strict=True))

        return replace(self, low=low, high=high, workloads=tuple(filter(is_inside, self.workloads)))

    def split(self, axis: int, last: int) -> tuple["Box", "Box"]:
        """Up to `last` on one axis, and beyond it."""
        return self.within(self.low, _moved(self.high, axis, last)), self.within(
            _moved(self.low, axis, last + 1), self.high
        )

    def points(self) -> list["Box"]:
        """One box for each tuned shape, with nothing between them."""
        return [self.within(shape, shape) for shape in sorted(set(map(self.shape_of, self.workloads)))]

    def probes(self) -> list[Iterator[Workload]]:
        """Untuned shapes at the edges and between the tuned ones. Each takes its other parameters from a neighbour.

        Each comes with stand-ins, ever more aligned, for an operator that takes only aligned sizes.
        """
        tuned = sorted(set(map(self.shape_of, self.workloads)), key=math.prod)
        between = [tuple(map(_between, left, right)) for left, right in pairwise(tuned)]
        if len(between) > MOST_BETWEEN:
            between = [between[n * (len(between) - 1) // (MOST_BETWEEN - 1)] for n in range(MOST_BETWEEN)]
        shapes = dict.fromkeys((self.low, *self._edges(tuned), *between))
        return [self._aligned(s, tuned) for s in shapes if s not in tuned and math.prod(s) <= self.max_elements]

    def _aligned(self, shape: Shape, tuned: Sequence[Shape]) -> Iterator[Workload]:
        def odd_multiple(axis: int, unit: int) -> int:
            """It leaves a tail for any larger tile. An extent that a tuned shape has is known to be legal."""
            extent = shape[axis]
            nearest = (extent // unit | 1) * unit
            inside = [
                one
                for one in (nearest, nearest - 2 * unit, nearest + 2 * unit)
                if self.low[axis] <= one <= self.high[axis]
            ]
            return inside[0] if inside and all(one[axis] != extent for one in tuned) else extent

        stand_ins = (tuple(odd_multiple(axis, 2**power) for axis in range(len(shape))) for power in range(1, 13))
        return (
            self._workload_at(s)
            for s in dict.fromkeys((shape, *stand_ins))
            if s not in tuned and math.prod(s) <= self.max_elements
        )

    def _edges(self, tuned: Sequence[Shape]) -> Iterator[Shape]:
        for axis in range(len(self.axes)):
            yield _moved(tuned[-1], axis, self.low[axis])
            for others in (tuned[-1], self.low):
                room = self.max_elements // max(math.prod(_moved(others, axis, 1)), 1)
                yield _moved(others, axis, max(min(self.high[axis], room), self.low[axis]))

    def _workload_at(self, shape: Shape) -> Workload:
        def distance(workload: Workload) -> float:
            return sum(abs(math.log1p(a) - math.log1p(b)) for a, b in zip(self.shape_of(workload), shape, strict=True))

        nearest, extents = min(self.workloads, key=distance), self.named(shape)
        name = f"{nearest.name} with " + ", ".join(f"{key}={extent}" for key, extent in extents.items())
        return replace(nearest, name=name, parameters={**nearest, **extents})


def boxes_of(space: Space) -> list[Box]:
    """One box round the workloads of each type and rank."""
    extents, exact = _selectors(space)
    groups: dict[tuple[tuple[tuple[str, Value], ...], tuple[Axis, ...]], list[Workload]] = {}
    for workload in space.workloads:
        axes = tuple((name, position) for name in extents for position in _positions(workload[name]))
        groups.setdefault((tuple((name, workload[name]) for name in exact), axes), []).append(workload)
    boxes = []
    for (values, axes), workloads in groups.items():
        shapes = [_shape_of(workload, axes) for workload in workloads]
        low, high = (tuple(map(end, zip(*shapes, strict=True))) for end in (min, max))
        boxes.append(Box(values, axes, low, high, min(max(map(math.prod, shapes)), 2**63 - 1), tuple(workloads)))
    return boxes


def _selectors(space: Space) -> tuple[list[str], list[str]]:
    """The parameters that are extents and those that must be equal: as the space declares, or else as they look."""
    declared, workloads = space.file.export, space.workloads
    common = [name for name in workloads[0] if all(name in workload for workload in workloads)]
    exact = [name for name in common if name == "dtype"] if declared.exact is None else declared.exact
    extents = declared.shape
    if extents is None:
        candidates = (name for name in common if name not in (*exact, "seed"))
        extents = [name for name in candidates if all(_is_extent(one[name], least=1) for one in workloads)]
    for name in (*extents, *exact):
        for workload in workloads:
            value, first = workload.get(name), workloads[0].get(name)
            fits = _is_extent(value, least=0) if name in extents else isinstance(value, Value) and name not in extents
            if not fits or type(value) is not type(first) or (name in extents and name in exact):
                raise WorkbenchError(
                    f"`[export]` selects by {name!r}, and the workload {workload.name!r} has {value!r} for it. Every "
                    "workload needs one of the same type: for `shape`, whole numbers; for `exact`, a single value."
                )
    return extents, exact


def _is_extent(value: object, least: int) -> bool:
    items = value if isinstance(value, list) and value else [value]
    return all(type(item) is int and item >= least for item in items)


def _positions(extent: Extent) -> Sequence[int | None]:
    return range(len(extent)) if isinstance(extent, list) else [None]


def _shape_of(workload: Workload, axes: Sequence[Axis]) -> Shape:
    return tuple(workload[name] if position is None else workload[name][position] for name, position in axes)


def _moved(shape: Shape, axis: int, extent: int) -> Shape:
    return (*shape[:axis], extent, *shape[axis + 1 :])


def _between(left: int, right: int) -> int:
    """Near the geometric mean, and odd, so that it leaves a tail."""
    return min(math.isqrt(left * right) | 1, max(left, right))
