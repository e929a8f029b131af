"""What the panels show. It is read from the study's folder and the user's files, and again when they change."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workbench import chips
from workbench.chips import Chip
from workbench.errors import WorkbenchError
from workbench.hosts.operator import python_files
from workbench.space.accepted import accepted_file
from workbench.space.space import Space
from workbench.sweep.search import Progress, Search, default_folder, running_searches
from workbench.sweep.study import Study
from workbench.tuning.store.folder import DATABASE, MANIFEST, StudyFolder
from workbench.tuning.trial import Trial

REDRAW_S = 1.0
Stamp = tuple[int, int, int] | None


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


@dataclass(frozen=True)
class Origin:
    """Where a space is loaded from."""

    path: Path
    chip: str | Path | Chip | None = None
    backend: str = "sim"

    @classmethod
    def of(cls, space: Space) -> "Origin":
        return cls(space.path, space.chip_file or space.chip, space.backend)

    def load(self) -> Space:
        return Space.load(self.path, self.chip, self.backend)


def last_searched(space: Space) -> tuple[Origin, Space]:
    """The space on the chip and backend of its latest study under `studies/`, as far as this machine has them."""
    home = default_folder(space).parent
    files = (file for file in home.glob(f"*/{DATABASE}") if file.parent.name.startswith(f"{space.name}-"))
    for file in sorted(files, key=lambda file: file.stat().st_mtime_ns, reverse=True):
        if file.parent == default_folder(space):
            break
        with suppress(WorkbenchError, OSError):
            manifest = StudyFolder(file.parent).read_manifest()
            origin = Origin(space.path, manifest.chip_file or chips.chip(manifest.chip["name"]), manifest.backend)
            if Path(manifest.space_path) == space.path and default_folder(loaded := origin.load()) == file.parent:
                return origin, loaded
    return Origin(space.path), space


class State:
    """Any thread may call `look`, which brings it up to date."""

    def __init__(self, origin: Origin, space: Space, folder: Path) -> None:
        self.on_change: Callable[[], object] = lambda: None
        self._lock = threading.RLock()
        self.edition = 0
        """It grows with every edit to a file that the space or the study rests on."""
        self.open(origin, space, folder)

    def open(self, origin: Origin, space: Space, folder: Path) -> None:
        with self._lock:
            self.origin, self.folder = origin, folder.expanduser().resolve()
            self.space = space
            """Not narrowed. While its files do not load, it is the last that did, and `problem` says why."""
            self.problem = ""
            self.study: Study | None = None
            self.study_problem = ""
            """Why the study does not open, or no longer matches the files."""
            self.search: Search | None = None
            """The one that is writing the study, or that last wrote it, if that was in this process."""
            self.searching = False
            self.progress: Progress | None = None
            self._followed_at = -REDRAW_S
            self.picked: int | None = None
            """The number of the trial that the user opened. With None, it is the best."""
            self._stamps: dict[Path, Stamp] = {}
            self._study_stamps: list[Stamp] | None = None
            self._checked: object = None
            self._watch_space()
            self.reread()

    def look(self) -> None:
        with self._lock:
            before = self._shown
            self._follow_study()
            if any(stamp(path) != known for path, known in self._stamps.copy().items()):
                self.reload()
            self._check_study()
            has_changed = before != self._shown
        if has_changed:
            self.on_change()

    def reread(self) -> None:
        """After this process has changed the study's folder."""
        with self._lock:
            self.edition += 1
            self.look()
        self.on_change()

    def reload(self) -> None:
        with self._lock:
            self._stamps = {path: stamp(path) for path in self._stamps.copy()}
            try:
                self.space, self.problem = self.origin.load(), ""
            except (WorkbenchError, OSError) as error:
                self.problem = str(error)
            self._watch_space()
            self.edition += 1

    def watch(self, paths: Iterable[Path]) -> None:
        """Some files, such as a variant's kernel, are known only once something has run."""
        for path in paths:
            if path not in self._stamps:
                self._stamps[path] = stamp(path)

    def follow(self, search: Search) -> None:
        with self._lock:
            self.search, self.searching, self._followed_at = search, True, -REDRAW_S
            self.reread()

    def pick(self, number: int | None) -> None:
        self.picked = number
        self.on_change()

    @property
    def selected(self) -> tuple[Study, Trial] | None:
        study = self.study
        if study is None or not study.trials:
            return None
        picked = (trial for trial in study.default_and_trials if trial.number == self.picked)
        return study, next(picked, None) or study.best or study.trials[0]

    @property
    def card_in_use(self) -> bool:
        """Another run now would disturb what a search measures."""
        return self.space.measured and any(search.space.measured for search in running_searches().values())

    @property
    def _shown(self) -> object:
        return self.edition, self.study, self.study_problem, self.searching, self.progress, self.card_in_use

    def _follow_study(self) -> None:
        before, running = self.study, running_searches().get(self.folder)
        if running and running is self.search and time.monotonic() < self._followed_at + REDRAW_S:
            return
        stamps = [stamp(self.folder / name) for name in (MANIFEST, DATABASE)]
        search = running or (self.search if self.searching else None)
        if search is not None:
            self.search, self.study, self.progress = search, search.study, search.progress
            self._followed_at = time.monotonic()
        elif stamps != self._study_stamps:
            self.search, self.study, self.progress, self.study_problem = None, None, None, ""
            try:
                self.study = Study.open(self.folder) if stamps[0] else None
            except (WorkbenchError, OSError) as error:
                self.study_problem = str(error)
        self.searching, self._study_stamps = running is not None, stamps
        if before and self.study is not before and _birth(self.study) != _birth(before):
            self.picked = None

    def _check_study(self) -> None:
        study = self.study
        if study is None or self._checked == (self.edition, study.manifest):
            return
        self._checked = (self.edition, study.manifest)
        self.watch(study.space.path.parent / name for name in study.manifest.sources.files)
        if study.space.path != self.space.path:  # Spaces of the same name share a folder.
            self.study_problem = f"These trials are of another space, {study.space.path}."
            return
        try:
            edits = study.edits()
        except (WorkbenchError, OSError) as error:
            edits = [str(error)]
        self.study_problem = "\n".join(["These trials ran before an edit:", *edits[:8]]) if edits else ""

    def _watch_space(self) -> None:
        space = self.space
        self.watch(filter(None, (space.path, accepted_file(space.path), space.chip_file)))
        with suppress(WorkbenchError, OSError):  # `problem` says why.
            self.watch([*python_files(space.operator), *space.data_files])


def _birth(study: Study | None) -> object:
    return study and study.manifest.sweeps[:1]
