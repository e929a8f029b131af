"""Finding where the tiling function builds its kernels differently, so that each range has one key and one build."""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise

from workbench.export.builds import agreed_constants, keys_of
from workbench.export.config import KernelBuild
from workbench.export.probes import round_shapes
from workbench.export.shapes import Box, Shape, boxes_of, moved, selectors, varied
from workbench.export.verifier import NotVerified, Verifier
from workbench.hosts.config import Value
from workbench.hosts.workload import Workload
from workbench.tuning.trial import Trial

MOST_CUTS = 11


def deciding_parameters(verifier: Verifier, trial: Trial) -> list[str]:
    """The parameters that change a key or a constant, though the space does not select by them."""
    workloads, (extents, exact) = verifier.space.workloads, selectors(verifier.space)

    def keys(workload: Workload) -> str | None:
        plan = verifier.plan(trial, workload)
        return repr(keys_of(plan.builds)) if plan and plan.builds else None

    def keys_and_constants(workload: Workload) -> str | None:
        plan = verifier.plan(trial, workload)
        return repr((keys_of(plan.builds), agreed_constants(plan.builds))) if plan and plan.builds else None

    def variations(name: str) -> Iterator[tuple[Workload, Workload]]:
        for box in boxes_of(verifier.space):
            # One workload for each way of building is enough to start from.
            starts = list({keys_and_constants(one): one for one in reversed(box.workloads)}.values())[:MOST_CUTS]
            values = {repr(one[name]): one[name] for one in box.workloads if name in one}.values()
            if len(starts) > 1:
                yield from ((start, varied(start, {name: value})) for start in starts for value in values)

    found = []
    for name in dict.fromkeys(name for one in workloads for name in one if name not in (*extents, *exact)):
        kinds = {type(one.get(name)) for one in workloads}
        can_select = len(kinds) == 1 and issubclass(kinds.pop(), Value)
        facts = keys_and_constants if can_select else keys
        if any(facts(other) not in (None, facts(start)) for start, other in variations(name)):
            if not can_select:
                raise NotVerified(
                    f"The tiling key depends on `{name}`, so no range of shapes has one key. To select by it, every "
                    "workload needs a single value of one type. Give its default under [parameters]."
                )
            found.append(name)
    return found


class Cutter:
    """It only plans, and runs nothing."""

    def __init__(self, verifier: Verifier, trial: Trial) -> None:
        self._verifier, self._trial = verifier, trial

    def cut(self, whole: Box) -> tuple[list[Box], bool]:
        """The parts, and whether they cover the box. They do not where no few cuts will do, as with odd and even."""
        even: list[Box] = []
        pending, cuts = deque([whole]), 0
        while pending and cuts <= MOST_CUTS:
            if (halves := self._halves(pending[0])) is None:
                even.append(pending.popleft())
            else:
                pending.popleft()
                pending += halves
                cuts += 1
        if pending:
            even = [*(box for box in even if box.workloads), *(point for box in pending for point in box.points())]
        return sorted(even, key=lambda box: box.low), not pending

    def _halves(self, box: Box) -> tuple[Box, Box] | None:
        verifier, trial = self._verifier, self._trial
        samples = [*box.workloads, *verifier.probes(trial, box), *verifier.taken(trial, box, round_shapes(box))]
        if len({repr(builds) for one in samples if (builds := self._builds(one))}) < 2:
            return None
        # With the other parameters held still, whatever differs is the shape's doing.
        like = (box.workloads or box.neighbours)[0]
        shapes = [one for one in sorted(set(map(box.shape_of, samples))) if self._builds(box.workload_at(one, like))]
        for start, end in pairwise(shapes):
            if self._builds(box.workload_at(start, like)) != self._builds(box.workload_at(end, like)):
                return self._between(box, like, start, end)
        return None

    def _between(self, box: Box, like: Workload, first: Shape, end: Shape) -> tuple[Box, Box]:
        """Go from one to the other an axis at a time, shrinking before growing, so as to stay in the box."""
        start = first
        for axis in sorted(range(len(start)), key=lambda axis: end[axis] > first[axis]):
            step = moved(start, axis, end[axis])
            before, after = (self._builds(box.workload_at(one, like)) for one in (start, step))
            if before and after and before != after:
                return box.split(axis, self._last_alike(box, like, min(start, step), axis, max(start, step)[axis]))
            start = step
        # The operator refuses a shape on the way, so any cut that parts the two will have to do.
        axis = next(axis for axis in range(len(first)) if first[axis] != end[axis])
        return box.split(axis, min(first[axis], end[axis]))

    def _last_alike(self, box: Box, like: Workload, shape: Shape, axis: int, high: int) -> int:
        def builds_at(extent: int) -> tuple[KernelBuild, ...]:
            return self._builds(box.workload_at(moved(shape, axis, extent), like))

        low = shape[axis]
        while True:
            # The roundest extents come first, for an operator that takes only aligned ones.
            middles = (-(-(low + 1) // 2**bits) * 2**bits for bits in reversed(range(high.bit_length())))
            middle = next((one for one in middles if one < high and builds_at(one)), None)
            if middle is None:
                return low
            low, high = (middle, high) if builds_at(middle) == builds_at(low) else (low, middle)

    def _builds(self, workload: Workload) -> tuple[KernelBuild, ...]:
        plan = self._verifier.plan(self._trial, workload)
        return plan.builds if plan else ()
