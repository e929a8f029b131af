"""Searching a space. One coordinator owns the study; workers only run configs, and never import Optuna."""
