"""What a space's source does before any knob moves: the outputs that candidates are held to, and its own faults."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from workbench.errors import MachineFault, WorkbenchError
from workbench.launch.findings import WAIVABLE_ERRORS, Spot, is_fault
from workbench.launch.run import Finding, Run


@dataclass(frozen=True)
class Untouched:
    faults: tuple[Finding, ...]
    """The errors that a run can go on after."""
    outputs: tuple[NDArray[Any], ...]
    failure: str
    """Why there are no outputs, if there are none."""

    @classmethod
    def of(cls, run_on: Callable[..., Run], backend: str) -> "Untouched":
        """The simulator finds the faults. A card then gives its own outputs, whose last bits may differ."""
        run = run_on(backend="sim", waive=WAIVABLE_ERRORS, advice=False, values=True)
        faults = tuple(item for item in run.findings if item.waived and is_fault(item))
        if backend != "sim" and run.status == "ok":
            run = run_on(backend=backend, waive=[Spot.of(item) for item in faults], advice=False, values=True)
        error = next((item for item in run.findings if item.severity == "error"), None)
        if run.status == "aborted":
            raise MachineFault(str(error and error.message))
        return cls(faults, () if error else run.outputs, f"is {run.status}. {error}" if error else "")

    def answer(self, workload: str) -> tuple[NDArray[Any], ...]:
        if self.failure:
            raise WorkbenchError(
                f"There is no right answer for the workload {workload!r}. With no `reference`, that is what the "
                f"untouched source gives, and it {self.failure}"
            )
        return self.outputs
