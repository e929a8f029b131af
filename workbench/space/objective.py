"""What makes one config better than another."""

from pydantic import BaseModel, ConfigDict, Field


class Objective(BaseModel):
    """What the winner must satisfy, besides having the least weighted geometric mean of latency."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    ub_cap_bytes: int | None = Field(default=None, gt=0)
    """The most UB that the winner may declare on any workload."""
    pareto: bool = False
    """Search along the whole front of latency against UB use."""
    max_regression: float | None = Field(default=None, ge=0)
    """How much slower than the default the winner may be on any search or confirm workload: 0.03 is 3%."""
    stop_early: bool = True
    """Skip the remaining workloads of a trial that cannot win."""
