"""A search in a notebook cell, drawn as it goes."""

import os
from typing import Any

import ipywidgets
from IPython.display import display

from workbench.space.space import Space
from workbench.tuning.search import Search
from workbench.tuning.study import Study
from workbench.views import latency_vs_ub
from workbench.widgets.drawn import Plot
from workbench.widgets.progress import ProgressBar

REDRAW_S = 1.0


def tune_live(space: Space | str | os.PathLike[str], trials: int | None = None, **settings: Any) -> Study:
    """`tune`, with a plot of latency against UB use that grows as trials arrive. An interrupt stops the search."""
    search = Search(space if isinstance(space, Space) else Space.load(space), trials, **settings).start()
    try:
        bar, plot = ProgressBar(), Plot()
        display(ipywidgets.VBox([bar, plot]))
        drawn = None
        while True:
            ended = not search.running
            bar.show(search.progress, search.study)
            if search.study is not drawn:
                drawn = search.study
                plot.show(latency_vs_ub(drawn))
            study = search.wait(REDRAW_S)
            if ended:
                return study
    finally:
        search.stop()
        search.wait()
