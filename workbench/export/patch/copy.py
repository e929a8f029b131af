"""Running the patched source itself: a copy of the space's files, with none of the config's overrides."""

import contextlib
import copy
import tempfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

from workbench.errors import BackendError, WorkbenchError
from workbench.export.builds import keys_of
from workbench.export.patch.edits import Edits, Setting
from workbench.export.verifier import NotVerified, Plan, Verifier, result_of
from workbench.hosts.config import Config
from workbench.hosts.imports import imports_undone
from workbench.hosts.operator import python_files
from workbench.hosts.workload import Workload
from workbench.launch.batch import sharing_steps
from workbench.launch.plan import Launch
from workbench.launch.program import Program
from workbench.launch.run import Run
from workbench.source import SourceTree
from workbench.space.space import Space
from workbench.tuning.trial import Result, Trial
from workbench.tuning.workers.project import Shipment, under


def run_patched(verifier: Verifier, trial: Trial, workloads: Sequence[Workload], edits: Edits) -> dict[str, Result]:
    """The results by workload. Raises `NotVerified` at the first that fails."""
    space, checks, results = verifier.space, verifier.passed(trial, workloads), {}
    with tempfile.TemporaryDirectory(prefix="patched-") as folder, imports_undone(root := Path(folder).resolve()):
        if space.file.is_python:
            kernels = {kernel.path: kernel for check in checks.values() for kernel in check.plan.kernels}
            _copy(space, python_files(space.operator), [one.sources for one in kernels.values()], edits, root)
            patched, knobs = _python_space(space, edits, root), trial.knobs
        else:
            _copy(space, space.data_files, [], edits, root)
            patched, knobs = _native_space(space, root), {}
        tasks = [partial(_check, patched, patched.grid.config(knobs), trial, one) for one in workloads]
        done = sharing_steps(tasks) if space.measured else (task() for task in tasks)
        for workload, (result, plan) in zip(workloads, done, strict=True):
            results[workload.name] = result
            if result.status != "ok":
                reason = result.reason.replace(str(root), "")
                raise NotVerified(f"A patched copy of the source is {result.status} on {workload.name}. {reason}")
            got, wanted = _spelt(plan), _spelt(checks[workload.name].plan)
            if got != wanted:
                raise NotVerified(f"On {workload.name} a patched copy of the source launches {got}, and not {wanted}.")
    return results


def _check(patched: Space, config: Config, trial: Trial, workload: Workload) -> tuple[Result, Plan]:
    launches: list[Launch] = []
    try:
        run = patched.evaluate(workload, config, on_plan=launches.extend, advice=False, values=True)
    except BackendError:
        raise
    except WorkbenchError as error:
        run = patched.failed_run("crash", str(error))
    return result_of(run, trial), Plan.of(launches, patched.chip) if run.status == "ok" else Plan()


def _spelt(plan: Plan) -> str:
    return f"the keys {keys_of(plan.builds)} on {list(plan.blocks)} blocks"


def _native_space(space: Space, root: Path) -> Space:
    """It has no knobs: its source is the config."""
    places: dict[str, object] = {"operator": str(under(root, space.operator_file))}
    for key, names in (("include", space.file.include), ("sources", space.file.sources)):
        places[key] = [str(under(root, Path(one))) if Path(one).is_absolute() else one for one in names]
    file = space.file.model_copy(update={"knobs": {}, "constraints": [], **places})
    return Space.of(under(root, space.path), file, space.chip, space.backend).against(space)


def _python_space(space: Space, edits: Edits, root: Path) -> Space:
    same: dict[str, Any] = {one.name: getattr(space, one.name) for one in fields(Space)}
    same["path"] = under(root, space.path)
    return _Patched(**same, root=root, written=edits.written).against(space)


@dataclass(frozen=True, eq=False)
class _Patched(Space):
    """An operator in Python still passes its overrides, and may name its kernels by where the originals are."""

    root: Path = Path()
    written: Collection[Setting] = ()

    def launch(self, launches: Sequence[Launch], **options: Any) -> Run:
        plain = [copy.copy(launch) for launch in launches]
        for launch in plain:
            object.__setattr__(launch, "kernel", self._plain(launch.kernel))
        return super().launch(plain, **options)

    def _plain(self, kernel: Program) -> Program:
        plain = copy.copy(kernel)
        plain.path, plain.include_dirs = self._inside(kernel.path), tuple(map(self._inside, kernel.include_dirs))
        own = {(one.kind, one.name) for one in self.written if self._inside(one.kernel) == plain.path}
        plain.constants = {name: value for name, value in kernel.constants.items() if ("constants", name) not in own}
        plain.defines = {name: value for name, value in kernel.defines.items() if ("defines", name) not in own}
        return plain

    def _inside(self, path: Path) -> Path:
        return path if path.is_relative_to(self.root) else under(self.root, path)


def _copy(space: Space, host_files: Iterable[Path], trees: Sequence[SourceTree], edits: Edits, root: Path) -> None:
    """What is built or imported is copied. Everything round it is linked, as an operator may read any file."""
    paths = {*host_files, *edits.files, *(path for tree in trees for path in tree.files)}
    files = {path: edits.files.get(path.resolve()) or path.read_bytes() for path in paths}
    folders = (space.path.parent, *(folder for tree in trees for folder in tree.include_dirs))
    Shipment.holding(files, folders).unpack(root)
    for folder in {*folders, *(above for path in (*files, *folders) for above in path.parents)}:
        with contextlib.suppress(PermissionError):
            for entry in folder.iterdir():
                if entry != root and entry.name != "__pycache__" and not under(root, entry).exists():
                    under(root, entry).symlink_to(entry)
