"""A host that is the user's own C++: an operator project, or a direct-launch program."""

from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.hosts.config import Config, Value
from workbench.hosts.operator import Infeasible, Operator
from workbench.hosts.precision import ByType, Rule
from workbench.hosts.workload import Workload
from workbench.launch.run import Status

UNTOUCHED = Config({}, {}, {})
"""The config that leaves the source as it is."""


class HostFailed(Infeasible):
    """The host's own code did not compile, crashed or hung, with this config."""

    def __init__(self, message: str, status: Status = "crash") -> None:
        super().__init__(message)
        self.status = status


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
    def value_in_source(self, constant: str) -> Value | None:
        """None where it is not a plain value. Raises for a name that the source does not define."""

    @abstractmethod
    def edited(self, config: Config) -> Mapping[Path, bytes]:
        """The files that must change, with their new contents, for the untouched source to run as this config."""

    def further_workloads(self, workloads: Sequence[Workload]) -> list[Workload]:
        """Like these, but reaching the types and tiling keys that none of them does."""
        return []

    def reference(self, inputs: dict[str, Any]) -> Any:
        """As `Operator.reference`, but None, for one output or for all, stands for what the untouched source gives."""
        return None

    def precision(self, inputs: dict[str, Any]) -> Rule:
        return ByType()
