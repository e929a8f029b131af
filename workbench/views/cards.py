"""Runs, trials, studies and spaces as HTML. The templates escape every value."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from workbench.chips.hardware import HARDWARE
from workbench.hosts.config import spell
from workbench.launch.run import Finding, Run
from workbench.space.knobs import Knob
from workbench.space.space import Space
from workbench.sweep.study import Study
from workbench.tuning.trial import OUTSIDE, Trial
from workbench.views import annotated, listing, style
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
    "trial_name": style.trial_name,
    "spell": spell,
    "timing": style.timing,
    "us": lambda time_us: "none" if time_us is None else f"{time_us:,.2f} µs",
}
templates.globals |= {"excerpt": listing.excerpt, "max_findings": MAX_FINDINGS, "max_log": MAX_LOG_CHARACTERS}
templates.globals["memories"] = list(HARDWARE.memories)


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def render(macro: str, *arguments: Any) -> Markup:
    """One of the macros of cards.html."""
    # MathJax would otherwise typeset whatever lies between two dollar signs.
    wrapper = Markup('<div class="wb mathjax_ignore tex2jax_ignore">{}</div>')
    return wrapper.format(getattr(templates.get_template("cards.html").module, macro)(*arguments))


def styled(card: Markup) -> str:
    """For a cell's output, where the view's stylesheet may not be on the page."""
    return f"<style>{asset('cards.css')}</style>{card}"


def run_card(run: Run) -> Markup:
    return render("run_card", run)


def source_card(run: Run) -> Markup:
    return render("source_card", annotated.listings(run))


def patch_card(patch: str) -> Markup:
    return render("patch_card", listing.diff_lines(patch))


def findings_card(findings: Sequence[Finding]) -> Markup:
    """Without their source lines, which may have changed since."""
    return render("findings", findings, False)


def notes_card(notes: Sequence[str]) -> Markup:
    return Markup().join(render("note", note) for note in notes)


def trial_card(trial: Trial, study: Study | None = None) -> Markup:
    """With its study, the trial is set against the default."""
    default = study.default if study else None
    is_default = trial.number == default.number if default else trial.number == OUTSIDE
    columns = ({"Default": default} if default and not is_default else {}) | {style.trial_name(trial): trial}
    return render("trial_card", trial, None if is_default else default, is_default, columns, study is None)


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
    """The one that it failed or was ruled out on, else its first."""
    failed = (name for name, result in trial.results.items() if result.status != "ok")
    blamed = (name for name in trial.results if trial.reason.startswith(f"{name}: "))
    return next(itertools.chain(failed, blamed, trial.results), "")
