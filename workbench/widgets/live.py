"""A search in a notebook cell, drawn as it goes."""

import os
from collections.abc import Callable

import ipywidgets
from IPython.display import display
from optuna.samplers import BaseSampler

from workbench.space.space import Space
from workbench.sweep.search import Search, StudyLike
from workbench.sweep.study import Study
from workbench.tuning.trial import Trial
from workbench.views import latency_vs_memory
from workbench.widgets.drawn import Plot
from workbench.widgets.progress import ProgressBar
from workbench.widgets.state import REDRAW_S


def tune_live(
    space: Space | str | os.PathLike[str],
    trials: int | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    on_trial: Callable[[Trial], object] | None = None,
    time_s: float | None = None,
    sampler: BaseSampler | None = None,
    start_from: StudyLike | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    confirm: StudyLike | None = None,
    guide: StudyLike | None = None,
) -> Study:
    """`tune`, with a plot of latency against memory use that grows as trials arrive. An interrupt stops the search."""
    loaded = space if isinstance(space, Space) else Space.load(space)
    return _drawn_live(
        Search(loaded, trials, seed, jobs, out, on_trial, time_s, sampler, start_from, scheduler, fresh, confirm, guide)
    )


class Interrupted(KeyboardInterrupt):
    """It ends Run All, as any interrupt does. IPython shows this message in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def _drawn_live(search: Search) -> Study:
    bar, plot = ProgressBar(), Plot()
    drawn = None

    def draw() -> None:
        nonlocal drawn
        bar.show(search.progress, search.study)
        if search.study is not drawn:
            drawn = search.study
            plot.show(latency_vs_memory(drawn))

    search.start()
    try:
        plot.is_live = True
        display(ipywidgets.VBox([bar, plot]))
        while search.running:
            draw()
            search.wait(REDRAW_S)
        return search.wait()
    except KeyboardInterrupt:
        search.stop()
        kept = search.wait()
        message = f"Stopped. {len(kept.trials):,} trials are kept in {kept.path}. Run the cell again to resume."
        raise Interrupted(message) from None
    finally:
        search.stop()
        drawn, plot.is_live = None, False
        draw()
