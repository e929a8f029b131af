"""Writing a study's winner out for an operator project. Reading one back, in `config`, needs no Optuna."""

SUFFIXES = {"json": ".json", "header": ".h", "patch": ".patch"}
"""By format."""
