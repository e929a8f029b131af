"""The graphs that workloads name, as the target node of each edge."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

import workbench as wb

from .tiling import MAX_EDGES, MAX_NODES

Indices = NDArray[np.int64]
Parameters = Mapping[str, Any]


def _from_degrees(degrees: Indices, edges: int) -> Indices:
    """Sorted indices in which node i has `degrees[i]` edges, cut off after `edges`."""
    return np.searchsorted(np.cumsum(degrees), np.arange(edges), side="right")


def _reference_set(edges: int, workload: Parameters, rng: np.random.Generator) -> Indices:
    return np.arange(edges) * (0 if edges == 1112 else MAX_NODES // edges)


def _even(edges: int, workload: Parameters, rng: np.random.Generator) -> Indices:
    return np.arange(edges) // int(workload["mean_run"])


def _sorted(edges: int, workload: Parameters, rng: np.random.Generator) -> Indices:
    return _from_degrees(1 + rng.poisson(workload["mean_run"] - 1, edges), edges)


def _power_law(edges: int, workload: Parameters, rng: np.random.Generator) -> Indices:
    return _from_degrees(rng.zipf(2.0, edges).clip(max=edges), edges)


def _shuffled(edges: int, workload: Parameters, rng: np.random.Generator) -> Indices:
    return rng.permutation(_sorted(edges, workload, rng))


def _one_swap(edges: int, workload: Parameters, rng: np.random.Generator) -> Indices:
    index = _sorted(edges, workload, rng)
    rows = [edges // 3, 2 * edges // 3]
    index[rows] = index[rows[::-1]]
    return index


GRAPHS: dict[str, Callable[[int, Parameters, np.random.Generator], Indices]] = {
    "reference": _reference_set,
    "even": _even,
    "sorted": _sorted,
    "power_law": _power_law,
    "shuffled": _shuffled,
    "one_swap": _one_swap,
}


def make_index(workload: Parameters, rng: np.random.Generator) -> NDArray[np.int32]:
    """The target node of each edge. Sparse ids spread the same graph over all the ids allowed, in the same order."""
    graph, ids, edges = workload.get("graph"), workload.get("ids", "dense"), workload.get("edges")
    if graph not in GRAPHS:
        raise wb.WorkbenchError(f"A workload's graph is one of {', '.join(GRAPHS)}, not {graph!r}.")
    if ids not in ("dense", "sparse"):
        raise wb.WorkbenchError(f"A workload's ids are dense or sparse, not {ids!r}.")
    if not isinstance(edges, int) or not 1 <= edges <= MAX_EDGES:
        raise wb.WorkbenchError(f"GraphSoftmax takes 1 to {MAX_EDGES:,} edges, not {edges!r}.")
    workload = {"mean_run": 3, **workload}
    if not isinstance(workload["mean_run"], int | float) or not workload["mean_run"] >= 1:
        raise wb.WorkbenchError(f"A workload's mean_run is 1 or more, not {workload['mean_run']!r}.")
    index = GRAPHS[graph](edges, workload, rng)
    if ids == "sparse":
        index = np.sort(rng.choice(MAX_NODES, index.max() + 1, replace=False))[index]
    return index.astype(np.int32)
