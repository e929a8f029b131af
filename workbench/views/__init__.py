"""Figures. Each is a plain function of a study or a run, and returns a plotly figure."""

from workbench.views.tradeoff import latency_vs_ub

__all__ = ["latency_vs_ub"]
