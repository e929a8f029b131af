"""The three forms of an export."""

import logging
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from workbench.errors import unknown_name
from workbench.export import SUFFIXES
from workbench.export.assembly import tuned_config
from workbench.export.config import TunedConfig
from workbench.export.header import render_header
from workbench.export.patch import render_patch
from workbench.export.verifier import NotVerified, Verifier
from workbench.files import save
from workbench.tuning.results import Results
from workbench.tuning.trial import Trial

_log = logging.getLogger("workbench")


@dataclass(frozen=True)
class Export:
    text: str
    config: TunedConfig


def prepare(study: Results, format: str = "json", trial: Trial | int | None = None) -> Export:
    """Verify and render, without writing. Any trial but the best is exported as one config for every shape."""
    format = format.lower()
    if format not in SUFFIXES:
        raise unknown_name("export format", format, SUFFIXES)
    if trial is None and study.best is None:
        raise NotVerified(f"No trial in {study.path} passed, so there is nothing to export.")
    study.require_current()
    verifier, chosen = _verifier_of(study), study.trial(trial)
    config = tuned_config(verifier, chosen, split=chosen is study.best and format != "patch")
    if format == "header":
        return Export(render_header(config, study.space), config)
    if format == "patch":
        return Export(render_patch(config, verifier, chosen), config)
    return Export(config.model_dump_json(indent=2), config)


def export(study: Results, path: Path, format: str = "json", trial: Trial | int | None = None) -> Export:
    study.require_writable(path)
    rendered = prepare(study, format, trial)
    path.parent.mkdir(parents=True, exist_ok=True)
    save(path, rendered.text.removesuffix("\n") + "\n")
    for note in rendered.config.notes:
        _log.warning("%s", note)
    return rendered


@lru_cache(maxsize=1)
def _verifier_of(study: Results) -> Verifier:
    """Previewing one form and then writing another runs nothing twice."""
    return Verifier(study)
