"""SpMM on its published workloads, with the tuned config. Every latency here is simulated.

python benchmarks/spmm.py                  # everything: P-03 takes minutes and about 11 GB
python benchmarks/spmm.py balance P-01 P-02
"""

import resource
import sys
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.sparse

import workbench as wb
from workbench import bundled

SPACE = wb.Space.load(bundled.folder("search_spaces") / "spmm.toml")
TUNED = wb.TunedConfig.load(bundled.folder("results") / "spmm.json")
P02 = {"rows": 169_343, "nnz": 1_160_000, "columns": 128, "beta": 1}
P03 = {"rows": 2_449_029, "nnz": 61_900_000, "columns": 256}
# Published times of cuSPARSE on an A100, on the real graphs. Ours are seeded power-law matrices of the same size.
A100_US = {("P-01", "float32"): 87.04, ("P-03", "complex64"): 38_806.4}
WORKLOADS: Mapping[str, list[dict[str, Any]]] = {
    "P-01": [{"rows": 2708, "nnz": 10_556, "columns": 2708, "dtype": "float32"}],
    "P-02": [{**P02, "dtype": dtype} for dtype in ("float32", "float16", "bfloat16")],
    "P-03": [{**P03, "dtype": "float32"}],
    # These run only by name. complex64 needs about 21 GB.
    "P-03-16bit": [{**P03, "dtype": dtype} for dtype in ("float16", "bfloat16")],
    "P-03-complex": [{**P03, "dtype": "complex64"}],
}


def verified(workload: wb.Workload, **changes: Any) -> wb.Run:
    """Runs the config that the export gives for this width, as `wb.ops` would."""
    knobs = (TUNED.select(**workload) or TUNED).knobs
    run = SPACE.evaluate(workload, SPACE.config(**{**knobs, **changes}), advice=False, timeout_s=3600)
    if run.status != "ok":
        sys.exit("\n".join(map(str, run.findings)))
    return run


def balance() -> None:
    tuned = verified(SPACE.workload("power_law"))
    plain = verified(SPACE.workload("power_law"), bucket_edges="given", buckets_per_core=1, long_row_cutoff=0)
    assert tuned.latency_us and plain.latency_us and tuned.breakdown
    busy_us = [max(core.busy_us.values()) for core in tuned.breakdown.cores]
    print(
        f"power_law: {tuned.latency_us:.1f} us tuned and {plain.latency_us:.1f} us with rows split evenly in their "
        f"given order (simulated): {plain.latency_us / tuned.latency_us:.2f}x. "
        f"The busiest core is {max(busy_us) / np.mean(busy_us):.3f}x the mean."
    )


def published(name: str, parameters: dict[str, Any]) -> None:
    workload = wb.Workload(name, {"pattern": "power_law", **parameters})
    run = verified(workload)
    assert run.latency_us and run.lower_bound_us
    gathers_us = parameters["nnz"] * SPACE.chip.transfer_issue_ns / SPACE.chip.vector_cores / 1e3
    a100_us = A100_US.get((name, parameters["dtype"]))
    print(
        f"{name} {parameters['dtype']}: {run.latency_us:,.1f} us on {run.chip} (simulated); lower bound "
        f"{run.lower_bound_us:,.1f} us; issuing the gathers {gathers_us:,.1f} us; "
        f"{run.latency_us / max(run.lower_bound_us, gathers_us):.2f}x the larger"
        + (f"; A100 {a100_us:,} us (measured, by others)" if a100_us else ""),
        flush=True,
    )
    if name == "P-02" and parameters["dtype"] == "float32":
        against_scipy(workload)
    if name == "P-03":
        own, engine = (
            resource.getrusage(who).ru_maxrss / 1e6 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )
        print(f"  Peak memory: {own:.1f} GB here and {engine:.1f} GB in the engine, which shares the tensors.")


def against_scipy(workload: wb.Workload) -> None:
    """A trial preprocesses, simulates and verifies. A study makes the inputs and the reference only once."""
    inputs = SPACE.operator.inputs(workload, np.random.default_rng(0))
    a, b = inputs["a"], inputs["b"].array
    matrix = scipy.sparse.csr_array((a.values, a.columns, a.row_offsets), a.shape)
    taken_s = []
    for _ in range(5):
        start = time.perf_counter()
        verified(workload)
        middle = time.perf_counter()
        matrix @ b
        taken_s.append((middle - start, time.perf_counter() - middle))
    trial_s, scipy_s = np.median(taken_s, axis=0)
    print(f"  One trial takes {trial_s:.2f} s, {trial_s / scipy_s:.1f}x SciPy's {scipy_s:.3f} s for A @ B.")


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ["balance", "P-01", "P-02", "P-03"]:
        if chosen == "balance":
            balance()
        elif chosen not in WORKLOADS:
            sys.exit(f"Unknown workload {chosen!r}. Choose from: balance, {', '.join(WORKLOADS)}.")
        for each in WORKLOADS.get(chosen, []):
            published(chosen[:4], each)
