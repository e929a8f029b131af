"""Figures. Each is a plain function of a study or a run, and returns a plotly figure."""

from workbench.views.agreement import simulated_vs_measured
from workbench.views.curves import latency_by_knob
from workbench.views.heatmap import knob_heatmap
from workbench.views.history import best_so_far, failures
from workbench.views.importance import knob_importance
from workbench.views.memory import memory_map, ub_map
from workbench.views.parallel import parallel_coordinates
from workbench.views.pipes import pipe_timeline, time_by_line
from workbench.views.tradeoff import compare_studies, latency_vs_memory, latency_vs_ub
from workbench.views.workloads import speedups

__all__ = [
    "best_so_far",
    "compare_studies",
    "failures",
    "knob_heatmap",
    "knob_importance",
    "latency_by_knob",
    "latency_vs_memory",
    "latency_vs_ub",
    "memory_map",
    "parallel_coordinates",
    "pipe_timeline",
    "simulated_vs_measured",
    "speedups",
    "time_by_line",
    "ub_map",
]
