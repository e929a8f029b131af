"""Where kernels run."""

import importlib
from collections.abc import Sequence
from functools import cache
from typing import Protocol

from workbench.chips import Chip
from workbench.errors import WorkbenchError, unknown_name
from workbench.launch.plan import Launch, Options
from workbench.launch.run import Run

_BACKENDS = {"sim": ("workbench.backends.sim.backend", "Simulator"), "npu": ("workbench.backends.npu.backend", "Npu")}


class Backend(Protocol):
    name: str
    measured: bool
    """Whether its times come from a card."""

    def versions(self) -> dict[str, str]:
        """What its figures depend on, apart from the kernel and the chip. Raises if it cannot run here."""

    def chip_for(self, asked: Chip) -> Chip:
        """The chip that a run which asks for this one is really on."""

    def run(self, launches: Sequence[Launch], options: Options) -> Run: ...


def names() -> list[str]:
    return list(_BACKENDS)


@cache
def get(name: str) -> Backend:
    if name not in _BACKENDS:
        raise unknown_name("backend", name, _BACKENDS)
    module, class_name = _BACKENDS[name]
    backend: Backend = getattr(importlib.import_module(module), class_name)()
    return backend


def chip_on(name: str, asked: Chip | None, default: Chip) -> Chip:
    """The chip to plan for. A card overrules a default, but one that was asked for has to be the card's."""
    chip = get(name).chip_for(asked or default)
    if asked is not None and chip != asked:
        raise WorkbenchError(f"The card is a {chip.name}, which the chip {asked.name} does not describe. Leave it out.")
    return chip
