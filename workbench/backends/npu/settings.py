"""Everything that the environment says about the card."""

import os
import shlex
from dataclasses import dataclass

from workbench.errors import WorkbenchError, unknown_name

DEFAULT_FLAGS = "{default}"
TIMERS = ("profiler", "events")
MOST_REPEATS = 10_000


@dataclass(frozen=True)
class Settings:
    cann_home: str
    compiler: str
    flags: tuple[str, ...]
    """All of bisheng's flags. `DEFAULT_FLAGS` among them stands for ours."""
    devices: tuple[int, ...]
    timer: str
    """Empty for the profiler where it works, and otherwise events."""
    repeats: int
    is_prechecked: bool

    @classmethod
    def from_environment(cls) -> "Settings":
        if (timer := _read("WORKBENCH_NPU_TIMER").lower()) not in ("", *TIMERS):
            raise unknown_name("WORKBENCH_NPU_TIMER", timer, TIMERS)
        if (precheck := _read("WORKBENCH_NPU_SCOUT", "on").lower()) not in ("on", "off", "1", "0"):
            raise unknown_name("WORKBENCH_NPU_SCOUT", precheck, ("on", "off"))
        devices = _read("WORKBENCH_NPU_DEVICES", "0").replace(",", " ").split()
        if not devices or not all(map(str.isdecimal, devices)):
            raise WorkbenchError("WORKBENCH_NPU_DEVICES must be device numbers, such as 0,1.")
        repeats = _read("WORKBENCH_NPU_REPEATS", "30")
        if not repeats.isdecimal() or not 1 <= int(repeats) <= MOST_REPEATS:
            raise WorkbenchError(f"WORKBENCH_NPU_REPEATS must be from 1 to {MOST_REPEATS}, not {repeats!r}.")
        try:
            flags = shlex.split(_read("WORKBENCH_BISHENG_FLAGS", DEFAULT_FLAGS))
        except ValueError as error:
            raise WorkbenchError(f"Cannot split WORKBENCH_BISHENG_FLAGS into flags: {error}.") from None
        return cls(
            cann_home=_read("ASCEND_HOME_PATH"),
            compiler=_read("WORKBENCH_BISHENG"),
            flags=tuple(flags),
            devices=tuple(dict.fromkeys(map(int, devices))),
            timer=timer,
            repeats=int(repeats),
            is_prechecked=precheck in ("on", "1"),
        )


def _read(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default
