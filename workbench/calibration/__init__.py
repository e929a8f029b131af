"""Probe kernels, and fitting a chip profile to their measured times."""
