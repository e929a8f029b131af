"""Telling the machine's faults from a kernel's, and trying again after one."""

import errno
import os
import re
import signal
import time
from collections.abc import Callable
from typing import TypeVar

from workbench.errors import MachineFault

T = TypeVar("T")
PAUSES_S = (0.1, 0.5)
"""Before the second attempt and the third, for a shortage of memory to pass."""

FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGXCPU)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_RESOURCES = (errno.ENOMEM, errno.EAGAIN, errno.EMFILE, errno.ENFILE)
_SIGNS = re.compile(
    # How gcc, collect2 and clang report the death of a child.
    r"signal terminated program|terminated with signal|unable to execute command|failed due to signal"
    r"|internal compiler error: (?:Killed|Terminated|Bus error)|^Killed$|^Terminated$"
    # How they, the loader and the engine run out of memory.
    r"|out of memory|memory exhausted|std::bad_alloc|cannot map the tensors|failed to map segment"
    r"|error while loading shared libraries|(?:read|reading|write|writing|relocate) (?:PCH|precompiled header)"
    r"|Input/output error|Stale file handle|" + "|".join(map(os.strerror, _NO_RESOURCES)),
    re.IGNORECASE,
)
# A kernel's own words: a diagnostic at one of its lines, and the source that is quoted beneath one.
_ABOUT_THE_SOURCE = re.compile(r"\s|.*:\d+:\d+: +(?:error|warning|note): ")


def check_exit(program: str, code: int, printed: str) -> None:
    """For a program that has failed. Raises `MachineFault`, or `OSError` for a full disk, if the machine is why."""
    lines = [line for line in printed.splitlines() if not _ABOUT_THE_SOURCE.match(line)]
    for number in _NO_ROOM:
        if any(os.strerror(number) in line for line in lines):
            raise OSError(number, f"{os.strerror(number)}, so {program} cannot write")
    # A shell that wraps the program exits with 128 plus the signal.
    if (ending := -code if code < 0 else code - 128) in FROM_OUTSIDE:
        raise MachineFault(f"{program} was killed by signal {ending}")
    if sign := next(filter(_SIGNS.search, lines), None):
        raise MachineFault(f"{program} could not finish: {sign[:300]}")


def retried(attempt: Callable[[], T]) -> T:
    """The result of the first attempt that the machine lets finish. An outer call does not repeat a `MachineFault`."""
    for pause_s in PAUSES_S:
        try:
            return _blaming_the_machine(attempt)
        except MachineFault as fault:
            if fault.is_final:
                raise
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
        time.sleep(pause_s)
    try:
        return _blaming_the_machine(attempt)
    except MachineFault as fault:
        fault.is_final = True
        raise


def is_shortage(error: BaseException | None) -> bool:
    """Whether the machine ran out of memory, processes or open files."""
    return isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno in _NO_RESOURCES)


def _blaming_the_machine(attempt: Callable[[], T]) -> T:
    try:
        return attempt()
    except (MemoryError, OSError) as error:
        if is_shortage(error):
            raise MachineFault(f"the machine is short of resources: {str(error) or 'out of memory'}") from error
        raise
