"""The view, driven through its widgets with no browser, on a scripted backend."""

import json
import threading

import pytest

import workbench as wb
from tests.widgets.driving import answer, search, tab, traces
from workbench.widgets.background import Latest
from workbench.widgets.workbench import Workbench


def test_every_tab_opens_before_there_is_a_study(view):
    for title in ("Search", "Understand", "Trial", "Compare", "Export"):
        assert "no trials yet" in tab(view, title).note.value


def test_set_up_reaches_the_search(view):
    setup = tab(view, "Set up")
    setup.chip.value = "910B4"
    setup.knobs["blocks"].slider.index = (1, 2)
    setup.knobs["buffers"].slider.index = (1, 1)
    setup.workloads.value = ["large"]
    setup.caps_kib["UB"].value = 8
    setup.trials.value = 50
    study = search(view)
    assert {tuple(trial.knobs.values()) for trial in study.trials} == {(t, b, 2) for t in (256, 1024) for b in (2, 4)}
    assert [one.role for one in study.space.workloads] == ["confirm", "search", "confirm"]
    assert (study.space.chip.name, study.best.ub_bytes) == ("910B4", 4096)
    assert "every legal config has been tried" in view._bar._label.value


def test_wrong_settings_get_a_message(view):
    setup = tab(view, "Set up")
    setup.chip.value = next(name for name in setup.chip.options if name.startswith("310"))
    assert ("runs on A2, A3" in setup.note.value, setup.chip.value) == (True, "910B3")
    setup.trials.value = 0
    assert search(view) is None
    assert "Trials must be at least 1" in view._note.value
    setup.trials.value, setup.caps_kib["UB"].value = 1, -1
    assert (search(view), "UB cap (KiB) must be above 0" in view._note.value) == (None, True)
    with pytest.raises(wb.WorkbenchError, match="at least 1"):
        Workbench(view._state.space, trials=0)


def test_stop_keeps_the_trials_and_resume_adds_the_rest(view, script):
    usual = script.latency_us

    def stop_in_the_third_trial(call):
        if len(script.calls) == 5:
            view._stop.click()
        return usual(call)

    script.latency_us = stop_in_the_third_trial
    stopped = search(view)
    assert 2 <= len(stopped.trials) < 8
    assert (view._bar._label.value.startswith("Stopped"), view._start.description) == (True, "Resume")
    resumed = search(view)
    assert [trial.knobs for trial in resumed.trials[: len(stopped.trials)]] == [trial.knobs for trial in stopped.trials]
    assert len(resumed.trials) == 8


def test_a_changed_set_up_keeps_the_earlier_study_and_can_be_compared_with_it(view):
    search(view)
    view._setup.knobs["tile"].slider.index = (0, 0)
    search(view)
    answer(view, "Keep it and start a new study")
    assert "The earlier study is kept in" in view._note.value
    compare = tab(view, "Compare")
    (compare.other.value,) = compare.other.options
    compare.worker.wait()
    assert {trace["name"][0] for trace in traces(compare.fronts)} == {"A", "B"}
    assert f"trial {view.study.best.number} over the default" in compare.speedups.feed.text


def test_a_study_opens_and_resumes_in_its_own_folder(toy, script):
    view = Workbench(wb.Study.open(toy.tune(3).path), trials=5, jobs=1)
    assert len(search(view).trials) == len(wb.Study.open(toy.out).trials) == 5

    view._setup.caps_kib["UB"].value = 64
    assert len(search(view).trials) == 5
    assert "UB cap: was none; is now 64 KiB" in view._question.note.value
    view._setup.fresh.value, view._setup.trials.value = True, 2
    assert len(search(view).trials) == 2


def test_a_click_on_a_row_opens_that_trial_where_it_failed(view, script):
    script.status = lambda call: "ub_overflow" if call.blocks > 2 and call.size > 5000 else "ok"
    failed = next(trial for trial in search(view).trials if trial.status == "ub_overflow")
    understand = tab(view, "Understand")
    assert json.loads(understand.table.feed.text)["rows"][failed.number][:2] == [failed.number, "ub_overflow"]
    understand.table._handle_custom_msg({"clicked": failed.number}, [])
    trial = view._front
    trial.worker.wait()
    assert f"Trial {failed.number}" in trial.card.value
    assert (trial.workload.value, trial.inside.run.status) == ("large", "ub_overflow")


def test_an_edited_kernel_is_not_shown_as_the_trials(view, toy):
    search(view)
    toy.edit("double.h", "2.0f", "2.f")
    trial = tab(view, "Trial")
    assert "double.h was edited" in trial.stored.value
    assert trial.inside.run is None


def test_a_slider_reruns(view, script):
    tryout = tab(view, "Try")
    tryout.knobs["tile"].value = 1024
    tryout.worker.wait()
    assert (max(call.tile for call in script.calls), tryout.inside.run.ub_bytes) == (1024, 8192)
    tryout.knobs["blocks"].value, tryout.knobs["buffers"].value = 32, 2
    tryout.worker.wait()
    assert "breaks the constraint" in tryout.inside.errors.value


@pytest.mark.slow
def test_export_saves_what_it_previews(view, toy):
    search(view)
    view._open_trial(1)
    exporting = tab(view, "Export")
    assert "knobs" in exporting.preview.value
    (toy.folder / "results").mkdir()
    (toy.folder / "results/double.json").write_text("mine")
    exporting.save.click()
    exporting.saver.wait()
    assert (toy.folder / "results/double.json").read_text() == "mine"
    exporting.question.answers["Replace"].click()
    exporting.saver.wait()
    assert (toy.folder / "results/double.json.1.bak").read_text() == "mine"
    assert "double.json.1.bak" in exporting.status.value
    assert json.loads((toy.folder / "results/double.json").read_text())["knobs"] == view.study.trials[1].knobs


@pytest.mark.slow
@pytest.mark.parametrize(("format", "suffix", "shown"), [("header", ".h", "namespace"), ("patch", ".patch", "TILE")])
def test_each_format_has_a_preview_and_a_file_name(view, format, suffix, shown):
    search(view)
    view._state.picked = next(one.number for one in view.study.trials if one.can_win and one.knobs["tile"] == 1024)
    view._panels["Export"].format.value = format
    exporting = tab(view, "Export")
    assert shown in exporting.preview.value
    assert exporting.file.value == f"results/double{suffix}"


def test_nothing_else_runs_on_a_card_during_a_search(view, script, monkeypatch):
    search(view)
    monkeypatch.setattr(wb.Space, "measured", True)
    script.calls.clear()
    monkeypatch.setattr("workbench.widgets.state.running_searches", lambda: {None: view._state.search})
    assert "using the card" in tab(view, "Trial").stored.value
    assert all("using the card" in tab(view, title).note.value for title in ("Try", "Export"))
    assert not script.calls


def test_only_the_last_waiting_job_runs_and_errors_are_reported():
    done, started, gate = [], threading.Event(), threading.Event()
    worker = Latest(done.append)
    worker.submit(lambda: (started.set(), gate.wait(), 1 / 0))
    started.wait()
    for number in range(3):
        worker.submit(lambda number=number: done.append(number))
    gate.set()
    worker.wait()
    assert done == ["This is a fault in the workbench. Please report it: ZeroDivisionError: division by zero", 2]
