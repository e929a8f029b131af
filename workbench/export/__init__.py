"""Writing a study's winner out for an operator project. Reading one back, in `config`, needs no Optuna."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.tuning.results import Results

SUFFIXES = {"json": ".json", "header": ".h", "patch": ".patch"}
"""By format."""


def render(study: "Results", format: str = "json", trial: int | None = None) -> str:
    """A verified export as text to show. In a patch, source bytes that are not UTF-8 become `?`."""
    from workbench.export.writing import prepare

    return prepare(study, format, trial).text.encode(errors="replace").decode()
