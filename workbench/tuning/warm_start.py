"""Starting a study from an earlier one's best configs."""

import logging
from collections.abc import Mapping

from workbench.errors import WorkbenchError
from workbench.hosts.config import Value
from workbench.space.knobs import Knob
from workbench.space.space import Space
from workbench.tuning.judging import scoring
from workbench.tuning.results import Results
from workbench.tuning.trial import Trial

CONFIGS = 5
_log = logging.getLogger("workbench")


def best_configs(earlier: Results, space: Space, count: int = CONFIGS) -> list[Mapping[str, Value]]:
    """The earlier study's best, as near as this space allows. Only configs carry over, never their times."""
    leaders = scoring.ranked(earlier.trials)[:count]
    if not leaders:
        raise WorkbenchError(f"Cannot start from {earlier.path}: no trial in it passed.")
    if not earlier.space.knobs.keys() & space.knobs.keys():
        raise WorkbenchError(f"Cannot start from {earlier.path}: it has none of the knobs of {space.name}.")
    if earlier.caveat:
        _log.warning("The leader of %s, trial %d, is unconfirmed. It is tested again.", earlier.path, leaders[0].number)
    return [_moved(trial, space) for trial in leaders]


def aborted_configs(earlier: Results, space: Space) -> list[Mapping[str, Value]]:
    """Those that the machine cut short. Any of them may be the best."""
    return [_moved(trial, space) for trial in earlier.trials if trial.aborted]


def _moved(trial: Trial, space: Space) -> Mapping[str, Value]:
    return {name: _nearest(knob, trial.knobs[name]) for name, knob in space.knobs.items() if name in trial.knobs}


def _nearest(knob: Knob, wanted: Value) -> Value:
    if wanted in knob.values:
        return wanted
    if isinstance(wanted, str):
        return knob.default
    numbers = [value for value in knob.values if not isinstance(value, str)]
    return min(numbers, key=lambda number: abs(number - wanted)) if numbers else knob.default
