"""What a search is about: an operator, its knobs and constraints, and the workloads that judge it."""
