"""Jupyter's Interrupt, for a search that runs between cells."""

import signal
from typing import Any

from IPython.core.getipython import get_ipython

from workbench.sweep.search import running_searches


def stop_searches_on_interrupt() -> None:
    """While no cell runs, ipykernel ignores an interrupt. It puts this handler back after each cell instead."""
    kernel: Any = getattr(get_ipython(), "kernel", None)
    if getattr(kernel, "saved_sigint_handler", None) == signal.SIG_IGN:
        kernel.saved_sigint_handler = _stop_searches


def _stop_searches(_signal: int, _frame: object) -> None:
    for search in running_searches().values():
        search.stop()
