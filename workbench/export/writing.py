"""The three forms of an export."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from workbench.errors import unknown_name
from workbench.export import SUFFIXES
from workbench.export.assembly import tuned_config
from workbench.export.config import TunedConfig
from workbench.export.header import render_header, with_build_note
from workbench.export.patch.text import render_patch
from workbench.export.ranges import verified_ranges
from workbench.export.verifier import NotVerified, Verifier
from workbench.export.winner import chosen_trial, confirmed_winner
from workbench.files import save
from workbench.tuning.results import Results
from workbench.tuning.trial import Trial

_log = logging.getLogger("workbench")


@dataclass(frozen=True)
class Export:
    text: str
    config: TunedConfig
    trial: int
    advice: Sequence[str] = ()
    """What a patch bought, and what the user has to do with it."""
    changed_files: Sequence[Path] = ()
    kept: Path | None = None
    """The copy of a different file that was in its place."""


def prepare(study: Results, format: str = "json", trial: Trial | int | None = None) -> Export:
    """Verify and render, without writing. Any trial but the best is exported as one config for every shape."""
    format = format.lower()
    if format not in SUFFIXES:
        raise unknown_name("export format", format, SUFFIXES)
    if trial is None and study.best is None:
        raise NotVerified(f"No trial in {study.path} passed, so there is nothing to export.")
    verifier = _verifier_of(study)
    verifier.refresh()
    chosen, notes = confirmed_winner(verifier) if trial is None else chosen_trial(verifier, study.trial(trial))
    if format == "patch":
        patch = render_patch(verifier, chosen, notes, trim=trial is None)
        return Export(patch.text, patch.config, chosen.number, patch.advice, patch.files)
    is_winner = trial is None or (chosen is study.best and not notes)
    config = tuned_config(verifier, chosen, notes, verified_ranges(verifier, chosen, split=is_winner))
    if format == "json":
        return Export(config.model_dump_json(indent=2) + "\n", config, chosen.number)
    config = with_build_note(config)
    return Export(render_header(config, verifier.space) + "\n", config, chosen.number)


def export(study: Results, path: Path, format: str = "json", trial: Trial | int | None = None) -> Export:
    study.require_writable(path)
    rendered = prepare(study, format, trial)
    _verifier_of(study).refresh()  # A file may have been edited meanwhile.
    path.parent.mkdir(parents=True, exist_ok=True)
    kept = save(path, rendered.text)
    for note in rendered.config.notes:
        _log.warning("%s", note)
    return replace(rendered, kept=kept)


@lru_cache(maxsize=1)
def _verifier_of(study: Results) -> Verifier:
    """Previewing one form and then writing another runs nothing twice."""
    return Verifier(study)
