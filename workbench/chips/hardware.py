"""What each architecture is made of: the one table of pipes, memories, kinds of core and cycles, in hardware.toml."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from workbench.errors import unknown_name

TABLE = Path(__file__).with_name("hardware.toml")


class _Row(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Pipe(_Row):
    title: str
    profiler_name: str
    signals: tuple[str, ...]


class Memory(_Row):
    positions: tuple[str, ...]
    readers: tuple[str, ...]
    writers: tuple[str, ...]


class CoreKind(_Row):
    in_group: int = Field(ge=1)
    auto_sync: bool
    pipes: tuple[str, ...]
    memories: dict[str, int | str]


class Bisheng(_Row):
    cce_arch: str | None = None
    task_type: str | None = None
    mixes_cores: bool = False
    casts_bfloat: bool = False


class Architecture(_Row):
    families: dict[str, str]
    cce_aicore: int
    bisheng: Bisheng
    cycles: str
    atomic_types: tuple[str, ...]
    features: tuple[str, ...]
    cores: dict[str, CoreKind]
    spill_bytes: int = 0
    physical_ub_bytes: int = 0


class Hardware(_Row):
    pipes: dict[str, Pipe]
    memories: dict[str, Memory]
    features: dict[str, str]
    architectures: dict[int, Architecture]
    cycles: dict[str, dict[str, tuple[float, float, float]]]

    @model_validator(mode="after")
    def _names_are_defined(self) -> Self:
        if (next(iter(self.pipes)), next(iter(self.memories))) != ("S", "UB"):
            raise ValueError("the first pipe must be S, and the first memory UB")
        for pipe in self.pipes.values():
            _require("pipe", pipe.signals, self.pipes)
        for memory in self.memories.values():
            _require("pipe", memory.readers + memory.writers, self.pipes)
        for architecture in self.architectures.values():
            _require("feature", architecture.features, self.features)
            _require("table of cycles", [architecture.cycles], self.cycles)
            _require("kind of core", ["vector"], architecture.cores)
            for core in architecture.cores.values():
                _require("pipe", core.pipes, self.pipes)
                _require("memory", core.memories, self.memories)
        return self

    @property
    def core_kinds(self) -> list[str]:
        return list(dict.fromkeys(kind for one in self.architectures.values() for kind in one.cores))

    def memory_name(self, given: str) -> str:
        """As the table spells it."""
        if (name := str(given).strip().upper()) not in self.memories:
            raise unknown_name("memory", given, self.memories)
        return name

    def arch_of(self, family: str) -> int:
        return next(arch for arch, one in self.architectures.items() if family in one.families)


def _require(what: str, used: Iterable[str], defined: Iterable[str]) -> None:
    if unknown := set(used) - set(defined):
        raise ValueError(f"there is no {what} called {min(unknown)}")


HARDWARE = Hardware.model_validate(tomllib.loads(TABLE.read_text(encoding="utf-8")))
