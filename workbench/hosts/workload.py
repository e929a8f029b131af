"""The inputs that judge a config."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from workbench.errors import unknown_name

Role = Literal["search", "confirm", "holdout"]


class MissingParameter(KeyError):
    """An operator asked a workload for a parameter that it lacks."""

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True, eq=False)
class Workload(Mapping[str, Any]):
    """A mapping of the parameters from which an operator makes its inputs."""

    name: str
    parameters: Mapping[str, Any]
    role: Role = "search"
    """`search` is scored in every trial. Only the default and the winner run `confirm` and `holdout`."""
    weight: float = 1.0

    def __getitem__(self, key: str) -> Any:
        if key not in self.parameters:
            raise MissingParameter(f"In the workload {self.name!r}: {unknown_name('parameter', key, self.parameters)}")
        return self.parameters[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.parameters)

    def __len__(self) -> int:
        return len(self.parameters)
