"""How far a search has got."""

import ipywidgets

from workbench.sweep.search import Progress
from workbench.sweep.study import Study
from workbench.views.style import timing

_PHASES = {
    "ready": "Ready",
    "searching": "Searching",
    "confirming": "Confirming the winner",
    "done": "Done",
    "stopped": "Stopped",
    "failed": "Failed",
}


def progress_text(progress: Progress | None, study: Study) -> str:
    """With no `progress`, this process has not searched the study."""
    parts = [f"{len(study.trials):,} trials on disk"]
    if progress:
        parts = [_PHASES[progress.phase], f"{progress.finished:,} of {progress.total or progress.finished:,} trials"]
    if progress and progress.remaining_s is not None:
        minutes, seconds = divmod(round(progress.remaining_s), 60)
        parts.append(f"{minutes}:{seconds:02} left")
    if progress and progress.phase == "confirming":
        parts.append("check {} of {}".format(*progress.checks))
    if study.exhausted:
        parts.append("every legal config has been tried")
    if study.none_found:
        parts.append("no more legal configs were found")
    if aborted := sum(trial.aborted for trial in study.trials):
        parts.append(f"{aborted:,} aborted by the machine, and tried again on resuming")
    if best := study.best:
        parts.append(
            f"best {best.latency_us:,.2f} µs ({timing(study.measured)}{'' if best.confirmed else ', unconfirmed'})"
        )
    return " · ".join(parts)


class ProgressBar(ipywidgets.HBox):
    def __init__(self) -> None:
        self._bar = ipywidgets.FloatProgress(max=1, layout={"width": "120px", "flex": "none", "display": "none"})
        self._label = ipywidgets.Label()
        super().__init__([self._bar, self._label])

    def show(self, progress: Progress, study: Study) -> None:
        self._bar.layout.display = None
        self._bar.value = 1 if progress.phase == "done" else progress.finished / (progress.total or float("inf"))
        self._label.value = progress_text(progress, study)

    def say(self, text: str) -> None:
        self._bar.layout.display, self._label.value = "none", text
