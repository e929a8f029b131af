"""A workload's inputs and reference, made once in each process."""

import threading
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.hosts.operator import Operator
from workbench.hosts.precision import mismatch
from workbench.hosts.workload import Workload
from workbench.launch.findings import finding
from workbench.launch.plan import MOST_TENSOR_BYTES
from workbench.launch.run import Run
from workbench.space import limits
from workbench.space.expressions import SpaceError

CACHE_BYTES = 512 << 20


@dataclass(frozen=True)
class Case:
    operator: Operator
    inputs: dict[str, Any]

    @cached_property
    def expected(self) -> list[NDArray[Any]]:
        reference = self.operator.reference(self.inputs)
        return [np.asarray(array) for array in (reference if isinstance(reference, list | tuple) else [reference])]

    @property
    def held_bytes(self) -> int:
        return _bytes_of([*self.inputs.values(), *vars(self).get("expected", ())])

    def verified(self, run: Run) -> Run:
        """The run, as `wrong_result` if it was `ok` and an output fails the operator's precision rule."""
        if run.status != "ok":
            return run
        if [output.size for output in run.outputs] != [array.size for array in self.expected]:
            raise SpaceError(
                f"The plan's outputs have the shapes {[output.shape for output in run.outputs]}, "
                f"but the references have {[array.shape for array in self.expected]}."
            )
        rule = self.operator.precision(self.inputs)
        for number, (output, expected) in enumerate(zip(run.outputs, self.expected, strict=True)):
            if problem := mismatch(rule, output.reshape(expected.shape), expected):
                wrong = finding("wrong_result", f"Output {number}: {problem}")
                return replace(run, status="wrong_result", findings=(wrong, *run.findings))
        return run


_cases: dict[tuple[type, str, str], Case] = {}
_lock = threading.Lock()


def case_for(operator: Operator, workload: Workload, data_files: Iterable[Path]) -> Case:
    stamps = [(file.stat().st_mtime_ns, file.stat().st_size) for file in data_files]
    key = (type(operator), workload.name, repr((workload.parameters, stamps)))
    with _lock:
        case = _cases.pop(key, None) or _make(operator, workload)
        # The least recently used go first.
        while _cases and sum(held.held_bytes for held in (case, *_cases.values())) > CACHE_BYTES:
            del _cases[next(iter(_cases))]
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
    return sum(getattr(item, "nbytes", 0) for item in items)
