"""Writing a trial out for an operator project."""

from collections.abc import Callable
from pathlib import Path

from workbench.errors import WorkbenchError, unknown_name
from workbench.export.config import TunedConfig, tuned_config
from workbench.tuning.folder import write_atomically
from workbench.tuning.study import Study
from workbench.tuning.trial import Trial

WRITERS: dict[str, Callable[[TunedConfig], str]] = {"json": lambda config: config.model_dump_json(indent=2)}


def render(study: Study, format: str = "json", trial: Trial | int | None = None) -> str:
    """The text of an export, once the trial has been verified."""
    if format.lower() not in WRITERS:
        raise unknown_name("export format", format, WRITERS)
    return WRITERS[format.lower()](tuned_config(study, study.trial(trial)))


def export(study: Study, path: Path, format: str = "json", trial: Trial | int | None = None) -> Path:
    path = path.expanduser()
    if path.is_dir() or (path.exists() and path.resolve().parent == study.path and path.stem == "study"):
        raise WorkbenchError(f"{path} is a folder, or one of the study's own files. Name another file.")
    text = render(study, format, trial)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text)
    return path
