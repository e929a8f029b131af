"""Pointers that reach a kernel inside other data, as a program's own host code may pass them."""

from dataclasses import dataclass

from workbench.launch.arguments import Out


@dataclass(frozen=True, eq=False)
class Link:
    """Before the launch, the backend writes the address of byte `offset` of `target` at byte `at` of `holder`."""

    holder: Out | int
    """A tensor that the launch reaches, or the position of an argument that goes by value."""
    at: int
    target: Out
    offset: int
