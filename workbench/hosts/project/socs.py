"""The names that operator projects give to chips, and what their host code is told of one."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from workbench.chips import Chip
from workbench.errors import WorkbenchError
from workbench.hosts.project.failures import NotForChip
from workbench.launch.arguments import whole_number


@dataclass(frozen=True)
class Soc:
    names: tuple[str, ...]
    """As in `AddConfig`, the current spelling first."""
    folders: tuple[str, ...]
    """The subfolders of op_host/ and op_kernel/ that are for this architecture."""
    short_name: str
    system_workspace_bytes: int
    cube_memory_kib: tuple[int, ...] = ()
    """L0A, L0B, L0C and L1, where hardware.toml has no cube core to give them."""


# Workspaces are from platform_ascendc.cpp in asc-devkit, and memories from its guide to the architectures.
SOCS: Mapping[str, Soc] = {
    "A2": Soc(("ascend910b",), ("arch22", "arch32"), "Ascend910B", 16 << 20),
    "A3": Soc(("ascend910_93",), ("arch22", "arch32"), "Ascend910_93", 16 << 20),
    "950": Soc(("ascend950", "ascend910_95"), ("arch35",), "Ascend950", 16 << 20, (64, 64, 256, 512)),
    "310P": Soc(("ascend310p",), ("arch20",), "Ascend310P", 2 << 20, (64, 64, 256, 1024)),
    "310B": Soc(("ascend310b",), ("arch30",), "Ascend310B", 2 << 20, (64, 64, 128, 1024)),
}
SOC_NAME = re.compile(r"(?:ascend\d|kirin|mc\d)\w*", re.IGNORECASE)
_RESERVED_L1_BYTES = {2201: 256}


def families_of(socs: Iterable[str]) -> tuple[str, ...]:
    listed = {soc.lower() for soc in socs}
    return tuple(family for family, soc in SOCS.items() if listed.intersection(soc.names))


def require_listed(operator: str, socs: Iterable[str], chip: Chip) -> None:
    listed = sorted(set(socs))
    if chip.family not in (families := families_of(listed)):
        choice = f"Choose a chip of the family {' or '.join(families)}, or add" if families else "To run it here, add"
        raise NotForChip(
            f"The OpDef of {operator} lists {', '.join(listed) or 'no chip'}, and not the {chip.name}. "
            f'{choice} AddConfig("{SOCS[chip.family].names[0]}").'
        )


def platform_words(chip: Chip, ub_bytes: int | None, cores: int | None) -> list[object]:
    """`wbhost::Chip`, for a request. `ub_bytes` and `cores` tell the host code of less than the chip has."""
    soc = SOCS[chip.family]
    ub_bytes = _at_most("ub_bytes", ub_bytes, chip.ub_bytes, chip)
    cores = _at_most("cores", cores, chip.vector_cores, chip)
    cube = chip.architecture.cores.get("cube")
    simulated = [int(cube.memories[name]) for name in ("L0A", "L0B", "L0C", "L1")] if cube else []
    l0a, l0b, l0c, l1 = simulated or (kib << 10 for kib in soc.cube_memory_kib)
    # The profiles do not give the sizes of device memory, the fixpipe buffer or the bias table.
    memories = l0a, l0b, l0c, l1 - _RESERVED_L1_BYTES.get(chip.arch, 0), chip.l2_bytes, ub_bytes, 0, 0, 0
    name = "".join(next(iter(chip.soc_names), "").split()) or soc.short_name
    cube_cores = max(1, cores // chip.architecture.cores["vector"].in_group)
    return [name, soc.short_name, chip.arch, cores, cube_cores, soc.system_workspace_bytes, *memories]


def _at_most(what: str, given: int | None, most: int, chip: Chip) -> int:
    if given is not None and not 1 <= whole_number(given, what) <= most:
        raise WorkbenchError(f"{what} must be from 1 to {most}, which is what the {chip.name} has, not {given}.")
    return most if given is None else int(given)
