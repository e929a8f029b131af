"""The view shows the files as they are now."""

import json

import pytest

import workbench as wb
from tests.widgets.driving import search, tab
from workbench.sweep.search import running_searches
from workbench.widgets import live


def test_try_runs_the_operators_python_as_it_is_now(view, toy):
    assert tab(view, "Try").inside.run.status == "ok"
    toy.edit("host.py", "return 2 * ", "return 30 * ")
    assert tab(view, "Try").inside.run.status == "wrong_result"
    toy.edit("host.py", "return 30 * ", "return ) ")
    tryout = tab(view, "Try")
    assert ("SyntaxError" in tryout.note.value, tryout.inside.layout.display) == (True, "none")
    toy.edit("host.py", "return ) ", "return 2 * ")
    assert (tab(view, "Try").inside.run.status, tryout.note.value) == ("ok", "")


def test_try_compares_with_the_default_of_the_edited_kernel(view, toy, script):
    script.latency_us = lambda call: len((toy.folder / "double.h").read_text()) / call.blocks
    tab(view, "Try").knobs["blocks"].value = 4
    assert "2.00x" in tab(view, "Try").inside.stats.value
    toy.edit("double.h", "2.0f", "2.0f" + " " * 5000)
    tryout = tab(view, "Try")
    assert (tryout.inside.run.latency_us > 1250, "2.00x" in tryout.inside.stats.value) == (True, True)


@pytest.mark.slow
def test_undoing_an_edit_makes_the_study_current_again(script, open_view, toy):
    view = open_view(trials=1)
    search(view)
    toy.edit("double.h", "2.0f", "2.f")
    assert ("stale" in tab(view, "Export").note.value, "double.h was edited" in view._edits.value) == (True, True)
    toy.edit("double.h", "2.f", "2.0f")
    exporting = tab(view, "Export")
    assert (exporting.note.value, exporting.save.disabled, view._edits.value) == ("", False, "")


def test_an_interrupted_live_search_says_that_it_stopped(toy, script, monkeypatch):
    displayed, usual, interrupts = [], wb.Search.wait, [KeyboardInterrupt()]

    def interrupted(search, timeout_s=None):
        if interrupts:
            raise interrupts.pop()
        return usual(search, timeout_s)

    def until_stopped(_trial):
        running_searches()[toy.out]._stop.wait()

    monkeypatch.setattr(live, "display", displayed.append)
    monkeypatch.setattr(wb.Search, "wait", interrupted)
    with pytest.raises(KeyboardInterrupt) as stop:
        wb.tune_live(toy.file, jobs=1, out=toy.out, on_trial=until_stopped)
    assert "Run the cell again" in "".join(stop.value._render_traceback_())
    assert displayed[0].children[0]._label.value.startswith("Stopped")


@pytest.mark.slow
def test_a_finding_is_shown_at_its_line_and_accepted_there(toy, open_view):
    toy.edit("double.cpp", "loaded.EnQue(in);\n        in = loaded.DeQue<float>();", "")
    view = open_view(trials=1)
    assert search(view).best is None
    inside = tab(view, "Trial").inside
    assert inside.run, (view._front.note.value, view._front.stored.value)
    assert inside.run.status == "race"
    assert "wb-line marked error" in inside.source.value
    inside.accept.reason.value = "it is meant"
    inside.accept.button.click()
    assert "it is meant" in (toy.folder / "double.accepted.toml").read_text()
    for _ in tab(view, "Trial").inside.accept.menu.options:
        inside.accept.button.click()
        tab(view, "Trial")
    assert (inside.run.status, inside.accept.menu.options) == ("ok", ())
    assert "(waived)" in inside.source.value
    view.start(fresh=True)
    assert view.wait().best.waived


@pytest.mark.slow
def test_a_failed_run_shows_nothing_of_the_one_before(toy, open_view):
    toy.space(knobs={"fault": ["none", "refuse", "host_bug"]}, constraints=[])
    view = open_view()
    inside = tab(view, "Try").inside
    inside.explainer.wait()
    assert json.loads(inside.lines.feed.text)["data"]
    assert "double.h" in inside.source.value
    tab(view, "Try").knobs["fault"].value = "refuse"
    tab(view, "Try")
    assert not any(json.loads(plot.feed.text)["data"] for plot in (inside.lines, inside.timeline, inside.memory_map))
    assert "double.h" not in inside.source.value
    tab(view, "Try").knobs["fault"].value = "host_bug"
    assert ("ZeroDivisionError" in tab(view, "Try").note.value, inside.layout.display) == (True, "none")


def test_the_controls_of_knobs_that_changed_are_closed(view, toy):
    old = [tab(view, "Set up").knobs["tile"].pin, tab(view, "Try").knobs["tile"]]
    toy.edit("double.toml", "[256, 1024]", "[256, 512, 1024]")
    new = [tab(view, "Set up").knobs["tile"].pin, tab(view, "Try").knobs["tile"]]
    assert [bool(one.comm) for one in (*old, *new)] == [False, False, True, True]
