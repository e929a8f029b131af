"""A workload's inputs and reference, made once in each process."""

import threading
import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.hosts.native import NativeHost
from workbench.hosts.operator import Operator
from workbench.hosts.precision import Rule, mismatch
from workbench.hosts.workload import Workload
from workbench.launch.findings import finding
from workbench.launch.plan import MOST_TENSOR_BYTES
from workbench.launch.run import Run
from workbench.space import limits
from workbench.space.expressions import SpaceError
from workbench.space.untouched import Untouched

CACHE_BYTES = 512 << 20
LATEST = 8


@dataclass(frozen=True)
class Case:
    operator: Operator
    inputs: dict[str, Any]
    untouched: dict[tuple[str, str], Untouched] = field(default_factory=dict)
    """By backend and chip, once it has been needed."""

    @cached_property
    def references(self) -> list[NDArray[Any] | None] | None:
        """None stands for what the untouched source gives: for one output, or for all."""
        reference = self.operator.reference(self.inputs)
        arrays = reference if isinstance(reference, list | tuple) else [reference]
        if isinstance(self.operator, NativeHost):
            return None if reference is None else [None if one is None else np.asarray(one) for one in arrays]
        return [np.asarray(array) for array in arrays]

    @property
    def held_bytes(self) -> int:
        outputs = (one.outputs for one in list(self.untouched.values()))
        return _bytes_of([*self.inputs.values(), vars(self).get("references"), *outputs])

    def verified(self, run: Run, untouched_outputs: Callable[[], Sequence[NDArray[Any]]]) -> Run:
        """The run, as `wrong_result` if it was `ok` and an output fails the operator's precision rule."""
        if run.status != "ok" or not run.has_values:
            return run
        given = [None] * len(run.outputs) if self.references is None else self.references
        if self.references is None and (count := len(untouched_outputs())) != len(given):
            return _wrong(run, f"It has {len(given)} outputs, and the untouched source has {count}.")
        sizes = [output.size if one is None else one.size for output, one in zip(run.outputs, given, strict=False)]
        if len(given) != len(run.outputs) or sizes != [output.size for output in run.outputs]:
            raise SpaceError(
                f"The plan's outputs have the shapes {[output.shape for output in run.outputs]}, "
                f"but the references have {[None if array is None else array.shape for array in given]}."
            )
        rule = self.operator.precision(self.inputs)
        for number, (output, reference) in enumerate(zip(run.outputs, given, strict=True)):
            if reference is not None:
                problem = mismatch(rule, output.reshape(reference.shape), reference)
            else:
                problem = _differs(rule, output, untouched_outputs()[number : number + 1])
            if problem:
                return _wrong(run, f"Output {number}: {problem}")
        return run


def _wrong(run: Run, message: str) -> Run:
    return replace(run, status="wrong_result", findings=(finding("wrong_result", message), *run.findings))


def _differs(rule: Rule, output: NDArray[Any], untouched: Sequence[NDArray[Any]]) -> str | None:
    if [(one.shape, one.dtype) for one in untouched] != [(output.shape, output.dtype)]:
        return f"It is {output.dtype}{list(output.shape)}, and the untouched source has no such output."
    problem = mismatch(rule, output, untouched[0])
    return problem and f"{problem} The reference is the untouched source's output."


_cases: dict[tuple[Hashable, str, str], Case] = {}
_held_bytes: dict[tuple[Hashable, str, str], int] = {}
_lock = threading.Lock()


def case_for(operator: Operator, workload: Workload, data_files: Iterable[Path]) -> Case:
    stamps = [(file.stat().st_mtime_ns, file.stat().st_size) for file in data_files]
    host = operator.identity if isinstance(operator, NativeHost) else type(operator)
    key = (host, workload.name, repr((workload.parameters, stamps)))
    with _lock:
        case = _cases.pop(key, None) or _make(operator, workload)
        # Only the latest can have grown since they were weighed, by gaining their references.
        _held_bytes.update({one: _cases[one].held_bytes for one in islice(reversed(_cases), LATEST)})
        _held_bytes[key] = case.held_bytes
        # The least recently used go first.
        while _cases and sum(_held_bytes.values()) > CACHE_BYTES:
            del _held_bytes[oldest := next(iter(_cases))], _cases[oldest]
        _cases[key] = case
    return case


def _make(operator: Operator, workload: Workload) -> Case:
    what = f"tensor bytes in the workload {workload.name!r}"
    limits.check_limit(what, operator.tensor_bytes(workload), MOST_TENSOR_BYTES)
    try:
        inputs = operator.inputs(workload, np.random.default_rng(zlib.crc32(workload.name.encode())))
    except MemoryError as error:
        raise SpaceError(f"The workload {workload.name!r} does not fit in this machine's memory: {error}.") from None
    limits.check_limit(what, _bytes_of(inputs.values()), MOST_TENSOR_BYTES)
    return Case(operator, inputs)


def _bytes_of(items: Iterable[object]) -> int:
    return sum(_bytes_of(item) if isinstance(item, list | tuple) else getattr(item, "nbytes", 0) for item in items)
