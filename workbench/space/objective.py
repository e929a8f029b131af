"""What makes one config better than another."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from workbench.chips.hardware import HARDWARE

MemoryName = Annotated[str, AfterValidator(HARDWARE.memory_name)]


class Objective(BaseModel):
    """What the winner must satisfy, besides having the least weighted geometric mean of latency."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    ub_cap_bytes: int | None = Field(default=None, gt=0)
    """The most UB that the winner may declare on any workload."""
    caps_bytes: dict[MemoryName, Annotated[int, Field(gt=0)]] = {}
    """The same for any memory, by name. A cap on UB that is given here moves to `ub_cap_bytes`."""
    pareto: bool = False
    """Search along the whole front of latency against the use of `memory`."""
    memory: MemoryName | None = None
    """The one that fronts and summaries weigh. Left out, it is UB, or L1 for a kernel that uses only the cube."""
    max_regression: float | None = Field(default=None, ge=0)
    """How much slower than the default the winner may be on any search or confirm workload: 0.03 is 3%."""
    stop_early: bool = True
    """Skip the remaining workloads of a trial that cannot win."""

    @model_validator(mode="before")
    @classmethod
    def _with_one_cap_on_ub(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and isinstance(caps := given.get("caps_bytes"), dict)):
            return given
        of_ub = [name for name in caps if str(name).strip().upper() == "UB"]
        others = {name: cap for name, cap in caps.items() if name not in of_ub}
        return given | {"caps_bytes": others, "ub_cap_bytes": caps[of_ub[-1]]} if of_ub else given

    @property
    def caps(self) -> dict[str, int]:
        """Every cap in bytes, by memory, UB's included."""
        return ({"UB": self.ub_cap_bytes} if self.ub_cap_bytes else {}) | self.caps_bytes

    def __hash__(self) -> int:
        return hash((frozenset(self.caps.items()), self.pareto, self.memory, self.max_regression, self.stop_early))
