"""How the launches of a plan were built: their keys, constants and flags."""

from collections.abc import Iterable, Sequence

import numpy as np

from workbench.chips import Chip
from workbench.export.config import KernelBuild
from workbench.hosts.config import Value
from workbench.launch.program import Program
from workbench.source.entries import find_entry
from workbench.source.keys import key_for
from workbench.source.text import split_commas


def builds_of(kernels: Iterable[Program], chip: Chip) -> list[KernelBuild]:
    return distinct(_build_of(kernel, chip) for kernel in kernels)


def distinct(builds: Iterable[KernelBuild]) -> list[KernelBuild]:
    return list({repr(build): build for build in builds}.values())


def keys_of(builds: Iterable[KernelBuild]) -> list[int | str]:
    """What selects each kernel's branch: its key or, for a template that declares none, its arguments."""
    keyed = (build for build in builds if build.tiling_key is not None or "<" in build.entry)
    return list(dict.fromkeys(build.entry if build.tiling_key is None else build.tiling_key for build in keyed))


def agreed_constants(builds: Sequence[KernelBuild]) -> dict[str, Value]:
    """Those that have one value wherever they are set."""
    last = {name: value for build in builds for name, value in build.constants.items()}
    return {name: value for name, value in last.items() if all(b.constants.get(name, value) == value for b in builds)}


def _build_of(kernel: Program, chip: Chip) -> KernelBuild:
    reading = kernel.read(chip).reading
    entry = find_entry(reading, kernel.entry, kernel.tiling_key)
    key = int(str(kernel.tiling_key)) if str(kernel.tiling_key).isdecimal() else None
    if key is None and entry.template_parameters:
        given = [one for one in split_commas(entry.expression.partition("<")[2].removesuffix(">")) if one]
        defaults = [parameter.partition("=")[2].strip() for parameter in entry.template_parameters]
        key = key_for(reading, [*given, *defaults[len(given) :]])
    constants = {name: one.item() if isinstance(one, np.generic) else one for name, one in kernel.constants.items()}
    return KernelBuild(
        file=kernel.path.name, entry=entry.expression, tiling_key=key, constants=constants, defines=dict(kernel.defines)
    )
