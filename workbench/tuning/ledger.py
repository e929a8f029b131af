"""The coordinator's hold on a study: the lock, the check for staleness, and every write."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Literal

from workbench.errors import WorkbenchError
from workbench.space.space import Space
from workbench.tuning.results import OUTSIDE_DEFAULT, Results, StaleStudy
from workbench.tuning.store.folder import DATABASE, MANIFEST, SOURCES, StudyFolder, dump
from workbench.tuning.store.manifest import Manifest, Sweep
from workbench.tuning.store.sources import Sources
from workbench.tuning.trial import OUTSIDE, Trial

Restart = Literal["never", "if_stale", "always"]
_log = logging.getLogger("workbench")


class Ledger:
    """`study` is replaced after each write, so another thread may read it at any time."""

    def __init__(self, path: Path, space: Space, versions: dict[str, str], restart: Restart) -> None:
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WorkbenchError(f"Cannot make the study folder {path}: {error.strerror}.") from None
        self._folder = StudyFolder(path)
        self._lock = self._folder.locked()
        try:
            now = Manifest.of(space, versions, path)
            self.study = self._open(space, now, restart)
            # An edit that leaves the searched part as it was does not make the study stale.
            if self.study.manifest.as_written != now.as_written:
                self._update_manifest(as_written=now.as_written, chip_file=now.chip_file)
        except BaseException:
            self.close()
            raise

    def begin(self, sweep: Sweep) -> None:
        self._update_manifest(sweeps=[*self.study.manifest.sweeps, sweep])

    def rest_on(self, sources: Sources) -> None:
        """Record the files behind a result. This comes before the result, so that none is ever unaccounted for."""
        known = self.study.manifest.sources
        if edited := known.conflicts(sources):
            changes = [f"{name} was edited during the search" for name in edited]
            raise StaleStudy(self.study.path, changes, "Undo that to resume, or start a new study.")
        if (merged := known.merged(sources)) != known:
            sources.copy_to(self.study.space.path.parent, self.study.path / SOURCES)
            self._update_manifest(sources=merged)

    def add(self, trial: Trial) -> None:
        self._folder.add(trial, self.study.space)
        self.study = replace(self.study, trials=(*self.study.trials, trial))

    def amend(self, trial: Trial) -> None:
        if trial.number == OUTSIDE:
            self.note(OUTSIDE_DEFAULT, dump(trial))
            return
        self._folder.amend(trial)
        trials = tuple(trial if old.number == trial.number else old for old in self.study.trials)
        self.study = replace(self.study, trials=trials)

    def note(self, key: str, value: object) -> None:
        self._folder.note(key, value)
        self.study = replace(self.study, notes={**self.study.notes, key: value})

    def close(self) -> None:
        self._folder.close()
        self._lock.release()

    def _open(self, space: Space, now: Manifest, restart: Restart) -> Results:
        folder = self._folder
        if folder.exists and restart == "always":
            _log.warning("Starting a new study. The earlier study is kept in %s.", folder.set_aside())
        elif folder.exists:
            before = folder.read_manifest()
            trials, notes = folder.read()
            changes = before.changes(now)
            if not changes:
                resumed = now.model_copy(update={"sources": before.sources, "sweeps": before.sweeps})
                return Results(folder.path, space, resumed, tuple(trials), notes)
            if trials and restart == "never":
                advice = "Undo that, use another folder, or start again with --fresh (fresh=True), which keeps a copy."
                raise StaleStudy(folder.path, changes, advice)
            if trials:
                _log.warning(
                    "Starting a new study: %s. The earlier study is kept in %s.", changes[0], folder.set_aside()
                )
        elif (folder.path / DATABASE).exists() and folder.has_trials():
            raise WorkbenchError(f"{folder.path} has a {DATABASE} but no {MANIFEST}. Use another folder.")
        folder.create(now, space)
        return Results(folder.path, space, now)

    def _update_manifest(self, **fields: object) -> None:
        manifest = self.study.manifest.model_copy(update=fields)
        self._folder.write_manifest(manifest)
        self.study = replace(self.study, manifest=manifest)
