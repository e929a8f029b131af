"""Runs, trials, studies and spaces as HTML. The templates escape every value."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from workbench.hosts.config import spell
from workbench.launch.run import Finding, Run
from workbench.space.knobs import Knob
from workbench.space.space import Space
from workbench.sweep.study import Study
from workbench.tuning.trial import Trial
from workbench.views import listing, style
from workbench.views.history import losers

ASSETS = Path(__file__).with_name("assets")
MAX_FINDINGS = 20
MAX_LOG_CHARACTERS = 20_000


def _values(knob: Knob) -> str:
    shown = [spell(value) for value in knob.values]
    return ", ".join(shown) if len(shown) <= 12 else f"{', '.join(shown[:3])}, … {shown[-1]} ({len(shown):,} values)"


templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ASSETS),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {
    "basename": lambda path: Path(path).name,
    "count": lambda number: f"{number:,}",
    "knob_values": _values,
    "outcome": style.outcome,
    "spell": spell,
    "timing": style.timing,
    "us": lambda time_us: "none" if time_us is None else f"{time_us:,.2f} µs",
}
templates.globals |= {"excerpt": listing.excerpt, "max_findings": MAX_FINDINGS, "max_log": MAX_LOG_CHARACTERS}


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def render(macro: str, *arguments: Any) -> Markup:
    """One of the macros of cards.html."""
    # MathJax would otherwise typeset whatever lies between two dollar signs.
    wrapper = Markup('<div class="wb mathjax_ignore tex2jax_ignore">{}</div>')
    return wrapper.format(getattr(templates.get_template("cards.html").module, macro)(*arguments))


def run_card(run: Run) -> Markup:
    return render("run_card", run)


def findings_card(findings: Sequence[Finding]) -> Markup:
    """Without their source lines, which may have changed since."""
    return render("findings", findings, False)


def notes_card(notes: Sequence[str]) -> Markup:
    return Markup().join(render("note", note) for note in notes)


def trial_card(trial: Trial, study: Study | None = None) -> Markup:
    """With its study, the trial is set against the default."""
    default = study.default if study else None
    columns = {"Default": default} if default and trial.number else {}
    return render("trial_card", trial, default, columns | {f"Trial {trial.number}": trial}, study is None)


def study_stats(study: Study) -> Markup:
    return render("study_stats", study, losers(study))


def study_card(study: Study) -> Markup:
    shown = {name: trial for name, trial in (("Default", study.default), (style.best_name(study), study.best)) if trial}
    return render("study_card", study, losers(study), shown)


def space_card(space: Space) -> Markup:
    return render("space_card", space)


def comparison_card(trials: Mapping[str, Trial | None]) -> Markup:
    """Two trials side by side, under these headings."""
    shown = {name: trial for name, trial in trials.items() if trial}
    return render("comparison_card", shown)


def telling_workload(trial: Trial) -> str:
    """The one that it failed, else its first."""
    failed = (name for name, result in trial.results.items() if result.status != "ok")
    return next(failed, next(iter(trial.results), ""))
