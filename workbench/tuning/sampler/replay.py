"""The real search, with a table of measurements in place of a backend."""

from collections.abc import Iterator, Mapping

from optuna.samplers import BaseSampler

from workbench.hosts.config import Value
from workbench.space import limits
from workbench.tuning.sampler.measurements import Measurements
from workbench.tuning.sampler.proposer import Proposer


def replay(
    table: Measurements, trials: int, seed: int = 0, sampler: BaseSampler | None = None
) -> Iterator[tuple[Mapping[str, Value], float | None]]:
    """Each trial's knobs and objective. The sampler learns a row's objective only by trying it."""
    limits.check_limit("trials", trials, limits.MAX_TRIALS)
    proposer = Proposer(table, 1, seed, sampler)
    for _ in range(trials):
        if (config := proposer.ask()) is None:
            return
        cost = table.costs[table.point(config.active)]
        proposer.tell(config.active, None if cost is None else [cost])
        yield config.active, cost
