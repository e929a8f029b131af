"""`study.json`: everything that a study's results depend on."""

import json
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from workbench import bundled, chips
from workbench.chips import Chip
from workbench.formats.documents import read_toml
from workbench.hosts.config import Value
from workbench.hosts.project.matmul_tilings import asks_tiler
from workbench.space.file import NATIVE_KEYS, SpaceFile, read_space_file
from workbench.space.space import Space
from workbench.tuning.store.sources import Sources

FORMAT = 1
_SPACE, _CHIP, _CHIP_FILE = "the space's", "the chip profile's", "the chip file's"


class Sweep(BaseModel):
    """One start or resumption."""

    started: str
    first_trial: int
    seed: int
    jobs: int
    sampler: str
    trials: int | None = None
    time_s: float | None = None
    """The budget. The first release did not record it."""


class Manifest(BaseModel):
    format: int = FORMAT
    space_path: str
    space_path_from_study: str
    is_bundled: bool | None = None
    """The space came with the workbench. The first release did not record this."""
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
    left_out: dict[str, tuple[Value, Value]] = {}
    """By knob, a default that narrowing left out, and what that value sets the knob's constant to."""
    uses_our_tiler: bool = False
    """The default's Matmul tiling is then ours, and not CANN's."""
    sources: Sources = Sources()
    sweeps: list[Sweep] = []

    @classmethod
    def of(cls, space: Space, versions: Mapping[str, str], folder: Path) -> "Manifest":
        return cls(
            space_path=str(space.path),
            space_path_from_study=os.path.relpath(space.path, folder),
            is_bundled=bundled.holds(space.path),
            space=json.loads(json.dumps(_as_searched(space), default=str)),
            chip=space.chip.model_dump(mode="json"),
            backend=space.backend,
            measured=space.measured,
            versions=dict(versions),
            libraries={name: metadata.version(name) for name in ("numpy", "optuna", "scipy")},
            chip_file=str(space.chip_file) if space.chip_file else None,
            as_written=_as_written(space.path, space.chip_file),
            left_out={
                name: (knob.left_out, knob.codes.get(knob.left_out, knob.left_out))
                for name, knob in space.knobs.items()
                if knob.left_out is not None
            },
            uses_our_tiler=asks_tiler(space.data_files),
        )

    def to_space(self, folder: Path) -> Space:
        """The space, wherever its file is now: beside a study that moved with it, where it was, or in this release."""
        was = Path(self.space_path)
        places = [(folder / self.space_path_from_study).resolve(), was]
        looks_bundled = was.parent.name == "search_spaces" and self.space["operator"].startswith("../kernels/")
        if looks_bundled if self.is_bundled is None else self.is_bundled:
            places.append(bundled.folder("search_spaces") / was.name)
        path = next((place for place in places if place.is_file()), was)
        return self.with_real_defaults(Space.of(path, SpaceFile.model_validate(self.space), self._chip(), self.backend))

    def with_real_defaults(self, space: Space) -> Space:
        knobs = dict(space.knobs)
        for name, (value, code) in self.left_out.items():
            codes = knobs[name].codes
            knobs[name] = replace(knobs[name], left_out=value, codes=codes and {**codes, value: code})
        return replace(space, grid=replace(space.grid, knobs=knobs))

    def before_narrowing(self, searched: Space) -> Space | None:
        """The space as its file was then. None if that was not recorded."""
        if _SPACE not in self.as_written:
            return None
        return Space.of(searched.path, self._file_as_written(), searched.chip, self.backend)

    def _file_as_written(self) -> SpaceFile:
        before = self.as_written[_SPACE]
        return SpaceFile.model_validate(before | {"workloads": list(before["workloads"].values())})

    def _chip(self) -> Chip:
        """A figure that profiles have gained since comes from today's nearest chip, so that an old study opens."""
        nearest = max(
            map(chips.chip, (chips.DEFAULT_CHIP, *chips.names())),
            key=lambda chip: (chip.family == self.chip["family"], list(chip.soc_names) == self.chip.get("soc_names")),
        )
        figures = nearest.model_dump() | self.chip
        return Chip.model_validate({name: figures[name] for name in Chip.model_fields})

    def space_edits(self, space_path: Path, ignored: Collection[str] = ()) -> list[str]:
        """What has changed since in the space's file, if it is still there."""
        if _SPACE not in self.as_written or not space_path.is_file():
            return []
        # Read again as a space, it is spelt as this release spells one.
        before, now = (
            {key: value for key, value in _space_as_written(file).items() if key not in ignored}
            for file in (self._file_as_written(), read_space_file(space_path))
        )
        return list(_differences(_SPACE, before, now))

    def chip_edits(self) -> list[str]:
        """What has changed in the user's chip file. What it takes from a bundled profile may change with a release."""
        if _CHIP not in self.as_written or not self.chip_file or not Path(self.chip_file).is_file():
            return []
        written, chip = read_toml(Path(self.chip_file)), chips.chip(self.chip_file)
        if self.as_written.get(_CHIP_FILE) == written:
            return []
        before, now = self.as_written[_CHIP], chip.parameters()
        own = before.keys() & now.keys()
        if _CHIP_FILE not in self.as_written and list(chip.soc_names) == self.chip["soc_names"]:
            # The first release kept only the figures. Those that the user gave as bare numbers have no source.
            tables = (table for key, table in written.items() if key.lower() == "parameters")
            unsourced = {name for name, origin in self.chip["origins"].items() if not origin["source"]}
            own &= {name.lower() for table in tables for name in table} | unsourced
        before, now = ({name: figures[name] for name in sorted(own)} for figures in (before, now))
        return list(_differences(_CHIP, before, now))

    def changes(self, now: "Manifest") -> list[str]:
        """What differs in `now` that would make this study's results stale."""
        if self.chip["name"] != now.chip["name"]:
            return [f"the chip was {self.chip['name']} and is now {now.chip['name']}"]
        if self.backend != now.backend:
            return [f"the backend was {self.backend} and is now {now.backend}"]
        figures, figures_now = ({**chip, "origins": None} for chip in (self.chip, now.chip))
        of_chip = list(_differences(_CHIP, figures, figures_now))
        if not of_chip and self.chip["origins"] != now.chip["origins"]:
            of_chip = ["the chip profile gives other sources for its figures"]
        return [
            *of_chip,
            *_differences(_SPACE, _comparable(self.space), _comparable(now.space)),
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
        written[_SPACE] = _space_as_written(read_space_file(space_path))
    if chip_file and chip_file.is_file():
        written |= {_CHIP: chips.chip(chip_file).parameters(), _CHIP_FILE: read_toml(chip_file)}
    return written


def _space_as_written(file: SpaceFile) -> dict[str, Any]:
    tables = json.loads(json.dumps(file.model_dump(exclude_defaults=True), default=str))
    return _comparable({"knobs": {}, **tables}) | {"chip": file.chip, "parameters": tables.get("parameters", {})}


def _comparable(space: Mapping[str, Any]) -> dict[str, Any]:
    """Only what bears on results, with workloads by name. Keys that a later release adds get their defaults."""
    bearing = {"operator", "l2", "timeout_s", "waive", "files", "constraints", "objective"}
    where_set = {*NATIVE_KEYS, "accept", "inherit_faults", "values"}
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
