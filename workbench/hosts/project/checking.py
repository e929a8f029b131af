"""Building the host code and the kernel of each operator under a folder, with no inputs."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from workbench.backends.sim.check import check_launch
from workbench.chips import Chip
from workbench.errors import BackendError, WorkbenchError
from workbench.hosts.project.failures import BuildFailed, NotForChip
from workbench.hosts.project.layout import Layout, operator_folders, operators_in
from workbench.hosts.project.project import Project
from workbench.hosts.project.texts import code_of, read
from workbench.launch.findings import finding, status_of
from workbench.launch.run import Finding

_CUBE = re.compile(
    r"\b(?:Mmad\w*|Fixpipe|LoadData|REGIST_MATMUL_OBJ|Matmul(?:Impl|Type)?\s*<|TCubeTiling|Catlass)(?!\w)"
)


@dataclass(frozen=True)
class OperatorCheck:
    path: Path
    name: str
    status: Literal["ok", "compile_error", "cube", "other_chip"]
    stage: Literal["host", "kernel"] | None = None
    """Which of the two did not build."""
    message: str = ""
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Checker:
    chip: Chip
    include_dirs: Sequence[Path] = ()
    is_strict: bool = False
    constants: Mapping[str, Any] | None = None

    def check_all(self, top: Path) -> Iterator[OperatorCheck]:
        """In the order of their paths, several at a time. A folder of shared code, with no OpDef, is passed over."""
        top = top.expanduser().resolve()
        operators = [(folder, name) for folder in operator_folders(top) for name in operators_in(folder)]
        if not operators:
            Layout.find(top, self.include_dirs, self.chip, None)  # It says why this is no project.
        layouts = [Layout.find(folder, self.include_dirs, self.chip, name) for folder, name in operators]
        pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        try:
            yield from pool.map(self.check, layouts)
        finally:
            pool.shutdown(cancel_futures=True)

    def check(self, layout: Layout) -> OperatorCheck:
        result = OperatorCheck(layout.folder, layout.name, "compile_error", "host")
        try:
            project = Project(layout, self.chip)
            result = replace(result, stage="kernel")
            findings = check_launch(project.empty_launch(self.constants), self.chip, self.is_strict)
        except NotForChip as refusal:
            return replace(result, status="other_chip", stage=None, message=str(refusal))
        except BackendError:
            raise
        except WorkbenchError as error:
            findings = (
                [*error.findings] if isinstance(error, BuildFailed) else [finding("compile_error", str(error), fix="")]
            )
        if status_of(findings) == "ok":
            return replace(result, status="ok", stage=None, findings=tuple(findings))
        first = next(one for one in findings if one.severity == "error")
        if use := cube_use(layout):
            message = f"It uses the Cube unit ({use}), and does not build: {first.message}"
            return replace(result, status="cube", message=message, findings=tuple(findings))
        return replace(result, message=first.message, findings=tuple(findings))


def cube_use(layout: Layout) -> str | None:
    files = sorted(file for file in (layout.folder / "op_kernel").rglob("*") if file.is_file())
    uses = (_CUBE.search(code_of(read(file))) for file in files if not layout.is_for_another_chip(file))
    return next((use[0].rstrip("< ") for use in uses if use), None)
