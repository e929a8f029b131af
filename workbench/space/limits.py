"""How large a space and a search may be. Anything larger is refused before work starts."""

from workbench.space.expressions import SpaceError

MAX_KNOBS = 64
MAX_KNOB_VALUES = 4096
MAX_WORKLOADS = 1000
MAX_TRIALS = 20_000
MAX_JOBS = 256


def check_limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise SpaceError(f"Too many {what}: {count:,}. The limit is {limit:,}.")
