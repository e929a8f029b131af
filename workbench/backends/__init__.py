"""Where kernels run."""

import importlib
from collections.abc import Sequence
from functools import cache
from typing import Protocol

from workbench.errors import unknown_name
from workbench.kernel.plan import Launch, Options
from workbench.kernel.run import Run

_BACKENDS = {"sim": ("workbench.backends.sim.backend", "Simulator")}


class Backend(Protocol):
    name: str
    measured: bool
    """Whether its times come from a card."""

    def versions(self) -> dict[str, str]:
        """What its figures depend on, apart from the kernel and the chip. Raises if it cannot run here."""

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
