"""The ways in which a project can fail to open."""

from collections.abc import Sequence

from workbench.errors import WorkbenchError
from workbench.launch.run import Finding


class NotForChip(WorkbenchError):
    """The operator's OpDef does not list the chip."""


class BuildFailed(WorkbenchError):
    """The project, as it is on disk, does not build. The message is that of the first finding."""

    def __init__(self, message: str, findings: Sequence[Finding] = ()) -> None:
        super().__init__(message)
        self.findings = tuple(findings)
