"""A study as one HTML file that needs no network."""

import json
from typing import Any

import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from workbench import views
from workbench.errors import WorkbenchError
from workbench.sweep.study import Study
from workbench.views import cards
from workbench.views.table import trial_rows


def report_html(study: Study, *, rerun: bool = True) -> str:
    """With `rerun`, the simulator runs the best trial again (or the default, if none passed) to show its inside."""
    return cards.templates.get_template("report.html").render(
        study=study,
        summary=cards.study_card(study),
        space=cards.space_card(study.space),
        search=[
            [_data(views.latency_vs_memory(study))],
            [_data(views.best_so_far(study)), _data(views.failures(study))],
        ],
        knobs=[
            [_data(views.knob_importance(study)), _data(views.knob_heatmap(study))],
            [_data(views.parallel_coordinates(study))],
            [_data(views.speedups(study))],
            *([[_data(views.simulated_vs_measured(study))]] if study.measured else []),
        ],
        trials=trial_rows(study),
        inside=_inside(study) if rerun and not study.measured else None,
        stylesheet=Markup(cards.asset("cards.css") + cards.asset("plots.css")),
        scripts=[Markup(get_plotlyjs()), Markup(cards.asset("table.js"))],
    )


def _inside(study: Study) -> dict[str, Any] | None:
    trial = study.best or study.default
    if trial is None:
        return None
    workload = cards.telling_workload(trial)
    try:
        run = study.rerun(trial, workload)
    except WorkbenchError as error:
        card, figures = cards.render("note", f"It could not be run again. {error}"), []
    else:
        card = cards.run_card(run) + cards.source_card(run)
        figures = [views.memory_map(run), views.pipe_timeline(run), views.time_by_line(run)]
    return {"trial": trial, "workload": workload, "card": card, "rows": [[_data(figure)] for figure in figures]}


def _data(figure: go.Figure) -> Any:
    return json.loads(figure.to_json())
