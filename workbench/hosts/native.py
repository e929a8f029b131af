"""A host that is the user's own C++: an operator project, or a direct-launch program."""

import re
from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from workbench.errors import unknown_name
from workbench.hosts.config import Config, Value
from workbench.hosts.operator import Infeasible, Operator
from workbench.hosts.precision import ByType, Rule
from workbench.hosts.workload import Workload
from workbench.launch.findings import KINDS
from workbench.launch.run import Status

UNTOUCHED = Config({}, {}, {})
"""The config that leaves the source as it is."""
_HOST_FIXES = {
    "crash": "It is host code, and not a kernel. Check what it assumes about shapes, optional inputs and knobs.",
    "timeout": "It is host code, and not a kernel. Look for a loop that these shapes or knobs never end.",
}


@dataclass(frozen=True)
class HostConstant:
    name: str
    side: Literal["host", "kernel", "both"]
    file: Path
    line: int
    value: Value | None
    """None where it is not a plain value, or is worked out from other constants."""
    spelling: str
    """What a knob's `constant` says to set this definition and no other."""

    def is_named(self, given: str) -> bool:
        side, name = re.fullmatch(r"(?:(host|kernel):(?!:))?(.*)", given).groups()  # type: ignore[union-attr]
        return f"::{self.name}".endswith(f"::{name}") and self.side in (side or self.side, "both")


class HostFailed(Infeasible):
    """The host's own code did not compile, crashed or hung, with this config."""

    def __init__(self, message: str, status: Status = "crash") -> None:
        super().__init__(message)
        self.status = status

    @property
    def fix(self) -> str:
        """The usual advice for these kinds is about kernels: neither `--debug` nor `timeout_s` reaches a tiling."""
        return _HOST_FIXES.get(self.status, KINDS[self.status].fix)


class NativeHost(Operator):
    """Its source as it stands is the default config, and the right answer where the user gives no other."""

    @property
    @abstractmethod
    def identity(self) -> Hashable:
        """Equal for two hosts that give the same inputs and outputs, as long as their files do not change."""

    @property
    @abstractmethod
    def files(self) -> Sequence[Path]:
        """Every file that its results rest on."""

    @abstractmethod
    def constants(self) -> Sequence[HostConstant]:
        """Those that a knob could set. A knob names one plainly, or as `host:NAME` or `kernel:NAME`."""

    @abstractmethod
    def edited(self, config: Config) -> Mapping[Path, bytes]:
        """The files that must change, with their new contents, for the untouched source to run as this config."""

    def value_in_source(self, name: str) -> Value | None:
        """None unless it has one plain value. Raises for a name that the source does not define."""
        constants = self.constants()
        if not (values := {one.value for one in constants if one.is_named(name)}):
            raise unknown_name("constant", name, sorted({one.name for one in constants}))
        return values.pop() if len(values) == 1 else None

    def changed_constants(self, config: Config) -> dict[str, Value]:
        """Without those that the source has already, so that the default config is the untouched source."""
        return {name: value for name, value in config.constants.items() if value != self.value_in_source(name)}

    def tiling(self, inputs: dict[str, Any], config: Config) -> object:
        """What the host alone makes of a config, to compare with another's. None where only a run can tell."""
        return None

    def further_workloads(self, workloads: Sequence[Workload]) -> list[Workload]:
        """Like these, but reaching the types and tiling keys that none of them does."""
        return []

    def reference(self, inputs: dict[str, Any]) -> Any:
        """As `Operator.reference`, but None, for one output or for all, stands for what the untouched source gives."""
        return None

    def precision(self, inputs: dict[str, Any]) -> Rule:
        return ByType()
