"""The one exception for misuse. A kernel that fails is a value, not an exception."""

import difflib
from collections.abc import Iterable


class WorkbenchError(ValueError):
    """Bad input. The message says what to change."""


class BackendError(WorkbenchError):
    """The backend cannot go on. It says nothing about the config that was running."""


class MachineFault(BackendError):
    """A process was killed or ran out of memory, or a built file was damaged. Another attempt may well succeed."""

    def __init__(self, message: str, is_final: bool = False) -> None:
        super().__init__(message)
        self.is_final = is_final
        """Trying again at once is of no use."""


def unknown_name(what: str, name: object, known: Iterable[str]) -> WorkbenchError:
    """The error for a misspelt name, with the nearest match and the choices."""
    by_lower = {choice.lower(): choice for choice in known}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower, n=1)
    hint = f" Did you mean {by_lower[nearest[0]]!r}?" if nearest else ""
    return WorkbenchError(f"Unknown {what} {name!r}.{hint} Choose from: {', '.join(by_lower.values()) or '(none)'}.")
