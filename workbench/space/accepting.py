"""Adding to the findings that a space accepts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import save
from workbench.launch.findings import Spot, check_waivers
from workbench.launch.run import Finding
from workbench.space.accepted import Accepted, accepted_file, accepted_text
from workbench.space.space import Space


def own_faults(space: Space) -> list[Finding]:
    """The errors of the untouched source, over all workloads, that a run can go on after."""
    faults = {Spot.of(fault): fault for one in space.workloads for fault in space.untouched(one).faults}
    return [replace(fault, severity="error", waived=False) for fault in faults.values()]


def faults_named(space: Space, names: Sequence[str]) -> list[Finding]:
    """Each name is `FILE:LINE` or a kind. With none, all."""
    faults = own_faults(space)
    for name in names:
        if not any(_is_named(fault, name) for fault in faults):
            if ":" not in name:
                check_waivers([name])
            known = ", ".join(f"{Path(fault.file).name}:{fault.line} ({fault.kind})" for fault in faults)
            raise WorkbenchError(f"No error is {name!r}. The source has: {known or 'none'}.")
    return [fault for fault in faults if not names or any(_is_named(fault, name) for name in names)]


def accept(space: Space, findings: Iterable[Finding], reason: str = "") -> list[Finding]:
    """Write them beside the space, and return those that it did not accept before."""
    known = set(space.waivers)
    added = [one for one in findings if one.kind not in known and Spot.of(one) not in known]
    check_waivers(one.kind for one in added)
    if added:
        entries = [Accepted.of(one, space.path.parent, reason) for one in added]
        save(accepted_file(space.path), accepted_text(space.path, entries))
    return added


def stale_entries(space: Space) -> list[Accepted]:
    """Those whose line has been edited or removed, so that they accept nothing."""
    return [one for one in space.file.accept if one.spot(space.path.parent) is None]


def _is_named(fault: Finding, name: str) -> bool:
    file, _, line = name.rpartition(":")
    places = Spot.of(fault).places
    return name == fault.kind or any(
        str(number) == line and (Path(path) == Path(file).resolve() or path.endswith(f"/{file}"))
        for path, number in places
    )
