"""The constants of a project's host code and kernel, by name."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.config import Value
from workbench.hosts.native import HostConstant
from workbench.source import SourceTree, find_constants, override

Side = Literal["host", "kernel", "both"]
Contents = tuple[tuple[Path, bytes], ...]
_SIDES = ("host", "kernel")
_PLACED = re.compile(r"([^:]+):((?:::)?\w.*)")


@dataclass(frozen=True)
class ProjectConstant(HostConstant):
    scope: tuple[str, ...]

    @property
    def whole_name(self) -> str:
        return "::".join(["", *self.scope, self.name])

    def is_named(self, given: str) -> bool:
        """A name may be qualified, and may follow `host:`, `kernel:` or a file's name and a colon."""
        place, name = _split(given)
        is_there = not place or (self.side in (place, "both") if place in _SIDES else _is_at(self.file, place))
        return is_there and (
            self.whole_name == name if name.startswith("::") else self.whole_name.endswith(f"::{name}")
        )


class Constants:
    """A name sets its one definition in the host, and its one in the kernel."""

    def __init__(self, operator: str, host: Contents, kernel: Contents) -> None:
        self._operator = operator
        self._files, self._host, self._kernel = dict(host + kernel), dict(host), dict(kernel)

    @cached_property
    def all(self) -> tuple[ProjectConstant, ...]:
        return tuple(one for namesakes in self._by_name.values() for one in namesakes)

    @cached_property
    def _by_name(self) -> dict[str, list[ProjectConstant]]:
        by_name: dict[str, list[ProjectConstant]] = {}
        for file, data in self._files.items():
            side: Side = "kernel" if file not in self._host else "both" if file in self._kernel else "host"
            for one in find_constants(_tree(file, data)):
                found = ProjectConstant(one.name, side, file, one.line, _plain_value(one.value), one.name, one.scope)
                by_name.setdefault(one.name, []).append(found)
        return {name: [_spelt(one, namesakes) for one in namesakes] for name, namesakes in by_name.items()}

    def find(self, given: str) -> tuple[ProjectConstant, ...]:
        """The definitions that a name sets."""
        namesakes = self._by_name.get(plain := given.rpartition(":")[2])
        if namesakes is None:
            raise unknown_name(f"constant of {self._operator}", plain, self._by_name)
        matches = tuple(one for one in namesakes if one.is_named(given))
        choices = ", ".join(dict.fromkeys(one.spelling for one in matches or namesakes))
        if not matches:
            raise WorkbenchError(f"{self._operator} has no constant {given}. Give one of: {choices}.")
        for side in _SIDES:
            if len({(one.file, one.scope) for one in matches if one.side in (side, "both")}) > 1:
                raise WorkbenchError(f"The {side} code has several constants {plain}. Give one of: {choices}.")
        return matches

    def edited(self, constants: Mapping[str, Any], with_proofs: bool = False) -> dict[Path, bytes]:
        """The files that change, with their new contents. Proofs fail the build for a value that does not fit."""
        by_file: dict[Path, dict[str, Any]] = {}
        for given, value in constants.items():
            for one in self.find(given):
                if by_file.setdefault(one.file, {}).setdefault(one.whole_name, value) != value:
                    raise WorkbenchError(f"{one.name} at {one.file.name}:{one.line} is given two values.")
        edits = {
            file: override(_tree(file, self._files[file]), own, with_proofs).files[file]
            for file, own in by_file.items()
        }
        return {file: data for file, data in edits.items() if data != self._files[file]}

    def of_kernel(self, constants: Mapping[str, Any]) -> dict[str, Any]:
        found = ((one, value) for given, value in constants.items() for one in self.find(given))
        return {one.whole_name: value for one, value in found if one.side != "host"}


def _plain_value(text: str) -> Value | None:
    """A truth value, a number, or a product of whole numbers such as 32 * 1024."""
    text = re.sub(r"static_cast<[\w:]+>|[()'\s]", "", text)
    if text in ("true", "false"):
        return text == "true"
    if number := re.fullmatch(r"(-?(?:\d*\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+))f?", text, re.IGNORECASE):
        return float(number[1])
    factors = [re.fullmatch(r"(-?(?:0x[\da-f]+|[1-9]\d*|0))[ul]*", part, re.IGNORECASE) for part in text.split("*")]
    return math.prod(int(factor[1], 0) for factor in factors if factor) if all(factors) else None


@lru_cache(maxsize=1 << 16)
def _is_at(file: Path, place: str) -> bool:
    """A library such as CATLASS has a hundred constants of one name, and each is compared with all the others."""
    return file.match(place)


def _split(given: str) -> tuple[str, str]:
    placed = _PLACED.fullmatch(given)
    return (placed[1], placed[2]) if placed else ("", given)


def _spelt(constant: ProjectConstant, namesakes: list[ProjectConstant]) -> ProjectConstant:
    """With the shortest spelling that tells it from the others. The branches of one #if count as one definition."""
    others = [one for one in namesakes if (one.file, one.scope) != (constant.file, constant.scope)]
    name, places = constant.name, (constant.file.name, "/".join(constant.file.parts[-3:]))
    spellings = [name, *[f"{constant.side}:{name}"] * (constant.side in _SIDES)]
    spellings += [f"{place}:{one}" for one in (name, constant.whole_name) for place in places]
    unique = (spelling for spelling in spellings if not any(one.is_named(spelling) for one in others))
    return replace(constant, spelling=next(unique, spellings[-1]))


def _tree(file: Path, data: bytes) -> SourceTree:
    return SourceTree(file, (), {file: data})
