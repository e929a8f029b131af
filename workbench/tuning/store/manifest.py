"""`study.json`: everything that a study's results depend on."""

import json
import os
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from workbench import chips
from workbench.chips import Chip
from workbench.space.file import SpaceFile, read_space_file
from workbench.space.space import Space
from workbench.tuning.store.sources import Sources

FORMAT = 1


class Sweep(BaseModel):
    """One start or resumption."""

    started: str
    first_trial: int
    seed: int
    jobs: int
    sampler: str


class Manifest(BaseModel):
    format: int = FORMAT
    space_path: str
    space_path_from_study: str
    space: dict[str, Any]
    """The space file as it was searched: narrowed, and with every range spelt out for the chip."""
    chip: dict[str, Any]
    backend: str
    measured: bool
    versions: dict[str, str]
    """Of what builds and times the kernels."""
    libraries: dict[str, str] = {}
    chip_file: str | None = None
    as_written: dict[str, dict[str, Any]] = {}
    """What the space's file and the chip's file said, before any narrowing."""
    sources: Sources = Sources()
    sweeps: list[Sweep] = []

    @classmethod
    def of(cls, space: Space, versions: Mapping[str, str], folder: Path) -> "Manifest":
        return cls(
            space_path=str(space.path),
            space_path_from_study=os.path.relpath(space.path, folder),
            space=json.loads(json.dumps(_as_searched(space), default=str)),
            chip=space.chip.model_dump(mode="json"),
            backend=space.backend,
            measured=space.measured,
            versions=dict(versions),
            libraries={name: metadata.version(name) for name in ("numpy", "optuna", "scipy")},
            chip_file=str(space.chip_file) if space.chip_file else None,
            as_written=_as_written(space.path, space.chip_file),
        )

    def to_space(self, folder: Path) -> Space:
        """The space, at whichever place its file is now: beside a study that moved with it, or where it was."""
        moved = (folder / self.space_path_from_study).resolve()
        path = moved if moved.is_file() else Path(self.space_path)
        return Space.of(path, SpaceFile.model_validate(self.space), self._chip(), self.backend)

    def _chip(self) -> Chip:
        """A figure that profiles have gained since comes from today's default, so that an old study still opens."""
        figures = chips.chip(chips.DEFAULT_CHIP).model_dump() | self.chip
        return Chip.model_validate({name: figures[name] for name in Chip.model_fields})

    def edits(self, space_path: Path) -> list[str]:
        """What has changed since in the files of the space and the chip profile, where they are still there."""
        now = _as_written(space_path, Path(self.chip_file) if self.chip_file else None)
        return [
            edit
            for owner in self.as_written
            if owner in now
            for edit in _differences(owner, self.as_written[owner], now[owner])
        ]

    def changes(self, now: "Manifest") -> list[str]:
        """What differs in `now` that would make this study's results stale."""
        if self.chip["name"] != now.chip["name"]:
            return [f"the chip was {self.chip['name']} and is now {now.chip['name']}"]
        if self.backend != now.backend:
            return [f"the backend was {self.backend} and is now {now.backend}"]
        return [
            *_differences("the chip profile's", self.chip, now.chip),
            *_differences("the space's", _comparable(self.space), _comparable(now.space)),
            *_differences("the version of", self.versions, now.versions),
            *self.sources.changes(Path(now.space_path).parent),
        ]


def _as_searched(space: Space) -> dict[str, Any]:
    knobs = {
        name: {
            "values": {str(value): knob.codes[value] for value in knob.values} if knob.codes else list(knob.values),
            "default": knob.default,
            "constant": list(knob.constants) if len(knob.constants) > 1 else knob.constant,
            "when": knob.when.text if knob.when else None,
            **({"platform": knob.platform} if knob.platform else {}),
        }
        for name, knob in space.knobs.items()
    }
    workloads = [{"name": one.name, "role": one.role, "weight": one.weight, **one} for one in space.workloads]
    resolved = {"chip": space.chip.name, "objective": space.objective.model_dump()}
    return space.file.model_dump() | resolved | {"knobs": knobs, "workloads": workloads}


def _as_written(space_path: Path, chip_file: Path | None) -> dict[str, dict[str, Any]]:
    written: dict[str, dict[str, Any]] = {}
    if space_path.is_file():
        file = read_space_file(space_path)
        tables = json.loads(json.dumps(file.model_dump(exclude_defaults=True), default=str))
        written["the space's"] = _comparable({"knobs": {}, **tables}) | {
            "chip": file.chip,
            "parameters": tables.get("parameters", {}),
        }
    if chip_file and chip_file.is_file():
        written["the chip profile's"] = chips.chip(chip_file).parameters()
    return written


def _comparable(space: Mapping[str, Any]) -> dict[str, Any]:
    """Only what bears on results, with workloads by name. Keys that a later release adds get their defaults."""
    bearing = {"operator", "l2", "timeout_s", "waive", "files", "constraints", "objective"}
    where_set = {"reference", "include", "tolerance", "accept", "inherit_faults"}
    workloads = {workload["name"]: workload for workload in space["workloads"]}
    file = SpaceFile.model_validate(space)
    return (
        file.model_dump(include=bearing)
        | file.model_dump(include=where_set, exclude_defaults=True)
        | {
            "knobs": space["knobs"],
            "workloads": workloads,
        }
    )


def _differences(owner: str, before: Mapping[str, Any], after: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key in {**before, **after}:
        name = f"{owner} {prefix}{key}"
        if key not in before or key not in after:
            yield f"{name} was {'added' if key in after else 'removed'}"
        elif isinstance(before[key], dict) and isinstance(after[key], dict):
            yield from _differences(owner, before[key], after[key], f"{prefix}{key}.")
        elif (old := json.dumps(before[key])) != (new := json.dumps(after[key])):
            yield f"{name} was {old} and is now {new}" if len(old + new) < 200 else f"{name} changed"
