"""A study on disk. Every write is atomic, so a kill or a full disk leaves the last finished trial intact."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import filelock
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.study import StudyDirection
from optuna.trial import TrialState
from pydantic import TypeAdapter
from sqlalchemy.exc import SQLAlchemyError

from workbench.errors import WorkbenchError
from workbench.formats.documents import read_json
from workbench.space.knobs import Knob
from workbench.space.space import Space
from workbench.space.validation import validated
from workbench.tuning.judging.scoring import weighed_bytes
from workbench.tuning.store.manifest import FORMAT, Manifest
from workbench.tuning.trial import Trial

MANIFEST = "study.json"
DATABASE = "study.db"
SOURCES = "sources"
LOCK = "study.lock"
PARTIAL = ".partial"
EARLIER = "earlier"

_STUDY_ID = 1
_RECORD = "workbench"
_FINALIST = "finalist "
_TRIAL = TypeAdapter(Trial)


class StudyFolder:
    """Only finished trials reach the database, each in one transaction, so none is ever left running."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._storage: optuna.storages.RDBStorage | None = None

    @property
    def exists(self) -> bool:
        return (self.path / MANIFEST).is_file()

    def create(self, manifest: Manifest, space: Space) -> None:
        """The manifest comes last: a folder without one holds no trial."""
        self.close()
        partial = self.path / (DATABASE + PARTIAL)
        for leftover in (self.path / MANIFEST, *self._database_files()):
            leftover.unlink(missing_ok=True)
        with self._database_errors("create"):
            storage = _connect(partial, skip_compatibility_check=True)
            label = "measured" if space.measured else "simulated"
            weighed = f"{(space.objective.memory or 'memory').lower()}_bytes"
            metrics = [f"latency_us ({label})", weighed][: 2 if space.objective.pareto else 1]
            storage.create_new_study([StudyDirection.MINIMIZE] * len(metrics), f"{space.name} ({label})")
            storage.set_study_system_attr(_STUDY_ID, "study:metric_names", metrics)
            _disconnect(storage)
            partial.replace(self.path / DATABASE)
            self._storage = _connect(self.path / DATABASE, skip_table_creation=True, skip_compatibility_check=True)
        self.write_manifest(manifest)

    def read_manifest(self) -> Manifest:
        file = self.path / MANIFEST
        if not self.exists:
            raise WorkbenchError(f"{self.path} is not a study: it has no {MANIFEST}. `workbench tune` makes one.")
        try:
            document = read_json(file)
            if isinstance(document, dict) and document.get("format") != FORMAT:
                raise WorkbenchError(f"it has format {document.get('format')}, and this workbench reads {FORMAT}.")
            return validated(Manifest, document)
        except ValueError as error:
            raise WorkbenchError(f"Cannot read {file}: {error}") from None

    def write_manifest(self, manifest: Manifest) -> None:
        write_atomically(self.path / MANIFEST, json.dumps(manifest.model_dump(), indent=1, ensure_ascii=False))

    def read(self) -> tuple[list[Trial], dict[str, Any]]:
        """The trials and the notes. Plain SQL reads them, whichever Optuna wrote the file."""
        # Notes first: a coordinator may be writing, and every finalist must be among the trials.
        notes = self._select("SELECT key, value_json FROM study_user_attributes")
        records = self._select(f"SELECT trial_id, value_json FROM trial_user_attributes WHERE key = '{_RECORD}'")
        finalists = {key: notes.pop(key) for key in list(notes) if key.startswith(_FINALIST)}
        latest = (finalists.get(f"{_FINALIST}{number}", records[key]) for number, key in enumerate(sorted(records)))
        with self._database_errors("read"):
            return [load(record) for record in latest], notes

    def has_trials(self) -> bool:
        """Also true of a database that some other program filled."""
        return bool(self._select("SELECT trial_id, '0' FROM trials LIMIT 1"))

    def add(self, trial: Trial, space: Space) -> None:
        values = [trial.latency_us or 0.0, weighed_bytes(space, trial)][: 2 if space.objective.pareto else 1]
        # In Optuna's own views a trial that cannot win must not look like the best.
        state = TrialState.PRUNED if trial.status in ("ok", "pruned") else TrialState.FAIL
        stored = optuna.trial.create_trial(
            state=TrialState.COMPLETE if trial.can_win else state,
            values=values if trial.can_win else None,
            params=dict(trial.knobs),
            distributions={name: _distribution(space.knobs[name]) for name in trial.knobs},
            user_attrs={"status": trial.status, "ub_bytes": trial.ub_bytes, _RECORD: dump(trial)},
        )
        stored.datetime_start = datetime.now() - timedelta(seconds=trial.duration_s)
        with self._writing() as storage:
            storage.create_new_trial(_STUDY_ID, stored)

    def amend(self, trial: Trial) -> None:
        """Optuna's trials are final, so what confirmation adds to one is kept beside it."""
        self.note(f"{_FINALIST}{trial.number}", dump(trial))

    def note(self, key: str, value: object) -> None:
        with self._writing() as storage:
            storage.set_study_user_attr(_STUDY_ID, key, value)

    def set_aside(self) -> Path:
        """Move the study into `earlier/N` inside its folder, leaving room for a new one."""
        self.close()
        earlier = self.path / EARLIER
        kept = earlier / str(max((int(old.name) for old in earlier.glob("*") if old.name.isdigit()), default=0) + 1)
        kept.mkdir(parents=True)
        write_atomically(kept / MANIFEST, (self.path / MANIFEST).read_text(encoding="utf-8"))
        for entry in (*self._database_files(), *self.path.glob(SOURCES)):
            entry.rename(kept / entry.name)
        (self.path / MANIFEST).unlink()
        return kept

    def bring_back(self, kept: Path) -> None:
        """Put a study that was set aside in the place of this one, which is set aside in its turn."""
        manifest = StudyFolder(kept).read_manifest()
        with ExitStack() as locks:
            for folder in (self, StudyFolder(kept)):
                locks.callback(folder.locked().release)
            if self.exists:
                self.set_aside()
            # Copied, so that a kill leaves it whole where it was.
            shutil.copytree(kept, self.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(MANIFEST, LOCK))
            self.write_manifest(manifest)
            shutil.rmtree(kept)

    def earlier(self) -> list[Path]:
        """The studies that were set aside, the latest first."""
        kept = (file.parent for file in self.path.glob(f"{EARLIER}/*/{MANIFEST}") if file.parent.name.isdigit())
        return sorted(kept, key=lambda folder: -int(folder.name))

    def locked(self) -> filelock.BaseFileLock:
        """Taken, for as long as the study is written."""
        lock = filelock.FileLock(self.path / LOCK, timeout=0, thread_local=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise WorkbenchError(
                f"Another search is already running in {self.path}. Stop it, or use another folder."
            ) from None
        return lock

    def close(self) -> None:
        if self._storage is not None:
            _disconnect(self._storage)
            self._storage = None

    def _database_files(self) -> list[Path]:
        names = [DATABASE + partial + journal for partial in ("", PARTIAL) for journal in ("", "-journal")]
        return [self.path / name for name in names if (self.path / name).exists()]

    def _select(self, query: str) -> dict[Any, Any]:
        if not (self.path / DATABASE).is_file():
            raise WorkbenchError(f"The study {self.path} has lost its {DATABASE}.")
        with self._database_errors("read"), closing(sqlite3.connect(self.path / DATABASE, timeout=30)) as connection:
            return {key: json.loads(text) for key, text in connection.execute(query).fetchall()}

    @contextmanager
    def _writing(self) -> Iterator[optuna.storages.RDBStorage]:
        with self._database_errors("write"):
            self._storage = self._storage or _connect(self.path / DATABASE, skip_table_creation=True)
            yield self._storage

    @contextmanager
    def _database_errors(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (
            sqlite3.Error,
            SQLAlchemyError,
            optuna.exceptions.StorageInternalError,
            RuntimeError,
            ValueError,
        ) as error:
            cause: BaseException = error
            while cause.__cause__:
                cause = cause.__cause__
            advice = " Finished trials are safe; make room and run the same command." if verb == "write" else ""
            raise WorkbenchError(f"Cannot {verb} {self.path / DATABASE}: {cause}.{advice}") from error


def write_atomically(path: Path, text: str) -> None:
    partial = path.with_name(path.name + PARTIAL)
    try:
        with partial.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
            file.write(text if text.endswith("\n") else text + "\n")
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise WorkbenchError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def _connect(file: Path, **skips: Any) -> optuna.storages.RDBStorage:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    # The path goes round the URL, in which `?` and `%` would be syntax.
    engine = {"creator": lambda: sqlite3.connect(file, timeout=30, check_same_thread=False)}
    return optuna.storages.RDBStorage(f"sqlite:///{DATABASE}", engine, **skips)


def _disconnect(storage: optuna.storages.RDBStorage) -> None:
    storage.remove_session()
    storage.engine.dispose()


def dump(trial: Trial) -> Any:
    return _TRIAL.dump_python(trial, mode="json", exclude_defaults=True)


def load(record: Any) -> Trial:
    return _TRIAL.validate_python(record)


def _distribution(knob: Knob) -> BaseDistribution:
    numbers = [value for value in knob.values if type(value) is int]
    if len(numbers) == len(knob.values) > 32:
        return IntDistribution(min(numbers), max(numbers))
    return CategoricalDistribution(knob.values)
