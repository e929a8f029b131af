"""The exported config: a verified trial, with what it holds for."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel

from workbench.errors import WorkbenchError
from workbench.space.knobs import Value
from workbench.space.workloads import Role
from workbench.tuning import scoring
from workbench.tuning.evaluation import Task, evaluate
from workbench.tuning.study import Study
from workbench.tuning.trial import Trial


class NotVerified(WorkbenchError):
    """The trial is not fit to be exported."""


class TunedWorkload(BaseModel):
    name: str
    role: Role
    parameters: dict[str, Any]
    latency_us: float
    default_latency_us: float | None
    ub_bytes: int


class TunedConfig(BaseModel):
    format: Literal[1] = 1
    space: str
    chip: str
    soc_names: list[str]
    backend: str
    measured: bool
    timing: Literal["simulated", "measured"]
    """What every latency in the file is."""
    source_hash: str
    """SHA-256 over the operator, kernels and headers."""
    versions: dict[str, str]
    l2: Literal["cold", "warm"]
    waived: list[str]
    knobs: dict[str, Value]
    constants: dict[str, Value]
    """The compile-time knobs, by the name of the source constant."""
    latency_us: float
    """The weighted geometric mean over the search workloads."""
    ub_bytes: int
    """The most that any workload declared."""
    speedup: float | None
    """Over the space's default config."""
    workloads: list[TunedWorkload]
    """It was verified on each of these."""


def tuned_config(study: Study, trial: Trial) -> TunedConfig:
    trial, space = _verified(study, trial), study.space
    default, times = study.trials[0], scoring.latencies(trial.results)
    default_times = scoring.latencies(default.results)
    latency_us = scoring.geometric_mean(times, scoring.weights(space))
    workloads = [
        TunedWorkload(
            name=workload.name,
            role=workload.role,
            parameters=dict(workload),
            latency_us=times[workload.name],
            default_latency_us=default_times.get(workload.name),
            ub_bytes=trial.results[workload.name].ub_bytes,
        )
        for workload in space.workloads
    ]
    return TunedConfig(
        space=space.name,
        chip=space.chip.name,
        soc_names=list(space.chip.soc_names),
        backend=space.backend,
        measured=study.measured,
        timing="measured" if study.measured else "simulated",
        source_hash=study.manifest.sources.digest,
        versions=study.manifest.versions,
        l2=space.file.l2,
        waived=list(trial.waived),
        knobs=dict(trial.knobs),
        constants=dict(space.grid.config(trial.knobs).constants),
        latency_us=latency_us,
        ub_bytes=max(workload.ub_bytes for workload in workloads),
        speedup=default.latency_us / latency_us if default.latency_us else None,
        workloads=workloads,
    )


def _verified(study: Study, trial: Trial) -> Trial:
    """The trial with a passing result for every workload. Those that the search left out run now."""
    study.require_current()
    if trial.status != "ok":
        raise NotVerified(f"Trial {trial.number} is {trial.status}, so it is not exported. {trial.reason}")
    left_out = tuple(workload.name for workload in study.space.workloads if workload.name not in trial.results)
    results = evaluate(Task(study.space, trial.knobs, left_out)).results
    for name, result in results.items():
        if result.status != "ok":
            raise NotVerified(
                f"Trial {trial.number} is {result.status} on {name}, so it is not exported. {result.reason}"
            )
    return replace(trial, results={**trial.results, **results})
