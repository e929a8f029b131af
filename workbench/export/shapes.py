"""Workloads as points in a space of shapes, and boxes round them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.errors import WorkbenchError
from workbench.export.config import Extent
from workbench.hosts.config import Value
from workbench.hosts.workload import Workload
from workbench.space.space import Space

Shape = tuple[int, ...]
Axis = tuple[str, int | None]
"""A parameter, and the position in it if it is a list."""


@dataclass(frozen=True)
class Box:
    exact: tuple[tuple[str, Value], ...]
    axes: tuple[Axis, ...]
    low: Shape
    high: Shape
    max_elements: int
    """Without this, the far corner of a long thin shape and a short wide one would be far larger than either."""
    workloads: tuple[Workload, ...]
    neighbours: tuple[Workload, ...] = ()
    """The workloads of the box that it was cut from."""

    def shape_of(self, workload: Workload) -> Shape:
        return _shape_of(workload, self.axes)

    def named(self, shape: Shape) -> dict[str, Extent]:
        extents: dict[str, Extent] = {}
        for (name, position), extent in zip(self.axes, shape, strict=True):
            so_far = extents.get(name)
            extents[name] = extent if position is None else [*so_far, extent] if isinstance(so_far, list) else [extent]
        return extents

    def within(self, low: Shape, high: Shape) -> "Box":
        part = replace(self, low=low, high=high, neighbours=self.workloads or self.neighbours)
        return replace(part, workloads=tuple(one for one in self.workloads if part.holds(self.shape_of(one))))

    def split(self, axis: int, last: int) -> tuple["Box", "Box"]:
        """Up to `last` on one axis, and beyond it."""
        return self.within(self.low, moved(self.high, axis, last)), self.within(
            moved(self.low, axis, last + 1), self.high
        )

    def points(self) -> list["Box"]:
        """One box for each tuned shape, with nothing between them."""
        return [self.within(shape, shape) for shape in sorted(set(map(self.shape_of, self.workloads)))]

    def holds(self, shape: Shape) -> bool:
        is_between = all(a <= b <= c for a, b, c in zip(self.low, shape, self.high, strict=True))
        return is_between and math.prod(shape) <= self.max_elements

    def workload_at(self, shape: Shape, like: Workload | None = None) -> Workload:
        """An untuned shape, with the other parameters of `like`, or else of the nearest workload."""

        def distance(workload: Workload) -> float:
            return sum(abs(math.log1p(a) - math.log1p(b)) for a, b in zip(self.shape_of(workload), shape, strict=True))

        return varied(like or min(self.workloads or self.neighbours, key=distance), self.named(shape))

    def __str__(self) -> str:
        low, high = self.named(self.low), self.named(self.high)
        extents = (f"{name} {low[name]} to {high[name]}" for name in low)
        return ", ".join([*(f"{name}={value}" for name, value in self.exact), *extents]) or "all shapes"


def varied(workload: Workload, changes: Mapping[str, object]) -> Workload:
    name = f"{workload.name} with " + ", ".join(f"{key}={value}" for key, value in changes.items())
    return replace(workload, name=name, parameters={**workload, **changes})


def boxes_of(space: Space, also_exact: Sequence[str] = ()) -> list[Box]:
    """One box round the workloads of each type and rank."""
    extents, exact = selectors(space)
    exact = [*exact, *also_exact]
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


def selectors(space: Space) -> tuple[list[str], list[str]]:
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


def moved(shape: Shape, axis: int, extent: int) -> Shape:
    return (*shape[:axis], extent, *shape[axis + 1 :])
