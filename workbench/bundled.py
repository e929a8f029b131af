"""Where the bundled kernels, spaces, notebooks and tuned configs are, in a checkout and in an installed copy."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent
# The wheel keeps these folders side by side under `_bundled`, so paths from one to another hold in both layouts.
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent


def folder(name: Literal["search_spaces", "kernels", "notebooks", "results", "examples"]) -> Path:
    """One of the folders that ship with the package."""
    return _ROOT / name


def holds(path: Path) -> bool:
    """Whether this is a file of a bundled space or kernel."""
    return any(map(path.resolve().is_relative_to, (folder("search_spaces"), folder("kernels"))))


def in_checkout() -> bool:
    """True when the package runs from its source tree, whose folders are the user's to edit."""
    return _PACKAGE.parent == _ROOT
