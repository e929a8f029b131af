"""What the simulator foretold, against what the card measured."""

import plotly.graph_objects as go

from workbench.sweep.study import Study
from workbench.tuning.judging.agreement import pairs_of
from workbench.views import style

TITLE = "Simulated against measured"


def simulated_vs_measured(study: Study) -> go.Figure:
    """Each trial of a measured study, with the time that the simulator gave it in its pre-check."""
    pairs = pairs_of(study.space, study.trials)
    if not pairs:
        return style.blank(TITLE, "No trial has been both simulated and timed on a card.")
    simulated, measured = [pair.simulated_us for pair in pairs], [pair.measured_us for pair in pairs]
    ends = [min(simulated + measured), max(simulated + measured)]
    level = go.Scatter(
        name="Equal",
        x=ends,
        y=ends,
        mode="lines",
        line={"color": style.GREY, "dash": "dash", "width": 1},
        hoverinfo="skip",
    )
    leaders = {trial.number for trial in (study.best, *study.ties) if trial}
    points = [
        go.Scatter(
            name=name,
            x=[pair.simulated_us for pair in own],
            y=[pair.measured_us for pair in own],
            customdata=[pair.trial.number for pair in own],
            mode="markers",
            marker={"color": colour, "size": 9},
            hovertext=[
                f"<b>Trial {pair.trial.number}</b><br>{pair.simulated_us:,.2f} µs simulated, "
                f"{pair.measured_us:,.2f} µs measured<br>{style.knob_lines(pair.trial.knobs)}"
                for pair in own
            ],
            hoverinfo="text",
        )
        for name, colour, leads in (("Trials", style.BLUE, False), ("Best, and its ties", style.ORANGE, True))
        if (own := [pair for pair in pairs if (pair.trial.number in leaders) == leads])
    ]
    correlation = study.rank_correlation
    title = TITLE if correlation is None else f"{TITLE}: rank correlation {correlation:.2f} over {len(pairs)} trials"
    return style.figure(
        style.marked(title, study),
        [level, *points],
        showlegend=True,
        xaxis=style.latency_axis(False, ends),
        yaxis=style.latency_axis(True, ends),
    )
