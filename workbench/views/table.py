"""A study's trials as the data of assets/table.js."""

from collections import Counter
from typing import Any

from workbench.sweep.study import Study
from workbench.views import style
from workbench.views.levels import varied

MAX_REASON_CHARACTERS = 300


def trial_rows(study: Study) -> dict[str, Any]:
    uses = Counter(name for trial in study.trials for name in trial.knobs)
    knobs = sorted((knob.name for knob in varied(study.space)), key=lambda name: -uses[name])
    default_us = study.default.latency_us if study.default else None
    memories = study.memories
    leader = study.best if study.caveat else None
    figures = [
        (f"µs, {style.timing(study.measured)}", 2),
        ("Speed-up", 2),
        *((f"Most {memory} (B)", 0) for memory in memories),
    ]
    columns = [("Trial", None), ("Status", None), *figures, *((name, None) for name in knobs)]
    return {
        "columns": [{"title": title, "decimals": decimals} for title, decimals in columns],
        "rows": [
            [
                trial.number,
                "ok, unconfirmed" if trial is leader else trial.outcome,
                trial.latency_us,
                default_us / trial.latency_us if default_us and trial.latency_us else None,
                *(trial.peak_bytes(memory) or None for memory in memories),
                *(trial.knobs.get(name) for name in knobs),
            ]
            for trial in study.trials
        ],
        "can_win": [trial.can_win for trial in study.trials],
        "reasons": [trial.reason[:MAX_REASON_CHARACTERS] for trial in study.trials],
    }
