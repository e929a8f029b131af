"""Writing a space that is ready to tune, for an operator project or a program."""

import keyword
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.chips import Chip
from workbench.errors import WorkbenchError
from workbench.hosts.native import UNTOUCHED, HostConstant
from workbench.launch.run import Finding
from workbench.scaffold.matmul import TilingKnobs, tiling_knobs
from workbench.scaffold.proving import Proved, proved_knobs
from workbench.scaffold.rendering import render
from workbench.space.accepting import own_faults
from workbench.space.expressions import RESERVED_NAMES
from workbench.space.file import SpaceFile
from workbench.space.space import Space
from workbench.space.validation import validated

UB_SHARES = [1.0, 0.75, 0.5, 0.375, 0.25, 0.125]
_TOLD = {"ub": "the share of UB that the tiling sees", "cores": "the cores that the tiling sees"}


@dataclass(frozen=True)
class NewSpace:
    path: Path
    knobs: Mapping[str, Mapping[str, Any]]
    proved: Mapping[str, Proved]
    untried: Sequence[str]
    tilings: TilingKnobs
    faults: Sequence[Finding]
    """Those of the untouched source."""
    missing_files: Sequence[Finding]
    head: Mapping[str, Any]
    """The space without its knobs."""

    def meaning(self, knob: str) -> str:
        if proved := self.proved.get(knob):
            return f"{' and '.join(proved.constants)}, which changes {proved.effect}"
        if tiling := self.tilings.knobs.get(knob):
            fields = tiling["constant"]
            return fields if isinstance(fields, str) else " and ".join(fields)
        return _TOLD[self.knobs[knob]["platform"]]

    def with_knobs(self, knobs: Mapping[str, Mapping[str, Any]], *, tilings: bool) -> "NewSpace":
        """The knobs of Matmul tilings share constraints, so they are kept or left out together."""
        kept = self.tilings if tilings else TilingKnobs()
        return replace(self, knobs={**knobs, **kept.knobs}, tilings=kept)

    def save(self) -> "NewSpace":
        text = render("native.toml.jinja", {"head": self.head, "new": self})
        free_path(self.path.parent, self.path.stem).parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(text, encoding="utf-8")
        return self


def free_path(folder: Path, name: str) -> Path:
    if (path := folder.expanduser().resolve() / f"{name}.toml").exists():
        raise WorkbenchError(f"{path} is already there. Move it, or choose another folder with --out.")
    return path


def named_from(space_file: Path, path: Path) -> str:
    """Relative, so that the two can move together, go to a cluster, or be checked out at another revision."""
    return os.path.relpath(path.expanduser().resolve(), space_file.parent)


def platform_knobs(chip: Chip) -> dict[str, dict[str, Any]]:
    cores = dict.fromkeys(max(chip.vector_cores * share // 40, 1) for share in (40, 32, 24, 16, 8, 4))
    return {
        "ub_budget": {"values": UB_SHARES, "platform": "ub"},
        "cores": {"values": list(cores), "platform": "cores"},
    }


def draft(path: Path, head: Mapping[str, Any], chip: Chip) -> Space:
    """The space before it has knobs or a file."""
    return Space.of(path, validated(SpaceFile, head), chip, "sim").for_study()


def proved_space(
    path: Path,
    head: Mapping[str, Any],
    knobs: Mapping[str, Mapping[str, Any]],
    chip: Chip,
    say: Callable[[str], object],
) -> NewSpace:
    """`head` is the space without its knobs. The untouched source has to run. Nothing is written yet."""
    space, missing = draft(path, head, chip), list[Finding]()
    for workload in space.workloads:
        say(f"Running {workload.name}")
        run = space.evaluate(workload, UNTOUCHED, advice=False)
        missing += [one for one in run.findings if one.kind == "missing_file"]
        if run.status != "ok":
            error = next(finding for finding in run.findings if finding.severity == "error")
            said = "\n".join(map(str, (*missing, error)))
            raise WorkbenchError(f"The untouched source fails on the workload {workload.name!r}.\n{said}")
    found, untried = proved_knobs(space, lambda name: say(f"Trying {name}"))
    tilings = tiling_knobs(space, lambda name: say(f"Trying {name}"))
    knobs = {**knobs, **tilings.knobs}
    proved: dict[str, Proved] = {}
    for one in found:
        proved[_free_name(one.name, {*knobs, *proved})] = one
    constants = {
        name: {"values": list(one.values), "constant": list(one.constants) if one.constants[1:] else one.constants[0]}
        for name, one in proved.items()
    }
    return NewSpace(path, {**knobs, **constants}, proved, untried, tilings, own_faults(space), missing, head)


def other_constants(
    new: NewSpace, constants: Sequence[HostConstant], home: Path
) -> dict[str, tuple[dict[str, Any], HostConstant]]:
    """A knob for each whole number under `home` that was not proved, for a user who knows better."""
    taken = [name for one in new.proved.values() for name in one.constants]
    others: dict[str, tuple[dict[str, Any], HostConstant]] = {}
    for one in constants:
        if isinstance(one.value, int) and one.file.is_relative_to(home) and one.spelling not in taken:
            near = {False, True} if isinstance(one.value, bool) else {one.value // 2 or 1, one.value, 2 * one.value}
            name = _free_name(one.name.rpartition("::")[2].lower(), {*new.knobs, *others})
            others[name] = {"values": sorted(near), "constant": one.spelling}, one
            taken.append(one.spelling)
    return others


def _free_name(name: str, taken: set[str]) -> str:
    while name in {*taken, *RESERVED_NAMES, *keyword.kwlist} or not name.isidentifier():
        name = f"the_{name}"
    return name
